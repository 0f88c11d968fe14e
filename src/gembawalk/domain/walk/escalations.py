"""Things that wait for the operator: questions, violations, bypasses and changes to confirm."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from gembawalk.domain.base.errors import UsageError, choice, required
from gembawalk.domain.base.text import one_line
from gembawalk.domain.work.actions import OFF_TRACKER, REVIEWS, Action, Kind, bounded, make_action
from gembawalk.domain.work.items import Item

URGENCIES = ("low", "normal", "high", "blocking")
MAX_OPTIONS = 9
"""With nine at most, one digit key picks any option."""
MAX_OPTION_LENGTH = 300
MAX_PROPOSED = 8
PROPOSABLE = tuple(kind for kind in Kind if kind not in (Kind.ANSWER, *REVIEWS))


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
    answered_by: str = ""
    """This is empty where the escalation closed itself."""
    options: tuple[str, ...] = ()
    actions: tuple[Action, ...] = ()
    """What the asker proposes. With such actions, a question is a proposal."""
    count: int = 1
    """How often it has been asked."""
    from_agent: bool = False
    about_closed_work: bool = False
    """The item was closed before this was raised, so being closed does not resolve it."""

    @property
    def label(self) -> str:
        """What it is, in a word or two."""
        if self.kind is not EscalationKind.QUESTION:
            return self.kind.name.lower()
        urgency = "" if self.urgency == "normal" else f" ({self.urgency})"
        return ("proposal" if self.actions else "question") + urgency

    @property
    def with_options(self) -> str:
        """Its text, then a numbered line for each option."""
        numbered = (f"{number}. {option}" for number, option in enumerate(self.options, 1))
        return "\n".join((self.text, *numbered))

    def meaning(self, answer: str) -> str:
        """An answer that is just the number of an option means that option."""
        numbered = {str(number): option for number, option in enumerate(self.options, 1)}
        return numbered.get(answer.strip().removesuffix("."), answer)

    def repeats(self, other: "Escalation") -> bool:
        """Whether both ask the same about the same item, apart from spacing and letter case."""
        mine, theirs = (
            (e.kind, e.item, e.actions, e.with_options.casefold().split()) for e in (self, other)
        )
        return mine == theirs

    @property
    def proposed_phase(self) -> str | None:
        return next((action.value for action in self.actions if action.kind is Kind.PHASE), None)

    @property
    def open(self) -> bool:
        return self.state == "open"

    @property
    def answerable(self) -> bool:
        """Whether an answer resolves it. Nothing that guards a gate is resolved that way."""
        return self.kind not in (EscalationKind.VIOLATION, EscalationKind.ROSTER)

    @property
    def cleared_by_review(self) -> bool:
        """A persona file may word its own fix, so only the command in it tells."""
        return "gembawalk review" in self.fix

    @property
    def entry_id(self) -> str:
        """Its place on the agenda, which it shares with the others about the same thing."""
        if self.kind is EscalationKind.BYPASS:
            return f"bypass:{self.by}"
        return self.item or ("phase-change" if self.kind is EscalationKind.VIOLATION else self.id)


def parse_options(typed: Sequence[str]) -> tuple[str, ...]:
    lines = (required(one_line(option), "an option") for option in typed)
    options = tuple(dict.fromkeys(bounded(line, "an option", MAX_OPTION_LENGTH) for line in lines))
    if len(options) > MAX_OPTIONS:
        raise UsageError(f"there are {len(options)} options; the limit is {MAX_OPTIONS}")
    return options


def parse_proposal(
    typed: Sequence[tuple[str, str]], item: Item | None, now: float
) -> tuple[Action, ...]:
    """Make actions from pairs of kind and value, refusing what the operator could never ratify."""
    if len(typed) > MAX_PROPOSED:
        raise UsageError(f"there are {len(typed)} actions; the limit is {MAX_PROPOSED}")
    actions = []
    for name, value in typed:
        kind = Kind(choice("action", name, PROPOSABLE))
        if kind not in OFF_TRACKER and not (item and item.tracked):
            raise UsageError(f"'{kind}' needs an item of work in a tracker")
        if kind is Kind.PHASE and len(typed) > 1:
            raise UsageError("a change of phase has to be the only action of its proposal")
        actions.append(make_action(kind, item.id if item else "", value, now))
    return tuple(actions)
