"""Conversations, and the turns in them."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field
from starlette.responses import StreamingResponse

from advisor_core.agents.history import MAX_MESSAGE_CHARACTERS
from advisor_core.agents.usage import usage_of
from advisor_core.errors import BadInput, NotFound
from orchestrator.conversation.requests import Request
from orchestrator.runtime import new_session_id
from orchestrator.storage import conversations
from orchestrator.storage.conversations import Conversation, Message
from orchestrator.web.api.context import Server
from orchestrator.web.turns import store
from orchestrator.web.turns.reply import Prose, TurnView

EVENT_STREAM = "text/event-stream"

router = APIRouter(tags=["conversations"])


class NewTurn(BaseModel):
    """A message, a request for a report, or a tool to run."""

    request: Annotated[Request, Field(discriminator="kind")]
    conversation: str | None = Field(None, description="Left out, a new one is begun.")


class Thread(Conversation):
    """A conversation with its turns, oldest first."""

    turns: list[TurnView]


@router.get("/conversations")
async def list_conversations() -> list[Conversation]:
    """Every conversation, newest first, including those held at a terminal."""
    return await conversations.list_conversations()


@router.get("/conversations/{conversation}")
async def get_conversation(conversation: str) -> Thread:
    """A conversation in full. Its last turn may still be running."""
    transcript = await conversations.load_transcript(await _existing(conversation))
    turns = await store.of_conversation(conversation)
    elsewhere = [message for message in transcript.messages if not any(_during(message.at, turn) for turn in turns)]
    turns = sorted([*turns, *_as_turns(conversation, elsewhere)], key=lambda turn: turn.started_at)
    return Thread(id=transcript.id, title=transcript.title, updated_at=transcript.updated_at, turns=turns)


@router.delete("/conversations/{conversation}", status_code=204)
async def delete_conversation(conversation: str, server: Server) -> None:
    """Delete a conversation. Its reports and the profile stay."""
    for turn in await store.of_conversation(await _existing(conversation)):
        if turn.state == "running":
            await server.turns.stop(conversation, turn.id)
    await conversations.delete_conversation(conversation)


@router.post("/turns", status_code=202)
async def start_turn(new: NewTurn, server: Server) -> TurnView:
    """Begin a turn. It runs to its end whether or not anybody follows it."""
    if not 0 < len(new.request.text.strip()) <= MAX_MESSAGE_CHARACTERS:
        raise BadInput(f"Write a message of 1 to {MAX_MESSAGE_CHARACTERS:,} characters.")
    conversation = await _existing(new.conversation) if new.conversation else new_session_id()
    return await server.turns.start(new.request, conversation)


@router.get(
    "/conversations/{conversation}/turns/{turn}",
    response_class=StreamingResponse,
    responses={200: {"content": {EVENT_STREAM: {}}}},
)
async def follow_turn(conversation: str, turn: str, server: Server) -> StreamingResponse:
    """Server-sent events, until the turn ends. Each holds the whole `TurnView`, so a client may join at any time."""
    await store.load(conversation, turn)

    async def events() -> AsyncIterator[str]:
        sent = None
        try:
            async for view in server.turns.follow(conversation, turn):
                document = view.model_dump_json()
                yield ": waiting\n\n" if document == sent else f"data: {document}\n\n"
                sent = document
        except NotFound:  # deleted meanwhile
            return

    return StreamingResponse(events(), media_type=EVENT_STREAM, headers={"X-Accel-Buffering": "no"})


@router.post("/conversations/{conversation}/turns/{turn}/stop", status_code=204)
async def stop_turn(conversation: str, turn: str, server: Server) -> None:
    """Stop a turn and its remote tasks."""
    await server.turns.stop(conversation, turn)


async def _existing(conversation: str) -> str:
    # The storage also takes "last" and the start of an ID, which suit a terminal and not an address.
    if not any(each.id == conversation for each in await conversations.list_conversations()):
        raise NotFound("There is no such conversation. It may have been deleted.")
    return conversation


def _during(moment: datetime, turn: TurnView) -> bool:
    return turn.started_at <= moment <= (turn.ended_at or moment)


def _as_turns(conversation: str, messages: list[Message]) -> list[TurnView]:
    """Turns that were held at a terminal or over A2A, of which only the text is stored."""
    turns: list[TurnView] = []
    for message in messages:
        if message.role == "user":
            turn = TurnView(id=str(len(turns)), conversation=conversation, asked=message.text, started_at=message.at)
            turn.state = "finished"
            turns.append(turn)
        elif turns:
            turn = turns[-1]
            turn.blocks.append(Prose(text=message.text))
            turn.ended_at, turn.trace = message.at, message.trace or turn.trace
            turn.usage = usage_of(turn.trace)
    return turns
