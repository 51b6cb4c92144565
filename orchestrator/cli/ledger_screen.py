"""What the `portfolio` and `budget` commands do and print."""

import gc
import stat
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import typer
from pydantic import BaseModel, TypeAdapter

from advisor_core.console import run_async
from advisor_core.display import as_text, markdown_table
from advisor_core.errors import AdvisorError, BadInput
from orchestrator import ledger
from orchestrator.cli.terminal import print_json, print_markdown
from orchestrator.ledger import imports
from orchestrator.ledger.imports import numbers
from orchestrator.ledger.store import Kind

ASIDE_SHOWN = 50


def import_file(kind: Kind, path: Path, columns: list[str] | None, preview: bool, as_json: bool, **flags: Any) -> None:
    """Import or preview a file, and print the result. A refusal is also a JSON document where one was asked for."""
    roles = _roles(kind, columns or [])
    gc.disable()  # a large file makes a million objects and no cycles, and scanning them takes a quarter of the time
    try:
        options = imports.Options(columns=roles, **flags)
        result, state = run_async(_import(kind, _contents(path), path.name, options, preview))
    except AdvisorError as error:
        if as_json:
            print_json({"refused": str(error), "option": getattr(error, "option", None)})
        raise
    finally:
        gc.enable()
    if as_json:
        print_json((state.model_dump(mode="json") if state else {}) | _without_refusal(result))
    else:
        print_markdown("\n\n".join(filter(None, _report(kind, result, state))))
    if result.refused:
        raise BadInput(result.refused)


def show_portfolio(as_json: bool, lots: bool) -> None:
    """Print holdings and cash."""

    async def read() -> tuple[BaseModel, list[ledger.Holding], list[ledger.Cash]]:
        return await imports.portfolio_state(), await ledger.holdings(), await ledger.cash("portfolio")

    state, holdings, cash = run_async(read())
    if as_json:
        print_json(state.model_dump(mode="json") | {"positions": _plain(holdings), "cash": _plain(cash)})
        return
    rows: list[Sequence[object]] = []
    for held in holdings:
        parts = held.lots if lots else [ledger.Lot(held.quantity, held.cost, held.as_of)]
        rows += [
            (
                held.account,
                held.account_type,
                held.ticker,
                _units(lot.quantity),
                _money(lot.cost, held.currency),
                lot.acquired,
            )
            for lot in parts
        ]
    tables = (
        _table(["Account", "Type", "Ticker", "Quantity", "Cost", "Acquired" if lots else "As of"], rows),
        _cash(cash),
    )
    print_markdown(
        "\n\n".join(filter(None, tables)) or "No holdings yet. Add some with `advisor portfolio import FILE`."
    )


def show_budget(as_json: bool) -> None:
    """Print the totals of all transactions, and the accounts."""

    async def read() -> tuple[imports.BudgetState, list[ledger.Account], list[ledger.Cash]]:
        accounts = [account for account in await ledger.accounts() if not account.type.invests]
        return await imports.budget_state(), accounts, await ledger.cash("budget")

    state, accounts, cash = run_async(read())
    if as_json:
        print_json(state.model_dump(mode="json") | {"accounts": _plain(accounts), "cash": _plain(cash)})
    elif not state.transactions:
        print_markdown("No transactions yet. Add some with `advisor budget import FILE`.")
    else:
        listed = _table(["Account", "Type", "Currency"], [(a.name, a.type, a.currency) for a in accounts])
        more = "See where the money goes with `advisor tool analyze_budget --text`."
        print_markdown("\n\n".join(filter(None, [_totals(state), listed, _cash(cash), more])))


def list_imports(kind: Kind, as_json: bool) -> None:
    """Print what can be undone."""
    made = run_async(ledger.past_imports(kind))
    if as_json:
        print_json(_plain(made))
    else:
        rows = [(entry.id, entry.made, entry.source, entry.added) for entry in made]
        print_markdown(_table(["Number", "Made", "File or edit", "Records added"], rows) or "Nothing is imported yet.")


def undo(kind: Kind, number: int | None) -> None:
    """Take back an import, and say so."""
    undone = run_async(ledger.undo(number, kind))
    print_markdown(f"Undid {undone.id}: {as_text(undone.source)}.")


def edit_account(name: str, new_name: str | None, account_type: str | None) -> None:
    """Rename an account or change its type, and say so."""
    if not (new_name or account_type):
        raise typer.BadParameter("give --rename or --type.")
    kind = ledger.AccountType(account_type) if account_type else None
    account = run_async(ledger.edit_account(name, new_name=new_name, account_type=kind))
    print_markdown(f"The type of {as_text(account.name)} is {account.type}.")


