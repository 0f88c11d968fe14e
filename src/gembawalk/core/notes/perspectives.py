"""Notes from personas, by rule or from a model, and the controls that keep them few."""

import asyncio
from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import asdict, replace

from gembawalk.core.backlog import work
from gembawalk.core.models import consent
from gembawalk.core.notes import model_notes
from gembawalk.core.session import Session
from gembawalk.core.walk import agenda, briefs
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.text import digest, listing
from gembawalk.domain.notes import choosing
from gembawalk.domain.notes.choosing import Panel, Speaker, SpeakerContext
from gembawalk.domain.notes.note import Note, Occasion
from gembawalk.domain.signals import PROJECT_SIGNALS, Finding, examine
from gembawalk.domain.walk.brief import Brief
from gembawalk.llm.request import ModelError
from gembawalk.store import events, ratings, values

_MAX_EPICS_WITH_A_MODEL = 5


class ItemNotes(Struct, frozen=True):
    notes: tuple[Note, ...] = ()
    held_back: int = 0
    failure: str = ""
    """Why a model gave no note, if one failed."""


async def speaker_context(session: Session) -> SpeakerContext:
    return SpeakerContext(
        session.roster.personas,
        await session.phase(),
        await values.FILTER.get(session.db),
        with_model=await consent.usable(session),
        dismissed=await ratings.dismissed(session.db),
        record=await ratings.record(session.db),
    )


async def ask_panel(
    session: Session, brief: Brief, panel: Panel
) -> tuple[dict[str, Note | None], str]:
    """Ask all the speakers at once. Returns what each said, and why any could not be asked."""
    said: dict[str, Note | None] = {}
    failures = []

    async def ask(speaker: Speaker) -> None:
        try:
            said[speaker.persona.id] = await model_notes.note(
                session, brief, speaker, panel.occasion
            )
        except ModelError as error:
            failures.append(str(error))

    await asyncio.gather(*map(ask, panel.speakers))
    return said, failures[0] if failures else ""


async def get_notes(
    session: Session, context: SpeakerContext, brief: Brief, occasion: Occasion
) -> ItemNotes:
    """A rule note stands in for a call that fails."""
    panel = brief.panel(context, occasion)
    said, failure = await ask_panel(session, brief, panel) if context.with_model else ({}, "")
    notes = panel.notes(session.now(), said)
    await offer(session, notes)
    return ItemNotes(tuple(notes), panel.held_back, failure)


async def offer(session: Session, notes: Sequence[Note]) -> None:
    """Log each note the first time that it is shown."""
    if not notes or not session.caller.keeps_log:
        return
    async with session.db.transaction():
        for note in notes:
            epic = note.at if note.trigger is Occasion.EPIC else None
            subject = note.signal or note.text
            key = digest(note.persona, note.item, subject, note.evidence, note.origin, epic)
            if await events.first_time(session.db, key):
                data = {name: value for name, value in asdict(note).items() if name != "at"}
                await session.log(EventType.PERSPECTIVE_OFFERED, note.persona, **data)


async def on_request(session: Session, item: str) -> tuple[ItemNotes, list[Note]]:
    """Return the notes on one item, and those that it shares with much of the agenda."""
    brief = await briefs.brief(session, await work.find(session, item))
    entries = [entry.id for entry in (await agenda.build(session)).entries]
    findings = {
        name: examine(await work.case(session, found), brief.findings)
        for name, found in (await work.get(session, entries)).items()
    }
    common = frozenset(choosing.common_signals(findings.values()))
    context = replace(await speaker_context(session), said_once=common)
    notes = await get_notes(session, context, brief, Occasion.ASKED)
    return notes, await for_the_walk(session, context, findings)


async def for_the_walk(
    session: Session, context: SpeakerContext, findings: dict[str, dict[str, Finding]]
) -> list[Note]:
    """Return the notes that are true of much of the agenda, or of the project, and so are said once."""
    speakers: dict[str, str] = {}
    for persona in filter(context.may_speak, context.personas):
        if persona.perspective.volunteer_mode in ("on_trigger", "always"):
            speakers = dict.fromkeys(choosing.signals_named(persona), persona.id) | speakers

    found: dict[str, Finding | None] = {}
    for name, items in choosing.common_signals(findings.values()).items():
        ids = [item for item, each in findings.items() if name in each and not each[name].minor]
        text = f"{items} of {len(findings)} items: {findings[ids[0]][name].about}."
        found[name] = Finding(text, listing(ids), "agenda")
    if wanted := [name for name in PROJECT_SIGNALS if name in speakers]:
        try:
            project = await work.project(session)
            found |= {name: PROJECT_SIGNALS[name](project) for name in wanted}
        except GembaError:
            pass  # the status line already says why git cannot be read
    now, occasion = session.now(), Occasion.AGENDA
    return [
        Note(speakers[name], "", each.text, each.quote, each.where, occasion, now, signal=name)
        for name, each in found.items()
        if each and name in speakers and not context.filter.silences(name)
    ]


async def on_epics(session: Session, moves: Collection[tuple[str, str]]) -> list[Note]:
    """Return the notes on epics that have been created, started or ended."""
    context = await speaker_context(session)
    epics = await work.get(session, {epic for epic, _ in moves})

    async def notes_on(number: int, epic: str, event: str) -> ItemNotes:
        brief = replace(await briefs.brief(session, epics[epic]), lifecycle=event)
        model = context.with_model and number < _MAX_EPICS_WITH_A_MODEL
        return await get_notes(session, replace(context, with_model=model), brief, Occasion.EPIC)

    asked = [notes_on(n, epic, event) for n, (epic, event) in enumerate(moves) if epic in epics]
    return [note for each in await asyncio.gather(*asked) for note in each.notes]
