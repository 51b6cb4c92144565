"""Keeping what was worked out from cached replies, for as long as they are fresh.

Each follow-up in a conversation asks the analysts for the same briefs again.
"""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from datetime import date
from typing import Any, TypeVar, cast

from advisor_core.caveats import report_caveat, watch_caveats
from advisor_core.market.cache import watch_expiries
from advisor_core.settings import Settings

T = TypeVar("T")

KEPT = 10
"""A comparison of five companies, by the two analysts that may share a process."""

_results: OrderedDict[Hashable, tuple[float, Any, list[str]]] = OrderedDict()
_lock = threading.Lock()


async def reused(name: Hashable, work: Callable[[], Awaitable[T]]) -> T:
    """The result of work that depends only on cached replies and the date. It is shared, so must not be changed."""
    key = (Settings.current(), date.today(), name)
    good_until, result, caveats = _results.get(key, (-math.inf, None, []))
    if time.time() < good_until:
        for caveat in caveats:
            report_caveat(caveat)
        return cast(T, result)
    with watch_expiries() as expiries, watch_caveats() as caveats:
        result = await work()
    if (good_until := min(expiries, default=-math.inf)) > time.time():
        with _lock:
            _results[key] = (good_until, result, caveats)
            _results.move_to_end(key)
            while len(_results) > KEPT:
                _results.popitem(last=False)
    return result
