"""File an item, record a review of one, or say that one is not auth work."""

from collections.abc import Collection, Sequence

from gembawalk.core.backlog import inbox, work
from gembawalk.core.evidence import evidence, links, secret_status
from gembawalk.core.gates import roster, violations
from gembawalk.core.session import Session
from gembawalk.core.sources import sources
from gembawalk.core.sync.sync import sync
from gembawalk.core.writes import outbox
from gembawalk.domain.base.errors import GembaError, choice, required
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.text import one_line
from gembawalk.domain.notes.note import Note
from gembawalk.domain.work.actions import bounded, parse_label, parse_priority, parse_title
from gembawalk.domain.work.auth import auth_label
from gembawalk.domain.work.case import Review
from gembawalk.domain.work.items import BUILTIN, Item, Work
from gembawalk.store import gates, item_stages


async def add(
    session: Session,
    title: str,
    *,
    kind: str = "task",
    priority: str = "2",
    labels: Sequence[str] = (),
    parent: str | None = None,
    description: str = "",
    into: str | None = None,
) -> tuple[str, list[Note]]:
    """Return the new item's id, and the notes offered on it if it is an epic."""
    title, level = parse_title(title), parse_priority(priority)
    names = [parse_label(part) for label in labels for part in label.split(",")]
    session.must_be_writable()
    await sync(session)
    above = (await work.find_tracked(session, parent)).item if parent else None
    draft = Item(
        id="",
        title=title,
        source="",
        type=bounded(required(one_line(kind), "the type"), "the type", 64).lower(),
        priority=level,
        labels=tuple(dict.fromkeys(names)),
        description=bounded(description, "the description", 2_000_000),
        parents=(above.id,) if above else (),
    )
    usual = outbox.usual_tracker(session)
    if above and above.source != usual:
        usual = BUILTIN  # it alone can hold a child of another tracker's item
    where = usual if into is None else choice("tracker", into, sources.registry(session).names)
    if above and where not in (BUILTIN, above.source):
        raise GembaError(f"{above.id} is not in {where}, so it cannot be a parent there")
    if where not in sources.known(session):
        raise GembaError(f"this workspace has no {where} tracker")
    if isinstance(tracker := outbox.tracker(session, where), str):
        raise GembaError(f"{where} cannot be written to: {tracker}")
    name = await tracker.create(draft)
    await session.log(EventType.ITEM_ADDED, item=name, title=title, tracker=where)
    return name, await sync(session, max_age=0)


async def review(
    session: Session,
    item: str,
    persona: str,
    note: str,
    *,
    rotated: bool = False,
    seen: str | None = None,
    shown: Collection[str] | None = None,
) -> Review:
    """Record a review of the diff as it is now.

    `rotated` also clears those of its secrets that the operator has been shown. A front end that
    knows just which those were gives their fingerprints as `shown`.
    """
    session.must_be_the_operator("record a review")
    note = bounded(required(note, "a review's note"), "the note").strip()
    session.must_be_writable()
    reviewer = session.roster.get(persona)
    if reviewer.id not in [each.id for each in await roster.gatekeepers(session) if each.purview]:
        cause = f"{reviewer.role} has no purview, so a review for it would count for nothing"
        raise GembaError(cause)
    if rotated and reviewer.id not in (checkers := await secret_status.checkers(session)):
        instead = f"; record the rotation for {checkers[0]}" if checkers else ""
        raise GembaError(f"{reviewer.role} does not check for secrets{instead}")
    await sync(session)
    case = await work.case(session, await work.find_tracked(session, item))
    case = await work.with_net_change(session, case)
    name, evidence = case.item.id, case.evidence
    if seen not in (None, evidence.version):
        raise GembaError(f"the diff of {name} has changed since it was shown; look again")
    covered = await secret_status.shown(session) if shown is None else shown
    found = sorted(each.fingerprint for each in case.scan.secrets)
    secrets = tuple(each for each in found if rotated and each in covered)
    actor, now = session.caller.actor, session.now()
    made = Review(name, reviewer.id, note, actor, now, case.fingerprints[0], secrets)
    async with session.db.transaction():
        await gates.add_review(session.db, made)
        await links.keep_inferred(session, case)
        await session.log(
            EventType.PURVIEW_REVIEWED,
            item=name,
            persona=reviewer.id,
            note=note,
            rotated=len(secrets),
        )
        for bypass, held in (await violations.open_bypasses(session)).items():
            about = held.items if held.shared_change else (held.item,)
            if name in about and held.persona == reviewer.id:
                await inbox.resolve(session, bypass, f"reviewed: {note}")
        await violations.clear_settled_bypasses(session)
    await violations.release(session)
    return made


async def not_auth(
    session: Session, item: str, justification: str, *, children: bool = False
) -> list[str]:
    """Return the items that no longer count as auth work.

    `children` adds all below it that are auth work only because it is.
    """
    session.must_be_writable()
    why = bounded(required(justification, "the justification"), "the justification").strip()
    await sync(session)
    name = (found := await work.find_tracked(session, item)).item.id
    heirs = await _heirs(session, found) if children else []
    async with session.db.transaction():
        marks = await item_stages.auth_marks(session.db, [name, *heirs])
        names = [] if marks.get(name) else [name]
        names += [each for each in heirs if marks.get(each, "") is None]
        if not names:
            raise GembaError(f"{name} is already marked as not auth work")
        await item_stages.set_auth(session.db, dict.fromkeys(names, why))
        for each in names:
            await session.log(EventType.ITEM_NOT_AUTH, item=each, justification=why)
    await violations.release(session)
    return names


async def _heirs(session: Session, top: Work) -> list[str]:
    """Leave out an item that has an auth label or an auth parent elsewhere, and all below it."""
    below = {each.item.id: each.item for each in await evidence.descendants(session, top)}
    outside = {name for each in below.values() for name in each.parents} - {top.item.id, *below}
    marks = await item_stages.auth_marks(session.db, outside)
    kept = {name for name, cleared in marks.items() if cleared is None}
    while more := {
        name
        for name, each in below.items()
        if name not in kept and (auth_label(each.labels) or kept.intersection(each.parents))
    }:
        kept |= more
    return [name for name in below if name not in kept]