def typed_number(text: str) -> Decimal:
    """A number from the command line."""
    number = numbers.parse(text.strip())
    if number is None or number.point is None:
        raise typer.BadParameter(f"{text!r} is not a number. Write it like 1234.5.")
    return number.point


def _roles(kind: Kind, columns: list[str]) -> dict[str, imports.Role]:
    known = {role.value: role for role in imports.ROLES[kind]}
    roles = {}
    for given in columns:
        role, _, column = (part.strip() for part in given.partition("="))
        if role.lower() not in known or not column:
            problem = f"{given!r} is not ROLE=COLUMN. The roles are {', '.join(known)}."
            raise typer.BadParameter(problem, param_hint="--column")
        roles[column] = known[role.lower()]
    return roles


def _contents(path: Path) -> bytes:
    try:
        status = path.stat()
        if stat.S_ISREG(status.st_mode):
            imports.check_size(status.st_size)
        with path.open("rb") as file:
            return file.read(imports.MAX_BYTES + 1)
    except imports.Refused as error:
        raise imports.Refused(f"{path.name}: {error} Nothing was imported.") from None
    except OSError as error:
        raise BadInput(f"{path} cannot be read ({error.strerror}). Check the path. Nothing was imported.") from None


async def _import(
    kind: Kind, data: bytes, name: str, options: imports.Options, preview: bool
) -> tuple[imports.Preview, BaseModel | None]:
    if preview:
        return await imports.preview(kind, data, name, options), None
    result = await imports.commit(kind, data, name, options)
    return result, await (imports.budget_state() if kind == "budget" else imports.portfolio_state())


def _without_refusal(result: imports.Preview) -> dict[str, Any]:
    unwanted = set() if result.refused else {"refused", "option"}
    return result.model_dump(
        mode="json", exclude=unwanted | ({"tables", "sample"} if isinstance(result, imports.Imported) else set())
    )


def _report(kind: Kind, result: imports.Preview, state: BaseModel | None) -> Iterable[str]:
    accounts = ", ".join(f"{as_text(a.name)} ({a.type}, {a.currency})" for a in result.accounts)
    counts = f"{result.added:,} new, {result.duplicates:,} already known, {len(result.set_aside):,} set aside"
    if not result.refused:
        yield f"{as_text(result.file)}: {counts}." + (f" Accounts: {accounts}." if accounts else "")
    for table in result.tables if state is None else ():
        yield _table([f"{c.number} {c.name}: {c.role}" for c in table.columns], table.rows[:5])
    yield _table(["Set aside", "Why", "Row"], [(s.where, s.reason, s.text) for s in result.set_aside[:ASIDE_SHOWN]])
    if len(result.set_aside) > ASIDE_SHOWN:
        yield "More rows were set aside. `--preview --json` lists them all."
    notes = list(result.notes)
    if lines := result.text_lines:
        notes.append(
            f"Titles and other text with no record: {', '.join(lines[:12])}{', and more' * (len(lines) > 12)}."
        )
    yield "\n".join(f"- {_with_code(note)}" for note in notes)
    if isinstance(state, imports.BudgetState):
        yield _totals(state)
    elif isinstance(state, imports.PortfolioState):
        yield _table(["Holding", "Quantity"], state.holdings.items())
    if isinstance(result, imports.Imported) and result.import_id:
        yield f"Undo this with `advisor {kind} undo {result.import_id}`."
    elif not result.refused:
        yield "Nothing was changed."


def _with_code(note: str) -> str:
    """A note as Markdown: its commands stay code, and what it quotes from the file stays text."""
    return as_text(note).replace("\\`", "`")


def _totals(state: imports.BudgetState) -> str:
    sums = "; ".join(
        f"{_money(t.money_in, code)} in, {_money(t.money_out, code)} out" for code, t in state.by_currency.items()
    )
    return (
        f"Stored: {state.transactions:,} transactions, {state.first_date} to {state.last_date}: {sums}." if sums else ""
    )


def _cash(balances: list[ledger.Cash]) -> str:
    rows = [(c.account, _money(c.amount, c.currency) + " (from its history)" * c.estimated, c.as_of) for c in balances]
    return _table(["Account", "Cash", "As of"], rows)


def _table(columns: list[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [["unknown" if cell is None else as_text(str(cell)) for cell in row] for row in rows]
    return markdown_table([as_text(column) for column in columns], cells) if cells else ""


def _money(amount: Decimal | None, currency: str) -> str:
    return "unknown" if amount is None else f"{amount:,.2f} {currency}"


def _units(quantity: Decimal) -> str:
    return f"{quantity.normalize():,f}"


def _plain(records: Sequence[object]) -> Any:
    return TypeAdapter(list[Any]).dump_python(list(records), mode="json")
