"""The names that a server goes by, and the address at which a caller reached it."""

import re
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from advisor_core.loopback import is_loopback
from advisor_core.serving import DEFAULT_PORTS, LOOPBACK
from advisor_core.serving.settings import ServerSettings

MCP_PATH = "/mcp"
RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
"""RFC 9728: followed by a resource's path, this is where a client learns who issues tokens for it."""
ADDRESS_HEADERS = "Host, Forwarded, X-Forwarded-Host, X-Forwarded-Proto, X-Forwarded-Port, X-Forwarded-Prefix"
SERVICE_NAMES = frozenset(name.replace("_", "-") for name in DEFAULT_PORTS)
"""As in docker-compose.yml. They have no dot, so no site can register one."""

_HOST = re.compile(r"(?P<name>[\w.-]+|\[[0-9a-fA-F:.]+\])(?::(?P<port>\d{1,5}))?", re.ASCII)
_PREFIX = re.compile(r"(/[\w.~-]+)*", re.ASCII)
_FORWARDED = re.compile(r'(\w+)="?([^";]*)')


def is_our_name(authority: str) -> bool:
    """Whether a `Host` header holds something that a stranger's site cannot have pointed at this server."""
    if not (name := _name_in(authority)):
        return False
    with suppress(ValueError):
        ip_address(name)
        return True
    settings = ServerSettings.current()
    given = {urlsplit(settings.public_url or "").hostname, *map(_name_in, settings.web_hosts.split(","))}
    return is_loopback(name) or name in SERVICE_NAMES or name in given


def _name_in(authority: str) -> str:
    found = _HOST.fullmatch(authority.strip())
    return found["name"].strip("[]").removesuffix(".").lower() if found else ""


def address_of(request: HTTPConnection) -> str:
    """The address at which this caller reached us. A caller who lies in these headers misleads only itself."""
    if configured := ServerSettings.current().public_url:
        return configured

    def first(header: str) -> str:
        return request.headers.get(header, "").partition(",")[0].strip()

    forwarded = {name.lower(): value for name, value in _FORWARDED.findall(first("Forwarded"))}
    scheme = "https" if (forwarded.get("proto") or first("X-Forwarded-Proto")).lower() == "https" else "http"
    own_host, own_port = request.scope["server"]
    own = f"[{own_host}]:{own_port}" if ":" in own_host else f"{own_host}:{own_port}"
    candidates = (forwarded.get("host", ""), first("X-Forwarded-Host"), first("Host"), own)
    host = next(found for candidate in candidates if (found := _HOST.fullmatch(candidate)))
    name = LOOPBACK if host["name"] in ("0.0.0.0", "[::]") else host["name"]
    port = host["port"] or first("X-Forwarded-Port")
    shown_port = f":{port}" if port.isdecimal() and port != {"http": "80", "https": "443"}[scheme] else ""
    prefix = first("X-Forwarded-Prefix").rstrip("/")
    return f"{scheme}://{name}{shown_port}{prefix if _PREFIX.fullmatch(prefix) else ''}"
