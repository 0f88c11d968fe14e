"""Find the commits that claim a closed item and are not its work, each with the reason.

The index is asked once for all the items, since there can be thousands.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from gembawalk.core.evidence.commits import on_main_line, with_work
from gembawalk.core.session import Session
from gembawalk.domain.evidence.housekeeping import (
    is_asked_for,
    is_housekeeping,
    may_be_housekeeping,
)
from gembawalk.domain.evidence.stray_diffs import strays, suspects
from gembawalk.domain.evidence.unrelated import Claimed, unrelated
from gembawalk.domain.finished.grouping import asks_for_a_person
from gembawalk.domain.work.evidence import CLAIMS, Commit, Link
from gembawalk.domain.work.items import Work
from gembawalk.store import item_stages
from gembawalk.store.database import AMONG, dump, load
from gembawalk.store.review import finished
from gembawalk.trackers.git import changed_files, diff_words_cache, links, patches
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.programs import ProgramError

_TIDIES = "it only tidies up"
_UNRELATED = "its subject and files are about something else"
_STRAY = "its diff has next to none of the ticket's words"

Reasons = dict[tuple[str, str], str]
"""By item and commit."""


async def find(
    session: Session, works: Sequence[Work], linked: Mapping[str, Mapping[str, Link]]
) -> Reasons:
    """`linked` has each item's commits, and how each is linked."""
    tidying = await housekeeping(session, {sha for work in works for sha in linked[work.item.id]})
    claimed = await _claimed(
        session,
        {
            work.item.id: {s: how for s, how in linked[work.item.id].items() if s not in tidying}
            for work in works
        },
    )
    found = {
        (work.item.id, sha): _TIDIES
        for work in works
        for sha in linked[work.item.id]
        if claimed[work.item.id]
        and sha in tidying
        and not is_asked_for(tidying[sha], work.item.title)
    }
    return found | await _about_other_things(session, await _ordinary(session, works), claimed)


async def _ordinary(session: Session, works: Sequence[Work]) -> list[Work]:
    """The others need a look whatever their diffs, and a commit that waited by itself would not."""
    marks = await item_stages.auth_marks(session.db, [work.item.id for work in works])
    special = await finished.reworked(session.db) | {item for item in marks if marks[item] is None}
    return [
        work
        for work in works
        if work.item.id not in special
        and not (work.relations.auth_through or any(map(asks_for_a_person, work.item.labels)))
    ]


async def _about_other_things(
    session: Session, works: Sequence[Work], claimed: Mapping[str, tuple[Claimed, ...]]
) -> Reasons:
    """Only a commit on the main line is given up, since no other would wait by itself."""
    shas = {each.sha for work in works for each in claimed[work.item.id]}
    landed = await on_main_line(session, shas)
    found: Reasons = {}
    to_read = []
    for work in works:
        item = work.item
        apart = landed & unrelated(item, claimed[item.id])
        found |= {(item.id, sha): _UNRELATED for sha in apart}
        rest = [each for each in claimed[item.id] if each.sha not in apart]
        is_parent = item.type == "epic" or work.relations.children  # its title is only a heading
        to_read += [(item, rest)] if not is_parent and suspects(item, rest) else []
    wanted = landed & {each.sha for _, rest in to_read for each in rest}
    db, git = (await session.index()).db, Git(session.workspace.root)
    diffs = await diff_words_cache.of_commits(db, git, wanted)
    return found | {(it.id, sha): _STRAY for it, rest in to_read for sha in strays(it, rest, diffs)}


async def _claimed(
    session: Session, linked: Mapping[str, Mapping[str, Link]]
) -> dict[str, tuple[Claimed, ...]]:
    """Each item's commits that change more than bookkeeping, oldest first."""
    messages = await with_work(session, {sha for its in linked.values() for sha in its}, "message")
    listed = await with_work(session, messages, "files")
    files = {sha: tuple(load(text, dict)) for sha, text in listed.items()}
    order = {sha: number for number, sha in enumerate(messages)}
    claimed_by: dict[str, set[str]] = defaultdict(set)
    for each in await links.of_commits((await session.index()).db, messages):
        claimed_by[each.sha] |= {each.item} if each.link in CLAIMS else set()
    return {
        item: tuple(
            Claimed(s, how[s], messages[s], files[s], len(claimed_by[s]) > (item in claimed_by[s]))
            for s in sorted(how.keys() & order.keys(), key=order.__getitem__)
        )
        for item, how in linked.items()
    }


async def housekeeping(session: Session, shas: Collection[str]) -> dict[str, Commit]:
    db, git, where = (await session.index()).db, Git(session.workspace.root), f"sha {AMONG}"
    await changed_files.fill(db, git, where, dump([*shas]))
    # A merge has no `files`, so its diff is always read. A submodule's commit would wait nowhere.
    where += " AND folder = '' AND (files != '{}' OR parents LIKE '% %')"
    rows = await db.rows(f"SELECT sha, message, files FROM commits WHERE {where}", dump([*shas]))
    likely = [sha for sha, text, files in rows if may_be_housekeeping(text, load(files, dict))]
    with suppress(ProgramError):  # what cannot be read stays the item's work
        commits = await patches.cached(db, git, likely) if likely else []
        return {commit.sha: commit for commit in commits if is_housekeeping(commit)}
    return {}
