"""Yahoo Finance through yfinance. Importing this loads pandas, so it waits for the first reply that is not cached."""

import difflib
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import yfinance
from yfinance.const import EQUITY_SCREENER_EQ_MAP
from yfinance.data import YfData
from yfinance.exceptions import YFException, YFPricesMissingError, YFRateLimitError

from advisor_core.errors import BadInput, NoData
from advisor_core.facts import finite
from advisor_core.market.feed import Frequency, Json, Span, StatementKind
from advisor_core.market.records import Screen
from advisor_core.market.yahoo_session import Refused, YahooSession, rate_limited, source_down

T = TypeVar("T")

HEADLINES = 30
RATING_CHANGES = 200
"""More than the most followed stock gets in a quarter. Yahoo sends a decade of them."""
_GRADES = {"strongBuy": "strong_buy", "buy": "buy", "hold": "hold", "sell": "sell", "strongSell": "strong_sell"}
_NOTHING_THERE = (KeyError, IndexError, AttributeError, TypeError)
"""How yfinance trips over a well-formed reply that holds no rows."""

_lock = threading.Lock()
_configured: tuple[str | None, Path] | None = None


def _configure(base_url: str | None, home: Path) -> YahooSession:
    """yfinance has one session and one cache folder for the whole process."""
    global _configured
    with _lock:
        if _configured != (base_url, home):
            yfinance.config.debug.hide_exceptions = False
            logging.getLogger("yfinance").setLevel(logging.CRITICAL)
            yfinance.set_tz_cache_location(str(home / "yfinance"))
            YfData(session=YahooSession(base_url))
            _configured = (base_url, home)
        session: YahooSession = YfData()._session
    return session


@contextmanager
def _named_failures() -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise refusal.error from None
    except YFRateLimitError:
        raise rate_limited() from None
    except YFPricesMissingError as error:
        if any(word in str(error).lower() for word in ("crumb", "unauthorized", "status_code")):
            raise source_down("it refused the request") from error
        raise NoData(str(error)) from error
    except OSError as error:
        status = getattr(getattr(error, "response", None), "status_code", 0)
        raise source_down(f"HTTP {status}" if status >= 400 else "no answer") from error
    except (YFException, ValueError) as error:
        if any(words in str(error) for words in ("No Fund data", "No upgrade/downgrade history")):
            raise NoData(str(error)) from error
        raise source_down("its reply could not be read") from error
    finally:
        YfData.cache_get.cache_clear()  # it would keep replies for ever


def _or_empty(read: Callable[[], T], empty: T) -> T:
    try:
        with _named_failures():
            return read()
    except (NoData, *_NOTHING_THERE):
        return empty


