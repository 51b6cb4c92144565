"""The ledger: accounts, imports, and what each import says about each account."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _id() -> sa.Column[int]:
    return sa.Column("id", sa.Integer, primary_key=True)


def _parent(name: str, table: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, index=True)


def _texts(*names: str, nullable: bool = False) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=nullable) for name in names]


def upgrade() -> None:
    op.create_table(
        "ledger_owners",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("last_import", sa.Integer, nullable=False),
    )
    op.create_table(
        "ledger_accounts", _id(), *_texts("owner", "name", "type", "currency"), sa.UniqueConstraint("owner", "name")
    )
    op.create_table(
        "ledger_imports",
        _id(),
        *_texts("owner", "kind", "source"),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("made", sa.Date, nullable=False),
        sa.Column("added", sa.Integer, nullable=False),
        sa.UniqueConstraint("owner", "number"),
    )
    op.create_table(
        "ledger_statements",
        _id(),
        _parent("import_id", "ledger_imports"),
        _parent("account_id", "ledger_accounts"),
        *_texts("identity", "layout", "scope"),
        sa.Column("as_of", sa.Date, nullable=False),
        sa.Column("dated", sa.Boolean, nullable=False),
    )
    op.create_table(
        "ledger_positions",
        _id(),
        _parent("statement_id", "ledger_statements"),
        *_texts("ticker", "quantity", "currency", "name"),
        *_texts("cost", "price", nullable=True),
        sa.Column("acquired", sa.Date),
    )
    op.create_table(
        "ledger_balances", _id(), _parent("statement_id", "ledger_statements"), *_texts("currency", "amount")
    )
    op.create_table(
        "ledger_trades",
        _id(),
        _parent("statement_id", "ledger_statements"),
        sa.Column("date", sa.Date, nullable=False),
        *_texts("kind", "quantity", "currency", "fees"),
        *_texts("ticker", "amount", "price", nullable=True),
    )
    op.create_table(
        "ledger_transactions",
        _id(),
        _parent("statement_id", "ledger_statements"),
        sa.Column("date", sa.Date, nullable=False),
        *_texts("amount", "currency", "description", "category", "reference"),
    )
    op.create_table(
        "ledger_preferences",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("owner", "topic", "key")),
        *_texts("value"),
    )
