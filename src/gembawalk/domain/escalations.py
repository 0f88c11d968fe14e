"""Things that wait for the operator: questions, violations, bypasses and changes to confirm."""

from enum import StrEnum

from msgspec import Struct

URGENCIES = ("low", "normal", "high", "blocking")


class EscalationKind(StrEnum):
    QUESTION = "question"
    VIOLATION = "purview_violation"
    BYPASS = "bypass"
    ROSTER = "roster_change"
    RECORD = "shared_record"


class Escalation(Struct, frozen=True):
    id: str
    kind: EscalationKind
    item: str | None
    text: str
    at: float
    by: str
    """Who asked, or the persona whose purview it is."""
    fix: str = ""
    """How to clear it."""
    urgency: str = "normal"
    state: str = "open"
    answer: str = ""
    """The operator's answer, or how it was resolved."""

    @property
    def open(self) -> bool:
        return self.state == "open"

    @property
    def answerable(self) -> bool:
        """Whether a word from the operator ends it. Nothing that guards a gate ends that way."""
        return self.kind not in (EscalationKind.VIOLATION, EscalationKind.ROSTER)

    @property
    def entry_id(self) -> str:
        """Its place on the agenda, which it shares with the others about the same thing."""
        if self.kind is EscalationKind.BYPASS:
            return f"bypass:{self.by}"
        return self.item or ("phase-change" if self.kind is EscalationKind.VIOLATION else self.id)
