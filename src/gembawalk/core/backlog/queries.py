"""Run a query. The command line, the servers and the screen all come through here."""

import asyncio

from gembawalk.core.evidence import inference, links
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError, UsageError
from gembawalk.domain.query import syntax
from gembawalk.domain.query.catalog import Catalog, Row
from gembawalk.domain.query.syntax import Query
from gembawalk.domain.work.items import GIT, Work

_ITEMS_AT_A_TIME = 500
"""Reading this many takes a few milliseconds, after which a key has its turn."""


class _Loaded:
    def __init__(self) -> None:
        self.catalog: Catalog | None = None
        self.generation, self.commits = 0, ""
        self.undated: set[str] = set()
        """The items whose last commit has to be looked up again."""
        self.lock = asyncio.Lock()


async def catalog(session: Session, *, with_commits: bool = False) -> Catalog:
    """Return the session's catalog, once it has taken in what has changed in the index.

    With `with_commits`, each item also has the time of its last commit.
    """
    loaded, index = session.shared(_Loaded), await session.index()
    async with loaded.lock:
        found = loaded.catalog = loaded.catalog or Catalog(session.caller.actor)
        generation = await index.generation()
        changed = await index.changed_since(loaded.generation)
        for start in range(0, len(changed), _ITEMS_AT_A_TIME):
            found.add((await index.get(changed[start : start + _ITEMS_AT_A_TIME])).values())
        if len(found.by_id) != await index.tracked_count():
            found.keep_only(set(await index.changed_since(0)))
        loaded.generation = generation
        loaded.undated.update(changed)
        if with_commits:
            git = (await index.sources()).get(GIT)
            stamp = f"{git and git.stamp} {await inference.stamp(session)}"
            stale = found.by_id.keys() & loaded.undated if stamp == loaded.commits else found.by_id
            if names := [*stale]:
                found.set_worked_at(names, await _last_commits(session, names))
            loaded.commits, loaded.undated = stamp, set()
    return found


async def _last_commits(session: Session, items: list[str]) -> dict[str, float]:
    times: dict[str, float] = {}
    for start in range(0, len(items), 4 * _ITEMS_AT_A_TIME):
        times |= await links.last_worked_on(session, items[start : start + 4 * _ITEMS_AT_A_TIME])
    return times


def parse(session: Session, text: str) -> Query:
    return syntax.parse(text, session.settings.queries)


async def rows(session: Session, text: str, *, closed_too: bool = False) -> list[Row]:
    query = parse(session, text)
    found = await catalog(session, with_commits=query.needs_commits)
    return [*found.find(query, session.now(), closed_too=closed_too)]


async def listed(session: Session, text: str = "", *, closed_too: bool = False) -> list[Work]:
    """List the items that match. With no query, that is all the live work."""
    index = await session.index()
    if not text.strip():
        return await index.listed(closed_too=closed_too)
    names = [row.id for row in await rows(session, text, closed_too=closed_too)]
    works = await index.get(names)
    return [works[name] for name in names if name in works]


async def to_change(session: Session, text: str) -> list[str]:
    """Return the ids that a change is meant for. A query that selects all or none is a slip."""
    if not parse(session, text).terms:
        raise UsageError("the query cannot be blank; is:live matches all the live work")
    if not (found := await rows(session, text)):
        raise GembaError(f"nothing matches '{text.strip()}', so nothing was changed")
    return [row.id for row in found]
