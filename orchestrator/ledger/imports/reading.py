"""One file being read: its conventions for dates and numbers, and the record of what was left out and assumed."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import groupby
from operator import methodcaller

from advisor_core.messages import ByScreen, Message, composite, sentences
from orchestrator.ledger.categories import Parts
from orchestrator.ledger.imports import columns, dates, numbers, vocabulary, wording
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import (
    DateOrder,
    DecimalMark,
    Options,
    Query,
    Refused,
    Role,
    changes_that,
    control,
    run_again,
)
from orchestrator.ledger.imports.results import SetAside
from orchestrator.ledger.imports.securities import EXCHANGES
from orchestrator.ledger.imports.tables import SAMPLE, Table, has_figures
from orchestrator.ledger.log import Edit
from orchestrator.ledger.records import ZERO

QUOTED = 120
"""Characters of a row or a cell that a message repeats."""
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
MOST_QUESTIONS = 12
"""At once. A file with more unknown words probably has a column in the wrong role."""
FIRST_YEAR_OF_COINS = 2011
"""When the oldest of today's exchanges opened."""
_STATUSES = {"count": "These took place", "ignore": "Leave these rows out"}
_YEAR_FIRST = ("ja", "zh", "ko", "hu")
_SORT_CODE = re.compile(r"(?:\d\d-\d\d-\d\d |\d{6}-)\d{8}")
"""With its account's number, as British banks write them."""
_US_TIME = re.compile(r"(?:^|\d |M )[EP][DS]T$")
_NOT_OF_DATES = re.compile(r"(?i)(?:account|sort ?code)(?: n\w+)?$")
_DAY_FIRST = {"GBP", "CHF", "AUD", "NZD", "INR", "SGD"}
"""Currencies of countries whose files are in English, and put the day first."""
_SHORT = 16
"""A longer cell is a description, which may name any currency."""
_TICKER = re.compile(r"[A-Z]{1,5}(?:[./-][A-Z]{1,2})?")
_GROUP_OF_DIGITS = re.compile(r"\d{2,3}(\.\d+)?\)?")


