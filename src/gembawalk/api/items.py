"""Routes for work: the agenda, the items, and their gated transitions."""

from typing import Annotated

from fastapi import APIRouter, Response

from gembawalk.api import bodies, confirming, replies
from gembawalk.api.guard import Reader, needs
from gembawalk.core.agents import serving
from gembawalk.core.agents.access import Access, Right
from gembawalk.core.backlog import work
from gembawalk.core.changes import items, transitions
from gembawalk.core.walk import agenda, briefs
from gembawalk.domain import wire
from gembawalk.domain.wire import Json

router = APIRouter(tags=["items"])
Mover = Annotated[Access, needs(Right.MOVE_ITEM)]


@router.get("/agenda", response_model=list[replies.Entry])
async def read_agenda(access: Reader, all: bool = False) -> list[Json]:
    """What a walk would hold now. None is started."""
    built = await agenda.build(await access.catch_up(), everything=all)
    return [*map(wire.entry, built.entries)]


@router.get("/items", response_model=list[replies.Item])
async def list_items(access: Reader, all: bool = False) -> list[Json]:
    """Live work; with `all`, closed work too."""
    return [*map(wire.work, await work.listed(await access.catch_up(), closed_too=all))]


@router.post("/items/{item}/start", response_model=replies.Outcome, responses=confirming.DOCUMENTED)
async def start_item(
    access: Mover,
    item: str,
    response: Response,
    body: bodies.Confirmation | None = None,
    nonce: confirming.Nonce = None,
) -> Json:
    name, body = (await serving.item(access, item)).item.id, body or bodies.Confirmation()
    outcome = await transitions.start_item(access.session, name, body.answer(nonce))
    return confirming.answered(response, outcome)


@router.post("/items/{item}/close", response_model=replies.Outcome, responses=confirming.DOCUMENTED)
async def close_item(
    access: Mover,
    item: str,
    response: Response,
    body: bodies.Closing | None = None,
    nonce: confirming.Nonce = None,
) -> Json:
    name, body = (await serving.item(access, item)).item.id, body or bodies.Closing()
    outcome = await transitions.close_item(access.session, name, body.answer(nonce), body.reason)
    return confirming.answered(response, outcome)


@router.post("/items/{item}/reviews", response_model=replies.Review)
async def review_item(
    access: Annotated[Access, needs(Right.REVIEW)], item: str, body: bodies.NewReview
) -> Json:
    """It lapses when the item's diff changes."""
    name = (await serving.item(access, item)).item.id
    made = await items.review(access.session, name, body.persona, body.note, rotated=body.rotated)
    return wire.plain(made)


@router.get("/items/{item:path}", response_model=replies.Brief)  # a branch's id may hold slashes
async def read_item(access: Reader, item: str) -> Json:
    """With the Project Manager's proposal, which is what ratifying it would do."""
    found = await serving.item(access, item)
    return wire.brief(found, await briefs.brief(access.session, found))
