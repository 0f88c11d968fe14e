"""What both servers offer an agent, each with the JSON that it answers."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from gembawalk.core.agents.access import Caller, Right, Role
from gembawalk.core.backlog import inbox, sources, work
from gembawalk.core.changes import gate_check
from gembawalk.core.gates import phases
from gembawalk.core.notes import perspectives
from gembawalk.core.routing import lead_persona
from gembawalk.core.walk import briefs
from gembawalk.domain import wire
from gembawalk.domain.base.errors import GembaError, NotFoundError, UsageError
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import one_line
from gembawalk.domain.gates.rule import Transition
from gembawalk.domain.notes.choosing import Occasion
from gembawalk.domain.routing.router import Task
from gembawalk.domain.walk.escalations import parse_proposal
from gembawalk.domain.wire import Json
from gembawalk.domain.work.actions import bounded
from gembawalk.domain.work.items import Work

WORKING_DIFF = "git:uncommitted"
LONGEST_QUESTION = 4000
LONGEST_NAME = 40
LONGEST_WAIT = 50
"""Seconds. Clients commonly give up on a call after a minute."""
_POLL_SECONDS = 0.1


@contextmanager
def looking_up() -> Iterator[None]:
    """Around a search by name, whose failure means that there is no such thing."""
    try:
        yield
    except GembaError as error:
        raise NotFoundError(str(error)) from error


async def item(caller: Caller, typed: str) -> Work:
    """As it is in its tracker now."""
    session = await caller.catch_up()
    with looking_up():
        return await work.find(session, typed)


async def phase(caller: Caller) -> Json:
    caller.must_have(Right.READ)
    return {"phase": await caller.session.phase(), "mode": await caller.session.mode()}


async def purviews(caller: Caller) -> list[Json]:
    caller.must_have(Right.READ)
    found = await phases.purviews(await caller.catch_up())
    return [wire.purview(each.persona, each.purview, each.active) for each in found]


async def check_gate(caller: Caller, name: str | None, to: str | None, start: bool) -> Json:
    """As `gate check` does it: on a copy, so no violation is filed and no nonce is issued."""
    caller.must_have(Right.CHECK)
    if (name is None) == (to is None):
        raise UsageError("give either 'item', or in 'to' a phase")
    if name is None:
        await caller.catch_up()  # so that the copy, which reads in this process, finds nothing new
        step = Transition("phase", to or "")
    else:
        step = Transition("start" if start else "close", (await item(caller, name)).item.id)
    async with caller.checking:  # a check may run the team's tests
        return wire.outcome(await gate_check.check(caller.session.workspace.root, step))


async def hear(caller: Caller, name: str | None) -> Json:
    """The notes on an item, or on the working diff. No agenda is in view, so none is said once."""
    caller.must_have(Right.HEAR)
    session, heard = caller.session, perspectives.Heard()
    found = await (_working_diff(caller) if name in (None, WORKING_DIFF) else item(caller, name))
    if found:
        brief, room = await briefs.brief(session, found), await perspectives.room(session)
        heard = await perspectives.hear(session, room, brief, Occasion.ASKED)
    about = found.item.id if found else None
    return {"item": about, **wire.plain(heard), "notes": [*map(wire.plain, heard.notes)]}


async def _working_diff(caller: Caller) -> Work | None:
    """None when everything is committed."""
    session = await caller.catch_up()
    if not session.workspace.in_git:
        raise GembaError("there is no working diff outside a git repository; name an item")
    if cause := await sources.unreadable(session, git=True):
        raise GembaError(f"the working diff cannot be read: {cause}")
    return (await work.get(session, [WORKING_DIFF])).get(WORKING_DIFF)


async def detect(caller: Caller, text: str, paths: Sequence[str]) -> Json:
    caller.must_have(Right.READ)
    await asyncio.to_thread(caller.session.load_files)
    return wire.plain(await lead_persona.detect(caller.session, Task(text, paths=tuple(paths))))


async def ask(
    caller: Caller,
    text: str,
    name: str | None,
    *,
    asker: str = "",
    urgency: str = "normal",
    options: Sequence[str] = (),
    actions: Sequence[tuple[str, str]] = (),
) -> Json:
    """A question, or with `actions` a proposal. Either only waits in the operator's inbox."""
    caller.must_have(Right.ASK)
    session, about = caller.session, None if name is None else (await item(caller, name)).item
    by, own_name = session.actor, one_line(bounded(asker, "the asker's name", LONGEST_NAME))
    if own_name and caller.role is Role.AGENT:
        by = f"{by}:{own_name}"  # the prefix keeps it from posing as a persona or a person
    raised = await inbox.ask(
        session,
        by,
        redact(bounded(text, "the text", LONGEST_QUESTION)),
        about.id if about else None,
        urgency,
        [redact(option) for option in options],
        parse_proposal([(kind, redact(value)) for kind, value in actions], about, session.now()),
    )
    return wire.escalation(raised)


async def answer_to(caller: Caller, escalation: str, seconds: float) -> Json:
    """The escalation once it is resolved, or still open when the time is up."""
    caller.must_have(Right.READ)
    if not 0 <= seconds <= LONGEST_WAIT:
        raise UsageError(f"the wait is from 0 to {LONGEST_WAIT} seconds, not {seconds:g}")
    session, clock = caller.session, asyncio.get_running_loop().time
    deadline = clock() + seconds
    if (await inbox.get(session, escalation)).open:
        await caller.catch_up()  # its item may have been closed
    while (found := await inbox.get(session, escalation)).open:
        if caller.stopping.is_set() or clock() >= deadline:
            break
        with suppress(TimeoutError):
            await asyncio.wait_for(caller.stopping.wait(), _POLL_SECONDS)
    return wire.escalation(found)
