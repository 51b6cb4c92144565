"""Broker and bank files, and the ledger that they go into."""

import asyncio
from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from advisor_core.serving.access.limits import MAX_UPLOAD_BYTES
from orchestrator import ledger
from orchestrator.ledger import export, imports
from orchestrator.ledger.categories import Category
from orchestrator.ledger.imports import Imported, Options, Preview, Role
from orchestrator.ledger.store import Kind
from orchestrator.web.api.context import DOWNLOAD, StopsWithCaller, download

LARGEST_FILE = MAX_UPLOAD_BYTES * 5 // 8
"""Base64 makes a file a third larger, and the request must still be within the server's limit."""
_BREATH_SECONDS = 0.005
"""Other requests are answered between parsing an upload and copying it to a worker, which each take a while."""
_EXPORTS = {"holdings": export.holdings_csv, "trades": export.trades_csv, "transactions": export.transactions_csv}

router = APIRouter(tags=["ledger"], route_class=StopsWithCaller)


class Ledger(BaseModel):
    """What is stored of one kind, and what a file of that kind may hold."""

    accounts: list[ledger.Account]
    imports: list[ledger.Import] = Field(description="The imports and edits that can be undone, oldest first.")
    roles: list[Role] = Field(description="What a column can mean.")
    categories: list[Category] = list(Category)
    max_bytes: int


class Upload(BaseModel):
    """A file, and what the user has said about it."""

    name: str = Field(min_length=1, max_length=255)
    content: str = Field(json_schema_extra={"format": "base64"})
    options: Options = Options()


class AccountChange(BaseModel):
    """A correction to an account."""

    name: str
    new_name: str | None = Field(None, max_length=80)
    account_type: ledger.AccountType | None = None
    currency: str | None = Field(None, max_length=10)


@router.get("/ledger/{kind}")
async def get_ledger(kind: Kind) -> Ledger:
    """The accounts and the imports."""
    accounts = [account for account in await ledger.accounts() if account.type.invests == (kind == "portfolio")]
    made = await ledger.past_imports(kind)
    return Ledger(accounts=accounts, imports=made, roles=list(imports.ROLES[kind]), max_bytes=LARGEST_FILE)


@router.post("/ledger/{kind}/preview", response_model=Preview)
async def preview_file(kind: Kind, upload: Upload) -> Response:
    """What a file is understood to hold, or why it would be refused. Nothing is saved."""
    return await _read(kind, upload, save=False)


@router.post("/ledger/{kind}/imports", response_model=Imported)
async def import_file(kind: Kind, upload: Upload) -> Response:
    """Save what the preview showed."""
    return await _read(kind, upload, save=True)


async def _read(kind: Kind, upload: Upload, save: bool) -> Response:
    await asyncio.sleep(_BREATH_SECONDS)
    result = await imports.import_upload(kind, upload.content, upload.name, upload.options, save=save)
    return Response(result, media_type="application/json")


@router.delete("/ledger/{kind}/imports/{number}", status_code=204)
async def undo_import(kind: Kind, number: int) -> None:
    """Take back an import or an edit."""
    await ledger.undo(number, kind)


@router.post("/accounts", status_code=204)
async def edit_account(change: AccountChange) -> None:
    """Rename an account, or correct its type."""
    await ledger.edit_account(**dict(change))


@router.get("/exports/{name}", **DOWNLOAD)
async def export_ledger(name: Literal["holdings", "trades", "transactions"]) -> Response:
    """What is stored, as CSV."""
    return download(await _EXPORTS[name](), f"{name}.csv")
