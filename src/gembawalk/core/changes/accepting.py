"""Accept finished work. That writes nothing to a tracker, and is not a security review."""

from collections.abc import Sequence

from gembawalk.core.backlog import waiting, work
from gembawalk.core.finished import assessing, queue
from gembawalk.core.session import Session
from gembawalk.core.sync.sync import sync
from gembawalk.core.walk import agenda
from gembawalk.core.walk import walks as walking
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import EventType
from gembawalk.domain.finished.queue import LISTED_GROUPS, Finished, Group
from gembawalk.domain.walk.walk import Choice, Decision, Verb
from gembawalk.store import walks
from gembawalk.store.review import finished, kept_links


async def accept(session: Session, shown: Sequence[Finished]) -> list[str]:
    """Accept the work as it was shown, so that whatever it has gained since brings it back.

    One undo takes all of it back. Returns the ids.
    """
    session.must_be_the_operator("accept work")
    db, now, actor, batch = session.db, session.now(), session.caller.actor, 0
    if not shown:
        return []
    async with session.write_transaction():
        walk = await walking.begin(session)

        async def decide(item: str, title: str, version: str) -> int:
            choice = Choice(item, Verb.RATIFY, accepts=True)
            return await walks.add_decision(
                db, Decision(0, walk.id, choice, title, now, actor), version
            )

        for each in shown:
            number = await decide(each.id, each.title, each.version)
            await finished.add(db, number, batch := batch or number, each.seen, sent_back=False)
            await kept_links.save(db, each.likely)
            await session.log(EventType.ITEM_ACCEPTED, walk=walk.id, item=each.id, group=each.group)
        sizes, touched = await waiting.sizes(session), {each.group for each in shown}
        for entry in (entry for entry in walk.entries if entry.id in LISTED_GROUPS):
            if (group := LISTED_GROUPS[entry.id]) in touched and not sizes[group]:
                title = group.heading(sum(each.group is group for each in shown))
                await finished.add(
                    db, await decide(entry.id, title, ""), batch, None, sent_back=False
                )
    return [each.id for each in shown]


async def in_list(session: Session, group: Group) -> list[Finished]:
    """The work in a group's list, which leaves out what the operator has put off."""
    shown = await agenda.not_put_off(session)
    return await waiting.get(session, [name for name in shown if shown[name] is group])


async def accept_named(
    session: Session, typed: Sequence[str], *, routine: bool = False
) -> list[str]:
    """Accept all of them or, if one is not finished, none. One that is accepted already is skipped."""
    session.must_be_writable()
    await sync(session)
    waits = {each.id: each for each in await queue.listed(session)}
    chosen = {each.id: each for each in await in_list(session, Group.ROUTINE) if routine}
    verdicts = await finished.latest(session.db) if typed else {}
    for name in typed:
        found = await work.find(session, name)
        item, verdict = found.item, verdicts.get(found.item.id)
        if item.id in LISTED_GROUPS:
            chosen |= {each.id: each for each in await in_list(session, LISTED_GROUPS[item.id])}
        elif not item.finished:
            what = item.status.replace("_", " ") if item.tracked else f"a {item.type}"
            raise GembaError(f"{item.id} is {what}, not finished work; nothing was accepted")
        elif item.id in waits:
            chosen[item.id] = waits[item.id]
        elif not await queue.is_judged(session, item, verdict) or (verdict and verdict.sent_back):
            chosen[item.id] = await assessing.one(session, found, await work.case(session, found))
    return await accept(session, list(chosen.values()))
