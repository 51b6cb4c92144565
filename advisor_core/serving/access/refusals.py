"""How a request is turned away before it reaches a route."""

from starlette.responses import JSONResponse

_STATUS_NAMES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    408: "DEADLINE_EXCEEDED",
    413: "RESOURCE_EXHAUSTED",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}


class Refusal(Exception):
    """An HTTP status, and the cause in words."""

    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers

    def response(self) -> JSONResponse:
        """The refusal in the form of A2A's HTTP errors."""
        error = {"code": self.status, "status": _STATUS_NAMES[self.status], "message": str(self)}
        return JSONResponse({"error": error}, self.status, self.headers)
