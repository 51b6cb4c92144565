"""Previewing a file, and committing it to the ledger: all of it, or nothing."""

import base64
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from decimal import Decimal
from pathlib import PureWindowsPath
from typing import Any

from sqlalchemy.ext.asyncio import AsyncConnection

from advisor_core.db import database
from advisor_core.errors import BadInput
from advisor_core.message_json import written
from advisor_core.messages import Message, sentences
from orchestrator import ledger
from orchestrator.heavy import heavy
from orchestrator.language import voice
from orchestrator.ledger import register, store
from orchestrator.ledger.imports import columns, files, grid, placing
from orchestrator.ledger.imports.options import Options, Refused, Role
from orchestrator.ledger.imports.reading import Reading
from orchestrator.ledger.imports.results import (
    SAMPLE_ROWS,
    BudgetState,
    Column,
    Imported,
    PortfolioState,
    Preview,
    TableView,
    Totals,
)
from orchestrator.ledger.imports.tables import Table
from orchestrator.ledger.log import Answers, Assignment
from orchestrator.ledger.reading import keys_of
from orchestrator.ledger.records import ZERO, Position, Statement, Trade, Transaction
from orchestrator.ledger.store import Kind

_REMEMBERED = {"columns", "dates", "decimal", "spending", "answers"}


@heavy
async def preview(
    kind: Kind, data: bytes, file_name: str, options: Options | None = None, *, unattended: bool = False
) -> Preview:
    """What importing a file would do. Nothing is saved, and a refusal is returned beside what was understood."""
    reading = _begin(file_name, options, unattended)
    try:
        statements = await _read(reading, kind, data)
        async with database.transaction() as connection:
            return _describe(reading, await placing.place(connection, reading, kind, statements))
    except BadInput as error:
        refusal = {"refused": _message(reading, error), **_way_out(error)}
        return _describe(reading, placing.Placed()).model_copy(update=refusal)


@heavy
async def commit(
    kind: Kind, data: bytes, file_name: str, options: Options | None = None, *, unattended: bool = False
) -> Imported:
    """Import a file, or raise `Refused` and change nothing.

    A file that adds nothing is kept too, so that its rows stand if the import that brought them is undone.
    """
    imported = await _save(_begin(file_name, options, unattended), kind, data)
    if kind == "budget":
        await register.bring_up_to_date()  # now that the file's rows are out of memory
    return imported


async def _save(reading: Reading, kind: Kind, data: bytes) -> Imported:
    options, number = reading.options, None  # as given, without those that are remembered
    try:
        statements = await _read(reading, kind, data)
        notes = reading.notes

        async def plan(connection: AsyncConnection) -> tuple[placing.Placed, list[store.Prepared]]:
            reading.notes = list(notes)  # those of a plan that was overtaken no longer hold
            placed = await placing.place(connection, reading, kind, statements)
            return placed, [store.prepare(connection, statement) for statement in placed.to_save]

        async with store.changing_after(plan) as (connection, (placed, prepared)):
            if prepared or reading.edits:
                edits = [*reading.edits, *_assignments(reading, placed, await store.next_number(connection))]
                is_same = kind == "budget" and not edits and not placed.changes
                if options.model_dump(include=_REMEMBERED, exclude_defaults=True):
                    edits += _answers(reading, kind)
                async with register.keeping(connection) if is_same else nullcontext():
                    number = await store.save(connection, kind, reading.file_name, prepared, edits, placed.added)
    except BadInput as error:
        raise Refused(sentences(_message(reading, error), "Nothing was imported."), **_way_out(error)) from None
    return Imported(**dict(_describe(reading, placed)), import_id=number)


@heavy
async def import_upload(kind: Kind, content: str, file_name: str, options: Options, *, save: bool) -> bytes:
    """The page's JSON of `commit`, or of `preview`, for a file in base64. Decoding and encoding are heavy too."""
    try:
        data = base64.b64decode(content)
    except ValueError:
        raise BadInput("content: this is not base64. Encode the file's bytes as that.") from None
    result = await (commit if save else preview)(kind, data, file_name, options)
    page = voice("en", "page")
    said = written({"refused": result.refused, "notes": result.notes}, page)
    asked = [question.model_copy(update={"text": page.ours(question.text)}) for question in result.questions]
    return result.model_copy(update={**said, "questions": asked}).model_dump_json().encode()


