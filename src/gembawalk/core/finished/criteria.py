"""Have a model judge an item's acceptance criteria against its change."""

import asyncio
from collections.abc import AsyncIterator

from msgspec.structs import replace

from gembawalk.core.backlog import work
from gembawalk.core.finished import queue
from gembawalk.core.models import consent, gateway
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import EventType
from gembawalk.domain.personas.persona import PROJECT_MANAGER
from gembawalk.domain.prompts import criteria as rules
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.criteria import Checklist, Standing, unchecked
from gembawalk.store.review import checklists

_JUDGE = "qa"


async def check(session: Session, case: Case) -> Checklist:
    """With no model, or no change to judge, the criteria come back unchecked."""
    listed = case.checklist or unchecked(case.item)
    has_work = listed.criteria and case.evidence.commits
    if listed.is_judged or not has_work or not await consent.usable(session):
        return listed
    sent = await asyncio.to_thread(rules.material, case, listed.criteria, session.known)
    has_judge = any(persona.id == _JUDGE for persona in session.roster.personas)
    persona = session.roster.get(_JUDGE if has_judge else PROJECT_MANAGER)
    prompt = rules.prompt(sent, listed.criteria, session.known)
    call = gateway.Call("criteria", persona, "sonnet", prompt, case.item.id, sent.pruned)
    answer, reply = await gateway.ask(session, call, rules.CriteriaAnswer)
    criteria = await asyncio.to_thread(rules.judged, case, listed.criteria, sent, answer)
    found = replace(listed, criteria=criteria, origin=reply.model, cost_usd=reply.cost_usd)
    key = await asyncio.to_thread(lambda: case.criteria_fingerprint)
    unmet = sum(each.status is Standing.UNMET for each in criteria)
    async with session.write_transaction():
        await checklists.save(session.db, key, found)
        await session.log(EventType.CRITERIA_CHECKED, persona.id, item=case.item.id, unmet=unmet)
    return found


async def check_waiting(session: Session, since: float | None = None) -> AsyncIterator[Checklist]:
    """Check all the finished work that waits and has criteria. A failure stops it, and loses nothing."""
    if not await consent.usable(session):
        raise GembaError("checking criteria needs a model: see `gembawalk models on`")
    waiting = await work.get(session, [each.id for each in await queue.listed(session, since)])
    for found in waiting.values():
        if unchecked(found.item).criteria:
            yield await check(session, await work.case(session, found))
