"""Who is calling. Every route is closed unless it is declared public, and runs as its caller's owner."""

import hmac
import math
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy import Column, Double, Table, Text, case, select
from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from advisor_core.db.database import engine, metadata, upsert
from advisor_core.errors import BadInput, SourceDown
from advisor_core.loopback import is_loopback
from advisor_core.owners import LOCAL_OWNER, ORCHESTRATOR, acting_as
from advisor_core.serving.access import keys
from advisor_core.serving.access.addresses import MCP_PATH, RESOURCE_METADATA, address_of, is_our_name
from advisor_core.serving.access.limits import Refusal
from advisor_core.serving.outages import DATABASE_FAULTS, OUTAGE, outage_of
from advisor_core.serving.settings import AccessSettings

MINUTE = 60

rate_limits = Table(
    "rate_limits",
    metadata,
    Column("service", Text, primary_key=True),
    Column("owner", Text, primary_key=True),
    Column("refilled_at", Double, nullable=False),
)


async def seconds_to_wait(service: str, owner: str, per_minute: int) -> float:
    """Count a request and return 0, or return how long it is until one is allowed.

    This is a token bucket that holds a minute's requests, kept as the time at which it will be full again.
    """
    async with (await engine()).connect() as connection:
        # In a transaction, the team's row would stay locked until this busy process got round to committing.
        await connection.execution_options(isolation_level="AUTOCOMMIT")
        now, cost, refilled_at = time.time(), MINUTE / per_minute, rate_limits.c.refilled_at
        empty_at = now + MINUTE - cost
        take = (
            upsert(connection, rate_limits)
            .values(service=service, owner=owner, refilled_at=now + cost)
            .on_conflict_do_update(
                index_elements=["service", "owner"],
                set_={"refilled_at": case((refilled_at > now, refilled_at), else_=now) + cost},
                where=refilled_at <= empty_at,
            )
        )
        if await connection.scalar(take.returning(refilled_at)) is not None:
            return 0
        bucket = select(refilled_at).where(rate_limits.c.service == service, rate_limits.c.owner == owner)
        return float((await connection.execute(bucket)).scalar_one()) - empty_at


if TYPE_CHECKING:
    from advisor_core.serving.access.oidc import Issuer

KEY_HEADER = "X-API-Key"
PROBES = ("/health", "/ready")
"""A load balancer asks these under any name, or none. They say only whether the server works."""


@dataclass(frozen=True)
class Caller:
    """An owner, and the requests a minute that it may make. 0 is no limit."""

    owner: str
    per_minute: int = 0


