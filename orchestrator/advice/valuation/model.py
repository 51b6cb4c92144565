"""What the rest of a valuation needs from its main method."""

from typing import Literal, NamedTuple, Protocol

Moved = Literal["growth and margins", "margins", "return on equity"]


class Cases(NamedTuple):
    """Formulas for the value per share if the business does clearly better or worse, and what differs in them."""

    bull: str
    bear: str
    moved: Moved


class Model(Protocol):
    """A method whose facts are on the sheet. It writes formulas, so that every variation is a fact too."""

    @property
    def value_id(self) -> str:
        """The fact that holds its value per share."""

    @property
    def driver(self) -> str:
        """The assumption that the value turns on most."""

    def cases(self) -> Cases:
        """Its bull and bear cases, which lie on either side of its value."""

    def driver_for(self, value_per_share: str) -> str:
        """The level of the driver at which a share would be worth this."""


def shifted(fact_id: str, step: float) -> str:
    """A formula for a fact moved by a step."""
    return f"{fact_id} {'+' if step > 0 else '-'} {abs(step):g}" if step else fact_id
