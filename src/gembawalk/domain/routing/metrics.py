"""What is observed about personas at work. Reports are made from nothing else."""

from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from gembawalk.domain.routing.leads import Lead

PROMPT = "prompt"
IDLE_SECONDS = 8 * 3600
"""An agent's task that has had no prompt for this long was given up, and is not timed."""


class TaskRun(Struct, frozen=True):
    """One task: from an item's start, or a prompt, to its close or commit."""

    session_key: str = field(name="seat")
    title: str
    kind: str
    """The item's type, or `prompt`."""
    persona: str | None
    manual: bool
    started_at: float | None
    """None for an item that was closed without being seen to start."""
    touched_at: float
    item: str | None = None
    place: str = ""
    """The worktree that an agent works in."""
    ended_at: float | None = None
    dropped: bool = False
    switches: int = 0
    reopened: bool = False
    signals: tuple[str, ...] | None = None
    """The signals that fire on its diff. None means that there is no diff, which is not a pass."""
    id: int = 0

    @property
    def open(self) -> bool:
        return self.ended_at is None and not self.dropped

    @property
    def seconds(self) -> float | None:
        if self.started_at is None or self.ended_at is None:
            return None
        return max(0.0, self.ended_at - self.started_at)

    def led_by(self, lead: Lead, now: float) -> "TaskRun":
        """A passing plain prompt, such as "now commit it", takes no task from its persona."""
        if lead.persona is None and not lead.manual:
            return replace(self, touched_at=now)
        manual = self.manual or lead.manual
        switches = self.switches + (lead.persona != self.persona)
        return replace(self, persona=lead.persona, manual=manual, switches=switches, touched_at=now)


class CallMade(NamedTuple):
    at: float
    persona: str
    item: str | None
    tokens: int
    dollars: float
    pruned: int
    failed: bool


class NoteOffered(NamedTuple):
    at: float
    persona: str
    item: str | None


class NoteRated(NamedTuple):
    at: float
    persona: str
    item: str
    about: str
    useful: bool


class Proposal(NamedTuple):
    """A proposal that was ratified, modified or rejected, with the persona that led its item."""

    at: float
    persona: str | None
    item: str
    walk: int
    accepted: bool


class ManualChoice(NamedTuple):
    """A switch by hand, beside what detection had made of the same task."""

    detected: str | None
    chosen: str | None


class Observed(Struct, frozen=True):
    """The lists of calls, notes and proposals reach back to the start of the oldest task."""

    task_runs: list[TaskRun] = []
    calls: list[CallMade] = []
    notes: list[NoteOffered] = []
    ratings: list[NoteRated] = []
    proposals: list[Proposal] = []
    choices: list[ManualChoice] = []
    switches: list[str | None] = []
    """The new lead persona after each switch."""
    walk_ratings: dict[int, int] = {}
    commits: int = 0
    faults: frozenset[str] = frozenset()
    """The signals which say that a task did not end clean."""