@dataclass
class Reading:
    """What is known of a file so far."""

    file_name: str
    options: Options
    unattended: bool = False
    """Whether a script is importing it, so that nobody can be asked."""
    tables: list[Table] = field(default_factory=list)
    margins: list[Row] = field(default_factory=list)
    """Titles, summaries and footers, which may tell the account, the date and the currency."""
    set_aside: list[SetAside] = field(default_factory=list)
    text_lines: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    questions: dict[str, tuple[str, Query]] = field(default_factory=dict)
    """Those still open, by their keys, each with its words in a refusal."""
    edits: list[Edit] = field(default_factory=list)
    """The categories, limits and rules that our own export carries."""
    chosen: list[dict[int, Parts]] = field(default_factory=list)
    """For each of its statements, the categories that were chosen for single transactions, by their places."""
    layout: str = ""
    """Under which answers are remembered, for a format that has no tables."""
    _days: dict[str, date | None] = field(default_factory=dict)

    def note(self, *parts: str | ByScreen) -> None:
        """Tell the user something, once."""
        if (said := sentences(*parts)) not in self.notes:
            self.notes.append(said)

    def leave(self, table: Table, row: Row, reason: str) -> None:
        """List a row as not imported."""
        self.set_aside.append(SetAside(where=table.sheet.where(row), reason=reason, text=row.text[:QUOTED]))

    def ask(self, where: str, key: str, text: str, choices: Mapping[str, str]) -> str | None:
        """The user's answer about a word. Until there is one, reading goes on, so that all is asked at once."""
        folded = vocabulary.fold(key) or key
        if (answer := self._answers.get(folded, "").lower()) in choices:
            return answer
        if folded not in self.questions:
            shown = composite(where[:1].upper() + where[1:], text)
            question = Query(option="answers", key=key, text=shown, choices=list(choices.items()))
            self.questions[folded] = composite(where, text), question
        return None

    def doubt(self, where: str, key: str, problem: str) -> None:
        """Ask about a file that contradicts itself. An answer is remembered, so `key` names this very discrepancy."""
        text = f"{problem} Correct the file, or say that its rows are right."
        if self.ask(where, key, text, {"keep": "The rows are right"}):
            self.note(composite(where, problem))

    def lacks_amount(self, table: Table, row: Row) -> None:
        """Ask about a row that says that money moved, and not how much."""
        if not table.literal:
            text = "the row has no amount. Fill it in, or leave it out."
            self.ask(table.sheet.where(row), "no amount", text, {"ignore": _STATUSES["ignore"]})

    @cached_property
    def _answers(self) -> dict[str, str]:
        return {vocabulary.fold(key) or key: value.strip() for key, value in self.options.answers.items()}

    def check_answered(self) -> None:
        """Refuse the file while a question is open."""
        if not (asked := list(self.questions.values())[:MOST_QUESTIONS]):
            return
        lines: list[str | ByScreen] = []
        for said, question in asked:
            first, *others = (value for value, _ in question.choices)
            flag = shlex.quote(f"{question.key}={first}") + f" (or {', '.join(others)})" * bool(others)
            lines += [said, ByScreen(f"Run again with --answer {flag}.", "")]
        raise Refused(sentences(*lines), "answers", located=True, questions=[question for _, question in asked])

    def refuse(self, table: Table, row: Row, problem: str, option: str | None = None) -> Refused:
        """The error for a row."""
        return Refused(composite(table.sheet.where(row), problem), option, located=True)

    def _contradicts(self, table: Table, row: Row, problem: str, option: str) -> Refused:
        said = Message("{problem}. Correct it, or change {option}.", problem=problem, option=control(option))
        return self.refuse(table, row, said, option)

    def _unsettled(self, table: Table, row: Row, problem: str, option: str, choices: dict[str, str]) -> Refused:
        said = Message("{problem}.\n{fix}.", problem=problem, fix=run_again(option, *choices))
        question = Query(option=option, text=f"{problem}. Which is it?", choices=list(choices.items()))
        return Refused(composite(table.sheet.where(row), said), option, located=True, questions=[question])

    def records(self, table: Table) -> Iterator[Row]:
        """The rows that have figures and moved money. The others are accounted for here."""
        usual = Counter(len(row.cells) for row in table.rows[:SAMPLE] if has_figures(row)).most_common(1)
        width = max(len(table.header), usual[0][0] if usual else 0)
        unsettled = vocabulary.phrases("unsettled")
        flags = [i for role in (Role.DIRECTION, Role.ACTION, Role.CATEGORY) for i in table.roles.get(role, ())]
        statuses = table.roles.get(Role.STATUS, [])
        telling = statuses + flags
        verdicts: dict[tuple[str, ...], str | None] = {}
        unknown = _unknown_statuses(table)
        doubtful, titled = vocabulary.phrases("doubtful"), _titled(table, table.lead[-1:])
        for row in table.rows:
            if not has_figures(row) and not _names_a_security(table, row):
                self.text_lines.append(table.sheet.where(row))
                titled = _titled(table, [row]) if row.text == row.cell(0) else titled
                continue
            if len(row.cells) > len(table.header):
                self._check_overflow(table, row, width)
            said = tuple(map(row.cell, telling))
            if said not in verdicts:
                found = [*map(unsettled.first, said[: len(statuses)]), *map(unsettled.whole, said[len(statuses) :])]
                verdicts[said] = next(filter(None, found), None)
                doubted = (word for word in said[len(statuses) :] if {*doubtful.all(word)} == {"doubtful"})
                if not verdicts[said] and not table.literal and (word := next(doubted, "")):
                    verdicts[said] = self._by_answer(table, row, word)
                elif not verdicts[said] and statuses and said[0] in unknown:
                    verdicts[said] = self._by_answer(table, row, said[0])
            if reason := verdicts[said] or titled:
                self.leave(table, row, reason)
            else:
                yield row

    def _by_answer(self, table: Table, row: Row, word: str) -> str:
        """Why a row is left out, if its status is not known and the user does not count it."""
        text = f"the status {word[:40]!r} does not say whether this took place."
        answer = self.ask(table.sheet.where(row), wording.key_of(word), text, _STATUSES)
        return "" if answer == "count" else "left out, as you answered"

    def day(self, table: Table, row: Row, index: int | None) -> date | None:
        """The date in a cell, or `None` if it has none."""
        cell = row.cell(index)
        if cell not in self._days:
            self._days[cell] = self._read_day(table, row, cell)
        return self._days[cell]

    def _read_day(self, table: Table, row: Row, cell: str) -> date | None:
        if not (found := dates.readings(cell)):
            return dates.from_serial(cell)
        if len(found) == len(dates.ORDERS) and len(set(found.values())) == 1:
            return found["dmy"]
        if self.date_order not in found:
            problem = f"{cell} is not a date with the {_ORDER_NAMES[self.date_order]}"
            raise self._contradicts(table, row, problem, "dates")
        return found[self.date_order]

    def undated(self, table: Table, row: Row) -> None:
        """Account for a row with no date. If it has an amount and is not a total, it is a mistake."""
        cell = row.cell(table.column(Role.DATE))
        moved = table.texts(row, Role.AMOUNT, Role.DEBIT, Role.CREDIT, Role.QUANTITY)
        looks_dated = cell[:1].isdigit()
        if reason := vocabulary.phrases("unsettled").first(cell):
            self.leave(table, row, reason)
        elif not looks_dated and is_summary(row):
            self.leave(table, row, "a total or a balance")
        elif not any(map(numbers.parse, moved)):
            self.leave(table, row, "not a record")
        else:
            problem = f"{cell[:QUOTED]!r} is not a date" if cell else "the date is missing"
            raise self.refuse(table, row, f"{problem}. Write it as 2025-03-31, or remove the row.")

    def figure(self, table: Table, row: Row, index: int | None) -> tuple[Decimal, numbers.Number] | None:
        """The number in a cell and how it was written, or `None` if the cell is blank."""
        if index is None or index >= len(row.cells) or not (cell := row.cells[index]):
            return None
        if not (number := numbers.parse(cell)):
            if numbers.is_blank(cell):
                return None
            problem = f"{cell[:QUOTED]!r} under {table.name(index)} is not a number. Correct it, or remove the row."
            raise self.refuse(table, row, problem)
        if number.comma is None and number.point is not None and self.options.decimal != "comma":
            return number.point, number  # as nearly every figure is
        if mark := number.mark:
            if self.options.decimal not in (None, mark):
                raise self._contradicts(table, row, f"{cell} has a decimal {mark}", "decimal")
        else:
            mark = "point" if number.point == number.comma else self._decimal_mark(table, row, index)
        return getattr(number, mark), number

    def number(self, table: Table, row: Row, *roles: Role) -> Decimal | None:
        """The number in the column with the first of these roles."""
        found = self.figure(table, row, table.column(*roles))
        return found[0] if found else None

    def currency(self, table: Table, row: Row, source: int | str | None) -> str | None:
        """The currency of an amount, from where `columns.currency_source` found it, if the row names one."""
        if not isinstance(source, int):
            return source
        if not numbers.may_be_currency(cell := row.cell(source)):
            problem = f"{cell[:QUOTED]!r} under {table.name(source)} is not a currency. Write a code such as USD or EUR"
            raise self.refuse(table, row, f"{problem}, or remove the row.")
        return numbers.currency_of(cell)

    def fees(self, table: Table, row: Row) -> Decimal:
        """The sum of a row's fees and commissions, whichever sign the file gives them."""
        total = ZERO
        for index in table.roles.get(Role.FEE, ()):
            if found := self.figure(table, row, index):
                total += abs(found[0])
        return total

    @cached_property
    def date_order(self) -> DateOrder:
        """The order of day and month, from the strongest evidence that there is."""
        if self.options.dates:
            return self.options.dates
        cells = [
            (table, row, cell)
            for table in self.tables
            for role in sorted(columns.DATE_ROLES & table.roles.keys())
            for cell, (row, *_) in groupby(table.rows, methodcaller("cell", table.column(role)))
            if dates.readings(cell)
        ]
        found = [dates.readings(cell) for *_, cell in cells]
        orders = dates.possible_orders(found)
        if not orders:
            return Counter(order for days in found for order in days).most_common(1)[0][0]  # the odd row is reported
        unclear = next(((t, r, c) for t, r, c in cells if len({dates.readings(c)[o] for o in orders}) > 1), None)
        if unclear is None:
            return orders[0]
        table, row, cell = unclear
        for reason, fitting in self._date_clues(table, cell, found, orders):
            if len(fitting) == 1:
                self.note(f"Dates were read with the {_ORDER_NAMES[fitting[0]]}, {reason}.", changes_that("dates"))
                return fitting[0]
        days = {str(order): dates.readings(cell)[order] for order in orders}
        meanings = {order: f"{day.day} {day:%B %Y}" for order, day in days.items()}
        problem = f"{cell} could be {' or '.join(meanings.values())}, and no row tells day and month apart"
        raise self._unsettled(table, row, problem, "dates", meanings)

    def _date_clues(
        self, table: Table, cell: str, found: list[dates.Readings], orders: list[DateOrder]
    ) -> Iterator[tuple[str, list[DateOrder]]]:
        of_accounts = {
            i for i, name in enumerate(table.header) if _NOT_OF_DATES.search(name)
        }  # 11-22-33 is a sort code
        texts = ([each for i, each in enumerate(row.cells) if i not in of_accounts] for row in table.rows[:SAMPLE])
        rows = [[days for days in map(dates.readings, each) if days] for each in texts]
        others = [days for row in rows for days in row]
        others += [days for row in self.margins for days in dates.mentioned(row.text)]
        yield "as the file's other dates are", [o for o in orders if all(o in days for days in others)]
        past = [o for o in orders if max(days[o] for days in found) <= date.today() + dates.AHEAD]
        yield "since only that keeps them out of the future", past
        if table.of_coins:
            traded = [o for o in orders if min(days[o] for days in found).year >= FIRST_YEAR_OF_COINS]
            yield "since coins were not traded earlier", traded
        yield "since only that keeps each row's dates together", [o for o in orders if dates.settle_promptly(rows, o)]
        yield "since only that puts the rows in order", [o for o in orders if dates.in_sequence(found, o)]
        if table.language in _YEAR_FIRST or (table.language != "en" and ("ymd" not in orders or "-" not in cell)):
            custom = "ymd" if table.language in _YEAR_FIRST else "dmy"
            yield "as is usual in the file's language", [order for order in orders if order == custom]
        if re.match(r"\d\d?\.\d\d?\.", cell):
            yield "as dates with dots are", [order for order in orders if order != "mdy"]
        written = [*table.header, *(each for row in table.sampled for each in row.cells if len(each) < _SHORT)]
        codes = set(map(vocabulary.column_currency, written)) & numbers.TRADED if not table.of_coins else set()
        # PayPal gives Pacific times in other countries too.
        is_american = codes <= {"USD"} and any(_US_TIME.search(each) for row in table.rows[:1] for each in row.cells)
        if (country := "US" if is_american else self.country) not in (None, "CA"):
            custom = "mdy" if country == "US" else "dmy"
            yield "as is usual in the file's country", [order for order in orders if order == custom]
        if (codes and codes <= _DAY_FIRST) or (re.match(r"\d\d-\d\d-\d{4}", cell) and codes - {"USD", "CAD"}):
            yield "as is usual in the file's country", [order for order in orders if order == "dmy"]
        ledgers = {tuple(table.texts(row, Role.ACCOUNT, Role.CURRENCY)) for row in table.sampled}
        if (
            table.has(Role.BALANCE)
            and len(self.tables) == len(ledgers) == len(columns.DATE_ROLES & {*table.roles}) == 1
        ):
            # Rows with a running balance are sorted, however few they are.
            yield "since only that puts the rows in order", [o for o in orders if dates.may_be_sorted(found, o)]

    @cached_property
    def country(self) -> str | None:
        """The one country whose banks and brokers use the file's words, if there is just one."""
        names = [vocabulary.spaced(name) for table in self.tables for name in table.header]
        cells = [
            cell
            for table in self.tables
            for row in table.sampled
            for cell in table.texts(row, Role.DESCRIPTION, Role.CATEGORY, Role.ACTION, Role.NOTE)
        ]
        titles = [row.text for row in self.margins[:SAMPLE] if len(row.text) < QUOTED]
        accounts = (cell for table in self.tables for row in table.rows[:1] for cell in row.cells)
        if any(_SORT_CODE.fullmatch(cell.lstrip("'")) for cell in accounts):
            return "GB"
        for group, texts in (("country_columns", names), ("country_words", cells), ("country_words", titles)):
            if found := {country for text in texts for country in vocabulary.phrases(group).all(text)}:
                return found.pop() if len(found) == 1 else None
        return None

    @cached_property
    def _marks_seen(self) -> dict[tuple[int, int], set[DecimalMark]]:
        """The decimal marks that each number column proves."""
        seen = {}
        for table in self.tables:
            for index in (index for role in columns.NUMBER_ROLES for index in table.roles.get(role, ())):
                found = (numbers.parse(row.cell(index)) for row in table.rows)
                seen[id(table), index] = {number.mark for number in found if number and number.mark}
        return seen

    @cached_property
    def _marks_unread(self) -> set[DecimalMark]:
        """Those of the other columns of numbers, such as a rate of exchange."""
        cells = (cell for table in self.tables for index in table.figures() for cell in table.sample(index))
        return {number.mark for number in map(numbers.parse, cells) if number and number.mark}

    def _decimal_mark(self, table: Table, row: Row, index: int) -> DecimalMark:
        """The decimal mark for a number such as 1.200, which does not show it."""
        if self.options.decimal:
            return self.options.decimal
        marks = self._marks_seen.get((id(table), index)) or set().union(*self._marks_seen.values())
        marks = marks or self._marks_unread
        if len(marks) > 1:  # rows from several exports, each true to itself
            others = (numbers.parse(row.cell(i)) for role in columns.NUMBER_ROLES for i in table.roles.get(role, ()))
            marks = {number.mark for number in others if number and number.mark} or marks
        if len(marks) == 1:
            return next(iter(marks))
        cell = row.cell(index)
        is_money = index != table.column(Role.QUANTITY, Role.PRICE)
        if not marks and "," in cell and table.sheet.separator == ";" and table.language not in ("en", *_YEAR_FIRST):
            return "comma"  # where semicolons part the cells of such a language, commas do not part thousands
        if (
            not marks
            and (table.language in ("ja", "zh", "ko") or table.sheet.separator == ",")
            and ("," in cell or not is_money)
        ):
            self.note(f"Numbers such as {cell} were read with a decimal point.", changes_that("decimal", "comma"))
            return "point"
        number = numbers.parse(cell) or numbers.Number(None, None)
        why = f"{cell} could be {number.point} or {number.comma}, and the other numbers do not settle the decimal mark"
        raise self._unsettled(table, row, why, "decimal", {"point": str(number.point), "comma": str(number.comma)})

    def _check_overflow(self, table: Table, row: Row, width: int) -> None:
        """A separator inside a value that has no quotes shifts the rest of the row, and would change its amount."""
        figures = [index for role in columns.NUMBER_ROLES for index in table.roles.get(role, ())]
        cut = table.sheet.separator == "," and any(
            row.cell(index)[-1:].isdigit()
            and "." not in row.cell(index)
            and _GROUP_OF_DIGITS.fullmatch(row.cell(index + 1))
            for index in figures
        )
        spilled = any(row.cells[len(table.header) :])
        if (cut and spilled) or (len(row.cells) > width and (cut or spilled) and not is_summary(row)):
            problem = (
                f"the row has more cells than the header. Put values that hold {table.sheet.separator!r} in quotes."
            )
            raise self.refuse(table, row, problem)


