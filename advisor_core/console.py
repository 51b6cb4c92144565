"""What every console script does at its edge. It imports nothing slow, so that `--help` stays quick."""

import atexit
import gc
import io
import logging
import os
import sys
import warnings
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar, cast

T = TypeVar("T")

ALLOCATIONS_BETWEEN_COLLECTIONS = 25_000
"""At Python's own 700, a seventh of a command's time goes on searching freshly imported libraries for garbage."""
SECONDS_BETWEEN_THREADS = 0.0005
"""The event loop gives way at each socket or database call. At Python's own 5 ms, threads that parse data starve it."""
INTERRUPTED = 130
"""The exit status after Ctrl-C. Typer exits with it too."""


def run_command(command: Callable[[], object]) -> None:
    """Run a command with no traceback and no library warning, unless `ADVISOR_DEBUG` is set."""
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(SECONDS_BETWEEN_THREADS)
    sys.modules.setdefault("httpx._main", cast(Any, None))  # httpx would load 3 MB for a command line of its own
    atexit.register(gc.freeze)  # or Python searches them all again on its way out
    debug = os.environ.get("ADVISOR_DEBUG", "").lower() not in ("", "0", "false")
    if debug:
        logging.basicConfig(level=logging.INFO)
    else:
        # Libraries add filters of their own on import, so the warnings are also routed to a log that drops them.
        warnings.simplefilter("ignore")
        logging.captureWarnings(True)
        logging.getLogger().addHandler(logging.NullHandler())
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a narrow encoding, as under cron, must not lose the whole report
    try:
        try:
            command()
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has all that it wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (KeyboardInterrupt, SystemExit) as stop:
        if isinstance(stop, SystemExit) and stop.code != INTERRUPTED:
            raise
        sys.stderr.flush()
        os._exit(INTERRUPTED)  # the work has been unwound, and Python would wait for threads that wait for a source
    except Exception as error:
        from advisor_core.errors import AdvisorError

        if isinstance(error, AdvisorError):
            sys.exit(str(error))
        if debug:
            raise
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
        sys.exit(f"Unexpected error ({cause}). Run again with ADVISOR_DEBUG=1, and report what it prints.")


def run_async(work: Coroutine[Any, Any, T]) -> T:
    """Run a command's async work, then close the database."""
    import asyncio

    from advisor_core.db import database

    async def then_close() -> T:
        try:
            return await work
        finally:
            await database.close()

    return asyncio.run(then_close())
