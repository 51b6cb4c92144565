"""What a source of market data must answer. Replies are JSON, in yfinance's keys, so that they can be cached."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol

from advisor_core.market.records import Screen

Json = dict[str, Any]
Span = Literal["1y", "max"]


class Feed(Protocol):
    """Blocking calls. An empty reply means that the source answered, and has nothing."""

    def info(self, symbol: str) -> Json: ...

    def history(self, symbol: str, span: Span = "max") -> Json: ...

    def statements(self, symbol: str, flows: Sequence[str], balances: Sequence[str]) -> list[Json]: ...

    def prices(self, symbols: Sequence[str]) -> Json: ...

    def news(self, symbol: str) -> list[Json]: ...

    def search(self, text: str) -> list[Json]: ...

    def screen(self, screen: Screen) -> list[Json]: ...

    def ratings(self, symbol: str) -> Json: ...

    def fund(self, symbol: str) -> Json: ...
