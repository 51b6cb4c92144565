"""A file that names no currency is in dollars, unless it speaks against that."""

import pytest

from advisor_core.errors import BadInput
from orchestrator import ledger
from orchestrator.ledger import imports
from orchestrator.ledger.imports import Refused

BANK = "Date,Description,Amount\n"
DAY_FIRST = BANK + "14/03/2025,Corner shop,-4.50\n17/03/2025,Fuel,-40.00\n"
IN_EUROS = "Date,Description,Amount,Currency\n2024-01-05,Baker,-3.00,EUR\n"
LIST = "Symbol,Quantity,Average Cost\n"


@pytest.mark.parametrize(
    ("kind", "text", "clue"),
    [
        ("budget", DAY_FIRST, "14/03/2025"),
        ("budget", BANK + "2025-03-14,Rent,-1'450.00\n", "1'450.00"),
        ("budget", BANK + '2025-03-14,Rent,"-1,20,000.00"\n', "1,20,000.00"),
        ("budget", BANK + "2025-03-14,Rent,-900.00 kr\n", "kr"),
        ("budget", "Date;Description;Amount\n2025-03-14;Rent;-900,50\n", "900,50"),
        ("budget", BANK + '03/14/2025,Rent,"-900,50"\n', "900,50"),
        ("budget", BANK + "2025-03-14,Bäckerei,-4.00\n2025-03-15,Mühle,-9.00\n", "Bäckerei"),
        ("budget", BANK + "2025-03-14,Пекарня,-400.00\n", "Пекарня"),
        ("budget", 'Data,Descrição,Valor\n2025-03-14,Padaria,"-4,50"\n', "Data"),
        ("portfolio", LIST + "ASHGROVE,4,2500\nELM,3,900\n", "ASHGROVE"),
        ("portfolio", LIST + "ELM.TO,4,25\nOAK.TO,3,90\nKO,1,60\n", "ELM.TO"),
        ("portfolio", "Date,Action,Code,Units,Price,Brokerage\n2025-03-14,Buy,ELM,10,9.50,3.00\n", "Brokerage"),
        ("portfolio", "Date,Details,Debit,Credit,Balance\n14/03/2025,B 10 ELM @ 9.50,99.00,,1.00\n", "14/03/2025"),
    ],
)
async def test_a_file_that_speaks_against_dollars_is_asked_about(load, kind, text, clue):
    with pytest.raises(Refused, match=f"{clue}.* suggests that it is not USD"):
        await load(kind, text)
    result, _ = await load(kind, text, currency="CHF")
    assert [account.currency for account in result.accounts] == ["CHF"]


@pytest.mark.parametrize(
    ("kind", "text", "currency"),
    [
        ("budget", BANK + "03/14/2025,Café Rouge,-4.50\n03/15/2025,Fuel,-40.00\n", "USD"),
        ("portfolio", "Date,Action,Symbol,Quantity,Price\n14/03/2025,Buy,KO,4,60.50\n", "USD"),
        ("portfolio", "date,type,coin,quantity,price_eur\n2025-03-14,buy,BTC,0.5,9000\n", "EUR"),
        ("portfolio", "Datum;Typ;ISIN;Anzahl;Kurs;Betrag\n14.03.2025;Kauf;US1912161007;4;60,50;242,00\n", "EUR"),
        ("budget", "Date;Text;Amount\n14-03-2025;Visa DKK 95,00 Elm;-95,00\n15-03-2025;Oak EUR 2,00;-15,00\n", "DKK"),
        ("budget", BANK + "14/03/2025,Baker Dubbo NSW,-4.50\n15/03/2025,Fuel Cairns QLD,-40.00\n", "AUD"),
        ("budget", BANK + "03/14/2025,Baker Dubbo NSW,-4.50\n03/15/2025,Fuel Cairns QLD,-40.00\n", "USD"),
        ("budget", 'Data,Descrição,Valor\n2025-03-14,Pix enviado,"-4,50"\n', "BRL"),
        ("budget", 'Data,Descrição,Valor\n2025-03-14,Compra MB WAY,"-4,50"\n', "EUR"),
        ("portfolio", "Holdings at 4 pm Sydney time\n" + LIST + "ELM,3,9.50\n", "AUD"),
    ],
)
async def test_a_file_that_shows_its_currency_is_not(load, kind, text, currency):
    result, _ = await load(kind, text)
    assert [account.currency for account in result.accounts] == [currency]


@pytest.mark.parametrize(
    "text",
    ["Fecha,Concepto,Monto\n14/03/2025,Tienda,-45.50\n", "Datum;Buchungstext;Betrag\n14.03.2025;Miete;-1'450.00\n"],
)
async def test_a_language_of_the_euro_does_not_outweigh_the_rest_of_the_file(load, text):
    with pytest.raises(Refused, match="suggests that it is not EUR"):
        await load("budget", text)


