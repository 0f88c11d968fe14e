"""Find the finished work that nobody has accepted, and read each piece once to put it in its group."""

import asyncio
from collections.abc import AsyncGenerator, Collection, Mapping, Sequence
from contextlib import aclosing
from itertools import pairwise
from typing import NamedTuple

from gembawalk.core.backlog import waiting, work
from gembawalk.core.evidence import evidence, links
from gembawalk.core.evidence.commits import on_main_line, with_work
from gembawalk.core.finished import arrivals, contents, read_ahead, set_aside
from gembawalk.core.session import Session
from gembawalk.domain.base.text import digest
from gembawalk.domain.finished import grouping
from gembawalk.domain.finished.queue import Finished, Group, Seen, Verdict
from gembawalk.domain.signals import examine
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.items import Item, Work
from gembawalk.store import gates, item_stages
from gembawalk.store.database import AMONG, dump
from gembawalk.store.review import checklists, finished, proofs
from gembawalk.trackers.git import history
from gembawalk.trackers.git.repository import COMMIT

_AT_FIRST, _AT_ONCE = 25, 50
"""The first batch is small, so that the walk soon has something to show."""


class _Candidate(NamedTuple):
    work: Work
    outline: Seen
    verdict: Verdict | None
    sent_back: bool
    key: str
    """It is read again when this changes."""


async def update(session: Session, since: float, inputs: waiting.Sorted) -> None:
    """Bring the table up to date, a few rows at a time, so that the walk can show them as they come."""
    db = (await session.index()).db
    late = [*await finished.seen_to_close(session.db), *await _judged(session)]
    arrived = await arrivals.commits(session, since)
    candidates = await _candidates(session, await finished_work(session, since, late, arrived))
    # A review, or a secret that is rotated or dismissed, can end a reason to look.
    reviewed = (await waiting.SORTED.get(db)).gates != inputs.gates
    sql = "SELECT id, key FROM finished WHERE NOT (? AND grouped = ?)"
    keys = dict(await db.rows(sql, reviewed, Group.LOOK.value))
    names = dump([each.work.item.id for each in candidates])
    await db.run(f"DELETE FROM finished WHERE id NOT {AMONG}", names)
    stale = [each for each in candidates if keys.get(each.work.item.id) != each.key]
    rebased = await _accepted_commits(session)
    async with aclosing(_assess_all(session, stale)) as batches:
        async for batch in batches:
            rows = [
                (found.id, each.key, _waits(each, found, rebased), found.group.value, dump(found))
                for each, found in batch
            ]
            async with db.transaction():
                await db.insert("finished", rows)
    await waiting.SORTED.set(db, inputs)


async def since(session: Session, start: float) -> list[Finished]:
    """All that would wait if the first run had looked back to `start`. Nothing is kept."""
    candidates = await _candidates(session, await finished_work(session, start))
    rebased = await _accepted_commits(session)
    known = {
        each.id: each for each in await waiting.get(session, [c.work.item.id for c in candidates])
    }
    unknown = [each for each in candidates if each.work.item.id not in known]
    known |= {
        found.id: found async for batch in _assess_all(session, unknown) for _, found in batch
    }
    found = (known[c.work.item.id] for c in candidates if _waits(c, known[c.work.item.id], rebased))
    return sorted(found, key=lambda each: each.rank)


async def one(session: Session, found: Work, case: Case) -> Finished:
    """Assess an item as it is now, whether it waits or not."""
    shown = await contents.of_case(session, case)
    sent_back = found.item.id in await finished.reworked(session.db)
    return await _assessed(found, case, shown, sent_back)


def _batches(candidates: list[_Candidate]) -> list[list[_Candidate]]:
    edges = [0, *range(_AT_FIRST, len(candidates), _AT_ONCE), len(candidates)]
    return [candidates[start:stop] for start, stop in pairwise(edges) if start < stop]


def _waits(candidate: _Candidate, found: Finished, accepted_commits: set[str]) -> bool:
    if found.type == "commit":
        return not found.seen.changes or found.seen.changes[-1] not in accepted_commits
    verdict = candidate.verdict
    return not (verdict and verdict.seen and verdict.covers(found.seen))


async def _accepted_commits(session: Session) -> set[str]:
    """The changes of the accepted commits that a rebase has taken off the main line."""
    verdicts = (await finished.latest(session.db)).values()
    accepted = [
        v.seen for v in verdicts if v.seen and not v.sent_back and v.item.startswith(COMMIT)
    ]
    there = await on_main_line(session, (sha for seen in accepted for sha in seen.commits))
    return {c for seen in accepted if there.isdisjoint(seen.commits) for c in seen.changes}


async def _judged(session: Session) -> list[str]:
    return [name for name, each in (await finished.latest(session.db)).items() if each.seen]


async def finished_work(
    session: Session, start: float, also: Collection[str] = (), also_commits: Collection[str] = ()
) -> list[Work]:
    """The items closed or committed to from `start` on, and the commits that belong to none.

    That is whether they have been decided on or not. Those in `also` and `also_commits` count
    whatever their dates.
    """
    db = (await session.index()).db
    closed = "SELECT id FROM items WHERE tracked AND stage = 'done' AND moved_at >= ?"
    commits = "SELECT sha FROM commits WHERE on_main AND folder = '' AND max(at, merged_at) >= ?"
    shas = [*{*await db.column(commits, start), *also_commits}]
    names = await db.column(closed, start) + await _owners(session, shas)
    found = await work.get(session, dict.fromkeys([*names, *also]))
    works = [each for each in found.values() if each.item.finished]
    aside = await set_aside.waiting(session, [each.item.id for each in works], {*shas})
    more = await work.get(session, {COMMIT + sha[:7] for sha in aside} - found.keys())
    return [*works, *more.values()]


