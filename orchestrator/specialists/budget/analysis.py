"""Where the money goes, and where less of it could."""

from decimal import Decimal
from typing import Annotated

from advisor_core.messages import ByScreen, Message, sentences
from advisor_core.skills import skill
from advisor_core.units import COUNT, FRACTION, MONEY
from orchestrator import ledger
from orchestrator.ledger.categories import DISCRETIONARY, Category
from orchestrator.planning.budget.periods import MONTHS_AVERAGED
from orchestrator.planning.budget.recurring import Recurring, find_recurring
from orchestrator.planning.inputs import Currency, naming, rate, years
from orchestrator.specialists.budget.saving import SAVINGS_RETURN, SavingsReturn
from orchestrator.specialists.budget.spending import (
    IMPORTED,
    Expenses,
    History,
    HistoryMonths,
    MonthlyIncome,
    about,
    add_up,
    category_id,
    category_name,
    open_spending,
)
from orchestrator.specialists.worksheet import MissingInput, Plan, Worksheet, worded

NEEDS_SHARE = 0.5
SAVINGS_SHARE = 0.2
"""With `NEEDS_SHARE`, the 50/30/20 rule (Warren and Tyagi, All Your Worth)."""
MUCH_UNKNOWN = 0.2
"""With more of spending uncategorized than this, the split between needs and wants means little."""
SUBSCRIPTION_SHARE = 0.1
"""A fixed charge from an unknown merchant that takes more of the budget than this is a bill, such as rent."""
RECURRING_SHOWN = 30
_SORT_IT = ByScreen(Message("Sort it with `advisor budget categorize`."), Message("Sort it on the Budget page."))


@skill(
    examples=[
        "Where does my money go?",
        "Analyze my budget",
        "What is my savings rate?",
        "Am I saving enough?",
        "How much of my income should I save?",
        "Is too much of my income going to rent?",
        "How much do I spend?",
        "Budget?",
        "Am I spending too much?",
        "Break down my spending by category",
        "What are my biggest expenses?",
        "What do I spend the most money on?",
        "Make a budget",
        "Am I living within my means?",
        "Where is my money going each month?",
        "How should I split my income?",
        "How should I budget my income?",
    ],
    headlines=["monthly_income", "monthly_spending", "monthly_surplus", "savings_rate"],
)
async def analyze_budget(
    monthly_income: MonthlyIncome = None,
    expenses: Expenses = None,
    history_months: HistoryMonths = MONTHS_AVERAGED,
    needs_target: Annotated[float, rate("Target share of income for needs")] = NEEDS_SHARE,
    savings_target: Annotated[float, rate("Target savings rate")] = SAVINGS_SHARE,
    currency: Currency = None,
) -> Plan:
    """Monthly income, spending by category, subscriptions and savings rate, against the 50/30/20 rule."""
    sheet = await Worksheet.open(analyze_budget, locals())
    try:
        categories, history = await open_spending(sheet, expenses)
    except MissingInput as error:
        raise MissingInput(sheet.tool.name, error.argument, sentences(_split(sheet), error.question)) from None
    rows, needs = [], (await ledger.choices()).categories
    with sheet.aside():
        for category in categories:
            share, spent = f"share_{category_id(category)}", f"spending_{category_id(category)}"
            label = about("Share of spending on {category}", category)
            sheet.work(share, f"{spent} / monthly_spending", FRACTION, label)
            kind = "Need" if needs.get(category) else "Unknown" if category == Category.OTHER else "Want"
            rows.append([category_name(category), Message(kind), spent, sheet.cell(share)])
    sheet.table("Spending by category", ["Category", "Kind", "A month", "Share"], rows, shares=True)
    add_up(sheet, "monthly_needs", [f"spending_{category_id(c)}" for c in categories if needs.get(c)], "Monthly needs")
    sheet.work("monthly_wants", "monthly_spending - monthly_needs", MONEY, "Monthly wants and other spending")
    _against_income(sheet)
    if history:
        _recurring(sheet, history)
        if (sheet.value("share_other") or 0) > MUCH_UNKNOWN:
            sheet.notes.append(sentences(sheet.say("The share of spending on other is {share_other}."), _SORT_IT))
    return sheet.answer(Plan, "Budget")


