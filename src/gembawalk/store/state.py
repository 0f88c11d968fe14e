"""The one door to the state: whatever a statement writes is redacted on its way in.

A new table or front end needs to do nothing. What has to stay exact says so, by the name of its
column, by the name of its JSON field (`ID_FIELDS`), or by being wrapped in `Exact`.
"""

import asyncio
import re
from collections.abc import Container, Iterable, Sequence
from typing import TypeVar

import msgspec

from gembawalk.store.database import Database, Exact, Json, dump, load

T = TypeVar("T")
ID_COLUMNS = frozenset({"id", "item", "key", "sha", "tree", "nonce", "seat", "command", "version"})
"""Rows are found by what is in these columns, so it must not change."""

_WRITE = r"(?is)\b(?:(?:INSERT|REPLACE)\b[\w\s]*?\bINTO|UPDATE(?:\s+OR\s+\w+)?)\s+(\w+)(.*)"
_VALUES = r"(?is)\s*(?:\(([^)]*)\)\s*)?VALUES\s*(\(.*)"
_TOKEN = r"(?i)('[^']*'|\?\d*|[(),])|(\w+)(\s*=|\s+I[NS]\b)?"


def bound_columns(rest: str, columns: Sequence[str]) -> dict[int, set[str]]:
    """The columns that each value is for, by its position, in a statement after its table's name.

    In `VALUES (…)` a value's place tells, and elsewhere the last `column =`. Where neither
    does, the column is "".
    """
    listed = list(columns)
    if in_values := re.match(_VALUES, rest):
        listed = re.findall(r"\w+", in_values[1]) if in_values[1] else listed
        rest = in_values[2]
    found: dict[int, set[str]] = {}
    column, depth = "", 0
    for token, word, compared in re.findall(_TOKEN, rest):
        depth += (token == "(") - (token == ")")
        if token.startswith("?"):
            position = int(token[1:]) - 1 if token[1:] else max(found, default=-1) + 1
            found.setdefault(position, set()).add(column)
        elif in_values and token in ("(", ",") and depth == 1:
            column = listed.pop(0) if listed else ""
        elif not depth and (in_values or compared or token == ","):
            column, in_values = word, None
    return found


class StateDatabase(Database):
    keep: Container[str] = ()
    """The commit hashes and ids that the workspace knows, which are left as they are."""

    async def redacted(self, value: T, *, fingerprints: bool = True) -> T:
        from gembawalk.domain.base.secrets import redact_all

        def blank() -> T:
            safe = redact_all(msgspec.to_builtins(value), self.keep, fingerprints=fingerprints)
            return msgspec.convert(safe, type(value))

        return await asyncio.to_thread(blank)

    async def _prepared(
        self, sql: str, rows: Iterable[Sequence[object]]
    ) -> Iterable[Sequence[object]]:
        if not (write := re.search(_WRITE, sql)):
            return rows
        table, rest = write.groups()
        names = await self.column("SELECT name FROM pragma_table_info(?) ORDER BY cid", table)
        bound = {} if "?" in sql[: write.start()] else bound_columns(rest, names)
        ids = {at for at, columns in bound.items() if columns <= ID_COLUMNS}
        safe = [list(row) for row in rows]
        texts = [
            (row, at, value)
            for row in safe
            for at, value in enumerate(row)
            if isinstance(value, str) and at not in ids and not isinstance(value, Exact)
        ]
        if texts:
            decoded = [load(text, object) if isinstance(text, Json) else text for *_, text in texts]
            # Nothing is ever looked up in the log by a fingerprint, so it keeps none by its shape.
            blanked = await self.redacted(decoded, fingerprints=table != "events")
            for (row, at, text), before, after in zip(texts, decoded, blanked, strict=True):
                if after != before:
                    row[at] = dump(after) if isinstance(text, Json) else after
        return safe
