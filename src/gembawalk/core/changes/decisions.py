"""Decide on an item of the walk, and take a decision back."""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from gembawalk.core.backlog import waiting, work
from gembawalk.core.changes import accepting, item_links, transitions
from gembawalk.core.changes.gatekeeper import Change, in_parts, submit
from gembawalk.core.evidence import links
from gembawalk.core.finished import contents
from gembawalk.core.models import consent
from gembawalk.core.reader import comments
from gembawalk.core.session import Session
from gembawalk.core.walk import walks as walking
from gembawalk.core.writes import outbox, retry
from gembawalk.domain.base.errors import GembaError, UsageError
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.text import capital, count
from gembawalk.domain.finished import feedback
from gembawalk.domain.finished.queue import LISTED_GROUPS, NOT_CLOSED_YET, Seen
from gembawalk.domain.walk.last_seen import of_case
from gembawalk.domain.walk.outcome import Answer, Outcome
from gembawalk.domain.walk.walk import Choice, Decision, Verb, Write
from gembawalk.domain.work.actions import Action
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.items import Item, Stage, Work
from gembawalk.store import last_seen, walks
from gembawalk.store.review import finished


async def decide(
    session: Session,
    choice: Choice,
    answer: Answer,
    seen: str | None = None,
    seen_commits: Collection[str] | None = None,
) -> Outcome:
    """`seen` is the version of the item that the operator looked at, with its `seen_commits`."""
    if choice.accepts or choice.sends_back:
        session.must_be_the_operator("accept work or send it back")

    if choice.item in LISTED_GROUPS and choice.accepts:
        return await _accept_group(session, choice, seen)

    if choice.verb is Verb.HANDOFF and not await consent.usable(session):
        session.must_be_writable()
        return Outcome("done", (f"No model is on to take {choice.item}, so it stays undecided",))

    async def plan() -> Change:
        found = await work.find(session, choice.item)
        if choice.sends_back:
            feedback.actions(found.item, choice.note, choice.comments)  # it may have moved on
        if (choice.actions or choice.accepts) and seen not in (None, found.version):
            raise GembaError(f"{choice.item} has changed since it was shown; look again")
        await _still_undecided(session, choice)
        case = await work.case(session, found)
        await comments.checked(session, case, choice.comments)
        judges = choice.accepts or choice.sends_back
        now = await contents.of_case(session, case)
        shown = contents.as_shown(now, case, seen_commits)
        if choice.accepts and shown != now:
            raise GembaError(f"{choice.item} has gained a commit since it was shown; look again")

        async def commit() -> Sequence[Write]:
            await _still_undecided(session, choice)
            walk = await walking.begin(session)
            if not judges:  # work that is decided on from a list takes no place on the agenda
                await walking.include(session, choice.item)
            if choice.is_review:
                await comments.mark_sent(session, case, choice.comments)
            if judges:
                kind = EventType.ITEM_ACCEPTED if choice.accepts else EventType.ITEM_SENT_BACK
                await session.log(kind, walk=walk.id, item=choice.item, note=choice.note)
            return await record(session, walk.id, chosen, found, case, change.waivers, shown, seen)

        chosen = replace(choice, actions=tuple(await item_links.checked(session, choice.actions)))
        change = await transitions.for_actions(session, chosen.actions)
        summary = [f"{capital(str(choice))}: {choice.item}", *change.summary]
        return replace(change, action=choice, summary=summary, commit=commit)

    return await submit(session, answer, plan, syncs=bool(choice.actions))


async def record(
    session: Session,
    walk: int,
    choice: Choice,
    found: Work,
    case: Case | None,
    waivers: Mapping[Action, str],
    shown: Seen | None = None,
    version: str | None = None,
) -> Sequence[Write]:
    """Store a decision and queue its actions. `shown` is the work as the operator saw it."""
    db, name = session.db, choice.item
    decision = Decision(0, walk, choice, found.item.title, session.now(), session.caller.actor)
    number = await walks.add_decision(db, decision, version or found.version)
    if case:
        await last_seen.save(db, name, of_case(case))
        await links.keep_inferred(session, case)
    await _keep_what_was_seen(session, number, choice, found.item, shown)
    await session.log(
        EventType.WALK_DECIDED,
        walk=walk,
        item=name,
        decision=str(choice),
        note=choice.note,
        actions=[action.describe() for action in choice.actions],
    )
    return await outbox.enqueue(session, choice.actions, number, waivers)


