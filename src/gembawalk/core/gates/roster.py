"""Keep track of the roster, so that no edit to a persona file weakens a gate unseen."""

from gembawalk.core.backlog import inbox
from gembawalk.core.session import Session
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.text import digest
from gembawalk.domain.gates.weakening import in_force, weakenings
from gembawalk.domain.personas.persona import Persona
from gembawalk.domain.walk.escalations import Escalation, EscalationKind
from gembawalk.store import values

ESCALATION = "roster-change"
_BROKEN = "(broken files)"


async def gatekeepers(session: Session) -> tuple[Persona, ...]:
    """The personas as gates see them: with whatever an unconfirmed change took away."""
    return in_force(await values.ACCEPTED_ROSTER.get(session.db), session.roster.personas)


async def unconfirmed(session: Session) -> list[str]:
    """A broken file's persona is only missing for now, so nothing is offered until it is mended."""
    if session.roster.broken:
        return []
    return weakenings(await values.ACCEPTED_ROSTER.get(session.db), session.roster.personas)


async def accept(session: Session, personas: tuple[Persona, ...]) -> None:
    await values.ACCEPTED_ROSTER.set(session.db, tuple(p for p in personas if p.purview))


async def note_changes(session: Session) -> None:
    """Log a changed roster. What it strengthens is accepted; what it weakens is escalated."""
    db, roster = session.db, session.roster
    now = {persona.id: digest(persona) for persona in roster.personas}
    now |= {_BROKEN: digest(roster.broken)} if roster.broken else {}
    if await values.SEEN_ROSTER.get(db) == now:
        return
    async with db.transaction():
        before, losses = await values.SEEN_ROSTER.get(db), await unconfirmed(session)
        if before and before != now:
            changed = sorted(name for name in before | now if before.get(name) != now.get(name))
            await session.log(EventType.ROSTER_CHANGED, personas=changed, weakens=losses)
        await values.SEEN_ROSTER.set(db, now)
        await accept(session, await gatekeepers(session))
        if losses:
            text = f"A change to the roster weakens a gate: {'; '.join(losses)}."
            fix = "Confirm it with gembawalk persona accept, or undo the edit."
            kind = EscalationKind.ROSTER
            await inbox.file(
                session, Escalation(ESCALATION, kind, None, text, session.now(), "roster", fix)
            )
        else:
            await inbox.resolve(session, ESCALATION, "the edit was undone")
