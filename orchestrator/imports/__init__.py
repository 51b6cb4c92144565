"""Broker and bank files, read by what their columns and values mean, into the ledger."""

from orchestrator.imports.columns import ROLES
from orchestrator.imports.grid import MAX_BYTES, check_size
from orchestrator.imports.importing import budget_state, commit, portfolio_state, preview
from orchestrator.imports.options import Options, Refused, Role
from orchestrator.imports.results import BudgetState, Imported, PortfolioState, Preview
from orchestrator.imports.uploads import import_upload

__all__ = [
    "MAX_BYTES",
    "ROLES",
    "BudgetState",
    "Imported",
    "Options",
    "PortfolioState",
    "Preview",
    "Refused",
    "Role",
    "budget_state",
    "check_size",
    "commit",
    "import_upload",
    "portfolio_state",
    "preview",
]
