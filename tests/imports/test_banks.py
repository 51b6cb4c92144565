"""Files in the layouts of real banks, with invented values. Each has 2,000 coming in and 4.50 and 1,200 going out."""

# ruff: noqa: E501
from datetime import date
from decimal import Decimal

import pytest

from orchestrator import ledger

BANKS = {
    "revolut": (
        """
        Type,Product,Started Date,Completed Date,Description,Amount,Fee,Currency,State,Balance
        TOPUP,Current,2025-03-03 09:01:00,2025-03-03 09:01:02,Payment from Acme,2000.00,0.00,EUR,COMPLETED,2000.00
        CARD_PAYMENT,Current,2025-03-05 10:00:00,2025-03-06 03:00:00,Tin Kettle,-4.50,0.00,EUR,COMPLETED,1995.50
        CARD_PAYMENT,Current,2025-03-07 10:00:00,,Hotel hold,-90.00,0.00,EUR,REVERTED,
        TRANSFER,Current,2025-03-14 10:00:00,2025-03-14 10:00:01,To Landlord,-1198.00,2.00,EUR,COMPLETED,795.50
        CARD_PAYMENT,Current,2025-03-20 10:00:00,,Shop,-7.00,0.00,EUR,PENDING,
        """,
        "EUR",
        ["reversed", "pending"],
    ),
    "monzo": (
        """
        Transaction ID,Date,Time,Type,Name,Emoji,Category,Amount,Currency,Local amount,Local currency,Notes and #tags,Description,Money Out,Money In
        tx_1,03/03/2025,09:00:00,Faster payment,Acme,,Income,2000.00,GBP,2000.00,GBP,,PAY,,2000.00
        tx_2,05/03/2025,09:00:00,Card payment,Tin Kettle,☕,Eating out,-4.50,GBP,-5.20,EUR,,TIN KETTLE,-4.50,
        tx_3,06/03/2025,09:00:00,Card payment,Shop,,Shopping,0.00,GBP,0.00,GBP,Active card check,SHOP,,
        tx_4,14/03/2025,09:00:00,Direct Debit,Lettings,,Bills,-1200.00,GBP,-1200.00,GBP,,RENT,-1200.00,
        """,
        "GBP",
        ["moved no money"],
    ),
    "n26": (
        """
        "Booking Date","Value Date","Partner Name","Partner Iban",Type,"Payment Reference","Account Name","Amount (EUR)","Original Amount","Original Currency","Exchange Rate"
        2025-03-03,2025-03-03,"Acme",DE00111,"Credit Transfer",Pay,"Main Account",2000.0,,,
        2025-03-05,2025-03-05,"Tin Kettle",,Presentment,,"Main Account",-4.5,4.9,USD,0.918
        2025-03-14,2025-03-14,"Wohnbau",DE00222,"Debit Transfer",Miete,"Main Account",-1200.0,,,
        """,
        "EUR",
        [],
    ),
    "paypal": (
        """
        "Date","Time","TimeZone","Name","Type","Status","Currency","Gross","Fee","Net","Transaction ID","Quantity","Balance","Balance Impact"
        "03/03/2025","09:00:00","PST","A Client","General Payment","Completed","USD","2,060.00","-60.00","2,000.00","1A","1","2,000.00","Credit"
        "03/05/2025","09:00:00","PST","Tin Kettle","General Authorization","Completed","USD","-4.50","0.00","-4.50","2B","1","2,000.00","Memo"
        "03/05/2025","09:10:00","PST","Tin Kettle","Express Checkout Payment","Completed","USD","-4.50","0.00","-4.50","3C","1","1,995.50","Debit"
        "03/09/2025","09:10:00","PST","Shop","Express Checkout Payment","Denied","USD","-9.00","0.00","-9.00","4D","1","1,995.50","Debit"
        "03/14/2025","09:00:00","PDT","","General Withdrawal","Completed","USD","-1,200.00","0.00","-1,200.00","5E","","795.50","Debit"
        """,
        "USD",
        ["pending", "declined"],
    ),
    "citi": (
        """
        Status,Date,Description,Debit,Credit,Member Name
        Pending,03/15/2025,SHOP,9.00,,A B
        Cleared,03/14/2025,BLUEWREN AIR,1200.00,,A B
        Cleared,03/05/2025,TIN KETTLE,4.50,,A B
        Cleared,03/03/2025,"ONLINE PAYMENT, THANK YOU",,-2000.00,A B
        """,
        "USD",
        ["pending"],
    ),
    "discover": (
        """
        Trans. Date,Post Date,Description,Amount,Category
        03/03/2025,03/03/2025,"INTERNET PAYMENT - THANK YOU",-2000.00,"Payments and Credits"
        03/05/2025,03/06/2025,"TIN KETTLE",4.50,"Restaurants"
        03/14/2025,03/14/2025,"BLUEWREN",1200.00,"Travel/ Entertainment"
        """,
        "USD",
        [],
    ),
    "apple card": (
        """
        Transaction Date,Clearing Date,Description,Merchant,Category,Type,Amount (USD),Purchased By
        03/14/2025,03/15/2025,"BLUEWREN 22","Bluewren","Other","Purchase","1200.00","A B"
        03/05/2025,03/06/2025,"TIN KETTLE 9","Tin Kettle","Other","Purchase","4.50","A B"
        03/03/2025,03/03/2025,"ACH DEPOSIT INTERNET TRANSFER FROM ACCOUNT ENDING IN 1234","Ach Deposit","Payment","Payment","-2000.00","A B"
        """,
        "USD",
        [],
    ),
    "unsigned with a type": (
        """
        Account Number,Transaction Description,Transaction Date,Transaction Type,Transaction Amount,Balance
        4410,Withdrawal to LOFTS,03/14/25,Debit,1200,795.5
        4410,TIN KETTLE,03/05/25,Debit,4.5,1995.5
        4410,Deposit from ACME,03/03/25,Credit,2000,2000
        """,
        "USD",
        [],
    ),
    "unsigned with a balance": (
        """
        Date,Description,Amount,Balance
        2025-03-03,Salary,2000.00,2100.00
        2025-03-05,Aaa,4.50,2095.50
        2025-03-14,Bbb,1200.00,895.50
        """,
        "USD",
        [],
    ),
    "a dated total": (
        """
        Date,Description,Amount
        2025-03-03,Pay,2000.00
        2025-03-05,Total,-4.50
        2025-03-06,PENDING: Shop,-9.00
        2025-03-14,Rent,"(1,200.00)"
        2025-03-31,Total,795.50
        """,
        "USD",
        ["pending", "a total or a balance"],
    ),
    "marked credits": (
        """
        Date,Narrative,Amount
        03 Mar 2025,Aaa,"£2,000.00 CR"
        05 Mar 2025,Bbb,£4.50
        14 Mar 2025,Ccc,"£1,200.00"
        """,
        "GBP",
        [],
    ),
    "nationwide": (
        """
        "Account Name:","FlexDirect ****12345"
        "Account Balance:","£795.50"

        "Date","Transaction type","Description","Paid out","Paid in","Balance"
        "03 Mar 2025","Bank credit","ACME","","£2000.00","£2000.00"
        "05 Mar 2025","Visa purchase","TIN KETTLE","£4.50","","£1995.50"
        "14 Mar 2025","Standing order","LETTINGS","£1200.00","","£795.50"
        """,
        "GBP",
        ["outside the table of records"],
    ),
    "natwest": (
        """
        Date, Type, Description, Value, Balance, Account Name, Account Number

        03/03/2025,BAC,"'ACME",2000.00,2000.00,"'Current","'600000-12345678",
        05/03/2025,POS,"'TIN KETTLE",-4.50,1995.50,"'Current","'600000-12345678",
        14/03/2025,S/O,"'LETTINGS",-1200.00,795.50,"'Current","'600000-12345678",
        """,
        "GBP",
        [],
    ),
    "no header, debit and credit": (
        """
        03/03/2025,ACME PAY,,2000.00,2100.00
        03/05/2025,TIN KETTLE,4.50,,2095.50
        03/14/2025,LOFTS,1200.00,,895.50
        """,
        "USD",
        [],
    ),
    "dkb": (
        """
        "Girokonto";"DE00120300000000004711"

        "Kontostand vom 31.03.2025:";"795,50 €"
        ""
        "Buchungsdatum";"Wertstellung";"Status";"Zahlungspflichtige*r";"Zahlungsempfänger*in";"Verwendungszweck";"Umsatztyp";"IBAN";"Betrag (€)";"Gläubiger-ID"
        "15.03.25";"";"Vorgemerkt";"Ich";"Laden";"";"Ausgang";"DE01";"-9";""
        "14.03.25";"14.03.25";"Gebucht";"Ich";"Wohnbau";"Miete";"Ausgang";"DE02";"-1.200";""
        "05.03.25";"05.03.25";"Gebucht";"Ich";"Bäckerei";"";"Ausgang";"DE03";"-4,5";""
        "03.03.25";"03.03.25";"Gebucht";"Acme";"Ich";"Gehalt";"Eingang";"DE04";"2.000";""
        """,
        "EUR",
        ["outside the table of records", "pending"],
    ),
    "sparkasse": (
        """
        "Auftragskonto";"Buchungstag";"Valutadatum";"Buchungstext";"Verwendungszweck";"Lastschrift Ursprungsbetrag";"Beguenstigter/Zahlungspflichtiger";"Kontonummer/IBAN";"Betrag";"Waehrung";"Info"
        "DE00111100001234";"15.03.25";"15.03.25";"KARTENZAHLUNG";"";"";"Laden";"DE01";"-9,00";"EUR";"Umsatz vorgemerkt"
        "DE00111100001234";"14.03.25";"14.03.25";"DAUERAUFTRAG";"Miete";"";"Wohnbau";"DE02";"-1200,00";"EUR";"Umsatz gebucht"
        "DE00111100001234";"05.03.25";"05.03.25";"KARTENZAHLUNG";"";"";"Bäckerei";"DE03";"-4,50";"EUR";"Umsatz gebucht"
        "DE00111100001234";"03.03.25";"03.03.25";"LOHN GEHALT";"März";"";"Acme";"DE04";"2000,00";"EUR";"Umsatz gebucht"
        """,
        "EUR",
        ["pending"],
    ),
    "soll und haben": (
        """
        Buchungstag;Valuta;Empfänger;Verwendungszweck;Währung;Umsatz;
        14.03.2025;14.03.2025;Wohnbau;Miete;EUR;1.200,00;S
        05.03.2025;05.03.2025;Bäckerei;;EUR;4,50;S
        03.03.2025;03.03.2025;Acme;Gehalt;EUR;2.000,00;H

        01.03.2025;;;Anfangssaldo;EUR;100,00;H
        """,
        "EUR",
        ["a total or a balance"],
    ),
    "crédit agricole": (
        """
        Téléchargement du 31/03/2025;
        Solde au 31/03/2025 795,50 €

        Date;Libellé;Débit euros;Crédit euros;
        14/03/2025;"PRELEVEMENT
        LOYER";1 200,00;;
        05/03/2025;"CARTE X1234 TOTAL ÉNERGIES";4,50;;
        03/03/2025;VIREMENT SALAIRE;;2 000,00;
        """,
        "EUR",
        [],
    ),
    "boursobank": (
        """
        dateOp;dateVal;label;category;categoryParent;supplierFound;amount;comment;accountNum;accountLabel;accountbalance
        2025-03-14;2025-03-14;"VIR LOYER";"Loyers";"Logement";;"-1 200,00";;00040001234;Compte;795.5
        2025-03-05;2025-03-05;"CARTE CAFÉ";"Restaurants";"Loisirs";;-4,50;;00040001234;Compte;795.5
        2025-03-03;2025-03-03;"VIR SALAIRE";"Salaire";"Revenus";;"2 000,00";;00040001234;Compte;795.5
        """,
        "EUR",
        [],
    ),
    "spanish": (
        """
        Últimos movimientos
        F.Valor;Fecha;Concepto;Movimiento;Importe;Divisa;Disponible;Divisa
        14/03/2025;14/03/2025;Alquiler;Transferencia;-1.200,00;EUR;795,50;EUR
        05/03/2025;05/03/2025;Cafetería;Pago con tarjeta;-4,50;EUR;1.995,50;EUR
        03/03/2025;03/03/2025;Nómina;Abono;2.000,00;EUR;2.000,00;EUR
        """,
        "EUR",
        [],
    ),
    "ing netherlands": (
        """
        "Datum";"Naam / Omschrijving";"Rekening";"Tegenrekening";"Code";"Af Bij";"Bedrag (EUR)";"Mutatiesoort";"Mededelingen";"Saldo na mutatie";"Tag"
        "20250314";"Woning BV";"NL00INGB0001234567";"NL01";"IC";"Af";"1200,00";"Incasso";"Huur";"795,50";""
        "20250305";"Koffie";"NL00INGB0001234567";"";"BA";"Af";"4,50";"Betaalautomaat";"Pas 001";"1995,50";""
        "20250303";"Acme";"NL00INGB0001234567";"NL02";"OV";"Bij";"2000,00";"Overschrijving";"Salaris";"2000,00";""
        """,
        "EUR",
        [],
    ),
    "abn amro": (
        "123456789\tEUR\t20250303\t100,00\t2100,00\t20250303\t2000,00\tSEPA Salaris Acme\n"
        "123456789\tEUR\t20250305\t2100,00\t2095,50\t20250305\t-4,50\tBEA Koffie\n"
        "123456789\tEUR\t20250314\t2095,50\t895,50\t20250314\t-1200,00\tSEPA Huur\n",
        "EUR",
        [],
    ),
    "an unknown language": (
        """
        Kirjauspäivä;Saaja;Määrä;Viite
        3.3.2025;Acme Oy;+2 000,00 €;1001
        5.3.2025;Kahvila;-4,50 €;1002
        14.3.2025;Vuokra;-1 200,00 €;1003
        """,
        "EUR",
        [],
    ),
    "typed": (
        """
        My budget

        When|What|Income|Expenses
        March 3, 2025|Pay|$2,000|
        March 5, 2025|Coffee||$4.50
        March 14, 2025|Rent||$1,200
        |Total|$2,000|$1,204.50
        """,
        "USD",
        ["a total or a balance"],
    ),
}


