"""Find the first of the live items that have no entry of their own on the open walk."""

from gembawalk.core.session import Session
from gembawalk.domain.walk.agenda import FIRST_LOOK_BACK, Reason
from gembawalk.domain.walk.rest import HEADINGS, MAX_LISTED, rest_item
from gembawalk.domain.work.items import Item
from gembawalk.store import walks

_READ = 500
"""This many are read under each heading, since some will have been decided on."""


async def _since_and_groups(session: Session) -> tuple[float, dict[Reason, list[str]]]:
    db, index, now = session.db, await session.index(), session.now()
    walk, decided = await walks.get(db, await walks.open_id(db)), await walks.last_decisions(db)
    began = walk.started_at if walk else now
    since = await walks.last_began_at(db) or began - FIRST_LOOK_BACK
    passed, found = {entry.id for entry in walk.entries} if walk else set(), {}
    new = await index.first_claiming(Reason.NEW, now, since, len(passed) + _READ)
    is_new = set(new).__contains__
    for reason in HEADINGS:
        size = len(passed) + _READ
        names = new if reason is Reason.NEW else await index.first_claiming(reason, now, None, size)
        versions = await index.versions(decided.keys() & names)
        passed |= {name for name in versions if versions[name] == decided[name].version}
        found[reason] = sorted((n for n in names if n not in passed), key=is_new, reverse=True)
        passed.update(names)
    return since, found


async def groups(session: Session) -> dict[Reason, list[str]]:
    """Give the ids under each heading, the new ones first."""
    return (await _since_and_groups(session))[1]


async def item(session: Session) -> Item:
    since, found = await _since_and_groups(session)
    firsts = {reason: names[: MAX_LISTED + 1] for reason, names in found.items()}
    works = await (await session.index()).get([n for names in firsts.values() for n in names])
    items = {r: [works[n].item for n in names if n in works] for r, names in firsts.items()}
    return rest_item(items, since)
