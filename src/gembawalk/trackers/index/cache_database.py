"""The index's file. It is only a cache, so damage is mended by starting again."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar

import msgspec

from gembawalk.domain.base.errors import GembaError
from gembawalk.store.database import DamagedError, Database

T = TypeVar("T")


class CacheDatabase(Database):
    """Once it is found damaged, every statement fails until `renew`, so none sees half a cache."""

    _schema = ""
    _inode = 0
    _is_damaged = False

    @classmethod
    async def at(cls, path: Path, schema: str) -> Self:
        try:
            db = await cls.open(path, [schema])
        except DamagedError:
            path.unlink(missing_ok=True)
            db = await cls.open(path, [schema])
        db._schema, db._inode = schema, path.stat().st_ino
        await db.run("PRAGMA cache_spill = OFF")  # readers go on while a large import is written
        return db

    def _is_in_place(self) -> bool:
        """Another process may have found the damage first, and removed or replaced the file."""
        with suppress(OSError):
            return self.path.stat().st_ino == self._inode
        return False

    async def renew(self) -> bool:
        """Start on a new file if this one has been given up, and return whether it had been."""
        if self._is_in_place() and not self._is_damaged:
            return False
        async with self._exclusive():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            new = await self.at(self.path, self._schema)
            old, self._connection = self._connection, new._connection
            self._inode, self._is_damaged = new._inode, False
        await old.close()
        return True

    def _damaged(self, cause: object) -> GembaError:
        if self._is_in_place():
            self.path.unlink(missing_ok=True)
        self._is_damaged = True
        return DamagedError("the cache was damaged, and has been thrown away; try that again")

    async def _prepared(
        self, sql: str, rows: Iterable[Sequence[object]]
    ) -> Iterable[Sequence[object]]:
        if self._is_damaged:
            raise self._damaged("")
        return rows

    async def structs(self, shape: type[T], sql: str, *values: object) -> list[T]:
        try:
            return await super().structs(shape, sql, *values)
        except msgspec.DecodeError as error:
            raise self._damaged(error) from error
