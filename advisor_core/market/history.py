"""A security's daily prices."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from advisor_core.messages import Message

Prices = NDArray[np.float64]

TOLD_FOR = timedelta(days=3653)
"""No measure looks further back than ten years, and the source's oldest decades are full of slips."""


class Fault(NamedTuple):
    """Something wrong in the source's prices, on a day."""

    day: date
    message: Message
    breaks: bool = False
    """Whether it has no repair, so that nothing may be measured across it."""


@dataclass(frozen=True, eq=False)
class History:
    """Oldest first, in major units, on today's share basis. `adjusted` also counts dividends."""

    currency: str
    dates: list[date]
    closes: Prices
    adjusted: Prices
    volumes: Prices
    dividends: dict[date, float]
    splits: dict[date, float]
    """New shares for each old one, by the first day on the new basis."""
    spin_offs: dict[date, float] = field(default_factory=dict)
    """What earlier prices were divided by, for a business that holders were given. The number of shares stayed."""
    traded_at: datetime | None = None
    """The exchange's time of the last price, where that is a trade during the day and not a close."""
    faults: tuple[Fault, ...] = ()
    source: str = ""
    """What its facts cite: the provider, or the file."""

    @property
    def broken_on(self) -> date | None:
        """The day of the last fault that has no repair."""
        return max((fault.day for fault in self.faults if fault.breaks), default=None)

    def until(self, day: date | None) -> Self:
        """What had closed by `day`. Every split is kept, since they all shaped these prices."""
        if day is None:
            return self
        return replace(self.closed()._between(date.min, day), faults=tuple(f for f in self.faults if f.day <= day))

    def since(self, day: date) -> Self:
        """From `day` on."""
        return self._between(day, date.max)

    def closed(self) -> Self:
        """Without a last price that is no close, unless it is the only one."""
        if self.traded_at is None or len(self.dates) < 2:
            return self
        return self._between(date.min, self.dates[-2])

    def sound(self) -> Self:
        """From the last fault that has no repair. What needs a longer history is thereby withheld."""
        return self.since(self.broken_on) if self.broken_on else self

    def caveats(self) -> list[Message]:
        """The last fault that has no repair, and the repairs made since, as far back as anything is measured."""
        first = max(self.broken_on or date.min, self.dates[-1] - TOLD_FOR) if self.dates else date.min
        return [fault.message for fault in self.faults if fault.day >= first]

    def index_on(self, day: date) -> int | None:
        """The position of the last close on or before `day`."""
        return after - 1 if (after := bisect_right(self.dates, day)) else None

    def _between(self, first: date, last: date) -> Self:
        kept = slice(bisect_left(self.dates, first), bisect_right(self.dates, last))
        return replace(
            self,
            dates=self.dates[kept],
            closes=self.closes[kept],
            adjusted=self.adjusted[kept],
            volumes=self.volumes[kept],
            dividends={day: paid for day, paid in self.dividends.items() if first <= day <= last},
            traded_at=self.traded_at if kept.stop == len(self.dates) else None,
        )
