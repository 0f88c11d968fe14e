"""Gather what the operator is shown about an item."""

import asyncio
from collections.abc import Sequence

from gembawalk.core.backlog import inbox, work
from gembawalk.core.evidence import hindsight
from gembawalk.core.gates import judging
from gembawalk.core.session import Session
from gembawalk.core.walk import triage
from gembawalk.domain.base.events import EPIC_EVENTS
from gembawalk.domain.base.text import shorten
from gembawalk.domain.gates.rule import Transition
from gembawalk.domain.signals import examine
from gembawalk.domain.walk.agenda import FIRST_LOOK_BACK
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.framing import Framing, frame
from gembawalk.domain.walk.last_seen import changes, of_case
from gembawalk.domain.walk.transcript import Turn
from gembawalk.domain.walk.walk import Decision
from gembawalk.domain.work.items import Stage, Work
from gembawalk.store import events, last_seen, turns, walks, writes


async def brief(session: Session, found: Work, *, infer: bool = True) -> Brief:
    db, item = session.db, found.item
    case = await work.case(session, found, infer=infer)
    findings = await hindsight.reconsider(session, case, await asyncio.to_thread(examine, case))
    raised = [each for each in await inbox.listed(session) if each.entry_id == item.id]
    waiting = [write for write in await writes.outstanding(db) if write.action.item == item.id]
    waiting = [write for write in waiting if not write.is_overtaken(item)]
    decisions, talk = await walks.decisions_on(db, item.id), await turns.on_item(db, item.id)
    proposal = (await triage.proposals(session, [found])).get(item.id)
    framing = _from_conversation(talk, decisions, found.version) or await asyncio.to_thread(
        frame, case, findings, raised, waiting, proposal
    )
    log, seen = await events.about(db, item.id), await last_seen.get(db, item.id)
    recent = [e.type for e in log if e.type in EPIC_EVENTS and case.now - e.at < FIRST_LOOK_BACK]

    begun = item.stage is Stage.UNDERWAY or case.evidence.commits or case.relations.children_done
    verdict = judging.Judgement()
    if item.tracked and item.live and (begun or raised):
        closing = Transition("close", item.id)
        verdict = await judging.judge(session, closing, judging.Effort.SIGNALS, case=case)
    return Brief(
        case,
        found.version,
        findings,
        framing,
        escalations=tuple(raised),
        holds=tuple(held for held in verdict.holds if not (held.incomplete and case.scan.pending)),
        checks=verdict.results,
        decisions=tuple(decisions),
        events=tuple(log),
        lifecycle=recent[-1] if recent else "",
        turns=tuple(talk),
        changes=changes(seen, of_case(case)) if seen else (),
    )


def _from_conversation(
    talk: Sequence[Turn], decisions: Sequence[Decision], version: str
) -> Framing | None:
    """The Project Manager's last proposal stands until it is decided on, or the item changes."""
    decided_at = max((decision.at for decision in decisions if not decision.undone), default=0)
    for turn in reversed(talk):
        if turn.actions and turn.version == version and turn.at > decided_at:
            text = shorten(turn.text, 240)
            return Framing(text, turn.actions, origin=turn.origin, cost_usd=turn.cost_usd)
    return None


async def mark_seen(session: Session, seen: Brief) -> None:
    if not session.caller.read_only:
        await last_seen.save(session.db, seen.case.item.id, of_case(seen.case))
