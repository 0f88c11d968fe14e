"""Check each request's token, its rate, the size of its body, and the right that its route needs."""

import math
import time
from collections import deque
from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gembawalk.api.errors import problem
from gembawalk.core.agents.access import Access, Right, Role, Tokens

MAX_BODY_BYTES = 256 << 10
_TOO_LARGE = f"the body is larger than the limit of {MAX_BODY_BYTES >> 10} KiB"
MAX_AGENT_REQUESTS = 1200
"""In any one minute, for all agents together."""
_TOO_MANY = f"the agents' token is over its limit of {MAX_AGENT_REQUESTS:,} requests a minute"
_BEARER = HTTPBearer(auto_error=False)  # only for the schema: `Guard` does the checking


class Guard:
    """This middleware wraps the router, so that no route can be added without a token check."""

    def __init__(self, app: ASGIApp, tokens: Tokens, accesses: Mapping[Role, Access]) -> None:
        self._app, self._tokens, self._accesses = app, tokens, accesses
        self._agents_requests = deque[float](maxlen=MAX_AGENT_REQUESTS)

    def _agents_wait(self) -> int:
        """Count a request of the agents', or else return the seconds until one is allowed."""
        now, times = time.monotonic(), self._agents_requests
        if len(times) == times.maxlen and times[0] + 60 > now:
            return math.ceil(times[0] + 60 - now)
        times.append(now)
        return 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        role = self._tokens.role(token.strip()) if scheme.lower() == b"bearer" else None
        if role is None:
            cause = "send a valid token as 'Authorization: Bearer TOKEN'"
            await problem(401, cause, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        elif role is Role.AGENT and (seconds := self._agents_wait()):
            await problem(429, _TOO_MANY, {"Retry-After": str(seconds)})(scope, receive, send)
        elif int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES:
            await problem(413, _TOO_LARGE)(scope, receive, send)
        else:
            await self._app({**scope, "access": self._accesses[role]}, _bounded(receive), send)


def _bounded(receive: Receive) -> Receive:
    """A chunked body declares no length, so it is counted as it comes."""
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        if (size := size + len(message.get("body", b""))) > MAX_BODY_BYTES:
            raise HTTPException(413, _TOO_LARGE)
        return message

    return counting


def needs(right: Right) -> Any:
    """Make the dependency that checks `right`. A route has no other way to the workspace."""

    async def access(request: Request, _: Annotated[object, Depends(_BEARER)]) -> Access:
        found: Access = request.scope["access"]
        found.must_have(right)
        return found

    return Depends(access)


Reader = Annotated[Access, needs(Right.READ)]