async def start_of_last(session: Session, most: int) -> float:
    """When the last `most` items began to be closed or, with fewer, the last `most` commits."""
    db = (await session.index()).db
    closed = "SELECT moved_at FROM items WHERE tracked AND stage = 'done'"
    for sql in (closed, "SELECT at FROM commits WHERE on_main AND folder = ''"):
        if times := await db.column(f"{sql} ORDER BY 1 DESC LIMIT 1 OFFSET ?", most - 1):
            return float(times[0])
    return 0.0


async def _candidates(session: Session, works: Sequence[Work]) -> list[_Candidate]:
    """The finished work that no decision is known to cover, going by commits' ids alone."""
    db, verdicts = (await session.index()).db, await finished.latest(session.db)
    sent_back = await finished.reworked(session.db)
    outlines = await contents.outlines(session, (each.item for each in works))
    old = [v.item for v in verdicts.values() if v.seen is None and v.item in outlines]
    last_commit = await links.last_worked_on(session, old)
    auth = await item_stages.auth_marks(session.db, outlines)
    proved = await proofs.times(session.db, outlines)
    judged = await checklists.versions(session.db, outlines)
    shallow = (await history.SEEN.get(db)).shallow
    reopened = sum(each.how == "reopened" for each in await gates.rulings(session.db))
    accepted = (each.seen for each in verdicts.values() if each.seen and not each.sent_back)
    accepted_with_an_item = {sha for s in accepted for sha in {*s.commits} - {*s.set_aside}}

    def is_covered(item: Item) -> bool:
        verdict, outline = verdicts.get(item.id), outlines[item.id]
        if item.type == "commit":
            return bool(verdict or accepted_with_an_item.intersection(outline.commits))
        return bool(verdict and verdict.covers(outline, last_commit.get(item.id, 0)))

    undecided = [each for each in works if not is_covered(each.item)]
    landed = await _landed(session, undecided, outlines)
    several = [each.item.id for each in undecided if outlines[each.item.id].commits[1:]]
    aside = await set_aside.by_item(session, several)
    rules, found = digest(session.roster.rules), []
    for each in undecided:
        name, verdict = each.item.id, verdicts.get(each.item.id)
        state = (
            verdict and verdict.decision,
            name in sent_back,
            name in auth,
            auth.get(name),
            judged.get(name),
            shallow,
            reopened,
            landed[name],
            sorted(aside[name]),
        )
        key = digest(each.version, each.relations, outlines[name], state, proved.get(name), rules)
        found.append(_Candidate(each, outlines[name], verdict, name in sent_back, key))
    return found


async def _landed(
    session: Session, works: Sequence[Work], outlines: Mapping[str, Seen]
) -> dict[str, list[tuple[str, bool]]]:
    """Each item's commits and its children's, and whether each is on the main line."""
    commits = {each.item.id: {*outlines[each.item.id].commits} for each in works}
    if parents := [each for each in works if each.relations.children]:
        for name, linked in (await evidence.family_links(session, parents, infer=False)).items():
            commits[name] |= {each.sha for each in linked if each.link}
    sql = f"SELECT sha FROM commits WHERE NOT on_main AND sha {AMONG}"
    shas = dump([sha for some in commits.values() for sha in some])
    apart = set(await (await session.index()).db.column(sql, shas))
    return {name: [(s, s not in apart) for s in sorted(some)] for name, some in commits.items()}


async def _owners(session: Session, shas: Sequence[str]) -> list[str]:
    """The items that own these commits, with a commit standing for itself if none does."""
    working = await with_work(session, shas, "sha")
    owners = await links.owners(session, shas)
    # `with_work` has no merges. One that an item has set aside must still wait somewhere.
    given_up = await links.given_up(session, set(shas) - working.keys() - owners.keys())
    return [n for sha in (*working, *given_up) for n in owners.get(sha, [COMMIT + sha[:7]])]


async def _assess_all(
    session: Session, candidates: list[_Candidate]
) -> AsyncGenerator[list[tuple[_Candidate, Finished]], None]:
    """Yield a batch at a time, while the later ones are read."""
    batches = _batches(candidates)
    wanted = [[(each.work, each.outline.commits) for each in some] for some in batches]
    async with read_ahead.started(session, wanted) as readings:
        for some, reading in zip(batches, readings, strict=True):
            await reading
            yield [*zip(some, await _assess(session, some), strict=True)]


async def _assess(session: Session, candidates: list[_Candidate]) -> list[Finished]:
    cases = await work.cases(session, [each.work for each in candidates], infer=False, scan=True)
    found = []
    for each, case in zip(candidates, cases, strict=True):
        shown = contents.with_changes(each.outline, case)
        found.append(await _assessed(each.work, case, shown, each.sent_back))
    return found


async def _assessed(found: Work, case: Case, shown: Seen, sent_back: bool) -> Finished:
    findings = await asyncio.to_thread(examine, case, grouping.signals_that_matter(case))
    return grouping.assess(case, findings, found.version, shown, sent_back=sent_back)
