"""Transactions, one by one."""

from calendar import month_name
from typing import Annotated, Literal

from pydantic import Field

from advisor_core.messages import ByScreen, Message, sentences
from advisor_core.skills import skill
from advisor_core.units import COUNT
from orchestrator import ledger
from orchestrator.language.words import words_of
from orchestrator.ledger import register
from orchestrator.ledger.categories import Category
from orchestrator.ledger.register import Search
from orchestrator.specialists.budget.spending import IMPORTED, category_name
from orchestrator.specialists.worksheet import Plan, Worksheet, labelled

MOST_LISTED = 30
Month = Literal[
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
]  # fmt: skip
_CATEGORY_WORDS = {str(each): str(each) for each in Category if each not in ("other", "cash")} | {
    "dining": "dining restaurants eating takeout",
    "groceries": "groceries food",
    "housing": "housing rent",
    "transport": "transport transportation",
}
_THE_REST = ByScreen(
    Message("`advisor budget transactions` lists them all."), Message("The Budget page lists them all.")
)


def category_named(words: str) -> str | None:
    """The one of our categories that these words are a name for."""
    said = {each.key for each in words_of(words)}
    return next(
        (name for name, alike in _CATEGORY_WORDS.items() if said & {each.key for each in words_of(alike)}), None
    )


@skill(
    examples=[
        "Show my transactions",
        'List my "dining" transactions in March',
        'What did I pay "Netflix"?',
        'Find my latest purchases at "Costco"',
        "Which transfers were left out of my spending?",
        'How much did I spend on "groceries"?',
        "Show my biggest transactions",
        "How much did I spend last month?",
    ],
    headlines=["money_out", "money_in", "transaction_count"],
)
async def list_transactions(
    query: Annotated[str | None, Field(max_length=200, description="Words of the description: a merchant.")] = None,
    month: Annotated[Month | None, Field(description="With no year, it is the latest of that name.")] = None,
    year: Annotated[int | None, Field(ge=1900, le=2200, description="Left out, every year.")] = None,
    category: Annotated[str | None, Field(max_length=80, description="Such as dining, income or transfer.")] = None,
    account: Annotated[str | None, Field(max_length=80, description="A bank or card account's name.")] = None,
    largest_first: Annotated[bool, Field(description="Whether to list the largest payments, not the newest.")] = False,
) -> Plan:
    """Show the user their bank and card transactions, newest first. You get only the totals."""
    sheet = await Worksheet.open(list_transactions, locals())
    when = str(year) if year else None
    if month:
        end = f"-{[name.lower() for name in month_name].index(month):02}"
        years = (total.month[:4] for total in await register.monthly_totals() if total.month.endswith(end))
        when = f"{when or max(years, default=sheet.day.year)}{end}"
    limit = register.MOST_ROWS if largest_first else MOST_LISTED
    found = await ledger.find_transactions(
        Search(text=query or "", month=when, category=category, account=account, limit=limit)
    )
    by_size = sorted(found.transactions, key=lambda t: (t.amount > 0, -abs(t.amount)))  # payments, and then receipts
    listed = by_size[:MOST_LISTED] if largest_first else found.transactions
    sheet.details |= {"Period": when} if when else {}
    day = found.transactions[0].date if found.transactions and not query else sheet.day
    sheet.put("transaction_count", found.count, COUNT, "Transactions", IMPORTED, day)
    for code, sums in found.totals.items():
        for name, label, amount in (
            ("money_out", "Money out", sums.money_out),
            ("money_in", "Money in", sums.money_in),
        ):
            fact_id, label = (
                (name, label) if len(found.totals) == 1 else (f"{name}_{code.lower()}", labelled(code, label))
            )
            sheet.put(fact_id, amount, code, label, IMPORTED, day)
    # Cells are shown to the user and never sent to a model, which facts are.
    rows = [
        [str(t.date), t.description, Message("{names}", names=[*map(category_name, t.categories)]), t.account, amount]
        for t in listed
        for amount in [f"{t.amount:,.2f} {t.currency}"]
    ]
    sheet.table(
        "Largest payments" if largest_first else "Transactions",
        ["Date", "Description", "Category", "Account", "Amount"],
        rows,
    )
    if not found.count:
        sheet.note("No imported transaction matches.")
    elif found.count > limit:
        sheet.notes.append(sentences("Only the newest are shown.", _THE_REST))
    return sheet.answer(Plan, "Transactions")
