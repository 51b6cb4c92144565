"""Every error leaves the API in one shape, the same as the server's own refusals, with a message for a person."""

from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from pydantic_core import from_json
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from advisor_core.errors import AdvisorError, AnalystDown, BadInput, NoData, NotFound, SourceDown
from advisor_core.serving.access.limits import Refusal
from advisor_core.serving.outages import DATABASE_FAULTS, outage_of
from orchestrator.web.views import on_page


class Busy(AdvisorError):
    """An earlier turn must end first."""

    code = "busy"


_STATUSES = {BadInput: 400, NotFound: 404, NoData: 404, Busy: 409, SourceDown: 503, AnalystDown: 503}


class Cause(BaseModel):
    """Why a request was not served."""

    code: int = Field(description="The HTTP status.")
    status: str = Field(description="The kind, such as UNKNOWN_TICKER.")
    message: str = Field(description="The cause and the way out.")


class Problem(BaseModel):
    """The body of every error."""

    error: Cause


def explain_errors(api: FastAPI) -> None:
    """Answer every exception with a `Problem`."""
    for kind in (AdvisorError, Refusal, RequestValidationError, HTTPException, *DATABASE_FAULTS, Exception):
        api.add_exception_handler(kind, _explain)


async def require_plain_json(request: Request) -> None:
    """Refuse what Python reads as JSON and a database cannot store: NaN, half a character, or NUL."""
    if body := await request.body():
        try:
            from_json(body, allow_inf_nan=False)
        except ValueError as error:
            raise BadInput(f"The request is not valid JSON ({error}).") from None
    if b"\\u0000" in body.replace(b"\\\\", b""):
        raise BadInput("The request holds a NUL character. Remove it.")


def _explain(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, Refusal):
        return error.response()
    cause = _cause(error)
    return JSONResponse(Problem(error=cause).model_dump(), cause.code, getattr(error, "headers", None))


def _cause(error: Exception) -> Cause:
    if isinstance(error, DATABASE_FAULTS):
        return Cause(code=503, status="UNAVAILABLE", message=on_page(outage_of(error).message))
    if isinstance(error, RequestValidationError):
        error = BadInput(" ".join(map(_mistake, error.errors()[:3])))
    if isinstance(error, AdvisorError):
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 422)
        return Cause(code=status, status=error.code.upper(), message=on_page(error.message))
    if isinstance(error, HTTPException):
        return Cause(code=error.status_code, status=HTTPStatus(error.status_code).name, message=error.detail)
    return Cause(code=500, status="INTERNAL", message="The server has a fault of its own. Its log has the details.")


def _mistake(found: dict[str, object]) -> str:
    path = found["loc"] if isinstance(found["loc"], tuple) else ()
    where = ".".join(map(str, path[1:] or path))
    return f"{where}: {str(found['msg']).removeprefix('Value error, ').rstrip('.')}."
