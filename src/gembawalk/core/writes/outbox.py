"""Preview actions and queue them. Each is stored here before `delivery` applies it."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from gembawalk.core.backlog import inbox, work
from gembawalk.core.gates import phases
from gembawalk.core.session import Session
from gembawalk.core.sources import sources
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import capital, listing
from gembawalk.domain.walk.walk import Write, WriteState
from gembawalk.domain.work.actions import OFF_TRACKER, Action, Kind, applied, basis
from gembawalk.domain.work.items import BUILTIN, WALK, Item, Stage, Work
from gembawalk.domain.work.phases import Phase
from gembawalk.store import writes
from gembawalk.trackers.guard import Broken
from gembawalk.trackers.tracker import Tracker


def tracker(session: Session, source: str) -> Tracker | str:
    """Return the tracker to write to, or why it cannot be written to now."""
    found, registry = sources.known(session).get(source), sources.registry(session)
    if isinstance(found, Tracker):
        return found.unwritable() or found
    if isinstance(found, Broken):
        return found.cause
    if source not in registry.names:
        return f"the {source} plug-in is no longer installed"
    return f"{registry.title(source)} is no longer in this workspace"


def usual_tracker(session: Session) -> str:
    """Return where new work goes unless a tracker is named. The built-in one is always there."""
    for name, found in sources.known(session).items():
        if isinstance(found, Tracker) and found.takes_new_items and not found.unwritable():
            return name
    return BUILTIN


def destination(session: Session, action: Action, item: Item | None) -> str:
    """The source that `action` on `item` is written to."""
    if item is None or action.kind in (Kind.PHASE, Kind.ANSWER):
        return WALK
    if item.tracked:
        return item.source
    if action.kind is not Kind.FOLLOW_UP:
        raise GembaError(f"{item.id} is not an item of work in a tracker")
    return usual_tracker(session)


def preview(session: Session, action: Action, item: Item | None, about: str = "") -> str:
    """Say exactly what will be written, and where, without any I/O."""
    source, words = destination(session, action, item), capital(action.describe(about))
    if source == WALK:
        return words
    found = sources.known(session).get(source)
    own_terms = ""
    if item and isinstance(found, Tracker) and action.kind is not Kind.FOLLOW_UP:
        own_terms = found.preview(action, item)
    title = sources.registry(session).title(source)
    if action.kind is Kind.COMMENT and "\n" in action.value:  # shown once, with its own lines
        return f"Comment on {'it' if action.item == about else action.item}, in {title}:\n{action.value}"
    body = f"\n{action.body}" if action.body else ""
    return f"{words}, in {title}" + (f": {own_terms}" if own_terms else "") + body


def why_it_waits(session: Session, actions: Iterable[Action], items: Mapping[str, Item]) -> str:
    """Warn, for a preview, if a tracker that the actions are for cannot be written to."""
    known = ((action, items.get(action.item)) for action in actions)
    for source in dict.fromkeys(destination(session, action, item) for action, item in known):
        if source != WALK and isinstance(why := tracker(session, source), str):
            return f"Nothing can be written now, so this will be pending: {why.rstrip('.')}."
    return ""


def why_some_fail(session: Session, action: Action, works: Sequence[Work]) -> str:
    """Warn, for a preview, of the items that their tracker will not close while they are blocked."""
    closing = {each.item.id for each in works} if action.stage is Stage.DONE else set()

    def is_refused(found: Work) -> bool:
        source = sources.known(session).get(found.item.source)
        waits = any(blocker.id not in closing for blocker in found.relations.blockers)
        return waits and isinstance(source, Tracker) and not source.closes_blocked_items

    if not closing or not (refused := [each.item.id for each in works if is_refused(each)]):
        return ""
    return f"The tracker will refuse to close what is still blocked: {listing(refused)}."


async def subject(session: Session, action: Action) -> Item | None:
    if action.kind in (Kind.PHASE, Kind.ANSWER):
        return None
    return (await work.find(session, action.item)).item


def waivers(
    session: Session, actions: Sequence[Action], items: Mapping[str, Item]
) -> dict[Action, str]:
    """Say, without any I/O, what forcing would waive for each action that a tracker may refuse."""
    found, changed = {}, dict[str, Item]()
    for action in actions:
        item = changed.get(action.item) or items.get(action.item)
        if item and action.kind not in OFF_TRACKER:
            source = sources.known(session).get(item.source)
            if isinstance(source, Tracker) and (waiver := source.waiver(action, item)):
                found[action] = waiver
            changed[item.id] = applied(item, action, session.caller.actor, session.now())
    return found


async def enqueue(
    session: Session,
    actions: Sequence[Action],
    decision: int | None,
    confirmed: Mapping[Action, str] = {},
) -> list[Write]:
    """Queue actions in the decision's transaction. One that needs no tracker is done at once.

    Only an action with one of the `confirmed` waivers is ever forced.
    """
    stored = []
    for action in actions:
        item = await subject(session, action)
        source = destination(session, action, item)
        write = Write(0, action.as_shown(item), source, WriteState.PENDING, queued_at=session.now())
        if action.kind is Kind.PHASE:
            back = Action(Kind.PHASE, action.item, await session.phase())
            await phases.enter(session, Phase(action.value))
            write = replace(write, state=WriteState.APPLIED, inverse=(back,))
        elif action.kind is Kind.ANSWER:
            await inbox.answer(session, action.item, action.value)
            write = replace(write, state=WriteState.APPLIED, inverse=(replace(action, value=""),))
        elif item:
            wait = tracker(session, source)
            write = replace(write, basis=basis(item), detail=wait if isinstance(wait, str) else "")
            write = replace(write, waiver=confirmed.get(action, ""))
        stored.append(await writes.add(session.db, write, decision))
    return stored


async def outstanding(session: Session) -> list[Write]:
    return await writes.outstanding(session.db)


async def latest(session: Session, write: Write) -> Write:
    return await writes.get(session.db, write.id) or write
