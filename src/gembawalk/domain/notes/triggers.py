"""What brings a persona in: a signal, a lifecycle event, a changed path, a label or a phrase."""

import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import Literal

from msgspec import Struct

from gembawalk.domain.base.events import EventType
from gembawalk.domain.signals import SIGNALS, Finding
from gembawalk.domain.signals.search import sentence
from gembawalk.domain.work.case import Case

_EVENT_ALIASES = {
    EventType.EPIC_CREATE: ("epic_create", "epic_created"),
    EventType.EPIC_START: ("epic_start", "epic_started"),
    EventType.EPIC_END: ("epic_end", "epic_ended", "epic_closed", "epic_completed"),
}
_EVENTS = {alias: event for event, aliases in _EVENT_ALIASES.items() for alias in aliases}
_EVENT_WORDS: dict[str, str] = {
    EventType.EPIC_CREATE: "is new",
    EventType.EPIC_START: "has started",
    EventType.EPIC_END: "has closed",
}
_SIGNAL_ALIASES = {"new_type_introduced": "new_type"}


class Trigger(Struct, frozen=True):
    kind: Literal["signal", "event", "path", "label", "word"]
    value: str


@cache
def parse(text: str) -> Trigger:
    text = text.strip()
    if path := re.fullmatch(r"(?i)(?:path:|edges )\s*(.+)", text):
        return Trigger("path", path[1])
    if text.lower().startswith("label:"):
        return Trigger("label", text[6:].strip().lower())
    name = re.sub(r"[ .-]", "_", text.lower())
    name = _SIGNAL_ALIASES.get(name, name)
    if name in SIGNALS:
        return Trigger("signal", name)
    return Trigger("event", _EVENTS[name]) if name in _EVENTS else Trigger("word", text.lower())


@cache
def path_matcher(*globs: str) -> Callable[[str], bool]:
    """Match paths against globs as `.gitignore` does. A malformed glob raises ValueError."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(globs).match_file


def match(text: str, case: Case, findings: Mapping[str, Finding], event: str) -> Finding | None:
    """What the trigger `text` finds. Other than a signal's, the finding only says what matched."""
    trigger, item = parse(text), case.item
    if trigger.kind == "signal":
        return findings.get(trigger.value)
    if trigger.kind == "event":
        if trigger.value != event:
            return None
        return Finding(f"This epic {_EVENT_WORDS[event]}", item.title, weight=28)
    if trigger.kind == "path":
        path = next((each for each in case.evidence.paths if path_matcher(trigger.value)(each)), "")
        return Finding(f"This changes {path}", path, "diff", weight=26) if path else None
    for label in item.labels:
        if fnmatchcase(label.lower(), trigger.value):
            return Finding(f"This is labelled {label}", label, "label", weight=24)
    if trigger.kind == "word" and trigger.value:
        phrase = r"\s+".join(map(re.escape, trigger.value.split())) + r"(?!\w)"
        if quote := sentence(item.prose, phrase, denied_too=True):
            return Finding(f'The ticket speaks of "{trigger.value}"', quote, weight=15)
    return None
