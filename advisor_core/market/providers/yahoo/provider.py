"""The provider for Yahoo Finance."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from advisor_core.errors import NoData, SourceDown
from advisor_core.market.providers import Provider
from advisor_core.market.providers.yahoo import translation
from advisor_core.market.records import Column, Fund, Headline, Listing, Match, PriceSeries, Ratings, Screen, Span
from advisor_core.messages import YAHOO, ByScreen, sentences
from advisor_core.settings import Settings

if TYPE_CHECKING:
    from advisor_core.market.providers.yahoo.api import YahooApi


class Yahoo(Provider):
    """Real securities, through yfinance."""

    name = YAHOO
    requests: ClassVar[Mapping[str, int]] = {"listing": 2, "ratings": 2}

    def __init__(self) -> None:
        self.settings = Settings.current()
        self.address, self.rate = self.settings.yahoo_url or "", self.settings.yahoo_rate

    def _api(self) -> "YahooApi":
        # This loads pandas, so it waits for the first reply that is not cached.
        from advisor_core.market.providers.yahoo.api import YahooApi

        return YahooApi(self.settings.yahoo_url, self.settings.home)

    def listing(self, symbol: str) -> Listing | None:
        return translation.listing(info) if (info := self._api().info(symbol)) else None

    def prices(self, symbol: str, span: Span) -> PriceSeries | None:
        return self._api().history(symbol, span)

    def statements(self, symbol: str) -> list[Column]:
        return self._api().statements(symbol)

    def headlines(self, symbol: str) -> list[Headline]:
        return translation.headlines(self._api().news(symbol))

    def ratings(self, symbol: str) -> Ratings:
        return Ratings.model_validate(self._api().ratings(symbol))

    def fund(self, symbol: str) -> Fund:
        return Fund.model_validate(self._api().fund(symbol))

    def search(self, text: str) -> list[Match]:
        return [*map(translation.match, self._api().search(text))]

    def screen(self, screen: Screen) -> list[Listing]:
        return [*map(translation.listing, self._api().screen(screen))]

    def exchange_rates(self, currencies: Sequence[str], to: str) -> dict[str, float]:
        pairs = {f"{currency}{to}=X": currency for currency in currencies}
        return {pairs[pair]: price for pair, price in self._api().prices(list(pairs)).items() if pair in pairs}

    def check(self) -> str:
        fix = "Its address is set by ADVISOR_YAHOO_URL." if self.address else ByScreen("--demo works without it.")
        try:
            if self.listing("AAPL"):
                return "It knows AAPL."
        except SourceDown as error:
            raise SourceDown(sentences(error.message, fix)) from error
        raise NoData(sentences("It does not know AAPL.", fix))
