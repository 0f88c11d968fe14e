"""Routes for finished work: the queue, the briefing, accepting and sending back."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from gembawalk.api import bodies
from gembawalk.api.answers import JsonRoute
from gembawalk.api.confirming import Confirmer, unconfirmed
from gembawalk.api.guard import Reader, needs
from gembawalk.core.agents import serving
from gembawalk.core.agents.access import Access, Right
from gembawalk.core.changes import accepting, sending_back
from gembawalk.core.finished import briefing, queue, sorting
from gembawalk.domain.base.dates import past_day
from gembawalk.domain.finished.briefing import Briefing
from gembawalk.domain.finished.feedback import MAX_COMMENTS, Feedback
from gembawalk.domain.finished.queue import Finished
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.domain.wire import Accepted
from gembawalk.domain.work.items import LineComment

router = APIRouter(tags=["finished work"], route_class=JsonRoute)
Operator = Annotated[Access, needs(Right.ACCEPT)]
LineNumber = Annotated[int, Field(strict=True, ge=1, lt=1 << 31)]


class Acceptance(bodies.Body):
    items: list[bodies.Text] = Field(default=[], max_length=10_000)
    routine: bool = Field(default=False, strict=True, description="All of the routine work.")


class Remark(bodies.Body):
    path: bodies.Text
    line: LineNumber
    end_line: LineNumber | None = None
    text: bodies.Text


class SendingBack(bodies.Confirmation):
    note: str = ""
    comments: list[Remark] = Field(default=[], max_length=MAX_COMMENTS)


@router.get("/finished")
async def list_finished(
    access: Reader, since: Annotated[str | None, Query(description="Such as 2w or a date.")] = None
) -> list[Finished]:
    """The finished work that waits to be accepted or sent back."""
    start = None if since is None else past_day(since, access.session.now())
    return await queue.listed(await access.catch_up(), start)


@router.post("/finished:accept")
async def accept(access: Operator, body: Acceptance) -> Accepted:
    """Accepting writes nothing to a tracker, and needs no confirming."""
    await access.catch_up()
    names = body.items
    return Accepted(
        "done", await accepting.accept_named(access.session, names, routine=body.routine)
    )


@router.post("/items/{item}/send-back", responses=unconfirmed())
async def send_back(
    access: Operator, item: str, confirmer: Confirmer, body: SendingBack
) -> Outcome:
    """Sending back reopens the item, and posts one comment with the note and the remarks."""
    comments = [LineComment(c.path, c.line, c.text, c.end_line or 0) for c in body.comments]
    name = await serving.item_id(access, item)
    attempt = partial(sending_back.send_back, access.session, name, body.note, comments)
    return await confirmer.submit(attempt, body)


@router.get("/briefing")
async def read_briefing(access: Reader) -> Briefing:
    await sorting.catch_up(session := await access.catch_up())
    return await briefing.build(session)


@router.get("/feedback")
async def list_feedback(access: Reader, item: str | None = None) -> list[Feedback]:
    """What the operator said in sending work back, newest first."""
    return await serving.feedback(access, item)
