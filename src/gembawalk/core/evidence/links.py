"""Which commits are whose work: what the index has found, as the operator has corrected it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from gembawalk.core.session import Session
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import Commit, KeptLink, Link
from gembawalk.domain.work.items import Work
from gembawalk.store.database import AMONG, dump, load
from gembawalk.store.review import kept_links
from gembawalk.trackers.git import changed_files, patches
from gembawalk.trackers.git import links as found_links
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.git.links import Found
from gembawalk.trackers.programs import ProgramError

SUREST_FIRST = [*Link, None]
_CLAIMS = (Link.NAMED, Link.CITED, Link.BRANCH)


class Linked(NamedTuple):
    item: str
    sha: str
    link: Link | None
    """None for a commit that only mentions the item."""
    reason: str = ""
    kept: bool = False
    """The operator made it, or has relied on it."""
    originals: tuple[str, ...] = ()
    """The item's commits on a branch that landed on the main line as this one."""


async def of_items(session: Session, items: Collection[str]) -> list[Linked]:
    found = await found_links.of_items((await session.index()).db, items)
    kept = await kept_links.of_items(session.db, items)
    links = await _corrected(session, found, kept)
    # Inference only stands in for an item with no other work, unless a decision rests on the link.
    guessed = {each.item for each in links if each.link is Link.INFERRED}
    sure = [e for e in links if e.item in guessed and e.link not in (None, Link.INFERRED)]
    working = await _more_than_housekeeping(session, {each.sha for each in sure})
    known = {each.item for each in sure if each.sha in working}
    return [e for e in links if e.link is not Link.INFERRED or e.kept or e.item not in known]


async def owners(session: Session, shas: Collection[str]) -> dict[str, list[str]]:
    """For each of the commits that is some item's work, those items, the surest first."""
    db = (await session.index()).db
    originals = await db.column(f"SELECT sha FROM commits WHERE landed_as {AMONG}", dump([*shas]))
    kept = await kept_links.of_commits(session.db, [*shas, *originals])
    items: dict[str, list[str]] = defaultdict(list)
    links = await _corrected(session, await found_links.of_commits(db, shas), kept)
    guessed = {each.item for each in links if each.link is Link.INFERRED}
    standing = {(each.item, each.sha) for each in await of_items(session, guessed)}
    links = [e for e in links if e.item not in guessed or (e.item, e.sha) in standing]
    aside = await set_aside(session, links)
    for each in (e for e in links if (e.item, e.sha) not in aside):
        for sha in (each.sha, *each.originals):
            items[sha] += [each.item] if each.link else []
    return {sha: names for sha, names in items.items() if names}


async def set_aside(session: Session, links: Iterable[Linked]) -> set[tuple[str, str]]:
    """The items and commits of those links that are housekeeping, or unrelated to the item's work.

    A live item keeps them all, since there is no telling yet what its work will be.
    """
    claims = {(each.item, each.sha) for each in links if each.link in _CLAIMS and not each.kept}
    work: dict[str, list[Linked]] = defaultdict(list)
    for each in await of_items(session, {item for item, _ in claims}) if claims else ():
        work[each.item] += [each] if each.link else []
    several = [item for item, its in work.items() if its[1:]]
    found = await (await session.index()).get(several) if several else {}
    closed = [each for each in found.values() if not each.item.live]
    return claims & await _beside_the_work(session, closed, work) if closed else set()


async def _beside_the_work(
    session: Session, works: list[Work], links: Mapping[str, list[Linked]]
) -> set[tuple[str, str]]:
    """The index is asked once for all the items, since there can be thousands."""
    from gembawalk.domain.evidence.housekeeping import is_asked_for
    from gembawalk.domain.evidence.unrelated import Claimed, unrelated

    shas = {each.sha for work in works for each in links[work.item.id]}
    tidying = await _housekeeping(session, shas)
    messages = await with_work(session, shas - tidying.keys(), "message")
    listed = await with_work(session, messages, "files")
    files = {sha: tuple(load(text, dict)) for sha, text in listed.items()}
    order = {sha: number for number, sha in enumerate(messages)}
    landed = {sha for sha, flag in (await with_work(session, messages, "on_main")).items() if flag}
    claimed_by: dict[str, set[str]] = defaultdict(set)
    for each in await found_links.of_commits((await session.index()).db, messages):
        claimed_by[each.sha] |= {each.item} if each.link in _CLAIMS else set()

    def beside(work: Work) -> set[str]:
        item = work.item
        how = {each.sha: each.link for each in links[item.id] if each.link}
        rest = tuple(
            Claimed(
                s, how[s], messages[s], files[s], len(claimed_by[s]) > (item.id in claimed_by[s])
            )
            for s in sorted(how.keys() & order.keys(), key=order.__getitem__)
        )
        not_asked_for = {
            s for s in how if s in tidying and not is_asked_for(tidying[s], item.title)
        }
        # Only a commit on the main line would wait by itself, and then not as auth work.
        apart = set() if work.relations.auth_through else landed & unrelated(item, rest)
        return not_asked_for | apart if rest else set()

    return {(work.item.id, sha) for work in works for sha in beside(work)}


