"""The HTTP session under yfinance. It redirects requests, and stops failures from passing as empty data."""

from typing import Any
from urllib.parse import urlsplit

from curl_cffi.requests import Response, Session
from yfinance.exceptions import YFRateLimitError

from advisor_core.errors import AdvisorError, NoData, RateLimited, SourceDown

_COOKIE_HOSTS = frozenset({"fc.yahoo.com", "guce.yahoo.com", "consent.yahoo.com"})
_TIMEOUT_SECONDS = 15
_UNUSED_RATIO = "type=trailingPegRatio"
"""yfinance ends every `info` with a request for this alone, which would delay all that waits for the listing."""


class Refused(BaseException):
    """Carries an error out through yfinance, which would catch an `Exception` and at once ask again."""

    def __init__(self, error: AdvisorError) -> None:
        self.error = error


def source_down(cause: str) -> SourceDown:
    """The error for a Yahoo that fails."""
    text = f"Yahoo Finance is down or cannot be reached ({cause}). Check the network, or try again later."
    return SourceDown(text, source="Yahoo Finance")


def rate_limited() -> RateLimited:
    """The error for a Yahoo that turns us away."""
    return RateLimited(
        "Yahoo Finance is rate-limiting requests (HTTP 429). Try again in a few minutes.", source="Yahoo Finance"
    )


class YahooSession(Session[Response]):
    """Sends Yahoo's requests to `base_url` when one is given, with path and query unchanged."""

    def __init__(self, base_url: str | None) -> None:
        super().__init__(impersonate="chrome")
        self.mirror = base_url

    def request(self, method: Any, url: str, *args: Any, **options: Any) -> Response:
        parts = urlsplit(url)
        if self.mirror and parts.hostname in _COOKIE_HOSTS:
            # A mirror sets no Yahoo cookie, and yfinance would ask for one before every request, under a lock.
            return Response()
        if _UNUSED_RATIO in parts.query:
            empty = Response()
            empty.content = b'{"timeseries": {"result": []}}'
            return empty
        if self.mirror:
            url = self.mirror + (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        response = super().request(method, url, *args, **{**options, "timeout": _TIMEOUT_SECONDS})
        if parts.path.endswith("/getcrumb"):
            _check_crumb(response)
        elif parts.hostname not in _COOKIE_HOSTS:
            _check_data(response)
        return response


def _check_crumb(response: Response) -> None:
    # yfinance would keep an error page as its crumb. On these two errors it goes on without one, as prices allow.
    if response.status_code == 429:
        raise YFRateLimitError
    if response.status_code >= 500 or response.status_code == 404:
        raise ConnectionError(f"HTTP {response.status_code}")


def _check_data(response: Response) -> None:
    status = response.status_code
    if status == 429:
        raise Refused(rate_limited())
    if (
        status == 404
        and response.text.startswith("{")
        and '"Not Found"' in response.text
        and '"result"' in response.text
    ):
        raise Refused(NoData("Yahoo Finance has no such data."))
    # 401 and 403 go back to yfinance, which renews its crumb and asks once more.
    if status >= 400 and status not in (401, 403):
        raise Refused(source_down(f"HTTP {status}"))
