"""Changes of phase, mode, roster and record, and starting or closing an item."""

from collections.abc import Sequence

from msgspec.structs import replace

from gembawalk.config import record as record_file
from gembawalk.core.backlog import inbox, work
from gembawalk.core.changes.gatekeeper import Change, submit
from gembawalk.core.finished import queue, sorting
from gembawalk.core.gates import judging, phases, record, roster
from gembawalk.core.gates.describing import describe
from gembawalk.core.session import Session
from gembawalk.core.writes import outbox
from gembawalk.domain.base.errors import GembaError, UsageError, choice
from gembawalk.domain.base.events import EventType
from gembawalk.domain.gates.rule import Transition, item_transition
from gembawalk.domain.walk.outcome import Answer, Outcome
from gembawalk.domain.work.actions import Action, Kind, bounded
from gembawalk.domain.work.auth import names_auth
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.items import Stage
from gembawalk.domain.work.paths import RECORD_FILE
from gembawalk.domain.work.phases import ASKS, Mode, Phase, entered
from gembawalk.store import values

_ALWAYS = tuple(Mode)


def _phase_confirmed_in(session: Session) -> Sequence[Mode]:
    return _ALWAYS if session.caller.always_confirms else (Mode.MANAGED, Mode.SUPERVISED)


def _no_change(action: object, summary: str) -> Change:
    async def commit() -> None:
        """There is nothing to do, since what was asked for is already so."""

    return Change(action, [summary], commit, confirmed_in=())


async def _unaccepted(session: Session, target: Phase) -> list[str]:
    """On the way to shipping, say how much finished work nobody has accepted."""
    ships = Phase.SHIPPING in entered(await session.phase(), target)
    return [text] if ships and (text := await queue.unaccepted(session)) else []


async def set_phase(session: Session, name: str, answer: Answer) -> Outcome:
    target = Phase(choice("phase", name, Phase))

    async def plan() -> Change:
        if (current := await session.phase()) is target:
            return _no_change(("phase", target), f"The phase is already {target}")
        if Phase.SHIPPING in entered(current, target):
            await sorting.catch_up(session)
        return Change(
            ("phase", target),
            [f"Move the project from {current} to {target}", *await _unaccepted(session, target)],
            lambda: phases.enter(session, target),
            _phase_confirmed_in(session),
            transitions=[(Transition("phase", target), None)],
        )

    return await submit(session, answer, plan)


async def preview_phase(session: Session, target: Phase) -> Outcome:
    """Say what moving there would meet, by rules and earlier results. Nothing is run or filed."""
    judged = await judging.judge(session, Transition("phase", target), judging.Effort.STORED)
    return await describe(session, await _unaccepted(session, target), judged)


async def set_mode(session: Session, name: str, answer: Answer) -> Outcome:
    target = Mode(choice("mode", name, Mode))

    async def plan() -> Change:
        if (current := await session.mode()) is target:
            return _no_change(("mode", target), f"The mode is already {target}")

        async def commit() -> None:
            await values.MODE.set(session.db, target)
            await session.log(EventType.MODE_CHANGED, **{"from": current, "to": target})

        summary = f"Change the mode from {current} to {target}, which {ASKS[target]}"
        return Change(("mode", target), [summary], commit, _ALWAYS)

    return await submit(session, answer, plan)


async def accept_roster(session: Session, answer: Answer) -> Outcome:
    """Let a change to the persona files weaken a gate."""

    async def plan() -> Change:
        if broken := session.roster.broken:
            raise GembaError(f"mend the broken persona file first. {broken[0]}")
        losses, personas = await roster.unconfirmed(session), session.roster.personas
        if not losses:
            return _no_change("roster", "No change to the roster waits for confirmation")

        async def commit() -> None:
            await roster.accept(session, personas)
            await session.log(EventType.ROSTER_ACCEPTED, weakens=losses)
            await inbox.resolve(session, roster.ESCALATION, "confirmed")

        return Change("roster", [f"Accept that {loss}" for loss in losses], commit, _ALWAYS, losses)

    return await submit(session, answer, plan)


