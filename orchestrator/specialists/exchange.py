"""What money in other currencies was worth on past days."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np

from orchestrator.analysts import quotes
from orchestrator.planning.market_history import Floats
from orchestrator.planning.performance import Days, Prices


@dataclass(frozen=True)
class PastRates:
    """Daily exchange rates into one currency. A day before a history begins takes its first rate."""

    currency: str
    histories: dict[str, Prices]

    @classmethod
    async def fetch(cls, codes: Iterable[str], currency: str) -> Self:
        """Of those currencies that the market has a history for."""
        found, _ = await quotes.each(lambda code: quotes.exchange_history(code, currency), set(codes) - {currency})
        return cls(currency, found)

    def __contains__(self, code: str) -> bool:
        return code == self.currency or code in self.histories

    def reaches(self, code: str, day: date) -> bool:
        """Whether the rate of that very day is known."""
        return code == self.currency or (code in self and bool(self.histories[code].days[0] <= np.datetime64(day)))

    def over(self, code: str, days: Days) -> Floats:
        """The rate on each day."""
        if code == self.currency:
            return np.ones(len(days))
        return self.histories[code].on(days, self.histories[code].closes)

    def on(self, code: str, day: date) -> float:
        """The rate on one day."""
        return 1.0 if code == self.currency else float(self.over(code, np.array([day], dtype="datetime64[D]"))[0])
