"""Check an action that points at another item: a blocker, a parent, or a duplicate's original."""

from collections.abc import Sequence

from msgspec.structs import replace

from gembawalk.core.backlog import work
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.work.actions import LINKS, Action, Kind
from gembawalk.domain.work.items import BUILTIN, PULL_REQUEST, Item

_MAX_NAMED = 8


async def checked(session: Session, actions: Sequence[Action]) -> list[Action]:
    """Return the actions with each target's id as its tracker spells it, or refuse one by name."""
    return [await _checked(session, action) for action in actions]


async def _checked(session: Session, action: Action) -> Action:
    if action.kind not in LINKS:
        return action
    item = (await work.find_tracked(session, action.item)).item
    if action.kind is Kind.PARENT and item.parents[1:]:
        raise GembaError(f"{item.id} has several parents; change them in its tracker")
    if not action.value:
        return action
    if action.kind is Kind.UNBLOCK and action.value in item.blockers:
        return action  # a link may outlive its target
    target = await target_of(session, item, action.value)
    action = replace(action, value=target.id)
    if action.kind is Kind.UNBLOCK:
        return action
    if target.id == item.id:
        raise GembaError(f"cannot {action.describe()}: that is the same item")
    if action.kind is Kind.DUPLICATE:
        if target.close_reason == replace(action, value=item.id).close_reason:
            raise GembaError(f"{target.id} is itself closed as a duplicate of {item.id}")
        return action
    if item.source not in (BUILTIN, target.source):
        raise GembaError(f"cannot {action.describe()}: they are in different trackers")
    if PULL_REQUEST in (item.type, target.type) and item.source != BUILTIN:
        raise GembaError(f"cannot {action.describe()}: a pull request takes no such link")
    if loop := await _way(session, target.id, item.id):
        names = (
            [item.id, *loop] if len(loop) < _MAX_NAMED else [item.id, *loop[:3], "…", *loop[-3:]]
        )
        raise GembaError(f"cannot {action.describe()}: that makes a cycle, {' → '.join(names)}")
    return action


async def target_of(session: Session, item: Item, typed: str) -> Item:
    """The screen leaves out the prefix that a project's ids share, so it may be left out here."""
    index, parts = await session.index(), item.id.split("-")
    for name in (typed, *("-".join([*parts[:n], typed]) for n in range(len(parts) - 1, 0, -1))):
        if spelled := await index.spelling(name):
            return (await work.find_tracked(session, spelled)).item
    return (await work.find_tracked(session, typed)).item


async def _way(session: Session, start: str, end: str) -> list[str]:
    """Return the shortest chain of blockers and parents from `start` to `end`, if there is one."""
    index, came_from, edge = await session.index(), {start: ""}, [start]
    while edge and end not in came_from:
        items, edge = [each.item for each in (await index.get(edge)).values()], []
        for item in items:
            new = [name for name in (*item.blockers, *item.parents) if name not in came_from]
            came_from |= dict.fromkeys(new, item.id)
            edge += new
    way = [end] if end in came_from else []
    while way and came_from[way[-1]]:
        way.append(came_from[way[-1]])
    return way[::-1]
