"""Routes for asking the operator, and for the answer."""

from typing import Annotated

from fastapi import APIRouter, Query

from gembawalk.api import bodies, replies
from gembawalk.api.guard import Reader, needs
from gembawalk.core.agents import serving
from gembawalk.core.agents.access import Access, Right
from gembawalk.core.backlog import inbox
from gembawalk.domain import wire
from gembawalk.domain.base.errors import required
from gembawalk.domain.wire import Json

router = APIRouter(tags=["escalations"])
Asker = Annotated[Access, needs(Right.ASK)]


@router.get("/escalations", response_model=list[replies.Escalation])
async def list_escalations(access: Reader, all: bool = False) -> list[Json]:
    """What waits for the operator; with `all`, what is resolved too."""
    return [*map(wire.escalation, await inbox.listed(await access.catch_up(), resolved_too=all))]


@router.post("/escalations", response_model=replies.Escalation)
async def escalate(access: Asker, body: bodies.Question) -> Json:
    """A question, or with the urgency `blocking` a blocker. A repeat returns the open one."""
    return await serving.ask(
        access, body.text, body.item, asker=body.asker, urgency=body.urgency, options=body.options
    )


@router.post("/proposals", response_model=replies.Escalation)
async def propose(access: Asker, body: bodies.Proposal) -> Json:
    """It reaches the operator as an escalation, and changes nothing until they decide."""
    actions = [(each.kind, each.value) for each in body.actions]
    return await serving.ask(
        access, body.text, body.item, asker=body.asker, urgency=body.urgency, actions=actions
    )


@router.get("/escalations/{escalation}", response_model=replies.Escalation)
async def read_escalation(
    access: Reader,
    escalation: str,
    wait: Annotated[float, Query(ge=0, le=serving.MAX_WAIT_SECONDS)] = 0,
) -> Json:
    """With `wait`, it answers once that is resolved, or after so many seconds."""
    return await serving.answer_to(access, escalation, wait)


@router.post("/escalations/{escalation}/answer", response_model=replies.Escalation)
async def answer_escalation(
    access: Annotated[Access, needs(Right.ANSWER)], escalation: str, body: bodies.Reply
) -> Json:
    await inbox.answer(access.session, escalation, required(body.text, "the answer"))
    return wire.escalation(await inbox.get(access.session, escalation))
