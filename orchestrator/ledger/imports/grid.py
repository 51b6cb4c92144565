"""A file's bytes as rows of clean text cells, from delimited text or a workbook."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice

import chardet

from advisor_core.messages import Message
from orchestrator.ledger.imports import dates, numbers, vocabulary
from orchestrator.ledger.imports.options import Refused, control

MAX_BYTES = 100 * 1000 * 1000
MAX_UNPACKED_BYTES = 3 * MAX_BYTES
"""A workbook is compressed, and XML is wordier than CSV."""
MAX_PACKING = 100
"""Real sheets shrink 10 to 30 times. A small workbook is let off, since it is soon read however it was packed."""
SMALL_UNPACKED_BYTES = 10 * 1000 * 1000
LAST_ROW = 1_048_576
"""Of a sheet in Excel."""
MAX_COLUMNS = 256
LONGEST_CELL = 1000
"""Characters that are read of a cell. Less than this is ever kept, and searching a long one takes quadratic time."""
SEPARATORS = (",", ";", "\t", "|")
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp932", "gb18030", "cp949")
"""What banks export. Offered every code page, the detector mistakes a short Western file for a rarer one."""

MOSTLY_PADDED = 0.9
"""Of a file's separators. Some are written with a mark on each side, as `~|~`."""

_PADDING = "~^"
_SNIFFED_ROWS = 200
_BYTES_A_CELL = 5  # what a cell or a row counts for beside its text, since an empty one takes time too
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


@dataclass(slots=True)
class Row:
    """A row that is not empty, and the line that it starts on."""

    line: int
    cells: list[str]

    def cell(self, index: int | None) -> str:
        """The cell in a column, which may be missing."""
        return self.cells[index] if index is not None and index < len(self.cells) else ""

    @property
    def text(self) -> str:
        """The cells that hold something, on one line."""
        return ", ".join(filter(None, self.cells))


@dataclass
class Sheet:
    """A text file, or one named sheet of a workbook."""

    rows: list[Row]
    name: str = ""
    separator: str = ""

    def where(self, row: Row) -> str:
        """How to find a row."""
        return f"sheet {self.name}, row {row.line}" if self.name else f"line {row.line}"


def check_size(size: int) -> None:
    """Refuse a file for its size alone, before any of it is read."""
    if size > MAX_BYTES:
        raise Refused(f"the file is over the limit of {MAX_BYTES // 10**6} MB. Export a shorter period.")


def is_workbook(data: bytes) -> bool:
    """Whether the bytes are an Excel workbook, whatever its name."""
    if data.startswith(b"%PDF"):
        raise Refused("this is a PDF. Download or save it as CSV, xlsx or OFX.")
    return data.startswith((b"PK\x03\x04", _OLD_EXCEL))


def decode(data: bytes, encoding: str | None) -> str:
    """The text of a file."""
    encoding = (
        encoding
        or chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=ENCODINGS, compat_names=False)["encoding"]
    )
    if not encoding:
        problem = "this is not text. Give a CSV, xlsx or OFX file, or name its encoding with {option}."
        raise Refused(Message(problem, option=control("encoding")), "encoding")
    return data.decode(encoding, errors="replace")


def clean(cell: str) -> str:
    """Text on one line, in one Unicode form, without what cannot be seen."""
    if not (cell.isascii() and cell.isprintable()):
        cell = _INVISIBLE.sub("", unicodedata.normalize("NFKC", cell))
    if cell.startswith('="') and cell.endswith('"'):  # how exports stop Excel from reformatting a value
        cell = cell[2:-1]
    return " ".join(cell.split())


def from_text(text: str) -> Sheet:
    """The rows of delimited text. The separator is the one that leaves the most dates, numbers and column names."""
    text = text.removeprefix("\ufeff")
    start = text[: _SNIFFED_ROWS * 1000]
    separator = max(SEPARATORS, key=lambda candidate: _sense(start, candidate))
    for padded in (f"{mark}{separator}{mark}" for mark in _PADDING):
        if start.count(padded) > start.count(separator) * MOSTLY_PADDED:
            text = text.replace(padded, separator)
    return _shortened(_unpacked(Sheet(list(_rows(text, separator)), separator=separator)))


