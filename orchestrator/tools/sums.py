"""Everyday sums: a loan, and how much of a stock to buy."""

from datetime import date
from typing import Annotated

from google.adk.tools.tool_context import ToolContext

from advisor_core.briefs.market import MarketBrief
from advisor_core.errors import BadInput
from advisor_core.facts import GIVEN
from advisor_core.market.tickers import Ticker
from advisor_core.messages import Message, sentences
from advisor_core.sheet import Sheet
from advisor_core.skills import skill
from advisor_core.units import FRACTION, MONEY, MONTHS, SHARES, YEARS
from orchestrator.advice.profile import Profile
from orchestrator.analysts import quotes
from orchestrator.analysts.client import ask
from orchestrator.planning import inputs, time_value
from orchestrator.planning.inputs import CurrencyCode, money, rate
from orchestrator.specialists import risk, stocks
from orchestrator.specialists.position_size import position_guidance
from orchestrator.specialists.worksheet import MissingInput
from orchestrator.storage import profiles
from orchestrator.tools.declaration import IN_CONVERSATION, tool
from orchestrator.tools.profile import remembered, required_profile
from orchestrator.tools.short_answers import Short, short


@tool(risk.SPECIALIST.name, IN_CONVERSATION)
@skill(
    examples=[
        "What is the payment on a $20,000 loan at 7% over 4 years?",
        "What is the monthly payment on a 300,000 mortgage?",
        "How long will it take to pay off 8,000 if I pay 300 a month?",
        "Work out a loan's payments",
        "How long to pay off my card?",
        "How long to pay off my loan?",
        "What do I pay each month on a loan?",
        "How much interest will I pay on a loan?",
        "How much interest will I pay on a mortgage?",
        "What does a 20,000 loan cost?",
        "How long until I pay off my card debt at an APR of 20%?",
        "When will my card be paid off?",
        "How long until my loan is gone?",
    ]
)
async def calculate_loan(
    principal: Annotated[float, money("Amount borrowed", low=0.01)],
    interest_rate: Annotated[float, rate("Interest rate")],
    years: Annotated[float | None, inputs.years("Years of the loan", high=100)] = None,
    monthly_payment: Annotated[float | None, money("Monthly payment", low=0.01)] = None,
    currency: inputs.Currency = None,
) -> Short:
    """A loan's monthly payment over a term, or how long a given payment takes to clear it, and the interest."""
    sheet = Sheet(date.today(), GIVEN, currency or await profiles.base_currency(), functions=_LOAN_FUNCTIONS)
    sheet.put("principal", principal, MONEY, "Amount borrowed")
    sheet.put("interest_rate", interest_rate, FRACTION, "Interest rate")
    if monthly_payment:
        sheet.put("monthly_payment", monthly_payment, MONEY, "Monthly payment")
        if not sheet.work(
            "months", "months_to_repay(interest_rate / 12, monthly_payment, principal)", MONTHS, "Time to repay"
        ):
            raise BadInput(
                sheet.say("A payment of {monthly_payment} barely covers the interest, if at all. Try a larger one.")
            )
        lead = (
            "{monthly_payment} a month clears {principal} at {interest_rate} in {months}, with {interest} of interest."
        )
        paid = "total_repaid(interest_rate / 12, months, monthly_payment, principal)"
    elif years and years * 12 >= 1:
        sheet.put("years", years, YEARS, "Years of the loan")
        sheet.work(
            "monthly_payment", "loan_payment(interest_rate / 12, years * 12, principal)", MONEY, "Monthly payment"
        )
        lead = (
            "{principal} at {interest_rate} over {years} costs {monthly_payment} a month, and {interest} of interest."
        )
        paid = "total_repaid(interest_rate / 12, years * 12, monthly_payment, principal)"
    else:
        raise MissingInput("calculate_loan", "years", "Over how many years, or at what monthly payment?")
    sheet.work("total_paid", paid, MONEY, "Total paid")
    sheet.work("interest", "total_paid - principal", MONEY, "Total interest")
    return short("Loan", sheet.say(lead), sheet, ("monthly_payment", "months", "interest", "total_paid"))


def _months_to_repay(rate: float, payment: float, principal: float) -> float:
    return time_value.months_to_reach(rate, payment - principal * rate, 0, principal)


def _total_repaid(rate: float, months: float, payment: float, principal: float) -> float:
    """The last payment is only what is left."""
    return payment * months + time_value.future_value(rate, months, -payment, principal)


_LOAN_FUNCTIONS = {**time_value.FUNCTIONS, "months_to_repay": _months_to_repay, "total_repaid": _total_repaid}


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
