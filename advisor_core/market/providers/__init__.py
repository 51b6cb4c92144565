"""What a source of market data answers, and which one is in use."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import ClassVar

from advisor_core.errors import BadInput, NoData
from advisor_core.market.records import Column, Fund, Headline, Listing, Match, PriceSeries, Ratings, Screen, Span
from advisor_core.messages import Message
from advisor_core.settings import Settings

GROUP = "advisor.providers"
"""The entry points under which another package names its subclass of `Provider`."""
_BUILT_IN = {"yahoo": "yahoo.provider:Yahoo", "files": "files.provider:Files", "demo": "demo:Demo"}


class Provider(ABC):
    """A source of market data. One is made for each use, so making it must be cheap. Its calls may block.

    A symbol is spelled as `AAPL`, `BP.L`, `^TNX` (the ten-year Treasury yield) or `EURUSD=X` (dollars for a euro).
    An empty result means that the source answered, and has nothing. An outage is `SourceDown` or `RateLimited`.
    """

    name: str
    """What facts cite."""
    offline: ClassVar[bool] = False
    """Whether it needs no network. Then nothing is cached or paced, and the SEC is not asked either."""
    fictional: ClassVar[bool] = False
    address: str = ""
    """Each address has a cache and a pause of its own. It is stored, so it must hold no secret."""
    rate: float = 2
    """Most requests a second, over all replicas."""
    requests: ClassVar[Mapping[str, int]] = {}
    """By a method's name, how many requests it makes, where that is more than one."""

    @abstractmethod
    def listing(self, symbol: str) -> Listing | None:
        """Who the security is, and today's key figures."""

    @abstractmethod
    def prices(self, symbol: str, span: Span) -> PriceSeries | None:
        """Daily closes for at least that span."""

    def statements(self, symbol: str) -> list[Column]:
        """Each period that has any line."""
        return []

    def headlines(self, symbol: str) -> list[Headline]:
        """The latest news."""
        return []

    def ratings(self, symbol: str) -> Ratings:
        """Brokers' ratings."""
        return Ratings()

    def fund(self, symbol: str) -> Fund:
        """A fund's costs and holdings."""
        return Fund()

    def search(self, text: str) -> list[Match]:
        """Securities whose ticker or name is like this lower-case text, best first."""
        return []

    def screen(self, screen: Screen) -> list[Listing]:
        """The stocks that pass, largest first. Peers are found with it."""
        raise NoData(Message("{source}: stocks cannot be screened.", source=self.name))

    def exchange_rates(self, currencies: Sequence[str], to: str) -> dict[str, float]:
        """Roughly what a unit of each currency is worth in another, to rank a screen's stocks by size."""
        return {}

    def why_unknown(self, typed: str) -> str | None:
        """What to say of a ticker that it lacks, in place of suggesting others."""
        return None

    def check(self) -> str:
        """For `advisor doctor`: what shows that it works. Raises an `AdvisorError` if it does not."""
        return "It knows AAPL." if self.listing("AAPL") else "It answers, but does not know AAPL."


def chosen_provider(name: str | None = None) -> Provider:
    """The provider of that name, or the one that the settings name."""
    name = name or Settings.current().provider.strip().lower()
    try:
        provider = _load(name)()
        if not (isinstance(provider, Provider) and provider.name):
            raise TypeError(f"it is no subclass of {__name__}.Provider with a name")
    except BadInput:
        raise
    except Exception as error:  # another package's code can fail in any way
        text = "The provider {name} cannot be loaded ({error}). Repair its package, or change ADVISOR_PROVIDER."
        raise BadInput(Message(text, name=name, error=f"{type(error).__name__}: {error}")) from error
    return provider


@cache
def _load(name: str) -> type[object]:
    known = {ours: EntryPoint(ours, f"{__name__}.{path}", GROUP) for ours, path in _BUILT_IN.items()}
    if name not in known:  # reading every package's entry points is slow
        known |= {each.name.lower(): each for each in entry_points(group=GROUP)}
    if name not in known:
        text = "ADVISOR_PROVIDER is {name}, but no such provider is installed. Choose from {names}."
        raise BadInput(Message(text, name=name, names=sorted(known)))
    kind: type[object] = known[name].load()
    return kind
