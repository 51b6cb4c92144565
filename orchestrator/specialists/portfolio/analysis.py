"""What a portfolio holds, how concentrated it is, and what it costs."""

from typing import Annotated

from pydantic import BaseModel

from advisor_core.market.tickers import is_symbol
from advisor_core.messages import Message, Wording, sentences
from advisor_core.skills import skill
from advisor_core.units import FRACTION, MONEY, NUMBER, SHARES
from orchestrator.analysts import quotes
from orchestrator.planning import allocation
from orchestrator.planning.allocation import FundContents, twins
from orchestrator.planning.inputs import Currency, rate
from orchestrator.planning.positions import CLASS_NAMES, STOCK_CLASSES, AssetClass, Portfolio, totals
from orchestrator.specialists.holdings import MOST_ROWS, VALUED, AccountName, Holdings, open_portfolio, slug
from orchestrator.specialists.worksheet import SAVED, Plan, Worksheet, labelled

MOST_LEADING = 3
NOTABLE_DRIFT = 0.1
NOTABLE_OVERLAP = 0.15
"""Among the ten largest holdings alone, this much in common means that two funds do much the same job."""
_THROUGH = "Your holdings, and what their funds report holding"
_TREATMENTS = {"taxable": Message("Taxable"), "ira": Message("Tax-deferred"), "roth": Message("Roth")}


class Slice(BaseModel):
    """A part of the portfolio."""

    name: Wording
    value: float
    weight: float


class Held(Slice):
    """One security, over all accounts."""

    ticker: str
    asset_class: AssetClass
    quantity: float
    price: float
    gain: float | None


class PortfolioAnalysis(Plan):
    """Each series is largest first. Sectors and companies look through funds, as far as their contents are known."""

    holdings: list[Held] = []
    allocation: list[Slice] = []
    account_types: list[Slice] = []
    sectors: list[Slice] = []
    companies: list[Slice] = []


@skill(
    examples=[
        "Analyze my portfolio",
        "Am I diversified?",
        "What fees do my funds charge, and do they overlap?",
        "What is in my portfolio?",
        "What is my portfolio worth?",
        "What is my allocation?",
        "What are my biggest holdings?",
        "How risky is my portfolio?",
        "Am I too concentrated in tech?",
        "How much am I paying in fees?",
        "What is my sector exposure?",
        "Break down my portfolio",
        "Do I own too much tech?",
        "Do I have too much in one sector?",
        "Show my portfolio",
        "What is my best performing stock?",
    ]
)
async def analyze_portfolio(
    holdings: Holdings = None,
    account: AccountName = None,
    company_limit: Annotated[float, rate("Most for one company", low=0.005)] = allocation.COMPANY_LIMIT,
    sector_limit: Annotated[float, rate("Most for one sector", low=0.01)] = allocation.SECTOR_LIMIT,
    currency: Currency = None,
) -> PortfolioAnalysis:
    """Your holdings' value, gains and allocation, looking through funds for overlap, concentration and fees."""
    sheet = await Worksheet.open(analyze_portfolio, locals())
    portfolio = await open_portfolio(sheet, holdings, account)
    fund_tickers = [ticker for ticker, security in portfolio.securities.items() if security.is_fund]
    funds, _ = await quotes.each(quotes.fund_contents, filter(is_symbol, fund_tickers))
    funds = {ticker: funds.get(ticker) or FundContents(sheet.day, "") for ticker in fund_tickers}

    held = _holdings(sheet, portfolio)
    classes = [(CLASS_NAMES[p.security.asset_class], p.value) for p in portfolio.positions]
    classes += [(CLASS_NAMES["cash"], amount) for amount in portfolio.cash.values() if amount]
    accounts = [(p.account, p.value) for p in portfolio.positions] + list(portfolio.cash.items())
    treatments = totals((_TREATMENTS[portfolio.treatments[name]], value) for name, value in accounts)
    series = {
        "allocation": _slices(sheet, portfolio, "class", "Allocation", totals(classes)),
        "account_types": _slices(sheet, portfolio, "accounts", "Account types", treatments),
        "sectors": _slices(sheet, portfolio, "sector", "Sectors", allocation.sector_values(portfolio, funds)),
        "companies": _slices(sheet, portfolio, "company", "Companies", allocation.company_values(portfolio, funds)),
    }
    _concentration(sheet, series["companies"], series["sectors"])
    _against_profile(sheet, portfolio)
    _overlap(sheet, portfolio, funds)
    _fees(sheet, funds)
    return sheet.answer(PortfolioAnalysis, "Portfolio analysis", holdings=held, **series)


