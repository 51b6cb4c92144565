"""Moved to `orchestrator.storage.profiles`."""

from orchestrator.storage.profiles import *  # noqa: F403
