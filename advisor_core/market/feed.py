"""What a source of market data must answer. Replies are JSON, in yfinance's keys, so that they can be cached."""

from typing import Any, Literal, Protocol

from advisor_core.market.records import Screen

Json = dict[str, Any]
StatementKind = Literal["income", "balance", "cash_flow"]
Span = Literal["1y", "max"]
Frequency = Literal["annual", "quarterly", "trailing"]


class Feed(Protocol):
    """Blocking calls. An empty reply means that the source answered, and has nothing."""

    def info(self, symbol: str) -> Json: ...

    def history(self, symbol: str, span: Span = "max") -> Json: ...

    def statement(self, symbol: str, kind: StatementKind, frequency: Frequency) -> Json: ...

    def news(self, symbol: str) -> list[Json]: ...

    def search(self, text: str) -> list[Json]: ...

    def screen(self, screen: Screen) -> list[Json]: ...

    def estimates(self, symbol: str) -> Json: ...

    def ratings(self, symbol: str) -> Json: ...

    def fund(self, symbol: str) -> Json: ...
