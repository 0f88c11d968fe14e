"""Requests to GitHub through `gh api`, and one clear line for each way that they fail."""

import asyncio
import re
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from gembawalk.domain.base import dates
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import shorten
from gembawalk.trackers import programs
from gembawalk.trackers.github.cache import Cache
from gembawalk.trackers.github.remote import Repo
from gembawalk.trackers.source import NotSetUpError

T = TypeVar("T")

SECONDS = 60.0
MAX_REPLY_BYTES = 128 << 20
NO_ANSWER = "GitHub could not answer: "
_JSON = "application/vnd.github+json"
_VERBATIM = "--allow-escape-sequences"
_NEEDS_LOGIN = 4  # gh's exit status
_MAX_PAUSE_SECONDS = 3600
_PAUSE_FILE = "pause.json"
_GAVE_UP = (502, 504)  # how GitHub ends a query after ten seconds, unless it says so in words
_TOO_HEAVY = re.compile(r"(?i)timeout|timed ?out|in time|RESOURCE_LIMITS_EXCEEDED")
# Settings meant for a person at a terminal would colour, page or pad what gh prints.
_PLAIN = {
    **dict.fromkeys(("GH_FORCE_TTY", "GH_PAGER", "CLICOLOR_FORCE", "GH_REPO"), ""),
    **dict.fromkeys(("NO_COLOR", "GH_PROMPT_DISABLED", "GH_NO_UPDATE_NOTIFIER"), "1"),
    "GH_DEBUG": "0",
}


class RefusedError(GembaError):
    """GitHub answered, and said no. `kind` is the HTTP status, or the GraphQL error's type."""

    def __init__(self, message: str, kind: int | str) -> None:
        super().__init__(message)
        self.kind = kind


class TooSlowError(GembaError):
    """A query was not answered in time. With `silent`, not even a refusal came."""

    def __init__(self, message: str, *, silent: bool = False) -> None:
        super().__init__(message)
        self.silent = silent


class _Pause(Struct, frozen=True):
    until: float = 0.0
    message: str = ""


class Problem(Struct):
    message: str = ""
    type: str = ""
    field: str = ""
    code: str = ""
    path: list[str | int] = []

    def __str__(self) -> str:
        return self.message or f"{self.field} {self.code}".strip()


class _Envelope(Struct):
    data: Any = None
    message: str = ""
    errors: list[Problem | str] = []

    @property
    def complaint(self) -> str:
        return shorten(": ".join(filter(None, (self.message, *map(str, self.errors[:1])))), 200)