def _holdings(sheet: Worksheet, portfolio: Portfolio) -> list[Held]:
    held, rows, securities = [], [], portfolio.securities
    with sheet.aside():
        for ticker, value in portfolio.values_by(lambda position: position.ticker).items():
            key, security = slug(ticker), securities[ticker]
            lots = [lot for position in portfolio.positions if position.ticker == ticker for lot in position.lots]
            quantity, costs = sum(lot.quantity for lot in lots), [lot.cost for lot in lots if lot.cost is not None]
            day = security.priced_on
            sheet.put(f"quantity_{key}", quantity, SHARES, labelled(ticker, "Shares"), "Your holdings", day)
            sheet.put(f"price_{key}", value / quantity, MONEY, labelled(ticker, "Price"), security.source, day)
            if len(costs) == len(lots):
                sheet.put(f"cost_{key}", sum(costs), MONEY, labelled(ticker, "Cost"), "Your holdings", day)
            sheet.work(f"value_{key}", f"quantity_{key} * price_{key}", MONEY, labelled(ticker, "Value"))
            sheet.work(f"weight_{key}", f"value_{key} / portfolio_value", FRACTION, labelled(ticker, "Weight"))
            gain = sheet.work(f"gain_{key}", f"value_{key} - cost_{key}", MONEY, labelled(ticker, "Unrealised gain"))
            rows.append(
                [ticker, *(sheet.cell(f"{name}_{key}") for name in ("quantity", "price", "value", "weight", "gain"))]
            )
            held.append(
                Held(
                    ticker=ticker,
                    name=security.name,
                    asset_class=security.asset_class,
                    quantity=quantity,
                    price=value / quantity,
                    value=value,
                    weight=value / portfolio.value,
                    gain=gain,
                )
            )
    sheet.table("Holdings", ["Holding", "Shares", "Price", "Value", "Weight", "Gain"], rows)
    if gains := [f"gain_{slug(item.ticker)}" for item in held if item.gain is not None]:
        sheet.work("unrealized_gain", f"sum({', '.join(gains)})", MONEY, "Unrealised gain")
    _best_and_worst(sheet, [item for item in held if item.gain is not None and item.value > item.gain])
    if unknown := [item.ticker for item in held if item.gain is None]:
        sheet.gap("The cost of {names} is not known, so no gain is counted for it.", names=unknown)
    if held:
        invested = sum(item.value for item in held)
        effective = 1 / sum((item.value / invested) ** 2 for item in held)
        source = "One over the sum of squared weights"
        sheet.put("effective_holdings", effective, NUMBER, "Effective number of holdings", source, portfolio.as_of)
    return held


def _best_and_worst(sheet: Worksheet, held: list[Held]) -> None:
    ranked = sorted(held, key=lambda item: -(item.gain or 0) / item.value)
    if len(ranked) < 2:
        return
    ends = {"best": ranked[0].ticker, "worst": ranked[-1].ticker}
    with sheet.aside():
        for end, ticker in ends.items():
            sheet.work(f"{end}_gain", f"gain_{slug(ticker)} / cost_{slug(ticker)}", FRACTION, labelled(ticker, "Gain"))
    said = "Against their cost, {best} has done best ({best_gain}), and {worst} worst ({worst_gain})."
    sheet.findings["best_and_worst"] = sheet.say(said, **ends)


def _slices(sheet: Worksheet, portfolio: Portfolio, kind: str, title: str, values: dict[str, float]) -> list[Slice]:
    slices = [Slice(name=name, value=value, weight=value / portfolio.value) for name, value in values.items()]
    through, ids = kind in ("sector", "company"), {name: f"{kind}_{slug(name)}" for name in values}
    label, source = ("Exposure", _THROUGH) if through else ("Share of the portfolio", VALUED)
    with sheet.aside():
        for part in slices:
            sheet.put(ids[part.name], part.weight, FRACTION, labelled(part.name, label), source, portfolio.as_of)
    title = Message("Largest {things:lower}, through funds", things=Message(title)) if through else title
    sheet.table(title, ["Name", "Weight"], [[part.name, ids[part.name]] for part in slices[:5]], shares=True)
    return slices


