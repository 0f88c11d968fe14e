"""A persona's note, and the filter that the operator keeps on notes."""

import re
from enum import StrEnum

from msgspec import Struct

from gembawalk.domain.base.text import dollars

RULES = "rules"
MAX_CAP = 20


class Occasion(StrEnum):
    AGENDA = "walk_agenda_item"
    ASKED = "on_demand"
    EPIC = "epic_event"
    TURN = "conversation_turn"


class Filter(Struct, frozen=True):
    """The noise controls that a workspace keeps."""

    muted: tuple[str, ...] = ()
    hidden_categories: tuple[str, ...] = ()
    cap: int = 3
    on_demand: tuple[str, ...] = ()
    """Personas whose notes were mostly marked as noise. They speak only when asked."""
    muted_rules: tuple[str, ...] = ()
    quiet_rules: tuple[str, ...] = ()
    """Signals and rules that went quiet by themselves, since their notes kept being marked as noise."""

    def silences(self, rule: str) -> bool:
        return rule in self.muted_rules or rule in self.quiet_rules


class Note(Struct, frozen=True):
    persona: str
    item: str
    text: str
    evidence: str
    where: str
    trigger: Occasion
    at: float
    origin: str = RULES
    cost_usd: float | None = 0.0
    """None for a model whose price is not known."""
    signal: str = ""

    @property
    def about(self) -> str:
        """What tells it from the other notes on its item."""
        return self.signal or self.persona

    @property
    def points_at_code(self) -> bool:
        """`where` is a `path:line` or a commit's short hash, and not a part of the ticket."""
        return bool(re.search(r":\d+$|^[0-9a-f]{7}$", self.where))

    @property
    def provenance(self) -> str:
        return provenance(self.origin, self.cost_usd)


def provenance(origin: str, cost: float | None) -> str:
    """Say where a text came from: `rules`, or the model and what it cost."""
    if origin == RULES:
        return RULES
    return f"{origin.removeprefix('claude-')}, {'price unknown' if cost is None else dollars(cost)}"
