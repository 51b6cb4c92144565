"""Deleting all of the caller's data."""

from fastapi import APIRouter

from orchestrator.storage.erasure import erase_everything
from orchestrator.web.api.context import Server
from orchestrator.web.turns import store

router = APIRouter(tags=["session"])


@router.delete("/data", status_code=204)
async def erase_data(server: Server) -> None:
    """Delete everything that the caller has stored. Its keys stay valid."""
    for conversation in await store.busy_conversations():  # a turn that went on would store more
        for turn in await store.of_conversation(conversation):
            if turn.state == "running":
                await server.turns.stop(conversation, turn.id)
    await erase_everything()
