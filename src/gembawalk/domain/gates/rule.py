"""The gate rule: who reviews a transition, and which of their objections hold it."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from msgspec import Struct

from gembawalk.domain.base.text import digest
from gembawalk.domain.personas.persona import Authority, Persona, Purview
from gembawalk.domain.work.items import Stage
from gembawalk.domain.work.phases import Phase, entered
from gembawalk.domain.work.secrets import CommittedSecret

GUARDS = ("start", "close", "phase", *(f"enter:{phase}" for phase in Phase))


class Transition(Struct, frozen=True):
    kind: Literal["start", "close", "phase"]
    subject: str
    """The item, or the phase to move to."""

    @property
    def item(self) -> str | None:
        return None if self.kind == "phase" else self.subject

    def __str__(self) -> str:
        verb = {"start": "starting", "close": "closing", "phase": "moving to"}[self.kind]
        return f"{verb} {self.subject}"

    def guards(self, phase: Phase) -> set[str]:
        """The names that a check may give to guard this. Moving back has none."""
        if self.kind != "phase":
            return {self.kind}
        reached = entered(phase, Phase(self.subject))
        return {"phase", *(f"enter:{each}" for each in reached)} if reached else set()

    def ships(self, phase: Phase) -> bool:
        return f"enter:{Phase.SHIPPING}" in self.guards(phase)

    def phases(self, phase: Phase) -> tuple[Phase, ...]:
        """The phases whose purviews review this: the one left, entered and any skipped."""
        if self.kind != "phase":
            return (phase,)
        target = Phase(self.subject)
        return (phase, target, *entered(phase, target), *entered(target, phase))


def item_transition(item: str, before: Stage, after: Stage | None) -> Transition | None:
    """The gated transition in a change of stage, if there is one."""
    if after is before or after not in (Stage.UNDERWAY, Stage.DONE):
        return None
    return Transition("close" if after is Stage.DONE else "start", item)


class Objection(Struct, frozen=True):
    persona: str
    authority: Authority
    transition: Transition
    check: str
    reason: str
    evidence: str
    fix: str
    inputs: str
    """A fingerprint of what the check looked at. An override lasts while it stays the same."""
    item: str | None = None
    incomplete: bool = False
    """The check could not be carried out."""
    secrets: tuple[CommittedSecret, ...] = ()
    also_known_as: tuple[tuple[str, str], ...] = ()
    """Other pairs of `id` and `inputs` that an override of this very objection may hold."""
    items: tuple[str, ...] = ()
    """Every item that it names."""
    shared_change: str = ""
    """The fingerprint of the commits at fault, if other items share them. It is then one objection."""

    @property
    def other_items(self) -> list[str]:
        """The items that it names, apart from the one that is being moved."""
        return [name for name in self.items if name != self.transition.item]

    @property
    def id(self) -> str:
        subject = self.shared_change or self.item
        return "v-" + digest(self.persona, self.check, subject, self.transition.kind)[:8]


class Override(Struct, frozen=True):
    violation: str
    inputs: str
    persona: str
    how: Literal["override", "consensus"]
    justification: str
    by: str
    at: float


def reviewers(
    personas: Iterable[Persona], transition: Transition, phase: Phase, wakes_security: bool
) -> list[tuple[Persona, Purview]]:
    """`wakes_security` says that what is judged includes auth work or a secret."""
    phases = transition.phases(phase)
    return [
        (persona, persona.purview)
        for persona in personas
        if persona.purview and any(persona.purview.active(each, wakes_security) for each in phases)
    ]


def unexcused(objections: Iterable[Objection], overrides: Collection[Override]) -> list[Objection]:
    excused = {(override.violation, override.inputs) for override in overrides}
    return [
        each
        for each in objections
        if excused.isdisjoint([(each.id, each.inputs), *each.also_known_as])
    ]


def holding(objections: Sequence[Objection]) -> list[Objection]:
    """A blocking objection holds. A strong one holds if another strong or blocking persona objects."""
    weighty = [o for o in objections if o.authority is not Authority.ADVISORY and not o.incomplete]
    seconded = len({objection.persona for objection in weighty}) > 1
    upheld = weighty if seconded else []
    return [each for each in objections if each.authority is Authority.BLOCKING or each in upheld]
