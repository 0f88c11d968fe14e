"""Routes for work: the agenda, the items, and their gated transitions."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from fastapi import APIRouter

from gembawalk.api import bodies
from gembawalk.api.answers import JsonRoute
from gembawalk.api.confirming import Confirmer, unconfirmed
from gembawalk.api.guard import Reader, needs
from gembawalk.core.agents import serving
from gembawalk.core.agents.access import Access, Right
from gembawalk.core.backlog import queries
from gembawalk.core.changes import batches, items, transitions
from gembawalk.core.walk import agenda, briefs
from gembawalk.domain.walk.agenda import Entry
from gembawalk.domain.walk.batch import Changed
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.domain.work.actions import make_action
from gembawalk.domain.work.case import Review
from gembawalk.domain.work.items import Work

router = APIRouter(tags=["items"], route_class=JsonRoute)
Reviewer = Annotated[Access, needs(Right.REVIEW)]
Mover = Annotated[Access, needs(Right.MOVE_ITEM)]


@router.get("/agenda")
async def read_agenda(access: Reader, all: bool = False) -> Sequence[Entry]:
    """What a walk would hold now. None is started."""
    return (await agenda.latest(await access.catch_up(), everything=all)).entries


@router.get("/items")
async def list_items(access: Reader, query: str = "", all: bool = False) -> list[Work]:
    """Live work, or what matches `query`; with `all`, closed work too."""
    return await queries.listed(await access.catch_up(), query, closed_too=all)


@router.post("/items:change", responses=unconfirmed(Changed))
async def change_items(
    access: Annotated[Access, needs(Right.WALK)], confirmer: Confirmer, body: bodies.Changing
) -> Changed:
    """Each item passes its own gate, and `items` says what became of each."""
    session = access.session
    actions = [make_action(each.kind, "", each.value, session.now()) for each in body.actions]
    attempt = partial(batches.change, session, actions, names=body.items, query=body.query)
    return await confirmer.submit(attempt, body)


@router.post("/items/{item}/start", responses=unconfirmed())
async def start_item(
    access: Mover, item: str, confirmer: Confirmer, body: bodies.Confirmation | None = None
) -> Outcome:
    attempt = partial(transitions.start_item, access.session, await serving.item_id(access, item))
    return await confirmer.submit(attempt, body or bodies.Confirmation())


@router.post("/items/{item}/close", responses=unconfirmed())
async def close_item(
    access: Mover, item: str, confirmer: Confirmer, body: bodies.Closing | None = None
) -> Outcome:
    name, body = await serving.item_id(access, item), body or bodies.Closing()
    attempt = partial(transitions.close_item, access.session, name, reason=body.reason)
    return await confirmer.submit(attempt, body)


@router.post("/items/{item}/reviews")
async def review_item(access: Reviewer, item: str, body: bodies.NewReview) -> Review:
    """A review lapses when the item's diff changes."""
    name = await serving.item_id(access, item)
    return await items.review(access.session, name, body.persona, body.note, rotated=body.rotated)


@router.get("/items/{item:path}")  # a branch's id may hold slashes
async def read_item(access: Reader, item: str) -> Brief:
    """With the Project Manager's proposal, which is what ratifying it would do."""
    return await briefs.brief(access.session, await serving.item(access, item))
