"""`advisor portfolio`: import a broker's files, and see or correct what is held."""

from datetime import datetime
from functools import partial
from typing import Annotated

import typer

from advisor_core.console import run_async
from orchestrator.cli import common_flags as flags
from orchestrator.cli.common_flags import Json

app = typer.Typer()
group = typer.Typer(help="Import a broker's files, and see or correct your holdings.", no_args_is_help=True)
app.add_typer(group, name="portfolio")

Ticker = Annotated[str, typer.Argument(help="A Yahoo Finance ticker, such as VTI or BP.L.", show_default=False)]
Quantity = Annotated[str, typer.Argument(help="The number of shares.", show_default=False)]
Cost = Annotated[str | None, typer.Option(metavar="AMOUNT", help="What all of them cost, fees included.")]
Acquired = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="When they were bought.")]


@group.command("import")
def import_file(
    files: flags.Files,
    as_json: Json = False,
    preview: flags.Preview = False,
    account: flags.Account = None,
    account_type: flags.InvestmentType = None,
    as_of: flags.AsOf = None,
    columns: flags.Columns = None,
    answers: flags.Answers = None,
    dates: flags.Dates = None,
    decimal: flags.DecimalMark = None,
    currency: flags.Currency = None,
    encoding: flags.Encoding = None,
) -> None:
    """Import positions or transactions from a broker's file or a typed table."""
    from orchestrator.cli import import_screen

    where = {"account": account, "account_type": account_type, "as_of": as_of and as_of.date()}
    how = {"dates": dates, "decimal": decimal, "currency": currency, "encoding": encoding}
    import_screen.import_files("portfolio", files, columns, answers, preview, as_json, **where, **how)


@group.command()
def show(as_json: Json = False, lots: Annotated[bool, typer.Option("--lots", help="Each tax lot.")] = False) -> None:
    """List holdings and cash by account."""
    from orchestrator.cli import ledger_screen

    ledger_screen.show_portfolio(as_json, lots)


@group.command()
def gains(as_json: Json = False) -> None:
    """List realised gains, dividends and fees by year."""
    from orchestrator.cli import ledger_screen

    ledger_screen.show_years(as_json)


def _edit(
    context: typer.Context,
    ticker: Ticker,
    quantity: Quantity,
    cost: Cost = None,
    acquired: Acquired = None,
    account: flags.Account = None,
    account_type: flags.InvestmentType = None,
    currency: flags.Currency = None,
) -> None:
    from orchestrator import ledger
    from orchestrator.cli.ledger_screen import edit_holding, typed_number

    edit = partial(
        ledger.set_holding,
        ticker,
        typed_number(quantity),
        account=account,
        account_type=ledger.AccountType(account_type) if account_type else None,
        cost=typed_number(cost) if cost else None,
        acquired=acquired.date() if acquired else None,
        currency=currency,
        add=context.info_name == "add",
    )
    edit_holding(edit)


group.command("add", help="Add shares to an account, as a new tax lot.")(_edit)
group.command("set", help="Set how many shares an account holds. 0 removes the holding.")(_edit)


@group.command()
def cash(
    amount: Annotated[str, typer.Argument(help="The balance today.", show_default=False)],
    account: flags.Account = None,
    account_type: flags.InvestmentType = None,
    currency: flags.Currency = None,
) -> None:
    """Set an account's cash."""
    from orchestrator import ledger
    from orchestrator.cli.ledger_screen import saved, typed_number

    kind = ledger.AccountType(account_type) if account_type else None
    saved(
        "portfolio",
        run_async(ledger.set_cash(typed_number(amount), account=account, account_type=kind, currency=currency)),
    )


@group.command()
def rename(old: Annotated[str, typer.Argument(help="The ticker or ISIN as imported.")], new: Ticker) -> None:
    """Give a security its Yahoo Finance ticker, now and in later imports."""
    from orchestrator import ledger

    print(f"{old.upper()} is now {run_async(ledger.rename_security(old, new))}.")


@group.command("account")
def edit_account(
    name: flags.AccountName,
    new_name: flags.NewName = None,
    kind: flags.InvestmentType = None,
    currency: flags.Currency = None,
) -> None:
    """Rename an account, or say how it is taxed or what its currency is."""
    from orchestrator.cli import ledger_screen

    ledger_screen.edit_account(name, new_name, kind, currency)


flags.add_undo_commands(group, "portfolio")


@group.command()
def export(trades: Annotated[bool, typer.Option("--trades", help="Activity, in place of holdings.")] = False) -> None:
    """Print tax lots and cash as CSV."""
    from orchestrator.cli.ledger_screen import learn_splits
    from orchestrator.ledger.export import holdings_csv, trades_csv

    if not trades:
        run_async(learn_splits())
    typer.echo(run_async(trades_csv() if trades else holdings_csv()).encode(), nl=False)