async def given_up(session: Session, shas: Collection[str]) -> list[str]:
    """Those of the commits that some item has set aside."""
    found = await found_links.of_commits((await session.index()).db, shas)
    aside = await set_aside(session, await _corrected(session, found, []))
    return sorted({sha for _, sha in aside})


async def _more_than_housekeeping(session: Session, shas: Collection[str]) -> set[str]:
    return (await with_work(session, shas, "sha")).keys() - await _housekeeping(session, shas)


async def _housekeeping(session: Session, shas: Collection[str]) -> dict[str, Commit]:
    if not shas:
        return {}
    from gembawalk.domain.evidence.housekeeping import is_housekeeping, may_be_housekeeping

    db, git, where = (await session.index()).db, Git(session.workspace.root), f"sha {AMONG}"
    await changed_files.fill(db, git, where, dump([*shas]))
    # A merge has no `files`, so its diff is always read.
    where += " AND (files != '{}' OR parents LIKE '% %')"
    rows = await db.rows(f"SELECT sha, message, files FROM commits WHERE {where}", dump([*shas]))
    likely = [sha for sha, text, files in rows if may_be_housekeeping(text, load(files, dict))]
    with suppress(ProgramError):  # what cannot be read stays the item's work
        commits = await patches.cached(db, git, likely) if likely else []
        return {commit.sha: commit for commit in commits if is_housekeeping(commit)}
    return {}


async def _corrected(session: Session, found: list[Found], kept: list[KeptLink]) -> list[Linked]:
    """One link for each item and commit, the surest first.

    A commit that has landed on the main line as another counts as that one.
    """
    sql = f"SELECT sha, coalesce(landed_as, sha) FROM commits WHERE sha {AMONG}"
    db = (await session.index()).db
    now = dict(await db.rows(sql, dump([each.sha for each in kept]))) if kept else {}
    kept = [each for each in kept if each.sha in now]
    removed = {(each.item, now[each.sha]) for each in kept if each.link is None}
    links = [Linked(k.item, now[k.sha], k.link, k.reason, kept=True) for k in kept if k.link]
    links += [Linked(f.item, f.landed_as or f.sha, f.link, f.reason) for f in found]
    surest: dict[tuple[str, str], Linked] = {}
    for each in sorted(links, key=lambda each: (SUREST_FIRST.index(each.link), each.item)):
        if (each.item, each.sha) not in removed:
            surest.setdefault((each.item, each.sha), each)
    originals: dict[tuple[str, str | None], set[str]] = defaultdict(set)
    for one in (one for one in found if one.link and one.landed_as):
        originals[one.item, one.landed_as].add(one.sha)
    return [each._replace(originals=tuple(sorted(originals[key]))) for key, each in surest.items()]


async def last_worked_on(session: Session, items: Collection[str]) -> dict[str, float]:
    """The time of each item's latest commit, for those that have one. No diff is read."""
    links = [each for each in await of_items(session, items) if each.link]
    times = await with_work(session, {each.sha for each in links}, "at")
    latest: dict[str, float] = {}
    for each in (each for each in links if each.sha in times):
        latest[each.item] = max(latest.get(each.item, 0), float(times[each.sha]))
    return latest


async def with_work(session: Session, shas: Iterable[str], column: str) -> dict[str, str]:
    """One column of each commit that changes more than bookkeeping, oldest first."""
    if not (wanted := [*shas]):
        return {}
    db, where = (await session.index()).db, f"sha {AMONG}"
    await changed_files.fill(db, Git(session.workspace.root), where, dump(wanted))
    sql = f"SELECT sha, {column} FROM commits WHERE {where} AND files != '{{}}' ORDER BY at, rowid"
    return dict(await db.rows(sql, dump(wanted)))


async def keep_inferred(session: Session, case: Case) -> None:
    """A review or a decision rests on this evidence, so inference may no longer change its mind."""
    await kept_links.save(session.db, case.evidence.inferred_links(case.item.id))
