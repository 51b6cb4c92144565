"""PostgreSQL's address, as hosted services print it, in the terms of our driver."""

import os
import ssl
from pathlib import Path
from typing import Any

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from advisor_core.errors import BadInput
from advisor_core.loopback import is_loopback

CONNECT_SECONDS = 10
TRANSACTION_POOLER_PORT = 6543
"""Supabase's. Its addresses do not always say `pgbouncer=true`."""

# asyncpg reads most of libpq's parameters, and sends any other to the server as a setting, which refuses it.
_TUNING_OF_OTHER_CLIENTS = {
    *("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout"),  # libpq
    *("gssencmode", "sslcompression", "sslsni", "load_balance_hosts", "client_encoding", "fallback_application_name"),
    *("connection_limit", "pool_timeout", "socket_timeout", "statement_cache_size"),  # Prisma
    *("supa", "workaround", "uselibpqcompat"),  # Supabase, Vercel and node-postgres
}
_USUAL_AUTHORITY = Path("~/.postgresql/root.crt")
_SSL_MODES = {"true": "require", "1": "require", "no-verify": "require", "false": "disable", "0": "disable"}
"""As JDBC and node-postgres write them."""


def parse(address: str) -> URL:
    """The address, checked. Raises `BadInput`, which does not repeat it, since it holds a password."""
    try:
        url = make_url(address.strip())
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise BadInput("ADVISOR_DATABASE_URL is not valid: write it as postgresql://user:password@host/name.")
    return url.set(drivername="postgresql")


def connect_arguments(url: URL) -> dict[str, Any]:
    """What SQLAlchemy's asyncpg driver needs to reach this address."""
    query = {name: values[-1] for name, values in url.normalized_query.items() if name not in _TUNING_OF_OTHER_CLIENTS}
    if not (seconds := query.pop("connect_timeout", "0")).isdecimal():
        raise BadInput("ADVISOR_DATABASE_URL is not valid: connect_timeout must be a whole number of seconds.")
    arguments: dict[str, Any] = {"timeout": int(seconds) or CONNECT_SECONDS}
    if query.pop("pgbouncer", "") == "true" or url.port == TRANSACTION_POOLER_PORT:
        # Each transaction may reach another server process, which would not know a statement by its name.
        arguments |= {"statement_cache_size": 0, "prepared_statement_cache_size": 0}
        arguments["prepared_statement_name_func"] = str
    if (schema := query.pop("schema", "public")) != "public":
        query["search_path"] = schema
    _settle_tls(query, url.host or query.get("host", ""))
    return arguments | {"dsn": url.set(query=query).render_as_string(hide_password=False)}


def _settle_tls(query: dict[str, str], host: str) -> None:
    other_spelling = query.pop("ssl", "")
    if mode := query.get("sslmode", other_spelling):
        query["sslmode"] = _SSL_MODES.get(mode, mode)
    # Channel binding shows that nobody sits between us and the server. asyncpg cannot do it, and checking the
    # server's certificate shows the same.
    crosses_a_network = host and not host.startswith("/") and not is_loopback(host)
    if query.pop("channel_binding", "") == "require" and crosses_a_network and query.get("sslmode") != "verify-ca":
        query["sslmode"] = "verify-full"
    has_own_authority = os.environ.get("PGSSLROOTCERT") or _USUAL_AUTHORITY.expanduser().exists()
    if query.get("sslmode") == "verify-full" and not has_own_authority:
        query.setdefault("sslrootcert", "system")
    if query.get("sslrootcert") == "system":
        import certifi

        query["sslmode"] = "verify-full"  # as in libpq: anybody can get some certificate from a public authority
        query["sslrootcert"] = ssl.get_default_verify_paths().cafile or certifi.where()
