"""Signals in how an item sits among the others."""

import re

from msgspec.structs import replace

from gembawalk.domain.base.dates import DAY, span
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import count, listing, shorten
from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.signals.search import says, sentence
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.items import Item, Stage, stage_of

STALE_AFTER = 7 * DAY
NEEDS = r"depends on|blocked (?:by|on)|requires|needs|after|waiting (?:on|for)"
_OTHER_IDS = r"(?:`?\w+-[\w.-]+`?(?:,| and|, and) ){0,8}"
_WIDE_EPIC = 15


@signal(45, "in progress, but quiet for a week or more", "Update it, or set it back to open.")
def stale(case: Case) -> Finding | None:
    item = case.item
    if item.stage is not Stage.UNDERWAY or not item.tracked or case.idle_seconds < STALE_AFTER:
        return None
    quiet = span(case.idle_seconds)
    text = f"Marked in progress, yet neither the ticket nor a commit has moved for {quiet}."
    return Finding(text, f"status: {item.status}")


@signal(75, "waiting on itself through a cycle", "Remove one of the links in the cycle.")
def dependency_cycle(case: Case) -> Finding | None:
    if not case.relations.in_cycle:
        return None
    blockers = case.relations.blockers
    text = "Its blockers lead back to it, so nothing in that loop can ever become ready."
    names = tuple(blocker.id for blocker in blockers)
    return Finding(text, str(blockers[0]), "blocked by", basis=" ".join(names), items=names)


@signal(62, "waiting on less urgent work", "Raise the blocker's priority, or lower this one's.")
def priority_inversion(case: Case) -> Finding | None:
    item, ancestor = case.item, case.relations.blocked_through
    if ancestor and ancestor.priority > item.priority and item.priority <= 1:
        text = (
            f"This P{item.priority} has no blocker of its own, and waits only because it is filed "
            f"under a blocked P{ancestor.priority}. Could it be done apart?"
        )
        return Finding(text, str(ancestor), "blocked through", minor=True)
    slowest = max(case.relations.blockers, key=lambda ref: ref.priority, default=None)
    if slowest is None or slowest.priority <= item.priority or item.priority > 2:
        return None
    waits = f"This P{item.priority} waits on {slowest.id}, a P{slowest.priority}"
    text = f"{waits}, so it will really be done at that pace."
    is_one_step = item.priority > 0 and slowest.priority - item.priority == 1
    return Finding(text, str(slowest), "blocked by", minor=is_one_step)


@signal(55, "in progress while a blocker is open", "Finish the blocker, or drop the link.")
def started_while_blocked(case: Case) -> Finding | None:
    blockers, ancestor = case.relations.blockers, case.relations.blocked_through
    if case.item.stage is not Stage.UNDERWAY or not case.relations.blocked:
        return None
    if ancestor:
        text = "Work began under a parent that is itself still blocked, so it may need redoing."
        return Finding(text, str(ancestor), "blocked through", minor=True)
    unstarted = [b for b in blockers if stage_of(b.status, b.category) is not Stage.UNDERWAY]
    names = listing([ref.id for ref in unstarted or blockers], 2)
    is_risky = unstarted and case.item.priority <= 1
    state = "not yet started" if unstarted else "still open"
    text = f"Work began with {names} {state}. Either the link is wrong or this may need redoing."
    return Finding(text, str((unstarted or blockers)[0]), "blocked by", minor=not is_risky)


@signal(58, "marked blocked with every blocker closed", "Set it back to open.")
def no_longer_blocked(case: Case) -> Finding | None:
    item, relations = case.item, case.relations
    if item.status != "blocked" or relations.blocked or not relations.cleared:
        return None
    text = "Still marked blocked, but everything it waited for is closed."
    return Finding(text, str(relations.cleared[-1]), "was blocked by")


@signal(70, "the same title as another open item", "Close one of the two.")
def duplicate(case: Case) -> Finding | None:
    if not case.same_title or not case.item.live:
        return None
    twin = case.same_title[0]
    text = f"{twin.id} is open under the same title, so progress will be split between the two."
    return Finding(text, str(twin), "same title")


