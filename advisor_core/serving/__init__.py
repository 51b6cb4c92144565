"""Serving an agent over A2A: the protocol, who may call it, and what replicas share."""

import os

from advisor_core.analysts import ANALYSTS

# The SDK's own tracing is deprecated, warns on import, and records error messages. `telemetry` replaces it.
os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")

DEFAULT_PORTS = {"orchestrator": 8000, **{name: row.port for name, row in ANALYSTS.items()}}
LOOPBACK = "127.0.0.1"
