"""Look up work: a tracker's items, git's, and the walk's own topics and escalations."""

import asyncio
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from msgspec.structs import replace

from gembawalk.config import release_notes
from gembawalk.core.backlog import branches, coverage, inbox, waiting
from gembawalk.core.evidence import scanning, secret_status
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import shorten
from gembawalk.domain.evidence.ids import named_ids
from gembawalk.domain.evidence.withheld import with_templates_marked
from gembawalk.domain.walk.branches import STALE_BRANCHES
from gembawalk.domain.walk.escalations import Escalation, EscalationKind
from gembawalk.domain.work.case import Case, Project
from gembawalk.domain.work.evidence import Evidence
from gembawalk.domain.work.items import WALK, Item, Work
from gembawalk.domain.work.rule import Rule
from gembawalk.domain.work.secrets import Scan
from gembawalk.store import gates, item_stages, walks
from gembawalk.store.review import checklists, proofs
from gembawalk.trackers.git import releases
from gembawalk.trackers.git.commands import Git, printable
from gembawalk.trackers.git.repository import commit_items
from gembawalk.trackers.programs import ProgramError


def _item_for(session: Session, escalation: Escalation) -> Item:
    title = shorten(redact(escalation.text, session.known), 160)
    if escalation.kind is EscalationKind.BYPASS:
        title = f"Moved past {session.roster.role(escalation.by)} in the tracker"
    elif escalation.kind is EscalationKind.VIOLATION:
        title = "A change of phase is held"
    whole = "" if title == escalation.text else escalation.text
    return Item(
        escalation.entry_id,
        title,
        WALK,
        type="escalation",
        description=whole if escalation.kind is EscalationKind.QUESTION else "",
        created_at=escalation.at,
    )


async def get(session: Session, ids: Collection[str]) -> dict[str, Work]:
    """The items with these ids, leaving out any that does not exist."""
    found = await (index := await session.index()).get(ids)
    if missing := set(ids) - found.keys():
        raised = await inbox.listed(session, resolved_too=True)
        latest = {
            each.entry_id: each for each in sorted(raised, key=lambda each: (each.open, each.at))
        }
        own = [_item_for(session, each) for name, each in latest.items() if name in missing]
        own += await walks.topics(session.db)
        own += [
            *await commit_items(index.db, missing),
            *await waiting.group_items(session, missing),
        ]
        own += filter(None, [await branches.stale(session)] if STALE_BRANCHES in missing else [])
        found |= {item.id: Work(item) for item in own if item.id in missing}
    return found


async def find(session: Session, typed: str) -> Work:
    name = re.sub(r"^#(?=\d+$)", "gh-", typed.strip())
    name = await (await session.index()).spelling(name) or name
    if work := (await get(session, [name])).get(name):
        return work
    cause = (await coverage.of_trackers(session)).unreliable
    raise GembaError(
        f"there is no item '{typed}'" + (f", or it cannot be read: {cause}" if cause else "")
    )


async def find_tracked(session: Session, typed: str) -> Work:
    if not (work := await find(session, typed)).item.tracked:
        raise GembaError(f"{work.item.id} is not an item of work in a tracker")
    return work


async def case(session: Session, work: Work, *, infer: bool = True) -> Case:
    """Without `infer`, neither inferred links nor the scan for secrets are waited for."""
    return (await cases(session, [work], infer=infer))[0]


async def cases(
    session: Session, works: Sequence[Work], *, infer: bool = True, scan: bool = False
) -> list[Case]:
    """As `case`, with one scan for them all. With `scan`, that is waited for in any case."""
    from gembawalk.core.evidence import evidence

    gathered = await evidence.gather(session, works, infer=infer)
    targets = [await scanning.targets_of(session, each) for each in gathered]
    if infer or scan:
        await scanning.catch_up(session, targets)
    settled = await secret_status.settled(session) if any(targets) else {}
    return [
        await _case(session, work, found, await scanning.found_in(session, commits, settled))
        for work, found, commits in zip(works, gathered, targets, strict=True)
    ]


