"""A research answer being written."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from advisor_core.answers import Table
from advisor_core.briefs.studies import Study
from advisor_core.display import show
from advisor_core.facts import FactSheet, label_of
from advisor_core.market.market import Market
from advisor_core.market.records import Listing
from data_analyst import metrics, prices

BLANK = "–"


class Draft(FactSheet):
    """Facts from one market, true of one day unless said otherwise, with their tables, notes and gaps."""

    def __init__(self, market: Market, day: date, as_of: date | None = None) -> None:
        super().__init__()
        self.market, self.day = market, day
        self.details: dict[str, str] = {}
        self.tables: list[Table] = []
        self.notes = [] if market.is_demo else prices.age_notes(day, as_of)
        self.gaps: list[str] = []

    def put(self, fact_id: str, value: Any, unit: str, label: str, method: str = "", day: date | None = None) -> str:
        """Record a figure, with how it was measured. Returns its table cell."""
        source = f"{self.market.source}: {method}" if method else self.market.source
        self.record(fact_id, value, unit, day or self.day, source, label)
        return self.cell(fact_id)

    def work(self, fact_id: str, formula: str, unit: str, label: str) -> str:
        """Derive a figure. Returns its table cell."""
        self.derive(fact_id, formula, unit, label)
        return self.cell(fact_id)

    def cell(self, fact_id: str) -> str:
        """A cell that shows the fact, or a dash."""
        return fact_id if fact_id in self else BLANK

    def table(self, title: str, columns: list[str], rows: list[list[str]]) -> None:
        """Add a table, without the rows and columns that are blank after the first."""
        if rows := [row for row in rows if set(row[1:]) != {BLANK}]:
            kept = [at for at in range(len(columns)) if any(row[at] != BLANK for row in rows)]
            cells = [[row[at] for at in kept] for row in rows]
            self.tables.append(Table(title=title, columns=[columns[at] for at in kept], rows=cells))

    def figures(self, title: str, *fact_ids: str, readings: Mapping[str, str] | None = None) -> None:
        """Add a table of those of these facts that are known, each under its label."""
        rows = [[label_of(i, self[i]), i, (readings or {}).get(i, BLANK)] for i in fact_ids if i in self]
        self.table(title, ["Figure", "Value", "Reading"], rows)

    def note(self, wording: str, **words: str) -> None:
        """Add a finding, in which `{fact_id}` shows that fact."""
        self.notes.append(wording.format_map({i: show(fact) for i, fact in self.items() if i in wording} | words))

    def answer(self, title: str, listing: Listing | None = None) -> Study:
        """Everything so far, about one security or about none."""
        return Study(
            title=f"{title}: {listing.name} ({listing.symbol})" if listing else title,
            ticker=listing.symbol if listing else None,
            company=metrics.company_of(listing, self.market) if listing else None,
            facts=self.facts,
            details=self.details | {"As of": self.day.isoformat(), "Source": self.market.source},
            tables=self.tables,
            notes=self.notes,
            gaps=self.gaps,
        )
