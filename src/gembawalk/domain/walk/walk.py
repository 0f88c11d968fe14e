"""A walk, and the decisions taken on it."""

from collections.abc import Mapping
from enum import StrEnum

from msgspec import Struct

from gembawalk.domain.walk.agenda import Entry
from gembawalk.domain.walk.escalations import Escalation
from gembawalk.domain.work.actions import OFF_TRACKER, Action, Kind, applied, took_effect
from gembawalk.domain.work.items import Item, Stage, Work


class Verb(StrEnum):
    RATIFY = "ratify"
    MODIFY = "modify"
    REJECT = "reject"
    DEFER = "defer"
    HANDOFF = "handoff"

    @property
    def done(self) -> str:
        return {
            Verb.RATIFY: "ratified",
            Verb.MODIFY: "modified",
            Verb.REJECT: "rejected",
            Verb.DEFER: "deferred",
            Verb.HANDOFF: "handed off",
        }[self]


class WriteState(StrEnum):
    PENDING = "pending"
    APPLIED = "applied"
    FAILED = "failed"
    DROPPED = "dropped"


class Attempted(Struct, frozen=True):
    at: float
    item: Item
    """As it was before, or the draft of what is being filed."""


class Write(Struct, frozen=True):
    """An action on its way to a tracker."""

    id: int
    action: Action
    source: str
    state: WriteState
    detail: str = ""
    """Why it waits or failed, or the id of what it created."""
    inverse: tuple[Action, ...] | None = None
    queued_at: float = 0.0
    basis: str = ""
    """Of the item that was decided on. If it is another by the time of writing, that is refused."""
    begun: Attempted | None = None
    """Set while it is not known whether an attempt has landed."""

    @property
    def outstanding(self) -> bool:
        return self.state in (WriteState.PENDING, WriteState.FAILED)

    def describe(self, about: str = "") -> str:
        detail = f": {self.detail}" if self.detail else ""
        return f"{self.action.describe(about)} ({self.state}{detail})"


class Choice(Struct, frozen=True):
    """What the operator chose for an item."""

    item: str
    verb: Verb
    actions: tuple[Action, ...] = ()
    note: str = ""
    until: str = ""
    persona: str = ""

    def deals_with(self, question: Escalation) -> bool:
        """Whether it answers `question`, or knowingly leaves it for later."""
        return self.verb in (Verb.DEFER, Verb.HANDOFF) or any(
            action.item == question.id
            if action.kind is Kind.ANSWER
            else action.kind is Kind.PHASE and bool(question.proposed_phase)
            for action in self.actions
        )

    def __str__(self) -> str:
        if self.verb is Verb.MODIFY and {action.kind for action in self.actions} == {Kind.ANSWER}:
            return "answered"
        until = f" until {self.until}" if self.until else ""
        return self.verb.done + until + (f" to {self.persona}" if self.persona else "")


class Decision(Struct, frozen=True):
    id: int
    walk: int
    choice: Choice
    title: str
    at: float
    by: str
    undone: bool = False
    writes: tuple[Write, ...] = ()

    @property
    def outstanding(self) -> list[Write]:
        return [write for write in self.writes if write.outstanding]

    @property
    def touched(self) -> set[str]:
        """The items that undoing it could write to."""
        return {action.item for write in self.writes for action in write.inverse or ()}

    def undoing(self, works: Mapping[str, Work], phase: str) -> tuple[list[Action], list[str]]:
        """What an undo writes, and what it has to leave: it overwrites nothing that came later."""
        items = {name: works[name].item for name in self.touched if name in works}
        actions, left = [], []
        for write in (w for w in reversed(self.writes) if w.state is WriteState.APPLIED):
            done, item = write.action, items.get(write.action.item)
            if done.kind is Kind.FOLLOW_UP:
                stands = write.detail in items and items[write.detail].stage is Stage.WAITING
            elif done.kind in OFF_TRACKER:
                stands = done.kind is Kind.ANSWER or done.value == phase
            else:
                stands = item is not None and took_effect(done, item, item)
            if write.inverse is None or not stands:
                why = (
                    "Cannot be taken back"
                    if write.inverse is None
                    else "Changed since, so it stays"
                )
                left.append(f"{why}: {done.describe(self.choice.item)}")
                continue
            for action in write.inverse:
                actions.append(action)
                if action.item in items:
                    items[action.item] = applied(items[action.item], action, self.by, self.at)
        return actions, left


class Walk(Struct, frozen=True):
    id: int
    label: str
    state: str
    """`active`, `paused` or `ended`."""
    started_at: float
    ended_at: float | None = None
    cursor: str = ""
    more: int = 0
    """How many more items had a reason than there were places."""
    summary_path: str = ""
    narrative: str = ""
    narrated_by: str = ""
    entries: tuple[Entry, ...] = ()
    decisions: tuple[Decision, ...] = ()

    @property
    def standing(self) -> list[Decision]:
        """The decisions that were not undone, oldest first."""
        return [decision for decision in self.decisions if not decision.undone]

    @property
    def settled(self) -> dict[str, Decision]:
        """The decision on each entry that has not come back since."""
        since = {entry.id: entry.since for entry in self.entries}
        return {d.choice.item: d for d in self.standing if d.at >= since.get(d.choice.item, 0)}
