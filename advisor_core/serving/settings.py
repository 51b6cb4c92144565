"""Settings of the four servers."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr

from advisor_core.settings import BaseUrl, Environment


class ServerSettings(Environment):
    """How a server is reached, and how it treats tasks."""

    public_url: BaseUrl | None = Field(
        None, description="The address that this server's card gives. Unset, it is the one that the caller used."
    )
    web_hosts: str = Field(
        "",
        description="Host names by which a server with no authentication may be reached, separated by commas. "
        "Localhost, IP addresses, Compose's service names and the host of ADVISOR_PUBLIC_URL always may.",
    )
    public_metrics: bool = Field(True, description="Whether `/metrics` answers without credentials.")
    max_request_bytes: PositiveInt = Field(256 * 1024, description="The largest request, but for an upload.")
    task_timeout: PositiveFloat = Field(300, description="Seconds after which a running task fails.")
    task_lease: PositiveFloat = Field(
        15, description="Seconds without a sign of life after which a task's process is taken for dead."
    )
    task_retention_days: PositiveFloat = Field(7, description="Days for which a task is kept after its last change.")
    drain_seconds: PositiveInt = Field(25, description="How long running tasks get to finish after SIGTERM.")
    push_hosts: str = Field("", description="Private hosts that may receive push notifications, separated by commas.")
    push_key: SecretStr | None = Field(
        None,
        min_length=16,
        description="The secret that stored push credentials are encrypted with. Unset, it is the file `push.key` "
        "in ADVISOR_HOME, or PostgreSQL's password.",
    )
    log_level: Literal["debug", "info", "warning", "error"] | None = Field(
        None, description="What servers log. Unset, it is `info`, or `warning` at a terminal."
    )


class AccessSettings(Environment):
    """Who may call a server, and how often."""

    auth: Literal["auto", "required", "none"] = Field(
        "auto",
        description="`auto` asks for credentials once a key has been created or an OIDC issuer is set. "
        "`required` always does. `none` never does, on any address.",
    )
    analyst_key: SecretStr | None = Field(
        None, min_length=16, description="The orchestrator's credential. Set the same secret on it and on the analysts."
    )
    rate_limit: int = Field(600, ge=0, description="Requests a minute for each team, on each service. 0 is no limit.")
    oidc_issuer: str | None = Field(None, pattern="^https?://", description="Accept bearer tokens from this issuer.")
    oidc_audience: str | None = Field(None, description="The audience that a bearer token must name.")
    oidc_team_claim: str | None = Field(
        None, description="The claim that names a token's team. Unset, each subject is an owner of its own."
    )
