"""Tax that a person's own holdings could save: losses to harvest, and bonds in the wrong account."""

from orchestrator.planning.inputs import MONEY
from orchestrator.planning.positions import totals
from orchestrator.planning.rebalancing import Sale
from orchestrator.planning.tax.federal import TaxReturn, tax_on_gains
from orchestrator.planning.tax.law import TaxLaw
from orchestrator.planning.wash_sales import dated_lots, washed_shares
from orchestrator.specialists.holdings import MOST_ROWS, VALUED, slug
from orchestrator.specialists.valued_holdings import value_ledger
from orchestrator.specialists.worksheet import Worksheet


async def review_holdings(sheet: Worksheet, filed: TaxReturn, law: TaxLaw) -> None:
    """Only for the year under way: a sale cannot be made in another."""
    if law.year != sheet.today.year:
        return
    portfolio = await value_ledger(sheet.currency)
    sheet.gaps += portfolio.gaps
    taxable = [position for position in portfolio.positions if position.treatment == "taxable"]
    losers = [sale for p in taxable for lot in p.lots if ((sale := Sale(p, lot, lot.quantity)).gain or 0) < 0]
    washed = washed_shares(losers, dated_lots(portfolio), sheet.today)
    allowed = [(sale, (sale.gain or 0) * (1 - share)) for sale, share in zip(losers, washed, strict=True)]
    if losses := totals((sale.position.ticker, -gain) for sale, gain in allowed if gain):
        rows = [
            [
                ticker,
                sheet.put(f"loss_{slug(ticker)}", loss, MONEY, f"{ticker}: loss to harvest", VALUED, portfolio.as_of),
            ]
            for ticker, loss in list(losses.items())[:MOST_ROWS]
        ]
        sheet.table("Losses in taxable accounts", ["Holding", "Loss"], rows)
        total = sum(losses.values())
        long_term = sum(gain for sale, gain in allowed if sale.lot.is_long_term(sheet.today))
        saving = -tax_on_gains(filed, law.income, -total - long_term, long_term)
        sheet.put("harvestable_loss", total, MONEY, "Loss to harvest", VALUED, portfolio.as_of)
        sheet.put("harvest_saving", saving, MONEY, "Tax saved by harvesting", law.income.source, law.income.as_of)
        sheet.note(
            "Harvesting a loss of {harvestable_loss} would save {harvest_saving} of tax this year, and any unused loss "
            "carries forward. Buying the same security within thirty days, in any account, makes it a wash sale."
        )
    if blocked := sorted({sale.position.ticker for sale, share in zip(losers, washed, strict=True) if share}):
        sheet.note(
            "Selling {tickers} at a loss now would be a wash sale, after a recent purchase.", tickers=", ".join(blocked)
        )
    bonds = [p.ticker for p in taxable if p.security.asset_class == "bonds" and "muni" not in p.security.name.lower()]
    if bonds and "ira" in portfolio.treatments.values():
        sheet.note(
            "Interest from {tickers} is taxed every year. Bonds are better held in your IRA.", tickers=", ".join(bonds)
        )
