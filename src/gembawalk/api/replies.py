"""The schema of each answer. `domain/wire.py` makes the JSON; a field that it adds passes through."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from gembawalk.domain.notes.note import Occasion
from gembawalk.domain.personas.persona import Authority
from gembawalk.domain.walk.escalations import EscalationKind
from gembawalk.domain.walk.walk import Verb, WriteState
from gembawalk.domain.work.actions import Kind
from gembawalk.domain.work.phases import Mode, Phase


class Shape(BaseModel):
    model_config = ConfigDict(extra="allow")


class Problem(Shape):
    error: str


class PhaseEntry(Shape):
    phase: Phase
    purpose: str
    current: bool


class Standing(Shape):
    phase: Phase
    mode: Mode


class Check(Shape):
    name: str
    guards: list[str]


class Purview(Shape):
    persona: str
    domain: str
    authority: Authority
    active_phases: list[Phase]
    active: bool
    wakes_on_auth_label: bool
    checks: list[Check]


class Note(Shape):
    persona: str
    item: str
    text: str
    evidence: str
    where: str
    trigger: Occasion
    at: str
    origin: str
    cost_usd: float | None
    signal: str


class ItemNotes(Shape):
    item: str | None
    notes: list[Note]
    held_back: int
    failure: str


class Filter(Shape):
    muted: list[str]
    hidden_categories: list[str]
    cap: int
    on_demand: list[str]


class Detection(Shape):
    persona: str | None
    confidence: float
    ranking: list[str]
    why: str


class Action(Shape):
    kind: Kind
    item: str
    value: str


class Write(Action):
    id: int
    state: WriteState
    detail: str


class Transition(Shape):
    kind: Literal["start", "close", "phase"]
    subject: str


class Objection(Shape):
    id: str
    persona: str
    authority: Authority
    transition: Transition
    check: str
    reason: str
    evidence: str
    fix: str
    item: str | None
    incomplete: bool


class Opinion(Shape):
    persona: str
    acceptable: bool
    reason: str


class Outcome(Shape):
    outcome: Literal["done", "confirm", "held"]
    summary: list[str]
    nonce: str | None
    reviewers: list[str]
    violations: list[Objection]
    objections: list[Objection]
    overridden: list[str]
    approvals: list[str]
    wakes: list[str]
    sleeps: list[str]
    opinions: list[Opinion]
    writes: list[Write]
    notes: list[Note]


class Escalation(Shape):
    id: str
    kind: EscalationKind
    item: str | None
    text: str
    at: str
    by: str
    fix: str
    urgency: str
    state: Literal["open", "resolved"]
    answer: str
    answered_by: str
    options: list[str]
    option: int | None
    actions: list[Action]
    count: int
    from_agent: bool


class Review(Shape):
    item: str
    persona: str
    note: str


class Turn(Shape):
    persona: str | None
    item: str
    walk: int | None
    at: str
    kind: Literal["operator", "reply", "note", "consult"]
    speaker: str
    text: str
    origin: str
    cost_usd: float | None
    evidence: str
    actions: list[Action]


class Decided(Outcome):
    reply: Turn | None = None
    """After a hand-off, what the persona said."""
    failure: str = ""


class Decision(Shape):
    id: int
    item: str
    title: str
    kind: Verb
    note: str
    until: str | None
    persona: str | None
    at: str
    by: str
    undone: bool
    actions: list[Write]


class Item(Shape):
    id: str
    title: str
    status: str
    type: str
    priority: int
    labels: list[str]
    source: str
    assignee: str | None
    blocked: bool


class Brief(Item):
    version: str
    description: str
    auth: bool
    framing: str
    proposal: list[Action]
    conversation: list[Turn]
    decisions: list[Decision]


class Entry(Shape):
    id: str
    title: str
    reason: str
    kind: str


class WalkHead(Shape):
    id: int
    label: str
    state: Literal["active", "paused", "ended"]
    started_at: str
    ended_at: str | None
    more: int
    summary_path: str
    items: int
    decided: int


class Walk(WalkHead):
    agenda: list[Entry]
    decisions: list[Decision]
    transcript: list[Turn]
