"""Other teams' A2A agents and MCP servers that the orchestrator may use."""

import json
import re
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, SecretStr, field_validator, model_validator
from pydantic_settings import NoDecode

from advisor_core.analysts import ANALYSTS
from advisor_core.settings import BaseUrl, Environment

_NAME = re.compile(r"[a-z][a-z0-9_]{0,23}")  # it becomes part of a tool's name, of which providers allow 64 characters


class ExtraAgent(BaseModel):
    """An A2A agent. Its card is under `url`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    url: BaseUrl
    key: SecretStr | None = None


class McpServer(BaseModel):
    """An MCP server, in the form that MCP clients share: an address, or a program to start."""

    model_config = ConfigDict(frozen=True)

    url: BaseUrl | None = None
    headers: dict[str, str] = Field({}, repr=False)
    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = Field({}, repr=False)
    tools: list[str] | None = Field(None, description="Only these. Left out, those that are marked read-only.")

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if bool(self.url) == bool(self.command):
            raise ValueError("give each server either a url or a command")
        return self


class ExtraSettings(Environment):
    """More tools for the orchestrator."""

    extra_agents: Annotated[dict[str, ExtraAgent], NoDecode] = Field(
        {}, description='A2A agents to use as tools: `name=URL,name=URL`, or JSON as {"name": {"url", "key"}}.'
    )
    mcp_servers: Annotated[dict[str, McpServer], NoDecode] = Field(
        {},
        description='MCP servers to use as tools: `name=URL,name=URL`, or JSON as {"name": {"url", "headers"}} or '
        '{"name": {"command", "args", "env"}}.',
    )
    extra_timeout: PositiveFloat = Field(45, description="Seconds after which an extra agent or MCP tool is given up.")

    @field_validator("extra_agents", "mcp_servers", mode="before")
    @classmethod
    def _by_name(cls, value: Any) -> Any:
        entries = _entries(value) if isinstance(value, str) else value
        for name in entries:
            if not _NAME.fullmatch(name):
                raise ValueError("write name=URL, where a name is up to 24 lower-case letters, digits and underscores")
            if name in ANALYSTS:
                raise ValueError(f"{name} is one of the advisor's own, whose address is {name.upper()}_URL")
        return {name: {"url": entry} if isinstance(entry, str) else entry for name, entry in entries.items()}


def _entries(text: str) -> Any:
    if not text.lstrip().startswith("{"):
        pairs = (entry.partition("=") for entry in text.split(",") if entry.strip())
        return {name.strip(): url for name, _, url in pairs}
    try:
        entries = json.loads(text)
    except ValueError as error:
        raise ValueError(f"its JSON cannot be read ({error})") from None
    return inner if isinstance(inner := entries.get("mcpServers"), dict) else entries
