"""The git commands that gembawalk runs."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from gembawalk.domain.base.secrets import find_secrets
from gembawalk.domain.base.text import digest
from gembawalk.domain.work.evidence import ADDED, Commit, FileDiff, parse_patch
from gembawalk.domain.work.paths import BOOKKEEPING, is_bookkeeping, is_media
from gembawalk.trackers import programs
from gembawalk.trackers.programs import ProgramError

MAX_DIFF_BYTES = 32 << 20
WORK_ONLY = ("--", ".", *(f":(exclude){place}" for place in BOOKKEEPING))
_SETTINGS = ("core.quotePath=false", "log.showSignature=false", "diff.suppressBlankEmpty=false")
_PATCH = ["-p", "-M", "-U3", "--no-color", "--no-ext-diff", "--no-textconv", "--full-index"]
_PATCH += ["--src-prefix=a/", "--dst-prefix=b/", "--submodule=short"]


def printable(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


class Git:
    def __init__(self, root: Path) -> None:
        self.root = root

    async def result(
        self, *arguments: str, stdin: str = "", limit: int = programs.MAX_OUTPUT_BYTES
    ) -> programs.Result:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        return await programs.run(
            ["git", *settings, *arguments],
            self.root,
            stdin=os.fsencode(stdin),
            env={"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"},
            limit=limit,
        )

    async def checked(
        self, *arguments: str, stdin: str = "", limit: int = programs.MAX_OUTPUT_BYTES
    ) -> programs.Result:
        result = await self.result(*arguments, stdin=stdin, limit=limit)
        if result.code:
            raise ProgramError(f"git {arguments[0]} failed: {result.complaint}")
        return result

    async def __call__(
        self, *arguments: str, stdin: str = "", limit: int = programs.MAX_OUTPUT_BYTES
    ) -> str:
        return (await self.checked(*arguments, stdin=stdin, limit=limit)).text

    async def maybe(self, *arguments: str) -> str:
        """What git prints, or nothing if it fails, which is how it answers some questions with no."""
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

    async def _paths(self, *arguments: str) -> list[str]:
        """NUL-separated entries. A name that is not UTF-8 keeps its bytes, as the system has them."""
        result = await self.checked(*arguments)
        return [os.fsdecode(entry) for entry in result.out.split(b"\0") if entry]

    async def dirty(self) -> dict[str, str]:
        """Each path with uncommitted changes, and its two-letter status."""
        entries = await self._paths(
            "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"
        )
        return {entry[3:]: entry[:2] for entry in entries if not is_bookkeeping(entry[3:])}

    async def ignored(self) -> list[str]:
        """Files that are tracked, though git is told to ignore them."""
        found = await self._paths("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
        return [printable(path) for path in found]

    async def trees(self, dirty: Mapping[str, str]) -> tuple[str, str]:
        """Fingerprints of all the files on disk, and of the tracked ones. Committing keeps the first."""
        present = [p for p in dirty if "\n" not in p and (self.root / p).is_file()]
        staged, hashes = await asyncio.gather(
            self._paths("ls-files", "--stage", "-z"),
            self("hash-object", "--stdin-paths", stdin="".join(f"./{path}\n" for path in present)),
        )
        entries = (entry.split("\t", 1) for entry in staged)
        blobs = {
            p: about.split()[1] for about, p in entries if p not in dirty and not is_bookkeeping(p)
        }
        blobs |= zip(present, hashes.split(), strict=True)
        files = [
            (printable(path), blob, dirty.get(path) == "??") for path, blob in sorted(blobs.items())
        ]
        return digest([each[:2] for each in files]), digest([each for each in files if not each[2]])

    async def last_tag(self) -> tuple[str, list[str]]:
        """The nearest tag behind HEAD, and the paths that have changed since."""
        if not (tag := await self.maybe("describe", "--tags", "--abbrev=0")):
            return "", []
        changed = await self("diff", "--name-only", "-z", f"refs/tags/{tag}", "HEAD", *WORK_ONLY)
        return tag, [path for path in changed.split("\0") if path]

    async def commits(self, shas: Sequence[str]) -> list[Commit]:
        """Those of the commits that change anything besides bookkeeping, each with its diff."""
        commits = await self._log(shas, *WORK_ONLY)
        unread = {
            file.path
            for commit in commits
            for file in commit.files
            if file.blob and not is_media(file.path)
        }
        if not unread:
            return commits
        # UTF-16, or an attribute, makes git call a text file binary. It can still hold a secret.
        as_text = await self._log(
            shas, "--text", "--", *(f":(literal){path}" for path in sorted(unread))
        )

        def with_secrets() -> list[Commit]:
            lines = {
                (commit.sha, file.path): tuple(
                    n for n in file.lines if n.sign == ADDED and find_secrets(n.text)
                )
                for commit in as_text
                for file in commit.files
            }
            return [
                replace(
                    c,
                    files=tuple(
                        replace(f, lines=lines.get((c.sha, f.path), ())) if f.blob else f
                        for f in c.files
                    ),
                )
                for c in commits
            ]

        return await asyncio.to_thread(with_secrets)

    async def _log(self, shas: Sequence[str], *limits: str) -> list[Commit]:
        mark = os.urandom(8).hex()
        log = ["log", "--no-walk=unsorted", "--stdin", "--root", f"--format={mark}%H%n%an%n%ct%n%s"]
        shown = await self(*log, *_PATCH, *limits, stdin="\n".join(shas), limit=MAX_DIFF_BYTES)

        def parse() -> list[Commit]:
            records = shown.replace("\0", "").split(mark)[1:]
            return [
                Commit(sha, author, float(at), subject, parse_patch(patch))
                for sha, author, at, subject, patch in (
                    f"{each}\n".split("\n", 4) for each in records
                )
            ]

        return await asyncio.to_thread(parse)

    async def uncommitted(self) -> tuple[FileDiff, ...]:
        against = "HEAD" if await self.maybe("rev-parse", "-q", "--verify", "HEAD") else "--cached"
        patch = await self("diff", *_PATCH, against, *WORK_ONLY, limit=MAX_DIFF_BYTES)
        return await asyncio.to_thread(parse_patch, patch)
