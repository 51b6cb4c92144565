"""Facts about a fund: what it costs and what it holds."""

from datetime import date

from advisor_core.answers import Table
from advisor_core.facts import FactSheet
from advisor_core.market.records import Fund, Listing
from advisor_core.units import FRACTION


def record_fund(
    sheet: FactSheet, listing: Listing, fund: Fund, day: date, source: str
) -> tuple[list[Table], list[str]]:
    """Cost, size, holdings and sectors. Returns their tables, and the gaps."""
    sheet.record("expense_ratio", fund.expense_ratio or listing.expense_ratio, FRACTION, day, source, "Expense ratio")
    sheet.record("turnover", fund.turnover, FRACTION, day, source, "Turnover")
    sheet.record("fund_assets", listing.fund_assets, listing.currency, day, source, "Fund assets")

    def weights(title: str, column: str, prefix: str, named: dict[str, float]) -> Table:
        rows = []
        for n, (name, weight) in enumerate(sorted(named.items(), key=lambda pair: -pair[1]), 1):
            sheet.record(f"{prefix}{n}_weight", weight, FRACTION, day, source, f"{name}: Weight")
            rows.append([name, f"{prefix}{n}_weight"])
        return Table(title=title, columns=[column, "Weight"], rows=rows, shares=True)

    sectors = {
        name.replace("realestate", "real estate").replace("_", " ").title(): w for name, w in fund.sectors.items()
    }
    holdings = weights(
        "Largest holdings", "Holding", "holding", {f"{h.name} ({h.symbol})": h.weight for h in fund.holdings}
    )
    tables = [holdings, weights("Sectors", "Sector", "sector", sectors)]
    if holdings.rows:
        total = f"sum({', '.join(row[1] for row in holdings.rows)})"
        sheet.derive("top_holdings_weight", total, FRACTION, "Weight of the largest holdings")
    gaps = [] if "expense_ratio" in sheet else ["No expense ratio: the source reports none. See the fund's own papers."]
    gaps += [] if fund.holdings else ["No holdings: the source lists none for this fund."]
    return [table for table in tables if table.rows], gaps
