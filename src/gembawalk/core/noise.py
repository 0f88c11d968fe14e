"""The noise controls that a workspace keeps: mutes, hidden categories and the cap."""

from collections.abc import Callable, Iterable

from msgspec.structs import asdict, replace

from gembawalk.core.session import Session
from gembawalk.domain.errors import UsageError, choice
from gembawalk.domain.perspectives import HIGHEST_CAP, Filter
from gembawalk.store import values


async def current(session: Session) -> Filter:
    return await values.FILTER.get(session.db)


async def _change(session: Session, change: Callable[[Filter], Filter]) -> Filter:
    async with session.db.transaction():
        old = await current(session)
        if (new := change(old)) != old:
            await values.FILTER.set(session.db, new)
            await session.log("perspective.filter_changed", **asdict(new))
    return new


def toggled(names: Iterable[str], name: str, on: bool) -> tuple[str, ...]:
    return tuple(sorted({*names, name} if on else {*names} - {name}))


async def mute(session: Session, persona: str, on: bool = True) -> Filter:
    gone = not on and persona in (await current(session)).muted
    name = persona if gone else session.roster.get(persona).id
    return await _change(session, lambda old: replace(old, muted=toggled(old.muted, name, on)))


async def hide(session: Session, category: str, on: bool = True) -> Filter:
    known = {*session.roster.categories, *(await current(session)).hidden_categories}
    name = choice("category", category, sorted(known))
    return await _change(
        session,
        lambda old: replace(old, hidden_categories=toggled(old.hidden_categories, name, on)),
    )


async def cap(session: Session, most: int) -> Filter:
    if not 0 <= most <= HIGHEST_CAP:
        raise UsageError(f"the cap is a number from 0 to {HIGHEST_CAP}, not {most}")
    return await _change(session, lambda old: replace(old, cap=most))
