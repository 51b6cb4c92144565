"""One security that a file knows by its ticker, and another only by its ISIN, its CUSIP or its name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache

from advisor_core.market.tickers import is_symbol
from orchestrator.ledger.log import Log
from orchestrator.ledger.records import Position, Statement, Trade, by_account

ISIN = re.compile(r"[A-Z]{2}[A-Z\d]{9}\d", re.ASCII)
OTHER_CLASS = 2
"""One share's prices in neighbouring months are seldom this many times apart."""
_LEGAL_FORMS = frozenset({"inc", "corp", "corporation", "co", "com", "ltd", "plc", "ag", "se", "sa", "nv", "the"})


@dataclass
class _Seen:
    """The statements that have a security under one name, and a price of it in each month."""

    files: set[int] = field(default_factory=set)
    prices: dict[int, Decimal] = field(default_factory=dict)

    def may_be(self, other: "_Seen") -> bool:
        """Two classes of share may have one name. A file that has both tells them apart, and so may their prices."""
        near = ((p, other.prices.get(month + gap, p)) for month, p in self.prices.items() for gap in (-1, 0, 1))
        return not self.files & other.files and all(max(pair) < OTHER_CLASS * min(pair) for pair in near)


def is_ticker(code: str) -> bool:
    """Whether a security is held under a ticker, and not under an ISIN or a name."""
    return is_symbol(code) and not ISIN.fullmatch(code)


def tickers_in(statements: list[Statement]) -> dict[str, str]:
    """The ticker of each security that has none, where just one has the same name and currency."""
    if len(statements) < 2 or all(map(is_ticker, {code for statement in statements for code in statement.tickers})):
        return {}
    named: dict[tuple[str, str], dict[str, _Seen]] = defaultdict(lambda: defaultdict(_Seen))
    for file, statement in enumerate(statements):
        rows: list[Position | Trade] = [*statement.positions, *statement.trades]
        for row in rows:
            if row.ticker and row.quantity and (name := _plain(row.name)):
                seen = named[name, row.currency][row.ticker]
                seen.files.add(file)
                if row.price:
                    day = row.date if isinstance(row, Trade) else statement.as_of
                    seen.prices[day.year * 12 + day.month] = row.price
    found: dict[str, set[str]] = defaultdict(set)
    for code, ticker in _pairs(named.values()):
        found[code].add(ticker)
    return {code: its.pop() for code, its in found.items() if len(its) == 1}


def joined(statements: list[Statement]) -> list[Statement]:
    """The statements, with each security under the ticker that its own account shows it to have, or else another."""
    own = {account: tickers_in(its) for account, its in by_account(statements).items()}
    anywhere = {code: ticker for its in own.values() for code, ticker in its.items()}
    return [under(anywhere | own[each.account], each) for each in statements] if anywhere else statements


def under(tickers: dict[str, str], statement: Statement) -> Statement:
    """A statement with other tickers for some securities."""
    return Log(tickers=tickers).settled(statement, statement.account)


def _pairs(namesakes: Iterable[dict[str, _Seen]]) -> Iterator[tuple[str, str]]:
    for seen in (each for each in namesakes if len(each) == 2):
        code, ticker = sorted(seen, key=is_ticker)
        if is_ticker(ticker) and not is_ticker(code) and seen[code].may_be(seen[ticker]):
            yield code, ticker


@lru_cache(4096)
def _plain(name: str) -> str:
    words = re.findall(r"\w+", name.casefold().replace(".", ""))
    return " ".join(word for word in words if word not in _LEGAL_FORMS)
