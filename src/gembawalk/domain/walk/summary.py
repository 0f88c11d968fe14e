"""A finished walk as Markdown."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from gembawalk.domain.base.dates import day, minute
from gembawalk.domain.base.events import Event, EventType
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import count, one_line
from gembawalk.domain.walk.walk import Decision, Walk


def plain(text: object) -> str:
    """Redact and escape someone's text, as one line that Markdown shows as typed."""
    line = one_line(redact(str(text)))
    return re.sub(r"[\\`*\[\]<>|~&$]|(?<!\w)_|_(?!\w)|^[#+=-]", r"\\\g<0>", line)


def file_stem(walk: Walk) -> str:
    label = re.sub(r"[\W_]+", "-", redact(walk.label).lower())[:60].strip("-")
    return f"{day(walk.started_at)}-{label or 'walk'}"


def render(walk: Walk, events: Sequence[Event], phase: str, cost: str, now: float) -> str:
    settled = {decision.choice.item: decision for decision in walk.standing}
    verbs = Counter(decision.choice.verb.done for decision in settled.values())
    tally = ", ".join(f"{number} {verb}" for verb, number in verbs.items())
    outstanding = sum(len(decision.outstanding) for decision in walk.decisions)
    decided = f"Decided {len(settled)} of {count(len(walk.entries), 'item')}"
    lines = [
        f"# Gemba walk: {plain(walk.label)}",
        "",
        f"- From {minute(walk.started_at)} to {minute(now)}, ending in the {phase} phase",
        f"- {decided}: {tally}" if tally else f"- {decided}",
    ]
    if outstanding:
        lines.append(f"- **{count(outstanding, 'action')} not yet in the tracker**")
    lines.append(f"- Model cost: {cost}")
    narrative = [plain(walk.narrative), "", f"*Written by {plain(walk.narrated_by)}.*"]
    sections = {
        "Narrative": narrative if walk.narrative else [],
        "Overrides": [_override(event) for event in events if event.override],
        "Phase changes": [
            f"- {event.data['from']} to {event.data['to']}, by {plain(event.actor)}"
            for event in events
            if event.type is EventType.PHASE_TRANSITIONED
        ],
        "Decisions": [line for each in walk.standing for line in _decision(each)] or ["None."],
        "Not reached": [
            f"- **{plain(entry.id)}** {plain(entry.title)} ({plain(entry.reason)})"
            for entry in walk.entries
            if entry.id not in settled
        ],
    }
    for title, body in sections.items():
        lines += ["", f"## {title}", "", *body] if body else []
    return "\n".join(lines) + "\n"


def _decision(decision: Decision) -> Iterator[str]:
    choice = decision.choice
    note = f": {plain(choice.note)}" if choice.note else ""
    yield f"- **{plain(choice.item)}** {plain(decision.title)}"
    yield f"  - {plain(str(choice).capitalize())}{note}"
    yield from (f"  - Action: {plain(write.describe(choice.item))}" for write in decision.writes)


def _override(event: Event) -> str:
    data = {key: plain(value) for key, value in event.data.items()}
    return (
        f"- **{data['how'].upper()}** of {data['persona']} on {data['transition']}, by "
        f"{plain(event.actor)}\n  - Objection: {data['reason']}\n"
        f"  - Justification: {data['justification']}"
    )
