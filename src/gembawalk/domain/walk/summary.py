"""A finished walk as Markdown."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from gembawalk.domain.base.dates import day, minute
from gembawalk.domain.base.events import Event, EventType
from gembawalk.domain.base.markdown import plain
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import capital, count, listing
from gembawalk.domain.finished.queue import LISTED_GROUPS, Finished, Group
from gembawalk.domain.walk.agenda import Section
from gembawalk.domain.walk.walk import Choice, Decision, Verb, Walk, WriteState
from gembawalk.domain.work.actions import REVIEWS, Kind
from gembawalk.domain.work.items import Stage

_MAX_NAMED = 20
_COUNTED = {
    "Sent back": "sent back",
    "Closed": "closed",
    "Changed": "changed",
    "Put off": "put off",
    "Accepted": "accepted",
    "Left as it was": "left as they were",
}
"""The sections that list decisions, with the words that count them."""


def file_stem(walk: Walk) -> str:
    label = re.sub(r"[\W_]+", "-", redact(walk.label).lower())[:60].strip("-")
    return f"{day(walk.started_at)}-{label or 'walk'}"


def render(
    walk: Walk,
    events: Sequence[Event],
    waiting: Sequence[Finished],
    phase: str,
    cost: str,
    now: float,
) -> str:
    """`waiting` is the finished work that nobody has accepted yet."""
    decided: dict[str, list[Decision]] = defaultdict(list)
    for decision in walk.standing:
        if decision.choice.item not in LISTED_GROUPS:
            decided[_section(decision.choice)].append(decision)
    tally = [f"{len(each):,} {_COUNTED[title]}" for title in _COUNTED if (each := decided[title])]
    tally += [f"{len(waiting):,} finished and still waiting"] if waiting else []
    lines = [
        f"# Gemba walk: {plain(walk.label)}",
        "",
        f"- From {minute(walk.started_at)} to {minute(now)}, ending in the {phase} phase",
        f"- {capital(', '.join(tally)) or 'Nothing was decided'}",
    ]
    if outstanding := len(walk.outstanding):
        lines.append(f"- **{count(outstanding, 'action')} not yet in the tracker**")
    lines.append(f"- Model cost: {cost}")

    def listed(title: str) -> list[str]:
        return [line for each in decided[title] for line in _decision(each)]

    narrative = [plain(walk.narrative), "", f"*Written by {plain(walk.narrated_by)}.*"]
    sections = {
        "Narrative": narrative if walk.narrative else [],
        "Overridden": [_override(event) for event in events if event.override],
        "Phase changes": [
            f"- {event.data['from']} to {event.data['to']}, by {plain(event.actor)}"
            for event in events
            if event.type is EventType.PHASE_TRANSITIONED
        ],
        **{title: listed(title) for title in _COUNTED},
        "Still waiting": [*_still_waiting(walk, waiting)],
    }
    for title, body in sections.items():
        lines += ["", f"## {title}", "", *body] if body else []
    return "\n".join(lines) + "\n"


def _section(choice: Choice) -> str:
    if choice.sends_back:
        return "Sent back"
    if any(action.stage is Stage.DONE for action in choice.actions):
        return "Closed"
    if choice.accepts:
        return "Accepted"
    if choice.verb in (Verb.DEFER, Verb.HANDOFF):
        return "Put off"
    return "Changed" if choice.actions else "Left as it was"


def _decision(decision: Decision) -> Iterator[str]:
    choice = decision.choice
    yield f"- **{plain(choice.item)}** {plain(decision.title)}"
    details = [capital(str(choice))] if choice.verb in (Verb.DEFER, Verb.HANDOFF) else []
    if choice.verb is Verb.REJECT and not choice.sends_back:
        details.append(f"Turned down: {choice.proposal}" if choice.proposal else "Turned down")
    for write in decision.writes:
        # The comment that sends work back is given below, in its parts.
        repeated = choice.sends_back or choice.verb is Verb.DEFER
        if write.state is not WriteState.APPLIED or write.detail:
            is_note = choice.sends_back and write.action.kind in (Kind.COMMENT, *REVIEWS)
            note = f"Send the note below ({write.state_in_words})"
            details.append(note if is_note else capital(write.describe(choice.item)))
        elif not repeated:
            details.append(capital(write.action.describe(choice.item)))
    details += [choice.note] if choice.note else []
    details += [f"{each.where}: {each.text}" for each in choice.comments]
    yield from (f"  - {plain(detail)}" for detail in details)


def _still_waiting(walk: Walk, waiting: Sequence[Finished]) -> Iterator[str]:
    for each in (each for each in waiting if each.group is Group.LOOK):
        yield f"- **{plain(each.id)}** {plain(each.title)} ({plain(each.reasons[0].label)})"
    for group in LISTED_GROUPS.values():
        if names := [each.id for each in waiting if each.group is group]:
            yield f"- {group.heading(len(names))}: {plain(listing(names, _MAX_NAMED))}"
    decided = {decision.choice.item for decision in walk.standing}
    for entry in walk.entries:
        if entry.id not in decided and entry.kind.section is not Section.FINISHED:
            yield f"- **{plain(entry.id)}** {plain(entry.title)} ({plain(entry.reason)})"


def _override(event: Event) -> str:
    data = {key: plain(value) for key, value in event.data.items()}
    return (
        f"- **{data['how'].upper()}** of {data['persona']} on {data['transition']}, by "
        f"{plain(event.actor)}\n  - Objection: {data['reason']}\n"
        f"  - Justification: {data['justification']}"
    )
