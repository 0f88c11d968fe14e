"""Decide on an item of the walk, and take a decision back."""

from collections.abc import Sequence

from msgspec.structs import replace

from gembawalk.core.backlog import links, work
from gembawalk.core.changes import transitions
from gembawalk.core.changes.gatekeeper import Change, submit
from gembawalk.core.session import Session
from gembawalk.core.walk import walks as walking
from gembawalk.core.writes import outbox, retry
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.text import capital
from gembawalk.domain.walk.last_seen import of_case
from gembawalk.domain.walk.outcome import Answer, Outcome
from gembawalk.domain.walk.walk import Choice, Decision, Write
from gembawalk.store import last_seen, walks


async def decide(
    session: Session, choice: Choice, answer: Answer, seen: str | None = None
) -> Outcome:
    """`seen` is the version of the item that the operator looked at."""

    async def plan() -> Change:
        found = await work.find(session, choice.item)
        if choice.actions and seen not in (None, found.version):
            raise GembaError(f"{choice.item} has changed since it was shown; look again")
        await _still_undecided(session, choice.item)
        case = await work.case(session, found)

        async def commit() -> Sequence[Write]:
            await _still_undecided(session, choice.item)
            await walking.begin(session)
            walk = await walking.include(session, choice.item)
            actor = session.caller.actor
            decision = Decision(0, walk.id, choice, found.item.title, session.now(), actor)
            number = await walks.add_decision(session.db, decision, seen or found.version)
            await last_seen.save(session.db, choice.item, of_case(case))
            await links.keep_inferred(session, case)
            await session.log(
                EventType.WALK_DECIDED,
                walk=walk.id,
                item=choice.item,
                decision=str(choice),
                note=choice.note,
                actions=[action.describe() for action in choice.actions],
            )
            return await outbox.enqueue(session, choice.actions, number)

        change = await transitions.for_actions(session, choice.actions)
        summary = [f"{capital(str(choice))}: {choice.item}", *change.summary]
        return replace(change, action=choice, summary=summary, commit=commit)

    return await submit(session, answer, plan, syncs=bool(choice.actions))


async def _still_undecided(session: Session, item: str) -> None:
    if (walk := await walking.current(session)) and (decision := walk.settled.get(item)):
        raise GembaError(f"{item} is already {decision.choice} on this walk; undo that first")


async def _to_undo(session: Session, item: str | None) -> Decision:
    walk = await walking.current(session)
    standing = [d for d in (walk.standing if walk else ()) if item in (None, d.choice.item)]
    if not standing:
        on_item = f" on {item}" if item else ""
        raise GembaError(f"there is no decision{on_item} to undo on this walk")
    return standing[-1]


async def undo(session: Session, answer: Answer, item: str | None = None) -> Outcome:
    """Take back the walk's last decision, or the last on `item`. Its inverse passes the gates too."""

    async def plan() -> Change:
        decision = await _to_undo(session, item)
        name = decision.choice.item
        touched = await work.get(session, decision.touched)
        inverse, not_undone = decision.plan_undo(touched, await session.phase())

        async def commit() -> Sequence[Write]:
            if await _to_undo(session, name) != decision:
                raise GembaError(f"the decision on {name} changed meanwhile; look again")
            await walks.mark_undone(session.db, decision.id)
            for write in decision.outstanding:
                await retry.drop(session, write.id)
            await session.log(
                EventType.WALK_UNDONE, walk=decision.walk, item=name, decision=str(decision.choice)
            )
            return await outbox.enqueue(session, inverse, decision.id)

        change = await transitions.for_actions(session, inverse)
        summary = [f"Undo: {name} was {decision.choice}", *change.summary, *not_undone]
        return replace(change, action=("undo", decision.id), summary=summary, commit=commit)

    return await submit(session, answer, plan)
