"""File what holds a transition, and release it by itself once it no longer does."""

from gembawalk.core.backlog import coverage, inbox, work
from gembawalk.core.evidence import closing_attempts, secret_status
from gembawalk.core.gates import judging
from gembawalk.core.gates.judging import Effort, Judgement
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import capital
from gembawalk.domain.gates.rule import Objection, Transition
from gembawalk.domain.walk.escalations import Escalation, EscalationKind
from gembawalk.domain.work.items import Stage
from gembawalk.store import escalations, item_stages

WAYS_OUT = "Override it with a justification, ask for consensus, or fix it."


async def file(session: Session, judged: Judgement) -> None:
    # An auth label that is still only proposed counts from now on, or nothing would stay held.
    held_items = {held.item for held in judged.holds}
    auth = {c.item.id for f in judged.facts for c in f.cases if c.auth and c.item.id in held_items}
    await item_stages.set_auth(session.db, dict.fromkeys(auth))
    for held in judged.holds:
        text = f"{held.reason} That holds {held.transition}."
        kind, fix = EscalationKind.VIOLATION, f"{WAYS_OUT} {held.fix}"
        raised = Escalation(
            held.id, kind, held.item, text, session.now(), held.persona, fix, urgency="blocking"
        )
        await inbox.file(session, raised, held)


async def file_bypass(session: Session, held: Objection) -> None:
    text = f"{capital(str(held.transition))} in the tracker would have been held. {held.reason}"
    fix = "Record a review, reopen it, or acknowledge it."
    name, kind = f"b-{held.id[2:]}", EscalationKind.BYPASS
    raised = Escalation(name, kind, held.item, text, session.now(), held.persona, fix)
    await inbox.file(session, raised, held)


async def open_violations(session: Session) -> dict[str, Objection]:
    return await escalations.open_objections(session.db, EscalationKind.VIOLATION)


async def open_bypasses(session: Session) -> dict[str, Objection]:
    return await escalations.open_objections(session.db, EscalationKind.BYPASS)


async def clear_settled_bypasses(session: Session) -> None:
    """A bypass that is only about secrets ends when they are settled, on whichever item."""
    settled = await secret_status.settled(session)
    for name, held in (await open_bypasses(session)).items():
        if held.secrets and all(each.is_among(settled) for each in held.secrets):
            await inbox.resolve(session, name, "its secrets are rotated or dismissed")


async def withdraw(session: Session, name: str) -> Transition:
    """Give up on a held transition. Nothing is released: trying it again meets the same gate."""
    async with session.write_transaction():
        held = await open_violations(session)
        if name not in held:
            raise GembaError(f"there is no open violation '{name}'")
        for other, objection in held.items():
            if objection.transition == held[name].transition:
                await inbox.resolve(session, other, "the attempt was withdrawn")
        await closing_attempts.swap(session, held[name].transition.subject, None)
    return held[name].transition


async def release(session: Session) -> None:
    """Judge each held transition again, without running a command or asking a model."""
    held = await open_violations(session)
    for transition in dict.fromkeys(objection.transition for objection in held.values()):
        how, still = "it no longer holds", set[str]()
        found = (await work.get(session, [transition.subject])).get(transition.subject)
        reached = (Stage.DONE,) if transition.kind == "close" else (Stage.DONE, Stage.UNDERWAY)
        if transition.item and not found and (await coverage.of_trackers(session)).unreliable:
            continue  # it may be in the tracker that cannot be read
        if transition.kind != "phase" and (not found or found.item.stage in reached):
            how = "the item has moved on"
        else:
            for each in (await judging.judge(session, transition, Effort.STORED)).holds:
                still |= {each.id, *(name for name, _ in each.also_known_as)}
        for name, objection in held.items():
            if objection.transition == transition and name not in still:
                await inbox.resolve(session, name, how)
