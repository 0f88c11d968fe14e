"""The read-only tools of a consulted persona. They reach tracked files in the workspace, and no more."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from gembawalk.config.files import read_bytes
from gembawalk.core.backlog import work
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import clean
from gembawalk.domain.evidence.withheld import may_hold_secrets
from gembawalk.domain.personas.persona import Overlay
from gembawalk.domain.prompts import context
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import Evidence
from gembawalk.domain.work.items import GIT, Item
from gembawalk.llm.request import tool
from gembawalk.trackers.git import patches
from gembawalk.trackers.git.commands import Git

RESULT_TOKENS = 2000
_RESULT_BYTES = RESULT_TOKENS * context.BYTES_PER_TOKEN
_MAX_LINE_LENGTH = 240
_MAX_FILES_SEARCHED = 100
_MAX_HITS_IN_A_FILE = 5
_MAX_OUTPUT_BYTES = 8 << 20
_Tool = tuple[type, Callable[[Any], Awaitable[str]]]


class ReadFile(Struct):
    """Read a file that git tracks, from a given line on."""

    path: str
    from_line: int = 1


class Search(Struct):
    """Find the lines of tracked files that hold some text, in any letter case."""

    text: str


class ShowCommit(Struct):
    """Show a commit, by its id, with its diff."""

    commit: str


class ShowItem(Struct):
    """Show an item of the tracker, by its id."""

    id: str


class Tools:
    def __init__(self, session: Session) -> None:
        self._session, self._git = session, Git(session.workspace.root)
        self._tracked: set[str] | None = None
        self._withheld: set[str] | None = None
        self._tools: dict[str, _Tool] = {"show_item": (ShowItem, self._show_item)}
        if session.workspace.in_git:
            self._tools["read_file"] = ReadFile, self._read_file
            self._tools["search"] = Search, self._search
            self._tools["show_commit"] = ShowCommit, self._show_commit
        self.declared = [tool(name, shape) for name, (shape, _) in self._tools.items()]

    async def result(self, call: Mapping[str, Any]) -> dict[str, Any]:
        """A refusal goes back to the model as the tool's error."""
        try:
            if call["name"] not in self._tools:
                raise GembaError("there is no such tool")
            shape, use = self._tools[call["name"]]
            text, failed = await use(msgspec.convert(call["input"], shape)), False
        except (GembaError, msgspec.ValidationError, OSError, ValueError) as error:
            text, failed = str(error), True
        if len(text) > _RESULT_BYTES:
            text = text[:_RESULT_BYTES].rpartition("\n")[0] + "\n(There is more.)"
        outcome = {"content": text, "is_error": failed}
        return {"type": "tool_result", "tool_use_id": call["id"], **outcome}

    async def _withheld_files(self) -> set[str]:
        """The tracked files that are ignored, and those that a secret file was once renamed to."""
        if self._withheld is None:
            log = ["log", "--all", "--reverse", "--format=", "-z"]
            deleted = await self._git(*log, "--name-only", "--no-renames", "--diff-filter=D")
            withheld = set(await self._git.ignored())
            # Finding renames reads files, so it is done only where there can be one to find.
            if any(map(may_hold_secrets, deleted.split("\0"))):
                fields = (await self._git(*log, "--name-status", "-M", "--diff-filter=R")).split(
                    "\0"
                )
                for old, new in zip(fields[1::3], fields[2::3], strict=True):
                    if old in withheld or may_hold_secrets(old):
                        withheld.add(new)
            self._withheld = withheld
        return self._withheld

    async def _readable(self, path: str) -> bool:
        """A link counts only if what it leads to would be readable too."""
        if self._tracked is None:
            listed = await self._git("ls-files", "-z")
            self._tracked = set(listed.split("\0")) - await self._withheld_files()
        workspace = self._session.workspace
        if path not in self._tracked or not workspace.holds(workspace.root / path):
            return False
        target = (workspace.root / path).resolve().relative_to(workspace.root).as_posix()
        private = any(may_hold_secrets(p) or p.startswith(".beads/") for p in (path, target))
        return target in self._tracked and not private

    def _redacted_lines(self, path: str) -> list[str]:
        """A file is redacted as a whole, since a name on one line can mark a secret on the next."""
        if b"\0" in (content := read_bytes(self._session.workspace.root / path)):
            raise GembaError("that file is not text")
        text = clean(content.decode(errors="replace"))
        return redact(text, self._session.known).split("\n")

    async def _read_file(self, wanted: ReadFile) -> str:
        path = wanted.path.removeprefix("./")
        if not await self._readable(path):
            raise GembaError("that is not a tracked file that may be read")
        lines = enumerate(await asyncio.to_thread(self._redacted_lines, path), 1)
        shown = (f"{n} {line}"[:_MAX_LINE_LENGTH] for n, line in lines if n >= wanted.from_line)
        return "\n".join(shown) or "(No lines there.)"

    async def _search(self, wanted: Search) -> str:
        """Only redacted text is matched, so that a hit cannot confirm a guess at a secret."""
        grep = ["grep", "-I", "-i", "-F", "-l", "-z", "--no-color", "-e", wanted.text]
        found = await self._git.result(*grep, limit=_MAX_OUTPUT_BYTES)
        shown: list[str] = []
        for path in found.text.split("\0")[:_MAX_FILES_SEARCHED]:
            if sum(map(len, shown)) <= _RESULT_BYTES and await self._readable(path):
                shown += await asyncio.to_thread(self._hits, path, clean(wanted.text).lower())
        return "\n".join(shown) or "Nothing was found."

    def _hits(self, path: str, wanted: str) -> list[str]:
        try:
            lines = enumerate(self._redacted_lines(path), 1)
        except GembaError as error:
            return [f"{path} was not searched: {error}"]
        hits = [
            f"{path}:{n}: {line[:_MAX_LINE_LENGTH]}" for n, line in lines if wanted in line.lower()
        ]
        return hits[:_MAX_HITS_IN_A_FILE]

    async def _show_commit(self, wanted: ShowCommit) -> str:
        sha = wanted.commit.strip()
        # A stash or a dangling commit may hold files that were never meant to be tracked.
        is_id = re.fullmatch(r"[0-9a-f]{6,64}", sha)
        on_a_branch = is_id and await self._git.maybe("branch", "--all", "--contains", sha)
        if not on_a_branch or not (commits := await patches.read(self._git, [sha])):
            raise GembaError("there is no such commit on any branch")
        item = Item(sha, commits[0].subject, GIT, type="commit")
        evidence = Evidence(tuple(commits), ignored=tuple(await self._withheld_files()))
        return await self._shown(Case(item, self._session.now(), evidence=evidence))

    async def _show_item(self, wanted: ShowItem) -> str:
        found = await work.find_tracked(self._session, wanted.id)
        return await self._shown(await work.case(self._session, found))

    async def _shown(self, case: Case) -> str:
        keep = self._session.known
        built = await asyncio.to_thread(context.build, case, Overlay(), [], RESULT_TOKENS, keep)
        return built.text
