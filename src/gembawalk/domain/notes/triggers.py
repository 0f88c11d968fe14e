"""What brings a persona in: a signal, a lifecycle event, a changed path, a label or a phrase."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, Literal

from msgspec import Struct

from gembawalk.domain.base.errors import GembaError, suggestion
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.patterns import path_matcher
from gembawalk.domain.signals import SIGNALS, Finding, all_signals
from gembawalk.domain.signals.registry import Signal
from gembawalk.domain.signals.search import sentence
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.rule import Rules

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
    names: tuple[str, ...] = ()
    """The ids of the signal or the rule that it may be the name of."""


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
        return Trigger("signal", name, (name,))
    if name in _EVENTS:
        return Trigger("event", _EVENTS[name])
    return Trigger("word", text.lower(), tuple(dict.fromkeys([text.lower(), name])))


def signal_named(rules: Rules, text: str) -> Signal[Any]:
    """The signal or rule that `text` names, as a trigger would name it."""
    known = all_signals(rules)
    if name := next((name for name in parse(text).names if name in known), None):
        return known[name]
    close = suggestion(text, known)
    hint = f"did you mean '{close}'?" if close else "gembawalk persona signals lists them"
    raise GembaError(f"unknown rule '{text}'; {hint}")


def match(text: str, case: Case, findings: Mapping[str, Finding], event: str) -> Finding | None:
    """What the trigger `text` finds. Other than a signal's, the finding only says what matched."""
    trigger, item = parse(text), case.item
    if trigger.kind == "signal":
        return findings.get(trigger.value)
    if rule := next((name for name in trigger.names if name in case.rules), None):
        return findings.get(rule)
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
