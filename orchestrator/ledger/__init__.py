"""A person's accounts, holdings, trades and transactions. Every call is scoped to the current owner."""

from orchestrator.ledger.editing import edit_account, rename_security, set_cash, set_category, set_holding, undo
from orchestrator.ledger.reading import accounts, cash, category_rules, holdings, past_imports, trades, transactions
from orchestrator.ledger.records import Account, AccountType, Cash, Holding, Import, Lot, Trade, TradeKind, Transaction

__all__ = [
    "Account",
    "AccountType",
    "Cash",
    "Holding",
    "Import",
    "Lot",
    "Trade",
    "TradeKind",
    "Transaction",
    "accounts",
    "cash",
    "category_rules",
    "edit_account",
    "holdings",
    "past_imports",
    "rename_security",
    "set_cash",
    "set_category",
    "set_holding",
    "trades",
    "transactions",
    "undo",
]
