"""Which commits are whose work: what the index has found, as the operator has corrected it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from gembawalk.core.evidence.commits import with_work
from gembawalk.core.session import Session
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import CLAIMS, KeptLink, Link
from gembawalk.store.database import AMONG, dump
from gembawalk.store.review import kept_links
from gembawalk.trackers.git import links as found_links
from gembawalk.trackers.git.links import Found

SUREST_FIRST = [*Link, None]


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


async def set_aside(session: Session, links: Iterable[Linked]) -> dict[tuple[str, str], str]:
    """The item and the commit of each of those links that is not the item's work, with the reason.

    A live item keeps them all, since there is no telling yet what its work will be.
    """
    claims = {(each.item, each.sha) for each in links if each.link in CLAIMS and not each.kept}
    work: dict[str, dict[str, Link]] = defaultdict(dict)
    for each in await of_items(session, {item for item, _ in claims}) if claims else ():
        work[each.item] |= {each.sha: each.link} if each.link else {}
    several = [item for item, its in work.items() if len(its) > 1]
    found = await (await session.index()).get(several) if several else {}
    if not (closed := [each for each in found.values() if not each.item.live]):
        return {}
    from gembawalk.core.evidence import beside_the_work

    reasons = await beside_the_work.find(session, closed, work)
    return {link: reason for link, reason in reasons.items() if link in claims}


async def given_up(session: Session, shas: Collection[str]) -> list[str]:
    """Those of the commits that some item has set aside."""
    found = await found_links.of_commits((await session.index()).db, shas)
    aside = await set_aside(session, await _corrected(session, found, []))
    return sorted({sha for _, sha in aside})


async def _more_than_housekeeping(session: Session, shas: Collection[str]) -> set[str]:
    if not shas:
        return set()
    from gembawalk.core.evidence.beside_the_work import housekeeping

    return (await with_work(session, shas, "sha")).keys() - await housekeeping(session, shas)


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


async def keep_inferred(session: Session, case: Case) -> None:
    """A review or a decision rests on this evidence, so inference may no longer change its mind."""
    await kept_links.save(session.db, case.evidence.inferred_links(case.item.id))