async def test_the_owners_one_currency_answers_for_a_file_that_is_not_in_dollars(load):
    await load("budget", IN_EUROS, account="Giro")
    await load("budget", DAY_FIRST, account="Card")
    await load("budget", BANK + "03/14/2025,Diner,-9.00\n", account="Checking")
    assert [(row.account, row.currency) for row in await ledger.transactions() if row.date.day == 14] == [
        ("Card", "EUR"),
        ("Checking", "USD"),
    ]


async def test_an_accounts_currency_holds_for_its_later_files(load):
    await load("budget", DAY_FIRST, account="Current", currency="GBP")
    _, state = await load("budget", BANK + "20/04/2025,Baker,-3.00\n", account="Current")
    assert state["by_currency"] == {"GBP": {"money_in": "0.00", "money_out": "47.50"}}


@pytest.mark.parametrize("text", [DAY_FIRST, "Date;Description;Amount\n2025-03-14;Rent;-900,50\n"])
@pytest.mark.parametrize(("locale", "currency"), [("C.UTF-8", "USD"), ("en_US.UTF-8", "USD"), ("en_NZ.UTF-8", "NZD")])
async def test_a_script_takes_the_locales_currency_where_only_a_custom_speaks_against_dollars(
    monkeypatch, text, locale, currency
):
    monkeypatch.setenv("LC_ALL", locale)
    result = await imports.commit("budget", text.encode(), "file.csv", unattended=True)
    assert [account.currency for account in result.accounts] == [currency]
    assert "suggests that the currency is not USD" in " ".join(result.notes)
    assert "`advisor budget account Bank --currency CODE`" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("budget", BANK + "14/03/2025,Rent,-900.00 kr\n"),
        ("budget", BANK + "14/03/2025,Пекарня,-400.00\n"),
        ("budget", BANK + "14/03/2025,Rent,-1'450.00\n"),
        ("portfolio", "Date,Action,Fund name,Quantity,Price\n14/03/2025,Buy,Elm Growth Fund,4,60.50\n"),
    ],
)
async def test_a_script_is_refused_on_stronger_evidence_or_for_a_brokers_file(kind, text):
    with pytest.raises(Refused, match="suggests that it is not USD"):
        await imports.commit(kind, text.encode(), "file.csv", unattended=True)


async def test_a_currency_that_was_stated_is_not_relabelled(load):
    await load("budget", IN_EUROS, account="Giro")
    with pytest.raises(BadInput, match="was stated"):
        await ledger.edit_account("Giro", currency="GBP")


@pytest.mark.parametrize(
    ("name", "symbol"), [("US Dollar", ""), ("Schweizer Franken", ""), ("USD", ""), ("Euro", "EUR")]
)
@pytest.mark.parametrize("action", ["Fx", "Buy"])
async def test_a_row_named_after_a_currency_is_no_holding(load, action, name, symbol):
    rows = f"2025-03-14,{action},{symbol},{name},500,0.90,450.00\n2025-03-14,Buy,DG,Dollar General,2,80.00,160.00\n"
    result, state = await load("portfolio", "Date,Type,Symbol,Security name,Shares,Price,Amount\n" + rows)
    assert (state["holdings"], [row.reason for row in result.set_aside]) == ({"DG": "2"}, ["a currency trade"])


async def test_a_position_named_after_a_currency_is_cash(load):
    text = "Symbol,Description,Quantity,Price,Value\n,Euro,500,1.10,550.00\nUSD,Ultra Semiconductors,2,80.00,160.00\n"
    _, state = await load("portfolio", text)
    assert state["holdings"] == {"USD": "2"}
    assert [(cash.amount, cash.currency) for cash in await ledger.cash("portfolio")] == [(550, "USD")]


@pytest.mark.parametrize("title", ["Credit limit:,SGD 5000,", "Account,0000 - SGD - Everyday,"])
async def test_a_currency_anywhere_in_a_title_is_the_files(load, title):
    result, _ = await load("budget", f"{title}\n\n{DAY_FIRST}")
    assert [account.currency for account in result.accounts] == ["SGD"]


async def test_deals_on_several_exchanges_are_each_in_their_markets_currency(load):
    rows = "2025-03-14,ELM,ASX,Buy,10,9.50,95.00\n2025-03-17,KO,NYSE,Buy,2,60.50,121.00\n"
    await load("portfolio", "Date,Symbol,Exchange,Side,Quantity,Price,Amount\n" + rows)
    assert {held.ticker: held.currency for held in await ledger.holdings()} == {"ELM.AX": "AUD", "KO": "USD"}
