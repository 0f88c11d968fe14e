"""Routes for asking the operator, and for the answer."""

from typing import Annotated

from fastapi import APIRouter, Query

from gembawalk.api import bodies
from gembawalk.api.answers import JsonRoute, Responses, documented
from gembawalk.api.guard import Reader, needs
from gembawalk.core.agents import serving
from gembawalk.core.agents.access import Access, Right
from gembawalk.core.backlog import inbox
from gembawalk.domain.base.errors import required
from gembawalk.domain.walk.escalations import Escalation
from gembawalk.domain.wire import Json

router = APIRouter(tags=["escalations"], route_class=JsonRoute)
Answerer = Annotated[Access, needs(Right.ANSWER)]
Wait = Annotated[float, Query(ge=0, le=serving.MAX_WAIT_SECONDS)]
Asker = Annotated[Access, needs(Right.ASK)]
# These routes get an escalation that is JSON already, so their return type cannot describe it.
_ESCALATION: Responses = {200: documented("The escalation.", Escalation)}


@router.get("/escalations")
async def list_escalations(access: Reader, all: bool = False) -> list[Escalation]:
    """What waits for the operator; with `all`, what is resolved too."""
    return await inbox.listed(await access.catch_up(), resolved_too=all)


@router.post("/escalations", responses=_ESCALATION)
async def escalate(access: Asker, body: bodies.Question) -> Json:
    """A question, or with the urgency `blocking` a blocker. A repeat returns the open one."""
    return await serving.ask(
        access, body.text, body.item, asker=body.asker, urgency=body.urgency, options=body.options
    )


@router.post("/proposals", responses=_ESCALATION)
async def propose(access: Asker, body: bodies.Proposal) -> Json:
    """A proposal reaches the operator as an escalation, and changes nothing until they decide."""
    actions = [(each.kind, each.value) for each in body.actions]
    return await serving.ask(
        access, body.text, body.item, asker=body.asker, urgency=body.urgency, actions=actions
    )


@router.get("/escalations/{escalation}", responses=_ESCALATION)
async def read_escalation(access: Reader, escalation: str, wait: Wait = 0) -> Json:
    """With `wait`, it answers once that is resolved, or after so many seconds."""
    return await serving.answer_to(access, escalation, wait)


@router.post("/escalations/{escalation}/answer")
async def answer_escalation(access: Answerer, escalation: str, body: bodies.Reply) -> Escalation:
    await inbox.answer(access.session, escalation, required(body.text, "the answer"))
    return await inbox.get(access.session, escalation)