async def portfolio_state() -> PortfolioState:
    """The holdings that all imports and edits come to."""
    totals: dict[str, Decimal] = {}
    for holding in await ledger.holdings():
        totals[holding.ticker] = totals.get(holding.ticker, ZERO) + holding.quantity
    return PortfolioState(holdings={ticker: f"{totals[ticker].normalize():f}" for ticker in sorted(totals)})


async def budget_state() -> BudgetState:
    """The transactions that all imports come to."""
    counts, first, last = await register.tally()
    nothing, sizes = Decimal("0.00"), Counter[str]()
    for (code, _), count in counts.items():
        sizes[code] += count
    totals = {
        currency: Totals(
            money_in=sum((a * n for (code, a), n in counts.items() if code == currency and a > 0), nothing),
            money_out=sum((-a * n for (code, a), n in counts.items() if code == currency and a < 0), nothing),
        )
        for currency, _ in sizes.most_common()
    }
    currency, main = next(iter(totals.items()), (None, Totals(money_in=nothing, money_out=nothing)))
    return BudgetState(
        transactions=sizes.total(),
        **dict(main),
        first_date=first,
        last_date=last,
        currency=currency,
        by_currency=totals,
    )


def _begin(file_name: str, options: Options | None, unattended: bool) -> Reading:
    name = grid.clean(PureWindowsPath(file_name).name.encode(errors="replace").decode())
    return Reading(name[-200:] or "file", options or Options(), unattended)


def _message(reading: Reading, error: BadInput) -> Message:
    template = "{file}, {problem}" if isinstance(error, Refused) and error.located else "{file}: {problem}"
    return Message(template, file=reading.file_name, problem=error.message)


def _way_out(error: BadInput) -> dict[str, Any]:
    return {"option": error.option, "questions": error.questions} if isinstance(error, Refused) else {}


async def _read(reading: Reading, kind: Kind, data: bytes) -> list[Statement]:
    log = await ledger.choices()
    remembered = {
        key.removeprefix(f"{kind}:"): Options.model_validate_json(value)
        for key, value in log.answers.items()
        if key.startswith(f"{kind}:")
    }
    return files.read(reading, kind, data, remembered)


def _assignments(reading: Reading, placed: placing.Placed, number: int) -> Iterator[Assignment]:
    """An export's choices for single transactions, under the ids that those have here."""
    for place, (statement, chosen) in enumerate(zip(placed.to_save, reading.chosen, strict=False)):
        keys = keys_of(statement.transactions, {"": store.account_key(statement, number, place)})
        yield from (Assignment(key, chosen[index]) for index, key in enumerate(keys) if index in chosen)


def _answers(reading: Reading, kind: Kind) -> list[Answers]:
    """What the user said of this file that holds for the next of its layout. Whose account it is does not."""
    said = {key: value for key, value in reading.options.answers.items() if not key.startswith(placing.ACCOUNT_KEY)}
    layouts: dict[str, dict[str, Role]] = {}
    for table in reading.tables:
        # By name where there is one, since the next file may have its columns in another order.
        layouts[table.layout] = {
            table.header[index]
            if table.header[index] and table.header.count(table.header[index]) == 1
            else str(index + 1): role
            for index, role in columns.named(table, reading.options.columns).items()
        }
    kept = {at: reading.options.model_copy(update={"columns": roles, "answers": said}) for at, roles in layouts.items()}
    return [Answers(f"{kind}:{at}", its.model_dump_json(include=_REMEMBERED)) for at, its in kept.items()]


def _describe(reading: Reading, placed: placing.Placed) -> Preview:
    sample: list[Position | Trade | Transaction] = []
    for statement in placed.statements:
        for rows in (statement.positions, statement.trades, statement.transactions):
            sample += [replace(row, account=statement.account.name) for row in rows[:SAMPLE_ROWS]]
    return Preview(
        file=reading.file_name,
        tables=[_view(table) for table in reading.tables],
        accounts=list(dict.fromkeys(statement.account for statement in placed.statements)),
        changes=placed.changes,
        sample=sample[:SAMPLE_ROWS],
        added=placed.added,
        duplicates=placed.duplicates,
        set_aside=reading.set_aside,
        text_lines=reading.text_lines,
        notes=reading.notes,
    )


def _view(table: Table) -> TableView:
    roles = {index: role for role, indexes in table.roles.items() for index in indexes}
    return TableView(
        columns=[
            Column(number=i + 1, name=name, role=roles.get(i, Role.IGNORE)) for i, name in enumerate(table.header)
        ],
        rows=[[row.cell(index) for index in range(len(table.header))] for row in table.rows[:SAMPLE_ROWS]],
    )
