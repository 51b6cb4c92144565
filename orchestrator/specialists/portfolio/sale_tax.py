"""The tax on a list of sales, and the wash sales among them. Only taxable accounts owe any."""

from contextlib import suppress
from datetime import date

from advisor_core.errors import NoData
from advisor_core.units import MONEY
from orchestrator import ledger
from orchestrator.planning import wash_sales
from orchestrator.planning.positions import Portfolio
from orchestrator.planning.rebalancing import Orders, Rules, Sale
from orchestrator.planning.tax.federal import tax_on_gains
from orchestrator.planning.wash_sales import Bought
from orchestrator.specialists.household_tax import Status, law_for, pays_us_tax, wage_earner
from orchestrator.specialists.worksheet import Worksheet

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
    for sale, share in zip(orders.sales, washed, strict=True):
        if share:
            sheet.note(
                "Selling {ticker} at a loss is a wash sale: it, or a near-identical security, is bought within thirty "
                "days. That part of the loss is not deducted.",
                ticker=sale.position.ticker,
            )
        elif sale.position.treatment == "taxable" and (sale.gain or 0) < 0:
            sheet.note(
                "To avoid a wash sale, buy no {ticker} in any account until after {day}, even with a dividend.",
                ticker=sale.position.ticker,
                day=str(day + wash_sales.WINDOW),
            )
    return washed


def estimate(sheet: Worksheet, sales: list[Sale], washed: list[float], day: date, status: Status) -> None:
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
