"""A walk, and the decisions taken on it."""

from collections.abc import Mapping
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.dates import CLOCK_SKEW
from gembawalk.domain.walk.agenda import Entry
from gembawalk.domain.walk.escalations import Escalation
from gembawalk.domain.work.actions import Action, Kind, applied, took_effect
from gembawalk.domain.work.items import Item, LineComment, Stage, Work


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
    """The item as it was before the attempt, or the draft of what is being filed."""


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
    """The fingerprint of the item as decided on. The write is refused if that has changed."""
    begun: Attempted | None = None
    """This is set while it is not known whether an attempt has landed."""
    waiver: str = ""
    """What the operator confirmed that the tracker may be forced to waive."""
    retried: bool = False

    @property
    def outstanding(self) -> bool:
        return self.state in (WriteState.PENDING, WriteState.FAILED)

    def still_stands(self, items: Mapping[str, Item], phase: str) -> bool:
        """Whether nobody has changed what this write did."""
        action, item = self.action, items.get(self.action.item)
        if action.kind is Kind.FOLLOW_UP:
            return self.detail in items and items[self.detail].stage is Stage.WAITING
        if action.kind is Kind.PHASE:
            return action.value == phase
        return action.kind is Kind.ANSWER or (item is not None and took_effect(action, item, item))

    @property
    def state_in_words(self) -> str:
        return self.state + (f": {self.detail}" if self.detail else "")

    def describe(self, about: str = "") -> str:
        first_line, more, _ = self.action.value.partition("\n")
        brief = replace(self.action, value=f"{first_line} …") if more else self.action
        return f"{brief.describe(about)} ({self.state_in_words})"

    def is_overtaken(self, item: Item) -> bool:
        """Whether the item has been closed again since this was decided."""
        return item.finished and item.closed_at > self.queued_at + CLOCK_SKEW


class Choice(Struct, frozen=True):
    """What the operator chose for an item."""

    item: str
    verb: Verb
    actions: tuple[Action, ...] = ()
    note: str = ""
    until: str = ""
    persona: str = ""
    accepts: bool = False
    """It accepts finished work."""
    sends_back: bool = False
    comments: tuple[LineComment, ...] = ()
    proposal: str = ""
    """The proposal that was rejected, in words."""
    batch: int = 0
    """Choices that were made together, and are undone together, have the same number here."""

    @property
    def is_review(self) -> bool:
        """Whether the operator's comments on lines go out with it."""
        return self.sends_back or bool(self.comments)

    def deals_with(self, question: Escalation) -> bool:
        """Whether it answers `question`, or knowingly leaves it for later."""
        answered = any(a.kind is Kind.ANSWER and a.item == question.id for a in self.actions)
        moved = bool(question.proposed_phase) and any(a.kind is Kind.PHASE for a in self.actions)
        return answered or moved or self.verb in (Verb.DEFER, Verb.HANDOFF)

    def __str__(self) -> str:
        if self.accepts or self.sends_back:
            return "accepted" if self.accepts else "sent back"
        if self.verb is Verb.MODIFY and {action.kind for action in self.actions} == {Kind.ANSWER}:
            return "answered"
        if self.verb is Verb.MODIFY:
            closes = any(a.item == self.item and a.stage is Stage.DONE for a in self.actions)
            return "closed" if closes else "changed" if self.batch else self.verb.done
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

    def plan_undo(self, works: Mapping[str, Work], phase: str) -> tuple[list[Action], list[str]]:
        """Return what an undo writes, and what it leaves, since it overwrites no later change."""
        items = {name: works[name].item for name in self.touched if name in works}
        actions: list[Action] = []
        left = []
        for write in (w for w in reversed(self.writes) if w.state is WriteState.APPLIED):
            described = write.action.describe(self.choice.item)
            if write.inverse is None:
                left.append(f"Cannot be taken back: {described}")
            elif not write.still_stands(items, phase):
                left.append(f"Changed since, so it stays: {described}")
            else:
                actions += write.inverse
                for action in write.inverse:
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
    """How many live items are neither on it nor decided on."""
    summary_path: str = ""
    narrative: str = ""
    narrated_by: str = ""
    entries: tuple[Entry, ...] = ()
    decisions: tuple[Decision, ...] = ()

    @property
    def news_from(self) -> float:
        """What a tracker dates after this may have happened during the walk.

        A tracker has a clock of its own, and may give only whole seconds.
        """
        return self.started_at - CLOCK_SKEW

    @property
    def standing(self) -> list[Decision]:
        """The decisions that were not undone, oldest first."""
        return [decision for decision in self.decisions if not decision.undone]

    @property
    def outstanding(self) -> list[Write]:
        return [write for decision in self.decisions for write in decision.outstanding]

    @property
    def last_batch(self) -> list[Decision]:
        """The last decision that stands, with those that were made together with it, latest first."""
        standing = self.standing[::-1]
        batch = standing[0].choice.batch if standing else 0
        return [each for each in standing if each.choice.batch == batch] if batch else standing[:1]

    @property
    def settled(self) -> dict[str, Decision]:
        """The decision on each entry that has not come back since."""
        since = {entry.id: entry.since for entry in self.entries}
        return {d.choice.item: d for d in self.standing if d.at >= since.get(d.choice.item, 0)}

    @property
    def size(self) -> int:
        """Its entries, and the work that was decided on from a list."""
        return len({entry.id for entry in self.entries} | self.settled.keys())
