"""Routes for a walk."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Path
from msgspec.structs import asdict

from gembawalk.api import bodies
from gembawalk.api.answers import JsonRoute
from gembawalk.api.confirming import Confirmer, unconfirmed
from gembawalk.api.guard import Reader, needs
from gembawalk.core.agents import serving
from gembawalk.core.agents.access import Access, Right
from gembawalk.core.changes import decisions
from gembawalk.core.session import Session
from gembawalk.core.talk import consults, conversation
from gembawalk.core.walk import briefs, walks
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.walk.agenda import Entry
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.transcript import Turn
from gembawalk.domain.walk.walk import Choice, Verb, Walk
from gembawalk.domain.wire import Decided, WalkDetail
from gembawalk.domain.work.actions import make_action

router = APIRouter(prefix="/walks", tags=["walks"], route_class=JsonRoute)
Operator = Annotated[Access, needs(Right.WALK)]
Number = Annotated[int, Path(ge=1, lt=1 << 31)]


async def _get(session: Session, walk: int) -> Walk:
    with serving.looking_up():
        return await walks.get(session, walk)


async def _must_be_open(session: Session, walk: int) -> None:
    """The core acts on the open walk, so a request for an earlier one must not reach it."""
    if (await _get(session, walk)).state == "ended":
        raise GembaError(f"walk {walk} has ended; start a new one")


async def _detail(session: Session, walk: Walk) -> WalkDetail:
    return WalkDetail(walk, await conversation.transcript(session, walk.id))


@router.get("")
async def list_walks(access: Reader) -> list[Walk]:
    return await walks.listed(access.session)


@router.post("")
async def start_walk(access: Operator) -> WalkDetail:
    """Or resume the open one: a workspace has one walk at a time."""
    session = await access.catch_up()
    return await _detail(session, await walks.start(session))


@router.get("/{walk}")
async def read_walk(access: Reader, walk: Number) -> WalkDetail:
    return await _detail(access.session, await _get(access.session, walk))


@router.get("/{walk}/agenda")
async def read_walk_agenda(access: Reader, walk: Number) -> Sequence[Entry]:
    """Resuming the walk lets in what has come up since."""
    return (await _get(access.session, walk)).entries


@router.post("/{walk}/turns")
async def take_turn(access: Operator, walk: Number, body: bodies.Saying) -> list[Turn]:
    """Talk with the Project Manager about an item."""
    await _must_be_open(access.session, walk)
    name = await serving.item_id(access, body.item)
    return await conversation.say(access.session, name, body.text)


@router.post("/{walk}/consults")
async def consult(access: Operator, walk: Number, body: bodies.Consult) -> Turn:
    await _must_be_open(access.session, walk)
    await (serving.item(access, body.item) if body.item else access.catch_up())
    plan = await consults.plan(access.session, body.persona, body.question, body.item, body.skill)
    return await consults.consult(access.session, plan)


def _chosen(session: Session, brief: Brief, body: bodies.AnyDecision) -> Choice:
    now, typed = session.now(), body.actions if isinstance(body, bodies.Modification) else []
    actions = [make_action(each.kind, brief.case.item.id, each.value, now) for each in typed]
    until = body.until if isinstance(body, bodies.Deferral) else ""
    persona = session.roster.get(body.persona).id if isinstance(body, bodies.Handoff) else ""
    verb = Verb(body.kind)
    return brief.choose(verb, now, actions=actions, note=body.note, until=until, persona=persona)


@router.post("/{walk}/decisions", responses=unconfirmed(Decided))
async def decide(
    access: Operator, walk: Number, body: bodies.AnyDecision, confirmer: Confirmer
) -> Decided:
    session = access.session
    await _must_be_open(session, walk)
    brief = await briefs.brief(session, await serving.item(access, body.item))
    chosen, seen = _chosen(session, brief, body), body.seen or brief.version
    outcome = await confirmer.submit(partial(decisions.decide, session, chosen, seen=seen), body)
    follow_up = await consults.follow_up(session, chosen, outcome)
    return Decided(**asdict(outcome), reply=follow_up.reply, failure=follow_up.failure)


@router.post("/{walk}/pause")
async def pause_walk(access: Operator, walk: Number) -> WalkDetail:
    await _must_be_open(access.session, walk)
    await walks.pause(access.session)
    return await read_walk(access, walk)


@router.post("/{walk}/resume")
async def resume_walk(access: Operator, walk: Number) -> WalkDetail:
    await _must_be_open(access.session, walk)
    return await start_walk(access)


@router.post("/{walk}/end")
async def end_walk(access: Operator, walk: Number, body: bodies.Ending | None = None) -> WalkDetail:
    """Ending a walk writes its summary under docs/walks."""
    await _must_be_open(access.session, walk)
    return await _detail(
        access.session, await walks.end(access.session, body.label if body else "")
    )
