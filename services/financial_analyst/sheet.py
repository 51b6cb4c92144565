"""Statement figures, written down as facts."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from advisor_core.answers import Table
from advisor_core.facts import FactSheet, label_of
from advisor_core.units import SHARES
from financial_analyst.books import Accounts, LineValue, Period, differ, find
from financial_analyst.lines import LINES

_NOT_SHOWN = "–"
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Column(NamedTuple):
    """A period as the facts name it: what follows each id, and what follows each label."""

    suffix: str
    caption: str
    end: date

    @classmethod
    def of_year(cls, back: int, end: date) -> "Column":
        """A fiscal year, so many before the latest."""
        # A 53-week year can end in the first days of January.
        year = (end - timedelta(days=10)).year
        return cls(f"_prev{back}", f" ({year})", end) if back else cls("", "", end)


class StatementSheet(FactSheet):
    """A fact sheet that is filled from one company's accounts."""

    def __init__(self, accounts: Accounts) -> None:
        super().__init__()
        self.accounts = accounts
        self.currency = accounts.currency or ""
        self.rivals: dict[str, str] = {}
        """For each fact that the sources disagree on, the id of the figure that was not used."""

    def unit(self, line: str) -> str:
        """The unit of a statement line."""
        return SHARES if LINES[line].measure == "shares" else self.currency

    def figures(self, end: date, months: int) -> dict[str, LineValue]:
        """The figures of the period that ends at about that day."""
        period = find(self.accounts.books, end, months)
        return self.accounts.books[period] if period else {}

    def enter(self, line: str, column: Column, figure: LineValue) -> str:
        """Record a figure, and the other source's where they differ. Returns its id."""
        fact_id, label, unit = line + column.suffix, LINES[line].label + column.caption, self.unit(line)
        self.record(fact_id, figure.value, unit, column.end, figure.source, label, figure.url)
        if figure.rival:
            self.set_beside(fact_id, figure.rival)
        return fact_id

    def set_beside(self, fact_id: str, rival: LineValue) -> None:
        """Record the other source's figure for a fact, if they differ."""
        used = self[fact_id]
        if differ(used.value, rival.value, per_share=fact_id.startswith("eps_")):
            ending, says = ("_filed", "from the filing's tags") if rival.url else ("_yahoo", "by Yahoo Finance")
            label = f"{used.label}, {says}"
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
        column = Column(f"_{period.months}m_{period.end:%Y%m%d}", f" ({period.months} months)", period.end)
        return self.enter(line, column, self.accounts.books[period][line]._replace(rival=None))

    def discard(self, fact_id: str) -> None:
        """Remove a fact, if it is there, with the other source's figure for it."""
        self.facts.pop(fact_id, None)
        self.facts.pop(self.rivals.pop(fact_id, ""), None)

    def work_out(self, name: str, column: Column, template: str, unit: str, label: str) -> float | None:
        """Derive a fact of the column. In the template, `{revenue}` is that column's revenue."""
        formula = _fill(template, column.suffix)
        return self.derive(name + column.suffix, formula, unit, label + column.caption, column.end)

    def positive(self, *fact_ids: str) -> bool:
        """Whether all of these are known and above zero."""
        return all((self.value(fact_id) or 0) > 0 for fact_id in fact_ids)

    def table(self, title: str, rows: dict[str, str], columns: dict[str, str]) -> list[Table]:
        """A table, unless it would be empty. `rows` maps ids to labels, and `columns` maps suffixes to headings."""
        shown = [suffix for suffix in columns if any(name + suffix in self for name in rows)]
        cells = [
            [label, *(self.cell(name + suffix) for suffix in shown)]
            for name, label in rows.items()
            if any(name + suffix in self for suffix in shown)
        ]
        return [Table(title=title, columns=["Figure", *(columns[s] for s in shown)], rows=cells)] if cells else []

    def cell(self, fact_id: str) -> str:
        """The table cell for a fact that may be missing."""
        return fact_id if fact_id in self else _NOT_SHOWN

    def details(self) -> dict[str, str]:
        """The currency and the sources, for the head of an answer."""
        sources = {"SEC EDGAR" if fact.url else fact.source for fact in self.values() if fact.unit == self.currency}
        names = ", ".join(sorted(filter(None, sources)))
        return {"Reported in": self.currency, "Sources": names} if names else {}

    def disagreements(self) -> list[Table]:
        """A table of both figures wherever the sources differ."""
        rows = [
            [label_of(used, self[used]), self[used].as_of.isoformat(), used, other, self[other].source or ""]
            for used, other in self.rivals.items()
        ]
        columns = ["Figure", "As of", "Used", "Not used", "Source not used"]
        return [Table(title="Where the filings and Yahoo Finance differ", columns=columns, rows=rows)] if rows else []

    def disagreement_notes(self) -> list[str]:
        """Which source was believed, and why."""
        endings = {other.rpartition("_")[2] for other in self.rivals.values()}
        notes = {
            "yahoo": "Yahoo Finance differs from the SEC filings on some figures. "
            "The filed figure is used, and both are shown.",
            "filed": "Some totals have no single tag in the SEC filings, and the sum of their tagged parts differs "
            "from Yahoo Finance's total. Yahoo's is used, and both are shown.",
        }
        return [note for ending, note in notes.items() if ending in endings]


@lru_cache(maxsize=1024)
def _fill(template: str, suffix: str) -> str:
    return _PLACEHOLDER.sub(lambda found: found[1] + suffix, template)
