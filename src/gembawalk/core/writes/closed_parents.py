"""A tracker may close a parent along with its last child, as Beads does. The child's undo reopens both."""

from collections.abc import Iterable

from gembawalk.core.backlog import work
from gembawalk.core.session import Session
from gembawalk.domain.base.dates import CLOCK_SKEW
from gembawalk.domain.walk.walk import Write
from gembawalk.domain.work.actions import Action, inverse
from gembawalk.domain.work.items import Item, Stage
from gembawalk.store import walks, writes
from gembawalk.trackers.tracker import Tracker


async def live_parents(session: Session, action: Action) -> list[Item]:
    """The items above this one that may go with it. Ask before the write, while they are still live."""
    if action.stage is not Stage.DONE:
        return []
    waiting = {w.action.item for w in await writes.outstanding(session.db) if w.action != action}
    found: dict[str, Item] = {}
    below = (await work.get(session, [action.item])).get(action.item)
    while below and (names := [p.id for p in below.relations.parents if p.live]):
        source, below = below.item.source, (await work.get(session, names[:1])).get(names[0])
        if not below or below.item.source != source or below.item.id in found:
            break
        if any(child.id in waiting - found.keys() for child in below.relations.open_children):
            break  # this is not its last
        found[below.item.id] = below.item
    return [*found.values()]


async def went_with_a_child(session: Session, item: Item) -> bool:
    """Whether the tracker has just closed it by itself, which the child's undo takes back."""
    if not item.finished:
        return False
    index = await session.index()
    children = [c.id for w in (await index.get([item.id])).values() for c in w.relations.children]
    decided = [d for name in children for d in await walks.decisions_on(session.db, name)]
    return any(item.id in each.touched for each in decided if not each.undone)


async def reopening(tracker: Tracker, write: Write, parents: Iterable[Item]) -> tuple[Action, ...]:
    """The actions that put back those of the parents that have closed since the write was decided."""
    actions: tuple[Action, ...] = ()
    for parent in parents:
        now = await tracker.fetch(parent.id)
        if now.finished and now.closed_at >= write.queued_at - CLOCK_SKEW:
            actions += inverse(parent, write.action) or ()
    return actions
