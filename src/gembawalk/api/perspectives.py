"""Routes for personas' notes, the filter on them, and detecting a persona."""

from typing import Annotated

from fastapi import APIRouter, Query

from gembawalk.api import bodies, replies
from gembawalk.api.guard import Reader, needs
from gembawalk.core.agents import serving
from gembawalk.core.agents.access import Access, Right
from gembawalk.core.backlog import audit
from gembawalk.core.notes import noise
from gembawalk.domain import wire
from gembawalk.domain.wire import Json

router = APIRouter(tags=["perspectives"])


@router.get("/perspectives:recent", response_model=list[replies.Note])
async def recent_perspectives(
    access: Reader, limit: Annotated[int, Query(ge=1, le=500)] = 50, item: str | None = None
) -> list[Json]:
    """The notes that were last offered, in any process, newest first."""
    return [*map(wire.offered, await audit.offered(access.session, limit, item))]


@router.get("/perspectives", response_model=replies.ItemNotes)
async def get_perspectives(
    access: Annotated[Access, needs(Right.GET_NOTES)], item: str | None = None
) -> Json:
    """On an item, or else on the working diff. `item` is null when everything is committed."""
    return await serving.get_notes(access, item)


@router.get("/perspectives/filter", response_model=replies.Filter)
async def read_filter(access: Reader) -> Json:
    return wire.plain(await noise.current(access.session))


@router.patch("/perspectives/filter", response_model=replies.Filter)
async def change_filter(
    access: Annotated[Access, needs(Right.FILTER)], body: bodies.FilterChange
) -> Json:
    """All of it or none. No filter hides or disables a gate."""
    session = await access.catch_up()
    async with session.db.transaction():
        for change, names, on in (
            (noise.mute, body.mute, True),
            (noise.mute, body.unmute, False),
            (noise.hide, body.hide, True),
            (noise.hide, body.show, False),
        ):
            for name in names:
                await change(session, name, on)
        if body.cap is not None:
            await noise.cap(session, body.cap)
        return wire.plain(await noise.current(session))


@router.post("/personas:detect", response_model=replies.Detection)
async def detect_persona(access: Reader, body: bodies.TaskText) -> Json:
    return await serving.detect(access, body.text, body.paths)
