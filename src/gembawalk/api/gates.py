"""Routes for phases, purviews and gates."""

from typing import Annotated

from fastapi import APIRouter, Response

from gembawalk.api import bodies, confirming, replies
from gembawalk.api.guard import Reader, needs
from gembawalk.core.agents import serving
from gembawalk.core.agents.access import Access, Right
from gembawalk.core.backlog import inbox
from gembawalk.core.changes import transitions
from gembawalk.domain import wire
from gembawalk.domain.walk.escalations import EscalationKind
from gembawalk.domain.wire import Json
from gembawalk.domain.work.phases import PURPOSE, Phase

router = APIRouter(tags=["gates"])


@router.get("/phases", response_model=list[replies.PhaseEntry])
async def list_phases(access: Reader) -> list[Json]:
    now = await access.session.phase()
    return [{"phase": each, "purpose": PURPOSE[each], "current": each is now} for each in Phase]


@router.get("/project/phase", response_model=replies.Standing)
async def read_phase(access: Reader) -> Json:
    return await serving.phase(access)


@router.patch("/project/phase", response_model=replies.Outcome, responses=confirming.DOCUMENTED)
async def change_phase(
    access: Annotated[Access, needs(Right.CHANGE_PHASE)],
    body: bodies.PhaseChange,
    response: Response,
    nonce: confirming.Nonce = None,
) -> Json:
    """It needs its nonce in every mode."""
    outcome = await transitions.set_phase(access.session, body.phase, body.answer(nonce))
    return confirming.answered(response, outcome)


@router.get("/purviews", response_model=list[replies.Purview])
async def list_purviews(access: Reader) -> list[Json]:
    return await serving.purviews(access)


@router.post("/gates:check", response_model=replies.Outcome)
async def check_gate(access: Annotated[Access, needs(Right.CHECK)], body: bodies.GateCheck) -> Json:
    """`outcome` is `held`, or `done` where it would pass. Nothing is changed."""
    return await serving.check_gate(access, body.item, body.to, body.start)


@router.get("/violations", response_model=list[replies.Escalation])
async def list_violations(access: Reader, all: bool = False) -> list[Json]:
    """What holds a transition now; with `all`, what once did too."""
    found = await inbox.listed(await access.catch_up(), resolved_too=all)
    return [wire.escalation(each) for each in found if each.kind is EscalationKind.VIOLATION]
