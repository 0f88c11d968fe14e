"""Routes for a walk."""

from typing import Annotated

from fastapi import APIRouter, Path, Response

from gembawalk.api import bodies, confirming, replies
from gembawalk.api.guard import Reader, needs
from gembawalk.core.agents import serving
from gembawalk.core.agents.access import Access, Right
from gembawalk.core.changes import decisions
from gembawalk.core.session import Session
from gembawalk.core.talk import consults, conversation
from gembawalk.core.walk import briefs, walks
from gembawalk.domain import wire
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.walk import Choice, Verb, Walk
from gembawalk.domain.wire import Json
from gembawalk.domain.work.actions import make_action

router = APIRouter(prefix="/walks", tags=["walks"])
Lead = Annotated[Access, needs(Right.WALK)]
Number = Annotated[int, Path(ge=1, lt=1 << 31)]


async def _get(session: Session, walk: int) -> Walk:
    with serving.looking_up():
        return await walks.get(session, walk)


async def _must_be_open(session: Session, walk: int) -> None:
    """The core acts on the open walk, so a request for an earlier one must not reach it."""
    if (await _get(session, walk)).state == "ended":
        raise GembaError(f"walk {walk} has ended; start a new one")


async def _whole(session: Session, walk: Walk) -> Json:
    said = await conversation.transcript(session, walk.id)
    return wire.walk(walk) | {"transcript": [*map(wire.turn, said)]}


@router.get("", response_model=list[replies.WalkHead])
async def list_walks(access: Reader) -> list[Json]:
    return [wire.walk(each, whole=False) for each in await walks.listed(access.session)]


@router.post("", response_model=replies.Walk)
async def start_walk(access: Lead) -> Json:
    """Or resume the open one: a workspace has one walk at a time."""
    session = await access.catch_up()
    await walks.begin(session)
    return await _whole(session, await walks.catch_up(session))


@router.get("/{walk}", response_model=replies.Walk)
async def read_walk(access: Reader, walk: Number) -> Json:
    return await _whole(access.session, await _get(access.session, walk))


@router.get("/{walk}/agenda", response_model=list[replies.Entry])
async def read_walk_agenda(access: Reader, walk: Number) -> list[Json]:
    """Resuming the walk lets in what has come up since."""
    return [*map(wire.entry, (await _get(access.session, walk)).entries)]


@router.post("/{walk}/turns", response_model=list[replies.Turn])
async def take_turn(access: Lead, walk: Number, body: bodies.Saying) -> list[Json]:
    """Talk with the Project Manager about an item."""
    await _must_be_open(access.session, walk)
    name = (await serving.item(access, body.item)).item.id
    return [*map(wire.turn, await conversation.say(access.session, name, body.text))]


@router.post("/{walk}/consults", response_model=replies.Turn)
async def consult(access: Lead, walk: Number, body: bodies.Consult) -> Json:
    await _must_be_open(access.session, walk)
    await (serving.item(access, body.item) if body.item else access.catch_up())
    plan = await consults.plan(access.session, body.persona, body.question, body.item, body.skill)
    return wire.turn(await consults.consult(access.session, plan))


def _chosen(session: Session, brief: Brief, body: bodies.AnyDecision) -> Choice:
    now, typed = session.now(), body.actions if isinstance(body, bodies.Modification) else []
    return brief.choose(
        Verb(body.kind),
        now,
        actions=[make_action(each.kind, brief.case.item.id, each.value, now) for each in typed],
        note=body.note,
        until=body.until if isinstance(body, bodies.Deferral) else "",
        persona=session.roster.get(body.persona).id if isinstance(body, bodies.Handoff) else "",
    )


@router.post("/{walk}/decisions", response_model=replies.Decided, responses=confirming.DOCUMENTED)
async def decide(
    access: Lead,
    walk: Number,
    body: bodies.AnyDecision,
    response: Response,
    nonce: confirming.Nonce = None,
) -> Json:
    session = access.session
    await _must_be_open(session, walk)
    brief = await briefs.brief(session, await serving.item(access, body.item))
    chosen, seen = _chosen(session, brief, body), body.seen or brief.version
    outcome = await decisions.decide(session, chosen, body.answer(nonce), seen)
    answer = confirming.answered(response, outcome)
    if chosen.verb is Verb.HANDOFF and outcome.outcome == "done":
        try:
            answer["reply"] = wire.turn(await consults.hand_over(session, chosen))
        except GembaError as error:
            answer["failure"] = f"it is handed off, but there is no answer: {error}"
    return answer


@router.post("/{walk}/pause", response_model=replies.Walk)
async def pause_walk(access: Lead, walk: Number) -> Json:
    await _must_be_open(access.session, walk)
    await walks.pause(access.session)
    return await read_walk(access, walk)


@router.post("/{walk}/resume", response_model=replies.Walk)
async def resume_walk(access: Lead, walk: Number) -> Json:
    await _must_be_open(access.session, walk)
    return await start_walk(access)


@router.post("/{walk}/end", response_model=replies.Walk)
async def end_walk(access: Lead, walk: Number, body: bodies.Ending | None = None) -> Json:
    """It writes the summary under docs/walks."""
    await _must_be_open(access.session, walk)
    return await _whole(access.session, await walks.end(access.session, body.label if body else ""))
