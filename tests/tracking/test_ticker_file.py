import openpyxl
import pytest

from advisor_core.errors import BadInput
from orchestrator.tracking.ticker_file import read_tickers


@pytest.mark.parametrize(
    "content",
    [
        b"AAPL\nBRK B\n7203.T\n",
        b"\xef\xbb\xbf# mine\r\nAAPL  # phones\r\n\r\nBRK B, 7203.T",
        "AAPL\r\nBRK B\r\n7203.T".encode("utf-16"),
        b"#,Ticker\n1,AAPL\n2,BRK B\n3,7203.T\n",
        b'Note,Ticker\n"the #1 pick",AAPL\nmy #2,BRK B\n,7203.T\n',
        b"Symbol\nAAPL  # phones\n# sold\nBRK B**\n7203.T\nCash\n--\nn/a\n```",
        b"My list\n\nName;Symbol;Shares\nApple;AAPL;1,5\nBerkshire;BRK B;2\nToyota;7203.T;3\n;Total;6,5\n",
    ],
)
def test_a_list_is_read_as_people_save_it(tmp_path, content):
    (tmp_path / "list").write_bytes(content)
    assert read_tickers(tmp_path / "list") == ["AAPL", "BRK B", "7203.T"]


def test_a_workbook_is_read(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Name", "Ticker"], ["Apple", "AAPL"]):
        book.active.append(row)
    book.save(tmp_path / "list.xlsx")
    assert read_tickers(tmp_path / "list.xlsx") == ["AAPL"]


@pytest.mark.parametrize(
    ("content", "read"),
    [
        ("JPM BAC C WFC", ["JPM", "BAC", "C", "WFC"]),
        ("Bank of America\naapl $msft", ["Bank of America", "aapl", "$msft"]),
        ("###Tech,NASDAQ:AAPL,###Big oil,LSE:BP", ["NASDAQ:AAPL", "LSE:BP"]),
    ],
)
def test_a_line_holds_several_tickers_or_one_name(tmp_path, content, read):
    (tmp_path / "list").write_text(content)
    assert read_tickers(tmp_path / "list") == read


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no tickers"),
        (b"AAPL\nwhat (else)?", "line 2"),
        (b"AAPL\n???", "line 2"),
        (b"AAPL,10\nMSFT,20", "heading Ticker"),
        (b"Code,Name\nAAPL,Apple", "heading Ticker"),
        (bytes(range(256)), "UTF-8"),
    ],
)
def test_what_is_not_a_list_is_refused_with_the_fix(tmp_path, content, message):
    (tmp_path / "list").write_bytes(content)
    with pytest.raises(BadInput, match=message):
        read_tickers(tmp_path / "list")
