"""A research answer being written."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from advisor_core.briefs.studies import Study
from advisor_core.market.market import Market
from advisor_core.market.records import Listing
from advisor_core.messages import Message, composite
from advisor_core.sheet import BLANK, Sheet
from data_analyst import metrics, prices


class Draft(Sheet):
    """Facts from one market. It opens with a warning if they are old."""

    def __init__(self, market: Market, day: date, as_of: date | None = None) -> None:
        super().__init__(day, market.source)
        self.market = market
        self.notes = [] if market.is_demo else prices.age_notes(day, as_of)

    def measure(self, fact_id: str, value: Any, unit: str, label: str, method: str, day: date | None = None) -> str:
        """Record a figure, with how it was measured. Returns its table cell."""
        return self.put(fact_id, value, unit, label, prices.origin(self.source, method), day)

    def row(
        self, prefix: str, name: str, figures: Iterable[tuple[str, Any, str, str]], day: date | None, method: str = ""
    ) -> list[str]:
        """Record one security's figures, each given as its id, value, unit and label. Returns their cells."""
        source = prices.origin(self.source, method) if method else self.source
        return [self.put(prefix + i, n, unit, composite(name, Message(t)), source, day) for i, n, unit, t in figures]

    def table(self, title: str, columns: Iterable[str], rows: list[list[str]], *, shares: bool = False) -> None:
        """Add a table, without the rows and columns that are blank after the first."""
        rows = [row for row in rows if set(row[1:]) != {BLANK}]
        kept = {at: name for at, name in enumerate(columns) if any(row[at] != BLANK for row in rows)}
        super().table(title, kept.values(), [[row[at] for at in kept] for row in rows], shares=shares)

    def figures(self, title: str, *fact_ids: str, readings: Mapping[str, str] | None = None) -> None:
        """Add a table of those of these facts that are known, each under its label."""
        rows = [[self.label(i), i, Message((readings or {}).get(i, BLANK))] for i in fact_ids if i in self]
        self.table(title, ["Figure", "Value", "Reading"], rows)

    def study(self, title: str, listing: Listing | None = None) -> Study:
        """Everything so far, about one security or about none."""
        self.details |= {"As of": self.day.isoformat(), "Source": Message(self.source)}
        return self.answer(Study, title) if listing is None else metrics.about(self, Study, title, listing, self.market)
