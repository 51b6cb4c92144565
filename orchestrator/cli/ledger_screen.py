"""What the `portfolio` and `budget` commands print of what is stored."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

import typer
from pydantic import BaseModel, TypeAdapter

from advisor_core.console import run_async
from advisor_core.display import as_text, markdown_table
from orchestrator import ledger
from orchestrator.cli.terminal import print_json, print_markdown
from orchestrator.ledger import imports, register
from orchestrator.ledger.imports import numbers
from orchestrator.ledger.store import Kind


async def learn_splits() -> None:
    """Ask the market, if shares were counted on an earlier day. With no answer, the splits already known stand."""
    if any(min(days) < date.today() for days in (await ledger.investments()).days.values()):
        from orchestrator.analysts import client
        from orchestrator.specialists.pricing import ask_for_splits

        try:
            await ask_for_splits()
        finally:
            await client.close()


def show_portfolio(as_json: bool, lots: bool) -> None:
    """Print holdings and cash."""

    async def read() -> tuple[BaseModel, list[ledger.Holding], list[ledger.Cash]]:
        await learn_splits()
        return await imports.portfolio_state(), await ledger.holdings(), await ledger.cash("portfolio")

    state, holdings, cash = run_async(read())
    if as_json:
        print_json(state.model_dump(mode="json") | {"positions": _plain(holdings), "cash": _plain(cash)})
        return
    tables = (_holdings(holdings, lots), _cash(cash))
    print_markdown(
        "\n\n".join(filter(None, tables)) or "No holdings yet. Add some with `advisor portfolio import FILE`."
    )


def _holdings(holdings: Iterable[ledger.Holding], lots: bool) -> str:
    rows = [
        (h.account, h.account_type, h.ticker, _units(lot.quantity), _money(lot.cost, h.currency), lot.acquired)
        for h in holdings
        for lot in (h.lots if lots else [ledger.Lot(h.quantity, h.cost, h.as_of)])
    ]
    return table(["Account", "Type", "Ticker", "Quantity", "Cost", "Acquired" if lots else "As of"], rows)


def edit_holding(edit: Callable[[], Awaitable[int]]) -> None:
    """Make an edit, and print the lots that it took away and those that it made."""

    async def lots() -> Counter[tuple[str, str, str, ledger.Lot]]:
        return Counter((h.account, h.ticker, h.currency, lot) for h in await ledger.holdings() for lot in h.lots)

    async def make() -> tuple[int, list[Sequence[object]]]:
        before, number, after = await lots(), await edit(), await lots()
        return number, [
            (change, account, ticker, _units(lot.quantity), _money(lot.cost, currency), lot.acquired)
            for change, its in (("Removed", before - after), ("Added", after - before))
            for account, ticker, currency, lot in its.elements()
        ]

    number, rows = run_async(make())
    if rows:
        print_markdown(table(["Lot", "Account", "Ticker", "Quantity", "Cost", "Acquired"], rows) + "\n")
    saved("portfolio", number)


def show_budget(as_json: bool) -> None:
    """Print the totals of all transactions, and the accounts."""

    async def read() -> tuple[imports.BudgetState, list[ledger.Account], list[ledger.Cash]]:
        accounts = [account for account in await ledger.accounts() if not account.type.invests]
        return await imports.budget_state(), accounts, await register.balances()

    state, accounts, cash = run_async(read())
    if as_json:
        print_json(state.model_dump(mode="json") | {"accounts": _plain(accounts), "cash": _plain(cash)})
    elif not state.transactions:
        print_markdown("No transactions yet. Add some with `advisor budget import FILE`.")
    else:
        listed = table(["Account", "Type", "Currency"], [(a.name, a.type, a.currency) for a in accounts])
        more = "See where the money goes with `advisor tool analyze_budget --text`."
        print_markdown("\n\n".join(filter(None, [stored_totals(state), listed, _cash(cash), more])))


def show_years(as_json: bool) -> None:
    """Print realised gains and income by year."""
    from orchestrator.specialists.portfolio.years import by_year

    years = run_async(by_year())
    if as_json:
        print_json(_plain(years))
        return
    names = ("short_term", "long_term", "sheltered", "dividends", "interest", "fees")
    rows = [(y.name, y.currency, *(f"{getattr(y, name):,.2f}" for name in names)) for y in years]
    listing = table(["Year", "Currency", *(name.replace("_", " ").capitalize() for name in names)], rows)
    lacking = [f"{y.name} leaves out sales whose cost is not known: {y.unknown}." for y in years if y.unknown]
    print_markdown("\n\n".join([listing, *lacking]) or "No sales or dividends yet. Import an account's history.")


def saved(kind: Kind, number: int) -> None:
    """Say how to undo an edit."""
    print(f"Saved. Undo it with `advisor {kind} undo {number}`.")


def list_imports(kind: Kind, as_json: bool) -> None:
    """Print what can be undone."""
    made = run_async(ledger.past_imports(kind))
    if as_json:
        print_json(_plain(made))
    else:
        rows = [(entry.id, entry.made, entry.source, ", ".join(entry.accounts), entry.added) for entry in made]
        columns = ["Number", "Made", "File or edit", "Accounts", "Records added"]
        print_markdown(table(columns, rows) or "Nothing is imported yet.")


def undo(kind: Kind, number: int | None) -> None:
    """Take back an import, and say so."""
    undone = run_async(ledger.undo(number, kind))
    print_markdown(f"Undid {undone.id}: {as_text(undone.source)}.")


def edit_account(name: str, new_name: str | None, account_type: str | None, currency: str | None) -> None:
    """Rename an account or change its type or currency, and say so."""
    if not (new_name or account_type or currency):
        raise typer.BadParameter("give --rename, --type or --currency.")
    kind = ledger.AccountType(account_type) if account_type else None
    account = run_async(ledger.edit_account(name, new_name=new_name, account_type=kind, currency=currency))
    renamed = f"{as_text(name)} is now named {as_text(account.name)}. " if new_name else ""
    money = f" Its currency is {account.currency}." if currency else ""
    print_markdown(f"{renamed}The type of {as_text(account.name)} is {account.type}.{money}")


def typed_number(text: str) -> Decimal:
    """A number from the command line."""
    number = numbers.parse(text.strip())
    if number is None or number.point is None:
        raise typer.BadParameter(f"{text!r} is not a number. Write it like 1234.5.")
    return number.point


def stored_totals(state: imports.BudgetState) -> str:
    """A sentence on all the transactions."""
    sums = "; ".join(
        f"{_money(t.money_in, code)} in, {_money(t.money_out, code)} out" for code, t in state.by_currency.items()
    )
    return (
        f"Stored: {state.transactions:,} transactions, {state.first_date} to {state.last_date}: {sums}." if sums else ""
    )


def _cash(balances: list[ledger.Cash]) -> str:
    rows = [(c.account, _money(c.amount, c.currency) + " (from its history)" * c.estimated, c.as_of) for c in balances]
    return table(["Account", "Cash", "As of"], rows)


def table(columns: list[str], rows: Iterable[Sequence[object]]) -> str:
    """Markdown, or nothing if there are no rows."""
    cells = [["unknown" if cell is None else as_text(str(cell)) for cell in row] for row in rows]
    return markdown_table([as_text(column) for column in columns], cells) if cells else ""


def _money(amount: Decimal | None, currency: str) -> str:
    return "unknown" if amount is None else f"{amount:,.2f} {currency}"


def _units(quantity: Decimal) -> str:
    return f"{quantity.normalize():,f}"


def _plain(records: Sequence[object]) -> Any:
    return TypeAdapter(list[Any]).dump_python(list(records), mode="json")