@pytest.mark.parametrize("bank", BANKS)
async def test_a_banks_layout_is_read_by_its_meaning(load, bank):
    text, currency, reasons = BANKS[bank]
    result, _ = await load("budget", text)
    assert [(row.date, row.amount, row.currency) for row in await ledger.transactions()] == [
        (date(2025, 3, 3), 2000, currency),
        (date(2025, 3, 5), Decimal("-4.50"), currency),
        (date(2025, 3, 14), -1200, currency),
    ]
    assert [row.reason for row in result.set_aside] == reasons
    assert len(result.accounts) == 1


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize(
    ("bank", "word"), [("sparkasse", "Bäckerei"), ("spanish", "Cafetería"), ("crédit agricole", "ÉNERGIES")]
)
async def test_any_usual_encoding_keeps_the_text(load, bank, word, encoding):
    await load("budget", BANKS[bank][0], saved_as=encoding)
    assert word in (await ledger.transactions())[1].description


@pytest.mark.parametrize(
    "text",
    [
        """
        日付,摘要,摘要内容,支払い金額,預かり金額,差引残高
        2025/3/3,給料,カ）アクメ,,"300,000","300,000"
        2025/3/14,振込,ヤチン,"85,000",,"215,000"
        """,
        """
        取引日,入出金(円),取引後残高(円),入出金内容
        20250303,300000,300000,給与
        20250314,-85000,215000,家賃
        """,
        """
        年月日,お引出し,お預入れ,お取り扱い内容,残高
        R07.03.03,,300000,給料振込,300000
        R07.03.14,85000,,ﾔﾁﾝ,215000
        """,
    ],
)
async def test_a_japanese_bank_is_in_yen(load, text):
    _, state = await load("budget", text, saved_as="cp932")
    assert (state["money_in"], state["money_out"], state["currency"]) == ("300000.00", "85000.00", "JPY")
    assert (state["first_date"], state["last_date"]) == ("2025-03-03", "2025-03-14")


