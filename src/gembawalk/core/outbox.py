"""Actions are stored first, then applied. One whose tracker cannot be written to stays pending."""

from collections.abc import Sequence

from msgspec.structs import replace

from gembawalk.core import inbox, phases, sources, work
from gembawalk.core.session import Session
from gembawalk.domain.actions import Action, Kind, inverse
from gembawalk.domain.errors import GembaError
from gembawalk.domain.items import BUILTIN, WALK, Item
from gembawalk.domain.phases import Phase
from gembawalk.domain.walk import Write, WriteState
from gembawalk.store import walks, writes
from gembawalk.trackers.source import Tracker


async def destination(session: Session, action: Action) -> str:
    """The source that `action` is written to."""
    if action.kind in (Kind.PHASE, Kind.ANSWER):
        return WALK
    if action.kind is Kind.FOLLOW_UP:
        item = (await work.find(session, action.item)).item
        return item.source if item.tracked else BUILTIN
    return (await work.find_tracked(session, action.item)).item.source


async def enqueue(session: Session, actions: Sequence[Action], decision: int | None) -> list[Write]:
    """Call it in the decision's transaction. What only changes our own state is done at once."""
    present, stored = await sources.present(session), []
    for action in actions:
        source = await destination(session, action)
        write = Write(0, action, source, WriteState.PENDING)
        if action.kind is Kind.PHASE:
            back = Action(Kind.PHASE, action.item, await session.phase())
            await phases.enter(session, Phase(action.value))
            write = replace(write, state=WriteState.APPLIED, inverse=(back,))
        elif action.kind is Kind.ANSWER:
            await inbox.answer(session, action.item, action.value)
            write = replace(write, state=WriteState.APPLIED, inverse=(replace(action, value=""),))
        elif not isinstance(present.get(source), Tracker):
            write = replace(write, detail=f"{source} is read-only")
        stored.append(await writes.add(session.db, write, decision))
    return stored


async def drain(session: Session) -> None:
    """Apply what is pending, in order, wherever it can be applied."""
    pending = [w for w in await writes.outstanding(session.db) if w.state is WriteState.PENDING]
    if not pending or session.read_only:
        return
    present = await sources.present(session)
    for write in pending:
        if isinstance(tracker := present.get(write.source), Tracker):
            await _apply(session, tracker, write)


async def _apply(session: Session, tracker: Tracker, write: Write) -> None:
    db, action = session.db, write.action
    shown = (await work.get(session, [action.item])).get(action.item)
    async with db.transaction():
        if (await writes.get(db, write.id)) != write:
            return  # another process has applied or dropped it
        try:
            if action.kind is Kind.FOLLOW_UP:
                filed = await tracker.create(_follow_up(action, shown.item if shown else None))
                cancel = (Action(Kind.STATUS, filed, "cancelled"),)
                write = replace(write, state=WriteState.APPLIED, detail=filed, inverse=cancel)
            else:
                await tracker.apply(action, before := await tracker.fetch(action.item))
                back = inverse(before, action)
                write = replace(write, state=WriteState.APPLIED, detail="", inverse=back)
        except GembaError as error:
            write = replace(write, state=WriteState.FAILED, detail=str(error))
        if shown and write.state is WriteState.APPLIED:
            await walks.expect_change(db, action.item, shown.version)
        await writes.save(db, write)
        await session.log(f"action.{write.state}", item=action.item, action=write.describe())


def _follow_up(action: Action, origin: Item | None) -> Item:
    about = f"Follow-up to {action.item}" + (f": {origin.title}" if origin else "")
    priority = max(1, origin.priority) if origin else 2
    return Item("", action.value, "", priority=priority, description=about)


async def drop(session: Session, write: Write) -> None:
    await writes.save(session.db, replace(write, state=WriteState.DROPPED, detail=""))


async def outstanding(session: Session) -> list[Write]:
    return await writes.outstanding(session.db)
