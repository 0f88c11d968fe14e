"""File, list and resolve escalations."""

from collections.abc import Sequence

from msgspec.structs import replace

from gembawalk.core.session import AGENT, Session
from gembawalk.domain.base.errors import GembaError, LimitError, NotFoundError, choice, required
from gembawalk.domain.base.events import EventType
from gembawalk.domain.gates.rule import Objection
from gembawalk.domain.walk.escalations import URGENCIES, Escalation, EscalationKind, parse_options
from gembawalk.domain.work.actions import Action, bounded
from gembawalk.domain.work.items import GIT
from gembawalk.store import escalations

MAX_QUESTION_LENGTH = 4000
MAX_OPEN_FROM_AGENTS = 50
_GATE_EVENTS = {
    EscalationKind.VIOLATION: (
        EventType.PURVIEW_VIOLATION_RAISED,
        EventType.PURVIEW_VIOLATION_RESOLVED,
    ),
    EscalationKind.BYPASS: (EventType.PURVIEW_BYPASSED, EventType.PURVIEW_BYPASS_CLEARED),
}


async def _log(session: Session, escalation: Escalation) -> None:
    usual = EventType.ESCALATION_RAISED, EventType.ESCALATION_RESOLVED
    raised, resolved = _GATE_EVENTS.get(escalation.kind, usual)
    about = {"id": escalation.id, "item": escalation.item, "text": escalation.text}
    owner = {"persona": escalation.by} if escalation.kind in _GATE_EVENTS else {}
    ending = {} if escalation.open else {"resolution": escalation.answer}
    actor = AGENT if escalation.open and session.caller.is_agent and escalation.from_agent else ""
    await session.log(raised if escalation.open else resolved, actor, **about, **owner, **ending)


async def file(session: Session, new: Escalation, objection: Objection | None = None) -> None:
    """Open an escalation. If it is open already, only its wording is brought up to date."""
    async with session.db.transaction():
        if (old := await escalations.get(session.db, new.id)) and old.open:
            await escalations.save(session.db, replace(new, at=old.at), objection)
        else:
            await escalations.save(session.db, new, objection)
            await _log(session, new)


async def resolve(session: Session, escalation_id: str, how: str, by: str = "") -> None:
    """Close an escalation, if it is open."""
    async with session.db.transaction():
        if (found := await escalations.get(session.db, escalation_id)) and found.open:
            found = replace(found, state="resolved", answer=how, answered_by=by)
            await escalations.save(session.db, found)
            await _log(session, found)


async def answer(session: Session, escalation_id: str, text: str) -> None:
    """An empty answer takes the last one back, and opens it again."""
    async with session.write_transaction():
        found = await get(session, escalation_id)
        if not found.answerable:
            raise GembaError(f"an answer cannot clear {found.id}. {found.fix}")
        if not text:
            await file(session, replace(found, state="open", answer="", answered_by=""))
        elif found.open:
            meaning = found.meaning(bounded(text, "the answer"))
            await resolve(session, found.id, meaning, session.caller.actor)
        else:
            raise GembaError(f"{found.id} is already resolved: {found.answer}")


async def escalate(
    session: Session,
    text: str,
    item: str | None = None,
    urgency: str = "normal",
    options: Sequence[str] = (),
) -> Escalation:
    """`item` is an id that the caller has resolved."""
    session.must_be_writable()
    by = AGENT if session.caller.is_agent else session.caller.actor
    return await ask(session, by, text, item, urgency, options)


async def ask(
    session: Session,
    by: str,
    text: str,
    item: str | None,
    urgency: str,
    options: Sequence[str],
    actions: tuple[Action, ...] = (),
) -> Escalation:
    """File a question, the one change that an agent may make. A repeat returns the open one."""
    new = Escalation(
        "",
        EscalationKind.QUESTION,
        item,
        bounded(required(text, "the text"), "the text", MAX_QUESTION_LENGTH).strip(),
        session.now(),
        by,
        urgency=choice("urgency", urgency, URGENCIES),
        options=parse_options(options),
        actions=actions,
        from_agent=session.caller.is_agent,
        about_closed_work=item is not None and item in await _closed(session, [item]),
    )
    if await session.db.redacted(new) != new:
        from gembawalk.core.sources import sources

        await sources.refresh(session, only=GIT)  # it may name a commit that was made a moment ago
        new = await session.db.redacted(new)  # as stored, so that a repeat is seen to be one
    async with session.db.transaction():
        waiting = await listed(session)
        if same := next(filter(new.repeats, waiting), None):
            return await _asked_again(session, same, new.urgency)
        if new.from_agent and sum(each.from_agent for each in waiting) >= MAX_OPEN_FROM_AGENTS:
            raise LimitError(
                f"{MAX_OPEN_FROM_AGENTS} escalations from agents are open, which is the limit; "
                "wait until the operator has answered one"
            )
        await file(session, new := replace(new, id=await escalations.next_id(session.db)))
    return new


async def _asked_again(session: Session, same: Escalation, urgency: str) -> Escalation:
    urgency = max(same.urgency, urgency, key=URGENCIES.index)
    await escalations.save(session.db, same := replace(same, count=same.count + 1, urgency=urgency))
    await session.log(EventType.ESCALATION_REPEATED, id=same.id, item=same.item, count=same.count)
    return same


async def _closed(session: Session, items: Sequence[str]) -> set[str]:
    """Return the closed ones. A missing item does not count, since another worktree may have it."""
    found = await (await session.index()).get(items) if items else {}
    return {name for name, work in found.items() if not work.item.live}


async def close_moot(session: Session) -> None:
    """Close questions whose item has since been closed, and proposals of the phase now reached."""
    asked = [each for each in await listed(session) if each.kind is EscalationKind.QUESTION]
    closed = await _closed(session, [e.item for e in asked if e.item and not e.about_closed_work])
    phase = await session.phase()
    for each in asked:
        if each.proposed_phase == phase:
            await resolve(session, each.id, f"the project is now in {phase}")
        elif each.item in closed and not each.about_closed_work:
            await resolve(session, each.id, f"{each.item} was closed")


async def get(session: Session, escalation_id: str) -> Escalation:
    if (found := await escalations.get(session.db, escalation_id)) is None:
        raise NotFoundError(f"there is no escalation '{escalation_id}'")
    return found


async def listed(session: Session, *, resolved_too: bool = False) -> list[Escalation]:
    return await escalations.listed(session.db, resolved_too=resolved_too)
