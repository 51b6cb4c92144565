"""Plain arithmetic on two numbers, and an amount in another currency."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from advisor_core.errors import BadInput
from advisor_core.facts import GIVEN
from advisor_core.messages import Message
from advisor_core.sheet import Sheet
from advisor_core.skills import skill
from advisor_core.units import FRACTION, MONEY, NUMBER
from orchestrator.analysts import quotes
from orchestrator.planning.inputs import MOST_MONEY, CurrencyCode, money
from orchestrator.specialists import budget, discovery
from orchestrator.tools.declaration import tool
from orchestrator.tools.short_answers import Short, short

Operation = Literal[
    "percent_of", "percent_off", "percent_more", "change", "share", "times", "divided", "plus", "minus", "hourly_pay"
]
Number = Annotated[float, Field(ge=-MOST_MONEY, le=MOST_MONEY)]
_SUMS: dict[Operation, tuple[str, str]] = {
    "percent_of": ("first * second", "{first} of {second} is {result}."),
    "percent_off": ("second * (1 - first)", "{second} − {first} = {result}"),
    "percent_more": ("second * (1 + first)", "{second} + {first} = {result}"),
    "change": ("second / first - 1", "From {first} to {second} is a change of {result}."),
    "share": ("first / second", "{first} is {result} of {second}."),
    "times": ("first * second", "{first} × {second} = {result}"),
    "divided": ("first / second", "{first} ÷ {second} = {result}"),
    "plus": ("first + second", "{first} + {second} = {result}"),
    "minus": ("first - second", "{first} − {second} = {result}"),
    "hourly_pay": (
        "first * second * 52",
        "{first} an hour, for {second} hours every week, is {result} a year before tax.",
    ),
}


@tool(budget.SPECIALIST.name, ("chat",), concludes=True)
@skill(examples=["What is 15% of 2,400?", "What is 28 an hour in a year?", "What is the change from 80 to 92?"])
async def calculate_sum(operation: Operation, first: Number, second: Number) -> Short:
    """Arithmetic. A percentage is `first`, as a fraction. For hourly pay, `second` is the hours a week."""
    formula, said = _SUMS[operation]
    sheet = Sheet(date.today(), GIVEN)
    sheet.put("first", first, FRACTION if operation.startswith("percent") else NUMBER, "First number")
    sheet.put("second", second, NUMBER, "Second number")
    if sheet.work("result", formula, FRACTION if operation in ("change", "share") else NUMBER, "Result") is None:
        raise BadInput(Message("That divides by zero. Try another number."))
    return short("Result", sheet.say(said), sheet, ["result"])


@tool(discovery.SPECIALIST.name, ("chat",))
@skill(examples=["How much is 500 euros in dollars?"])
async def convert_currency(
    from_currency: CurrencyCode, to_currency: CurrencyCode, amount: Annotated[float, money("Amount")] = 1
) -> Short:
    """An amount in another currency, at the latest market rate."""
    rate = await quotes.exchange_rate(from_currency, to_currency)
    sheet = Sheet(rate.as_of, GIVEN, to_currency, facts={"exchange_rate": rate})
    sheet.put("amount", amount, from_currency, "Amount")
    sheet.work("result", "amount * exchange_rate", MONEY, "Result")
    lead = sheet.say("{amount} is {result} at the market rate of {day}.", day=rate.as_of)
    return short("Exchange rate", lead, sheet, ("result", "exchange_rate"))