def _concentration(sheet: Worksheet, companies: list[Slice], sectors: list[Slice]) -> None:
    said = "Your exposure to {name} is concentrated: {weight}, above the limit of {limit}."
    over = [
        sheet.say(said, name=part.name, weight=sheet[f"{kind}_{slug(part.name)}"], limit=sheet[f"{kind}_limit"])
        for kind, parts in (("company", companies), ("sector", sectors))
        for part in parts
        if part.weight > sheet.number(f"{kind}_limit")
    ]
    sheet.notes += over
    within = "As far as can be seen, no company is above {company_limit}, and no sector above {sector_limit}."
    sheet.findings["concentration"] = sentences(*over[:MOST_LEADING]) if over else sheet.say(within)


def _against_profile(sheet: Worksheet, portfolio: Portfolio) -> None:
    stocks = sum(position.value for position in portfolio.positions if position.security.asset_class in STOCK_CLASSES)
    sheet.put("stock_share", stocks / portfolio.value, FRACTION, "Share in stocks", VALUED, portfolio.as_of)
    if risk := sheet.household.risk:
        sheet.put("target_stock_share", risk.stock_share, FRACTION, "Suggested share in stocks", SAVED, risk.saved_on)
        if abs(sheet.number("stock_share") - risk.stock_share) > NOTABLE_DRIFT:
            sheet.note("Your share in stocks is {stock_share}, while your risk profile suggests {target_stock_share}.")


def _overlap(sheet: Worksheet, portfolio: Portfolio, funds: dict[str, FundContents]) -> None:
    for family in dict.fromkeys(map(twins, funds)):
        *others, last = (ticker for ticker in funds if ticker in family)
        if others:
            sheet.note("{first} and {second} track the same index, so one is enough.", first=others, second=last)
    rows = []
    for (first, second), weight in list(allocation.overlaps(funds).items())[:MOST_ROWS]:
        key, pair = f"overlap_{slug(first)}_{slug(second)}", {"one": first, "other": second}
        sheet.put(key, weight, FRACTION, Message("Overlap of {one} and {other}", **pair), _THROUGH, funds[first].as_of)
        rows.append([Message("{one} and {other}", **pair), key])
        if weight > NOTABLE_OVERLAP and second not in twins(first):
            sheet.note("{one} and {other} overlap by at least {share}.", share=sheet[key], **pair)
    sheet.table("Overlap among the funds' largest holdings", ["Funds", "In common"], rows)
    securities = portfolio.securities
    if closed := [
        t for t, fund in funds.items() if not fund.holdings and securities[t].asset_class not in ("bonds", "cash")
    ]:
        sheet.gap("The source lists no holdings for {names}, so that part is not looked through.", names=closed)
    if any(fund.holdings for fund in funds.values()):
        sheet.note("Funds report only their largest holdings, so exposure and overlap are at least what is shown.")


def _fees(sheet: Worksheet, funds: dict[str, FundContents]) -> None:
    rows, known = [], []
    for ticker, fund in funds.items():
        if fund.expense_ratio is None:
            continue
        known.append(key := slug(ticker))
        sheet.put(
            f"expense_ratio_{key}",
            fund.expense_ratio,
            FRACTION,
            labelled(ticker, "Expense ratio"),
            fund.source,
            fund.as_of,
        )
        sheet.work(f"fee_{key}", f"value_{key} * expense_ratio_{key}", MONEY, labelled(ticker, "Yearly fee"))
        rows.append([ticker, f"expense_ratio_{key}", f"fee_{key}"])
        if fund.expense_ratio > allocation.COSTLY_FUND:
            ratio = sheet[f"expense_ratio_{key}"]
            sheet.note("{ticker} is costly, with an expense ratio of {ratio}.", ticker=ticker, ratio=ratio)
    sheet.table("Fund fees", ["Fund", "Expense ratio", "Each year"], rows)
    if known:
        sheet.work("annual_fees", f"sum({', '.join(f'fee_{key}' for key in known)})", MONEY, "Yearly fund fees")
        formula = f"annual_fees / sum({', '.join(f'value_{key}' for key in known)})"
        sheet.work("expense_ratio", formula, FRACTION, "Average expense ratio of those funds")
    if unknown := [ticker for ticker, fund in funds.items() if fund.expense_ratio is None]:
        sheet.gap("The expense ratio of {names} is not available.", names=unknown)
