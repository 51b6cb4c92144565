"""The contact that is sent to the SEC. It is one for the whole server, so only a sole user may see or set it here."""

from typing import Literal

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from advisor_core.market.sec_contact import SecSettings, contact, keep_contact
from advisor_core.settings import Settings
from orchestrator.web.api.context import Server

router = APIRouter(prefix="/sec-contact", tags=["session"])


class SecContact(BaseModel):
    """How the SEC is told who is calling."""

    set_by: Literal["user", "operator"] = Field(description="The operator's is ADVISOR_SEC_CONTACT, and is not shown.")
    contact: str | None = Field(None, description="Empty if the user declined, and null if they were never asked.")
    ask: bool = Field(False, description="Whether the page should ask for it.")


class NewContact(BaseModel):
    """The user's answer."""

    contact: str = Field(description="A name and an e-mail address. Empty to decline.")


@router.get("")
async def get_sec_contact(server: Server) -> SecContact:
    """The contact, and who sets it."""
    if await _is_the_operators(server):
        return SecContact(set_by="operator")
    kept = await contact()
    return SecContact(set_by="user", contact=kept, ask=kept is None and not Settings.current().demo)


@router.put("")
async def set_sec_contact(new: NewContact, server: Server) -> SecContact:
    """Keep a contact, or that the user declined."""
    if await _is_the_operators(server):
        raise HTTPException(403, "Whoever runs this server sets the SEC contact, with ADVISOR_SEC_CONTACT.")
    return SecContact(set_by="user", contact=await keep_contact(new.contact))


async def _is_the_operators(server: Server) -> bool:
    return bool(SecSettings.current().sec_contact) or await server.access.needs_credentials()
