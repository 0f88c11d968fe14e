"""The event log as server-sent events."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request
from fastapi.responses import StreamingResponse

from gembawalk.api.guard import Reader
from gembawalk.core.agents.event_feed import Feed
from gembawalk.domain import wire
from gembawalk.domain.base.events import Event

router = APIRouter(tags=["events"])
_STREAM = "text/event-stream"
_MESSAGES = {"description": "One message for each event.", "content": {_STREAM: {}}}


def frame(event: Event) -> bytes:
    # The data is ASCII, because some clients also break lines at Unicode's own separators.
    data = json.dumps(wire.as_dict(event))
    return f"id: {event.id}\nevent: {event.type}\ndata: {data}\n\n".encode()


@router.get("/events", response_class=StreamingResponse, responses={200: _MESSAGES})
async def follow_events(
    _: Reader,
    request: Request,
    last_event_id: Annotated[int | None, Header(ge=0)] = None,
    after: Annotated[int | None, Query(ge=0, description="0 gives the whole log.")] = None,
) -> StreamingResponse:
    """From any process, in order: after `Last-Event-ID`, else after `after`, else from now on."""
    feed: Feed = request.app.state.feed
    position = await feed.position(after if last_event_id is None else last_event_id)

    async def stream() -> AsyncIterator[bytes]:
        yield b": connected\n\n"
        async with aclosing(feed.read(position)) as batches:
            async for batch in batches:
                yield batch or b": quiet\n\n"  # keeps a tunnel from closing an idle connection

    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(stream(), media_type=_STREAM, headers=headers)
