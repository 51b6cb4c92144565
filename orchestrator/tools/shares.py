"""Sums about shares of one security: how many to buy, and what they are worth and pay."""

from typing import Annotated

from google.adk.tools.tool_context import ToolContext

from advisor_core.briefs.market import MarketBrief
from advisor_core.errors import BadInput
from advisor_core.facts import GIVEN
from advisor_core.market.tickers import Ticker
from advisor_core.messages import Message, sentences
from advisor_core.sheet import Sheet
from advisor_core.skills import skill
from advisor_core.units import FRACTION, MONEY, SHARES
from orchestrator.advice.profile import Profile
from orchestrator.analysts import quotes
from orchestrator.analysts.client import ask
from orchestrator.planning.inputs import CurrencyCode, NumericArgument, money
from orchestrator.specialists import stocks
from orchestrator.specialists.position_size import position_guidance
from orchestrator.specialists.worksheet import MissingInput
from orchestrator.tools.declaration import IN_CONVERSATION, tool
from orchestrator.tools.profile import remembered, required_profile
from orchestrator.tools.short_answers import Short, in_sentences, labelled, short


@tool(stocks.SPECIALIST.name, IN_CONVERSATION)
@skill(
    examples=[
        "How much NVDA should I buy?",
        "How many shares of KO does $2,000 buy?",
        "How many shares of KO can I get for 2,000?",
        "How much should I invest in KO?",
        "How much should I put in KO?",
        "I have 30,000 to invest: how much of it should go into KO?",
        "How much KO is too much?",
        "What amount of KO should I start with?",
        "How big a position should I take in KO?",
        "What size should my position in KO be?",
        "What is a good position size for KO?",
        "How many shares of KO is 3,000?",
        "What percentage of my portfolio should be in KO?",
        "How much of my money should I allocate to KO?",
        "How much KO should I own?",
        "How much KO should I hold?",
    ]
)
async def size_position(
    ticker: Ticker,
    amount: Annotated[float | None, money("Amount invested")] = None,
    currency: CurrencyCode | None = None,
    portfolio_value: Annotated[float | None, money("Portfolio value", "All that there is to invest.")] = None,
    *,
    context: ToolContext,
) -> Short:
    """How much of a stock suits this user, or how many shares an amount buys."""
    brief = await ask("data_analyst", "analyze", {"ticker": ticker}, MarketBrief)
    symbol, price = brief.ticker or ticker, brief.facts["price"]
    title = Message("Position size: {ticker}", ticker=symbol)
    sheet = Sheet(price.as_of, GIVEN, currency or price.unit, facts={"price": price})
    if amount is not None:
        sheet.put("amount", amount, MONEY, "Amount invested")
        spent = "amount"
        if sheet.currency != price.unit:
            sheet.facts["exchange_rate"], spent = (
                await quotes.exchange_rate(sheet.currency, price.unit),
                "amount * exchange_rate",
            )
        sheet.functions = {"whole_shares": lambda money, each: money // each}
        sheet.work("shares", f"whole_shares({spent}, price)", SHARES, "Whole shares")
        lead = sheet.say("{amount} buys {shares} of {name} at {price}, before any fee.", name=symbol)
        if brief.company.kind == "stock" and remembered(context).keys() == Profile.model_fields.keys():
            guidance = await position_guidance(symbol, brief.facts.get("volatility"), required_profile(context).risk)
            sheet.facts, lead = guidance.facts | sheet.facts, sentences(lead, guidance.notes[0])
        return short(title, lead, sheet, ("shares", "price", "position_limit"), ticker=symbol)
    if brief.company.kind != "stock":
        said = 'The limit on one company does not apply to {name}. Ask "how should I invest?" for a mix that suits you.'
        return short(title, Message(said, name=symbol), {}, ticker=symbol)
    guidance = await position_guidance(symbol, brief.facts.get("volatility"), required_profile(context).risk)
    sheet.facts |= guidance.facts
    if portfolio_value is not None:
        sheet.facts = {name: fact for name, fact in sheet.items() if name not in ("position_amount", "position_room")}
        sheet.put("portfolio_value", portfolio_value, MONEY, "Portfolio value")
        sheet.work("position_amount", "position_limit * portfolio_value", MONEY, "Largest position")
    largest = sheet.say("For your investments, that is {position_amount}.") if "position_amount" in sheet else ""
    shown = ("position_limit", "position_room", "position_amount", "position_weight", "price")
    limit = sheet.say("Keep the position under {position_limit} of your portfolio.")
    lead = sentences(guidance.notes[0] if portfolio_value is None else limit, largest)
    return short(title, lead, sheet, shown, ticker=symbol, notes=guidance.notes[1:], gaps=guidance.gaps)


@tool(stocks.SPECIALIST.name, IN_CONVERSATION)
@skill(
    examples=[
        "What are my shares of KO worth, and what do they pay?",
        "How much will I get in dividends from 200 shares of KO?",
        "I bought KO at 50. How much am I up?",
        "How much KO do I need for 500 a month in dividends?",
    ]
)
async def calculate_holding(
    ticker: Ticker,
    shares: Annotated[float | None, NumericArgument("Number of shares", SHARES, 1e-8, 1e12)] = None,
    amount: Annotated[float | None, money("Market value", low=0.01)] = None,
    purchase_price: Annotated[float | None, money("Price paid for a share", low=0.01)] = None,
    annual_dividends: Annotated[float | None, money("Yearly dividends wanted", low=0.01)] = None,
    currency: CurrencyCode | None = None,
    dividends_first: bool = False,
) -> Short:
    """What some shares are worth, pay in dividends and have gained, or how many would pay the dividends wanted."""
    if not (shares or amount or purchase_price or annual_dividends):
        raise MissingInput("calculate_holding", "shares", "How many shares?")
    brief = await ask("data_analyst", "analyze", {"ticker": ticker}, MarketBrief)
    name, price = brief.ticker or ticker, brief.facts["price"]
    if currency not in (None, price.unit):
        raise BadInput(
            Message("{name} is priced in {currency}. Give the amount in that.", name=name, currency=price.unit)
        )
    sheet = Sheet(price.as_of, GIVEN, price.unit, facts=brief.facts)
    sheet.put("shares", shares, SHARES, "Number of shares")
    sheet.put("value", amount, MONEY, "Market value")
    worth = paid = gained = ""
    if shares and not amount:
        sheet.functions = {"worth": lambda count, each: count * each}
        sheet.work("value", "worth(shares, price)", MONEY, "Market value")
        worth = sheet.say("{shares} of {name} at {price}: {value}.", name=name)
    if purchase_price:
        sheet.put("purchase_price", purchase_price, MONEY, "Price paid for a share")
        sheet.work("price_change", "price / purchase_price - 1", FRACTION, "Change")
        gained = sheet.say(
            "From {purchase_price} to {price}, {name} has changed by {price_change}, before dividends.", name=name
        )
        if worth and sheet.work("gain", "value * (1 - purchase_price / price)", MONEY, "Gain") is not None:
            gained = sentences(gained, in_sentences([labelled("gain", sheet.facts)]))
    if not sheet.positive("dividend_yield"):
        paid = (
            Message("My data shows no dividend for {name}.", name=name)
            if dividends_first or not (worth or gained)
            else ""
        )
    elif annual_dividends:
        sheet.put("annual_dividends", annual_dividends, MONEY, "Yearly dividends wanted")
        sheet.work("needed", "annual_dividends / dividend_yield", MONEY, "Investment needed")
        paid = sheet.say(
            "At a yield of {dividend_yield}, {annual_dividends} a year before tax takes about {needed} of {name}.",
            name=name,
        )
    elif sheet.work("dividends", "value * dividend_yield", MONEY, "Yearly dividends"):
        sheet.work("monthly", "dividends / 12", MONEY, "Monthly dividends")
        paid = sheet.say(
            "At a yield of {dividend_yield}, {value} of {name} pays about {dividends} a year before tax, "
            "or {monthly} a month.",
            name=name,
        )
    lead = sentences(paid, gained, worth) if dividends_first else sentences(gained, worth, paid)
    shown = ("value", "gain", "price_change", "dividends", "monthly", "needed", "price", "dividend_yield")
    return short(Message("Position size: {ticker}", ticker=name), lead, sheet, shown, ticker=name)
