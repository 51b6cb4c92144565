"""Tickers from a file: a plain list, or a table with a column of them."""

import re
from pathlib import Path

from advisor_core.errors import BadInput
from advisor_core.market.tickers import is_symbol, normalize
from orchestrator.ledger.imports import grid

_HEADING = re.compile(r"(?:stock |yahoo )?(?:ticker|symbol)s?(?: symbol)?:?", re.IGNORECASE)
_COMMENT_LINE = re.compile(r"(?m)^\ufeff?[ \t]*#(?![,;\t|]).*$")
"""A lone # before a separator heads a column of row numbers."""
_SECTION = re.compile(r"###[^\s,][^,\n]*,")
"""TradingView exports a list on one line, with its section names among the tickers."""
_SHARE_CLASS = re.compile(r"[A-Z]+ [A-C]", re.IGNORECASE)
_NAME = re.compile(r"[A-Z][a-z]")
_NOT_A_HOLDING = re.compile(r"(?i:(?:account |grand )?total|pending activity|n/a):?|Cash|\W*")
"""CASH in capitals is a bank's ticker."""


def read_tickers(path: Path) -> list[str]:
    """The tickers or companies' names, in order. In a text file, # starts a comment."""
    try:
        grid.check_size(path.stat().st_size)
        rows = _rows(path.read_bytes())
        tickers = _in_a_column(rows)
        if tickers is None:
            tickers = [ticker for row in rows for ticker in _on_a_line(row)]
    except OSError as error:
        raise BadInput(f"{path} cannot be read ({error.strerror}). Check the name.") from None
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    if not tickers:
        raise BadInput(f"{path} holds no tickers. Put one on each line, or under a heading named Ticker or Symbol.")
    return tickers


def _rows(data: bytes) -> list[grid.Row]:
    if grid.is_workbook(data):
        return [row for sheet in grid.from_workbook(data)[:1] for row in sheet.rows]
    try:
        text = grid.decode(data, None) if data.strip() else ""
    except BadInput:  # its advice is for the import commands
        raise BadInput("this is not plain text. Save it as UTF-8 text, CSV or xlsx.") from None
    return grid.from_text(_COMMENT_LINE.sub("", _SECTION.sub("", text))).rows


def _without_comment(text: str) -> str:
    return re.split(r"(?:^|\s)#", text)[0].strip()


def _in_a_column(rows: list[grid.Row]) -> list[str] | None:
    """What stands under a heading for tickers, if there is one, less a broker's totals and footers."""
    for at, row in enumerate(rows):
        for column in (number for number, cell in enumerate(row.cells) if _HEADING.fullmatch(cell)):
            cells = (_without_comment(below.cell(column)).rstrip("*") for below in rows[at + 1 :])
            return [
                c for c in cells if len(c.split()) <= 2 and not (_NOT_A_HOLDING.fullmatch(c) or _HEADING.fullmatch(c))
            ]
    return None


def _on_a_line(row: grid.Row) -> list[str]:
    """Any number of tickers, or one company's name, whose words must not each pass for a ticker."""
    line = _without_comment(row.text)
    cells = [cell for part in re.split("[,;|]", line) if (cell := part.strip())]
    if len(cells) == 1 and _NAME.search(line):
        return cells
    words = [word for cell in cells for word in ([cell] if _SHARE_CLASS.fullmatch(cell) else cell.split())]
    if _NAME.search(line) or not all(map(_is_ticker, words)):
        raise BadInput(
            f"line {row.line}, {line[:60]!r}, is not a list of tickers. "
            "Start the line with #, or give the tickers' column the heading Ticker."
        )
    return words


def _is_ticker(word: str) -> bool:
    """A bare number is a quantity or a row's number: Yahoo's numeric tickers all name their exchange."""
    return any(map(str.isalpha, word)) and is_symbol(normalize(word))
