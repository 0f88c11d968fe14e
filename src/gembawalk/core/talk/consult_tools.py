"""The read-only tools of a consulted persona. They reach tracked files in the workspace, and no more."""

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
from gembawalk.domain.personas.persona import Overlay
from gembawalk.domain.prompts import context
from gembawalk.domain.work import paths
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import Evidence
from gembawalk.domain.work.items import GIT, Item
from gembawalk.llm.request import tool
from gembawalk.trackers.git import patches
from gembawalk.trackers.git.commands import Git

RESULT_TOKENS = 2000
_RESULT_BYTES = RESULT_TOKENS * context.BYTES_PER_TOKEN
_MAX_LINE_LENGTH = 240
_MAX_SEARCH_HITS = 200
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
        text = redact(text)
        if len(text) > _RESULT_BYTES:
            text = text[:_RESULT_BYTES].rpartition("\n")[0] + "\n(There is more.)"
        outcome = {"content": text, "is_error": failed}
        return {"type": "tool_result", "tool_use_id": call["id"], **outcome}

    async def _readable(self, path: str) -> bool:
        """A link counts only if what it leads to would be readable too."""
        if self._tracked is None:
            listed = await self._git("ls-files", "-z")
            self._tracked = set(listed.split("\0")) - set(await self._git.ignored())
        workspace = self._session.workspace
        if path not in self._tracked or not workspace.holds(workspace.root / path):
            return False
        target = (workspace.root / path).resolve().relative_to(workspace.root).as_posix()
        private = any(paths.is_secret_file(p) or p.startswith(".beads/") for p in (path, target))
        return target in self._tracked and not private

    async def _read_file(self, wanted: ReadFile) -> str:
        path = wanted.path.removeprefix("./")
        if not await self._readable(path):
            raise GembaError("that is not a tracked file that may be read")
        if b"\0" in (content := read_bytes(self._session.workspace.root / path)):
            raise GembaError("that file is not text")
        lines = list(enumerate(content.decode(errors="replace").split("\n"), 1))
        # Redacted whole and numbered first, so that no secret is cut in two and no number shifts.
        numbered = redact("\n".join(f"{number} {line}" for number, line in lines)).split("\n")
        shown = (line for line in numbered if int(line.partition(" ")[0]) >= wanted.from_line)
        return "\n".join(line[:_MAX_LINE_LENGTH] for line in shown) or "(No lines there.)"

    async def _search(self, wanted: Search) -> str:
        grep = ["grep", "-I", "-i", "-F", "-n", "-z", "--no-color", "--max-count=5"]
        found = await self._git.result(*grep, "-e", wanted.text, limit=_MAX_OUTPUT_BYTES)
        rows = found.text.split("\n")[:_MAX_SEARCH_HITS]
        hits = [row.split("\0", 2) for row in rows if row.count("\0") > 1]
        readable = [hit for hit in hits if await self._readable(hit[0])]
        lines = [f"{path}:{n}: {redact(text)[:_MAX_LINE_LENGTH]}" for path, n, text in readable]
        return "\n".join(lines) or "Nothing was found."

    async def _show_commit(self, wanted: ShowCommit) -> str:
        sha = wanted.commit.strip()
        # A stash or a dangling commit may hold files that were never meant to be tracked.
        is_id = re.fullmatch(r"[0-9a-f]{6,64}", sha)
        on_a_branch = is_id and await self._git.maybe("branch", "--all", "--contains", sha)
        if not on_a_branch or not (commits := await patches.read(self._git, [sha])):
            raise GembaError("there is no such commit on any branch")
        item = Item(sha, commits[0].subject, GIT, type="commit")
        evidence = Evidence(tuple(commits), ignored=tuple(await self._git.ignored()))
        return _shown(Case(item, self._session.now(), evidence=evidence))

    async def _show_item(self, wanted: ShowItem) -> str:
        found = await work.find_tracked(self._session, wanted.id)
        return _shown(await work.case(self._session, found))


def _shown(case: Case) -> str:
    return context.build(case, Overlay(), [], RESULT_TOKENS).text