def from_workbook(data: bytes) -> list[Sheet]:
    """The rows of each visible sheet."""
    if data.startswith(_OLD_EXCEL):
        return _from_old_workbook(data)
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
        if unpacked > min(max(MAX_PACKING * len(data), SMALL_UNPACKED_BYTES), MAX_UNPACKED_BYTES):
            raise _too_much()
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets, size = [], 0
        for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
            sheet.reset_dimensions()  # some banks' files declare the wrong size
            sheets.append(found := Sheet([], clean(sheet.title)))
            # A few bytes can stand for a great deal: openpyxl fills in skipped rows and cells, and repeats shared text.
            for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
                if line > LAST_ROW:
                    problem = f"sheet {found.name} goes past row {LAST_ROW:,}, a spreadsheet's last. Save it as CSV."
                    raise Refused(problem, located=True)
                size += _BYTES_A_CELL
                if values:
                    cells = list(map(_cell, values[:MAX_COLUMNS]))
                    size += _BYTES_A_CELL * len(values) + sum(map(len, cells))
                    if any(cells):
                        found.rows.append(Row(line, cells))
                if size > MAX_BYTES:
                    raise _too_much()
    except Refused:
        raise
    except Exception as error:  # a damaged file fails in zipfile, in the XML parser or anywhere in openpyxl
        raise Refused("this is not an xlsx workbook that can be opened. Save it again as xlsx or CSV.") from error
    return [_shortened(_unpacked(sheet)) for sheet in sheets]


def _too_much() -> Refused:
    return Refused("the workbook unpacks to more than can be read safely. Export a shorter period.")


def _shortened(sheet: Sheet) -> Sheet:
    for cells in (row.cells for row in sheet.rows):
        if len("".join(cells)) > LONGEST_CELL:
            cells[:] = [cell[:LONGEST_CELL] if len(cell) > LONGEST_CELL else cell for cell in cells]
    return sheet


def _from_old_workbook(data: bytes) -> list[Sheet]:
    """The format holds 65,536 rows of 256 cells, which bounds the work."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    sheets = []
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in (each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible):
            lines = enumerate(book.get_sheet_by_name(name).to_python(skip_empty_area=False), 1)
            rows = [Row(line, cells) for line, values in lines if any(cells := list(map(_cell, values)))]
            sheets.append(_shortened(_unpacked(Sheet(rows, clean(name)))))
    except CalamineError:
        raise Refused("this workbook is damaged or password-protected. Save it as xlsx or CSV.") from None
    return sheets


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, date):
        return (value.date() if isinstance(value, datetime) else value).isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool):
        return numbers.Native(f"{value:.15g}")  # the digits that a spreadsheet keeps; the rest is binary noise
    return clean(str(value))


def _unpacked(sheet: Sheet) -> Sheet:
    """A spreadsheet that expects another separator puts each whole line in its first cell."""
    if not sheet.rows or any(any(row.cells[1:]) for row in sheet.rows):
        return sheet
    text = "\n".join(row.cells[0] for row in sheet.rows)
    separator = max(SEPARATORS, key=text.count)
    rows = [Row(sheet.rows[row.line - 1].line, row.cells) for row in _rows(text, separator)]
    return Sheet(rows, sheet.name, separator)


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise _open_quote(line) from None


def _rows(text: str, separator: str) -> Iterator[Row]:
    for line, cells in _split(text, separator):
        whole = "".join(cells)
        if whole.isascii() and whole.isprintable() and "  " not in whole and '="' not in whole:
            cleaned = list(map(str.strip, cells[:MAX_COLUMNS]))  # all that `clean` would do to the usual row
        elif any("\n" in cell and _holds_a_record(cell, separator) for cell in cells):
            raise _open_quote(line)
        else:
            cleaned = list(map(clean, cells[:MAX_COLUMNS]))
        if any(cleaned):
            yield Row(line, cleaned)


def _open_quote(line: int) -> Refused:
    problem = "a quotation mark opens a cell that runs on into later rows. Close or remove it."
    return Refused(f"line {line}: {problem}", located=True)


def _holds_a_record(cell: str, separator: str) -> bool:
    for line in cell.split("\n")[1:]:
        parts = [part.strip(' "') for part in line.split(separator)]
        if any(map(dates.readings, parts)) and any(map(numbers.parse, parts)):
            return True
    return False


def _sense(text: str, separator: str) -> int:
    try:
        rows = [cells for _, cells in islice(_split(text, separator), _SNIFFED_ROWS) if len(cells) > 1]
    except Refused:
        return 0
    cells = [clean(cell) for row in rows for cell in row[:MAX_COLUMNS]]
    # Cutting "1,50;2,50" at its commas also leaves numbers, so a number counts for less.
    return sum(3 if dates.readings(c) or vocabulary.meanings(c) else bool(numbers.parse(c)) for c in cells)
