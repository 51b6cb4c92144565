"""A preview is what importing would do, and an import's shares are those of the Portfolio page."""

import json
import re
from decimal import Decimal

import pytest

from advisor_core.owners import acting_as
from orchestrator import ledger
from orchestrator.ledger import export, imports
from orchestrator.ledger.rehearsal import rehearsing
from tests.advice.test_commands import advisor
from tests.ledger.test_undoing import STEPS, state

BANK, TRADES = "Date,Description,Amount\n", "Date,Action,Ticker,Shares,Price\n"


def saved(folder, *texts):
    for number, text in enumerate(texts):
        (folder / f"{number}.csv").write_text(text)
    return [str(folder / f"{number}.csv") for number in range(len(texts))]


def outcome(printed):
    return re.findall(r"^(?:\d\.csv: |\| (?:Added|Changed|Removed) ).*", printed, re.MULTILINE)


@pytest.mark.parametrize(
    ("kind", "texts", "line"),
    [
        (
            "budget",
            [f"{BANK}2025-03-01,Rent,-900\n2025-03-14,Cafe,-4", f"{BANK}2025-03-14,Cafe,-4\n2025-03-20,Payroll,50"],
            "1.csv: 1 new, 1 already known",
        ),
        (
            "portfolio",
            ["Account,Ticker,Shares\nMain,VTI,10\nMain,KO,5", "Account,Ticker,Shares\nMain,VTI,12"],
            "| Removed | Main | KO shares | 5 |",
        ),
    ],
)
def test_a_preview_of_several_files_is_their_import_in_turn(either_database, tmp_path, kind, texts, line):
    files = saved(tmp_path, *texts)
    previewed = advisor(kind, "import", *files, "--preview").stdout
    assert line in previewed
    assert json.loads(advisor(kind, "imports", "--json").stdout) == []
    assert outcome(advisor(kind, "import", *files).stdout) == outcome(previewed)


@pytest.mark.parametrize("stored", [0, 1, 5])
async def test_a_rehearsal_comes_to_what_saving_does_and_leaves_nothing(either_database, stored):
    for step in STEPS[:stored]:
        await step()
    before, steps = (await state(), await ledger.past_imports()), STEPS[stored:12]
    with rehearsing():
        for step in steps:
            await step()
        rehearsed = await state()
    assert (await state(), await ledger.past_imports()) == before
    for step in steps:
        await step()
    assert await state() == rehearsed


def test_an_import_asks_no_market_and_says_where_splits_are_applied(standin, tmp_path):
    files = saved(tmp_path, f"{TRADES}2024-05-01,Buy,VELM,100,")  # it split 4 for 1 in June
    printed = advisor("portfolio", "import", *files).stdout
    assert "| VELM shares |  | 100 |" in printed
    assert "advisor portfolio show" in printed
    assert json.loads(advisor("portfolio", "show", "--json").stdout)["holdings"] == {"VELM": "400"}


async def test_the_question_offers_every_account_with_the_likeliest_first():
    await ledger.set_cash(Decimal(5), account="Cash only")
    for name, text in (("Roth", f"{TRADES}2025-01-08,Buy,KO,1,60"), ("Mine", "Ticker,Shares\nVTI,10")):
        await imports.commit("portfolio", text.encode(), "file.csv", imports.Options(account=name))
    (question,) = (await imports.preview("portfolio", b"Ticker,Shares\nVTI,3", "file.csv")).questions
    assert [value for value, _ in question.choices] == ["Mine", "Cash only", "Roth", "Brokerage"]


async def test_a_type_that_our_export_states_is_not_called_assumed():
    typed = await imports.commit("portfolio", f"{TRADES}2025-01-08,Buy,KO,1,60".encode(), "file.csv")
    assert "taken to be taxable" in typed.notes[0]
    for text in await export.holdings_csv(), await export.trades_csv():
        with acting_as("elsewhere"):
            assert (await imports.preview("portfolio", text.encode(), "export.csv")).notes == []
