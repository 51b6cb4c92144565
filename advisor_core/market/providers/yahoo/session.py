"""The HTTP session under yfinance. It redirects requests, and stops failures from passing as empty data."""

import threading
import time
from typing import Any
from urllib.parse import urlsplit

from curl_cffi.requests import Response, Session
from curl_cffi.requests.exceptions import Timeout

from advisor_core.errors import AdvisorError, NoData, RateLimited, Refused, SourceDown
from advisor_core.market.cache.pace import retry_after
from advisor_core.market.cache.source_state import outage
from advisor_core.messages import YAHOO, Message
from advisor_core.settings import Settings

_COOKIE_HOSTS = frozenset({"fc.yahoo.com", "guce.yahoo.com", "consent.yahoo.com"})
_REFUSALS = (401, 403)
PAUSE_AFTER_TIMEOUT = 30
"""Or each of a report's requests would wait in its turn, and the analyst's deadline would pass before the cache
could stand in."""


class Aborted(BaseException):
    """Carries an error out through yfinance, which would catch an `Exception` and at once ask again."""

    def __init__(self, error: AdvisorError) -> None:
        self.error = error


def source_down(cause: str, pause: float = 0) -> SourceDown:
    """The error for a Yahoo that fails."""
    fault = Message("{source} is down or cannot be reached ({cause})", source=YAHOO, cause=Message(cause))
    return SourceDown(outage(fault, "Check the network, or try again later."), source=YAHOO, pause=pause)


def rate_limited(pause: float = 0) -> RateLimited:
    """The error for a Yahoo that asks us to slow down."""
    text = outage("Yahoo Finance is rate-limiting requests (HTTP 429)", "Try again in a few minutes.")
    return RateLimited(text, source=YAHOO, pause=pause)


def refused(status: int) -> Refused:
    """The error for a Yahoo that turns us away."""
    return Refused(outage(Message("Yahoo Finance is refusing requests (HTTP {status})", status=status)), source=YAHOO)


class YahooSession(Session[Response]):
    """Sends Yahoo's requests to `base_url` when one is given, with path and query unchanged."""

    def __init__(self, base_url: str | None) -> None:
        super().__init__(impersonate="chrome")
        self.mirror = base_url
        self._turned_away = threading.local()
        self._no_crumb_until = 0.0

    def request(self, method: Any, url: str, *args: Any, **options: Any) -> Response:
        parts = urlsplit(url)
        for_cookie = parts.hostname in _COOKIE_HOSTS
        if self.mirror and for_cookie:
            # A mirror sets no Yahoo cookie, and yfinance would ask for one before every request, under a lock.
            return Response()
        if self.mirror:
            url = self.mirror + (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        for_crumb = parts.path.endswith("/getcrumb")
        try:
            if for_crumb and time.monotonic() < self._no_crumb_until:
                raise Timeout("")  # threads ask for it in turn, under yfinance's lock, and each would wait as long
            response = super().request(method, url, *args, **{**options, "timeout": Settings.current().yahoo_timeout})
        except Timeout:
            if for_cookie:  # which ad blockers swallow, and yfinance does without
                raise
            self._no_crumb_until = time.monotonic() + for_crumb
            raise Aborted(source_down("no answer", PAUSE_AFTER_TIMEOUT)) from None
        asked_pause = retry_after(response.headers.get("Retry-After"))
        if response.status_code == 429:
            raise Aborted(rate_limited(asked_pause))
        if for_crumb:
            _check_crumb(response)
        elif not for_cookie:
            _check_data(response, parts.path, asked_pause)
            self._allow_one_refusal(response.status_code, parts.path)
        return response

    def _allow_one_refusal(self, status: int, path: str) -> None:
        """After a 401 or a 403, yfinance renews its crumb and asks once more."""
        again = getattr(self._turned_away, "path", None) == path
        self._turned_away.path = path if status in _REFUSALS and not again else None
        if status in _REFUSALS and again:
            raise Aborted(refused(status))


def _check_crumb(response: Response) -> None:
    # yfinance would keep an error page as its crumb. On this error it goes on without one, as prices allow.
    if response.status_code >= 500 or response.status_code == 404:
        raise ConnectionError(f"HTTP {response.status_code}")
    if response.text.strip() == "Too Many Requests":
        raise Aborted(rate_limited())


def _check_data(response: Response, path: str, asked_pause: float) -> None:
    status = response.status_code
    if (
        status == 404
        and response.text.startswith("{")
        and '"Not Found"' in response.text
        and '"result"' in response.text
    ):
        raise Aborted(NoData("Yahoo Finance has no such data."))
    if status >= 400 and status not in _REFUSALS:
        raise Aborted(source_down(f"HTTP {status}", asked_pause))
    # yfinance takes either for a security with no data.
    hollow = response.content[:8].strip() in (b"{}", b"[]", b"null")
    if status < 400 and (hollow or ("/chart/" in path and b'"chart"' not in response.content[:80])):
        raise Aborted(source_down("its reply could not be read"))