async def with_set_aside(session: Session, case: Case) -> Case:
    """Put back the commits that claim the item but seem not to be its work. A gate sees them all."""
    if not case.evidence.with_set_aside:
        return case
    from gembawalk.core.evidence import evidence

    work = Work(case.item, case.relations)
    [found] = await evidence.gather(session, [work], infer=False, whole=True)
    return replace(case, evidence=with_templates_marked(found))


async def scan(session: Session, pending: Sequence[Case]) -> None:
    """Scan the commits of cases that were made without waiting."""
    wanted = [await scanning.targets_of(session, each.evidence) for each in pending]
    await scanning.catch_up(session, wanted)


async def _case(session: Session, work: Work, found: Evidence, scanned: Scan) -> Case:
    item, index = work.item, await session.index()
    marks = await item_stages.auth_marks(session.db, [item.id])
    cleared = marks.get(item.id) is not None
    made = Case(
        item,
        session.now(),
        work.relations,
        with_templates_marked(found),
        tuple(await index.same_title(item)),
        tuple(await index.named(named_ids(item.prose[:100_000]) - {item.id.lower()})),
        auth=not cleared and (item.id in marks or bool(work.relations.auth_through)),
        not_auth=cleared,
        reviews=tuple(await gates.reviews(session.db, item.id)),
        scan=scanned,
        rules=session.roster.rules,
    )
    judged = await checklists.last(session.db, item.id)
    if judged and judged[0] == await asyncio.to_thread(lambda: made.criteria_fingerprint):
        made = replace(made, checklist=judged[1])
    made = await with_matches(session, made, chain(*made.rules.values()))
    proved = await proofs.last(session.db, item.id)
    made = await with_net_change(session, made) if made.reviews or proved else made
    return replace(made, proof=proved[1]) if proved and proved[0] in made.fingerprints else made


async def with_matches(session: Session, case: Case, rules: Iterable[Rule]) -> Case:
    """Add where the ast-grep patterns among `rules` match. Most workspaces have none."""
    if not (parsing := [rule for rule in rules if rule.pattern]):
        return case
    from gembawalk.core.evidence import rule_matches

    return await rule_matches.added_to(session, case, parsing)


async def with_net_change(session: Session, case: Case) -> Case:
    """Add the fingerprints that reviews, overrides and verdicts are tied to. They are kept."""
    if case.net_change or not case.evidence.commits:
        return case
    db, version = (await session.index()).db, case.evidence.version
    sql = "SELECT by_place, by_context FROM fingerprints WHERE version = ?"
    if not (found := next(iter(await db.rows(sql, version)), None)):
        from gembawalk.trackers.git import net_change

        try:
            found = await net_change.fingerprints(
                Git(session.workspace.root), case.evidence.claimed
            )
        except ProgramError:
            return case  # what is on record then does not match, and the gate holds
        await db.insert("fingerprints", [(version, *found)])
    return replace(case, net_change=tuple(found))


async def is_auth(session: Session, name: str) -> bool:
    return None in (await item_stages.auth_marks(session.db, [name])).values()


async def auth_underway(session: Session) -> bool:
    """A label counts even before it has left its mark, which it does not with --read-only."""
    index = await session.index()
    marks = await item_stages.auth_marks(session.db, await index.underway())
    sql = "SELECT id FROM items WHERE tracked AND stage = 'underway' AND labelled"
    return None in marks.values() or not marks.keys() >= set(await index.db.column(sql))


async def project(session: Session) -> Project:
    bugs = tuple(await (await session.index()).critical_bugs())
    if not session.workspace.in_git:
        return Project(bugs, tree=await asyncio.to_thread(session.workspace.fingerprint))
    git = Git(session.workspace.root, bare=session.workspace.bare)
    dirty, (tag, changed) = await asyncio.gather(git.dirty(), releases.last_release(git))
    whole, tracked = await git.trees(dirty)
    notes = await asyncio.to_thread(release_notes.read, git.root)
    return Project(bugs, tuple(map(printable, dirty)), whole, tag, tuple(changed), tracked, notes)
