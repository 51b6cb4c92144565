"""What cannot be read safely is refused whole, with the cause and the way out."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator import ledger
from orchestrator.ledger import imports
from orchestrator.ledger.imports import files
from orchestrator.ledger.imports.reading import Reading
from tests.imports.test_banks import BANKS
from tests.imports.test_brokers import BROKERS
from tests.imports.test_formats import BANK_OFX, BROKER_OFX

HEADER = "Date,Description,Amount\n"
GOOD = HEADER + "2025-03-01,Aaa,-1.00\n2025-03-02,Bbb,-2.00\n"
AMBIGUOUS = HEADER + "01/02/2025,Aaa,-1.00\n02/03/2025,Bbb,-2.00\n"
UNKNOWN = "Kiedy;Co;Ile;Razem\n2025-03-01;Aaa;-1,50;7,25\n2025-03-02;Bbb;-2,50;9,75\n"


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("budget", AMBIGUOUS, r"line 2: 01/02/2025 could be.*day and month.*\n.*--dates dmy or --dates mdy"),
        ("budget", HEADER + "25/03/07,Aaa,-1.00\n25/03/14,Bbb,-2.00\n", "--dates dmy or --dates ymd"),
        ("budget", HEADER + "13/02/2025,A,-1.00\n14/02/2025,B,-1.00\n02/15/2025,C,-2.00\n", "line 4: 02/15/2025"),
        ("budget", GOOD + "2025-02-30,Ccc,-3.00\n", "line 4: '2025-02-30' is not a date"),
        ("budget", GOOD + "2025-13-01,Total Wine,-3.00\n", "line 4: '2025-13-01' is not a date"),
        ("budget", GOOD + ",Ccc,-3.00\n", "line 4: the date is missing"),
        ("budget", GOOD + "someday,Ccc,oops\n2025-03-04,Ddd,#REF!\n", "line 5: '#REF!' under Amount is not a number"),
        ("budget", GOOD + "2025-03-03,Ccc,NaN\n", "line 4"),
        ("budget", GOOD + "2025-03-03,Ccc,1e99\n", "line 4"),
        ("budget", GOOD + "2025-03-03,Rent,-1,200.00\n", "line 4: the row has more cells"),
        ("budget", HEADER + "2025-03-03,Aaa,-4,50\n2025-03-04,Bbb,-7,25\n", "line 2: the row has more cells"),
        ("budget", GOOD + '2025-03-03,"Ccc,-3.00\n2025-03-04,Ddd,-4.00\n', "line 4: a quotation mark"),
        ("budget", "Date;Description;Amount\n2025-03-01;Aaa;-1.200\n", "--decimal point or --decimal comma"),
        ("budget", HEADER + "2025-03-01,Aaa,1.00\n2025-03-02,Bbb,2.00\n", "--spending positive"),
        ("budget", HEADER + "2025-03-01,Salary,900\n2025-03-02,Rent,500\n", "--spending positive"),
        ("budget", HEADER + "2025-03-01,Aaa,1\n2025-03-02,Bbb,2\n2025-03-03,Payment,-3\n", "--spending positive"),
        ("budget", UNKNOWN, "3 Ile; 4 Razem.*\n.*--column"),
        ("budget", HEADER, "no records"),
        ("budget", "", "empty"),
        ("budget", b"%PDF-1.7 ...", "a PDF"),
        ("budget", b"PK\x03\x04 damaged", "not an xlsx workbook"),
        ("budget", bytes(range(256)), "not text"),
        ("budget", "Dear customer,\nthank you.\n", "no table"),
        ("budget", BANK_OFX[:-40], "cut short"),
        ("budget", BROKER_OFX, "advisor portfolio import"),
        ("budget", BROKERS["revolut"][0], "advisor portfolio import"),
        (
            "budget",
            "Symbol,Quantity,Price,Value,Cost\nCASH,,,9,\nVTI,3,2,6,5\nBND,1,2,2,2\n",
            "advisor portfolio import",
        ),
        ("portfolio", GOOD, "advisor budget import"),
        ("portfolio", "Ticker,Shares,Price\nVTI,,300\n", "line 2: VTI has no quantity"),
        ("portfolio", "Ticker,Shares\nVTI,3\nBND,many\n", "line 3: 'many' under Shares is not a number"),
        ("portfolio", "Ticker,Shares\nVTI,3\nBND,\n", "line 3: BND has no quantity"),
        ("portfolio", "Action,Ticker,Shares\nBuy,VTI,3\nSell,VTI,1\n", "line 3: this is a sale"),
        ("portfolio", "Date,Action,Ticker,Shares,Price\n2025-03-01,Swap,VTI,3,300\n", "'Swap' does not say"),
        ("portfolio", "Date,Action,Ticker,Shares,Price\n2025-03-01,,VTI,3,300\n", "line 2: the row does not say"),
        ("portfolio", "Ticker;Shares\nVTI;1.200\n", "--decimal"),
        ("portfolio", "Ticker,Shares,Cost,Currency\nSAP.DE,3,700,EURR\n", "line 2: 'EURR' under Currency is not"),
        ("budget", "Date,Description,Amount,Currency\n2025-03-01,Aaa,-0.50,BTC\n", "'BTC' under Currency is not"),
    ],
)
async def test_a_file_that_cannot_be_read_safely_changes_nothing(load, kind, content, message):
    with pytest.raises(imports.Refused, match=message) as refusal:
        await load(kind, content)
    assert str(refusal.value).startswith("file.csv")
    assert str(refusal.value).endswith("Nothing was imported.")
    assert await ledger.past_imports() == await ledger.accounts() == []


@pytest.mark.parametrize(("order", "first"), [("dmy", "2025-02-01"), ("mdy", "2025-01-02")])
async def test_the_named_flag_settles_day_and_month(load, order, first):
    _, state = await load("budget", AMBIGUOUS, dates=order)
    assert state["first_date"] == first


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Period: 01/02/2025 to 31/03/2025\n" + AMBIGUOUS, "other dates"),
        (AMBIGUOUS.replace("/", "."), "dots"),
        (AMBIGUOUS.replace("Description,Amount", "Libellé,Montant"), "language"),
        (HEADER + "".join(f"{day}/2025,Aaa,-1\n" for day in ("01/02", "09/02", "11/02", "02/03", "05/03")), "in order"),
        ("Date,Post Date,Description,Amount\n01/02/2025,03/02/2025,Aaa,-1\n", "together"),
    ],
)
async def test_a_date_order_that_was_inferred_is_said(load, text, reason):
    result, state = await load("budget", text, currency="EUR")
    assert state["first_date"] == "2025-02-01"
    assert any("day first" in note and reason in note for note in result.notes)


async def test_flags_settle_the_sign_and_the_decimal_mark(load):
    _, state = await load("budget", "Date;Text;Amount\n2025-03-01;Aaa;1.200\n", spending="positive", decimal="comma")
    assert state["money_out"] == "1200.00"


async def test_named_columns_are_remembered_for_the_layout(load):
    await load("budget", UNKNOWN, columns={"Kiedy": "date", "2": "description", "ile": "amount"}, currency="PLN")
    result, state = await load("budget", "Razem;Ile;Co;Kiedy\n1,25;-10,00;Ccc;2025-04-01\n")
    assert (state["transactions"], state["money_out"]) == (3, "14.00")
    assert any("earlier file" in note for note in result.notes)


async def test_a_column_that_does_not_exist_is_named(load):
    with pytest.raises(imports.Refused, match="no column 'Sum'"):
        await load("budget", GOOD, columns={"Sum": "amount"})


async def test_a_column_number_is_refused_where_it_could_mean_two_tables(load):
    text = "Symbol,Shares,Price\nVTI,3,300\n\nDate,Action,Symbol,Shares\n2025-01-02,Buy,VTI,3\n"
    with pytest.raises(imports.Refused, match="several tables"):
        await load("portfolio", text, columns={"3": "unit_cost"})


async def test_a_preview_shows_the_columns_of_a_refused_file_and_saves_nothing():
    refused = await imports.preview("budget", UNKNOWN.encode(), "bank.csv")
    assert refused.option == "columns"
    assert [(c.name, c.role) for c in refused.tables[0].columns] == [
        ("Kiedy", "date"),
        ("Co", "description"),
        ("Ile", "ignore"),
        ("Razem", "ignore"),
    ]
    options = imports.Options(columns={"3": "amount"}, currency="PLN")
    corrected = await imports.preview("budget", UNKNOWN.encode(), "bank.csv", options)
    assert (corrected.refused, corrected.added, str(corrected.sample[0].amount)) == (None, 2, "-1.50")
    assert await ledger.past_imports() == []
    assert (await imports.preview("budget", UNKNOWN.encode(), "bank.csv")).refused


async def test_a_file_past_the_limit_is_refused_unread():
    with pytest.raises(imports.Refused, match="100 MB"):
        await imports.commit("budget", bytes(imports.MAX_BYTES + 1), "huge.csv")


FILES = [("budget", text) for text, *_ in BANKS.values()] + [("portfolio", text) for text, *_ in BROKERS.values()]


@settings(max_examples=400)
@given(
    st.sampled_from([*FILES, ("budget", BANK_OFX), ("portfolio", BROKER_OFX)]),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 40), st.text(',;"\n.-0e(<>/ X:²٣', max_size=4)), max_size=4),
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(file, edits):
    kind, text = file
    for place, length, inserted in edits:
        at = int(place * len(text))
        text = text[:at] + inserted + text[at + length :]
    reading = Reading("file.csv", imports.Options())
    try:
        statements = files.read(reading, kind, text.encode(), {})
    except imports.Refused:
        return
    assert statements or reading.set_aside