async def test_the_other_party_is_the_payer_of_money_coming_in(load):
    await load("budget", BANKS["dkb"][0])
    assert [row.description for row in await ledger.transactions()] == ["Acme - Gehalt", "Bäckerei", "Wohnbau - Miete"]


async def test_the_running_balance_gives_the_accounts_cash(load):
    await load("budget", BANKS["ing netherlands"][0])
    assert [(cash.amount, cash.as_of) for cash in await ledger.cash()] == [(Decimal("795.50"), date(2025, 3, 14))]


async def test_currencies_are_never_added_together(load):
    _, state = await load(
        "budget",
        """
        Date,Description,Amount,Currency
        2025-03-03,Aaa,-1.00,EUR
        2025-03-04,Bbb,-2.00,EUR
        2025-03-05,Ccc,-500,JPY
        """,
    )
    assert (state["currency"], state["money_out"], state["by_currency"]["JPY"]["money_out"]) == (
        "EUR",
        "3.00",
        "500.00",
    )


@pytest.mark.parametrize("row", ["Baker;17.03.2025;14.03.2025;-4,50;EUR", "Baker;14.03.2025;17.03.2025;-4,50;EUR"])
async def test_of_two_dates_with_no_names_the_earlier_is_the_purchases(load, row):
    assert (await load("budget", row))[1]["first_date"] == "2025-03-14"
