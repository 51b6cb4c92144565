"""Importing beside the market, so that a file's shares are shown as the Portfolio page will show them."""

import json
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from functools import partial

from orchestrator import ledger
from orchestrator.heavy import heavy
from orchestrator.ledger import imports
from orchestrator.ledger.records import Statement
from orchestrator.ledger.rehearsal import rehearsing
from orchestrator.specialists.pricing import ask_for_splits

PATIENCE = 10
"""Seconds that an import spends asking, which is about twenty securities that the cache does not have."""


async def foresee_splits(commit: Callable[[], Awaitable[object]]) -> list[str]:
    """Learn the splits of what an import would bring, by rehearsing it. Returns the notes that go with it."""
    with rehearsing() as tried:
        earlier = len(tried.steps)
        with suppress(imports.Refused):
            await commit()
        names = (await ledger.choices()).tickers
        tickers = {
            names.get(t, t) for step in tried.steps[earlier:] if isinstance(step, Statement) for t in step.tickers
        }
        unasked = await ask_for_splits(tickers, PATIENCE)
    await ledger.learn_splits(tried.splits)
    later = f"The market has not answered for {', '.join(unasked)}. Any split since the file is applied when it does."
    return await ledger.split_notes(tickers) + [later] * bool(unasked)


@heavy
async def import_upload(content: str, file_name: str, options: imports.Options, *, save: bool) -> bytes:
    """`imports.import_upload` for a broker's file, after the splits since."""
    read = partial(imports.import_upload, "portfolio", content, file_name, options)
    with nullcontext() if save else rehearsing():
        notes = await foresee_splits(partial(read, save=True))
        result = json.loads(await read(save=save))
    return json.dumps(result | {"notes": result["notes"] + notes}).encode()
