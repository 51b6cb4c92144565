"""Settings, read from environment variables."""

import os
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any, Self, cast
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import AfterValidator, Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from advisor_core.errors import BadInput

SECRETS_FOLDER = "ADVISOR_SECRETS_DIR"
"""A folder of files, each named for a variable and holding its value. The environment wins over them."""


def _base_url(text: str) -> str:
    parts = urlsplit(text.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("give an address that starts with http:// or https://")
    return text.strip().rstrip("/")


BaseUrl = Annotated[str, AfterValidator(_base_url)]


class Environment(BaseSettings):
    """A group of settings. Field `x` is the variable `ADVISOR_X`, unless it has an alias."""

    model_config = SettingsConfigDict(env_prefix="ADVISOR_", env_ignore_empty=True, frozen=True, extra="ignore")

    @classmethod
    @cache  # `current` asks on every call
    def variables(cls) -> dict[str, str]:
        """Each field's variable."""
        return {name: str(f.validation_alias or f"ADVISOR_{name}").upper() for name, f in cls.model_fields.items()}

    @classmethod
    def current(cls) -> Self:
        """The settings as the environment has them now."""
        values = tuple(map(os.environ.get, cls.variables().values()))
        return cast(Self, _read(cls, os.environ.get(SECRETS_FOLDER) or None, values))


@lru_cache(maxsize=64)
def _read(group: Any, secrets: str | None, _values: tuple[str | None, ...]) -> Any:
    try:
        return group(_secrets_dir=secrets)
    except ValidationError as error:
        problem = error.errors()[0]
        field = str(problem["loc"][0])
        reason = problem["msg"].removeprefix("Value error, ")
        raise BadInput(f"{group.variables().get(field, field)} is not valid: {reason}.") from None


class Settings(Environment):
    """Where state lives, and where data comes from."""

    home: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        default_factory=lambda: user_data_path("advisor"), description="Folder for the database, reports and cache."
    )
    database_url: str | None = Field(None, repr=False, description="PostgreSQL instead of SQLite.")
    provider: str = Field("yahoo", description="Where market data comes from: yahoo, files, or an installed provider.")
    yahoo_url: BaseUrl | None = Field(None, description="Send Yahoo Finance requests to this address.")
    yahoo_rate: float = Field(2, gt=0, description="Most requests a second to Yahoo Finance, over all replicas.")
    yahoo_timeout: float = Field(15, gt=0, description="Seconds to wait for one reply from Yahoo Finance.")
    sec_url: BaseUrl | None = Field(None, description="Send SEC EDGAR requests to this address.")
    demo: bool = Field(False, description="Use only the fictional companies, offline.")
