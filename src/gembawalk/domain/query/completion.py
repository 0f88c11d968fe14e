"""What the last word of a query could become: a field, or one of a field's values."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from gembawalk.domain.base.text import fold
from gembawalk.domain.query.catalog import Catalog
from gembawalk.domain.query.syntax import HEAD, ME, NONE, STATES, TOKEN, Field

_MAX_COMPLETIONS = 12
_SPANS = (">90d", ">30d", ">6m", ">1y", "<1w")
_FIXED = {
    Field.PRIORITY: ("0", "1", "2", "3", "4", "<=1", ">=2", ">=3"),
    Field.QUIET: _SPANS,
    Field.AGE: _SPANS,
    Field.IS: STATES,
}


class Completion(NamedTuple):
    query: str
    """The whole query, once this is taken."""
    word: str
    about: str = ""


def without_last_term(text: str) -> str:
    """Return the query up to the term that is still being typed, if one is."""
    last = [*TOKEN.finditer(text)][-1:]
    return text[: last[0].start()] if last and last[0].end() == len(text) else text


def complete(text: str, catalog: Catalog, saved: Mapping[str, str]) -> list[Completion]:
    start = len(without_last_term(text))
    head = HEAD.match(text, start)
    assert head  # every part of it is optional
    name, typed = (head[2] or "").lower(), text[head.end() :]
    if not name:
        typed = typed.removeprefix("-")
        stem, fields = text[: len(text) - len(typed)], [f for f in Field if saved or f != "saved"]
        return [Completion(f"{stem}{f}:", f"{f}:") for f in fields if f.startswith(typed.lower())]
    if name not in tuple(Field):
        return []
    *given, last = (fold(each).strip('"') for each in typed.split(","))
    stem = text[: len(text) - len(typed.rpartition(",")[2])]
    fitting = (
        (value, about)
        for value, about in _values(Field(name), catalog, saved)
        if value not in given
        and (fold(value).startswith(last) or (name == Field.EPIC and last in fold(value + about)))
    )
    offered = list(islice(fitting, _MAX_COMPLETIONS))
    if any(fold(value) == last for value, _ in offered):
        return []
    return [Completion(stem + quoted(value), value, about) for value, about in offered]


def quoted(value: str) -> str:
    return f'"{value}"' if re.search(r"[\s,]", value) else value


def _values(field: Field, catalog: Catalog, saved: Mapping[str, str]) -> Iterable[tuple[str, str]]:
    if field in _FIXED:
        return [(value, "") for value in _FIXED[field]]
    if field is Field.SAVED:
        return saved.items()
    if field is Field.EPIC:
        return _epics(catalog)
    counted = catalog.values(field).most_common()
    own = [(ME, "")] if field is Field.ASSIGNEE else []
    counted.sort(key=lambda pair: pair[0] == NONE and field is Field.LABEL)
    return [*((value, f"{size:,}" if size else "") for value, size in counted), *own]


def _epics(catalog: Catalog) -> Iterator[tuple[str, str]]:
    yield from ((row.id, row.title) for row in catalog.parents)
    yield NONE, ""
