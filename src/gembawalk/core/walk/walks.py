"""Start, resume, arrange, pause and end a walk."""

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from heapq import merge as merge_sorted
from itertools import count, takewhile
from pathlib import Path

from msgspec.structs import replace

from gembawalk.config.files import create_file
from gembawalk.core.backlog import inbox, waiting, work
from gembawalk.core.finished import sorting
from gembawalk.core.models import consent
from gembawalk.core.routing import metrics
from gembawalk.core.session import Session
from gembawalk.core.walk import agenda
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import EventType
from gembawalk.domain.finished.queue import Group
from gembawalk.domain.walk.agenda import (
    ALWAYS_SHOWN,
    NEEDS_NO_LOOK,
    NO_LONGER_WAITS,
    Entry,
    Reason,
    Section,
)
from gembawalk.domain.walk.walk import Walk
from gembawalk.domain.work.actions import parse_title
from gembawalk.domain.work.paths import SUMMARY_FOLDER
from gembawalk.store import events, walks

_LOOKED_UP = "You looked it up"
_RAISED = (
    Reason.VIOLATION,
    Reason.BYPASS,
    Reason.ESCALATION,
    Reason.LOOK,
    Reason.NO_WORK,
    Reason.ROUTINE,
)
"""An entry of these kinds leaves the walk when what brought it there is over."""


async def current(session: Session) -> Walk | None:
    return await walks.get(session.db, await walks.open_id(session.db))


async def get(session: Session, walk_id: int | None = None) -> Walk:
    """Return a walk, by default the latest."""
    wanted = max(await walks.ids(session.db), default=0) if walk_id is None else walk_id
    if walk := await walks.get(session.db, wanted):
        return walk
    if walk_id is None:
        raise GembaError("there has been no walk yet")
    raise GembaError(f"there is no walk {walk_id}")


async def listed(session: Session) -> list[Walk]:
    return [await get(session, walk_id) for walk_id in await walks.ids(session.db)]


async def _require_open(session: Session) -> Walk:
    if (walk := await current(session)) is None:
        raise GembaError("no walk is open")
    return walk


async def _edit(session: Session, change: Callable[[Walk], Walk]) -> Walk:
    async with session.db.transaction():
        walk = await _require_open(session)
        if (changed := change(walk)) != walk:
            await walks.save(session.db, changed)
    return changed


async def peek(session: Session, *, at_once: bool = False) -> Walk:
    """Return the open walk, or what a new one would hold, without starting it."""
    if walk := await current(session):
        return walk
    fresh = await agenda.build(session, at_once=at_once)
    name = session.workspace.root.name or "walk"
    return Walk(0, name, "active", session.now(), more=fresh.more, entries=tuple(fresh.entries))


async def begin(session: Session) -> Walk:
    """Resume the open walk, or else start a new one."""
    async with session.write_transaction():
        walk = await peek(session)
        if not walk.id:
            walk = await walks.create(session.db, walk)
            await session.log(EventType.WALK_STARTED, walk=walk.id, items=len(walk.entries))
        elif walk.state == "paused":
            await walks.save(session.db, walk := replace(walk, state="active"))
            await session.log(EventType.WALK_RESUMED, walk=walk.id)
    return walk


async def start(session: Session) -> Walk:
    """As `begin`, with all that has come up since. Call `sync` first."""
    await sorting.catch_up(session)
    await begin(session)
    return await catch_up(session)


async def catch_up(session: Session) -> Walk:
    """Let in what has come up since the walk began. Nothing that is on it moves."""
    began = session.now()
    fresh = await agenda.build(session, open_walk=await current(session))
    backlog = [entry.id for entry in fresh.entries if entry.kind.section is Section.BACKLOG]
    works = await work.get(session, backlog)
    raised = {escalation.entry_id for escalation in await inbox.listed(session)}
    groups = await waiting.groups(session)
    raised |= groups.keys()
    in_lists = {item for item, group in groups.items() if group is not Group.LOOK}

    looks = (entry.id for entry in fresh.entries if entry.kind is Reason.LOOK)
    gravity = {item: number for number, item in enumerate(looks)}

    def place(entry: Entry) -> tuple[tuple[int, float], int]:
        """Finished work comes in a few at a time, and the gravest may be among the last."""
        return entry.kind.place, gravity.get(entry.id, -1)

    def merge(walk: Walk) -> Walk:
        settled, latest = walk.settled, {entry.id: entry for entry in fresh.entries}
        filed_here = {write.detail for each in walk.decisions for write in each.writes}
        decided, entries = {each.choice.item for each in walk.standing}, []
        for entry in walk.entries:
            new, decision = latest.pop(entry.id, None), settled.get(entry.id)
            # Uncommitted work changes all the time, and once is enough for one walk.
            if new and not (decision and (decision.at >= began or new.kind is Reason.UNCOMMITTED)):
                entries.append(replace(new, since=began if decision else entry.since))
            elif entry.kind is Reason.LOOK and entry.id in in_lists and not decision:
                entries.append(replace(entry, reason=NEEDS_NO_LOOK, short_reason=""))
            elif decision or entry.kind not in _RAISED or entry.id in raised:
                entries.append(entry)
            elif entry.id == walk.cursor or entry.id in decided:
                # What brought it here is over. If it had been decided, that stands again.
                kind = entry.kind if entry.kind.section is Section.FINISHED else Reason.NEXT
                entries.append(Entry(entry.id, entry.title, kind, NO_LONGER_WAITS))
        admitted: list[Entry] = []
        for entry in latest.values():
            touched = entry.id in works and works[entry.id].item.touched_at > walk.news_from
            has_space = not walk.decisions and len(entries) + len(admitted) < len(fresh.entries)
            finished = entry.kind.section is Section.FINISHED
            urgent = finished or entry.kind in (*ALWAYS_SHOWN, Reason.DUE)
            # A query that was saved during the walk gets its section at once.
            urgent |= bool(entry.saved) and all(each.saved != entry.saved for each in walk.entries)
            if (urgent or touched or has_space) and (finished or entry.id not in filed_here):
                # Work that was decided on from a list, and has come back, is undecided again.
                admitted.append(replace(entry, since=began if entry.id in settled else 0))
        entries = list(merge_sorted(entries, admitted, key=place))
        return replace(walk, entries=tuple(entries))

    walk = await _edit(session, merge)
    more = await agenda.left_out(session, [entry.id for entry in walk.entries])
    return walk if more == walk.more else await _edit(session, lambda w: replace(w, more=more))


