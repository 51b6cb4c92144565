"""Traces, metrics and a log line for each request. They hold routes, states and timings, and never content."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from opentelemetry import propagate, trace
from prometheus_client import Counter, Gauge, Histogram
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

PROBES = ("/health", "/ready", "/metrics")
"""Machines ask these every few seconds, which would bury everything else."""
BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")

REQUESTS = Counter("advisor_http_requests", "Requests answered.", ["service", "method", "route", "status"])
REQUEST_SECONDS = Histogram("advisor_http_request_seconds", "Time to answer.", ["service", "route"], buckets=BUCKETS)
TASK_SECONDS = Histogram("advisor_task_seconds", "Time at work on a task.", ["service", "state"], buckets=BUCKETS)
RUNNING_TASKS = Gauge("advisor_running_tasks", "Tasks being worked on.", ["service"])

tracer = trace.get_tracer("advisor")
log = logging.getLogger(__name__)


@contextmanager
def task_span(service: str, task_id: str) -> Iterator[Callable[[str], None]]:
    """Measure the work on a task. Yields a function that takes the state in which the work left it."""
    states, began = ["stopped"], time.perf_counter()
    with (
        tracer.start_as_current_span(f"{service} task", attributes={"a2a.task.id": task_id}) as span,
        RUNNING_TASKS.labels(service).track_inprogress(),
    ):
        try:
            yield states.append
        finally:
            state = states[-1].removeprefix("TASK_STATE_").lower()
            span.set_attribute("a2a.task.state", state)
            TASK_SECONDS.labels(service, state).observe(time.perf_counter() - began)


class ObserveRequests:
    """Middleware that continues the caller's trace, and counts and logs the request."""

    def __init__(self, app: ASGIApp, service: str) -> None:
        self._app = app
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] in PROBES:
            return await self._app(scope, receive, send)
        status, began = 500, time.perf_counter()
        method = scope["method"] if scope["method"] in METHODS else "OTHER"

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        with tracer.start_as_current_span(
            method, propagate.extract(Headers(scope=scope)), trace.SpanKind.SERVER
        ) as span:
            try:
                return await self._app(scope, receive, noting_status)
            finally:
                route, seconds = _route_of(scope), time.perf_counter() - began
                span.update_name(f"{method} {route}")
                span.set_attributes({"http.route": route, "http.response.status_code": status})
                REQUESTS.labels(self._service, method, route, status).inc()
                REQUEST_SECONDS.labels(self._service, route).observe(seconds)
                fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
                log.info("request", extra={**fields, "owner": scope.get("owner")})


def _route_of(scope: Scope) -> str:
    """The pattern that the request matched. Its path or query could hold an ID, a ticker or a secret."""
    if route := scope.get("route"):  # only FastAPI's routes leave themselves here
        return f"{scope.get('root_path', '')}{route.path}"
    if endpoint := scope.get("endpoint"):
        for route in scope["router"].routes:
            if endpoint in (getattr(route, "endpoint", None), getattr(route, "app", None)):
                return str(route.path)
    return "other"
