"""The stand-in's socket: routing, counting and faults."""

import copy
import json
import math
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support.standin import sec, yahoo

HANG, DROP = "hang", "drop"


@dataclass
class Request:
    route: str
    """The method and the path. The news is asked for at the bare host, so its route is given as `POST /news`."""
    query: str
    agent: str
    body: dict | None

    @property
    def path(self):
        return self.route.partition(" ")[2]

    def __str__(self):
        return f"{self.route}?{self.query}" if self.query else self.route


@dataclass
class _Fault:
    outcome: int | str
    match: str
    query: str
    times: float
    body: str | bytes | dict = ""
    headers: dict = field(default_factory=dict)


class StandIn:
    """Serves these securities from a thread, for the length of a `with` block.

    A fault takes the next `times` requests whose route holds `match` and whose query string holds `query`. Where
    several fit, the one set last wins.
    """

    def __init__(self, records=()):
        self.records = {}
        self.add(*records)
        self.seen = []
        self.delay = 0
        """Seconds that each reply takes, so that requests can overlap."""
        self.most_at_once = 0
        """The most requests that Yahoo has had in flight."""
        self._in_flight = 0
        self._faults = []
        self._lock = threading.Lock()
        self._released = threading.Event()

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._released.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def environment(self):
        return {"ADVISOR_YAHOO_URL": self.url, "ADVISOR_SEC_URL": self.url}

    def add(self, *records):
        """Serve these too, each in place of any that has its symbol. Returns the last one's symbol."""
        self.records = self.records | {record["symbol"]: record for record in records}
        return records[-1]["symbol"] if records else None

    def record(self, symbol):
        """A copy of a security, to read, or to change and `add`."""
        return copy.deepcopy(self.records[symbol])

    def requests(self, match=""):
        """Those so far that hold this text, each as `GET /path?query`."""
        return [line for line in map(str, self.seen) if match in line]

    def yahoo_requests(self):
        return [str(request) for request in self.seen if not sec.serves(request.path)]

    def fail(self, status, match="", times=math.inf, *, query="", headers=None, body=None):
        """Answer with this status. The body is its phrase unless one is given."""
        body = HTTPStatus(status).phrase if body is None else body
        self._faults.append(_Fault(status, match, query, times, body, headers or {}))

    def garble(self, match="", times=math.inf, *, query=""):
        """Answer as a proxy's sign-in page would."""
        self.fail(200, match, times, query=query, body=b"<html><body>Sign in to continue</body></html>")

    def hang(self, match="", times=math.inf, *, query=""):
        """Give no answer, until `mend`, `reset` or the end."""
        self._faults.append(_Fault(HANG, match, query, times))

    def drop(self, match="", times=math.inf, *, query=""):
        """Close the connection with no answer."""
        self._faults.append(_Fault(DROP, match, query, times))

    def mend(self):
        """End every fault."""
        self._faults = []
        released, self._released = self._released, threading.Event()
        released.set()

    def reset(self):
        """End every fault, and count from nothing."""
        self.mend()
        self.seen, self.most_at_once = [], 0

    def answer(self, request):
        """The status, the body and further headers, or None for no answer."""
        released = self._released
        with self._counting(request):
            fault = self._fault_for(request)
            released.wait(None if fault and fault.outcome == HANG else self.delay)
            if fault:
                return None if fault.outcome in (HANG, DROP) else (fault.outcome, fault.body, fault.headers)
            if sec.serves(request.path):
                return *sec.answer(self.records, request.path, request.agent), {}
            return *yahoo.answer(self.records, request.path, dict(parse_qsl(request.query)), request.body), {}

    @contextmanager
    def _counting(self, request):
        weight = not sec.serves(request.path)
        with self._lock:
            self.seen.append(request)
            self._in_flight += weight
            self.most_at_once = max(self.most_at_once, self._in_flight)
        try:
            yield
        finally:
            with self._lock:
                self._in_flight -= weight

    def _fault_for(self, request):
        with self._lock:
            for fault in reversed(self._faults):
                if fault.times > 0 and fault.match in request.route and fault.query in request.query:
                    fault.times -= 1
                    return fault
        return None


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # a caller may give up
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        body, target = json.loads(sent) if sent.startswith(b"{") else None, urlsplit(self.path)
        path = "/news" if body and "News" in body.get("operationName", "") else unquote(target.path)
        request = Request(f"{self.command} {path}", unquote(target.query), self.headers["User-Agent"] or "", body)
        if (reply := self.server.standin.answer(request)) is None:
            self.close_connection = True
            return
        status, content, headers = reply
        is_text = isinstance(content, str | bytes)
        payload = content if isinstance(content, bytes) else (content if is_text else json.dumps(content)).encode()
        usual = {"Content-Type": "text/html" if is_text else "application/json", "Content-Length": len(payload)}
        self.send_response(status)
        for name, value in (usual | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    do_POST = do_GET

    def log_message(self, *_):
        pass
