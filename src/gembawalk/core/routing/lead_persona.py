"""Which persona fits a task, and which one leads: detection's pick, or the operator's."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from gembawalk.config import routing
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError, required
from gembawalk.domain.base.events import EventType
from gembawalk.domain.personas.roster import Roster
from gembawalk.domain.routing.facts import MAX_CORRECTIONS
from gembawalk.domain.routing.leads import (
    NO_PERSONA,
    WALK_SESSION,
    Correction,
    Lead,
    RoutingSession,
    task_summary,
)
from gembawalk.domain.routing.router import Detection, Router, Task
from gembawalk.domain.work.case import Case
from gembawalk.store.routing import routing_sessions, task_runs

MIN_CONFIDENCE = 0.4
"""Hooks act unasked, so they ignore a weaker pick."""
_BY_HAND = "You chose it."


@dataclass
class _RouterCache:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    router: Router | None = None
    roster: Roster | None = None
    corrections: Sequence[Correction] = ()


def _load(session: Session, roster: Roster, known: Sequence[Correction]) -> Router:
    loaded = routing.load(session.workspace, roster, known)
    if session.caller.interactive:
        # The first path to be matched imports pathspec, which no key press should wait for.
        loaded.detect(Task("", paths=("README",)))
    return loaded


async def router(session: Session) -> Router:
    """Return the router, which is cached until the persona files or the corrections change."""
    cache, roster = session.shared(_RouterCache), session.roster
    known = await routing_sessions.corrections(session.db)
    async with cache.lock:
        if cache.router is None or cache.roster is not roster or cache.corrections != known:
            cache.router = await asyncio.to_thread(_load, session, roster, known)
            cache.roster, cache.corrections = roster, known
    return cache.router


async def detect(session: Session, task: Task) -> Detection:
    """With models on, a close call goes to the haiku tier."""
    found = (await router(session)).detect(task)
    if not found.close:
        return found

    from gembawalk.core.routing import tiebreak

    return await tiebreak.settle(session, task, found)


def task_of(case: Case) -> Task:
    item = case.item
    return Task(item.title, item.type, item.labels, tuple(reversed(case.evidence.paths)))


def chosen(session: Session, state: RoutingSession) -> Lead | None:
    """Return the operator's choice, while it stands and its persona is in the roster."""
    lead = state.lead
    return lead if lead.manual and (not lead.persona or session.roster.find(lead.persona)) else None


async def lead_for(session: Session, case: Case) -> Lead:
    """Return who leads this item on the walk. This calls no model, and changes nothing."""
    if lead := chosen(session, await routing_sessions.get(session.db, WALK_SESSION)):
        return lead
    found = (await router(session)).detect(task_of(case))
    return Lead(found.persona, False, found.why)


async def switch(
    session: Session,
    persona: str,
    case: Case | None = None,
    *,
    session_key: str = WALK_SESSION,
    text: str = "",
) -> None:
    """Choose by hand; `none` chooses nobody. It is a correction for `case`, or else for `text`."""
    session.must_be_writable()
    nobody = persona.strip().lower() == NO_PERSONA and not session.roster.find(persona)
    lead = Lead(None if nobody else session.roster.get(persona).id, True, _BY_HAND)
    db, task = session.db, task_of(case) if case else Task(text)
    about = task_summary(task.text)
    detected = (await router(session)).detect(task).persona if about else None
    async with db.transaction():
        old = await routing_sessions.get(db, session_key)
        if about and about == old.task and not case:
            detected = old.detected  # what the operator saw, which more than the text went into
        before = detected if about and not old.lead.manual else old.lead.persona
        await routing_sessions.save(db, session_key, replace(old, lead=lead))
        if about:
            await routing_sessions.correct(db, about, lead.persona, MAX_CORRECTIONS)
        task_run = await task_runs.last(db, session_key, case.item.id if case else None)
        if task_run and task_run.open:
            await task_runs.save(db, task_run.led_by(lead, session.now()))
        await log_switch(session, session_key, before, RoutingSession(lead, about, detected))


async def corrections(session: Session) -> list[Correction]:
    return await routing_sessions.corrections(session.db)


async def forget(session: Session, words: str) -> list[Correction]:
    """Drop the corrections whose task holds `words`, and return them."""
    async with session.write_transaction():
        wanted = required(words, "the text to look for").casefold()
        found = [each for each in await corrections(session) if wanted in each[0].casefold()]
        if not found:
            raise GembaError(f"no correction mentions {words!r}")
        for text, _ in found:
            await routing_sessions.forget(session.db, text)
    return found


async def log_switch(
    session: Session, session_key: str, before: str | None, new: RoutingSession
) -> None:
    change = {"persona": new.lead.persona, "from": before, "manual": new.lead.manual}
    where = {"seat": session_key, "task": new.task, "detected": new.detected}
    await session.log(EventType.PERSONA_SWITCHED, **change, **where)
