"""Which company is "the cheapest" or has "the safer dividend", by the orders that research has worked out."""

import re
from collections.abc import Sequence

from advisor_core.figure_check.reading import PHRASE, STATEMENT, Company, Reading, inside
from advisor_core.figure_check.vocabulary import Word

_FOLLOWED = re.compile(r"followed by|then|ahead of|seguid[oa]")


def keeps_the_order(reading: Reading, word: Word) -> bool:
    """Whether those that it is said of are first, or before the one after "than", and any that follow are in turn."""
    [topic] = word.terms & reading.index.orders.keys()
    order = reading.index.orders[topic][:: -1 if "last" in word.terms else 1]
    places = {ticker: place for place, tied in enumerate(order) for ticker in tied}

    def placed(companies: Sequence[Company]) -> list[int]:
        return [places.get(company.subjects[0].ticker or "", len(order)) for company in companies]

    phrase, statement = reading.clause(word, PHRASE), reading.clause(word, STATEMENT)
    before, after = inside(reading.companies, phrase.start, word.start), inside(reading.companies, word.end, phrase.end)
    if any(each.terms & {"not", "may", "will", "if"} for each in reading.beside(word, PHRASE)):
        return False
    if before and after and any("than" in each.terms for each in reading.beside(word)):
        return max(placed(before)) < min(placed(after))
    followed = _FOLLOWED.search(reading.folded, word.end, statement.end)
    named = [*(before or after), *(inside(reading.companies, followed.end(), statement.end) if followed else ())]
    named = list({company.subjects: company for company in named}.values())
    is_whole = len(before or after) == len(order[0]) and (len(order[0]) > 1 or "~ti" not in reading.terms)
    return is_whole and placed(named) == sorted(places.values())[: len(named)]
