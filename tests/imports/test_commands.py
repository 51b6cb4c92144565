import json
import os
import sys

import pytest

from advisor_core.console import run_command
from orchestrator.cli.main import build

BANK = "Date,Description,Amount\n01/02/2025,Salary,2600.00\n02/03/2025,Rent,-950.00\n02/04/2025,Card check,0.00\n"


@pytest.fixture
def advisor(monkeypatch, capsys, tmp_path):
    """Run the command in this process, in a folder that holds `bank.csv`. Returns its status, output and error."""
    monkeypatch.setenv("ADVISOR_DEBUG", "1")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bank.csv").write_text(BANK)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["advisor", *line.split()])
        with pytest.raises(SystemExit) as stopped:
            run_command(build())
        code, printed = stopped.value.code, capsys.readouterr()
        return (1, printed.out, code) if isinstance(code, str) else (code, printed.out, printed.err)

    return run


def test_a_refusal_exits_1_and_the_flag_that_it_names_works(advisor):
    status, out, error = advisor("budget import bank.csv --json")
    assert (status, json.loads(out)["option"]) == (1, "dates")
    assert "day and month" in error
    status, out, _ = advisor("budget import bank.csv --json --dates dmy")
    expected = {"transactions": 2, "money_in": "2600.00", "money_out": "950.00", "first_date": "2025-02-01"}
    assert (status, {key: json.loads(out)[key] for key in expected}) == (0, expected)


def test_a_budget_from_preview_to_undo(advisor):
    assert "3 Amount: amount" in advisor("budget import bank.csv --dates dmy --preview")[1]
    assert "No transactions yet" in advisor("budget show")[1]
    assert "| line 4 | moved no money |" in advisor("budget import bank.csv --dates dmy --account Joint")[1]
    assert "there are 1" in advisor("budget categorize rent transfer")[1]
    assert '"Joint","2025-03-02","Rent","-950.00","USD"' in advisor("budget export")[1]
    assert "bank.csv" in advisor("budget imports")[1]
    assert advisor("portfolio undo")[0] == 1
    assert advisor("budget undo 1")[0] == 0
    assert json.loads(advisor("budget show --json")[1])["transactions"] == 0


def test_a_portfolio_from_import_to_edit(advisor, tmp_path):
    (tmp_path / "mine.csv").write_text("Paper,Pieces\nVTI,10.50\n")
    out = advisor("portfolio import mine.csv --json --column ticker=Paper --column quantity=2 --type roth")[1]
    assert json.loads(out)["holdings"] == {"VTI": "10.5"}
    assert advisor("portfolio add brk.b 1,000 --cost 400000 --acquired 2024-01-15")[0] == 0
    assert advisor("portfolio set VTI 0")[0] == advisor("portfolio cash 12.5")[0] == 0
    shown = advisor("portfolio show --lots")[1]
    assert "| roth | BRK-B | 1,000 | 400,000.00 USD | 2024-01-15 |" in shown
    assert "12.50 USD" in shown
    assert json.loads(advisor("portfolio show --json")[1])["holdings"] == {"BRK-B": "1000"}


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("budget import missing.csv", 1, "missing.csv cannot be read"),
        ("budget import .", 1, "cannot be read"),
        ("budget import bank.csv --currency dollars", 1, "not a currency"),
        ("budget import bank.csv --encoding base64", 1, "not a text encoding"),
        ("budget import bank.csv --column colour=2", 2, "ROLE=COLUMN"),
        ("budget categorize rent luxury", 1, "not a category"),
        ("portfolio add VTI many", 2, "not a number"),
        ("portfolio account Nowhere --type ira", 1, "no account named"),
    ],
)
def test_a_mistake_names_its_cause(advisor, line, status, message):
    code, _, error = advisor(line)
    assert (code, message in error) == (status, True)


def test_a_file_past_the_limit_is_refused_by_its_size(advisor, tmp_path):
    os.truncate(tmp_path / "bank.csv", 101_000_000)
    assert "over the limit of 100 MB" in advisor("budget import bank.csv")[2]


def test_a_refusal_among_several_files_says_which_were_imported(advisor, tmp_path):
    for name, ticker in (("a", "VTI"), ("b", "BND"), ("c", "KO")):
        (tmp_path / f"{name}.csv").write_text(f"Ticker,Shares,Value\n{ticker},1000,\nCash,,4744.8\n")
    assert "Previewed before it: a.csv." in advisor("portfolio import a.csv b.csv --preview")[2]
    status, out, error = advisor("portfolio import a.csv b.csv c.csv")
    assert status == 1
    assert "Imported before it: a.csv. Not read: c.csv." in error
    assert "| VTI shares |  | 1,000 |" in out
    assert "| USD cash |  | 4,744.80 |" in out
    assert "Brokerage is now named Mine." in advisor("portfolio account Brokerage --rename Mine")[1]


def test_a_scripts_assumed_currency_is_corrected_afterwards_and_that_is_undone(advisor, tmp_path):
    (tmp_path / "uk.csv").write_text("Date,Description,Amount\n14/03/2025,Corner shop,-4.50\n")
    status, out, _ = advisor("budget import uk.csv --json")
    assert (status, json.loads(out)["currency"]) == (0, "USD")
    assert "Its currency is GBP" in advisor("budget account Bank --currency gbp")[1]
    assert '"-4.50","GBP"' in advisor("budget export")[1]
    assert "GBP" in advisor("budget transactions --json")[1]
    advisor("budget undo")
    assert '"-4.50","USD"' in advisor("budget export")[1]
    assert "GBP" not in advisor("budget transactions --json")[1]
