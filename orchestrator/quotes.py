"""Moved to `orchestrator.analysts.quotes`."""

from orchestrator.analysts.quotes import *  # noqa: F403
