"""The workspace's sources of work, and keeping the index in step with them."""

import asyncio
import sys

from gembawalk.core.session import Session
from gembawalk.domain.errors import GembaError
from gembawalk.domain.items import BUILTIN, GIT
from gembawalk.trackers import programs
from gembawalk.trackers.beads import Beads
from gembawalk.trackers.builtin import Builtin
from gembawalk.trackers.git import Git
from gembawalk.trackers.history import History
from gembawalk.trackers.repository import Repository
from gembawalk.trackers.source import Source, SourceState

_IMPORT_SECONDS = 900


async def history(session: Session) -> History:
    return History((await session.index()).db, Git(session.workspace.root))


async def present(session: Session) -> dict[str, Source]:
    """Trackers come before git, which needs to know what ids there are."""
    workspace, index = session.workspace, await session.index()
    found: list[Source] = [Builtin(session.db, index, session.actor, session.now)]
    if (workspace.root / ".beads").exists():
        found.append(Beads(workspace))
    if workspace.in_git:
        found.append(Repository(Git(workspace.root), await history(session), index))
    return {source.name: source for source in found}


async def states(session: Session) -> list[SourceState]:
    return list((await (await session.index()).sources()).values())


async def trouble(session: Session) -> list[str]:
    """Each source's error or warning."""
    found = [(f"{s.name}: {s.error}" if s.error else "", s.warning) for s in await states(session)]
    return [line for pair in found for line in pair if line]


async def unreadable(session: Session, *, git: bool) -> str:
    """Why git, or else a tracker, could not be read last time. Empty if it could."""
    return next((s.error for s in await states(session) if s.error and (s.name == GIT) == git), "")


async def _stamp(source: Source) -> str | Exception:
    try:
        return await source.stamp()
    except (GembaError, OSError) as error:
        return error


async def refresh(session: Session) -> None:
    index, sources = await session.index(), await present(session)
    stamps = dict(zip(sources, await asyncio.gather(*map(_stamp, sources.values())), strict=True))
    known = await index.sources()
    if {name: state.stamp for name, state in known.items() if not state.error} == stamps:
        return

    from gembawalk.trackers import importer

    for name in known.keys() - sources.keys():
        await importer.forget(index, name)
    stale = []
    for name, stamp in stamps.items():
        if isinstance(stamp, Exception):
            await importer.note_failure(index, name, stamp)
        elif name in known and known[name].stamp == stamp and not known[name].error:
            continue
        elif session.interactive and name != BUILTIN:
            stale += [name, stamp]
        else:
            await importer.pull(index, sources[name], stamp)
    if stale:
        await _pull_elsewhere(session, stale)


async def _pull_elsewhere(session: Session, names_and_stamps: list[str]) -> None:
    """A thread would share the interpreter lock with the screen, and keys would lag."""
    # -P keeps the workspace off the module path: its files must never be imported.
    command = [sys.executable, "-P", "-m", "gembawalk.core.reindex", *names_and_stamps]
    result = await programs.run(command, session.workspace.root, seconds=_IMPORT_SECONDS)
    if result.code:
        raise GembaError(f"reading the workspace failed: {result.complaint}")
