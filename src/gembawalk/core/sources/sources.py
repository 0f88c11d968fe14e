"""The workspace's sources of work, and keeping the index in step with them."""

import asyncio
import sys
from math import inf

from gembawalk.core.session import Session
from gembawalk.core.sources import in_use
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.work.items import BUILTIN, GIT
from gembawalk.trackers import programs
from gembawalk.trackers.git.repository import Repository
from gembawalk.trackers.registry import Registry
from gembawalk.trackers.source import POLL, Source, SourceState
from gembawalk.trackers.tracker import Context, Tracker

_IMPORT_SECONDS = 900
_RETRY_SECONDS = 90


class _Found:
    def __init__(self) -> None:
        self.sources: dict[str, Source] = {}


def known(session: Session) -> dict[str, Source]:
    """The sources that `present` last found."""
    return session.shared(_Found).sources


def registry(session: Session) -> Registry:
    return session.shared(Registry)


async def present(session: Session) -> dict[str, Source]:
    """Find the workspace's sources. Git comes last, since it needs the trackers' ids."""
    workspace, index = session.workspace, await session.index()
    last = await in_use.remembered(session)

    def context(name: str) -> Context:
        actor, state = session.caller.actor, last.get(name, SourceState(name))
        return Context(workspace, session.settings, actor, session.now, state, session.db, index)

    found = await registry(session).detect(workspace, context)
    if workspace.in_git:
        found.append(Repository(workspace, index, session.settings.main_branch))
    session.shared(_Found).sources = {source.name: source for source in found}
    return known(session)


async def states(session: Session) -> list[SourceState]:
    return list((await (await session.index()).sources()).values())


async def trouble(session: Session) -> list[str]:
    """Each source's error or warning."""
    lines = []
    for state in await states(session):
        lines += [state.error and f"{state.name}: {state.error}", state.stale_reason, state.warning]
    return [line for line in lines if line]


async def remarks(session: Session) -> list[str]:
    """All that a command says of its sources. An old copy is no warning: it may just be quiet."""
    return [f"warning: {line}" for line in await trouble(session)] + [
        f"note: {state.name} is read from an export whose data is {age} old; "
        "any later change in the tracker is not seen"
        for state in await states(session)
        if (age := state.age(session.now()))
    ]


async def unreadable(session: Session, *, git: bool) -> str:
    """Why git, or else a tracker, could not be read last time. Empty if it could."""
    return next((s.error for s in await states(session) if s.error and (s.name == GIT) == git), "")


async def _stamp(source: Source, idle: bool) -> str | Exception:
    try:
        return await (
            source.idle_stamp() if idle and isinstance(source, Tracker) else source.stamp()
        )
    except (GembaError, OSError) as error:
        return error


def _is_current(
    session: Session, state: SourceState | None, stamp: str | Exception, max_age: float
) -> bool:
    if state is None:
        return False
    if stamp != POLL:
        return state.stamp == stamp and not state.error
    pause = _RETRY_SECONDS if session.caller.interactive and state.error else 0
    return state.tried_at + pause >= max(session.opened_at, session.now() - max_age)


async def refresh(
    session: Session, *, only: str = "", max_age: float = inf, idle: bool = False
) -> None:
    """A tracker across the network is read once a session, and again after `max_age` seconds.

    `idle` is for a walk that is only watching, where a tracker may go by its cheapest sign of change.
    """
    index, everything = await session.index(), await present(session)
    sources = {name: source for name, source in everything.items() if only in ("", name)}
    asked = await asyncio.gather(*(_stamp(source, idle) for source in sources.values()))
    stamps = dict(zip(sources, asked, strict=True))
    known = await index.sources()
    stale = {
        name: stamp
        for name, stamp in stamps.items()
        if not _is_current(session, known.get(name), stamp, max_age)
    }
    if not stale and known.keys() <= everything.keys():
        return

    from gembawalk.trackers.index import importer

    await in_use.forget(session, gone := known.keys() - everything.keys())
    for name in gone:
        await importer.forget(index, name)
    for_helper = []
    for name, stamp in stale.items():
        if isinstance(stamp, Exception):
            await importer.note_failure(index, name, stamp, session.now())
        elif session.caller.interactive and name != BUILTIN:
            for_helper += [name, stamp]
            if isinstance(tracker := sources[name], Tracker):
                await tracker.hand_over()
        else:
            await importer.pull(index, sources[name], stamp, session.now())
    if for_helper:
        await run_helper(session, for_helper)
    await in_use.remember(session, await index.sources())


async def run_helper(
    session: Session, arguments: list[str], module: str = "core.backlog.reindex", stdin: bytes = b""
) -> bytes:
    """A thread would share the interpreter lock with the screen, and keys would lag."""
    # -P keeps the workspace off the module path: its files must never be imported.
    command = [sys.executable, "-P", "-m", f"gembawalk.{module}", *arguments]
    result = await programs.run(
        command, session.workspace.root, stdin=stdin, seconds=_IMPORT_SECONDS
    )
    if result.code:
        raise GembaError(f"reading the workspace failed: {result.complaint}")
    return result.out
