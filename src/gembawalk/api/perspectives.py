"""Routes for personas' notes, the filter on them, and detecting a persona."""

from typing import Annotated

from fastapi import APIRouter, Query
from msgspec import convert

from gembawalk.api import bodies
from gembawalk.api.answers import JsonRoute
from gembawalk.api.guard import Reader, needs
from gembawalk.core.agents import serving
from gembawalk.core.agents.access import Access, Right
from gembawalk.core.backlog import audit
from gembawalk.core.notes import noise
from gembawalk.domain.notes.note import Filter, Note
from gembawalk.domain.routing.router import Detection

router = APIRouter(tags=["perspectives"], route_class=JsonRoute)
NoteReader = Annotated[Access, needs(Right.GET_NOTES)]
FilterChanger = Annotated[Access, needs(Right.FILTER)]
Limit = Annotated[int, Query(ge=1, le=500)]


@router.get("/perspectives:recent")
async def recent_perspectives(
    access: Reader, limit: Limit = 50, item: str | None = None
) -> list[Note]:
    """The notes that were last offered, in any process, newest first."""
    offers = await audit.offered(access.session, limit, item)
    return [convert(event.data | {"at": event.at}, Note) for event in offers]


@router.get("/perspectives")
async def get_perspectives(access: NoteReader, item: str | None = None) -> serving.ItemNotes:
    """On an item, or else on the working diff. `item` is null when everything is committed."""
    return await serving.get_notes(access, item)


@router.get("/perspectives/filter")
async def read_filter(access: Reader) -> Filter:
    return await noise.current(access.session)


@router.patch("/perspectives/filter")
async def change_filter(access: FilterChanger, body: bodies.FilterChange) -> Filter:
    """All of it or none. No filter hides or disables a gate."""
    session = await access.catch_up()
    async with session.db.transaction():
        for change, names, on in (
            (noise.mute, body.mute, True),
            (noise.mute, body.unmute, False),
            (noise.mute_rule, body.mute_rules, True),
            (noise.mute_rule, body.unmute_rules, False),
            (noise.hide, body.hide, True),
            (noise.hide, body.show, False),
        ):
            for name in names:
                await change(session, name, on)
        if body.cap is not None:
            await noise.cap(session, body.cap)
        return await noise.current(session)


@router.post("/personas:detect")
async def detect_persona(access: Reader, body: bodies.TaskText) -> Detection:
    return await serving.detect(access, body.text, body.paths)
