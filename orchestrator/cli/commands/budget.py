"""`advisor budget`: import bank and card files, and say what their transactions were for."""

from typing import Annotated, Literal

import typer

from advisor_core.console import run_async
from orchestrator.cli import common_flags as flags
from orchestrator.cli.common_flags import Json

app = typer.Typer()
group = typer.Typer(help="Import bank and card files, and categorize their transactions.", no_args_is_help=True)
app.add_typer(group, name="budget")


@group.command("import")
def import_file(
    file: flags.File,
    as_json: Json = False,
    preview: flags.Preview = False,
    account: flags.Account = None,
    account_type: flags.BankType = None,
    spending: Annotated[
        Literal["negative", "positive"] | None, typer.Option(help="The sign of money that went out.")
    ] = None,
    columns: flags.Columns = None,
    dates: flags.Dates = None,
    decimal: flags.DecimalMark = None,
    currency: flags.Currency = None,
    encoding: flags.Encoding = None,
) -> None:
    """Import transactions from a bank's or a card's file."""
    from orchestrator.cli import ledger_screen

    how = {"spending": spending, "dates": dates, "decimal": decimal, "currency": currency, "encoding": encoding}
    ledger_screen.import_file(
        "budget", file, columns, preview, as_json, account=account, account_type=account_type, **how
    )


@group.command()
def show(as_json: Json = False) -> None:
    """Show the totals of what is imported, and the accounts."""
    from orchestrator.cli import ledger_screen

    ledger_screen.show_budget(as_json)


@group.command()
def categorize(
    phrase: Annotated[str, typer.Argument(help="Words from the description, such as a merchant's name.")],
    category: Annotated[str, typer.Argument(help="Such as housing, dining, income or transfer.")],
) -> None:
    """Put matching transactions in a category, now and in later imports."""
    from orchestrator import ledger
    from orchestrator.ledger.categories import Category

    if category.lower() not in list(Category):
        raise typer.BadParameter(f"{category!r} is not a category. Choose from {', '.join(Category)}.")
    matched = run_async(ledger.set_category(phrase, Category(category.lower())))
    print(f"Transactions that mention {phrase!r} now count as {category.lower()}. So far there are {matched:,}.")


@group.command("account")
def edit_account(name: flags.AccountName, new_name: flags.NewName = None, kind: flags.BankType = None) -> None:
    """Rename an account, or say whether it is a card."""
    from orchestrator.cli import ledger_screen

    ledger_screen.edit_account(name, new_name, kind)


flags.add_undo_commands(group, "budget")


@group.command()
def export() -> None:
    """Print all transactions as CSV."""
    from orchestrator.ledger.export import transactions_csv

    typer.echo(run_async(transactions_csv()).encode(), nl=False)
