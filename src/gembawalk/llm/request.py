"""A request to a model and what comes back, in terms that need no SDK."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from gembawalk.domain.base.errors import GembaError


class ModelError(GembaError):
    """A call gave no usable answer."""


class UnbilledError(ModelError):
    """The request was turned away, or never arrived, so it cost nothing."""


class UnavailableError(UnbilledError):
    """The next request would most likely meet the same: a bad key, a rate limit, no server."""


class Request(Struct, frozen=True):
    model: str
    system: str
    messages: list[dict[str, Any]]
    max_tokens: int
    schema: dict[str, Any] | None = None
    may_think: bool = True
    tools: Sequence[dict[str, Any]] = ()
    must_answer: bool = False
    """The tools stay declared, as the turns so far need, but may not be called."""


class Usage(Struct, frozen=True):
    fresh: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    @property
    def input(self) -> int:
        return self.fresh + self.cache_read + self.cache_write


class Response(Struct, frozen=True):
    text: str
    usage: Usage
    fault: str = ""
    """Why `text` is not a whole answer, if it is not."""
    blocks: list[dict[str, Any]] = []
    """The answer as it has to be sent back, if it calls a tool."""


def with_cache_mark(turn: dict[str, Any]) -> dict[str, Any]:
    """Ask the service to keep the request up to the end of `turn`, for the next one to reuse."""
    content = turn["content"]
    *earlier, last = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return turn | {"content": [*earlier, last | {"cache_control": {"type": "ephemeral"}}]}


def schema_of(shape: type) -> dict[str, Any]:
    """The JSON Schema for a struct, in the closed and flat form that structured output takes."""
    whole = msgspec.json.schema(shape)

    def inlined(node: Any) -> Any:
        if isinstance(node, list):
            return [inlined(each) for each in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            target = whole["$defs"][node["$ref"].rpartition("/")[2]]
            return inlined({key: value for key, value in target.items() if key != "title"})
        closed = {"additionalProperties": False} if node.get("type") == "object" else {}
        typed = {"type": "string"} if "enum" in node else {}
        return {key: inlined(value) for key, value in node.items()} | closed | typed

    flat: dict[str, Any] = inlined(whole)
    return flat


def tool(name: str, shape: type) -> dict[str, Any]:
    """A tool whose input is the struct `shape`, described by its docstring."""
    schema = schema_of(shape)
    return {"name": name, "description": schema.pop("description"), "input_schema": schema}
