"""Routes for phases, purviews and gates."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter

from gembawalk.api import bodies
from gembawalk.api.answers import JsonRoute
from gembawalk.api.confirming import Confirmer, unconfirmed
from gembawalk.api.guard import Reader, needs
from gembawalk.core.agents import serving
from gembawalk.core.agents.access import Access, Right
from gembawalk.core.backlog import inbox
from gembawalk.core.changes import secrets, transitions
from gembawalk.domain.walk.escalations import Escalation, EscalationKind
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.domain.wire import PhaseEntry, PurviewEntry, Standing
from gembawalk.domain.work.phases import PURPOSE, Phase
from gembawalk.domain.work.secrets import Scan, SecretRuling

router = APIRouter(tags=["gates"], route_class=JsonRoute)
PhaseChanger = Annotated[Access, needs(Right.CHANGE_PHASE)]
Reviewer = Annotated[Access, needs(Right.REVIEW)]
Checker = Annotated[Access, needs(Right.CHECK)]


@router.get("/phases")
async def list_phases(access: Reader) -> list[PhaseEntry]:
    now = await access.session.phase()
    return [PhaseEntry(each, PURPOSE[each], each is now) for each in Phase]


@router.get("/project/phase")
async def read_phase(access: Reader) -> Standing:
    return await serving.phase(access)


@router.patch("/project/phase", responses=unconfirmed())
async def change_phase(
    access: PhaseChanger, body: bodies.PhaseChange, confirmer: Confirmer
) -> Outcome:
    """An override needs its nonce in every mode."""
    return await confirmer.submit(partial(transitions.set_phase, access.session, body.phase), body)


@router.get("/purviews")
async def list_purviews(access: Reader) -> list[PurviewEntry]:
    return await serving.purviews(access)


@router.post("/gates:check")
async def check_gate(access: Checker, body: bodies.GateCheck) -> Outcome:
    """`outcome` is `held`, or `done` where it would pass. Nothing is changed."""
    return await serving.check_gate(access, body.item, body.to, body.start)


@router.get("/violations")
async def list_violations(access: Reader, all: bool = False) -> list[Escalation]:
    """What holds a transition now; with `all`, what once did too."""
    found = await inbox.listed(await access.catch_up(), resolved_too=all)
    return [each for each in found if each.kind is EscalationKind.VIOLATION]


@router.get("/secrets")
async def list_secrets(access: Checker, item: str | None = None) -> Scan:
    """The secrets of an item, or else those committed since the last release."""
    name = None if item is None else await serving.item_id(access, item)
    return await secrets.listed(await access.catch_up(), name)


@router.post("/secrets/{secret}/rotated")
async def rotate_secret(access: Reviewer, secret: str, body: bodies.Reason) -> SecretRuling:
    return (await secrets.rule_on(access.session, [secret], "rotated", body.reason))[0]


@router.post("/secrets/{secret}/dismiss")
async def dismiss_secret(access: Reviewer, secret: str, body: bodies.Reason) -> SecretRuling:
    """Record that it is not a secret."""
    return (await secrets.rule_on(access.session, [secret], "dismissed", body.reason))[0]


@router.post("/secrets/{secret}/reopen")
async def reopen_secret(access: Reviewer, secret: str, body: bodies.Reason) -> SecretRuling:
    """Take back a rotation or a dismissal."""
    return (await secrets.rule_on(access.session, [secret], "reopened", body.reason))[0]
