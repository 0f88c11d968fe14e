"""Find the first of the live items that have no entry of their own on the open walk."""

from gembawalk.core.session import Session
from gembawalk.domain.walk.agenda import FIRST_LOOK_BACK, Reason
from gembawalk.domain.walk.rest import HEADINGS, MAX_LISTED, rest_item
from gembawalk.domain.work.items import Item
from gembawalk.store import walks

_READ = 500
"""This many are read under each heading, since some will have been decided on."""


async def item(session: Session) -> Item:
    db, index, now = session.db, await session.index(), session.now()
    walk, decided = await walks.get(db, await walks.open_id(db)), await walks.last_decisions(db)
    began = walk.started_at if walk else now
    since = await walks.last_began_at(db) or began - FIRST_LOOK_BACK
    passed, items = {entry.id for entry in walk.entries} if walk else set(), {}
    for reason in HEADINGS:
        news = since if reason is Reason.NEW else None
        names = await index.first_claiming(reason, now, news, len(passed) + _READ)
        versions = await index.versions(decided.keys() & names)
        passed |= {name for name in versions if versions[name] == decided[name].version}
        works = await index.get(first := [n for n in names if n not in passed][: MAX_LISTED + 1])
        items[reason] = [works[name].item for name in first if name in works]
        passed.update(first)
    return rest_item(items, since)