@skill(
    examples=[
        "Where could I save money?",
        "Which subscriptions am I paying for?",
        "Have my bills gone up?",
        "Cut my expenses",
        "How can I spend less?",
        "How can I save more money?",
        "Where can I cut back?",
        "Where could I find an extra 250 a month?",
        "Cut my costs",
        "Which subscriptions should I cancel?",
        "Subscriptions?",
        "Lower my bills",
        "Find savings opportunities",
        "Lower my spending",
        "What should I cut?",
        "What should I cut first?",
        "Where can I free up money?",
    ],
    headlines=["monthly_saving", "yearly_saving", "future_value", "savings_rate_after"],
)
async def find_savings_opportunities(
    monthly_income: MonthlyIncome = None,
    expenses: Expenses = None,
    history_months: HistoryMonths = MONTHS_AVERAGED,
    discretionary_cut: Annotated[float, rate("Cut in dining, shopping, entertainment and travel")] = 0.15,
    subscription_cut: Annotated[float, rate("Share of subscriptions to cancel")] = 0.25,
    annual_return: SavingsReturn = SAVINGS_RETURN,
    years: Annotated[int, years("Years of saving", low=1, high=100)] = 10,
    currency: Currency = None,
) -> Plan:
    """Subscriptions, price rises, fees and discretionary spending, and what cutting them would add up to."""
    sheet = await Worksheet.open(find_savings_opportunities, locals())
    categories, history = await open_spending(sheet, expenses)
    if history:
        _recurring(sheet, history)
    else:
        sheet.gaps.append("Subscriptions and price rises are found only in imported transactions.")
    ways: dict[str, tuple[str, str, str]] = {
        category: (f"spending_{category}", " * discretionary_cut", about("Spend less on {category}", category))
        for category in categories
        if category in DISCRETIONARY
    }
    subscribed = "monthly_subscriptions" if sheet.value("monthly_subscriptions") else "spending_subscriptions"
    ways[Category.SUBSCRIPTIONS] = (subscribed, " * subscription_cut", "Cancel the subscriptions that you use least")
    ways[Category.FEES] = ("spending_fees", "", "Avoid bank fees and card interest")
    rows = []
    for category, (spent, cut, advice) in ways.items():
        if (sheet.value(spent) or 0) > 0:
            sheet.work(
                f"saving_{category}", spent + cut, MONEY, about("Possible monthly saving on {category}", category)
            )
            rows.append([Message(advice), spent, f"saving_{category}"])
    rows.sort(key=lambda row: -sheet.number(row[2]))
    sheet.table("Ways to save", ["What to do", "Spent a month", "Saved a month"], rows)
    add_up(sheet, "monthly_saving", [row[2] for row in rows], "Possible monthly saving")
    if not rows:
        sheet.note("No fees, subscriptions or discretionary spending were found to cut.")
        return sheet.answer(Plan, "Ways to save")
    sheet.work("yearly_saving", "12 * monthly_saving", MONEY, "Possible yearly saving")
    grown = "future_value(monthly_rate(annual_return), 12 * years, monthly_saving, 0)"
    sheet.work("future_value", grown, MONEY, "What the saving grows to")
    after = "(monthly_income - monthly_spending + monthly_saving) / monthly_income"
    sheet.work("savings_rate_after", after, FRACTION, "Savings rate after the cuts")
    sheet.note("The possible monthly saving is {monthly_saving}, which grows to {future_value} in {years}.")
    sheet.note("The size of each cut is an assumption, not a finding: change it to suit you.")
    return sheet.answer(Plan, "Ways to save")


def _split(sheet: Worksheet) -> str:
    """What can be said before any spending is known."""
    if not sheet.work("for_needs", "needs_target * monthly_income", MONEY, "Monthly needs"):
        return sheet.say("Aim to spend at most {needs_target} of your pay on needs, and to save {savings_target}.")
    sheet.work("for_saving", "savings_target * monthly_income", MONEY, "Monthly saving")
    return sheet.say(
        "Of {monthly_income} a month, aim to spend at most {for_needs} on needs and to save {for_saving}. "
        "The rest is for wants."
    )


