"""The saved financial and risk profiles of the current owner."""

from collections.abc import Callable

from sqlalchemy import Column, Table, Text, select

from advisor_core.db import database
from advisor_core.owners import current_owner
from orchestrator import ledger
from orchestrator.planning.household import FinancialProfile, Household, RiskProfile

_profiles = Table(
    "planning_profiles",
    database.metadata,
    Column("owner", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("document", Text, nullable=False),
)
_KEY = ["owner", "kind"]
_NOTHING = "null"


async def load() -> Household:
    """Whatever is saved."""
    async with database.transaction() as connection:
        rows = await connection.execute(select(_profiles).where(_profiles.c.owner == current_owner()))
        saved = {row.kind: row.document for row in rows}
    finances, risk = saved.get("finances"), saved.get("risk")
    return Household(
        finances=FinancialProfile.model_validate_json(finances) if finances else None,
        risk=RiskProfile.model_validate_json(risk) if risk else None,
    )


async def base_currency() -> str:
    """The currency of totals: the profile's, or else the one that all accounts share, or else dollars."""
    if finances := (await load()).finances:
        return finances.currency
    used = {account.currency for account in await ledger.accounts()}
    return used.pop() if len(used) == 1 else "USD"


async def save_risk(profile: RiskProfile) -> None:
    """Replace the risk profile."""
    document = profile.model_dump_json()
    async with database.transaction() as connection:
        row = database.upsert(connection, _profiles).values(owner=current_owner(), kind="risk", document=document)
        await connection.execute(row.on_conflict_do_update(index_elements=_KEY, set_={"document": document}))


async def update_finances(change: Callable[[FinancialProfile | None], FinancialProfile]) -> FinancialProfile:
    """Change the financial profile. Changes made at the same time all hold, and one that raises saves nothing."""
    mine = (_profiles.c.owner == current_owner()) & (_profiles.c.kind == "finances")
    async with database.transaction() as connection:
        # Writing first takes the row's lock on both databases, even when there is no row yet.
        row = database.upsert(connection, _profiles).values(owner=current_owner(), kind="finances", document=_NOTHING)
        locked = row.on_conflict_do_update(index_elements=_KEY, set_={"document": _profiles.c.document})
        before = (await connection.execute(locked.returning(_profiles.c.document))).scalar_one()
        profile = change(None if before == _NOTHING else FinancialProfile.model_validate_json(before))
        await connection.execute(_profiles.update().where(mine).values(document=profile.model_dump_json()))
    return profile
