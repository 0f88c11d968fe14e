"""Who gets to speak about an item. The choice is made before any model is called."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.notes import triggers
from gembawalk.domain.notes.note import Filter, Note, Occasion
from gembawalk.domain.personas.persona import Persona
from gembawalk.domain.signals import SERIOUS, Finding
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.phases import Phase

_ACTIVE_PURVIEW_BONUS = 10
_MIN_ITEMS_TO_BE_COMMON = 3
_USEFULNESS_BONUS = 40
_MIN_RATINGS = 5
_SAME_WORDS = 0.6


class SpeakerContext(Struct, frozen=True):
    """Everything apart from the item that bears on who speaks."""

    personas: tuple[Persona, ...]
    phase: Phase
    filter: Filter = Filter()
    snoozed: frozenset[str] = frozenset()
    said_once: frozenset[str] = frozenset()
    """Signals that are said for the whole walk, and so not on each item."""
    with_model: bool = False
    dismissed: frozenset[tuple[str, str]] = frozenset()
    """For each note marked as noise: its item with its signal, and its item with its persona."""
    record: Mapping[str, tuple[int, int]] = {}
    """How many of each persona's notes were marked useful, and how many noise."""

    def may_speak(self, persona: Persona) -> bool:
        return not (
            persona.id in self.filter.muted
            or persona.id in self.snoozed
            or persona.perspective.category in self.filter.hidden_categories
        )


class Speaker(Struct, frozen=True):
    persona: Persona
    strength: float
    finding: Finding | None = None
    """What it can say by rule. With none, it speaks only through a model."""


class Panel(Struct, frozen=True):
    item: str
    occasion: Occasion
    speakers: tuple[Speaker, ...] = ()
    held_back: int = 0

    def without(self, personas: Collection[str]) -> "Panel":
        return replace(
            self, speakers=tuple(s for s in self.speakers if s.persona.id not in personas)
        )

    def notes(self, now: float, by_model: Mapping[str, Note | None]) -> list[Note]:
        """A model's note takes the place of its persona's rule note, unless that one is serious."""
        notes: list[Note] = []
        for speaker in self.speakers:
            who, found = speaker.persona.id, speaker.finding
            spoken = by_model.get(who)
            if found and (spoken is None or found.weight >= SERIOUS):
                said = (found.text, found.quote, found.where)
                notes.append(Note(who, self.item, *said, self.occasion, now, signal=found.signal))
            if spoken and not any(_alike(spoken.text, other.text) for other in notes):
                notes.append(spoken)
        return notes


def _alike(one: str, other: str) -> bool:
    first, second = ({w[:6] for w in re.findall(r"\w{4,}", text.lower())} for text in (one, other))
    shared = len(first & second)
    return one == other or (shared > 2 and shared >= _SAME_WORDS * min(len(first), len(second)))


def mostly_noise(useful: int, noise: int) -> bool:
    return useful + noise >= _MIN_RATINGS and noise >= 2 * useful


def signals_named(persona: Persona) -> list[str]:
    parsed = map(triggers.parse, persona.perspective.triggers)
    return [trigger.value for trigger in parsed if trigger.kind == "signal"]


def choose(
    speaker_context: SpeakerContext,
    case: Case,
    findings: Mapping[str, Finding],
    occasion: Occasion,
    event: str = "",
) -> Panel:
    """Drop those who are not heard, rank the rest, and take the cap. No finding is said twice."""
    unsaid = {
        name: found
        for name, found in findings.items()
        if name not in speaker_context.said_once
        and (case.item.id, name) not in speaker_context.dismissed
    }
    speakers = []
    for persona in sorted(
        filter(speaker_context.may_speak, speaker_context.personas),
        key=lambda p: -_edge(speaker_context, p, case),
    ):
        if speaker := _volunteer(speaker_context, persona, case, unsaid, occasion, event):
            speakers.append(speaker)
            unsaid.pop(speaker.finding.signal if speaker.finding else "", None)
    speakers.sort(key=lambda speaker: -speaker.strength)
    cap = speaker_context.filter.cap
    return Panel(case.item.id, occasion, tuple(speakers[:cap]), len(speakers[cap:]))


def _edge(speaker_context: SpeakerContext, persona: Persona, case: Case) -> float:
    purview = persona.purview
    useful, noise = speaker_context.record.get(persona.id, (0, 0))
    active = bool(purview and purview.active(speaker_context.phase, case.auth))
    return _ACTIVE_PURVIEW_BONUS * active + _USEFULNESS_BONUS * (useful - noise) / (
        useful + noise + 2
    )


def _volunteer(
    speaker_context: SpeakerContext,
    persona: Persona,
    case: Case,
    findings: Mapping[str, Finding],
    occasion: Occasion,
    event: str,
) -> Speaker | None:
    lens, edge = persona.perspective, _edge(speaker_context, persona, case)
    mode = lens.volunteer_mode
    if persona.id in speaker_context.filter.on_demand and mode != "never":
        mode = "on_demand"
    if mode == "never" or (mode == "on_demand" and occasion is not Occasion.ASKED):
        return None

    def strongest(texts: Sequence[str]) -> Finding | None:
        matches = (triggers.match(text, case, findings, event) for text in texts)
        return max(filter(None, matches), key=lambda found: found.weight, default=None)

    found = strongest(lens.triggers)
    if (case.item.id, persona.id) in speaker_context.dismissed and not (
        found and found.weight >= SERIOUS
    ):
        return None
    if found:
        if not found.signal:
            watched = lens.statement.rstrip(".") or f"what the {persona.role} watches"
            found = replace(found, text=f"{found.text}, which bears on {watched}.").presentable()
        return Speaker(persona, found.weight + edge, found)
    if not speaker_context.with_model:
        return None
    if cue := strongest(lens.cues):
        return Speaker(persona, cue.weight + edge)
    return Speaker(persona, edge) if lens.volunteer_mode != "on_trigger" else None


def common_signals(findings_by_item: Collection[Mapping[str, Finding]]) -> dict[str, int]:
    """Signals that are true of more than a third of an agenda, with how many items each has."""
    tally = Counter(
        name
        for findings in findings_by_item
        for name, found in findings.items()
        if found.weight < SERIOUS
    )
    return {
        name: items
        for name, items in tally.most_common()
        if items * 3 > len(findings_by_item) and items >= _MIN_ITEMS_TO_BE_COMMON
    }
