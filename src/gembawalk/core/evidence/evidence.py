"""Gather an item's work: its commits with their diffs, its children's, and its pull requests."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from gembawalk.core.evidence import closing_attempts, inference, links
from gembawalk.core.evidence.commits import with_work
from gembawalk.core.evidence.links import Linked
from gembawalk.core.session import Session
from gembawalk.core.sources import sources
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.evidence.repeats import outside_pulls, without_repeats
from gembawalk.domain.work.evidence import Commit, Evidence, Link, Mention
from gembawalk.domain.work.items import GIT, PULL_REQUEST, WALK, Item, Work
from gembawalk.store.database import AMONG, dump
from gembawalk.store.review import kept_links
from gembawalk.trackers.git import file_kinds, history, patches
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.git.repository import IGNORED, WORKTREE
from gembawalk.trackers.tracker import Tracker

MAX_COMMITS = 500
MAX_MENTIONS = 50


class _Links(NamedTuple):
    """The links of some tickets. They are found together, since hundreds may share one commit."""

    of_family: dict[str, list[Linked]]
    owners: dict[str, list[str]]
    tickets: set[str]
    """Those of the owners that are not pull requests."""
    set_aside: dict[tuple[str, str], str]


async def gather(
    session: Session, works: Sequence[Work], *, infer: bool = True, whole: bool = False
) -> list[Evidence]:
    """Without `infer`, links that are yet to be inferred are not waited for.

    With `whole`, no commit that claims an item is set aside.
    """
    tickets, known = [each for each in works if each.item.source not in (GIT, WALK)], None
    if tickets[1:] and session.workspace.in_git:
        with suppress(GembaError):  # each is then tried alone, and only those at fault say so
            known = await _links(session, tickets, infer)
    return [await _gather(session, work, known, infer, whole) for work in works]


async def _gather(
    session: Session, work: Work, known: _Links | None, infer: bool, whole: bool
) -> Evidence:
    item = work.item
    if not session.workspace.in_git or item.source == WALK:
        return Evidence()
    db = (await session.index()).db
    try:
        if item.source == GIT:
            found = await _of_git_item(session, item)
        else:
            found = await _of_ticket(session, work, known or await _links(session, [work], infer))
    except GembaError as error:
        found = Evidence(incomplete_reason=str(error))
    found = await _with_pulls(session, item, found)
    if item.live_in_tracker:
        uncommitted = await closing_attempts.commits(session, item.id)
        found = replace(found, commits=(*found.commits, *uncommitted))
    found = found if whole else found.without_set_aside()
    found = await file_kinds.described(db, session.workspace, found)
    if found.commits:
        from gembawalk.core.evidence import doubts

        found = await doubts.with_doubts(session, found)
    shallow = (await history.SEEN.get(db)).shallow and item.revisions[:1] != (WORKTREE,)
    reasons = [
        found.incomplete_reason,
        "this clone is shallow, so commits may be missing" if shallow else "",
        await sources.unreadable(session, git=True),
    ]
    ignored = await IGNORED.get(db) if found.commits else ()
    return replace(found, incomplete_reason=next(filter(None, reasons), ""), ignored=ignored)


async def descendants(session: Session, *works: Work) -> list[Work]:
    index, found = await session.index(), {work.item.id: work for work in works}
    waiting = [*works]
    while wanted := {c.id for each in waiting for c in each.relations.children} - found.keys():
        waiting = list((await index.get(sorted(wanted))).values())
        found |= {each.item.id: each for each in waiting}
    return list(found.values())[len(works) :]


async def _ancestors(session: Session, work: Work) -> set[str]:
    found: set[str] = set()
    last = [work]
    while parents := {p.id for each in last for p in each.relations.parents} - found:
        found |= parents
        last = list((await (await session.index()).get(sorted(parents))).values())
    return found


async def family_links(
    session: Session, works: Sequence[Work], *, infer: bool
) -> dict[str, list[Linked]]:
    """Each ticket's own links, and those of all that is under it, unless it has been unlinked."""
    heads: dict[str, set[str]] = defaultdict(set)
    to_infer: set[str] = set()
    for work in works:
        family = [each.item for each in (work, *await descendants(session, work))]
        to_infer |= set() if all(each.live for each in family) else {each.id for each in family}
        for each in family:
            heads[each.id].add(work.item.id)
    if infer and to_infer:
        await inference.catch_up(session, items=[*to_infer])
    of_family: dict[str, list[Linked]] = {work.item.id: [] for work in works}
    unlinked = {
        (k.item, k.sha) for k in await kept_links.of_items(session.db, of_family) if not k.link
    }
    for link in await links.of_items(session, heads):
        for head in heads[link.item]:
            shas = (link.sha, *link.originals) if head != link.item else ()
            of_family[head] += [] if any((head, sha) in unlinked for sha in shas) else [link]
    return of_family


