"""The rows of a long answer that a question asks about, so that the answer can lead with them."""

from collections.abc import Collection, Iterable

from advisor_core.answers import Answer, Table
from advisor_core.messages import Message, composite, listing
from advisor_core.sheet import BLANK
from orchestrator.language.phrases import patterns, plain, says
from orchestrator.language.words import words_of
from orchestrator.specialists.budget.listing import category_named
from orchestrator.specialists.worksheet import lowered

MOST_ROWS = 3
SMALL_WORDS = frozenset({"a", "and", "the", "of", "your", "to", "in", "at", "for", "on"})


def rows_asked(answer: Answer, question: str, securities: Collection[str], but: Collection[str]) -> list[str]:
    """In words. Where several tables have them, those of the one whose headings the question comes nearest.

    A security's row is asked about if it is among `securities`, and the words of `but` name no row.
    """
    question += " RSI" * says(question, "stretched")
    sectors = [name for name, each in patterns("options").items() if "sector=" in name and each.search(plain(question))]
    said = _keys([question, category_named(question) or "", *(each.partition("=")[2] for each in sectors)])
    said -= _keys(but)

    def nearness(table: Table) -> int:
        return len(said & _keys([table.title, *table.columns[1:]]))

    # Beside a verdict, only the parts of a whole can be what was asked. Other rows are its workings.
    tables = [each for each in answer.tables if each.shares or not getattr(answer, "verdict", None)]
    tables.sort(key=lambda each: -nearness(each))
    for table in tables:
        rows = [row for row in table.rows if _is_named(row[0], table, said, securities)]
        rows = [row for row in rows if not row[0].endswith(f"({answer.ticker})")]  # the whole answer is about that one
        if not rows and len(title := _keys([table.title])) > 1 and title <= said:  # a "price target" is no price
            rows = table.rows[:1]
        if rows and (len(rows) < len(table.rows) or nearness(table)):  # to repeat a whole table singles out nothing
            return [_in_words(row, table, answer) for row in rows[:MOST_ROWS]]
    if says(question, "largest") and any(each.shares for each in tables):  # the parts of a whole come largest first
        return [_in_words(row, tables[0], answer) for row in tables[0].rows[:MOST_ROWS]]
    return []


def _keys(texts: Iterable[str]) -> set[str]:
    return {word.key for text in texts for word in words_of(text)} - SMALL_WORDS


def _is_named(label: str, table: Table, said: set[str], securities: Collection[str]) -> bool:
    """By all of its own words, or by the ticker or the year in its brackets."""
    name, bracketed = label.removesuffix(")").partition(" (")[::2]
    own = _keys([name]) - _keys([table.title])
    by_words = any(map(str.isalpha, own)) and own <= said and len(name) > 2  # "IT" and "SO" are tickers
    return by_words or name in securities or bracketed in securities or (bracketed.isdigit() and bracketed in said)


def _in_words(row: list[str], table: Table, answer: Answer) -> str:
    cells = [(column, answer.facts.get(cell, cell)) for column, cell in zip(table.columns, row, strict=True)]
    parts = [Message("{name} ({ticker})", name=lowered(name), ticker=cell) for name, cell in cells[1:] if cell != BLANK]
    return composite(row[0], listing(parts if len(row) > 2 else [cells[-1][1]]))
