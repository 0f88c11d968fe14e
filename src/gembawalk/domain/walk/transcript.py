"""What was said on a walk, and how much of it a later turn carries."""

from collections.abc import Container, Sequence
from typing import Literal

from msgspec import Struct

from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import shorten
from gembawalk.domain.notes.note import RULES
from gembawalk.domain.walk.walk import Decision
from gembawalk.domain.work.actions import Action

_MAX_WHOLE_TURNS = 6
_MAX_SHORT_LINES = 12
_MAX_TURN_LENGTH = 2000


class Turn(Struct, frozen=True):
    item: str
    walk: int | None
    at: float
    kind: Literal["operator", "reply", "note", "consult"]
    speaker: str
    """The operator's name, or a persona's id."""
    text: str
    origin: str = RULES
    cost_usd: float | None = 0.0
    evidence: str = ""
    actions: tuple[Action, ...] = ()
    version: str = ""
    """The item's version when `actions` were proposed. They lapse when it changes."""


def recap(
    turns: Sequence[Turn],
    decisions: Sequence[Decision],
    resumed_at: float,
    keep: Container[str] = (),
) -> str:
    """Give the latest turns whole, and a line for each decision and each older or pre-pause turn."""
    whole = [turn for turn in turns[-_MAX_WHOLE_TURNS:] if turn.at >= resumed_at]
    older = turns[: len(turns) - len(whole)]

    def said(turn: Turn, limit: int) -> str:
        who = "the lead" if turn.kind == "operator" else turn.speaker
        proposed = "".join(f" (proposed: {action.describe(turn.item)})" for action in turn.actions)
        return f"{who}: {shorten(redact(turn.text + proposed, keep), limit)}"

    sections = {
        "decided on this walk": [
            f"{made.choice.item}, {shorten(redact(made.title, keep), 60)}: {made.choice}"
            for made in decisions[-_MAX_SHORT_LINES:]
        ],
        "said earlier, in short": [said(turn, 120) for turn in older[-_MAX_SHORT_LINES:]],
        "just said": [said(turn, _MAX_TURN_LENGTH) for turn in whole],
    }
    blocks = ["\n".join([f"[{name}]", *lines]) for name, lines in sections.items() if lines]
    return "\n\n".join(blocks)
