"""What both servers offer an agent."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from msgspec.structs import asdict

from gembawalk.core.agents.access import Access, Right, Role
from gembawalk.core.backlog import inbox, queries, work
from gembawalk.core.changes import gate_check
from gembawalk.core.finished import queue
from gembawalk.core.gates import phases
from gembawalk.core.notes import perspectives
from gembawalk.core.routing import lead_persona
from gembawalk.core.sources import sources
from gembawalk.core.walk import briefs
from gembawalk.domain import wire
from gembawalk.domain.base.errors import GembaError, NotFoundError, UsageError
from gembawalk.domain.base.text import one_line
from gembawalk.domain.finished.feedback import Feedback
from gembawalk.domain.gates.rule import Transition
from gembawalk.domain.notes.note import Occasion
from gembawalk.domain.routing.router import Detection, Task
from gembawalk.domain.walk.escalations import parse_proposal
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.domain.wire import Json
from gembawalk.domain.work.actions import bounded
from gembawalk.domain.work.items import Work
from gembawalk.domain.work.proof import Proof

WORKING_DIFF = "git:uncommitted"
MAX_NAME_LENGTH = 40
MAX_WAIT_SECONDS = 50
"""Clients commonly give up on a call after a minute."""
_POLL_SECONDS = 0.1


class ItemNotes(perspectives.ItemNotes, frozen=True):
    item: str | None = None


@contextmanager
def looking_up() -> Iterator[None]:
    """Report the failure of a search by name as a `NotFoundError`."""
    try:
        yield
    except GembaError as error:
        raise NotFoundError(str(error)) from error


async def item(access: Access, typed: str) -> Work:
    """Find an item as it is in its tracker now."""
    session = await access.catch_up()
    with looking_up():
        return await work.find(session, typed)


async def item_id(access: Access, typed: str) -> str:
    return (await item(access, typed)).item.id


async def find_items(access: Access, query: str, most: int) -> Json:
    access.must_have(Right.READ)
    session = await access.catch_up()
    if cause := await sources.unreadable(session, git=False):
        raise GembaError(f"the tracker cannot be read: {cause}")
    found = await queries.listed(session, query)
    return {"total": len(found), "items": wire.to_json(found[:most])}


async def phase(access: Access) -> wire.Standing:
    access.must_have(Right.READ)
    return wire.Standing(await access.session.phase(), await access.session.mode())


async def purviews(access: Access) -> list[wire.PurviewEntry]:
    access.must_have(Right.READ)
    found = await phases.purviews(await access.catch_up())
    return [wire.PurviewEntry(**asdict(each)) for each in found]


async def check_gate(
    access: Access, name: str | None, to: str | None, start: bool, *, uncommitted: bool = False
) -> Outcome:
    """Check on a copy, as `gate check` does, so no violation is filed and no nonce is issued."""
    access.must_have(Right.CHECK)
    if (name is None) == (to is None):
        raise UsageError("give either 'item', or in 'to' a phase")
    if name is None:
        await access.catch_up()  # so that the copy, which reads in this process, finds nothing new
        step = Transition("phase", to or "")
    else:
        step = Transition("start" if start else "close", await item_id(access, name))
    async with access.checking:  # a check may run the team's tests
        root, caller = access.session.workspace.root, access.session.caller
        return await gate_check.check(root, step, is_agent=caller.is_agent, uncommitted=uncommitted)


async def get_notes(access: Access, name: str | None) -> ItemNotes:
    """Get the notes on an item or the working diff, with those that an agenda would say once."""
    access.must_have(Right.GET_NOTES)
    found = await (_working_diff(access) if name in (None, WORKING_DIFF) else item(access, name))
    if found is None:
        return ItemNotes()
    brief = await briefs.brief(access.session, found)
    context = await perspectives.speaker_context(access.session)
    notes = await perspectives.get_notes(access.session, context, brief, Occasion.ASKED)
    return ItemNotes(**asdict(notes), item=found.item.id)


async def _working_diff(access: Access) -> Work | None:
    """There is no working diff when everything is committed."""
    session = await access.catch_up()
    if not session.workspace.in_git:
        raise GembaError("there is no working diff outside a git repository; name an item")
    if cause := await sources.unreadable(session, git=True):
        raise GembaError(f"the working diff cannot be read: {cause}")
    return (await work.get(session, [WORKING_DIFF])).get(WORKING_DIFF)


async def feedback(access: Access, name: str | None) -> list[Feedback]:
    """What was said in sending one item back or, with no item, all that has yet to be redone."""
    access.must_have(Right.READ)
    if name is not None:
        return await queue.feedback(access.session, await item_id(access, name))
    found = await queue.feedback(await access.catch_up())
    return [each for each in found if each.state == "reopened"]


async def proof(access: Access, name: str) -> Proof | None:
    """The stored proof of the item's change as it is now. Nothing is run."""
    access.must_have(Right.READ)
    return (await work.case(access.session, await item(access, name))).proof


async def detect(access: Access, text: str, paths: Sequence[str]) -> Detection:
    access.must_have(Right.READ)
    await asyncio.to_thread(access.session.config.reload)
    return await lead_persona.detect(access.session, Task(text, paths=tuple(paths)))


async def ask(
    access: Access,
    text: str,
    name: str | None,
    *,
    asker: str = "",
    urgency: str = "normal",
    options: Sequence[str] = (),
    actions: Sequence[tuple[str, str]] = (),
) -> Json:
    """Put a question, or with `actions` a proposal, in the operator's inbox."""
    access.must_have(Right.ASK)
    session, about = access.session, None if name is None else (await item(access, name)).item
    by = session.caller.actor
    own_name = one_line(bounded(asker, "the asker's name", MAX_NAME_LENGTH))
    if own_name and access.role is Role.AGENT:
        by = f"{by}:{own_name}"  # the prefix keeps it from posing as a persona or a person
    raised = await inbox.ask(
        session,
        by,
        text,
        about.id if about else None,
        urgency,
        options,
        parse_proposal(actions, about, session.now()),
    )
    return wire.as_dict(raised)


async def answer_to(access: Access, escalation: str, seconds: float) -> Json:
    """Return the escalation once it is resolved, or still open when the time is up."""
    access.must_have(Right.READ)
    if not 0 <= seconds <= MAX_WAIT_SECONDS:
        raise UsageError(f"the wait is from 0 to {MAX_WAIT_SECONDS} seconds, not {seconds:g}")
    session, clock = access.session, asyncio.get_running_loop().time
    deadline = clock() + seconds
    if (await inbox.get(session, escalation)).open:
        await access.catch_up()  # its item may have been closed
    while (found := await inbox.get(session, escalation)).open:
        if access.stopping.is_set() or clock() >= deadline:
            break
        with suppress(TimeoutError):
            await asyncio.wait_for(access.stopping.wait(), _POLL_SECONDS)
    return wire.as_dict(found)