def _titled(table: Table, above: list[Row]) -> str | None:
    """Why the activity under a heading is left out, if it is."""
    return vocabulary.phrases("pending_titles").whole(above[0].text) if above and table.has(Role.DATE) else None


def _unknown_statuses(table: Table) -> set[str]:
    """Of several. A bank's State may be where a shop is, and its usual status beside Pending is that of booked rows."""
    index, settled = table.column(Role.STATUS), vocabulary.phrases("settled")
    rows = table.rows if index is not None and table.has(Role.DATE) else []
    words = Counter(filter(None, (row.cell(index) for row in rows)))
    unknown = {word for word in words if not (settled.first(word) or vocabulary.phrases("unsettled").first(word))}
    if table.of_coins or table.has(Role.QUANTITY, Role.TICKER, Role.ISIN) or any(map(settled.first, words)):
        return unknown if len(words) > 1 else set()
    return unknown - {words.most_common(1)[0][0]} if unknown != words.keys() else set()


def _names_a_security(table: Table, row: Row) -> bool:
    """A holding whose quantity is missing or mistyped has no figures, and must not pass for a line of text."""
    symbol = row.cell(table.column(Role.TICKER))
    return len(row.cells) > 1 and bool(_TICKER.fullmatch(symbol)) and symbol not in EXCHANGES  # those head a group


def is_summary(row: Row) -> bool:
    """Whether a row is labelled as a total or a balance, or is figures with no label at all."""
    labels = [cell for cell in row.cells if not numbers.is_blank(cell) and not numbers.parse(cell)]
    return not labels or any(map(vocabulary.phrases("summary").first, labels))