class YahooFeed:
    """The `Feed` for real securities."""

    def __init__(self, base_url: str | None, home: Path) -> None:
        self.session = _configure(base_url, home)

    def _ticker(self, symbol: str) -> Any:
        return yfinance.Ticker(symbol, session=self.session)

    def info(self, symbol: str) -> Json:
        def read() -> Json:
            try:
                info = self._ticker(symbol).info
            except _NOTHING_THERE as error:  # taken for an empty reply, this would make every ticker unknown
                raise ValueError from error
            return dict(info) if info.get("quoteType") not in (None, "NONE") else {}

        return _or_empty(read, {})

    def history(self, symbol: str, span: Span = "max") -> Json:
        def read() -> Json:
            ticker = self._ticker(symbol)
            frame = ticker.history(period=span, auto_adjust=False)
            frame.index = frame.index.strftime("%Y-%m-%d")
            traded = frame[(frame["Close"] > 0) & ~frame.index.duplicated(keep="last")]
            adjusted = traded["Adj Close"].where(traded["Adj Close"] > 0, traded["Close"])
            return {
                "currency": ticker.get_history_metadata()["currency"],
                "dates": traded.index.tolist(),
                # Yahoo sends single-precision numbers, so digits past the seventh are noise.
                "closes": [float(f"{close:.7g}") for close in traded["Close"]],
                "adjusted": [float(f"{close:.7g}") for close in adjusted],
                "volumes": traded["Volume"].fillna(0).tolist(),
                "dividends": frame["Dividends"][frame["Dividends"] > 0].to_dict(),
                "splits": frame["Stock Splits"][frame["Stock Splits"] > 0].to_dict(),
            }

        return _or_empty(read, {})

    def statement(self, symbol: str, kind: StatementKind, frequency: Frequency) -> Json:
        def read() -> Json:
            ticker = self._ticker(symbol)
            get = {"income": ticker.get_income_stmt, "balance": ticker.get_balance_sheet}.get(
                kind, ticker.get_cash_flow
            )
            frame = get(freq="yearly" if frequency == "annual" else frequency)
            return {f"{day:%Y-%m-%d}": frame[day].dropna().to_dict() for day in frame.columns}

        return _or_empty(read, {})

    def news(self, symbol: str) -> list[Json]:
        return _or_empty(lambda: list(self._ticker(symbol).get_news(count=HEADLINES)), [])

    def search(self, text: str) -> list[Json]:
        options = {"news_count": 0, "lists_count": 0, "enable_fuzzy_query": True, "session": self.session}
        return _or_empty(lambda: list(yfinance.Search(text, **options).quotes), [])

    def screen(self, screen: Screen) -> list[Json]:
        def read() -> list[Json]:
            options = {"size": screen.limit, "sortField": "intradaymarketcap", "session": self.session}
            return list(yfinance.screen(_query(screen), **options)["quotes"])

        return _or_empty(read, [])

    def estimates(self, symbol: str) -> Json:
        def read() -> Json:
            growth = self._ticker(symbol).get_revenue_estimate()["growth"]
            return {"this_year": finite(growth.get("0y")), "next_year": finite(growth.get("+1y"))}

        return _or_empty(read, {})

    def ratings(self, symbol: str) -> Json:
        def counts() -> list[Json]:
            return [
                {"months_ago": abs(int(month["period"].removesuffix("m")))}
                | {ours: int(finite(month.get(theirs)) or 0) for theirs, ours in _GRADES.items()}
                for month in self._ticker(symbol).get_recommendations().to_dict("records")
            ]

        def changes() -> list[Json]:
            notes = self._ticker(symbol).get_upgrades_downgrades().sort_index(ascending=False).fillna("")
            return [
                {"day": f"{day:%Y-%m-%d}", "firm": note["Firm"], "action": note["Action"], "grade": note["ToGrade"]}
                | {"earlier_grade": note.get("FromGrade", ""), "target": finite(note.get("currentPriceTarget"))}
                for day, note in notes.head(RATING_CHANGES).iterrows()
            ]

        return {"counts": _or_empty(counts, list[Json]()), "changes": _or_empty(changes, list[Json]())}

    def fund(self, symbol: str) -> Json:
        def read() -> Json:
            data = self._ticker(symbol).get_funds_data()
            overview, costs = data.fund_overview, data.fund_operations.iloc[:, 0]
            return {
                "category": overview["categoryName"],
                "family": overview["family"],
                "expense_ratio": finite(costs["Annual Report Expense Ratio"]),
                "turnover": finite(costs["Annual Holdings Turnover"]),
                "holdings": [{"symbol": s, "name": n, "weight": w} for s, n, w in data.top_holdings.itertuples()],
                "sectors": {name: weight for name, weight in data.sector_weightings.items() if finite(weight)},
                "asset_classes": {n.removesuffix("Position"): w for n, w in data.asset_classes.items() if finite(w)},
            }

        return _or_empty(read, {})


def _screener_name(field: str, name: str) -> str:
    """The screener spells its sectors and industries with other dashes than `info` does."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, text.lower()))

    listed: Any = EQUITY_SCREENER_EQ_MAP[field]
    names: set[str] = set().union(*listed.values()) if isinstance(listed, dict) else listed
    known, wanted = {letters(candidate): candidate for candidate in sorted(names)}, letters(name)
    if wanted in known:
        return known[wanted]
    near = [key for key in known if wanted in key] or difflib.get_close_matches(wanted, known) or list(known)
    raise BadInput(f"Yahoo Finance has no {field} {name!r}. Try {', '.join(known[key] for key in near[:12])}.")


def _query(screen: Screen) -> Any:
    query = yfinance.EquityQuery
    regions = [query("eq", ["region", _screener_name("region", region)]) for region in screen.regions]
    conditions = [query("or", regions) if len(regions) > 1 else regions[0]]
    for field, name in (("sector", screen.sector), ("industry", screen.industry)):
        if name:
            conditions.append(query("eq", [field, _screener_name(field, name)]))
    bounds = (
        ("gte", "intradaymarketcap", screen.min_market_cap),
        ("lte", "intradaymarketcap", screen.max_market_cap),
        ("gte", "peratio.lasttwelvemonths", screen.min_pe),
        ("lte", "peratio.lasttwelvemonths", screen.max_pe),
        ("gte", "forward_dividend_yield", screen.min_dividend_yield and screen.min_dividend_yield * 100),
        ("lte", "beta", screen.max_beta),
    )
    conditions += [query(test, [field, bound]) for test, field, bound in bounds if bound is not None]
    return query("and", conditions) if len(conditions) > 1 else conditions[0]
