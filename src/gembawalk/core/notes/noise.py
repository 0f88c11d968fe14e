"""A workspace's noise controls: muted personas and rules, hidden categories, the cap, and ratings."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import asdict, replace

from gembawalk.core.session import Session
from gembawalk.domain.base.errors import UsageError, choice
from gembawalk.domain.base.events import EventType
from gembawalk.domain.notes.choosing import keeps_being_noise, mostly_noise
from gembawalk.domain.notes.note import MAX_CAP, Filter, Note
from gembawalk.domain.notes.triggers import signal_named
from gembawalk.domain.signals import SERIOUS, all_signals
from gembawalk.store import ratings, values


class Quieted(NamedTuple):
    """What went quiet because of a rating."""

    rule: str = ""
    persona: bool = False
    """The note's persona now speaks only on demand."""


async def current(session: Session) -> Filter:
    return await values.FILTER.get(session.db)


async def _change(session: Session, change: Callable[[Filter], Filter]) -> Filter:
    async with session.write_transaction():
        old = await current(session)
        if (new := change(old)) != old:
            await values.FILTER.set(session.db, new)
            await session.log(EventType.PERSPECTIVE_FILTER_CHANGED, **asdict(new))
    return new


def toggled(names: Iterable[str], name: str, on: bool) -> tuple[str, ...]:
    return tuple(sorted({*names, name} if on else {*names} - {name}))


async def mute(session: Session, persona: str, on: bool = True) -> Filter:
    gone = not on and persona in (await current(session)).muted
    name = persona if gone else session.roster.get(persona).id
    async with session.db.transaction():
        if not on and name in (await current(session)).on_demand:
            await ratings.forgive(session.db, name)
        return await _change(session, lambda old: muted(old, name, on))


def muted(old: Filter, persona: str, on: bool) -> Filter:
    """Unmuting also brings back a persona that had dropped to on demand."""
    on_demand = old.on_demand if on else toggled(old.on_demand, persona, False)
    return replace(old, muted=toggled(old.muted, persona, on), on_demand=on_demand)


async def mute_rule(session: Session, rule: str, on: bool = True) -> Filter:
    """Silence one signal's or rule's notes, or bring them back with a clean record."""
    gone = not on and (await current(session)).silences(rule)
    name = rule if gone else signal_named(session.roster.rules, rule).name
    async with session.write_transaction():
        if on or (await current(session)).silences(name):
            await ratings.forgive_rule(session.db, name)
        return await _change(session, lambda old: rule_muted(old, name, on))


def rule_muted(old: Filter, rule: str, on: bool) -> Filter:
    quiet = toggled(old.quiet_rules, rule, False)
    return replace(old, muted_rules=toggled(old.muted_rules, rule, on), quiet_rules=quiet)


async def rate(session: Session, note: Note, useful: bool) -> Quieted:
    db, who = session.db, note.persona
    async with session.write_transaction():
        await ratings.save(db, note, useful, session.now())
        await session.log(
            EventType.PERSPECTIVE_RATED, item=note.item, persona=who, useful=useful, text=note.text
        )
        if not useful and await _quiet_its_rule(session, note):
            return Quieted(rule=note.signal)
        on_demand = (await current(session)).on_demand
        if useful or who in on_demand:
            return Quieted()
        if not mostly_noise(*(await ratings.record(db)).get(who, (0, 0))):
            return Quieted()
        await _change(session, lambda old: replace(old, on_demand=toggled(on_demand, who, True)))
    return Quieted(persona=True)


async def _quiet_its_rule(session: Session, note: Note) -> bool:
    """What is serious, such as a secret, never goes quiet by itself."""
    signal, old = all_signals(session.roster.rules).get(note.signal), await current(session)
    if signal is None or signal.weight >= SERIOUS or old.silences(signal.name):
        return False
    if not keeps_being_noise(*await ratings.record_of_rule(session.db, signal.name)):
        return False
    await ratings.forgive_rule(session.db, signal.name)
    quiet = toggled(old.quiet_rules, signal.name, True)
    await _change(session, lambda old: replace(old, quiet_rules=quiet))
    return True


async def clear_ratings(session: Session, item: str, persona: str) -> None:
    async with session.write_transaction():
        await ratings.clear(session.db, item, persona)
        await session.log(EventType.PERSPECTIVE_RATING_CLEARED, item=item, persona=persona)


async def hide(session: Session, category: str, on: bool = True) -> Filter:
    known = {*session.roster.categories, *(await current(session)).hidden_categories}
    name = choice("category", category, sorted(known))
    return await _change(
        session,
        lambda old: replace(old, hidden_categories=toggled(old.hidden_categories, name, on)),
    )


async def cap(session: Session, most: int) -> Filter:
    if not 0 <= most <= MAX_CAP:
        raise UsageError(f"the cap is a number from 0 to {MAX_CAP}, not {most}")
    return await _change(session, lambda old: replace(old, cap=most))
