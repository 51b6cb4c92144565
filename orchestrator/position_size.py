"""Moved to `orchestrator.specialists.position_size`."""

from orchestrator.specialists.position_size import *  # noqa: F403
