"""One SQLite connection, with transactions that tasks can share safely, and migrations."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

import aiosqlite
import msgspec

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import shorten

T = TypeVar("T")
AMONG = "IN (SELECT value FROM json_each(?))"
"""This condition takes a list of any length as one value, made with `dump`."""
_BUSY_SECONDS = 60
_ADVICE = {
    "SQLITE_FULL": "the disk is full; nothing was changed",
    "SQLITE_READONLY": "it cannot be written; check the permissions of the file and its folder",
    "SQLITE_CANTOPEN": "it cannot be opened; check the permissions of the file and its folder",
    "SQLITE_BUSY": "another program has kept it locked for a minute",
}


class DamagedError(GembaError):
    """The file is not a sound database."""


class Json(str):
    """What `dump` makes. The state redacts the strings inside it, and not its text as a whole."""


class Exact(str):
    """Text that the state stores without redacting it. Each use says why that is safe."""


def dump(value: object) -> Json:
    return Json(msgspec.json.encode(value), "utf-8")


def load(text: str, shape: type[T]) -> T:
    return msgspec.json.decode(str(text), type=shape)  # msgspec takes no subclass of str


class Database:
    """Other tasks wait while one is in a transaction, so none reads what is not yet committed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: aiosqlite.Connection
        self._lock = asyncio.Lock()
        self._owner: asyncio.Task[Any] | None = None

    @classmethod
    async def open(cls, path: Path, migrations: Sequence[str]) -> Self:
        """Migration N takes the file from version N to N + 1. A newer file is left untouched."""
        database = cls(path)
        async with database._exclusive():
            # The default rollback journal stays: WAL corrupts on network folders.
            connect = aiosqlite.connect(path, isolation_level=None, timeout=_BUSY_SECONDS)
            database._connection = await connect
        try:
            if await database.version() != len(migrations):
                await database._migrate(migrations)
        except BaseException:
            await database.close()
            raise
        return database

    async def version(self) -> int:
        return int(await self.value("PRAGMA user_version"))

    async def _migrate(self, migrations: Sequence[str]) -> None:
        async with self.transaction():
            version = await self.version()
            if version > len(migrations):
                raise GembaError(
                    f"{self.path} has format {version}, from a newer gembawalk; this one reads up "
                    f"to {len(migrations)}. Upgrade gembawalk. The file was not touched."
                )
            for script in migrations[version:]:
                for statement in script.split(";\n"):
                    await self.run(statement)
            await self.run(f"PRAGMA user_version = {len(migrations)}")

    async def close(self) -> None:
        await self._connection.close()

    @asynccontextmanager
    async def _exclusive(self) -> AsyncIterator[None]:
        if self._owner is asyncio.current_task():
            yield
            return
        async with self._lock:
            self._owner = asyncio.current_task()
            try:
                yield
            except sqlite3.DatabaseError as error:
                raise self._explained(error) from error
            finally:
                self._owner = None

    def _explained(self, error: sqlite3.DatabaseError) -> GembaError:
        code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        if code in ("SQLITE_CORRUPT", "SQLITE_NOTADB") or "decode to UTF-8" in str(error):
            return self._damaged(shorten(str(error), 80))
        return GembaError(f"{self.path}: {_ADVICE.get(code, error)}")

    def _damaged(self, cause: object) -> GembaError:
        return DamagedError(
            f"{self.path} is damaged ({cause}) and was left as it is. "
            "Copy a backup over it, or move it aside to start afresh."
        )

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        """A transaction inside another one is simply part of it."""
        nested = self._owner is asyncio.current_task()
        async with self._exclusive():
            if nested:
                yield
                return
            try:
                await self._connection.execute("BEGIN IMMEDIATE")
                yield
                await self._connection.commit()
            except BaseException:
                await self._connection.rollback()
                raise

    async def redacted(self, value: T, *, fingerprints: bool = True) -> T:
        """Return a struct or a list as it would be stored. A cache stores what it is given."""
        return value

    async def _prepared(
        self, sql: str, rows: Iterable[Sequence[object]]
    ) -> Iterable[Sequence[object]]:
        """The values of every statement pass through here, so that the state can redact them."""
        return rows

    async def rows(self, sql: str, *values: object) -> list[Any]:
        async with self._exclusive():
            (bound,) = await self._prepared(sql, [values])
            return list(await self._connection.execute_fetchall(sql, bound))

    async def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in await self.rows(sql, *values)]

    async def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        return next(iter(await self.column(sql, *values)), None)

    async def structs(self, shape: type[T], sql: str, *values: object) -> list[T]:
        """Decode the rows of a query that selects one column of JSON."""
        return [load(text, shape) for text in await self.column(sql, *values)]

    async def struct(self, shape: type[T], sql: str, *values: object) -> T | None:
        """The first row of a query that selects one column of JSON, or None."""
        return next(iter(await self.structs(shape, sql, *values)), None)

    async def run(self, sql: str, *values: object) -> int:
        """Run a statement, and return the id of the row that it inserted, if any."""
        async with self._exclusive():
            (bound,) = await self._prepared(sql, [values])
            return (await self._connection.execute(sql, bound)).lastrowid or 0

    async def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        async with self._exclusive():
            await self._connection.executemany(sql, await self._prepared(sql, rows))

    async def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Insert whole rows, each in place of any that has the same key."""
        if rows:
            marks = ", ".join("?" * len(rows[0]))
            await self.run_many(f"INSERT OR REPLACE INTO {table} VALUES ({marks})", rows)

    async def copy_to(self, path: Path) -> None:
        await self.run("VACUUM INTO ?", str(path))
