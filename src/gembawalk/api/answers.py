"""A route's return type is its answer. `domain/wire.py` gives both the JSON and the schema."""

from collections.abc import Awaitable, Callable
from functools import cache, wraps
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import msgspec
from fastapi.routing import APIRoute

from gembawalk.domain import wire

Responses = dict[int | str, wire.Json]
COMPONENTS: dict[str, wire.Json] = {}
"""The named schemas that the documented answers refer to."""


@cache
def _public_type(kind: Any) -> Any:
    """Return `kind` with each struct in it replaced by one that has just its public fields."""
    if (origin := get_origin(kind)) and origin is not Literal:
        generic: Any = Union if origin is UnionType else origin
        return generic[tuple(map(_public_type, get_args(kind)))]
    if not wire.has_shape(kind):
        return kind
    shape = wire.shape_of(kind)
    fields = [(name, _public_type(field.type)) for name, field in shape.fields.items()]
    return msgspec.defstruct(shape.name, fields)


def documented(description: str, *kinds: object) -> wire.Json:
    """Describe, for OpenAPI, a response whose body is one of `kinds`."""
    schemas, named = msgspec.json.schema_components(
        map(_public_type, kinds), ref_template="#/components/schemas/{name}"
    )
    for name, schema in named.items():
        if COMPONENTS.setdefault(name, schema) != schema:
            raise TypeError(f"two answers are called {name}; give one a Shape with another name")
    body = schemas[0] if len(schemas) == 1 else {"anyOf": list(schemas)}
    return {"description": description, "content": {"application/json": {"schema": body}}}


class JsonRoute(APIRoute):
    def __init__(self, path: str, endpoint: Callable[..., Awaitable[Any]], **options: Any) -> None:
        @wraps(endpoint)
        async def answer(**arguments: Any) -> Any:
            return wire.to_json(await endpoint(**arguments))

        # A route that returns one of several kinds describes each of its responses itself.
        success = options["responses"].get(200) or documented(
            "Successful Response", get_type_hints(endpoint)["return"]
        )
        options |= {"response_model": Any, "responses": {200: success} | options["responses"]}
        super().__init__(path, answer, **options)
