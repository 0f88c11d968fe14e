"""Build the agenda from the index, the inbox and earlier decisions."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, islice
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.core.backlog import branches, inbox, waiting, work
from gembawalk.core.evidence import links
from gembawalk.core.finished import sorting
from gembawalk.core.session import Session
from gembawalk.core.walk import triage
from gembawalk.domain.base.dates import day
from gembawalk.domain.base.text import count, listing
from gembawalk.domain.finished.queue import LISTED_GROUPS, UNSORTED, Group
from gembawalk.domain.signals.backlog import STALE_AFTER
from gembawalk.domain.walk.agenda import (
    FIRST_LOOK_BACK,
    SAVED_PLACES,
    SMALL_PROJECT,
    Claim,
    Entry,
    Rank,
    Reason,
    choose_entries,
    explain,
    finished_entries,
    with_unsorted,
)
from gembawalk.domain.walk.branches import STALE_BRANCHES
from gembawalk.domain.walk.escalations import URGENCIES, Escalation, EscalationKind
from gembawalk.domain.walk.walk import Walk, WriteState
from gembawalk.store import walks, writes
from gembawalk.store.walks import ANY_VERSION, LastDecision
from gembawalk.trackers.git.repository import COMMIT

_Worded = tuple[Claim, str]


class Agenda(Struct, frozen=True):
    entries: list[Entry]
    more: int
    """How many live items that have not been decided on are left out."""
    warnings: Sequence[str] = ()


async def build(
    session: Session,
    *,
    everything: bool = False,
    at_once: bool = False,
    open_walk: Walk | None = None,
    refill: bool = False,
) -> Agenda:
    """Build it from the index as it stands. Call `sync` first to have the latest.

    With `at_once`, it goes by the proposals and saved queries as they were last worked out. What was
    filed during `open_walk` always has a place. A `refill` has only what is not on that walk yet.
    """
    db, index, now = session.db, await session.index(), session.now()
    since = await walks.last_began_at(db) or now - FIRST_LOOK_BACK
    decided, walk = await walks.last_decisions(db), await walks.open_id(db)
    triaged = await (triage.kept(session) if at_once else triage.latest(session, len(decided)))
    on_walk = {entry.id for entry in open_walk.entries} if open_walk else set()
    shown, size = on_walk if refill else set(), session.settings.agenda_size
    claims = await index.claims(now, since, len(decided) + len(on_walk) + size)
    claims += [
        Claim(item, Reason.PROPOSAL, Rank(number))
        for number, (item, text) in enumerate(triaged.reasons.items())
        if text
    ]
    if old_branches := await branches.stale(session):
        claims.append(Claim(old_branches.id, Reason.BRANCH))
    candidates = {*(claim.item for claim in claims), *chain(*triaged.saved.values())}
    away = await _unchanged(session, {item: decided[item] for item in candidates & decided.keys()})
    stale = {claim.item: now - STALE_AFTER for claim in claims if claim.reason == Reason.STALE}
    moving = await _committed_since(session, stale)

    today = day(now)
    due = [item for item, last in decided.items() if "" < last.until <= today]
    lists = (*LISTED_GROUPS, UNSORTED.id)
    due = [item for item in due if item not in lists and not item.startswith(COMMIT)]
    claims = [
        claim
        for claim in claims
        if (claim.item not in away or claim.item in due)
        and not (claim.reason == Reason.STALE and claim.item in moving)
    ]
    own = [
        *_escalated(session, await _unattended(session, decided, walk, today)),
        *await _unapplied(session, decided, walk, today),
        *(
            (Claim(item, Reason.DUE, Rank(-1)), f"deferred until {decided[item].until}")
            for item in due
        ),
    ]
    topics = [topic for topic in await walks.topics(db) if topic.id not in decided]
    claims += [Claim(topic.id, Reason.TOPIC, Rank(time=topic.created_at)) for topic in topics]
    if own:
        # Something that was closed or deleted in the meantime is not worth coming back to.
        alive = await work.get(session, {claim.item for claim, _ in own})
        own = [
            (claim, text)
            for claim, text in own
            if claim.item in alive and (claim.reason != Reason.DUE or alive[claim.item].item.live)
        ]
    wording: dict[str, dict[int, str]] = defaultdict(dict)
    for item, text in triaged.reasons.items():
        wording[item][Reason.PROPOSAL] = text
    for claim, text in reversed(own):
        wording[claim.item][claim.reason] = text

    claims = [claim for claim in (*claims, *(claim for claim, _ in own)) if claim.item not in shown]
    began = open_walk.news_from if open_walk else inf
    chosen = choose_entries(
        claims,
        None if everything else size,
        triaged.reasons.keys(),
        [claim.item for claim in claims if claim.reason == Reason.NEW and claim.rank.time > began],
        only_to_decide=triaged.ever > SMALL_PROJECT and not (everything or refill),
    )
    section_of: dict[str, str] = {}
    for name, matches in triaged.saved.items():
        free = (m for m in matches if m not in chosen and m not in away and m not in shown)
        for item in list(islice(free, None if everything else SAVED_PLACES)):
            chosen[item], section_of[item] = [Reason.SAVED], name
            wording[item][Reason.SAVED] = f"matches {name}"
    if everything:
        rest = [item for item in await index.live_ids() if item not in chosen]
        away = await _unchanged(session, {item: decided[item] for item in rest if item in decided})
        chosen |= {item: [Reason.NEXT] for item in rest if item not in away}
    more = await left_out(session, {*chosen, *shown})
    works = await work.get(session, chosen)
    entries = [
        replace(explain(works[item], reasons, now, wording[item]), saved=section_of.get(item, ""))
        for item, reasons in chosen.items()
        if item in works
    ]
    listed = {entry.id for entry in entries}
    finished = await _finished(session, await _put_off(session, decided, walk, today))
    entries += [each for each in finished if each.id not in listed]
    return Agenda(sorted(entries, key=lambda entry: entry.kind.section), more, triaged.warnings)


async def left_out(session: Session, shown: Collection[str]) -> int:
    """Count the live items that are neither `shown` nor decided on."""
    accounted_for = {*shown, *await walks.last_decisions(session.db)}
    live = (await triage.kept(session)).live
    return max(0, live - await (await session.index()).live_count(accounted_for))


async def latest(session: Session, *, everything: bool = False) -> Agenda:
    """As `build`, once what has been finished is sorted. If that would take long, an entry says so."""
    unsorted = await sorting.catch_up_unless_long(session)
    built = await build(session, everything=everything)
    return replace(built, entries=with_unsorted(built.entries, unsorted)) if unsorted else built


async def not_put_off(session: Session) -> dict[str, Group]:
    """The group of each piece of finished work that waits, less what the operator has put off."""
    db = session.db
    decided, walk = await walks.last_decisions(db), await walks.open_id(db)
    put_off = await _put_off(session, decided, walk, day(session.now()))
    groups = await waiting.groups(session)
    return {name: group for name, group in groups.items() if name not in put_off}


async def _put_off(
    session: Session, decided: Mapping[str, LastDecision], walk: int | None, today: str
) -> set[str]:
    """What was put off stays away for this walk, or until its date, unless it changes."""
    in_force = [last for last in decided.values() if last.until > today or last.walk == walk]
    return await waiting.put_off(session, [last.decision for last in in_force])


async def _finished(session: Session, put_off: set[str]) -> Iterator[Entry]:
    """Finished work has no cap."""
    groups = {
        name: group
        for name, group in (await waiting.groups(session)).items()
        if name not in put_off
    }
    looks = await waiting.get(session, [name for name in groups if groups[name] is Group.LOOK])
    sizes = Counter(groups.values())
    return finished_entries(looks, {g: n for g, n in sizes.items() if g.entry_id not in put_off})


async def _unchanged(session: Session, decided: Mapping[str, LastDecision]) -> set[str]:
    """The decided items that have neither changed in the tracker nor gained a commit since."""
    versions = await (await session.index()).versions(decided)
    for name, found in (await work.get(session, decided.keys() & {STALE_BRANCHES})).items():
        versions[name] = found.version
    same = {
        item: last.at
        for item, last in decided.items()
        if last.version in (versions.get(item), ANY_VERSION)
    }
    return same.keys() - await _committed_since(session, same)


async def _committed_since(session: Session, times: Mapping[str, float]) -> set[str]:
    """The items that have a commit newer than their time in `times`, bookkeeping aside."""
    latest = await links.last_worked_on(session, times)
    return {item for item, at in latest.items() if at > times[item]}


async def _unattended(
    session: Session, decided: Mapping[str, LastDecision], walk: int | None, today: str
) -> list[Escalation]:
    """An open escalation shows on every walk; only a question can be deferred past one."""
    found, this_walk = [], None
    for each in await inbox.listed(session):
        last = decided.get(each.entry_id)
        if not last or last.at < each.at:
            attended = False
        elif each.kind is not EscalationKind.QUESTION:
            attended = last.walk == walk
        elif last.walk != walk:
            attended = last.until > today
        else:
            this_walk = this_walk or await walks.get(session.db, walk)
            attended = any(
                made.choice.item == each.entry_id
                and made.at >= each.at
                and made.choice.deals_with(each)
                for made in (this_walk.standing if this_walk else ())
            )
        found += [] if attended else [each]
    return found


def _escalated(session: Session, escalations: Sequence[Escalation]) -> Iterator[_Worded]:
    roles = defaultdict(list)
    for each in escalations:
        roles[each.entry_id, each.kind].append(session.roster.role(each.by))
    for each in escalations:
        question = each.kind is EscalationKind.QUESTION
        rank, role = (
            Rank(-URGENCIES.index(each.urgency), time=each.at),
            session.roster.role(each.by),
        )
        if each.kind is EscalationKind.VIOLATION:
            holders = listing(list(dict.fromkeys(roles[each.entry_id, each.kind])), 2)
            yield Claim(each.entry_id, Reason.VIOLATION, rank), f"held by {holders}"
        elif each.kind is EscalationKind.BYPASS:
            moves = count(len(roles[each.entry_id, each.kind]), "move")
            yield Claim(each.entry_id, Reason.BYPASS, rank), f"{moves} bypassed {role}"
        else:
            urgency = "" if each.urgency == "normal" else f" ({each.urgency})"
            text = f"escalated by {each.by}{urgency}" if question else "waits for your confirmation"
            yield Claim(each.entry_id, Reason.ESCALATION, rank), text


async def _unapplied(
    session: Session, decided: Mapping[str, LastDecision], walk: int | None, today: str
) -> list[_Worded]:
    """Earlier walks' actions that failed, or that are pending and not yet acknowledged."""
    # A decision that was undone counts too, since its undo may be on its way to the tracker.
    current = await walks.get(session.db, walk)
    found, this_walk = [], {each.id for each in current.decisions} if current else set()
    outstanding = await writes.outstanding_by_decision(session.db)
    works = await work.get(session, {write.action.item for _, write in outstanding})
    for decision, write in outstanding:
        # Work that has been finished again since is there to be read, and not held.
        now = works.get(write.action.item)
        if decision in this_walk or (now and write.is_overtaken(now.item)):
            continue
        item, failed = write.action.item, write.state is WriteState.FAILED
        last = decided.get(item)
        acknowledged = last and last.decision != decision and last.at >= write.queued_at
        if not (last and last.walk == walk) and (
            failed or not (acknowledged or (last and last.until > today))
        ):
            text = "an action failed" if failed else "decided earlier, but not yet in the tracker"
            rank = Rank(-1 if failed else 0, time=write.queued_at)
            found.append((Claim(item, Reason.UNAPPLIED, rank), text))
    return found
