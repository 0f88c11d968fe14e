"""Work that only git knows of: unmerged branches, uncommitted changes and commits with no item."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice

from gembawalk.domain.base.text import count, digest
from gembawalk.domain.work.evidence import named_ids
from gembawalk.domain.work.items import GIT, Item
from gembawalk.trackers.git.commands import WORK_ONLY, Git, printable
from gembawalk.trackers.git.history import WORKTREE, History
from gembawalk.trackers.index.index import Index
from gembawalk.trackers.source import Reading

_MAIN_LINES = ("refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master", "HEAD")
_RECENT_COMMITS = 15
_RECENT_BESIDE_A_TRACKER = 4
_LISTED_FILES = 200


class Repository:
    name = GIT

    def __init__(self, git: Git, history: History, index: Index) -> None:
        self._git, self._history, self._index = git, history, index

    async def stamp(self) -> str:
        tips, dirty = await asyncio.gather(self._git.tips(), self._git.dirty())
        return digest(tips, self._edits(dirty))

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
        tips, dirty = await asyncio.gather(self._git.tips(), self._git.dirty())
        await self._history.update(tips.values())
        commits = await self._commits() if "HEAD" in tips else []
        return Reading(
            [*await self._branches(tips), *_changes(dirty, self._edits(dirty)), *commits]
        )

    async def _branches(self, tips: Mapping[str, str]) -> list[Item]:
        if not (main_lines := [name for name in _MAIN_LINES if name in tips]):
            return []
        bases = [name for name in main_lines if name != "HEAD"] or main_lines
        fields = "--format=%(refname)%00%(committerdate:unix)%00%(authorname)%00%(subject)"
        unmerged = [f"--no-merged={base}" for base in bases]
        listed = await self._git("for-each-ref", *unmerged, fields, "refs/heads", "refs/remotes")
        branches: dict[str, Item] = {}
        for ref, at, author, subject in (line.split("\0") for line in listed.split("\n") if line):
            name = ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]
            if ref in tips and name not in (*branches, "HEAD", "gh-pages"):
                branches[name] = Item(
                    f"branch:{name}",
                    f"Branch {name}: {subject}",
                    GIT,
                    type="branch",
                    assignee=author,
                    created_at=float(at),
                    updated_at=float(at),
                    revisions=(tips[ref], *(f"^{base}" for base in bases)),
                )
        return list(branches.values())

    async def _commits(self) -> list[Item]:
        words = ["log", f"-{_RECENT_COMMITS}", "--no-merges", "-z", "--format=%H%n%ct%n%an%n%s%n%b"]
        log = await self._git(*words, "HEAD", *WORK_ONLY)
        commits = []
        for record in filter(None, log.split("\0")):
            sha, at, author, subject, body = record.split("\n", 4)
            if not await self._index.named(named_ids(f"{subject}\n{body}")):
                commits.append(
                    Item(
                        f"commit:{sha[:7]}",
                        subject or "(no message)",
                        GIT,
                        type="commit",
                        description=body.strip(),
                        assignee=author,
                        created_at=float(at),
                        revisions=(f"{sha}^!",),
                    )
                )
        return commits[:_RECENT_BESIDE_A_TRACKER] if await self._index.has_work() else commits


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