async def take_record(session: Session, answer: Answer) -> Outcome:
    """Take over what a teammate shared."""

    async def plan() -> Change:
        if not (stamp := record_file.stamp(session.workspace)):
            raise GembaError(f"there is no {RECORD_FILE}; `gembawalk share` writes it")
        theirs = record_file.read(session.workspace)
        parts = await record.describe(session, await record.missing_here(session, theirs))
        summary = [f"Take over {part}" for part in parts] or ["The record has nothing new"]
        return Change("record", summary, lambda: record.take(session, theirs), _ALWAYS, stamp)

    return await submit(session, answer, plan)


async def start_item(session: Session, item: str, answer: Answer) -> Outcome:
    return await _move(session, Action(Kind.STATUS, item, "in_progress"), answer)


async def close_item(session: Session, item: str, answer: Answer, reason: str = "") -> Outcome:
    return await _move(session, Action(Kind.CLOSE, item, bounded(reason, "the reason")), answer)


async def retry(session: Session, transition: Transition, answer: Answer) -> Outcome:
    """Ask again for a transition that was held."""
    if transition.kind == "phase":
        return await set_phase(session, transition.subject, answer)
    move = start_item if transition.kind == "start" else close_item
    return await move(session, transition.subject, answer)


async def _move(session: Session, typed: Action, answer: Answer) -> Outcome:
    async def plan() -> Change:
        item = (await work.find_tracked(session, typed.item)).item
        action = replace(typed, item=item.id)
        if item.stage is action.stage:
            return _no_change((action,), f"{item.id} is already {item.status}")
        return await for_actions(session, [action])

    return await submit(session, answer, plan)


async def for_actions(session: Session, actions: Sequence[Action]) -> Change:
    """Plan the change that carries out `actions`, with every gate that they have to pass."""
    transitions: dict[Transition, Case | None] = {}
    stages: dict[str, Stage] = {}
    summary, versions, items = [], [], {}
    labelled_auth = {a.item for a in actions if a.kind is Kind.LABEL and names_auth(a.value)}
    new_parents = {a.item: a.value for a in actions if a.kind is Kind.PARENT and a.value}
    for child, parent in new_parents.items():
        labelled_auth |= {child} if await work.is_auth(session, parent) else set()
    for action in actions:
        summary.append(outbox.preview(session, action, await outbox.subject(session, action)))
        if action.kind is Kind.PHASE:
            if action.value != await session.phase():
                transitions[Transition("phase", action.value)] = None
        elif action.kind is not Kind.ANSWER:
            found = await work.find(session, action.item)
            versions.append(found.version)
            items[action.item] = found.item
            before = stages.get(action.item, found.item.stage)
            stages[action.item] = action.stage or before
            if action.stage is Stage.UNDERWAY and (before is Stage.DONE or found.relations.blocked):
                status = "blocked" if found.item.live else found.item.status
                summary.append(f"{action.item} is {status} now")
            if transition := item_transition(action.item, before, action.stage):
                case = await work.case(session, found)
                auth = case.auth or action.item in labelled_auth
                transitions[transition] = replace(case, auth=auth)
    moves = [action.item for action in actions if action.stage]
    if len(moves) > len(set(moves)):
        raise UsageError("a decision can give an item only one new status")
    moves_phase = any(action.kind is Kind.PHASE for action in actions)
    if moves_phase and len(actions) > 1:
        raise UsageError("a change of phase has to be the only action of its decision")
    waivers = outbox.waivers(session, actions, items)
    writes = any(action.kind is not Kind.ANSWER for action in actions)
    return Change(
        tuple(actions),
        [*summary, *waivers.values()],
        lambda: outbox.enqueue(session, actions, None, waivers),
        _phase_confirmed_in(session) if moves_phase else (Mode.MANAGED,) if writes else (),
        versions,
        list(transitions.items()),
        waivers,
    )
