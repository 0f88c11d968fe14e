"""A finished walk as Markdown."""

import re
from collections import Counter
from collections.abc import Sequence

from gembawalk.domain.base.dates import day, minute
from gembawalk.domain.base.events import Event, EventType
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import count, one_line
from gembawalk.domain.walk.walk import Walk


def plain(text: object) -> str:
    """Someone's text as one line that Markdown shows as typed."""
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
    lines = [
        f"# Gemba walk: {plain(walk.label)}",
        "",
        f"- From {minute(walk.started_at)} to {minute(now)}, ending in the {phase} phase",
        f"- Decided {len(settled)} of {count(len(walk.entries), 'item')}"
        + (f": {tally}" if tally else ""),
        *([f"- **{count(outstanding, 'action')} not yet in the tracker**"] if outstanding else []),
        f"- Model cost: {cost}",
    ]

    def section(title: str, body: list[str]) -> None:
        lines.extend(["", f"## {title}", "", *body] if body else [])

    def of(kind: EventType) -> list[Event]:
        return [event for event in events if event.type == kind]

    if walk.narrative:
        section(
            "Narrative", [plain(walk.narrative), "", f"*Written by {plain(walk.narrated_by)}.*"]
        )
    section("Overrides", [_override(event) for event in of(EventType.PURVIEW_OVERRIDDEN)])
    section(
        "Phase changes",
        [
            f"- {event.data['from']} to {event.data['to']}, by {plain(event.actor)}"
            for event in of(EventType.PHASE_TRANSITIONED)
        ],
    )
    decided = []
    for decision in walk.standing:
        choice, item = decision.choice, decision.choice.item
        note = f": {plain(choice.note)}" if choice.note else ""
        decided.append(f"- **{plain(item)}** {plain(decision.title)}")
        decided.append(f"  - {plain(str(choice).capitalize())}{note}")
        decided += [f"  - Action: {plain(write.describe(item))}" for write in decision.writes]
    section("Decisions", decided or ["None."])
    section(
        "Not reached",
        [
            f"- **{plain(entry.id)}** {plain(entry.title)} ({plain(entry.reason)})"
            for entry in walk.entries
            if entry.id not in settled
        ],
    )
    return "\n".join(lines) + "\n"


def _override(event: Event) -> str:
    said = {key: plain(value) for key, value in event.data.items()}
    return (
        f"- **{said['how'].upper()}** of {said['persona']} on {said['transition']}, by "
        f"{plain(event.actor)}\n  - Objection: {said['reason']}\n"
        f"  - Justification: {said['justification']}"
    )
