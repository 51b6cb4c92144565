"""Push receivers are stored encrypted, since their addresses and tokens open other people's systems.

The key is never in the database, so neither a dump nor a backup holds it.
"""

import base64
import hashlib
import logging
import os
import secrets
from functools import lru_cache
from pathlib import Path

from a2a.server.models import PushNotificationConfigModel
from a2a.types import TaskPushNotificationConfig
from cryptography.fernet import Fernet, InvalidToken
from google.protobuf.json_format import MessageToJson, Parse
from sqlalchemy import LargeBinary, func, select, update

from advisor_core.db import database
from advisor_core.serving.settings import ServerSettings
from advisor_core.serving.tasks.tables import push_configs
from advisor_core.settings import Settings

KEY_FILE = "push.key"
_PLAIN = b"{"
"""How a row of format 0007 starts. An encrypted one is base64."""
_SALT = b"advisor push receivers"
_SCRYPT_COST = 2**14
"""The secret may be a password, so guessing is made slow, at the cost that scrypt's paper gives for a login."""

log = logging.getLogger(__name__)


def to_row(task_id: str, config: TaskPushNotificationConfig, owner: str, _: object) -> PushNotificationConfigModel:
    """The row that stores a receiver."""
    sealed = _cipher().encrypt(MessageToJson(config).encode())
    return PushNotificationConfigModel(
        task_id=task_id, config_id=config.id, owner=owner, config_data=sealed, protocol_version="1.0"
    )


def from_row(row: PushNotificationConfigModel) -> TaskPushNotificationConfig:
    """A stored receiver. On a `ValueError`, the SDK leaves that one out."""
    try:
        document = row.config_data if row.config_data.startswith(_PLAIN) else _cipher().decrypt(row.config_data)
    except InvalidToken:
        log.warning("A push receiver was stored under another key. Give every replica the same ADVISOR_PUSH_KEY.")
        raise ValueError from None
    Parse(document, config := TaskPushNotificationConfig())
    return config


async def encrypt_plain_rows() -> None:
    """Encrypt what an earlier release stored. A migration cannot, as whoever runs it may not have the key."""
    data = push_configs.c.config_data
    async with database.transaction() as connection:
        plain = set(await connection.scalars(select(data).where(func.substr(data, 1, 1, type_=LargeBinary) == _PLAIN)))
    if plain:
        async with database.erasing() as connection:
            for each in plain:
                await connection.execute(
                    update(push_configs).where(data == each).values(config_data=_cipher().encrypt(each))
                )


def shared_secret() -> str:
    """The secret that all replicas on PostgreSQL have. It is empty if nothing gives one."""
    if given := ServerSettings.current().push_key:
        return given.get_secret_value().strip()
    url = database.database_url()
    return url.password or str(url.query.get("password", "")) or os.environ.get("PGPASSWORD", "")


def _cipher() -> Fernet:
    settings = Settings.current()
    is_shared = settings.database_url or ServerSettings.current().push_key
    return _cipher_of(shared_secret() if is_shared else _kept_in(settings.home / KEY_FILE))


@lru_cache(maxsize=4)
def _cipher_of(secret: str) -> Fernet:
    key = hashlib.scrypt(secret.encode(), salt=_SALT, n=_SCRYPT_COST, r=8, p=1, dklen=32)
    return Fernet(base64.urlsafe_b64encode(key))


def _kept_in(path: Path) -> str:
    # Processes that start together each append a line, and all go by the first.
    if not (path.exists() and path.stat().st_size):
        with open(path, "a", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(f"{secrets.token_urlsafe(32)}\n")
    return path.read_text().splitlines()[0]
