"""What `portfolio import` and `budget import` ask, do and print."""

import gc
import stat
from collections.abc import Iterable
from contextlib import nullcontext
from decimal import Decimal
from pathlib import Path
from typing import Any

import typer
from pydantic import ValidationError

from advisor_core.console import run_async
from advisor_core.display import as_text
from advisor_core.errors import AdvisorError, BadInput
from orchestrator.cli.ledger_screen import stored_totals, table
from orchestrator.cli.terminal import has_the_terminal, print_aside, print_json, print_markdown, read_line
from orchestrator.ledger import imports
from orchestrator.ledger.imports.results import Change
from orchestrator.ledger.rehearsal import rehearsing
from orchestrator.ledger.store import Kind

ROWS_SHOWN = 50


def import_files(
    kind: Kind,
    paths: list[Path],
    columns: list[str] | None,
    answers: list[str] | None,
    preview: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Import or preview each file in turn, and stop at one that is refused."""
    if as_json and len(paths) > 1:
        raise typer.BadParameter("it prints one document, so give one file at a time.", param_hint="--json")
    given = {"columns": _roles(kind, columns or []), "answers": _answers(answers or []), **flags}
    gc.disable()  # a large file makes a million objects and no cycles, and scanning them takes a quarter of the time
    try:
        with rehearsing() if preview else nullcontext():
            for done, path in enumerate(paths):
                try:
                    _import_file(kind, path, given, preview, as_json)
                except AdvisorError as error:
                    if len(paths) == 1:
                        raise
                    raise BadInput(f"{error}\n{_what_remains(paths, done, preview)}") from error
    finally:
        gc.enable()
    if as_json:
        return
    if preview:
        print_markdown("Nothing was changed.")
    elif kind == "budget":
        print_markdown(stored_totals(run_async(imports.budget_state())))


def _what_remains(paths: list[Path], done: int, preview: bool) -> str:
    """A flag holds for every file named, so the same command with the answer would misfile the others."""
    before, after = (", ".join(path.name for path in part) for part in (paths[:done], paths[done + 1 :]))
    parts = [
        before and f"{'Previewed' if preview else 'Imported'} before it: {before}.",
        after and f"Not read: {after}.",
    ]
    return " ".join(filter(None, [*parts, f"A flag holds for every file, so give {paths[done].name} alone."]))


def _import_file(kind: Kind, path: Path, given: dict[str, Any], preview: bool, as_json: bool) -> None:
    """A refusal is also a JSON document where one was asked for."""
    try:
        result = _asking(kind, path, imports.Options(**given), preview, as_json)
    except AdvisorError as error:
        if as_json:
            asked = [question.model_dump(mode="json") for question in getattr(error, "questions", ())]
            refusal = {"refused": str(error), "option": getattr(error, "option", None)}
            print_json(refusal | ({"questions": asked} if asked else {}))
        raise
    if as_json:
        stored = imports.budget_state if kind == "budget" else imports.portfolio_state
        state = {} if preview else run_async(stored()).model_dump(mode="json")
        print_json(state | _without_refusal(result))
    else:
        print_markdown("\n\n".join(filter(None, _report(kind, result))))
    if result.refused:
        raise BadInput(result.refused)


def _asking(kind: Kind, path: Path, options: imports.Options, preview: bool, as_json: bool) -> imports.Preview:
    data, unattended = _contents(path), as_json or not has_the_terminal()
    while True:
        try:
            return run_async(_import(kind, data, path.name, options, preview, unattended))
        except imports.Refused as refusal:
            if refusal.questions and not unattended:
                for question in refusal.questions:
                    if not (answered := _ask(path.name, question, options)):
                        raise
                    options = answered
            elif preview:  # with what was understood
                return run_async(imports.preview(kind, data, path.name, options, unattended=unattended))
            else:
                raise


def _ask(file: str, question: imports.Query, options: imports.Options) -> imports.Options | None:
    """The options with the answer, or `None` if none is given."""
    values = {str(number): value for number, (value, _) in enumerate(question.choices, 1)}
    lines = [f"{file}: {question.text}", *(f"  {n}. {label}" for n, (_, label) in enumerate(question.choices, 1))]
    print_aside("\n".join("".join(filter(str.isprintable, line)) for line in lines))
    how = "A number, a new name" if question.option == "account" else "A number" if values else "Your answer"
    while typed := (read_line(f"{how}, or Enter to stop: ") or "").strip():
        try:
            if typed in values or not (values and typed.isdecimal()):
                return question.answered(options, values.get(typed, typed))
        except (ValidationError, BadInput):
            pass
        print_aside("That is not one of the answers.")
    return None


def _answers(given: list[str]) -> dict[str, str]:
    pairs = [each.rpartition("=") for each in given]
    if not all(key.strip() and value.strip() for key, _, value in pairs):
        raise typer.BadParameter("write each as KEY=VALUE, as the question shows.", param_hint="--answer")
    return {key.strip(): value.strip() for key, _, value in pairs}


def _changes(changes: list[Change]) -> Iterable[str]:
    rows = [(c.action.capitalize(), c.account, f"{c.name} {c.what}".strip(), *_sides(c)) for c in changes]
    # What is lost comes first, so that a long list cannot hide it.
    rows.sort(key=lambda row: row[0], reverse=True)
    yield table(["Change", "Account", "What", "Before", "After"], rows[:ROWS_SHOWN])
    if len(rows) > ROWS_SHOWN:
        yield f"There are {len(rows) - ROWS_SHOWN:,} more changes. `--json` lists them all."


def _sides(change: Change) -> list[str]:
    def written(side: str) -> str:
        if change.what == "account":
            return side
        return f"{Decimal(side):,.2f}" if change.what in ("cash", "cost") else f"{Decimal(side):,f}"

    return [written(side) if side else "" for side in (change.before, change.after)]


def _roles(kind: Kind, columns: list[str]) -> dict[str, imports.Role]:
    known = {role.value: role for role in imports.ROLES[kind]}
    roles = {}
    for given in columns:
        role, _, column = (part.strip() for part in given.partition("="))
        if role.lower() not in known or not column:
            problem = f"{given!r} is not ROLE=COLUMN. The roles are {', '.join(known)}."
            raise typer.BadParameter(problem, param_hint="--column")
        roles[column] = known[role.lower()]
    return roles


def _contents(path: Path) -> bytes:
    try:
        status = path.stat()
        if stat.S_ISREG(status.st_mode):
            imports.check_size(status.st_size)
        with path.open("rb") as file:
            return file.read(imports.MAX_BYTES + 1)
    except imports.Refused as error:
        raise imports.Refused(f"{path.name}: {error} Nothing was imported.") from None
    except OSError as error:
        raise BadInput(f"{path} cannot be read ({error.strerror}). Check the path. Nothing was imported.") from None


async def _import(
    kind: Kind, data: bytes, name: str, options: imports.Options, preview: bool, unattended: bool
) -> imports.Preview:
    """A preview is the import itself, in a rehearsal."""
    result = await imports.commit(kind, data, name, options, unattended=unattended)
    return imports.Preview(**{name: value for name, value in result if name != "import_id"}) if preview else result


def _without_refusal(result: imports.Preview) -> dict[str, Any]:
    unwanted = set() if result.refused else {"refused", "option", "questions"}
    return result.model_dump(
        mode="json", exclude=unwanted | ({"tables", "sample"} if isinstance(result, imports.Imported) else set())
    )


def _report(kind: Kind, result: imports.Preview) -> Iterable[str]:
    accounts = ", ".join(
        f"{as_text(a.name)} ({f'{a.type}, ' * (a.name.lower() != a.type)}{a.currency})" for a in result.accounts
    )
    counts = f"{result.added:,} new, {result.duplicates:,} already known, {len(result.set_aside):,} set aside"
    if not result.refused:
        yield f"{as_text(result.file)}: {counts}." + (f" Accounts: {accounts}." if accounts else "")
    for found in () if isinstance(result, imports.Imported) else result.tables:
        yield table([f"{c.number} {c.name}: {c.role}" for c in found.columns], found.rows[:5])
    yield from _changes(result.changes)
    if any(each.what == "shares" for each in result.changes):
        yield "Importing uses no network. `advisor portfolio show` asks the market for any split since, and applies it."
    yield table(["Set aside", "Why", "Row"], [(s.where, s.reason, s.text) for s in result.set_aside[:ROWS_SHOWN]])
    if len(result.set_aside) > ROWS_SHOWN:
        yield "More rows were set aside. `--preview --json` lists them all."
    notes = list(result.notes)
    if lines := result.text_lines:
        notes.append(
            f"Titles and other text with no record: {', '.join(lines[:12])}{', and more' * (len(lines) > 12)}."
        )
    yield "\n".join(f"- {_with_code(note)}" for note in notes)
    if isinstance(result, imports.Imported):
        yield (
            f"Undo this with `advisor {kind} undo {result.import_id}`." if result.import_id else "Nothing was changed."
        )


def _with_code(note: str) -> str:
    """A note as Markdown: its commands stay code, and what it quotes from the file stays text."""
    return as_text(note).replace("\\`", "`")
