"""A message keeps its cause, its template and its values, and data is never taken for our wording."""

import pickle
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from advisor_core.answers import Answer, Table
from advisor_core.errors import SourceDown
from advisor_core.facts import Fact
from advisor_core.message_json import with_wording
from advisor_core.messages import Amount, ByScreen, Cause, Message, Voice, composite, sentences

SPANISH = Voice(
    "es",
    {
        "Target": "Objetivo",
        "Revenue": "Ingresos",
        "{label} ({year})": "{label} de {year}",
        "You paid {name} {amount}.": "Pagó {amount} a {name}.",
        "No {label:lower}.": "Sin {label:lower}.",
        "Try again later.": "Inténtelo más tarde.",
        "Missing: {gap}": "Falta: {gap}",
    },
)
PAID = Message("You paid {name} {amount}.", name="Target", amount=Amount(1234.5, "USD"))


def answer():
    label = Message("{label} ({year})", label=Message("Revenue"), year=2024)
    fact = Fact(value=12.5, unit="USD", as_of=date(2024, 12, 31), source="A source", label=label)
    table = Table(title="Revenue", columns=["Target", "Revenue"], rows=[["Target", "sales"], [Message("Revenue"), "x"]])
    gap = SourceDown("Try again later.", source="A source").as_gap(
        Message("No {label:lower}.", label=Message("Revenue"))
    )
    return Answer(title="Revenue", facts={"sales": fact, "more": fact}, tables=[table], notes=[PAID], gaps=[gap])


def test_a_message_is_its_english():
    assert PAID == "You paid Target 1,234.50 USD."


def test_values_take_the_languages_order_and_format_and_a_name_stays_a_name():
    assert SPANISH.ours(PAID) == "Pagó 1.234,50 USD a Target."


@given(st.text())
def test_data_comes_out_as_it_went_in(name):
    assert SPANISH.ours(Message("You paid {name} {amount}.", name=name, amount="1")) == f"Pagó 1 a {name}."
    assert SPANISH.any(name) == name


def test_a_merchant_called_target_is_not_translated_in_a_table():
    assert "| Objetivo | Ingresos |\n| --- | --- |\n| Target | 12,50 USD |\n| Ingresos | x |" in answer().text(SPANISH)


@pytest.mark.parametrize(
    "carry", [lambda a: Answer.model_validate(with_wording(a)), lambda a: pickle.loads(pickle.dumps(a))]
)
def test_an_answer_is_translated_alike_after_a_journey(carry):
    text = carry(answer()).text(SPANISH)
    assert text == answer().text(SPANISH)
    assert "| Ingresos de 2024 |" in text
    assert "- Falta: Sin ingresos. Inténtelo más tarde." in text
    assert [(each.cause, each.source) for each in carry(answer()).caveats] == [(Cause.SOURCE_DOWN, "A source")]


def test_plain_json_keeps_the_english_and_the_causes():
    sent = answer().model_dump(mode="json")
    assert (sent["gaps"], "wording" in sent) == (["No revenue. Try again later."], False)
    assert Answer.model_validate(sent).caveats == answer().caveats


@pytest.mark.parametrize("wording", ["", "[]", '{"a": 1}', '{"a": {"t": "{b}", "v": {"b": {"n": "x"}}}}'])
def test_wording_that_cannot_be_read_is_refused(wording):
    with pytest.raises(ValidationError):
        Answer.model_validate({"title": "a", "wording": wording})


def test_each_screen_names_its_own_way_out():
    told = sentences("The dates are unclear.", ByScreen(Message("Add --dates."), Message("Choose the order of dates.")))
    assert told == "The dates are unclear. Add --dates."
    assert Voice(screen="page").ours(told) == "The dates are unclear. Choose the order of dates."


def test_punctuation_between_parts_is_the_languages():
    japanese = Voice("ja", {"Weight": "比率", "One.": "一。", "Two.": "二。"})
    assert japanese.ours(composite("Weight", Message("Weight"))) == "Weight：比率"
    assert japanese.ours(sentences("One.", "Two.")) == "一。二。"
