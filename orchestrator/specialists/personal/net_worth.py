"""What a person owns, less what they owe."""

from typing import Annotated, TypeVar

from pydantic import BaseModel, Field

from advisor_core.facts import GIVEN
from advisor_core.messages import Message, Wording, composite
from advisor_core.skills import skill
from advisor_core.units import FRACTION, MONEY, MONTHS, RATIO
from orchestrator import ledger
from orchestrator.planning.household import LEAST_EMERGENCY_MONTHS, Asset, Debt
from orchestrator.planning.inputs import Currency, money
from orchestrator.specialists.holdings import InvestedSavings, assume_invested, convert_cash
from orchestrator.specialists.worksheet import SAVED, MissingInput, Plan, Worksheet

T = TypeVar("T")

_IMPORTED = "Your imported accounts"


class Item(BaseModel):
    """A line of the balance sheet."""

    name: Wording
    amount: float


class NetWorth(Plan):
    """A balance sheet. Amounts on both sides are positive."""

    assets: list[Item] = []
    liabilities: list[Item] = []


@skill(
    examples=[
        "What is my net worth?",
        "Show my assets and liabilities",
        "What are my assets?",
        "How much debt do I have?",
        "How much money do I have?",
    ],
    headlines=["net_worth", "total_assets", "total_liabilities"],
)
async def analyze_net_worth(
    cash_savings: Annotated[
        float | None, money("Cash", "Left out, it comes from the saved profile or the imported accounts.")
    ] = None,
    investments: InvestedSavings = None,
    other_assets: Annotated[
        list[Asset] | None, Field(max_length=30, description="A home, a car and so on. Left out, the saved ones.")
    ] = None,
    debts: Annotated[
        list[Debt] | None, Field(max_length=30, description="Left out, the saved ones or imported card balances.")
    ] = None,
    annual_income: Annotated[float | None, money("Yearly income before tax", saved="annual_income")] = None,
    monthly_expenses: Annotated[float | None, money("Monthly spending", saved="monthly_expenses")] = None,
    currency: Currency = None,
    debt_balance: Annotated[float | None, money("Debt balance", "One total, in place of the saved debts.")] = None,
    property_value: Annotated[
        float | None, money("Home and other property", "One total, in place of the saved ones.")
    ] = None,
) -> NetWorth:
    """Your assets less your debts, from your imported accounts and saved profile, in one currency."""
    sheet = await Worksheet.open(analyze_net_worth, locals())
    await assume_invested(sheet, "investments")
    balances, gaps = await convert_cash(await ledger.cash("budget"), sheet.currency)
    sheet.gaps += gaps
    in_bank = sum(max(amount, 0) for amount in balances.values())
    saved_cash = sheet.saved("cash_savings", is_money=True)
    if in_bank > (saved_cash or 0):
        sheet.assume("cash_savings", in_bank, _IMPORTED)
    sheet.assume("cash_savings", saved_cash, SAVED)
    sheet.assume("cash_savings", 0)

    things, things_source = _listed(
        sheet, "other_assets", other_assets if property_value is None else other_assets or []
    )
    belongings = [(thing.name, thing.value, things_source) for thing in things]
    belongings += [] if property_value is None else [(Message("Home and other property"), property_value, GIVEN)]
    loans, loans_source = _listed(sheet, "debts", debts or [] if debt_balance is not None else debts)
    owed = [(loan.name, loan.balance, loans_source) for loan in loans]
    if debt_balance is not None:
        owed.append((Message("Debt"), debt_balance, GIVEN))
    elif debts is None:
        named = {loan.name.casefold() for loan in loans}
        cards = [(name, -due, _IMPORTED) for name, due in balances.items() if due < 0 and name.casefold() not in named]
        if cards and loans:
            sheet.note("Imported card balances are added to your saved debts, unless a debt has the account's name.")
        owed += cards
    owned: dict[str, str] = {"cash_savings": Message("Cash"), "investments": Message("Investments")}
    owned |= _record(sheet, "asset", belongings)
    goals = sheet.saved("goals", is_money=True) or ()
    owned |= _record(sheet, "set_aside", [(goal.name, goal.set_aside, SAVED) for goal in goals if goal.set_aside])
    owing = _record(sheet, "debt", owed)
    if (
        not any(sheet.number(fact_id) for fact_id in owned | owing)
        and cash_savings is investments is saved_cash is None
    ):
        raise MissingInput(sheet.tool.name, "cash_savings", "How much cash do you have?", saveable=True)

    sheet.work("total_assets", " + ".join(owned), MONEY, "Total assets")
    sheet.work("total_liabilities", " + ".join(owing) or "0 * total_assets", MONEY, "Total debts")
    sheet.work("net_worth", "total_assets - total_liabilities", MONEY, "Net worth")
    sheet.table("Assets", ["Asset", "Value"], [[name, fact_id] for fact_id, name in owned.items()])
    sheet.table("Debts", ["Debt", "Balance"], [[name, fact_id] for fact_id, name in owing.items()])
    _judge(sheet, loans)
    assets, liabilities = ([Item(name=n, amount=sheet.number(i)) for i, n in side.items()] for side in (owned, owing))
    return sheet.answer(NetWorth, "Net worth", assets=assets, liabilities=liabilities)


def _listed(sheet: Worksheet, name: str, given: list[T] | None) -> tuple[list[T], str]:
    return (sheet.saved(name, is_money=True) or [], SAVED) if given is None else (given, GIVEN)


def _record(sheet: Worksheet, kind: str, items: list[tuple[str, float, str]]) -> dict[str, str]:
    """Make a fact of each name, amount and source, and return the names by fact id."""
    return {
        sheet.put(f"{kind}_{n}", amount, MONEY, composite(name), source): name
        for n, (name, amount, source) in enumerate(items, 1)
    }


def _judge(sheet: Worksheet, loans: list[Debt]) -> None:
    sheet.work("debt_to_assets", "total_liabilities / total_assets", FRACTION, "Debts as a share of assets")
    sheet.work("liquid_share", "(cash_savings + investments) / total_assets", FRACTION, "Share of assets not tied up")
    sheet.work("income_multiple", "net_worth / annual_income", RATIO, "Net worth as a multiple of income")
    months = sheet.work("emergency_months", "cash_savings / monthly_expenses", MONTHS, "Emergency fund")
    if sheet.number("net_worth") < 0:
        sheet.note("You owe more than you own. Repaying the dearest debt first raises your net worth fastest.")
    if months is not None and months < LEAST_EMERGENCY_MONTHS:
        sheet.note("Your emergency fund covers only {emergency_months} of spending. Building it comes first.")
    if costly := sum(loan.balance for loan in loans if loan.is_costly):
        sheet.put("costly_debt", costly, MONEY, "Costly debt", "The debts whose interest beats an expected return")
        sheet.note("You have {costly_debt} of costly debt. Repaying it is likely to beat investing.")
    sheet.note("Retirement accounts count at their full value, before the tax due on withdrawal.")
