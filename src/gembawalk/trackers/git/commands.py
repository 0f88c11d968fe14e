"""The git commands that gembawalk runs."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterable, Mapping
from pathlib import Path

from gembawalk.domain.base.text import digest
from gembawalk.domain.work.paths import BOOKKEEPING, is_bookkeeping
from gembawalk.trackers import programs
from gembawalk.trackers.programs import ProgramError

MAX_BLOB_BYTES = 4 << 20
WORK_ONLY = ("--", ".", *(f":(exclude){place}" for place in BOOKKEEPING))
# A user's own settings must not change what git prints.
_SETTINGS = ["core.quotePath=true", "i18n.logOutputEncoding=UTF-8", "log.showSignature=false"]
_SETTINGS += ["diff.suppressBlankEmpty=false", "diff.relative=false", "log.follow=false"]
_BLOBS_AT_ONCE = 200
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})


def printable(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def _quoted_line(path: str) -> str:
    """Without quotes, git would cut a name such as macOS's `Icon\\r` at its line ending."""
    return f'"./{path.translate(_ESCAPES)}"\n'


class Git:
    def __init__(
        self, root: Path, *, bare: bool = False, env: Mapping[str, str | None] = {}
    ) -> None:
        self.root, self.bare, self._env = root, bare, env

    async def result(
        self, *arguments: str, stdin: str = "", limit: int = programs.MAX_OUTPUT_BYTES
    ) -> programs.Result:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        return await programs.run(
            ["git", *settings, *arguments],
            self.root,
            stdin=os.fsencode(stdin),
            env={"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", **self._env},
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

    async def paths(self, *arguments: str) -> list[str]:
        """NUL-separated entries. A name that is not UTF-8 keeps its bytes, as the system has them."""
        result = await self.checked(*arguments)
        return [os.fsdecode(entry) for entry in result.out.split(b"\0") if entry]

    async def dirty(self) -> dict[str, str]:
        """Each path with uncommitted changes, and its two-letter status."""
        if self.bare:
            return {}
        entries = await self.paths(
            "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"
        )
        return {entry[3:]: entry[:2] for entry in entries if not is_bookkeeping(entry[3:])}

    async def ignored(self) -> list[str]:
        """Files that are tracked, though git is told to ignore them."""
        if self.bare:
            return []
        found = await self.paths("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
        return [printable(path) for path in found]

    async def trees(self, dirty: Mapping[str, str]) -> tuple[str, str]:
        """Fingerprints of all the files on disk, and of the tracked ones. Committing keeps the first."""
        present = [path for path in dirty if (self.root / path).is_file()]
        staged, hashes = await asyncio.gather(
            self.paths("ls-files", "--stage", "-z"),
            self("hash-object", "--stdin-paths", stdin="".join(map(_quoted_line, present))),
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

    async def blobs(self, ids: Iterable[str]) -> AsyncIterator[tuple[str, bytes]]:
        """The content of each blob that git has, and that is within MAX_BLOB_BYTES."""
        if not (asked := list(dict.fromkeys(ids))):
            return
        checked = await self("cat-file", "--batch-check", stdin="\n".join(asked))
        found = zip(asked, map(str.split, checked.splitlines()), strict=True)
        sizes = [(name, int(about[2])) for name, about in found if about[1] == "blob"]
        sizes = [(name, size) for name, size in sizes if size <= MAX_BLOB_BYTES]
        for start in range(0, len(sizes), _BLOBS_AT_ONCE):
            some = dict(sizes[start : start + _BLOBS_AT_ONCE])
            out, end = (await self.checked("cat-file", "--batch", stdin="\n".join(some))).out, -1
            for name, size in some.items():
                end = out.index(b"\n", end + 1) + 1 + size
                yield name, out[end - size : end]
