"""Show where a rule would have fired on recent finished work. Nothing is stored or changed."""

import asyncio

from msgspec import Struct

from gembawalk.core.backlog import queries, work
from gembawalk.core.evidence import inference
from gembawalk.core.finished import assessing
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.notes.triggers import signal_named
from gembawalk.domain.signals import PROJECT_SIGNALS, examine, rules
from gembawalk.domain.work.secrets import SECRET_CHECK


class Firing(Struct, frozen=True):
    item: str
    where: str
    title: str
    text: str
    evidence: str


class Trial(Struct, frozen=True):
    rule: str
    looked_at: int
    fired: list[Firing]
    incomplete: dict[str, str]
    """For each item that could not be checked in full, why not."""


async def run(session: Session, rule: str, most: int) -> Trial:
    """Try the rule on the last `most` pieces of finished work, accepted or not. Call `sync` first.

    A rule that is only for open tickets is tried on those.
    """
    signal = signal_named(session.roster.rules, rule)
    if (name := signal.name) in PROJECT_SIGNALS:
        raise GembaError(f"{name} is about the whole project, and not about an item")
    entries = session.roster.rules.get(name, ())
    if entries and all(each.only_open for each in entries):
        works = [each for each in await queries.listed(session) if each.item.tracked]
    else:
        await inference.catch_up(session, start := await assessing.start_of_last(session, most))
        works = await assessing.finished_work(session, start)
    works.sort(key=lambda each: -(each.item.closed_at or each.item.touched_at))
    fired, incomplete = [], {}
    for each in works[:most]:
        case, item = await work.case(session, each, infer=name == SECRET_CHECK), each.item
        if found := (await asyncio.to_thread(examine, case, [name])).get(name):
            fired.append(Firing(item.id, found.where, item.title, found.text, found.quote))
        unread = case.evidence.incomplete_reason if signal.reads_diff else ""
        if reason := unread or rules.incomplete_reason(entries, case):
            incomplete[item.id] = reason
    return Trial(name, len(works[:most]), fired, incomplete)
