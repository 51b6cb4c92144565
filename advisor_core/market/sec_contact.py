"""Who is calling the SEC. Its main site refuses a caller that gives no e-mail address, and we never make one up."""

import re
import unicodedata

from pydantic import Field, field_validator
from sqlalchemy import Column, Table, Text, select

from advisor_core.db import database
from advisor_core.errors import BadInput
from advisor_core.messages import Message
from advisor_core.settings import Environment

LONGEST = 200
_NAME = "sec_contact"
_ADDRESS = re.compile(r"[\w.%+'-]+@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+")

kept_settings = Table(
    "kept_settings",
    database.metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)


class SecSettings(Environment):
    """How the SEC is asked."""

    sec_contact: str | None = Field(
        None, description="Your name and e-mail address, for the SEC. It wins over the one that was kept when asked."
    )
    sec_timeout: float = Field(8, gt=0, description="Seconds to wait for the SEC before going on without filings.")

    @field_validator("sec_contact")
    @classmethod
    def _fits_a_header(cls, contact: str | None) -> str | None:
        if contact and not (contact.isascii() and contact.isprintable()):
            raise ValueError("write it on one line, in plain ASCII")
        return contact


async def contact() -> str | None:
    """The contact to send. It is empty if the user declined to give one, and None if nobody has been asked yet."""
    if given := SecSettings.current().sec_contact:
        return given
    async with database.transaction() as connection:
        kept: str | None = await connection.scalar(select(kept_settings.c.value).where(kept_settings.c.name == _NAME))
    return kept


async def keep_contact(typed: str) -> str:
    """Keep the answer for everyone on this database, and return it as it will be sent. An empty one declines."""
    address = _ADDRESS.search(typed) if len(typed) <= LONGEST else None
    if typed.strip() and not (address and address[0].isascii()):
        text = "The SEC needs an e-mail address. Give one, with your name, in at most {most} characters."
        raise BadInput(Message(text, most=LONGEST))
    # A header holds only ASCII, so a name loses its accents. The address is what counts.
    plain = unicodedata.normalize("NFKD", typed).encode("ascii", "ignore").decode()
    value = {"value": "".join(filter(str.isprintable, " ".join(plain.split())))}
    async with database.transaction() as connection:
        insert = database.upsert(connection, kept_settings).values(name=_NAME, **value)
        await connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_=value))
    return value["value"]