def _against_income(sheet: Worksheet) -> None:
    surplus = sheet.work("monthly_surplus", "monthly_income - monthly_spending", MONEY, "Monthly surplus")
    if surplus is None or not sheet.number("monthly_income"):
        sheet.gaps.append(
            naming("There is no savings rate without an income. Give {monthly_income}, or import your pay.")
        )
        return
    sheet.work("savings_rate", "monthly_surplus / monthly_income", FRACTION, "Savings rate")
    sheet.work("needs_share", "monthly_needs / monthly_income", FRACTION, "Share of income spent on needs")
    sheet.work("wants_share", "monthly_wants / monthly_income", FRACTION, "Share of income spent on wants")
    if round(sheet.number("savings_rate"), 6) >= sheet.number("savings_target"):
        sheet.conclude("On target", "good")
        sheet.note("Your savings rate of {savings_rate} meets the target savings rate of {savings_target}.")
    else:
        sheet.conclude("Spending more than you earn" if surplus < 0 else "Saving less than the target", "warn")
        cut = "savings_target * monthly_income - monthly_surplus"
        sheet.work("cut_to_target", cut, MONEY, "Monthly cut to reach the target")
        sheet.note("Your savings rate is {savings_rate}. A monthly cut of {cut_to_target} would reach the target.")
    if sheet.number("needs_share") > sheet.number("needs_target"):
        sheet.note("The share of income spent on needs is {needs_share}, above the target of {needs_target}.")


def _recurring(sheet: Worksheet, history: History) -> None:
    """Merchants' names go only into table cells, which are shown to the user and never sent to a model."""
    factors, last = history.factors, history.flows[-1].transaction.date
    budget = max(sheet.number("monthly_spending"), sheet.value("monthly_income") or 0)

    def a_year(charge: Recurring, price: Decimal) -> float:
        return float(price * charge.rhythm.a_year * factors[charge.currency])

    def is_subscription(charge: Recurring) -> bool:
        if charge.category == Category.OTHER:
            return a_year(charge, charge.price) / 12 < SUBSCRIPTION_SHARE * budget
        return charge.category in (Category.SUBSCRIPTIONS, Category.ENTERTAINMENT, Category.SHOPPING)

    charges = find_recurring(history.flows)
    rises = [a_year(charge, charge.price - charge.earlier_price) for charge in charges if charge.earlier_price]
    subscriptions = [a_year(charge, charge.price) / 12 for charge in charges if is_subscription(charge)]
    sheet.put("subscription_count", len(subscriptions), COUNT, "Number of subscriptions", IMPORTED, last)
    sheet.put(
        "monthly_subscriptions", round(sum(subscriptions), 2), MONEY, "Monthly cost of subscriptions", IMPORTED, last
    )
    sheet.put("price_rise_count", len(rises), COUNT, "Number of price rises", IMPORTED, last)
    if rises:
        sheet.put("yearly_price_rises", round(sum(rises), 2), MONEY, "Yearly cost of price rises", IMPORTED, last)
        sheet.note("Some recurring charges have gone up. The yearly cost of price rises is {yearly_price_rises}.")
    if history.period.months < 3:
        sheet.gaps.append("Most recurring charges show only in three months of transactions or more.")
    shown = sorted(charges, key=lambda charge: not charge.earlier_price)[:RECURRING_SHOWN]
    rows = []
    for number, charge in enumerate(shown, 1):
        earlier = float(charge.earlier_price) if charge.earlier_price else None
        figures = {
            "price": (float(charge.price), charge.currency, "Price of recurring charge {number}"),
            "earlier": (earlier, charge.currency, "Earlier price of recurring charge {number}"),
            "yearly": (a_year(charge, charge.price), MONEY, "Yearly cost of recurring charge {number}"),
        }
        day = charge.last_charged
        cells = [
            sheet.put(f"recurring_{number}_{key}", value, unit, Message(label, number=number), IMPORTED, day)
            for key, (value, unit, label) in figures.items()
        ]
        kind = Message("Subscription") if is_subscription(charge) else about("Bill ({category})", charge.category)
        rows.append([charge.merchant, kind, worded(charge.rhythm.name), *cells])
    sheet.table("Recurring charges", ["Merchant", "Kind", "How often", "Price", "Rose from", "A year"], rows)
