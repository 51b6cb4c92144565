"""API keys. A key is shown once, and only its hash is stored."""

import hashlib
import re
import secrets
import time
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Column, Double, Integer, Row, Table, Text, func, insert, select, update

from advisor_core.db.database import metadata, transaction
from advisor_core.errors import BadInput, NotFound

PREFIX = "adv_"
"""Tells a key from a bearer token, and lets a secret scanner find one that has leaked."""
TEAM_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,62}")

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("team", Text, nullable=False),
    Column("digest", Text, nullable=False, unique=True),
    Column("per_minute", Integer),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
)


class Key(BaseModel):
    """What is known of a key. `per_minute` replaces the server's rate limit, and 0 is no limit."""

    id: str
    team: str
    per_minute: int | None
    created_at: datetime
    revoked_at: datetime | None


async def create_key(team: str, per_minute: int | None = None) -> tuple[Key, str]:
    """A new key for a team, and its secret."""
    if not TEAM_NAME.fullmatch(team):
        raise BadInput(f"{team!r} is not a team name. Use up to 63 letters, digits, dots, dashes and underscores.")
    key_id = secrets.token_hex(4)
    secret = f"{PREFIX}{key_id}_{secrets.token_urlsafe(32)}"
    values = {"id": key_id, "team": team, "digest": _digest(secret), "per_minute": per_minute}
    async with transaction() as connection:
        created = await connection.execute(
            insert(api_keys).values(created_at=time.time(), **values).returning(api_keys)
        )
        return _key(created.one()), secret


async def list_keys() -> list[Key]:
    """Every key, revoked or not, oldest first."""
    async with transaction() as connection:
        return [_key(row) for row in await connection.execute(select(api_keys).order_by(api_keys.c.created_at))]


async def revoke_key(key_id: str) -> Key:
    """Refuse a key from now on, given its ID or, as when it has leaked, the key itself. The team keeps its data."""
    key_id = key_id.strip().removeprefix(PREFIX).partition("_")[0]
    revoked = func.coalesce(api_keys.c.revoked_at, time.time())
    change = update(api_keys).where(api_keys.c.id == key_id).values(revoked_at=revoked).returning(api_keys)
    async with transaction() as connection:
        if row := (await connection.execute(change)).first():
            return _key(row)
    raise NotFound("There is no key with that ID. `advisor keys list` shows the IDs.")


async def find_key(secret: str) -> Key | None:
    """The key with this secret, unless it has been revoked."""
    valid = select(api_keys).where(api_keys.c.digest == _digest(secret), api_keys.c.revoked_at.is_(None))
    async with transaction() as connection:
        row = (await connection.execute(valid)).first()
    return _key(row) if row else None


async def any_key_issued() -> bool:
    """Revoked keys count, so that revoking the last one does not open the server."""
    async with transaction() as connection:
        return await connection.scalar(select(api_keys.c.id).limit(1)) is not None


def _digest(secret: str) -> str:
    # A key holds 256 random bits, so unlike a password it needs no slow hash.
    return hashlib.sha256(secret.encode()).hexdigest()


def _key(row: Row[Any]) -> Key:
    created, revoked = (at and datetime.fromtimestamp(int(at), UTC) for at in (row.created_at, row.revoked_at))
    return Key(id=row.id, team=row.team, per_minute=row.per_minute, created_at=created, revoked_at=revoked)
