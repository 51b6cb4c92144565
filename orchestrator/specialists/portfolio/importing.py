"""Importing beside the market, so that a file's shares are shown as the Portfolio page will show them."""

import json
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from datetime import date
from functools import partial

from orchestrator import ledger
from orchestrator.heavy import heavy
from orchestrator.ledger import imports
from orchestrator.ledger.rehearsal import rehearsing
from orchestrator.ledger.splits import Splits
from orchestrator.specialists.pricing import price_ledger


async def ask_for_splits() -> None:
    """Ask the market, if shares were counted on an earlier day. With no answer, the splits already known stand."""
    if any(min(days) < date.today() for days in (await ledger.investments()).days.values()):
        await price_ledger("USD")


async def splits_after(commit: Callable[[], Awaitable[object]]) -> dict[str, Splits]:
    """What the market would add to the known splits, once an import was made. Nothing is saved."""
    with rehearsing() as tried, suppress(imports.Refused):
        await commit()
        await ask_for_splits()
    return tried.splits


@heavy
async def import_upload(content: str, file_name: str, options: imports.Options, *, save: bool) -> bytes:
    """`imports.import_upload` for a broker's file, after the splits since."""
    read = partial(imports.import_upload, "portfolio", content, file_name, options)
    splits = await splits_after(partial(read, save=True))
    with nullcontext() if save else rehearsing():
        await ledger.learn_splits(splits)
        result = json.loads(await read(save=save))
        result["notes"] += await ledger.split_notes(c["name"] for c in result["changes"] if c["what"] == "shares")
    return json.dumps(result).encode()
