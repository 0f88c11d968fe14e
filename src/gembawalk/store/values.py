"""The workspace's single values: its phase, its mode, its filter and the like."""

from typing import Any, Generic, TypeVar

from gembawalk.domain.notes.note import Filter
from gembawalk.domain.personas.persona import Persona
from gembawalk.domain.work.phases import FIRST_MODE, FIRST_PHASE, Mode, Phase
from gembawalk.store.database import Database, Exact, dump, load

T = TypeVar("T")


class Value(Generic[T]):
    def __init__(self, key: str, shape: Any, default: T, *, exact: bool = False) -> None:
        """An `exact` value is not redacted. It is only ever compared with what it was made from."""
        self._key, self._shape, self._default, self._exact = key, shape, default, exact

    async def get(self, db: Database) -> T:
        text = await db.value("SELECT value FROM settings WHERE key = ?", self._key)
        return self._default if text is None else load(text, self._shape)

    async def set(self, db: Database, value: T) -> None:
        text = Exact(dump(value)) if self._exact else dump(value)
        await db.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", self._key, text)


PHASE = Value("phase", Phase, FIRST_PHASE)
MODE = Value("mode", Mode, FIRST_MODE)
FILTER = Value("filter", Filter, Filter())
MODELS = Value[bool | None]("models", bool | None, None)
"""None until the operator has been asked."""
FIRST_RUN = Value("first_run", float, 0.0)
BUILTIN_STAMP = Value("builtin_stamp", str, "", exact=True)
ACCEPTED_ROSTER = Value[tuple[Persona, ...]]("accepted_roster", tuple[Persona, ...], (), exact=True)
SEEN_ROSTER = Value[dict[str, str]]("seen_roster", dict[str, str], {}, exact=True)
OBSERVED = Value[dict[str, int]]("observed", dict[str, int], {})
"""For each worktree's index, the last change in it that has been looked at."""
OBSERVED_SOURCES = Value[list[str]]("observed_sources", list[str], [])
AUTH_AWAKE = Value("auth_awake", bool, False)
SEEN_RECORD = Value("seen_record", str, "", exact=True)
