"""Work that only git knows of: unmerged branches, uncommitted changes and single commits."""

import asyncio
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice

from gembawalk.config.workspace import Workspace
from gembawalk.domain.base.text import count, digest
from gembawalk.domain.work.items import GIT, Item
from gembawalk.store.database import AMONG, Database, dump
from gembawalk.store.values import Value
from gembawalk.trackers.git import history, landed, refs
from gembawalk.trackers.git.commands import Git, printable
from gembawalk.trackers.index.index import Index
from gembawalk.trackers.source import Reading

WORKTREE = "worktree"
COMMIT = "commit:"
IGNORED = Value[tuple[str, ...]]("ignored", tuple[str, ...], ())
"""The files that are tracked, though git is told to ignore them."""

MERGED_BRANCHES = Value[list[tuple[str, str, float]]]("merged", list[tuple[str, str, float]], [])
"""Each local branch whose work has landed, with the flag that deletes it and its last commit's time."""

_LISTED_FILES = 200
_KEPT = re.compile(r"(releases?|stable|prod(uction)?|staging|dev|next|v?\d+\.[\dx])\b")


class Repository:
    name = GIT

    def __init__(self, workspace: Workspace, index: Index, main_branch: str) -> None:
        self._git, self._git_dir = Git(workspace.root, bare=workspace.bare), workspace.git_dir
        self._db, self._main_branch = index.db, main_branch

    async def _state(self) -> tuple[refs.Refs, dict[str, str]]:
        return await asyncio.gather(refs.read(self._git, self._git_dir), self._git.dirty())

    async def stamp(self) -> str:
        found, dirty = await self._state()
        return digest(found, self._edits(dirty), self._main_branch)

    def _edits(self, dirty: Mapping[str, str]) -> str:
        """A stamp that changes when an uncommitted file does."""

        def stamp(path: str) -> tuple[int, ...]:
            with suppress(OSError):
                return (stat := (self._git.root / path).lstat()).st_size, stat.st_mtime_ns
            return ()

        return digest(
            [*map(printable, dirty)], [stamp(path) for path in islice(dirty, _LISTED_FILES)]
        )

    async def read(self) -> Reading:
        db, git, (found, dirty) = self._db, self._git, await self._state()
        main, names, ignored = await asyncio.gather(
            refs.main_line(git, found, self._main_branch),
            refs.project_names(git, found),
            git.ignored(),
        )
        async with db.transaction():
            await IGNORED.set(db, tuple(ignored))
            await db.run("DELETE FROM project_names")
            await db.insert("project_names", [(name,) for name in names])
        await history.update(db, git, found, main)
        await landed.update(db, git, found.tips.values())
        await MERGED_BRANCHES.set(db, await self._merged(found, main))
        changes = _changes(dirty, self._edits(dirty))
        return Reading([*await self._branches(found), *changes])

    async def _merged(self, found: refs.Refs, main: list[str]) -> list[tuple[str, str, float]]:
        """A branch in use is left out, and so is one whose name says that it is kept on purpose."""
        in_use = {*main, *found.in_worktrees}
        tips = {
            ref.removeprefix("refs/heads/"): tip
            for ref, tip in found.tips.items()
            if ref.startswith("refs/heads/") and ref not in in_use and tip != found.tips.get("HEAD")
        }
        sql = f"SELECT sha, on_main, at FROM commits WHERE sha {AMONG} AND (on_main OR landed_as != '')"
        rows = await self._db.rows(sql, dump([*tips.values()]))
        unmerged = await landed.unmerged_work(self._db) if rows else {}
        how = {sha: ("-d" if on else "-D", at) for sha, on, at in rows if sha not in unmerged}
        return [(n, *how[tip]) for n, tip in tips.items() if tip in how and not _KEPT.match(n)]

    async def _branches(self, found: refs.Refs) -> list[Item]:
        unmerged, tips = await landed.unmerged_work(self._db), dict[str, str]()
        for name, tip in found.branches():
            if tip in unmerged:
                tips.setdefault(name, tip)
        sql = f"SELECT sha, at, author, message FROM commits WHERE sha {AMONG}"
        commits = {sha: rest for sha, *rest in await self._db.rows(sql, dump([*tips.values()]))}
        return [_branch(name, tip, *commits[tip]) for name, tip in tips.items()]


def _branch(name: str, tip: str, at: float, author: str, message: str) -> Item:
    subject = message.partition("\n")[0]
    return Item(
        f"branch:{name}",
        f"Branch {name}: {subject}",
        GIT,
        type="branch",
        assignee=author,
        created_at=float(at),
        updated_at=float(at),
        revisions=(tip,),
    )


async def commit_items(db: Database, ids: Iterable[str]) -> list[Item]:
    """The items for those of `ids` that name a commit, as `commit:1a2b3c4` does."""
    starts = [name.removeprefix(COMMIT) for name in ids if name.startswith(COMMIT)]
    sql = """SELECT sha, at, author, message FROM json_each(?) JOIN commits
        ON sha BETWEEN value AND value || 'g' WHERE length(value) = 7 ORDER BY on_main, at"""
    return [_commit(*row) for row in await db.rows(sql, dump(starts))] if starts else []


def _commit(sha: str, at: float, author: str, message: str) -> Item:
    subject, _, body = message.partition("\n\n")
    return Item(
        COMMIT + sha[:7],
        subject.replace("\n", " ") or "(no message)",
        GIT,
        type="commit",
        description=body.strip(),
        assignee=author,
        created_at=float(at),
        revisions=(f"{sha}^!",),
    )


def _changes(dirty: Mapping[str, str], edits: str) -> list[Item]:
    if not dirty:
        return []
    words = {"?": "untracked", "A": "new", "D": "deleted", "U": "conflict"}
    lines = [
        f"- `{printable(path)}` {words.get(how.strip()[0], 'changed')}"
        for path, how in dirty.items()
    ]
    more = [f"- and {len(lines) - _LISTED_FILES:,} more"] if len(lines) > _LISTED_FILES else []
    return [
        Item(
            "git:uncommitted",
            f"Uncommitted changes to {count(len(dirty), 'file')}",
            GIT,
            type="changes",
            description="\n".join(lines[:_LISTED_FILES] + more),
            revisions=(WORKTREE, edits),
        )
    ]
