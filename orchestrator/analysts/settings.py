"""Where the analysts are, and how long they are waited for."""

from typing import TYPE_CHECKING, Any

from pydantic import Field, PositiveFloat, create_model

from advisor_core.analysts import ANALYSTS
from advisor_core.settings import BaseUrl, Environment

_URLS: dict[str, Any] = {
    f"{name}_url": (
        BaseUrl | None,
        Field(None, validation_alias=row.url_setting, description=f"Use this running {name.replace('_', ' ')}."),
    )
    for name, row in ANALYSTS.items()
}
if TYPE_CHECKING:
    _Addresses = Environment
else:
    _Addresses = create_model("_Addresses", __base__=Environment, **_URLS)


class AnalystSettings(_Addresses):
    """An analyst with no address is started inside the orchestrator, on loopback."""

    analyst_timeout: PositiveFloat = Field(45, description="Seconds after which an analyst is given up on.")

    def url_of(self, analyst: str) -> str | None:
        """The analyst's address, if one is set."""
        return getattr(self, f"{analyst}_url", None)
