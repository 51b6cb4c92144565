"""Statement figures, written down as facts."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from advisor_core.briefs.financials import Financials
from advisor_core.market.lines import LINES
from advisor_core.messages import SEC, Message, composite
from advisor_core.sheet import Sheet
from advisor_core.units import SHARES
from financial_analyst import business
from financial_analyst.books import Accounts, LineValue, Period, differ, find

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Column(NamedTuple):
    """A period as the facts name it: what follows each id, and what surrounds each label."""

    suffix: str
    end: date
    caption: str = ""
    """A template around `{label}`."""
    months: int = 0

    def labelled(self, label: str) -> str:
        """The label of one of its facts."""
        return _captioned(self, label) if self.caption else label

    @classmethod
    def of_year(cls, back: int, end: date) -> "Column":
        """A fiscal year, so many before the latest."""
        return cls(f"_prev{back}", end, "{label} ({year})") if back else cls("", end)


class StatementSheet(Sheet):
    """A sheet that is filled from one company's accounts."""

    def __init__(self, accounts: Accounts) -> None:
        super().__init__(accounts.day, accounts.source, accounts.currency or "")
        self.accounts = accounts
        self.notes, self.gaps = list(accounts.notes), list(accounts.gaps)
        self.rivals: dict[str, str] = {}
        """For each fact that the sources disagree on, the id of the figure that was not used."""

    def unit_of(self, line: str) -> str:
        """The unit of a statement line."""
        return SHARES if LINES[line].measure == "shares" else self.currency

    def figures(self, end: date, months: int) -> dict[str, LineValue]:
        """The figures of the period that ends at about that day."""
        period = find(self.accounts.books, end, months)
        return self.accounts.books[period] if period else {}

    def enter(self, line: str, column: Column, figure: LineValue) -> str:
        """Record a figure, and the other source's where they differ. Returns its id."""
        fact_id, label, unit = line + column.suffix, column.labelled(LINES[line].label), self.unit_of(line)
        self.record(fact_id, figure.value, unit, column.end, figure.source, label, figure.url)
        if figure.rival:
            self.set_beside(fact_id, figure.rival)
        return fact_id

    def set_beside(self, fact_id: str, rival: LineValue) -> None:
        """Record the other source's figure for a fact, if they differ."""
        used = self[fact_id]
        if differ(used.value, rival.value, per_share=fact_id.startswith("eps_")):
            label = Message("{label}, by {source}", label=self.label(fact_id), source=self.source)
            if rival.url:
                label = Message("{label}, from the filing's tags", label=self.label(fact_id))
            ending = "_filed" if rival.url else "_yahoo"  # a published id, so it is the same for every provider
            self.record(fact_id + ending, rival.value, used.unit, used.as_of, rival.source, label, rival.url)
            self.rivals[fact_id] = fact_id + ending

    def enter_all(self, lines: Iterable[str], column: Column, months: int) -> None:
        """Record those of the lines that the column's period has."""
        figures = self.figures(column.end, months)
        for line in lines:
            if line in figures:
                self.enter(line, column, figures[line])

    def enter_input(self, line: str, period: Period) -> str:
        """Record a figure that only a formula reads, under an id that names its period. Returns that id."""
        column = Column(
            f"_{period.months}m_{period.end:%Y%m%d}", period.end, "{label} ({months} months)", period.months
        )
        return self.enter(line, column, self.accounts.books[period][line]._replace(rival=None))

    def discard(self, fact_id: str) -> None:
        """Remove a fact, if it is there, with the other source's figure for it."""
        self.facts.pop(fact_id, None)
        self.facts.pop(self.rivals.pop(fact_id, ""), None)

    def work_out(self, name: str, column: Column, template: str, unit: str, label: str) -> float | None:
        """Derive a fact of the column. In the template, `{revenue}` is that column's revenue."""
        formula = _fill(template, column.suffix)
        return self.derive(name + column.suffix, formula, unit, column.labelled(label), column.end)

    def tabulate(self, title: str, rows: dict[str, str], columns: dict[str, str]) -> None:
        """Add a table, unless it is empty. `rows` maps ids to labels, and `columns` maps suffixes to headings."""
        shown = [suffix for suffix in columns if any(name + suffix in self for name in rows)]
        cells = [
            [Message(label), *(self.cell(name + suffix) for suffix in shown)]
            for name, label in rows.items()
            if any(name + suffix in self for suffix in shown)
        ]
        self.table(title, ["Figure", *(columns[suffix] for suffix in shown)], cells)

    def financials(self, subject: str, **fields: Any) -> Financials:
        """The answer, with its currency and sources, and both figures wherever the sources differ."""
        accounts = self.accounts
        sources = {SEC if fact.url else fact.source for fact in self.values() if fact.unit == self.currency}
        if names := sorted(filter(None, sources)):
            self.details |= {"Reported in": self.currency, "Sources": Message("{names}", names=names)}
        self._add_disagreements()
        return self.answer(
            Financials,
            composite(accounts.name, Message(subject)),
            ticker=accounts.ticker,
            currency=accounts.currency if self else None,
            latest_filing=accounts.latest_filing,
            is_financial=business.is_financial(accounts),
            is_suspect=accounts.is_suspect,
            has_lender=business.has_lender(accounts),
            **fields,
        )

    def _add_disagreements(self) -> None:
        rows = [
            [self.label(used), self[used].as_of.isoformat(), used, other, self[other].source or ""]
            for used, other in self.rivals.items()
        ]
        title = Message("Where the filings and {source} differ", source=self.source)
        self.table(title, ["Figure", "As of", "Used", "Not used", "Source not used"], rows)
        filed = {bool(self[other].url) for other in self.rivals.values()}
        if False in filed:
            self.note(
                "{source} differs from the SEC filings on some figures. The filed figure is used, and both are shown.",
                source=self.source,
            )
        if True in filed:
            self.note(
                "Some totals have no single tag in the SEC filings, and the sum of their tagged parts differs "
                "from {source}'s total. {source}'s is used, and both are shown.",
                source=self.source,
            )


@lru_cache(maxsize=1024)
def _captioned(column: Column, label: str) -> Message:
    year = (column.end - timedelta(days=10)).year  # A 53-week year can end in the first days of January.
    known = {"label": Message(label), "year": year, "day": column.end, "months": column.months}
    return Message(column.caption, **{name: known[name] for name in _PLACEHOLDER.findall(column.caption)})


@lru_cache(maxsize=1024)
def _fill(template: str, suffix: str) -> str:
    return _PLACEHOLDER.sub(lambda found: found[1] + suffix, template)
