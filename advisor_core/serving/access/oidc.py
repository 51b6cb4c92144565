"""Bearer tokens from an OpenID Connect issuer."""

import asyncio
import hashlib
import math
import time
from typing import Any

import httpx
import jwt

from advisor_core.errors import SourceDown
from advisor_core.owners import LOCAL_OWNER
from advisor_core.serving.access.keys import TEAM_NAME

ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
"""Public-key signatures only: with a shared-secret algorithm, the published key would sign tokens."""
KEYS_LIFETIME = 300
"""Seconds for which a key that the issuer has withdrawn is still accepted."""
REFETCH_PAUSE = 5
"""A token with an unknown key may mean a rotation, but must not let strangers make us flood the issuer."""
CLOCK_SKEW = 30
FETCH_SECONDS = 5


class Issuer:
    """Checks a token's signature, issuer, audience and dates."""

    def __init__(self, url: str, audience: str, team_claim: str | None) -> None:
        self.url = url
        self.discovery_url = f"{url.rstrip('/')}/.well-known/openid-configuration"
        self._audience = audience
        self._team_claim = team_claim
        self._keys: dict[str | None, jwt.PyJWK] = {}
        self._asked_at = -math.inf
        self._fetching = asyncio.Lock()

    async def owner_of(self, token: str) -> str | None:
        """Whom a token stands for, or None if it is not valid. Raises `SourceDown` if the issuer's keys are unknown."""
        try:
            if not (key := await self._key(jwt.get_unverified_header(token).get("kid"))):
                return None
            claims = jwt.decode(
                token,
                key.key,
                ALGORITHMS,
                {"require": ["exp", "sub"]},
                audience=self._audience,
                issuer=self.url,
                leeway=CLOCK_SKEW,
            )
        except (jwt.PyJWTError, TypeError):  # TypeError: the token names an algorithm that is not its key's
            return None
        return self._owner(claims)

    def _owner(self, claims: dict[str, Any]) -> str | None:
        if not self._team_claim:
            # A subject may be any text. The colon keeps it apart from every team's name.
            return f"oidc:{hashlib.sha256(claims['sub'].encode()).hexdigest()[:32]}"
        team = claims.get(self._team_claim)
        return team if isinstance(team, str) and TEAM_NAME.fullmatch(team) and team != LOCAL_OWNER else None

    async def _key(self, key_id: str | None) -> jwt.PyJWK | None:
        if key_id not in self._keys or time.monotonic() - self._asked_at > KEYS_LIFETIME:
            async with self._fetching:
                if time.monotonic() - self._asked_at > REFETCH_PAUSE:
                    self._keys = await self._fetch() or self._keys
                    self._asked_at = time.monotonic()
        if not self._keys:
            raise SourceDown("The server cannot reach its OIDC issuer to check the token. Try again shortly.")
        if key_id is None and len(self._keys) == 1:
            return next(iter(self._keys.values()))
        return self._keys.get(key_id)

    async def _fetch(self) -> dict[str | None, jwt.PyJWK]:
        try:
            async with httpx.AsyncClient(timeout=FETCH_SECONDS) as client:
                configuration = (await client.get(self.discovery_url)).raise_for_status().json()
                published = (await client.get(configuration["jwks_uri"])).raise_for_status().json()
            return {key.key_id: key for key in jwt.PyJWKSet.from_dict(published).keys if key.key_type != "oct"}
        except (httpx.HTTPError, jwt.PyJWTError, ValueError, LookupError, TypeError):
            return {}