async def refill(session: Session) -> list[Entry]:
    """Add the next agenda's worth of the backlog to the open walk, and return what was added."""
    await begin(session)
    fresh = await agenda.build(session, open_walk=await current(session), refill=True)
    added: list[Entry] = []

    def add(walk: Walk) -> Walk:
        there = {entry.id for entry in walk.entries} | walk.settled.keys()
        added.extend(entry for entry in fresh.entries if entry.id not in there)
        return replace(walk, entries=(*walk.entries, *added), more=fresh.more)

    await _edit(session, add)
    return added


async def entry_for(session: Session, item: str, reason: str = _LOOKED_UP) -> Entry:
    found = (await work.find(session, item)).item
    return Entry(found.id, found.title, Reason.TOPIC, reason)


async def include(session: Session, item: str, reason: str = _LOOKED_UP) -> Walk:
    """Put any item on the open walk."""
    entry = await entry_for(session, item, reason)

    def add(walk: Walk) -> Walk:
        there = any(each.id == entry.id for each in walk.entries)
        return walk if there else replace(walk, entries=(*walk.entries, entry))

    return await _edit(session, add)


async def add_topic(session: Session, title: str) -> str:
    async with session.write_transaction():
        topic = await walks.add_topic(session.db, parse_title(title), session.now())
        await session.log(EventType.WALK_TOPIC_ADDED, item=topic, title=title)
        if await walks.open_id(session.db):
            await include(session, topic, "Your topic")
    return topic


async def arrange(session: Session, order: Sequence[str], cursor: str) -> None:
    """Keep the operator's order and place. Entries that `order` does not know stay where they are."""
    position = {item: number for number, item in enumerate(order)}

    def change(walk: Walk) -> Walk:
        movable = [entry for entry in walk.entries if entry.id in position]
        known = iter(sorted(movable, key=lambda entry: position[entry.id]))
        entries = tuple(next(known) if entry.id in position else entry for entry in walk.entries)
        return replace(walk, entries=entries, cursor=cursor)

    await _edit(session, change)


async def pause(session: Session) -> None:
    async with session.db.transaction():
        walk = await current(session)
        if walk and walk.state == "active" and not session.caller.read_only:
            await walks.save(session.db, replace(walk, state="paused"))
            await session.log(EventType.WALK_PAUSED, walk=walk.id)


async def summary(session: Session, walk: Walk) -> str:
    from gembawalk.domain.walk.summary import render

    log = await events.after(session.db, await walks.first_event(session.db, walk.id))
    # By their order in the log and not by their times, since clocks differ between machines.
    during = list(takewhile(lambda event: event.type is not EventType.WALK_ENDED, log))
    cost, end = await consent.cost(session, walk.id), walk.ended_at or session.now()
    return render(walk, during, await waiting.listed(session), await session.phase(), cost, end)


async def end(session: Session, label: str = "", rating: int | None = None) -> Walk:
    """If the summary cannot be written, the walk stays open."""
    from gembawalk.core.walk import narrative
    from gembawalk.domain.walk.summary import file_stem

    session.must_be_writable()
    walk = await _require_open(session)
    await sorting.catch_up(session)
    story, narrator = "", ""
    if walk.standing and await consent.usable(session):
        story, narrator = await narrative.tell(session, await summary(session, walk))
    async with AsyncExitStack() as unless_stored:
        async with session.db.transaction():
            walk = await _require_open(session)  # it may have changed while the model wrote
            label = label.strip() or walk.label
            walk = replace(walk, label=label, state="ended", ended_at=session.now())
            walk = replace(walk, narrative=story, narrated_by=narrator)
            if rating is not None:
                await metrics.rate_walk(session, walk.id, rating)
            path = _write_summary(session, file_stem(walk), await summary(session, walk))
            unless_stored.callback((session.workspace.root / path).unlink)
            walk = replace(walk, summary_path=path.as_posix())
            await walks.save(session.db, walk)
            await session.log(
                EventType.WALK_ENDED,
                walk=walk.id,
                decided=len(walk.settled),
                summary=walk.summary_path,
            )
        unless_stored.pop_all()
    return walk


def _write_summary(session: Session, stem: str, text: str) -> Path:
    root = session.workspace.root
    folder = root / SUMMARY_FOLDER
    if not session.workspace.holds(folder):
        raise GembaError(f"{SUMMARY_FOLDER} leads outside the workspace, so no summary was written")
    try:
        names = (folder / f"{stem}{f'-{n}' if n > 1 else ''}.md" for n in count(1))
        path = next(path for path in names if not path.exists() and not path.is_symlink())
        create_file(path, text)
    except OSError as error:
        raise GembaError(f"cannot write the summary in {folder}: {error.strerror}") from None
    return path.relative_to(root)
