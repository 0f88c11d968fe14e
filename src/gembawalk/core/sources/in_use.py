"""Which trackers are in use. That is kept outside the cache, so that deleting it releases no hold."""

from collections.abc import Collection, Mapping

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest
from gembawalk.domain.work.items import BUILTIN, GIT
from gembawalk.store.values import OBSERVED_SOURCES, Value
from gembawalk.trackers.source import POLL, SourceState


class Named(Struct, frozen=True):
    """The trackers that the shared record names, as of one version of the file."""

    stamp: str = ""
    trackers: tuple[str, ...] = ()
    error: str = ""


_NAMED = Value("record_trackers", Named, Named())


def _live_at(session: Session) -> Value[dict[str, float]]:
    """Each worktree has its own copy of a tracker's files, and so its own times."""
    return Value(f"live_at:{digest(bytes(session.workspace.root))}", dict[str, float], {})


async def named_in_record(session: Session) -> Named:
    """A record need not be taken over for this, since a name can only make a gate stricter."""
    if not (session.workspace.team_dir / "record.toml").exists():
        return Named()
    from gembawalk.config import record

    cache, stamp = (await session.index()).db, record.stamp(session.workspace)
    if (named := await _NAMED.get(cache)).stamp != stamp:
        try:
            named = Named(stamp, tuple(record.read(session.workspace).trackers))
        except GembaError as error:
            named = Named(stamp, error=str(error))
        await _NAMED.set(cache, named)
    return named


async def remembered(session: Session) -> dict[str, SourceState]:
    """Return each source's state in the index, with what is known of it from elsewhere."""
    states = await (await session.index()).sources()
    live_at = await _live_at(session).get(session.db)
    used = {*await OBSERVED_SOURCES.get(session.db), *(await named_in_record(session)).trackers}
    for name in used - {BUILTIN}:
        state = states.get(name, SourceState(name))
        states[name] = replace(state, in_use=True, live_at=max(state.live_at, live_at.get(name, 0)))
    return states


async def remember(session: Session, states: Mapping[str, SourceState]) -> None:
    """Keep when each tracker that can fall back on a copy was last read itself."""
    old = await (kept := _live_at(session)).get(session.db)
    local = (s for s in states.values() if s.name not in (BUILTIN, GIT) and s.stamp != POLL)
    if new := {s.name: s.live_at for s in local if s.live_at > old.get(s.name, 0)}:
        await kept.set(session.db, old | new)


async def forget(session: Session, gone: Collection[str]) -> None:
    """A tracker that was taken out of the workspace starts afresh if it comes back."""
    if not gone:
        return
    async with (db := session.db).transaction():
        await OBSERVED_SOURCES.set(db, [n for n in await OBSERVED_SOURCES.get(db) if n not in gone])
        times = await (kept := _live_at(session)).get(db)
        await kept.set(db, {name: at for name, at in times.items() if name not in gone})


async def here(session: Session) -> list[str]:
    """List the trackers that this workspace has, and that have given it items."""
    observed, states = (
        await OBSERVED_SOURCES.get(session.db),
        await (await session.index()).sources(),
    )
    used = (name for name, state in states.items() if state.items or name in observed)
    return [name for name in used if name not in (BUILTIN, GIT)]
