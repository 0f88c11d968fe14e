"""The git commands that gembawalk runs."""

import asyncio
import os
from collections.abc import Sequence
from pathlib import Path

from gembawalk.domain.evidence import Commit, FileDiff, parse_patch
from gembawalk.domain.paths import BOOKKEEPING, is_bookkeeping
from gembawalk.domain.text import digest
from gembawalk.trackers import programs
from gembawalk.trackers.programs import ProgramError

LARGEST_DIFF = 32 << 20
WORK_ONLY = ("--", ".", *(f":(exclude){place}" for place in BOOKKEEPING))
_SETTINGS = ("core.quotePath=false", "log.showSignature=false", "diff.suppressBlankEmpty=false")
_PATCH = (
    *("-p", "-M", "-U3", "--no-color", "--no-ext-diff", "--no-textconv"),
    *("--src-prefix=a/", "--dst-prefix=b/", "--submodule=short"),
)


class Git:
    def __init__(self, root: Path) -> None:
        self.root = root

    async def result(
        self, *arguments: str, stdin: str = "", limit: int = programs.LARGEST_OUTPUT
    ) -> programs.Result:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        return await programs.run(
            ["git", *settings, *arguments],
            self.root,
            stdin=os.fsencode(stdin),
            env={"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"},
            limit=limit,
        )

    async def __call__(
        self, *arguments: str, stdin: str = "", limit: int = programs.LARGEST_OUTPUT
    ) -> str:
        result = await self.result(*arguments, stdin=stdin, limit=limit)
        if result.code:
            raise ProgramError(f"git {arguments[0]} failed: {result.complaint}")
        return result.text

    async def maybe(self, *arguments: str) -> str:
        """For a question that git answers with a failure when the answer is "none"."""
        result = await self.result(*arguments)
        return "" if result.code else result.text.strip()

    async def tips(self) -> dict[str, str]:
        """The commit at HEAD and at each branch, by the full name of the ref."""
        result = await self.result("show-ref", "--head")
        if result.code > 1:
            raise ProgramError(f"git cannot read this repository: {result.complaint}")
        refs = (line.split(" ", 1) for line in result.text.splitlines())
        wanted = ("HEAD", "refs/heads/", "refs/remotes/")
        # Beads can sync through a branch of its own, whose commits are only bookkeeping.
        return {n: sha for sha, n in refs if n.startswith(wanted) and not n.endswith("/beads-sync")}

    async def dirty(self) -> dict[str, str]:
        """Each path with uncommitted changes, and its two-letter status."""
        listed = await self("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
        entries = (entry for entry in listed.split("\0") if entry)
        return {entry[3:]: entry[:2] for entry in entries if not is_bookkeeping(entry[3:])}

    async def tree(self, dirty: Sequence[str]) -> str:
        """A fingerprint of the files as they are on disk. Committing them does not alter it."""
        present = [p for p in dirty if "\n" not in p and (self.root / p).is_file()]
        staged, hashes = await asyncio.gather(
            self("ls-files", "--stage", "-z"),
            self("hash-object", "--stdin-paths", stdin="".join(f"./{path}\n" for path in present)),
        )
        entries = (entry.split("\t", 1) for entry in staged.split("\0") if entry)
        blobs = {path: about.split()[1] for about, path in entries if not is_bookkeeping(path)}
        for path in dirty:
            blobs.pop(path, None)
        return digest(blobs | dict(zip(present, hashes.split(), strict=True)))

    async def last_tag(self) -> tuple[str, list[str]]:
        """The nearest tag behind HEAD, and the paths that have changed since."""
        if not (tag := await self.maybe("describe", "--tags", "--abbrev=0")):
            return "", []
        changed = await self("diff", "--name-only", "-z", f"refs/tags/{tag}", "HEAD", *WORK_ONLY)
        return tag, [path for path in changed.split("\0") if path]

    async def commits(self, shas: Sequence[str]) -> list[Commit]:
        """Those that change anything besides bookkeeping, each with its diff."""
        mark = os.urandom(8).hex()
        shown = await self(
            *("log", "--no-walk=unsorted", "--stdin", "--root", *_PATCH),
            *(f"--format={mark}%H%n%an%n%ct%n%s", *WORK_ONLY),
            stdin="".join(f"{sha}\n" for sha in shas),
            limit=LARGEST_DIFF,
        )

        def parse() -> list[Commit]:
            parts = (f"{record}\n".split("\n", 4) for record in shown.split(mark)[1:])
            return [
                Commit(sha, author, float(at), subject, parse_patch(patch))
                for sha, author, at, subject, patch in parts
            ]

        return await asyncio.to_thread(parse)

    async def uncommitted(self) -> tuple[FileDiff, ...]:
        against = "HEAD" if await self.maybe("rev-parse", "-q", "--verify", "HEAD") else "--cached"
        patch = await self("diff", *_PATCH, against, *WORK_ONLY, limit=LARGEST_DIFF)
        return await asyncio.to_thread(parse_patch, patch)
