"""Apply pending actions exactly once: note the attempt, write, then check against the tracker.

After a crash the note is still there, so the tracker is asked what happened before anything is
written again. A file lock keeps other processes out meanwhile.
"""

from msgspec.structs import replace

from gembawalk.core.backlog import work
from gembawalk.core.gates import judging
from gembawalk.core.session import Session
from gembawalk.core.sources import progress
from gembawalk.core.writes import closed_parents, outbox
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import EventType
from gembawalk.domain.gates.rule import item_transition
from gembawalk.domain.walk.last_seen import of_item
from gembawalk.domain.walk.walk import Attempted, Write, WriteState
from gembawalk.domain.work.actions import Action, Kind, basis, inverse, took_effect
from gembawalk.domain.work.auth import auth_label
from gembawalk.domain.work.items import Item, Stage
from gembawalk.store import last_seen, walks, writes
from gembawalk.store.review import finished
from gembawalk.trackers import programs
from gembawalk.trackers.tracker import Tracker

_JUST_JUDGED_SECONDS = 5


async def _next_ready(session: Session) -> tuple[Write, Tracker] | None:
    for write in await writes.outstanding(session.db):
        if write.state is WriteState.PENDING:
            if not isinstance(tracker := outbox.tracker(session, write.source), str):
                return write, tracker
            if tracker != write.detail:
                await writes.set_waiting_reason(session.db, write.id, tracker)
    return None


async def is_due(session: Session) -> bool:
    return not session.caller.read_only and bool(await _next_ready(session))


async def deliver_pending(session: Session) -> bool:
    """Apply what is pending, in order, wherever it can be. Return whether anything was tried."""
    if not await is_due(session):
        return False
    async with programs.exclusively(session.workspace.lock):
        pending = [w for w in await writes.outstanding(session.db) if w.state is WriteState.PENDING]
        with progress.Steps(session, "Written", len(pending)) as steps:
            while ready := await _next_ready(session):
                write, tracker = ready
                deliver = _file_follow_up if write.action.kind is Kind.FOLLOW_UP else _change
                try:
                    await deliver(session, tracker, write)
                except GembaError as error:
                    await _end(session, write.id, WriteState.FAILED, detail=str(error))
                steps.advance()
    return True


async def _begin(session: Session, write: Write, before: Item) -> bool:
    """Note that an attempt is starting. Return False if the write was dropped meanwhile."""
    async with session.db.transaction():
        if await writes.get(session.db, write.id) != write:
            return False
        await writes.save(session.db, replace(write, begun=Attempted(session.now(), before)))
    return True


async def _end(session: Session, write_id: int, state: WriteState, **fields: object) -> None:
    async with session.db.transaction():
        if (write := await writes.get(session.db, write_id)) and write.outstanding:
            # A failed attempt stays noted: it may have landed, and a retry has to look first.
            failed = state is WriteState.FAILED
            write = replace(write, state=state, begun=write.begun if failed else None, **fields)
            await writes.save(session.db, write)
            kind = EventType.ACTION_FAILED if failed else EventType.ACTION_APPLIED
            await session.log(kind, item=write.action.item, action=write.describe())


async def _file_follow_up(session: Session, tracker: Tracker, write: Write) -> None:
    action, begun = write.action, write.begun
    filed = begun and await tracker.created(begun.item, begun.at)
    if not filed:
        origin = (await work.get(session, [action.item])).get(action.item)
        about = f"Follow-up to {action.item}" + (f": {origin.item.title}" if origin else "")
        priority = max(1, origin.item.priority) if origin else 2
        draft = Item(
            "", action.value, "", priority=priority, description=f"{about}\n\n{action.body}".strip()
        )
        if not await _begin(session, write, draft):
            return
        filed = await tracker.create(draft)
    cancel = (Action(Kind.STATUS, filed, "cancelled"),)
    await _end(session, write.id, WriteState.APPLIED, detail=filed, inverse=cancel)


async def _change(session: Session, tracker: Tracker, write: Write) -> None:
    action, begun, db = write.action, write.begun, session.db
    after = await tracker.fetch(action.item)
    parents = await closed_parents.live_parents(session, action)
    if begun and took_effect(action, begun.item, after):
        before = begun.item
    elif action.kind is Kind.CLOSE and await closed_parents.went_with_a_child(session, after):
        await _end(session, write.id, WriteState.APPLIED, detail="", inverse=())
        return
    else:
        # A half-finished attempt has itself changed the item, and is simply finished.
        interrupted = begun and begun.at >= write.queued_at and write.basis == basis(begun.item)
        if not interrupted and basis(after) != write.basis:
            raise GembaError("the item has changed since it was shown; retry it, or drop it")
        if action.stage is Stage.WAITING and write.is_overtaken(after) and not write.retried:
            raise GembaError("the item has been closed again since; retry it, or drop it")
        await _still_allowed(session, write, after)
        before = begun.item if begun and interrupted else after
        if not await _begin(session, write, before):
            return
        # The waiver names the assignee, so it does not cover one who has taken over since.
        confirmed = write.waiver and write.waiver == tracker.waiver(action, after)
        await (tracker.force if confirmed else tracker.apply)(action, after)
        after = await tracker.fetch(action.item)
        if not took_effect(action, before, after):
            raise GembaError("the tracker took it, but does not show it")

    shown = (await work.get(session, [action.item])).get(action.item)
    undo = inverse(before, action)
    undo = undo and undo + await closed_parents.reopening(tracker, write, parents)
    async with db.transaction():
        await _end(session, write.id, WriteState.APPLIED, detail="", inverse=undo)
        await writes.rebase(db, action.item, basis(before), basis(after))
        if action.stage is Stage.DONE:
            await finished.note_closing(db, write.id, after.closed_at)
        if shown:
            await walks.expect_change(db, action.item, shown.version)
        if seen := await last_seen.get(db, action.item):
            await last_seen.save(db, action.item, of_item(after, seen.commits))


async def _still_allowed(session: Session, write: Write, item: Item) -> None:
    """An action that has waited passes its gate again: commits may have come in since."""
    transition = item_transition(item.id, item.stage, write.action.stage)
    if transition and session.now() - write.queued_at > _JUST_JUDGED_SECONDS:
        case = await work.case(session, await work.find(session, item.id))
        labelled = bool(auth_label(item.labels)) and not case.not_auth
        case = replace(case, auth=case.auth or labelled)
        judged = await judging.judge(session, transition, judging.Effort.STORED, case=case)
        for held in judged.holds:
            raise GembaError(f"{session.roster.role(held.persona)} now holds it: {held.reason}")