@signal(
    60,
    "children that are still open",
    "Close the children, or move them elsewhere.",
    counts_items=True,
)
def open_children(case: Case) -> Finding | None:
    if not (children := case.relations.open_children):
        return None
    names = [child.id for child in children]
    text = f"{count(len(names), 'child is', 'children are')} still open: {listing(names)}."
    found = Finding(text, str(children[0]), "child", basis=" ".join(names), items=tuple(names))
    # Under any other item, the children are mostly follow-ups that are meant to outlast it.
    if case.item.live or case.item.type != "epic":
        return replace(found, minor=True)
    first, more = children[0], f" ({len(names) - 1:,} more not closed)" if names[1:] else ""
    child = f'{first.id}, "{shorten(redact(first.title), 60)}", is {first.status.replace("_", " ")}'
    return replace(found, text=f"This epic is closed, but its child {child}{more}.")


@signal(52, "left open under a closed parent", "Close it, or give it a live parent.")
def parent_closed(case: Case) -> Finding | None:
    parents = case.relations.parents
    if not case.item.live or not parents or any(parent.live for parent in parents):
        return None
    text = f"Its parent {parents[0].id} was closed without it. Was this dropped, or forgotten?"
    return Finding(text, str(parents[0]), "parent")


@signal(35, "an epic with no children", "File its first slice as a child.")
def epic_without_children(case: Case) -> Finding | None:
    item = case.item
    if item.type != "epic" or not item.live or case.relations.children:
        return None
    return Finding("An epic with no children gives nobody a first step to pick up.", item.title)


@signal(33, f"an epic with {_WIDE_EPIC} or more open children", "Split it into milestones.")
def wide_epic(case: Case) -> Finding | None:
    if (children := len(case.relations.open_children)) < _WIDE_EPIC:
        return None
    text = f"{children} open children under one epic. Which few would make a first release?"
    return Finding(text, case.item.title)


@signal(50, "a P0, or an urgent bug, with no assignee", "Assign it.")
def unowned_urgent(case: Case) -> Finding | None:
    item = case.item
    urgent = item.priority == 0 or (item.priority == 1 and item.type == "bug")
    if not urgent or not item.live_in_tracker or item.assignee:
        return None
    return Finding(f"A P{item.priority} with nobody's name on it.", f"priority: P{item.priority}")


@signal(54, "depends on an item that it has no link to", "Add the link, or reword the ticket.")
def unlinked_dependency(case: Case) -> Finding | None:
    item, relations = case.item, case.relations
    linked = _linked_ids(case) | {item.id} | {waiter.id for waiter in relations.blocks}
    for other in case.mentioned if item.live and not relations.blocked else ():
        needs = rf"(?:{NEEDS})\W{{1,6}}{_OTHER_IDS}{_mention(other)}"
        if other.live and other.id not in linked and (quote := sentence(item.prose, needs)):
            title = shorten(redact(other.title), 50)
            text = f'It needs {other.id}, "{title}", first, but with no link it shows as ready.'
            leads_back = item.id in (*other.blockers, *other.parents)
            link = Action(Kind.BLOCKED_BY, item.id, other.id)
            # A parent's text often says what only one of its children waits for.
            is_parent = bool(relations.children)
            return Finding(text, quote, remedy=None if leads_back else link, minor=is_parent)
    return None


@signal(48, "names work that was closed after it was written", "Check that it still holds.")
def overtaken(case: Case) -> Finding | None:
    item, linked = case.item, _linked_ids(case)
    for other in case.mentioned if item.live else ():
        later = other.id not in linked and not other.live and other.closed_at > item.touched_at
        quote = later and sentence(item.prose, _mention(other), denied_too=True)
        # Where a ticket came from, or what it resembles, stays true when that is closed.
        if quote and not says(quote, r"(split|deferred|follows?) (\w+ )?from|discovered|related"):
            text = (
                f'It leans on {other.id}, "{shorten(redact(other.title), 50)}", which has closed '
                "since this was last edited. Read how that ended first."
            )
            return Finding(text, quote)
    return None


def _linked_ids(case: Case) -> set[str]:
    children = [child.id for child in case.relations.children]
    return {*case.item.blockers, *case.item.parents, *children}


def _mention(item: Item) -> str:
    return rf"`?{re.escape(item.id.lower())}(?![\w-]|\.\w)"
