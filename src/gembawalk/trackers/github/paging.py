"""Ask GraphQL queries page by page, of a server that may be slow, old, or willing only in part."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import msgspec

from gembawalk.domain.base.dates import DAY
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest, shorten
from gembawalk.trackers.github.api import (
    NO_ANSWER,
    Api,
    Problem,
    RefusedError,
    TooSlowError,
    nonsense,
)
from gembawalk.trackers.github.cache import Cache
from gembawalk.trackers.github.records import Page

T = TypeVar("T")
Answer = dict[str, Any]

MORE = "pageInfo { hasNextPage endCursor }"
_SIZE = "PAGE_SIZE"
_SIZES_FILE = "page-sizes.json"
_TYPES = {"after": "String", "since": "DateTime", "number": "Int!", "id": "ID!"}


def convert(value: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise nonsense(error) from None


def listing(connection: str, fields: str, *arguments: str) -> str:
    """Select the list that `Pager.pages` is to follow."""
    given = ", ".join([f"first: {_SIZE}", *arguments, "after: $after"])
    return f"page: {connection}({given}) {{ nodes {{ {fields} }} {MORE} }}"


class Pager:
    def __init__(self, api: Api, cache: Cache, recent_fields: Mapping[str, str]) -> None:
        """`recent_fields` has the selection of each field that an older server may lack."""
        self._api, self._cache, self._recent_fields = api, cache, recent_fields
        self._absent: set[str] = set()

    async def ask(self, selection: str, *, in_part: bool = False, **variables: object) -> Answer:
        """With `in_part`, a record that GitHub gives only in part is kept, and says what it lacks."""
        declared = "".join(f", ${name}: {_TYPES[name]}" for name in variables)
        while True:
            absent = set(self._absent)
            for name in absent:
                selection = selection.replace(self._recent_fields[name], "")
            # What is asked for by its id lies beside the repository, and all else inside it.
            inside, beside = ("id", selection) if "id" in variables else (selection, "")
            query = f"""query($owner: String!, $name: String!{declared}) {{ {beside}
                repository(owner: $owner, name: $name) {{ {inside} }} }}"""
            answer, problems = await self._api.graphql(" ".join(query.split()), variables)
            said = " ".join(problem.message for problem in problems)
            unknown = set(re.findall(r"Field '(\w+)' doesn't exist on type", said))
            if not (unknown := (unknown - absent) & self._recent_fields.keys()):
                break
            self._absent |= unknown
        for problem in problems:
            if not (in_part and _note(answer, problem)):
                raise RefusedError(NO_ANSWER + shorten(problem.message, 200), problem.type)
        return convert(_without_holes(answer), Answer) if problems else answer

    async def shrinking(self, name: str, size: int, attempt: Callable[[int], Awaitable[T]]) -> T:
        """Ask for less until GitHub answers in time. For a day, every process starts that small."""
        kept = await asyncio.to_thread(self._cache.load, _SIZES_FILE, dict[str, tuple[int, float]])
        sizes = {key: pair for key, pair in (kept or {}).items() if time.time() - pair[1] < DAY}
        size = sizes[name][0] if name in sizes else size
        while True:
            try:
                return await attempt(size)
            except TooSlowError as error:
                if size == 1:
                    raise
                size = max(1, size // 4)
                sizes[name] = (size, time.time())
                with suppress(GembaError):
                    await asyncio.to_thread(self._cache.save, _SIZES_FILE, sizes)
                if error.silent:
                    raise  # each further try could take as long again

    async def pages(
        self,
        selection: str,
        shape: type[Page[T]],
        *,
        size: int = 100,
        in_part: bool = False,
        after: str | None = None,
        **variables: object,
    ) -> AsyncIterator[tuple[Answer, Page[T]]]:
        async def ask(after: str | None, size: int) -> Answer:
            sized = selection.replace(_SIZE, str(size))
            return await self.ask(sized, in_part=in_part, after=after, **variables)

        followed = set()
        while True:
            answer = await self.shrinking(digest(selection), size, partial(ask, after))
            page = convert(convert(answer.get("item", answer), Answer).get("page"), shape)
            info, after = page.page_info, page.cursor
            if not info or (info.has_next_page and (not after or after in followed)):
                raise nonsense("its pages do not follow one another")
            yield answer, page
            if not after:
                return
            followed.add(after)


def _note(answer: Answer, problem: Problem) -> bool:
    """Note a problem on the record or the page that it is about. Return False if there is none."""
    cause = shorten(problem.message, 200)
    match problem.path, answer:
        case ["repository", "item", str(field), *_], {"item": dict(record)}:
            record.setdefault("missing", {})[field] = cause
        case ["repository", "page", "nodes", int(n), *inside], {"page": {"nodes": list(nodes)}}:
            if inside and n < len(nodes) and isinstance(nodes[n], dict):
                nodes[n].setdefault("missing", {})[inside[0]] = cause
            else:
                answer["page"]["lost"] = cause
        case _:
            return False
    return True


def _without_holes(value: object) -> object:
    """GitHub leaves a null in the place of each entry, or list of entries, that it withholds."""
    if isinstance(value, list):
        return [_without_holes(each) for each in value if each is not None]
    if isinstance(value, dict):
        return {k: _without_holes(v or [] if k == "nodes" else v) for k, v in value.items()}
    return value
