"""Keep the index's inferred links up to date, working out again only what is near a change."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter

from msgspec.structs import astuple, replace

from gembawalk.domain.base.dates import DAY
from gembawalk.domain.evidence.inference.added_lines import Hunch, confirmed
from gembawalk.domain.evidence.inference.clues import Closing, CommitSummary, InferredLink
from gembawalk.domain.evidence.inference.matching import infer
from gembawalk.domain.evidence.inference.promises import is_kept, promised_functions
from gembawalk.domain.evidence.inference.timeline import REACH, Span
from gembawalk.domain.work.evidence import Link
from gembawalk.domain.work.items import PULL_REQUEST
from gembawalk.store.database import AMONG, dump, load
from gembawalk.trackers.git import changed_files, diff_words_cache, links, patches
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.index.index import INFERRED_UP_TO, Index

ReadClosings = Callable[[Sequence[str]], Awaitable[list[Closing]]]

_CLOSED_BETWEEN = f"""
SELECT id FROM items WHERE tracked AND stage = 'done' AND type != '{PULL_REQUEST}' AND (
    moved_at BETWEEN ?1 AND ?2 OR id IN (
        SELECT item FROM closings WHERE authored_at BETWEEN ?1 AND ?2 OR closed_at BETWEEN ?1 AND ?2))
