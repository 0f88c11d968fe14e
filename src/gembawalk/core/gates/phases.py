"""Which purviews are awake, and the change of phase itself, once a gate has let it through."""

from msgspec import Struct

from gembawalk.core.backlog import work
from gembawalk.core.gates import roster
from gembawalk.core.session import Session
from gembawalk.domain.base.events import EventType
from gembawalk.domain.personas.persona import Persona, Purview
from gembawalk.domain.work.phases import Phase
from gembawalk.store import values


class PurviewStatus(Struct, frozen=True):
    persona: Persona
    purview: Purview
    active: bool


async def purviews(session: Session, phase: Phase | None = None) -> list[PurviewStatus]:
    phase, auth = phase or await session.phase(), await work.auth_underway(session)
    return [
        PurviewStatus(persona, persona.purview, persona.purview.active(phase, auth))
        for persona in await roster.gatekeepers(session)
        if persona.purview
    ]


async def shift(session: Session, target: Phase) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the purviews that would wake in `target`, and those that would sleep."""
    now, then = [
        [each.persona.id for each in await purviews(session, phase) if each.active]
        for phase in (await session.phase(), target)
    ]
    return tuple(p for p in then if p not in now), tuple(p for p in now if p not in then)


async def enter(session: Session, target: Phase) -> None:
    async with session.db.transaction():
        if (current := await session.phase()) is target:
            return
        wakes, sleeps = await shift(session, target)
        await values.PHASE.set(session.db, target)
        await session.log(EventType.PHASE_TRANSITIONED, **{"from": current, "to": target})
        for persona in wakes:
            await session.log(EventType.PURVIEW_ACTIVATED, persona=persona, phase=target)
        for persona in sleeps:
            await session.log(EventType.PURVIEW_DEACTIVATED, persona=persona, phase=target)


async def note_auth_work(session: Session) -> None:
    """Log a purview that woke, or fell asleep, because auth work began or ended."""
    auth = await work.auth_underway(session)
    if auth == await values.AUTH_AWAKE.get(session.db):
        return
    await values.AUTH_AWAKE.set(session.db, auth)
    phase = await session.phase()
    for each in await purviews(session):
        if each.purview.active(phase, True) != each.purview.active(phase, False):
            kind = EventType.PURVIEW_ACTIVATED if auth else EventType.PURVIEW_DEACTIVATED
            await session.log(kind, persona=each.persona.id, phase=phase, cause="auth work")
