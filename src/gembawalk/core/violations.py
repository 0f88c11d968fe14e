"""File what holds a transition, and release it by itself once it no longer does."""

from collections.abc import Iterable

from gembawalk.core import inbox, judging, work
from gembawalk.core.judging import Effort
from gembawalk.core.session import Session
from gembawalk.domain.escalations import Escalation, EscalationKind
from gembawalk.domain.gates import Objection
from gembawalk.domain.items import Stage
from gembawalk.domain.text import capital
from gembawalk.store import escalations

WAYS_OUT = "Or override it with a justification, or ask for consensus."


async def file(session: Session, holds: Iterable[Objection]) -> None:
    for held in holds:
        text = f"{capital(str(held.transition))} is held. {held.reason}"
        kind, fix = EscalationKind.VIOLATION, f"{held.fix} {WAYS_OUT}"
        raised = Escalation(
            held.id, kind, held.item, text, session.now(), held.persona, fix, "blocking"
        )
        await inbox.file(session, raised, held)


async def file_bypass(session: Session, held: Objection) -> None:
    text = f"{capital(str(held.transition))} in the tracker would have been held. {held.reason}"
    fix = "Record a review, reopen it, or acknowledge it."
    name, kind = f"b-{held.id[2:]}", EscalationKind.BYPASS
    await inbox.file(
        session, Escalation(name, kind, held.item, text, session.now(), held.persona, fix), held
    )


async def open_violations(session: Session) -> dict[str, Objection]:
    return await escalations.open_objections(session.db, EscalationKind.VIOLATION)


async def open_bypasses(session: Session) -> dict[str, Objection]:
    return await escalations.open_objections(session.db, EscalationKind.BYPASS)


async def release(session: Session) -> None:
    """Judge each held transition again, without running a command or asking a model."""
    held = await open_violations(session)
    for transition in dict.fromkeys(objection.transition for objection in held.values()):
        how, still = "it no longer holds", set[str]()
        found = (await work.get(session, [transition.subject])).get(transition.subject)
        reached = (Stage.DONE,) if transition.kind == "close" else (Stage.DONE, Stage.UNDERWAY)
        if transition.kind != "phase" and (not found or found.item.stage in reached):
            how = "the item has moved on"
        else:
            still = {o.id for o in (await judging.judge(session, transition, Effort.STORED)).holds}
        for name, objection in held.items():
            if objection.transition == transition and name not in still:
                await inbox.resolve(session, name, how)