class Reply(Struct, frozen=True):
    status: int
    headers: dict[str, str]
    body: bytes

    def json(self, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(self.body, type=shape)
        except (msgspec.MsgspecError, UnicodeDecodeError) as error:
            raise nonsense(error) from None


def nonsense(cause: object) -> GembaError:
    return GembaError(f"GitHub's reply cannot be read: {shorten(str(cause), 200)}")


def missing() -> str:
    return "" if shutil.which("gh") else "gh is not installed, or not on the PATH"


class Api:
    def __init__(self, repo: Repo, cwd: Path, cache_dir: Path) -> None:
        self.repo, self._cwd = repo, cwd
        self.clock = 0.0
        """GitHub's own time at its last reply. This machine's may be off."""
        # A limit is on the account, so its pause is shared by all of the user's workspaces.
        self._shared, self._pause = Cache(cache_dir.parent, repo.host), _Pause()

    async def rest(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        accept: str = _JSON,
        limit: int = MAX_REPLY_BYTES,
    ) -> Reply:
        """`path` lies under the repository, and is already percent-encoded."""
        return await self._send(method, f"repos/{self.repo}/{path}", body, accept, limit)

    async def graphql(
        self, query: str, variables: Mapping[str, object]
    ) -> tuple[dict[str, Any], list[Problem]]:
        """Return what is in and beside the answer's `repository`, and the errors that came too."""
        named = {"owner": self.repo.owner, "name": self.repo.name, **variables}
        body = {"query": query, "variables": named}
        try:
            reply = await self._send("POST", "graphql", body, _JSON, MAX_REPLY_BYTES)
        except programs.ProgramTimeoutError as error:
            raise TooSlowError(str(error), silent=True) from None
        except RefusedError as error:
            if error.kind in _GAVE_UP:
                raise TooSlowError(str(error)) from None
            raise
        answer = reply.json(_Envelope)
        problems = [Problem(each) if isinstance(each, str) else each for each in answer.errors]
        for problem in problems:
            if problem.type.startswith("RATE_LIMIT"):
                raise await self._rate_limited(reply, problem.message)
        if any(
            _TOO_HEAVY.search(f"{each.type} {each.message}")
            for each in problems
            if each.type != "NOT_FOUND"
        ):
            raise TooSlowError(NO_ANSWER + answer.complaint)
        match answer.data:
            case {"repository": dict(repository)}:
                return {**answer.data, **repository}, problems
        if not problems:
            raise nonsense(f"it has nothing on {self.repo}")
        return {}, problems

    async def _send(self, method: str, path: str, body: object, accept: str, limit: int) -> Reply:
        if why := missing():
            raise NotSetUpError(why)
        for pause in (self._pause, await asyncio.to_thread(self._shared.load, _PAUSE_FILE, _Pause)):
            if pause and 0 < pause.until - time.time() <= _MAX_PAUSE_SECONDS:
                raise GembaError(pause.message)  # GitHub may ban a client that keeps asking
        words = [path, "--include", f"--method={method}", f"--header=Accept: {accept}"]
        # A diff may hold escape codes, which a recent gh prints only if told to.
        result = await self._gh(words if accept == _JSON else [*words, _VERBATIM], body, limit)
        if f"unknown flag: {_VERBATIM}".encode() in result.err:
            result = await self._gh(words, body, limit)
        reply = _parse(result.out)
        if result.code == _NEEDS_LOGIN or (reply and reply.status == 401):
            host = self.repo.host
            raise NotSetUpError(f"gh is not logged in to {host}; run `gh auth login -h {host}`")
        if reply is None:
            if result.code:
                raise GembaError(f"gh could not reach {self.repo.host}: {result.complaint}")
            raise nonsense(f"gh printed '{shorten(result.text, 60)}'")
        if reply.status >= 300:
            raise await self._refusal(reply)
        # gh also fails on GraphQL's `errors`, which the caller has better words for.
        if result.code and not (path == "graphql" and reply.body.rstrip().endswith(b"}")):
            raise nonsense(result.complaint)
        try:
            self.clock = parsedate_to_datetime(reply.headers.get("date", "")).timestamp()
        except ValueError:
            self.clock = time.time()
        return reply

    async def _gh(self, words: list[str], body: object, limit: int) -> programs.Result:
        command = ["gh", "api", *words, *([] if body is None else ["--input=-"])]
        stdin, env = b"" if body is None else _encode(body), {**_PLAIN, "GH_HOST": self.repo.host}
        return await programs.run(
            command, self._cwd, stdin=stdin, env=env, seconds=SECONDS, limit=limit
        )

    async def _refusal(self, reply: Reply) -> GembaError:
        said = ""
        with suppress(GembaError):  # a proxy's error page is not JSON
            said = reply.json(_Envelope).complaint
        if reply.status == 429 or (reply.status == 403 and "rate limit" in said.lower()):
            return await self._rate_limited(reply, said)
        message = ": ".join(filter(None, (f"GitHub answered HTTP {reply.status}", said)))
        return RefusedError(message, reply.status)

    async def _rate_limited(self, reply: Reply, said: str) -> GembaError:
        now, headers = time.time(), reply.headers
        spent = headers.get("x-ratelimit-remaining") == "0"
        if (wait := headers.get("retry-after", "")).isdecimal():
            until = now + int(wait)
        elif spent and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
            until = int(reset)
        else:
            until = now + 60
        until = min(until, now + _MAX_PAUSE_SECONDS)
        which = "secondary rate limit" if "secondary" in said.lower() else "rate limit"
        self._pause = _Pause(until, f"GitHub's {which} is reached, until {dates.minute(until)}")
        with suppress(GembaError):  # on a full disk, this process at least still waits
            await asyncio.to_thread(self._shared.save, _PAUSE_FILE, self._pause)
        return GembaError(self._pause.message)


def _encode(body: object) -> bytes:
    try:
        return msgspec.json.encode(body)
    except UnicodeEncodeError:
        raise GembaError("GitHub takes only valid Unicode text") from None


def _parse(printed: bytes) -> Reply | None:
    head, blank, body = printed.partition(b"\r\n\r\n")
    if not blank or not (status := re.match(rb"HTTP/\S+ (\d{3})", head)):
        return None
    fields = (line.partition(":") for line in head.decode("latin-1").splitlines()[1:])
    return Reply(int(status[1]), {name.lower(): text.strip() for name, _, text in fields}, body)