async def _links(session: Session, works: Sequence[Work], infer: bool) -> _Links:
    of_family = await family_links(session, works, infer=infer)
    linked = {each for family in of_family.values() for each in family}
    owners = await links.owners(session, {each.sha for each in linked if each.link})
    owned = {(owner, sha) for sha, names in owners.items() for owner in names}
    disowned = [each for each in linked if each.link and (each.item, each.sha) not in owned]
    tickets = await (await session.index()).tickets({owner for owner, _ in owned})
    return _Links(of_family, owners, tickets, await links.set_aside(session, disowned))


async def _of_ticket(session: Session, work: Work, known: _Links) -> Evidence:
    name, family = work.item.id, [work, *await descendants(session, work)]
    linked, aside = known.of_family[name], known.set_aside
    work_links = [each for each in linked if each.link]
    owners = {
        sha: [
            owner for owner in known.owners.get(sha, ()) if owner in known.tickets or owner == name
        ]
        for each in work_links
        for sha in (each.sha, *each.originals)
    }
    by_commit: dict[str, Linked] = {}
    for each in sorted(work_links, key=lambda e: ((e.item, e.sha) in aside, e.item != name)):
        # Of a squash of many items' work, an item's own commits say more, while they are there.
        shas = each.originals if len(owners[each.sha]) > 1 else ()
        by_commit |= {sha: each for sha in shas or [each.sha] if sha not in by_commit}
    found = await _read(session, list(by_commit))

    kin = {each.item.id for each in family} | await _ancestors(session, work)

    def labelled(commit: Commit) -> Commit:
        how = by_commit[commit.sha]
        why_aside = aside.get((how.item, how.sha), "")
        commit = replace(commit, likely_because=how.reason, set_aside=why_aside)
        if how.item != name:
            return replace(commit, link=Link.CHILD, child=how.item)
        sharing = [name] if why_aside else owners[commit.sha]
        shared_with = tuple(sorted(owner for owner in sharing if owner not in kin))
        raised_on = "" if sharing[0] == name else sharing[0]
        return replace(commit, link=how.link, shared_with=shared_with, raised_on=raised_on)

    mentioning = {
        each.sha for each in linked if each.item == name and not each.link
    } - by_commit.keys()
    messages = list((await with_work(session, mentioning, "message")).items())
    mentions = (Mention(sha, text.partition("\n")[0]) for sha, text in messages[-MAX_MENTIONS:])
    return replace(found, commits=tuple(map(labelled, found.commits)), mentions=tuple(mentions))


async def _of_git_item(session: Session, item: Item) -> Evidence:
    if not item.revisions:
        return Evidence()
    if item.revisions[0] == WORKTREE:
        files = await patches.uncommitted(Git(session.workspace.root))
        return Evidence(
            (Commit(WORKTREE, "", 0, item.title, files, uncommitted=True),) if files else ()
        )
    if item.type != "branch":
        return await _read(session, [item.revisions[0].removesuffix("^!")])
    return await _read(
        session, await history.unmerged_behind((await session.index()).db, item.revisions[0])
    )


async def _read(session: Session, shas: list[str]) -> Evidence:
    """The commits with their diffs, each change once, and the branch commits that they replaced."""
    if not shas:
        return Evidence()
    db, git = (await session.index()).db, Git(session.workspace.root)
    sql = f"SELECT sha, on_main FROM commits WHERE sha {AMONG} ORDER BY at, rowid"
    on_main = dict(await db.rows(sql, dump(shas)))
    latest = list(on_main)[-MAX_COMMITS:]
    commits = [
        replace(c, on_main=bool(on_main[c.sha])) for c in await patches.cached(db, git, latest)
    ]
    sql = f"SELECT sha FROM commits WHERE landed_as {AMONG} ORDER BY at, rowid"
    replaced = await patches.cached(db, git, await db.column(sql, dump(latest)))
    if len(commits) > 1:
        commits = await asyncio.to_thread(without_repeats, commits)
    cut = f"only the last {MAX_COMMITS} of its {len(on_main):,} commits were read"
    return Evidence(
        tuple(commits), cut if len(on_main) > MAX_COMMITS else "", replaced=tuple(replaced)
    )


async def _with_pulls(session: Session, item: Item, found: Evidence) -> Evidence:
    """A pull request's diff stands for its commits, and for the squash that merged it."""
    source = (sources.known(session) or await sources.present(session)).get(item.source)
    if not item.revisions or not isinstance(source, Tracker):
        return found
    pulled = await source.evidence(item)
    link = Link.NAMED if item.type == PULL_REQUEST else Link.CITED
    local = await asyncio.to_thread(outside_pulls, found.commits, pulled.commits, pulled.replaced)
    covered = [commit for commit in found.commits if commit not in local]
    return replace(
        found,
        commits=(*local, *(replace(commit, link=link) for commit in pulled.commits)),
        replaced=(*found.replaced, *covered, *pulled.replaced),
        incomplete_reason=found.incomplete_reason or pulled.incomplete_reason,
    )
