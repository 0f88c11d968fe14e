"""Share what the gates remember through a committed file, and take in a teammate's."""

from collections.abc import Collection

from msgspec.structs import replace

from gembawalk.config import record as record_file
from gembawalk.config.record import Record
from gembawalk.core.backlog import inbox
from gembawalk.core.gates import phases
from gembawalk.core.session import Session
from gembawalk.core.sources import in_use
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.text import count, listing
from gembawalk.domain.walk.escalations import Escalation, EscalationKind
from gembawalk.domain.work.items import BUILTIN, Item
from gembawalk.domain.work.paths import RECORD_FILE
from gembawalk.store import events, gates, item_stages, items, values
from gembawalk.store.review import kept_links

ESCALATION = "shared-record"


async def current(session: Session) -> Record:
    db = session.db
    marks = await item_stages.auth_marks(db)
    return Record(
        await session.phase(),
        trackers=await in_use.here(session),
        auth_work=[item for item, cleared in marks.items() if cleared is None],
        not_auth={item: cleared for item, cleared in marks.items() if cleared is not None},
        reviews=await gates.reviews(db),
        overrides=await gates.overrides(db),
        secrets=await gates.rulings(db),
        verdicts=await gates.verdict_objections(db),
        links=await kept_links.everything(db),
        items=await items.everything(db),
    )


def _keys(record: Record) -> set[object]:
    """Identify entries by subject and time. Their text may differ, since the file is redacted."""
    return {
        *((r.item, r.at) for r in record.reviews),
        *((o.violation, o.at) for o in record.overrides),
        *((each.id, each.at) for each in record.secrets),
        *((each.item, each.sha) for each in record.links),
    }


def _clashes(ours: Record, theirs: Record) -> list[str]:
    """List the ids that name different items, as when two clones have each filed a gw-1."""
    created = {item.id: item.created_at for item in ours.items}
    return [i.id for i in theirs.items if i.id in created and created[i.id] != i.created_at]


async def missing_here(session: Session, theirs: Record) -> Record:
    """Return the part of `theirs` that this workspace lacks."""
    ours = await current(session)
    known, filed = _keys(ours), {item.id: item for item in ours.items}
    clash = _clashes(ours, theirs)
    marked, ruled = {*ours.auth_work, *ours.not_auth}, {*ours.not_auth, *clash}

    def is_newer(item: Item) -> bool:
        """Only a later state of the same item replaces ours."""
        if (mine := filed.get(item.id)) is None:
            return True
        return mine.created_at == item.created_at and mine.updated_at < item.updated_at

    return Record(
        theirs.phase,
        auth_work=[item for item in theirs.auth_work if item not in marked],
        not_auth={item: why for item, why in theirs.not_auth.items() if item not in ruled},
        reviews=[r for r in theirs.reviews if (r.item, r.at) not in known and r.item not in clash],
        overrides=[o for o in theirs.overrides if (o.violation, o.at) not in known],
        secrets=[each for each in theirs.secrets if (each.id, each.at) not in known],
        verdicts={key: each for key, each in theirs.verdicts.items() if key not in ours.verdicts},
        links=[each for each in theirs.links if (each.item, each.sha) not in known],
        items=[item for item in theirs.items if item.source == BUILTIN and is_newer(item)],
    )


async def describe(session: Session, new: Record) -> list[str]:
    """List, for the operator, what taking `new` over would bring."""
    parts = [f"the phase {new.phase}"] if new.phase is not await session.phase() else []
    for entries, noun in (
        (new.reviews, "review"),
        (new.overrides, "override"),
        (new.secrets, "secret ruling"),
        (new.not_auth, "not-auth ruling"),
        (new.verdicts, "model objection"),
        (new.links, "commit link"),
        (new.items, "built-in item"),
    ):
        parts += [count(len(entries), noun)] if entries else []
    return parts


