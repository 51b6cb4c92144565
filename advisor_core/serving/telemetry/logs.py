"""A server's log: one JSON object a line, on standard error."""

import json
import logging
import sys
import traceback
from datetime import UTC, datetime
from typing import Any

from opentelemetry import trace

from advisor_core.analysts import ANALYSTS
from advisor_core.serving.settings import ServerSettings

OURS = ("advisor_core", "orchestrator", *ANALYSTS)
FIELDS = ("method", "route", "status", "seconds", "owner", "task_id")


class JsonLines(logging.Formatter):
    """Libraries and exceptions quote what they were given, which may be a secret or somebody's finances.

    So a library's record shows where it was made, and an exception its type and stack, but neither its words.
    """

    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        """The record as JSON."""
        is_ours = record.name.partition(".")[0] in OURS
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "severity": record.levelname,
            "service": self._service,
            "logger": record.name,
            "message": record.getMessage() if is_ours else f"See {record.filename}, line {record.lineno}.",
        }
        if is_ours:
            line |= {name: value for name in FIELDS if (value := getattr(record, name, None)) is not None}
        if (span := trace.get_current_span().get_span_context()).is_valid:
            line["trace_id"] = trace.format_trace_id(span.trace_id)
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.walk_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["stack"] = [f"{frame.f_globals.get('__name__')}:{number}" for frame, number in frames]
        return json.dumps(line)


def log_as_json(service: str) -> None:
    """Send this process's log to standard error. Libraries get to report only errors."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonLines(service))
    handler.addFilter(lambda record: record.name.partition(".")[0] in OURS or record.levelno >= logging.ERROR)
    logging.getLogger().addHandler(handler)
    level = ServerSettings.current().log_level or ("warning" if sys.stderr.isatty() else "info")
    for name in OURS:
        logging.getLogger(name).setLevel(level.upper())
    # The SDK reports a caller's mistakes as errors, and the caller has been told. `handler` logs our own faults.
    logging.getLogger("a2a").setLevel(logging.CRITICAL)
