"""The tax year, filing status and return that a tool should work with, and the tax on a list of sales."""

from contextlib import suppress
from datetime import date
from typing import Annotated

from pydantic import Field

from advisor_core.errors import NoData
from advisor_core.messages import Cause, Message
from advisor_core.units import MONEY
from orchestrator import ledger
from orchestrator.planning import wash_sales
from orchestrator.planning.household import FilingStatus
from orchestrator.planning.positions import Portfolio
from orchestrator.planning.rebalancing import Orders, Rules, Sale
from orchestrator.planning.tax.federal import TaxReturn, tax_on_gains
from orchestrator.planning.tax.indexing import tax_law
from orchestrator.planning.tax.law import TaxLaw, is_united_states
from orchestrator.planning.wash_sales import Bought
from orchestrator.specialists.worksheet import Worksheet, worded

FLAT_TAX = 0.2
"""A round figure, for a household outside the US that has given none."""
MOST_YEARS_AHEAD = 10
"""Congress has rewritten the rates more often than this."""

Status = Annotated[
    FilingStatus | None, Field(description="US filing status. Left out, it is the saved one, or else single.")
]


def pays_us_tax(sheet: Worksheet) -> bool:
    """Whether the saved country and the currency are the US's, as they are until others are given."""
    return is_united_states(sheet.saved("country") or "US") and sheet.currency == "USD"


def law_for(sheet: Worksheet, year: int, country: str | None = None) -> TaxLaw:
    """The law to use. The answer then says if it is an estimate. Raises `NoData` where we do not know the tax."""
    if not is_united_states(country := country or sheet.saved("country") or "US"):
        raise NoData(
            Message("Only US federal tax is known, so tax for {country} is not worked out.", country=Message(country))
        )
    if sheet.currency != "USD":
        problem = "Only US federal tax is known, on amounts in USD, and these amounts are in {currency}."
        raise NoData(Message(problem, currency=sheet.currency))
    if year > (last := sheet.day.year + MOST_YEARS_AHEAD):
        raise NoData(Message("US federal tax is estimated up to {last}, but not for {year}.", last=last, year=year))
    law = tax_law(year)
    if law.indexed_from:
        said = "The tax and limits for {year} are an estimate, from those of {known} and inflation."
        sheet.notes.append(Message(said, year=year, known=law.indexed_from).because(Cause.OLD, "IRS", law.income.as_of))
    return law


def filing_status_of(sheet: Worksheet, given: FilingStatus | None) -> FilingStatus:
    """The status to use, which the answer's details then name."""
    status: FilingStatus = given or sheet.saved("tax_status") or "single"
    sheet.choose("filing_status", "Filing status", worded(status), not (given or sheet.saved("filing_status")))
    return status


def wage_earner(sheet: Worksheet, status: FilingStatus | None) -> TaxReturn:
    """A return with only the argument `annual_income` on it, for estimates."""
    age, children = sheet.saved("age") or 0, sheet.saved("credited_children") or 0
    return TaxReturn(filing_status_of(sheet, status), wages=sheet.number("annual_income"), age=age, children=children)


_LOTS = "The lots sold, less any wash sale"


async def find_wash_sales(
    sheet: Worksheet, portfolio: Portfolio, orders: Orders, day: date, from_ledger: bool
) -> list[float]:
    """Warn of wash sales, and return the share of each sale's loss that is disallowed."""
    bought = wash_sales.dated_lots(portfolio)
    if from_ledger:
        # A positions file may give no dates, while the account's history still shows a recent purchase.
        undated = {(p.account, p.ticker) for p in portfolio.positions if not any(lot.acquired for lot in p.lots)}
        bought += [
            Bought(trade.ticker or "", trade.date, float(trade.quantity))
            for trade in await ledger.trades()
            if (trade.account, trade.ticker) in undated
            and trade.kind in (ledger.TradeKind.BUY, ledger.TradeKind.REINVEST)
        ]
    bought += [Bought(purchase.security.ticker, day, purchase.quantity) for purchase in orders.purchases]
    washed = wash_sales.washed_shares(orders.sales, bought, day)
    hit = {sale.position.ticker for sale, share in zip(orders.sales, washed, strict=True) if share}
    lost = {s.position.ticker for s in orders.sales if s.position.treatment == "taxable" and (s.gain or 0) < 0}
    if hit:
        sheet.note(
            "Selling {ticker} at a loss is a wash sale: it, or a near-identical security, is bought within thirty "
            "days. That part of the loss is not deducted.",
            ticker=sorted(hit),
        )
    if lost - hit:
        sheet.note(
            "To avoid a wash sale, buy no {ticker} in any account until after {day}, even with a dividend.",
            ticker=sorted(lost - hit),
            day=str(day + wash_sales.WINDOW),
        )
    return washed


def tax_sales(sheet: Worksheet, sales: list[Sale], washed: list[float], day: date, status: Status) -> None:
    """Record the gains by term, and `estimated_tax`, which is negative where losses save tax."""
    taxable = [(sale, share) for sale, share in zip(sales, washed, strict=True) if sale.position.treatment == "taxable"]
    if not taxable:
        sheet.put("estimated_tax", 0, MONEY, "Estimated tax", "Nothing is sold in a taxable account")
        return
    if unknown := sorted({sale.position.ticker for sale, _ in taxable if sale.gain is None}):
        sheet.gap("The cost of {names} is not known, so the tax on selling it is not counted.", names=unknown)
    if not (known := [(sale, sale.gain * (1 - share)) for sale, share in taxable if sale.gain is not None]):
        return
    if undated := sorted({sale.position.ticker for sale, _ in known if sale.lot.acquired is None}):
        sheet.gap("The purchase date of {names} is not known, so it is taxed as short-term.", names=undated)
    short, long = (sum(gain for sale, gain in known if sale.lot.is_long_term(day) == term) for term in (False, True))
    sheet.put("short_term_gain", short, MONEY, "Short-term gain", _LOTS)
    sheet.put("long_term_gain", long, MONEY, "Long-term gain", _LOTS)
    if "annual_income" in sheet and "short_term_tax_rate" not in sheet and "long_term_tax_rate" not in sheet:
        with suppress(NoData):
            law = law_for(sheet, day.year).income
            tax = tax_on_gains(wage_earner(sheet, status), law, short, long)
            sheet.put("estimated_tax", tax, MONEY, "Estimated tax", law.source, law.as_of)
            sheet.note("The estimated tax of {estimated_tax} is federal only, and assumes no other gains this year.")
            return
    if short + long > 0 and not pays_us_tax(sheet):
        # The default rates are the US's, and gains are never proposed without their tax.
        for name, gain in (("short_term_tax_rate", short), ("long_term_tax_rate", long)):
            if gain > 0:
                sheet.require(name)
    sheet.assume("short_term_tax_rate", Rules.short_term_rate)
    sheet.assume("long_term_tax_rate", Rules.long_term_rate)
    net = "short_term_gain + long_term_gain"
    at_long_rate = f"clamp(long_term_gain, 0, max({net}, 0))"
    formula = f"long_term_tax_rate * {at_long_rate} + short_term_tax_rate * (max({net}, 0) - {at_long_rate})"
    sheet.work("estimated_tax", formula, MONEY, "Estimated tax")
    sheet.note("The estimated tax of {estimated_tax} is at flat rates, after losses offset gains.")
