"""Gather what the operator is shown about an item."""

import asyncio

from gembawalk.core import inbox, judging, work
from gembawalk.core.session import Session
from gembawalk.domain.agenda import FIRST_LOOK_BACK
from gembawalk.domain.brief import Brief
from gembawalk.domain.framing import frame
from gembawalk.domain.gates import Transition
from gembawalk.domain.items import Stage, Work
from gembawalk.domain.signals import examine
from gembawalk.store import events, walks


async def brief(session: Session, found: Work) -> Brief:
    db, item = session.db, found.item
    case = await work.case(session, found)
    findings = await asyncio.to_thread(examine, case)
    raised = [each for each in await inbox.listed(session) if each.entry_id == item.id]
    decisions, walk = await walks.decisions_on(db, item.id), await walks.open_id(db)
    earlier = [each for each in decisions if not each.undone and each.walk != walk]
    log = await events.about(db, item.id)
    recent = [
        e.type for e in log if e.type.startswith("epic.") and case.now - e.at < FIRST_LOOK_BACK
    ]
    framing = await asyncio.to_thread(
        frame, case, findings, raised, earlier[-1] if earlier else None
    )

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
        tuple(raised),
        verdict.holds,
        tuple(decisions),
        tuple(log),
        recent[-1] if recent else "",
    )