"""


async def take_in(index: Index, read_closings: ReadClosings, since: int) -> None:
    """Note the days whose links may have changed. What is older than `since` is left for now.

    `read_closings` tells which of some commits close items in a tracker's own file.
    """
    db, generation = index.db, await index.generation()
    new = dict(
        await db.rows(
            "SELECT sha, authored_at FROM commits WHERE is_new AND authored_at >= ?", since
        )
    )
    own = await db.column(
        f"SELECT sha FROM commits WHERE folder = '' AND sha {AMONG}", dump([*new])
    )
    closings = await read_closings(own) if own else []
    async with db.transaction():
        await db.insert("closings", [astuple(closing) for closing in closings])
    changed = await _times_of_changed_items(index, since, {c.item for c in closings})
    reach, days = (
        int(REACH // DAY),
        {int(at // DAY) for at in (*new.values(), *changed) if at >= since},
    )
    stale = {near for day in days for near in range(day - reach, day + reach + 1)}
    async with db.transaction():
        await db.run_many(
            "INSERT OR REPLACE INTO stale_days (day) VALUES (?)", [(d,) for d in stale]
        )
        await db.run(f"UPDATE commits SET is_new = 0 WHERE sha {AMONG}", dump([*new]))
        await INFERRED_UP_TO.set(db, await INFERRED_UP_TO.get(db) | {since: generation})


async def update(index: Index, git: Git, stale: Mapping[int, int]) -> None:
    """Work out the links of the commits made on those days, which `Index.stale_days` gave."""
    db = index.db
    found = [(span, await _infer(index, git, span)) for span in _spans(stale)]
    async with db.transaction():
        for span, rows in found:
            within = "SELECT sha FROM commits WHERE authored_at BETWEEN ? AND ?"
            await db.run(f"DELETE FROM inferred WHERE sha IN ({within})", *span)
            await db.insert("inferred", rows)
        await db.run(f"DELETE FROM stale_days WHERE mark {AMONG}", dump([*stale.values()]))


async def _times_of_changed_items(index: Index, since: int, also: set[str]) -> list[float]:
    """When the items that have changed were closed, and when their commits were made."""
    db = index.db
    sql = f"SELECT id FROM items WHERE tracked AND (generation > ? OR id {AMONG})"
    changed = dump(await db.column(sql, await index.inferred_up_to(since), dump([*also])))
    linked = dump([each.sha for each in await links.of_items(db, load(changed, list[str]))])
    return await db.column(
        f"SELECT moved_at FROM items WHERE stage = 'done' AND id {AMONG}"
        f" UNION SELECT authored_at FROM closings WHERE item {AMONG}"
        f" UNION SELECT closed_at FROM closings WHERE closed_at AND item {AMONG}"
        f" UNION SELECT authored_at FROM commits WHERE sha {AMONG}",
        changed,
        changed,
        changed,
        linked,
    )


def _spans(days: Iterable[int]) -> Iterator[Span]:
    """Stretches of time that cover the days. Those that would read the same commits are joined."""
    span = None
    for start in (day * DAY for day in sorted(days)):
        if span and start > span.end + 2 * REACH:
            yield span
            span = None
        span = Span(span.start if span else start, start + DAY - 1)
    yield from [span] if span else ()


async def _borne_out(index: Index, git: Git, hunches: Iterable[Hunch]) -> list[InferredLink]:
    by_commit: dict[str, list[Hunch]] = defaultdict(list)
    for hunch in hunches:
        by_commit[hunch.sha].append(hunch)
    found = []
    async for commit in patches.readable(index.db, git, [*by_commit]):
        found += await asyncio.to_thread(confirmed, by_commit[commit.sha], commit)
    return found


async def _infer(index: Index, git: Git, span: Span) -> list[tuple[str, str, str]]:
    db, around = index.db, span.widened()
    works = await index.get(await db.column(_CLOSED_BETWEEN, *around))
    if not works:
        return []
    await changed_files.fill(db, git, "authored_at BETWEEN ? AND ?", *around)
    sql = "SELECT sha, authored_at, message, files FROM commits WHERE authored_at BETWEEN ? AND ?"
    rows = await db.rows(f"{sql} ORDER BY on_main, sha", *around)
    # Of a commit and its rebased copies, the main line's stands for all.
    copies = {(at, message): sha for sha, at, message, _ in rows}
    kept = {sha: copies[at, message] for sha, at, message, _ in rows}
    owners: dict[str, set[str]] = defaultdict(set)
    for each in await links.of_commits(db, kept):
        if each.link not in (None, Link.INFERRED):
            for sha in (each.sha, each.landed_as):
                owners[kept.get(sha or "", "")].add(each.item)
    commits = [
        CommitSummary(sha, at, message, tuple(load(files, dict)), tuple(sorted(owners[sha])))
        for sha, at, message, files in rows
        if kept[sha] == sha
    ]
    sql = f"SELECT closings.* FROM closings CROSS JOIN commits USING (sha) WHERE item {AMONG}"
    closed = await db.rows(sql, dump([*works]))
    closings = [Closing(item, kept.get(sha, sha), *rest) for item, sha, *rest in closed]
    items = [work.item for work in works.values()]
    parents = {name for name, work in works.items() if work.relations.children}
    # An open item still competes for its own commits, or reopening it would hand them to another.
    last_worked = {
        name: c.authored_at
        for c in sorted(commits, key=attrgetter("authored_at"))
        for name in c.owners
    }
    live = (await index.get(last_worked.keys() - works.keys())).values()
    items += [
        replace(each.item, status="closed", closed_at=last_worked[each.item.id])
        for each in live
        if each.item.live and not each.relations.children
    ]
    found = await asyncio.to_thread(infer, items, commits, closings, parents=parents)
    wanted = {commit.sha for commit in commits if span.holds(commit.authored_at)}
    # An item that has work of its own is given no other, so there is no need to read diffs for it.
    hunches = [h for h in found.hunches if h.sha in wanted and h.item.id not in last_worked]
    likely = [
        link
        for link in (*found.links, *await _borne_out(index, git, hunches))
        if link.sha in wanted and link.item in works and link.item not in owners[link.sha]
    ]
    messages = {commit.sha: commit.message for commit in commits}
    promised = {
        link: promised_functions(works[link.item].item.title, messages[link.sha]) for link in likely
    }
    diffs = await diff_words_cache.of_commits(
        db, git, {link.sha for link in likely if promised[link]}
    )
    return [
        (link.item, link.sha, link.reason)
        for link, functions in promised.items()
        if not functions or link.sha not in diffs or is_kept(functions, diffs[link.sha])
    ]
