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
_MIN_NOISE_FOR_A_RULE = 3
_MIN_OVERLAP = 0.6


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
    """What the persona can say by rule. With no finding, it speaks only through a model."""


class Panel(Struct, frozen=True):
    item: str
    occasion: Occasion
    speakers: tuple[Speaker, ...] = ()
    held_back: int = 0

    def without(self, personas: Collection[str]) -> "Panel":
        others = tuple(each for each in self.speakers if each.persona.id not in personas)
        return replace(self, speakers=others)

    def notes(self, now: float, by_model: Mapping[str, Note | None]) -> list[Note]:
        """A model's note takes the place of its persona's rule note, unless that one is serious."""
        notes: list[Note] = []
        for speaker in self.speakers:
            who, found = speaker.persona.id, speaker.finding
            model_note = by_model.get(who)
            if found and (model_note is None or found.weight >= SERIOUS):
                notes.append(self._rule_note(who, found, now))
            if model_note and not any(_alike(model_note.text, other.text) for other in notes):
                notes.append(model_note)
        return notes

    def _rule_note(self, persona: str, found: Finding, now: float) -> Note:
        note = Note(persona, self.item, found.text, found.quote, found.where, self.occasion, now)
        return replace(note, signal=found.signal)


def _alike(one: str, other: str) -> bool:
    first, second = ({w[:6] for w in re.findall(r"\w{4,}", text.lower())} for text in (one, other))
    shared = len(first & second)
    return one == other or (shared > 2 and shared >= _MIN_OVERLAP * min(len(first), len(second)))


def mostly_noise(useful: int, noise: int) -> bool:
    return useful + noise >= _MIN_RATINGS and noise >= 2 * useful


def keeps_being_noise(useful: int, noise: int) -> bool:
    """A rule goes quiet sooner than a persona, so that one bad rule does not silence its others."""
    return noise >= max(_MIN_NOISE_FOR_A_RULE, 2 * useful)


def signals_named(persona: Persona) -> list[str]:
    """Each of its triggers that could be a signal's id or a rule's."""
    return [name for text in persona.perspective.triggers for name in triggers.parse(text).names]


def choose(
    context: SpeakerContext,
    case: Case,
    findings: Mapping[str, Finding],
    occasion: Occasion,
    event: str = "",
) -> Panel:
    """Rank the personas that may speak, and keep as many as the cap. No finding is said twice."""
    item, speakers = case.item.id, []
    unsaid = {
        name: found
        for name, found in findings.items()
        if name not in context.said_once
        and (item, name) not in context.dismissed
        and not context.filter.silences(name)
    }
    allowed = filter(context.may_speak, context.personas)
    for persona in sorted(allowed, key=lambda each: -_bonus(context, each, case)):
        if speaker := _volunteer(context, persona, case, unsaid, occasion, event):
            speakers.append(speaker)
            unsaid.pop(speaker.finding.signal if speaker.finding else "", None)
    speakers.sort(key=lambda speaker: -speaker.strength)
    cap = context.filter.cap
    return Panel(item, occasion, tuple(speakers[:cap]), len(speakers[cap:]))


def _bonus(context: SpeakerContext, persona: Persona, case: Case) -> float:
    """A persona ranks higher when its purview is active, and when its notes were rated useful."""
    useful, noise = context.record.get(persona.id, (0, 0))
    active = persona.purview and persona.purview.active(context.phase, case.auth)
    usefulness = _USEFULNESS_BONUS * (useful - noise) / (useful + noise + 2)
    return usefulness + (_ACTIVE_PURVIEW_BONUS if active else 0)


def _volunteer(
    context: SpeakerContext,
    persona: Persona,
    case: Case,
    findings: Mapping[str, Finding],
    occasion: Occasion,
    event: str,
) -> Speaker | None:
    perspective, bonus = persona.perspective, _bonus(context, persona, case)
    mode = perspective.volunteer_mode
    on_demand = mode == "on_demand" or persona.id in context.filter.on_demand
    if mode == "never" or (on_demand and occasion is not Occasion.ASKED):
        return None

    def strongest(texts: Sequence[str]) -> Finding | None:
        matches = (triggers.match(text, case, findings, event) for text in texts)
        said = (each for each in matches if each and (perspective.minor_findings or not each.minor))
        return max(said, key=lambda found: found.weight, default=None)

    found = strongest(perspective.triggers)
    serious = found and found.weight >= SERIOUS
    if (case.item.id, persona.id) in context.dismissed and not serious:
        return None
    if found:
        if not found.signal:
            watched = perspective.statement.rstrip(".") or f"what the {persona.role} watches"
            found = replace(found, text=f"{found.text}, which bears on {watched}.").presentable()
        return Speaker(persona, found.weight + bonus, found)
    if not context.with_model:
        return None
    if cue := strongest(perspective.cues):
        return Speaker(persona, cue.weight + bonus)
    return Speaker(persona, bonus) if mode != "on_trigger" else None


def common_signals(findings_by_item: Collection[Mapping[str, Finding]]) -> dict[str, int]:
    """Signals that are true of more than a third of an agenda, with how many items each has."""
    tally: Counter[str] = Counter()
    for findings in findings_by_item:
        tally.update(
            n for n, found in findings.items() if found.weight < SERIOUS and not found.minor
        )
    enough = max(len(findings_by_item) // 3 + 1, _MIN_ITEMS_TO_BE_COMMON)
    return {name: items for name, items in tally.most_common() if items >= enough}
