"""The two halves of a confirmation: what the operator is shown, and what they answer."""

from collections.abc import Awaitable, Callable
from typing import Literal

from msgspec import Struct

from gembawalk.domain.gates.release import Release
from gembawalk.domain.gates.rule import Objection
from gembawalk.domain.gates.scope import CheckResult
from gembawalk.domain.notes.note import Note
from gembawalk.domain.walk.walk import Write
from gembawalk.domain.work.items import Ref
from gembawalk.domain.work.secrets import CommittedSecret


class Answer(Struct, frozen=True):
    nonce: str | None = None
    approve: tuple[str, ...] = ()
    override: str | None = None
    """The justification for going ahead despite the violations that were shown."""
    consensus: bool = False
    """Ask two other managers whether the violations are an acceptable exception."""


class Opinion(Struct, frozen=True):
    persona: str
    acceptable: bool
    reason: str


class Outcome(Struct, frozen=True):
    outcome: Literal["done", "confirm", "held"]
    summary: tuple[str, ...] = ()
    """What would be done, or was."""
    nonce: str | None = None
    reviewers: tuple[str, ...] = ()
    violations: tuple[Objection, ...] = ()
    objections: tuple[Objection, ...] = ()
    """The objections that do not hold the change."""
    overridden: tuple[str, ...] = ()
    """The violations that it went ahead despite."""
    approvals: tuple[str, ...] = ()
    """The reviewers that the confirmation has to approve."""
    wakes: tuple[str, ...] = ()
    sleeps: tuple[str, ...] = ()
    opinions: tuple[Opinion, ...] = ()
    writes: tuple[Write, ...] = ()
    notes: tuple[Note, ...] = ()
    waivers: tuple[str, ...] = ()
    """The lines of the summary that say what a tracker may be forced to waive."""
    remarks: tuple[str, ...] = ()
    """Warnings and notes on the sources that this rests on, such as the age of an export."""
    checks: tuple[CheckResult, ...] = ()
    """Each check that guards the move, whether it was carried out or not."""
    release: Release | None = None
    """This is there when the move enters shipping."""
    named: tuple[Ref, ...] = ()
    """The items that the objections name."""

    @property
    def distinct(self) -> list[Objection]:
        """The violations and then the objections. One that several items share is there once."""
        first: dict[tuple[str, str], Objection] = {}
        for each in (*self.violations, *self.objections):
            first.setdefault((each.id, each.inputs), each)
        return list(first.values())

    @property
    def unopposed(self) -> list[str]:
        """The reviewers to approve that have no objection."""
        objectors = {each.persona for each in (*self.violations, *self.objections)}
        return [name for name in self.approvals if name not in objectors]

    @property
    def secrets(self) -> list[CommittedSecret]:
        return [secret for each in (*self.violations, *self.objections) for secret in each.secrets]


Attempt = Callable[[Answer], Awaitable[Outcome]]
"""One proposed action. Front ends call it with no answer, and then with the operator's."""