async def _keep_what_was_seen(
    session: Session,
    decision: int,
    choice: Choice,
    item: Item,
    shown: Seen | None,
) -> None:
    """Finished work that is judged, closed or put off comes back once it is more than this."""
    db, judges = session.db, choice.accepts or choice.sends_back
    closes = any(action.item == item.id and action.stage is Stage.DONE for action in choice.actions)
    if group := LISTED_GROUPS.get(item.id):
        members = await waiting.listed(session, group)
        await finished.add_put_off(db, decision, {each.id: each.seen for each in members})
    elif (item.finished or closes) and not session.caller.is_agent:
        seen = shown or (await contents.outlines(session, [item]))[item.id]
        if judges or closes:
            seen = seen if item.finished else replace(seen, closed_at=NOT_CLOSED_YET)
            await finished.add(db, decision, decision, seen, sent_back=choice.sends_back)
        else:
            await finished.add_put_off(db, decision, {item.id: seen})


async def _accept_group(session: Session, choice: Choice, seen: str | None) -> Outcome:
    if choice.actions:
        raise UsageError("a group can only be accepted; decide on one of its items instead")
    if seen not in (None, (await work.find(session, choice.item)).version):
        raise GembaError("that group has changed since it was shown; look again")
    shown = await accepting.in_list(session, LISTED_GROUPS[choice.item])
    names = await accepting.accept(session, shown)
    return Outcome("done", (f"Accepted {count(len(names), 'item')}",))


async def _still_undecided(session: Session, choice: Choice) -> None:
    """Finished work can be sent back after it was accepted, and judged again once it returns."""
    walk, item = await walking.current(session), choice.item
    if walk is None or (decision := walk.settled.get(item)) is None:
        return
    last = decision.choice
    if choice.sends_back or choice.accepts:
        repeats = (last.accepts, last.sends_back) == (choice.accepts, choice.sends_back)
        if not repeats or item in await waiting.groups(session):
            return
    raise GembaError(f"{item} is already {last} on this walk; undo that first")


async def _to_undo(session: Session, item: str | None) -> list[Decision]:
    """Return the last decision, and with no item named the rest of its batch, the latest first."""
    walk = await walking.current(session)
    standing = [d for d in (walk.standing if walk else ()) if item in (None, d.choice.item)]
    if not standing:
        on_item = f" on {item}" if item else ""
        raise GembaError(f"there is no decision{on_item} to undo on this walk")
    return walk.last_batch if walk and item is None else standing[-1:]


async def undo(session: Session, answer: Answer, item: str | None = None) -> Outcome:
    """Take back the walk's last decision, or the last on `item`. Its inverse passes the gates too.

    What was decided with one key is taken back together, unless `item` names one piece of it.
    """

    async def plan() -> Change:
        made = await _to_undo(session, item)
        with_list = item is None or item in LISTED_GROUPS
        parts = {d.choice.item: await _undoing(session, d, with_list=with_list) for d in made}
        return in_parts(parts) if made[1:] else parts[made[0].choice.item]

    return await submit(session, answer, plan)


async def _undoing(session: Session, decision: Decision, *, with_list: bool) -> Change:
    db, name = session.db, decision.choice.item
    together = await finished.taken_with(db, decision.id) if with_list else {decision.id}
    touched = await work.get(session, decision.touched)
    inverse, not_undone = decision.plan_undo(touched, await session.phase())

    async def commit() -> Sequence[Write]:
        standing = [each for each in await walks.decisions_on(db, name) if not each.undone]
        if standing[-1:] != [decision] or await walks.open_id(db) != decision.walk:
            raise GembaError(f"the decision on {name} changed meanwhile; look again")
        for number in together:
            await walks.mark_undone(db, number)
        if decision.choice.is_review:
            await comments.unmark_sent(session, name)
        for write in decision.outstanding:
            await retry.drop(session, write.id)
        await session.log(
            EventType.WALK_UNDONE, walk=decision.walk, item=name, decision=str(decision.choice)
        )
        return await outbox.enqueue(session, inverse, decision.id, change.waivers)

    change = await transitions.for_actions(session, inverse)
    what = f"{name} was" if len(together) == 1 else "a list was"
    summary = [f"Undo: {what} {decision.choice}", *change.summary, *not_undone]
    return replace(change, action=("undo", decision.id), summary=summary, commit=commit)
