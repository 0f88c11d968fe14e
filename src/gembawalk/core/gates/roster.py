"""Keep track of the roster, so that no edit to a persona file weakens a gate unseen."""

from gembawalk.core.backlog import inbox
from gembawalk.core.session import Session
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.text import digest
from gembawalk.domain.gates.weakening import RETIRED_CHECKS, in_force, weakenings, without_checks
from gembawalk.domain.personas.persona import Persona
from gembawalk.domain.walk.escalations import Escalation, EscalationKind
from gembawalk.store import values

ESCALATION = "roster-change"
_BROKEN = "(broken files)"
_RETIRED = values.Value("retired_checks", int, 0)
"""How many of RETIRED_CHECKS have been taken out of the accepted roster."""


async def gatekeepers(session: Session) -> tuple[Persona, ...]:
    """Return the personas as gates see them, which keep whatever an unconfirmed change took away."""
    return in_force(await values.ACCEPTED_ROSTER.get(session.db), session.roster.personas)


async def unconfirmed(session: Session) -> list[str]:
    """List the weakenings to confirm. While a file is broken there are none: it must be mended."""
    if session.roster.broken:
        return []
    return weakenings(await values.ACCEPTED_ROSTER.get(session.db), session.roster.personas)


async def accept(session: Session, personas: tuple[Persona, ...]) -> None:
    await values.ACCEPTED_ROSTER.set(session.db, tuple(p for p in personas if p.purview))


async def _follow_upgrade(session: Session) -> None:
    """Drop the checks that are no longer built in, once. One that a team lists itself stays."""
    db = session.db
    if session.roster.broken or await _RETIRED.get(db) >= len(RETIRED_CHECKS):
        return
    async with db.transaction():
        accepted, retired = await values.ACCEPTED_ROSTER.get(db), await _RETIRED.get(db)
        kept = in_force(without_checks(accepted, RETIRED_CHECKS[retired:]), session.roster.personas)
        if dropped := weakenings(accepted, kept):
            personas = sorted({loss.split()[0] for loss in dropped})
            await session.log(
                EventType.ROSTER_CHANGED, personas=personas, weakens=[], upgrade=dropped
            )
        await accept(session, kept)
        await _RETIRED.set(db, len(RETIRED_CHECKS))


async def note_changes(session: Session) -> None:
    """Log a changed roster. What it strengthens is accepted; what it weakens is escalated."""
    if not session.caller.keeps_log:
        return
    await _follow_upgrade(session)
    db, roster = session.db, session.roster
    digests = {persona.id: digest(persona) for persona in roster.personas}
    digests |= {_BROKEN: digest(roster.broken)} if roster.broken else {}
    if await values.SEEN_ROSTER.get(db) == digests:
        return
    async with db.transaction():
        before, losses = await values.SEEN_ROSTER.get(db), await unconfirmed(session)
        if before and before != digests:
            changed = sorted(id for id in before | digests if before.get(id) != digests.get(id))
            await session.log(EventType.ROSTER_CHANGED, personas=changed, weakens=losses)
        await values.SEEN_ROSTER.set(db, digests)
        await accept(session, await gatekeepers(session))
        if losses:
            text = f"A change to the roster weakens a gate: {'; '.join(losses)}."
            fix = "Confirm it with gembawalk persona accept, or undo the edit."
            kind, at = EscalationKind.ROSTER, session.now()
            await inbox.file(session, Escalation(ESCALATION, kind, None, text, at, "roster", fix))
        else:
            await inbox.resolve(session, ESCALATION, "the edit was undone")
