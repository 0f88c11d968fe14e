"""The JSON that other programs rely on. Fields may be added, but never renamed or removed.

A command, route or tool answers with a struct, and by default all of its fields are public. Where
the public fields differ, its `Shape` below says how. The JSON and its schema both come from that.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from msgspec import Struct, structs

from gembawalk.domain.base.dates import iso
from gembawalk.domain.finished.briefing import Briefing
from gembawalk.domain.finished.queue import Finished, Why
from gembawalk.domain.gates.rule import Objection
from gembawalk.domain.personas.persona import Authority, Check, Persona, Purview
from gembawalk.domain.walk.agenda import Entry
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.escalations import Escalation
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.domain.walk.transcript import Turn
from gembawalk.domain.walk.walk import Decision, Verb, Walk, Write
from gembawalk.domain.work.actions import Action
from gembawalk.domain.work.criteria import Checklist, Criterion
from gembawalk.domain.work.evidence import Commit, Mention
from gembawalk.domain.work.items import Comment, Item, LineComment, Ref, Work
from gembawalk.domain.work.phases import Mode, Phase
from gembawalk.domain.work.proof import Proof
from gembawalk.domain.work.secrets import CommittedSecret, Scan

Json = dict[str, Any]
T = TypeVar("T")


class Field(NamedTuple):
    type: Any
    read: Callable[[Any], Any]


class Shape(Generic[T]):
    """The public fields of one type. `name` is what the schema calls it."""

    def __init__(self, kind: type[T], name: str = "") -> None:
        self.name = name or kind.__name__
        self.fields: dict[str, Field] = {}
        self._kind: Any = kind
        _SHAPES[kind] = self

    def add(self, name: str, kind: object, read: Callable[[T], object]) -> "Shape[T]":
        """Publish a computed field. It takes the place of an earlier one of that name."""
        self.fields[name] = Field(kind, read)
        return self

    def keep(self, *only: str, without: tuple[str, ...] = ()) -> "Shape[T]":
        """Publish the struct's own fields. One named `at` or `*_at` becomes ISO 8601 text."""
        own = {field.encode_name: field for field in structs.fields(self._kind)}
        for name in only or [name for name in own if name not in without]:
            read = attrgetter(own[name].name)
            if name == "at" or name.endswith("_at"):
                self.add(name, str | None, _chain(read, lambda at: iso(at) if at else None))
            else:
                self.add(name, own[name].type, read)
        return self

    def include(self, kind: type, part: Callable[[T], object], *only: str) -> "Shape[T]":
        """Publish the public fields of a part of the value as if they were its own."""
        theirs = shape_of(kind).fields
        for name in only or theirs:
            self.add(name, theirs[name].type, _chain(part, theirs[name].read))
        return self


_SHAPES: dict[type, Shape[Any]] = {}
_SCALARS = (str, int, float, type(None))


def _chain(first: Callable[[Any], Any], then: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda value: then(first(value))


def has_shape(kind: object) -> bool:
    return kind in _SHAPES or (isinstance(kind, type) and issubclass(kind, Struct))


def shape_of(kind: type) -> Shape[Any]:
    return _SHAPES.get(kind) or Shape(kind).keep()


def as_dict(value: object, *, without: str = "") -> Json:
    """Return the public fields of one struct."""
    fields = shape_of(type(value)).fields.items()
    return {name: to_json(field.read(value)) for name, field in fields if name != without}


def to_json(value: object) -> Any:
    """Replace each struct, however deep in lists and dicts, with its public fields."""
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, (list, tuple)):
        return [to_json(each) for each in value]
    if isinstance(value, dict):
        return {key: to_json(each) for key, each in value.items()}
    return as_dict(value)


class Standing(Struct):
    phase: Phase
    mode: Mode


class PhaseEntry(Struct):
    phase: Phase
    purpose: str
    current: bool


class PurviewEntry(Struct):
    persona: Persona
    purview: Purview
    active: bool


class WalkDetail(Struct):
    walk: Walk
    transcript: list[Turn]


class Accepted(Struct):
    outcome: Literal["done"]
    accepted: list[str]


class Decided(Outcome, frozen=True):
    reply: Turn | None = None
    """What the persona said after a hand-off."""
    failure: str = ""


def _picked_option(raised: Escalation) -> int | None:
    return raised.options.index(raised.answer) + 1 if raised.answer in raised.options else None


