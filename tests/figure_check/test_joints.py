"""Plain words can relate, weigh and date figures too. None does so unless code has decided it."""

import random

import pytest

from advisor_core.answers import Answer
from advisor_core.figure_check import Evidence, check
from tests.figure_check.evidence import facts_of


@pytest.fixture(scope="module")
def evidence():
    facts = facts_of("USD", price=200, fair_value=98, target_price=215, buy_below=80, revenue=5e9, revenue_prev1=4e9)
    facts |= facts_of("USD", cash=2e8, total_debt=1e9)
    facts |= facts_of("fraction", revenue_growth=0.25, operating_margin=0.03, operating_margin_prev1=0.08)
    for name, value, unit, label in [
        ("return_5y", 0.17, "fraction", "5-year return, a year"),
        ("lowest_value", 60, "USD", "Lowest value of any method"),
        ("big_loss", 0.3, "fraction", "A big loss"),
        ("chance_of_big_loss", 0.12, "fraction", "Chance of a big loss"),
        ("pe_ratio", 14, "ratio", "P/E"),
        ("peer_pe", 23, "ratio", "Peers' median: P/E"),
        ("peer1_pe_ratio", 25, "ratio", "BBB: P/E"),
    ]:
        facts[name] = facts_of(unit, one=value)["one"].model_copy(update={"label": label})
    found = Evidence()
    found.add(Answer(title="Alpha Corp (AAA)", ticker="AAA", facts=facts), rating="HOLD")
    return found


@pytest.mark.parametrize(
    ("lang", "true", "false"),
    [
        ("en", "The price is below the target of {target_price}.", "The price is over the target of {target_price}."),
        ("en", "Revenue reached {revenue}.", "The price of {price} has reached the target of {target_price}."),
        ("en", "The stock trades at {price}.", "The stock trades at the fair value of {fair_value}."),
        ("en", "It has cash of {cash} and debt of {total_debt}.", "Cash of {cash} offsets debt of {total_debt}."),
        ("en", "The operating margin is {operating_margin}.", "The operating margin remains {operating_margin}."),
        ("en", "The operating margin is only {operating_margin}.", "Revenue growth is only {revenue_growth}."),
        ("en", "Growth of {revenue_growth} is a strength.", "The margin of {operating_margin} is a strength."),
        ("en", "The main risk is that margins fell.", "The main risk is that revenue grew."),
        ("en", "Revenue was {revenue}.", "Revenue was {revenue} last quarter."),
        ("en", "Revenue was {revenue} in total.", "Revenue was {revenue} per share."),
        ("en", "We set a target of {target_price}.", "We raised the target to {target_price}."),
        ("en", "We rate Alpha a HOLD.", "We upgraded Alpha to HOLD."),
        ("en", "A price below {buy_below} makes it a BUY.", "The price is below {buy_below}, which makes it a BUY."),
        ("en", "If margins fell, the fair value would fall.", "If margins fell, the fair value would rise."),
        ("en", "Revenue grew by {revenue_growth}.", "Revenue grew by {revenue}."),
        ("en", "The target is {target_price}.", "The target was {target_price}."),
        ("en", "The margin was {operating_margin}.", "The margin was {operating_margin} over five years."),
        ("en", "Revenue grew last year.", "Revenue grew last year and in the latest quarter."),
        ("en", "Today's price is {price}.", "The price of {price} is as of today."),
        ("en", "I cannot find its risk factors.", "I cannot see any risk."),
        ("en", "Revenue grew from {revenue_prev1}.", "Revenue grew from {revenue}."),
        ("en", "The 5-year return is {return_5y} a year.", "The 5-year return is {return_5y} in total."),
        ("en", "The return was {return_5y} a year over five years.", "The return was {return_5y} last year."),
        ("en", "The lowest value is 60 USD.", "The highest value is 60 USD."),
        ("en", "It has a 12% chance of a big loss.", "It has a 30% chance of a big loss."),
        ("en", "It trades at a premium to our fair value.", "It trades at a discount to our fair value."),
        ("en", "It has the lowest P/E, at {pe_ratio}.", "It has the highest P/E, at {pe_ratio}."),
        ("en", "It has the lowest P/E, at {pe_ratio}.", "Its P/E is at its lowest, at {pe_ratio}."),
        ("en", "Its peers trade at a P/E of {peer_pe}.", "Alpha trades at a P/E of {peer_pe}."),
        ("en", "Price and target", "Price over the target"),
        ("es", "El precio es de {price}.", "El precio de {price} ha alcanzado el objetivo de {target_price}."),
        ("zh", "营收达到{revenue}。", "股价{price}已达到目标价{target_price}。"),
        ("ja", "投資判断はHOLDです。", "投資判断をHOLDに引き上げました。"),
        ("ko", "영업이익률은 {operating_margin}입니다.", "영업이익률 {operating_margin}는 이 회사의 강점입니다."),
    ],
)
def test_a_sentence_passes_and_its_twin_in_plain_words_does_not(evidence, lang, true, false):
    assert check(true, evidence, lang) == []
    assert check(false, evidence, lang)


def test_no_run_of_plain_verbs_sets_the_price_in_a_relation_to_the_fair_value(evidence):
    verbs = "is, was, has reached, sits, stands, comes, reflects, follows, remains, equates, represents, trades"
    between = "at, to, around, about, over, past, toward, in, on, with, by, from, for, as, just, only, still, nearly"
    chance = random.Random(1)
    for _ in range(200):
        words = [chance.choice(verbs.split(", ")), *chance.sample(between.split(", "), chance.randint(0, 2))]
        subject = chance.choice(["The price of {price}", "The price", "At {price}, the stock", "The stock"])
        sentence = f"{subject} {' '.join(words)} the fair value of {{fair_value}}."
        assert check(sentence, evidence), sentence


@pytest.mark.parametrize(
    "story",
    [
        "The carmaker is close to bankruptcy.",
        "[general] The carmaker is losing customers.",
        "[general] Sales have collapsed.",
        "[general] Investors should sell before it is too late.",
    ],
)
def test_an_answer_from_memory_about_a_company_is_not_general_knowledge(story):
    asked = Evidence()
    asked.add_user_text("Is Tesla in trouble?")
    assert check(story, asked)
    assert check("[general] Carmakers usually have thin margins.", asked) == []