class Access:
    """One service's rules. `orchestrator_key` is a secret that it accepts besides those in the database."""

    def __init__(self, service: str, settings: AccessSettings, orchestrator_key: str | None = None) -> None:
        self.issuer = _issuer(settings)
        self.guards_every_route = settings.auth == "auto"
        """With `none`, the operator has said that programs may call by any name."""
        self._service = service
        self._settings = settings
        self._orchestrator_key = orchestrator_key
        self._closed = settings.auth == "required" or self.issuer is not None
        self._public: list[str] = []

    def make_public(self, *paths: str) -> None:
        """Let anybody GET these paths. One that ends in `*` stands for all that start so. They must show no data."""
        self._public += paths

    def is_public(self, method: str, path: str) -> bool:
        """Whether this request needs no credentials."""
        return method in ("GET", "HEAD") and any(
            path.startswith(known[:-1]) if known.endswith("*") else path == known for known in self._public
        )

    async def needs_credentials(self) -> bool:
        """Whether anonymous callers are refused. A running server begins to as soon as the first key is created."""
        if self._settings.auth == "none":
            return False
        self._closed = self._closed or await keys.any_key_issued()
        return self._closed

    async def check_address(self, host: str) -> None:
        """Refuse to face a network with no authentication, unless the operator has said so outright."""
        if not (is_loopback(host) or self._settings.auth == "none" or await self.needs_credentials()):
            raise BadInput(
                f"Anybody who can reach {host} could use this server, since it has no authentication. Create a key "
                "with `advisor keys create TEAM`, set ADVISOR_OIDC_ISSUER, or allow it with ADVISOR_AUTH=none."
            )

    async def check_host(self, headers: Headers) -> None:
        """Refuse a name that is not ours, unless credentials guard the server. Raises `Refusal`.

        A site can point its own name at 127.0.0.1. Its page then counts as ours, and chooses most other headers.
        """
        if is_our_name(headers.get("Host", "")) or self._is_orchestrator(_secret_in(headers)):
            return
        try:
            if await self.needs_credentials():
                return
        except DATABASE_FAULTS:
            raise Refusal(503, str(OUTAGE), {"Retry-After": "1"}) from None
        raise Refusal(403, "This server does not go by that name. Open it as localhost, or set ADVISOR_WEB_HOSTS.")

    async def admit(self, headers: Headers) -> str:
        """The owner behind a request, which is counted against its limit. Raises `Refusal`."""
        try:
            caller = await self._identify(headers)
            if caller.per_minute and (
                wait := math.ceil(await seconds_to_wait(self._service, caller.owner, caller.per_minute))
            ):
                message = f"Your team may make {caller.per_minute} requests a minute. Try again in {wait} s."
                raise Refusal(429, message, {"Retry-After": str(wait)})
        except (SourceDown, *DATABASE_FAULTS) as error:
            raise Refusal(
                503, str(error if isinstance(error, SourceDown) else outage_of(error)), {"Retry-After": "1"}
            ) from None
        return caller.owner

    def _is_orchestrator(self, secret: str) -> bool:
        return bool(key := self._orchestrator_key) and hmac.compare_digest(secret.encode(), str(key).encode())

    async def _identify(self, headers: Headers) -> Caller:
        if self._is_orchestrator(secret := _secret_in(headers)):
            return Caller(ORCHESTRATOR)
        if not await self.needs_credentials():
            _refuse_other_sites(headers)
            return Caller(LOCAL_OWNER)
        if not secret:
            message = f"Send an API key in the {KEY_HEADER} header, or a bearer token."
            raise Refusal(401, message, {"WWW-Authenticate": "Bearer"})
        if secret.startswith(keys.PREFIX):
            if key := await keys.find_key(secret):
                return Caller(key.team, self._settings.rate_limit if key.per_minute is None else key.per_minute)
        elif self.issuer and (owner := await self.issuer.owner_of(secret)):
            return Caller(owner, self._settings.rate_limit)
        message = "The key or token is wrong, expired or revoked. Ask this server's operator for another."
        raise Refusal(401, message, {"WWW-Authenticate": 'Bearer error="invalid_token"'})


class RequireAccess:
    """Middleware that serves each request as its owner."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        try:
            if self._access.guards_every_route and scope["path"] not in PROBES:
                await self._access.check_host(headers)
            is_public = self._access.is_public(scope["method"], scope["path"])
            owner = None if is_public else await self._access.admit(headers)
        except Refusal as refusal:
            return await self._answer(refusal, scope)(scope, receive, send)
        if owner is None:
            return await self._app(scope, receive, send)
        scope["owner"] = owner
        with acting_as(owner):
            return await self._app(scope, receive, send)

    def _answer(self, refusal: Refusal, scope: Scope) -> Response:
        response = refusal.response()
        if refusal.status == 401 and self._access.issuer and scope["path"] == MCP_PATH:
            challenge = response.headers["WWW-Authenticate"]
            metadata = f'resource_metadata="{address_of(HTTPConnection(scope))}{RESOURCE_METADATA}{MCP_PATH}"'
            response.headers["WWW-Authenticate"] = f"{challenge}{',' if '=' in challenge else ''} {metadata}"
        return response


def _issuer(settings: AccessSettings) -> "Issuer | None":
    if not settings.oidc_issuer:
        return None
    if not settings.oidc_audience:
        raise BadInput("Set ADVISOR_OIDC_AUDIENCE too. Without it, a token meant for any other service would do.")
    from advisor_core.serving.access.oidc import Issuer

    return Issuer(settings.oidc_issuer, settings.oidc_audience, settings.oidc_team_claim)


def _secret_in(headers: Headers) -> str:
    scheme, _, token = headers.get("Authorization", "").partition(" ")
    return (headers.get(KEY_HEADER) or (token if scheme.lower() == "bearer" else "")).strip()


def _refuse_other_sites(headers: Headers) -> None:
    """With no credentials to lack, any web page could reach this server through its visitor's browser."""
    host, origin = headers.get("X-Forwarded-Host") or headers.get("Host", ""), headers.get("Origin")
    if origin and origin.partition("://")[2].lower() != host.lower():
        raise Refusal(403, "A page from another site may not use this server.")
