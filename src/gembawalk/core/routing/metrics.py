"""Follow items from start to close, with the persona that led each. All of it stays local."""

from msgspec.structs import replace

from gembawalk.core.backlog import work
from gembawalk.core.routing import lead_persona
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError, UsageError
from gembawalk.domain.base.events import Event, EventType
from gembawalk.domain.routing.leads import WALK_SESSION, Lead, task_summary
from gembawalk.domain.routing.metrics import TaskRun
from gembawalk.domain.signals import examine, item_signals
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.items import Stage
from gembawalk.store import events, walks
from gembawalk.store.routing import report_data, task_runs
from gembawalk.store.values import Value

_MEASURED = Value("measured", int, 0)
"""The last event that has been looked at."""
_MEASURED_TYPES = (EventType.ITEM_MOVED, EventType.WALK_DECIDED)


def diff_signals(case: Case) -> tuple[str, ...] | None:
    if not case.evidence.commits:
        return None
    signals = item_signals(case.rules).values()
    return tuple(examine(case, [each.name for each in signals if each.reads_diff]))


async def observe(session: Session) -> None:
    """Note who led each item that has started, closed or been decided on since the last call."""
    db = session.db
    last = await _MEASURED.get(db)
    if not await report_data.any_after(db, last, *_MEASURED_TYPES):
        return
    new_events = [event for event in await events.after(db, last) if event.type in _MEASURED_TYPES]
    # Git is read first, so that no other process waits for it behind the transaction.
    found = await work.get(session, {event.data["item"] for event in new_events})
    cases = {name: await work.case(session, each) for name, each in found.items()}
    leads = {name: await lead_persona.lead_for(session, case) for name, case in cases.items()}
    closed = {event.data["item"] for event in new_events if event.data.get("to") == Stage.DONE}
    signals = {name: diff_signals(cases[name]) for name in closed & cases.keys()}
    async with db.transaction():
        last = await _MEASURED.get(db)
        for event in (event for event in new_events if event.id > last):
            if (name := event.data["item"]) not in cases:
                continue
            if event.type is EventType.WALK_DECIDED:
                await task_runs.set_led(db, event.data["walk"], name, leads[name].persona)
            elif cases[name].item.tracked:
                await _moved(session, event, cases[name], leads[name], signals.get(name))
        await _MEASURED.set(db, max(last, new_events[-1].id))


async def _moved(
    session: Session, event: Event, case: Case, lead: Lead, signals: tuple[str, ...] | None
) -> None:
    db, item, at, stage = session.db, case.item, event.at, event.data["to"]
    last = await task_runs.last(db, WALK_SESSION, item.id)
    if last and last.ended_at is not None and event.data["from"] == Stage.DONE:
        await task_runs.save(db, replace(last, reopened=True, touched_at=at))
    running = last if last and last.open else None
    title = task_summary(item.title)
    new = TaskRun(WALK_SESSION, title, item.type, lead.persona, lead.manual, None, at, item.id)
    if stage == Stage.UNDERWAY:
        await task_runs.save(db, running or replace(new, started_at=at))
    elif stage == Stage.DONE and not item.status.startswith("cancel"):
        task_run = running or new
        # A close made in the tracker may be seen days later.
        ended = item.closed_at if (task_run.started_at or 0) < item.closed_at < at else at
        await task_runs.save(db, replace(task_run, ended_at=ended, touched_at=at, signals=signals))
    elif running:
        await task_runs.save(db, replace(running, dropped=True, touched_at=at))


async def rate_walk(session: Session, walk_id: int, rating: int) -> None:
    """Rating a walk again replaces its rating."""
    session.must_be_writable()
    if not 1 <= rating <= 5:
        raise UsageError(f"a rating is a number from 1 to 5, not {rating}")
    async with session.db.transaction():
        if walk_id not in await walks.ids(session.db):
            raise GembaError(f"there is no walk {walk_id}")
        await session.log(EventType.WALK_RATED, walk=walk_id, rating=rating)
