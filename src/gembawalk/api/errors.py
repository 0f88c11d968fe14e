"""Every refusal is `{"error": CAUSE}`, with a 4xx status."""

import json
from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from msgspec import Struct
from starlette.exceptions import HTTPException

from gembawalk.api.answers import Responses, documented
from gembawalk.domain import wire
from gembawalk.domain.base.errors import (
    ForbiddenError,
    GembaError,
    LimitError,
    NotFoundError,
    UsageError,
)

_STATUS = {UsageError: 422, NotFoundError: 404, ForbiddenError: 403, LimitError: 429}
_MAX_FAULTS = 5


class Problem(Struct):
    error: str


DOCUMENTED: Responses = {
    status: documented(meaning, Problem)
    for status, meaning in {
        400: "The body cannot be read.",
        401: "The bearer token is missing or wrong.",
        403: "That token does not allow this.",
        404: "There is no such thing.",
        409: "It cannot be done as things stand.",
        413: "The body is too large.",
        422: "A value could never work.",
        429: "Agents have sent too many requests, or have too many escalations open.",
    }.items()
}


def problem(status: int, cause: str, headers: Mapping[str, str] | None = None) -> Response:
    # The body is ASCII, since the cause may quote input that is not valid Unicode.
    return Response(json.dumps(wire.as_dict(Problem(cause))), status, headers, "application/json")


def install(app: FastAPI) -> None:
    @app.exception_handler(GembaError)
    async def refused(_: Request, error: GembaError) -> Response:
        known = (status for kind, status in _STATUS.items() if isinstance(error, kind))
        return problem(next(known, 409), str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            return problem(422, "send the body as JSON, with Content-Type: application/json")
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        return problem(422, "; ".join([*faults][:_MAX_FAULTS]))

    @app.exception_handler(HTTPException)
    async def unrouted(_: Request, error: HTTPException) -> Response:
        return problem(error.status_code, error.detail, error.headers)
