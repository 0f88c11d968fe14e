"""Notice how items have moved since they were last seen, here or straight in the tracker."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from gembawalk.core.backlog import inbox, work
from gembawalk.core.evidence import closing_attempts
from gembawalk.core.gates import judging, phases, violations
from gembawalk.core.session import Session
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.text import digest
from gembawalk.domain.gates.rule import item_transition
from gembawalk.domain.work.items import BUILTIN, Stage
from gembawalk.store import events, item_stages, values, writes
from gembawalk.store.item_stages import Seen
from gembawalk.trackers.index.index import StageChange

_EPIC_EVENTS = {Stage.UNDERWAY: EventType.EPIC_START, Stage.DONE: EventType.EPIC_END}
_STAGES: list[str] = [*Stage]
MAX_CLOCK_SKEW = 900
"""The clock that stamps a tracker's record may be this many seconds off."""


async def observe(session: Session) -> list[tuple[str, EventType]]:
    """Mark auth work, and file bypasses. Returns each epic that moved, with its lifecycle event."""
    db, index = session.db, await session.index()
    identity = await index.identity()
    last = (await values.OBSERVED.get(db)).get(identity, 0)
    if last == await index.generation():
        return []
    changed = await index.stage_changes(last)
    generation = max((each.generation for each in changed), default=await index.generation())
    first_run, now = await values.FIRST_RUN.get(db), session.now()
    epics: list[tuple[str, EventType]] = []

    # One transaction, so that two processes do not both report a move, nor a crash lose one.
    async with db.transaction():
        seen = await item_stages.get(db, (each.id for each in changed))
        known_sources = await values.OBSERVED_SOURCES.get(db)
        await _mark_auth(session, changed, seen)
        current = [each for each in changed if await _is_news(session, each, seen.get(each.id))]
        for each in current:
            stage = Stage(each.stage)
            if each.id in seen:
                before = Stage(seen[each.id].stage)
            else:
                # History from before the first run does not count.
                watched = each.source in known_sources
                recent = _since_first_run(each.moved_at, first_run, now, watched=watched)
                before = Stage.WAITING if recent else stage
                new = watched and stage is not Stage.DONE
                if each.type == "epic" and (new or first_run <= each.created_at <= now):
                    epics.append((each.id, EventType.EPIC_CREATE))
            if stage is not before:
                await _moved(session, each, before)
                if each.type == "epic" and stage in _EPIC_EVENTS:
                    epics.append((each.id, _EPIC_EVENTS[stage]))
        for epic, event in epics:
            await session.log(event, item=epic)
        latest = now + MAX_CLOCK_SKEW  # a date in the far future must not hide every later move
        await item_stages.save(
            db, (Seen(s.id, s.stage, s.labelled, min(s.updated_at, latest)) for s in current)
        )
        await values.OBSERVED.set(db, await values.OBSERVED.get(db) | {identity: generation})
        await values.OBSERVED_SOURCES.set(
            db, sorted({*known_sources, *(s.source for s in current)})
        )
        await phases.note_auth_work(session)
    return epics


def _since_first_run(at: float, first_run: float, now: float, *, watched: bool) -> bool:
    """Once a tracker is `watched`, a record that it lacked is new, whatever its clock says."""
    if watched:
        return at >= first_run - MAX_CLOCK_SKEW
    return first_run <= at <= now + min(MAX_CLOCK_SKEW, now - first_run)


async def _is_news(session: Session, change: StageChange, seen: Seen | None) -> bool:
    """An earlier date may mean another worktree's older copy of the tracker, or a slow clock.

    It is a slow clock if the item has gone forward, in a move that has never been seen.
    """
    later = seen is None or change.updated_at >= seen.updated_at
    before = seen.stage if seen else Stage.WAITING
    forward = _STAGES.index(change.stage) > _STAGES.index(before)
    last = seen.updated_at if seen else session.now()
    if not forward or change.updated_at < last - MAX_CLOCK_SKEW:
        return later
    unseen = await events.first_time(session.db, digest(change.id, change.stage, change.moved_at))
    return later or unseen


async def mark_auth_work(session: Session) -> None:
    """Do only that part of `observe` which a gate's verdict rests on."""
    db, index = session.db, await session.index()
    last = (await values.OBSERVED.get(db)).get(await index.identity(), 0)
    if changed := await index.stage_changes(last):
        await _mark_auth(session, changed, await item_stages.get(db, (s.id for s in changed)))


async def _mark_auth(
    session: Session, changed: Sequence[StageChange], seen: Mapping[str, Seen]
) -> None:
    """A mark outlives its label, and passes to children. A label put on anew undoes "not auth"."""
    children = defaultdict(list)
    for each in changed:
        for parent in each.parents.splitlines():
            children[parent].append(each.id)
    labelled = [each.id for each in changed if each.labelled]
    marks = await item_stages.auth_marks(session.db, {*children, *(each.id for each in changed)})
    new = {i for i in labelled if i not in marks or (i in seen and not seen[i].labelled)}
    parents = [*new, *(item for item, cleared in marks.items() if cleared is None)]
    for parent in parents:
        heirs = [child for child in children.pop(parent, ()) if child not in marks]
        new.update(heirs)
        parents += heirs
    await item_stages.set_auth(session.db, dict.fromkeys(new))


async def _moved(session: Session, change: StageChange, before: Stage) -> None:
    item, stage = change.id, Stage(change.stage)
    move = {"from": before, "to": stage}
    await session.log(EventType.ITEM_MOVED, change.source, item=item, **move)
    for name, held in (await violations.open_bypasses(session)).items():
        reopened = held.transition.kind == "close" and stage is not Stage.DONE
        if held.item == item and (reopened or stage is Stage.WAITING):
            await inbox.resolve(session, name, "the item was reopened")
    attempt = await closing_attempts.swap(session, item, None)
    transition = item_transition(item, before, stage)
    if not transition or change.source == BUILTIN:
        return  # an item of the built-in tracker can only move through a gate
    if await writes.claim_move(session.db, item, stage):
        return  # the move is our own, and has been through the gate
    if item in await work.get(session, [item]):
        for held in (await judging.judge(session, transition, judging.Effort.SIGNALS)).holds:
            if not held.incomplete and not (attempt and (held.id, held.inputs) in attempt.mended):
                await violations.file_bypass(session, held)
