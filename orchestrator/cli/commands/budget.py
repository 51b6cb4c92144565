"""`advisor budget`: import bank and card files, and say what their transactions were for."""

from typing import Annotated, Literal

import typer

from advisor_core.console import run_async
from orchestrator.cli import common_flags as flags
from orchestrator.cli.common_flags import Json

app = typer.Typer()
group = typer.Typer(help="Import bank and card files, and categorize their transactions.", no_args_is_help=True)
app.add_typer(group, name="budget")

Month = Annotated[str | None, typer.Option(metavar="YYYY-MM", help="Only this month.")]


@group.command("import")
def import_file(
    files: flags.Files,
    as_json: Json = False,
    preview: flags.Preview = False,
    account: flags.Account = None,
    account_type: flags.BankType = None,
    spending: Annotated[
        Literal["negative", "positive"] | None, typer.Option(help="The sign of money that went out.")
    ] = None,
    columns: flags.Columns = None,
    answers: flags.Answers = None,
    dates: flags.Dates = None,
    decimal: flags.DecimalMark = None,
    currency: flags.Currency = None,
    encoding: flags.Encoding = None,
) -> None:
    """Import transactions from a bank's or a card's file."""
    from orchestrator.cli import import_screen

    how = {"spending": spending, "dates": dates, "decimal": decimal, "currency": currency, "encoding": encoding}
    import_screen.import_files(
        "budget", files, columns, answers, preview, as_json, account=account, account_type=account_type, **how
    )


@group.command()
def show(as_json: Json = False) -> None:
    """Show the totals of what is imported, and the accounts."""
    from orchestrator.cli import ledger_screen

    ledger_screen.show_budget(as_json)


@group.command()
def transactions(
    text: Annotated[str, typer.Argument(help="Parts of the description, or an amount.", show_default=False)] = "",
    month: Month = None,
    account: Annotated[str | None, typer.Option(metavar="NAME", help="Only this account's.")] = None,
    category: Annotated[str | None, typer.Option(metavar="NAME", help="`transfer` lists what is left out.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="The most to list.")] = 50,
    offset: Annotated[int, typer.Option(min=0, help="How many to skip.")] = 0,
    as_json: Json = False,
) -> None:
    """List transactions, newest first."""
    from orchestrator.cli import budget_screen

    wanted = {"text": text, "month": month, "account": account, "category": category}
    budget_screen.list_transactions(as_json, limit=limit, offset=offset, **wanted)


@group.command("set")
def assign(
    key: Annotated[str, typer.Argument(metavar="ID", help="From `transactions`.", show_default=False)],
    parts: Annotated[list[str], typer.Argument(metavar="CATEGORY[=AMOUNT]...", help="Several split it.")],
) -> None:
    """Recategorize one transaction, split it, or mark it as a transfer."""
    from orchestrator import ledger
    from orchestrator.cli import budget_screen, ledger_screen

    ledger_screen.saved("budget", run_async(ledger.assign(key, budget_screen.parts_of(parts))))


@group.command()
def categorize(
    phrase: Annotated[str, typer.Argument(help="Whole words from the description, such as a merchant's name.")],
    category: Annotated[str, typer.Argument(help="Such as housing, dining, income or transfer.")],
) -> None:
    """Make a rule: put matching transactions in a category, now and in later imports."""
    from orchestrator import ledger

    matched = run_async(ledger.set_category(phrase, category))
    print(f"Transactions that mention {phrase!r} now count as {category}. So far there are {matched:,}.")


@group.command()
def rules(
    remove: Annotated[str | None, typer.Option(metavar="PHRASE", help="End this rule.")] = None, as_json: Json = False
) -> None:
    """List your rules, or remove one."""
    from orchestrator import ledger
    from orchestrator.cli import budget_screen, ledger_screen

    if remove:
        ledger_screen.saved("budget", run_async(ledger.remove_rule(remove)))
    else:
        budget_screen.list_rules(as_json)


@group.command()
def categories(month: Month = None, as_json: Json = False) -> None:
    """List a month's spending in each category, beside its limit."""
    from orchestrator.cli import budget_screen

    budget_screen.list_categories(month, as_json)


@group.command("category")
def edit_category(
    name: Annotated[str, typer.Argument(help="One of ours, or a new one of your own.", show_default=False)],
    limit: Annotated[str | None, typer.Option(metavar="AMOUNT", help="The most for a month. 0 is none.")] = None,
    need: Annotated[bool | None, typer.Option("--need/--want", help="How the 50/30/20 rule counts it.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Drop it, with its rules.")] = False,
) -> None:
    """Make a category, or set its limit."""
    from orchestrator import ledger
    from orchestrator.cli.ledger_screen import saved, typed_number

    most = typed_number(limit) if limit else None
    edit = ledger.remove_category(name) if remove else ledger.edit_category(name, limit=most, need=need)
    saved("budget", run_async(edit))


@group.command("account")
def edit_account(
    name: flags.AccountName,
    new_name: flags.NewName = None,
    kind: flags.BankType = None,
    currency: flags.Currency = None,
) -> None:
    """Rename an account, or say whether it is a card or what its currency is."""
    from orchestrator.cli import ledger_screen

    ledger_screen.edit_account(name, new_name, kind, currency)


flags.add_undo_commands(group, "budget")


@group.command()
def export() -> None:
    """Print all transactions as CSV."""
    from orchestrator.ledger.export import transactions_csv

    typer.echo(run_async(transactions_csv()).encode(), nl=False)
