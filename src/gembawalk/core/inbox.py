"""File, list and resolve escalations."""

from msgspec.structs import replace

from gembawalk.core.session import Session
from gembawalk.domain.actions import bounded
from gembawalk.domain.errors import GembaError, choice, required
from gembawalk.domain.escalations import URGENCIES, Escalation, EscalationKind
from gembawalk.domain.gates import Objection
from gembawalk.store import escalations

_EVENTS = {
    EscalationKind.VIOLATION: ("purview.violation_raised", "purview.violation_resolved"),
    EscalationKind.BYPASS: ("purview.bypassed", "purview.bypass_cleared"),
}


async def _log(session: Session, escalation: Escalation) -> None:
    raised, resolved = _EVENTS.get(escalation.kind, ("escalation.raised", "escalation.resolved"))
    about = {"id": escalation.id, "item": escalation.item, "text": escalation.text}
    owner = {"persona": escalation.by} if escalation.kind in _EVENTS else {}
    ending = {} if escalation.open else {"resolution": escalation.answer}
    await session.log(raised if escalation.open else resolved, **about, **owner, **ending)


async def file(session: Session, new: Escalation, objection: Objection | None = None) -> None:
    """Once: while it is open, filing it again only brings its wording up to date."""
    async with session.db.transaction():
        old = await escalations.get(session.db, new.id)
        repeat = old is not None and old.open
        await escalations.save(
            session.db, replace(new, at=old.at) if old and repeat else new, objection
        )
        if not repeat:
            await _log(session, new)


async def resolve(session: Session, escalation_id: str, how: str) -> None:
    """Does nothing to one that is not open."""
    async with session.db.transaction():
        if (found := await escalations.get(session.db, escalation_id)) and found.open:
            found = replace(found, state="resolved", answer=how)
            await escalations.save(session.db, found)
            await _log(session, found)


async def answer(session: Session, escalation_id: str, text: str) -> None:
    """An empty answer takes the last one back, and opens it again."""
    session.must_be_writable()
    async with session.db.transaction():
        if (found := await escalations.get(session.db, escalation_id)) is None:
            raise GembaError(f"there is no escalation '{escalation_id}'")
        if not found.answerable:
            raise GembaError(f"an answer cannot clear {found.id}. {found.fix}")
        if not text:
            await file(session, replace(found, state="open", answer=""))
        elif found.open:
            await resolve(session, found.id, bounded(text, "the answer"))
        else:
            raise GembaError(f"{found.id} is already resolved: {found.answer}")


async def escalate(
    session: Session, text: str, item: str | None = None, urgency: str = "normal"
) -> Escalation:
    """`item` is an id that the caller has resolved."""
    session.must_be_writable()
    text = bounded(required(text, "the text"), "the text").strip()
    level = choice("urgency", urgency, URGENCIES)
    async with session.db.transaction():
        name, kind = await escalations.next_id(session.db), EscalationKind.QUESTION
        question = Escalation(name, kind, item, text, session.now(), session.actor, urgency=level)
        await file(session, question)
    return question


async def listed(session: Session, *, resolved_too: bool = False) -> list[Escalation]:
    return await escalations.listed(session.db, resolved_too=resolved_too)
