"""Each team's rate limit, counted in the database so that it holds across replicas."""

import time

from sqlalchemy import Column, Double, Table, Text, case, select

from advisor_core.database import engine, metadata, upsert

MINUTE = 60

rate_limits = Table(
    "rate_limits",
    metadata,
    Column("service", Text, primary_key=True),
    Column("owner", Text, primary_key=True),
    Column("refilled_at", Double, nullable=False),
)


async def seconds_to_wait(service: str, owner: str, per_minute: int) -> float:
    """Count a request and return 0, or return how long it is until one is allowed.

    This is a token bucket that holds a minute's requests, kept as the time at which it will be full again.
    """
    async with (await engine()).connect() as connection:
        # In a transaction, the team's row would stay locked until this busy process got round to committing.
        await connection.execution_options(isolation_level="AUTOCOMMIT")
        now, cost, refilled_at = time.time(), MINUTE / per_minute, rate_limits.c.refilled_at
        empty_at = now + MINUTE - cost
        take = (
            upsert(connection, rate_limits)
            .values(service=service, owner=owner, refilled_at=now + cost)
            .on_conflict_do_update(
                index_elements=["service", "owner"],
                set_={"refilled_at": case((refilled_at > now, refilled_at), else_=now) + cost},
                where=refilled_at <= empty_at,
            )
        )
        if await connection.scalar(take.returning(refilled_at)) is not None:
            return 0
        bucket = select(refilled_at).where(rate_limits.c.service == service, rate_limits.c.owner == owner)
        return float((await connection.execute(bucket)).scalar_one()) - empty_at