async def take(session: Session, theirs: Record) -> None:
    db = session.db
    async with db.transaction():
        new = await missing_here(session, theirs)
        await session.log(EventType.RECORD_TAKEN_OVER, brings=await describe(session, new))
        await item_stages.set_auth(db, dict.fromkeys(new.auth_work) | dict(new.not_auth))
        for review in new.reviews:
            await gates.add_review(db, review)
        for override in new.overrides:
            await gates.add_override(db, override)
        for ruling in new.secrets:
            await gates.add_ruling(db, ruling)
        for key, objection in new.verdicts.items():
            await gates.save_verdict(db, key, objection)
        await kept_links.save(db, new.links)
        for item in new.items:
            await items.save(db, item)
        await phases.enter(session, new.phase)
        await values.SEEN_RECORD.set(db, record_file.stamp(session.workspace))
        await inbox.resolve(session, ESCALATION, "taken over")


async def _trackers(session: Session, used_here: list[str], forget: Collection[str]) -> list[str]:
    """A tracker stays named though this clone cannot read it, until it is forgotten on purpose."""
    named = (await in_use.named_in_record(session)).trackers
    states = await (await session.index()).sources()
    for name in forget:
        if name not in named:
            raise GembaError(f"{RECORD_FILE} names no tracker '{name}'")
        if name in states and states[name].items:
            raise GembaError(f"{name} still has items here; switch it off or remove it first")
    await in_use.forget(session, forget)
    return sorted({*used_here, *named} - {*forget})


async def share(session: Session, forget: Collection[str] = ()) -> Record:
    """Write the record. What a teammate shared, and was not taken over, stays in the file.

    `forget` has the trackers that it is to name no longer.
    """
    session.must_be_writable()
    workspace, ours = session.workspace, await current(session)
    if record_file.stamp(workspace):
        new = await missing_here(session, theirs := record_file.read(workspace))
        if clash := _clashes(ours, theirs):
            raise GembaError(
                f"{RECORD_FILE} has another {listing(clash)}, filed in another clone, which sharing would "
                "replace. Delete the file to do that, or keep shared work in Beads or GitHub"
            )
        changed_phase = await events.latest(session.db, 1, EventType.PHASE_TRANSITIONED)
        if theirs.phase is not ours.phase and not changed_phase:
            raise GembaError(
                f"{RECORD_FILE} is in {theirs.phase}; take it over first: gembawalk share --take"
            )
        # A ruling that has been withdrawn here, by a new auth label, must not live on in the file.
        rulings = {item: why for item, why in new.not_auth.items() if item not in ours.auth_work}
        replaced = {item.id for item in new.items}
        ours = Record(
            ours.phase,
            auth_work=ours.auth_work + new.auth_work,
            not_auth=rulings | ours.not_auth,
            reviews=new.reviews + ours.reviews,
            overrides=new.overrides + ours.overrides,
            secrets=new.secrets + ours.secrets,
            verdicts=new.verdicts | ours.verdicts,
            links=new.links + ours.links,
            items=[item for item in ours.items if item.id not in replaced] + new.items,
        )
    ours = replace(ours, trackers=await _trackers(session, ours.trackers, forget))
    record_file.write(workspace, ours, session.known)
    async with session.db.transaction():
        await values.SEEN_RECORD.set(session.db, record_file.stamp(workspace))
        await session.log(EventType.RECORD_SHARED, phase=ours.phase, trackers=ours.trackers)
    return ours


async def offer(session: Session) -> None:
    """Raise a record that has arrived with the repository, once. It is never taken unasked."""
    stamp = record_file.stamp(session.workspace)
    if stamp == await values.SEEN_RECORD.get(session.db):
        return
    try:
        new = await missing_here(session, record_file.read(session.workspace)) if stamp else None
        parts = await describe(session, new) if new else []
        text = parts and f"{RECORD_FILE} has {listing(parts, 6)} that this workspace does not."
        fix = "Take it over with gembawalk share --take, or answer to leave it."
    except GembaError as error:
        text, fix = str(error), "Mend the file, or answer to leave it."
    async with session.db.transaction():
        await values.SEEN_RECORD.set(session.db, stamp)
        if text:
            kind, at = EscalationKind.RECORD, session.now()
            await inbox.file(session, Escalation(ESCALATION, kind, None, text, at, "record", fix))
        else:
            await inbox.resolve(session, ESCALATION, "it has nothing new")