(
    Shape(Commit)
    .keep("sha", "subject", "link", "shared_with")
    .add("child", str | None, lambda commit: commit.child or None)
    .add("likely", bool, lambda commit: bool(commit.likely_because))
    .add("reason", str, lambda commit: commit.how_linked)
)
Shape(Action).keep("kind", "item", "value")
(
    Shape(Entry)
    .keep("id", "title", "reason")
    .add("kind", str, lambda entry: entry.kind.name.lower())
    .add("section", str, lambda entry: entry.kind.section.name.lower())
    .add("saved", str | None, lambda entry: entry.saved or None)
)
Shape(Proof).keep(without=("points_at_work", "inputs"))
Shape(Criterion).keep()
Shape(Checklist).keep()
Shape(Why).keep("rule", "text")
(
    Shape(Finished)
    .keep("id", "title", "group", "reasons", "type", "at", "by")
    .add("epic", str | None, lambda each: each.epic or None)
    .keep("commits", "files", "added", "removed", "has_tests", "unmerged")
)
Shape(LineComment).keep(without=("author", "at"))
(
    Shape(Briefing)
    .add("since", str, lambda briefing: iso(briefing.since))
    .keep(without=("since", "until", "first"))
)
Shape(Objection).add("id", str, lambda objection: objection.id).keep(
    without=("inputs", "also_known_as", "shared_change")
)
Shape(Ref, "ItemRef").keep(without=("category",))
Shape(CommittedSecret, "Secret").add("id", str, lambda secret: secret.id).keep(
    "kind", "path", "line", "quote", "sha"
)
Shape(Scan, "Secrets").keep("secrets", "incomplete_reason")
Shape(Write).keep("id").include(Action, lambda write: write.action).keep("state", "detail")
(
    Shape(Turn)
    .add("persona", str | None, lambda turn: None if turn.kind == "operator" else turn.speaker)
    .keep(without=("version",))
)
(
    Shape(Escalation)
    .keep(without=("about_closed_work",))
    # The text says how to clear it, for a reader that shows nothing else.
    .add("text", str, lambda raised: f"{raised.text} {raised.fix}".strip())
    .add("state", Literal["open", "resolved"], lambda raised: raised.state)
    .add("option", int | None, _picked_option)
)
(
    Shape(Decision)
    .keep("id")
    .add("item", str, lambda made: made.choice.item)
    .keep("title")
    .add("kind", Verb, lambda made: made.choice.verb)
    .add("note", str, lambda made: made.choice.note)
    .add("until", str | None, lambda made: made.choice.until or None)
    .add("persona", str | None, lambda made: made.choice.persona or None)
    .add("accepted", bool, lambda made: made.choice.accepts)
    .add("sent_back", bool, lambda made: made.choice.sends_back)
    .keep("at", "by", "undone")
    .add("actions", list[Write], lambda made: made.writes)
)
(
    Shape(Work, "Item")
    .include(Item, lambda work: work.item, "id", "title", "status", "type", "priority")
    .include(Item, lambda work: work.item, "labels", "source")
    .add("assignee", str | None, lambda work: work.item.assignee or None)
    .add("blocked", bool, lambda work: work.relations.blocked)
)
(
    Shape(Brief)
    .include(Work, lambda brief: Work(brief.case.item, brief.case.relations))
    .keep("version")
    .add("description", str, lambda brief: brief.case.item.description)
    .add("auth", bool, lambda brief: brief.case.auth)
    .add("comments", list[Comment], lambda brief: brief.case.item.comments)
    .add("line_comments", list[LineComment], lambda brief: brief.case.item.line_comments)
    .add("commits", list[Commit], lambda brief: brief.case.evidence.commits)
    .add("mentions", list[Mention], lambda brief: brief.case.evidence.mentions)
    .add("proof", Proof | None, lambda brief: brief.case.proof)
    .add("framing", str, lambda brief: brief.framing.text)
    .add("proposal", list[Action], lambda brief: brief.framing.actions)
    .keep("changes")
    .add("conversation", list[Turn], lambda brief: brief.turns)
    .keep("decisions")
)
(
    Shape(Walk, "WalkHead")
    .keep(without=("entries", "decisions"))
    .add("state", Literal["active", "paused", "ended"], lambda walk: walk.state)
    .add("items", int, lambda walk: walk.size)
    .add("decided", int, lambda walk: len(walk.settled))
)
(
    Shape(WalkDetail, "Walk")
    .include(Walk, lambda detail: detail.walk)
    .add("agenda", list[Entry], lambda detail: detail.walk.entries)
    .add("decisions", list[Decision], lambda detail: detail.walk.decisions)
    .keep("transcript")
)
Shape(Check).add("name", str, lambda check: check.name).add("guards", list[str], lambda c: c.guards)
(
    Shape(PurviewEntry, "Purview")
    .add("persona", str, lambda entry: entry.persona.id)
    .add("domain", str, lambda entry: entry.purview.domain)
    .add("authority", Authority, lambda entry: entry.purview.blocking_authority)
    .add("active_phases", list[Phase], lambda entry: entry.purview.phases)
    .keep("active")
    .add("wakes_on_auth_label", bool, lambda entry: entry.purview.wakes_on_auth_label)
    .add("checks", list[Check], lambda entry: entry.purview.checks)
)
