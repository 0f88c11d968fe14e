"""The typed actions that a decision can take, what each does to an item, and its inverse."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base import dates
from gembawalk.domain.base.errors import UsageError, choice, required
from gembawalk.domain.base.text import count, digest, one_line
from gembawalk.domain.work.items import STATUSES, Comment, Item, LineComment, Stage, stage_of
from gembawalk.domain.work.phases import Phase
from gembawalk.domain.work.pull_reviews import (
    APPROVED,
    CHANGES_REQUESTED,
    review_arrived,
    review_text,
)

MAX_TITLE_LENGTH = 500
MAX_TEXT_LENGTH = 60_000


class Kind(StrEnum):
    PRIORITY = "priority"
    STATUS = "status"
    ASSIGN = "assign"
    LABEL = "label"
    UNLABEL = "unlabel"
    COMMENT = "comment"
    CLOSE = "close"
    DEFER = "defer"
    BLOCKED_BY = "blocked-by"
    UNBLOCK = "unblock"
    DUPLICATE = "duplicate"
    PARENT = "parent"
    TITLE = "title"
    FOLLOW_UP = "follow-up"
    PHASE = "phase"
    ANSWER = "answer"
    APPROVE = "approve"
    REQUEST_CHANGES = "request-changes"


OFF_TRACKER = (Kind.FOLLOW_UP, Kind.PHASE, Kind.ANSWER)
"""Kinds that change nothing on the item, so they also apply to a branch or a topic."""
LINKS = (Kind.BLOCKED_BY, Kind.UNBLOCK, Kind.DUPLICATE, Kind.PARENT)
"""Kinds whose value is another item's id."""
REVIEWS = (Kind.APPROVE, Kind.REQUEST_CHANGES)
"""Kinds that apply only to a pull request, and that no agent or model may propose."""


class Action(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    item: str
    value: str = ""
    body: str = ""
    """What a follow-up says, after naming the item that it follows."""
    comments: tuple[LineComment, ...] = ()
    """The inline comments of a review."""
    category: str = ""
    """The category of a team's own status, which an undo puts back."""
    head: str = ""
    """The commit that a review is of, which is the last one that the operator was shown."""

    @property
    def verdict(self) -> str:
        """The words with which a review opens among the item's comments."""
        return APPROVED if self.kind is Kind.APPROVE else CHANGES_REQUESTED

    @property
    def close_reason(self) -> str:
        return f"Duplicate of {self.value}" if self.kind is Kind.DUPLICATE else self.value

    def as_shown(self, item: Item | None) -> "Action":
        """Tie a review to the commit that `item` has now, however long its delivery waits."""
        if item and self.kind in REVIEWS and not self.head:
            return replace(self, head=item.head)
        return self

    @property
    def stage(self) -> Stage | None:
        """The stage that this moves its item to, which decides the gate that it has to pass."""
        match self.kind:
            case Kind.STATUS:
                return stage_of(self.value, self.category)
            case Kind.CLOSE | Kind.DUPLICATE:
                return Stage.DONE
            case Kind.BLOCKED_BY | Kind.UNBLOCK | Kind.PARENT | Kind.TITLE:
                return None
            case Kind.PRIORITY | Kind.ASSIGN | Kind.LABEL | Kind.UNLABEL | Kind.COMMENT:
                return None
            case Kind.DEFER | Kind.FOLLOW_UP | Kind.PHASE | Kind.ANSWER:
                return None
            case Kind.APPROVE | Kind.REQUEST_CHANGES:
                return None
        assert_never(self.kind)

    def describe(self, about: str = "") -> str:
        """Put the action in words. Its item is named, unless that is the one talked `about`."""
        it, value = "it" if self.item == about else self.item, self.value
        match self.kind:
            case Kind.PRIORITY:
                return f"set {it} to P{value}"
            case Kind.STATUS:
                return f"start {it}" if value == "in_progress" else f"set {it} to {value}"
            case Kind.ASSIGN:
                return f"assign {it} to {value}" if value else f"unassign {it}"
            case Kind.LABEL:
                return f"label {it} {value}"
            case Kind.UNLABEL:
                return f"take the label {value} off {it}"
            case Kind.COMMENT:
                return f'comment on {it}: "{value}"'
            case Kind.CLOSE:
                return f'close {it}: "{value}"' if value else f"close {it}"
            case Kind.DEFER:
                return f"defer {it} until {value}" if value else f"stop deferring {it}"
            case Kind.BLOCKED_BY:
                return f"link {it} as blocked by {value}"
            case Kind.UNBLOCK:
                return f"unlink {it} from its blocker {value}"
            case Kind.DUPLICATE:
                return f"close {it} as a duplicate of {value}"
            case Kind.PARENT:
                return f"move {it} under {value}" if value else f"take {it} out of its parent"
            case Kind.TITLE:
                return f'retitle {it} "{value}"'
            case Kind.FOLLOW_UP:
                return f'file "{value}"'
            case Kind.PHASE:
                return f"move the project to {value}"
            case Kind.ANSWER:
                return f'answer "{value}"' if value else f"take back the answer to {self.item}"
            case Kind.APPROVE | Kind.REQUEST_CHANGES:
                words = f"approve {it}" if self.kind is Kind.APPROVE else f"request changes to {it}"
                words += (
                    f" with {count(len(self.comments), 'line comment')}" if self.comments else ""
                )
                return f'{words}: "{value}"' if value else words
        assert_never(self.kind)


def parse_priority(text: str) -> int:
    if not (found := re.fullmatch(r"[pP]?([0-4])", text.strip())):
        raise UsageError(f"'{text}' is not a priority; use 0 (most urgent) to 4")
    return int(found[1])


def bounded(text: str, what: str, limit: int = MAX_TEXT_LENGTH) -> str:
    if "\0" in text:
        raise UsageError(f"{what} holds a NUL character")
    if len(text) > limit:
        raise UsageError(f"{what} has {len(text):,} characters; the limit is {limit:,}")
    return text


def parse_title(text: str) -> str:
    return bounded(required(text, "a title"), "the title", MAX_TITLE_LENGTH).strip()


def parse_label(text: str) -> str:
    if "," in text:
        raise UsageError(f"a label cannot hold a comma: '{text}'")
    return bounded(required(one_line(text), "a label"), "the label", 255)


def make_action(kind: Kind, item: str, text: str, now: float) -> Action:
    """Make an action from the value that a person or a model typed, or say what is wrong."""
    match kind:
        case Kind.PRIORITY:
            value = str(parse_priority(text))
        case Kind.STATUS:
            value = choice("status", re.sub(r"[ -]", "_", text.strip()), STATUSES)
        case Kind.PHASE:
            value = choice("phase", text, Phase)
        case Kind.DEFER:
            value = dates.future_day(text, now)
        case Kind.LABEL | Kind.UNLABEL:
            value = parse_label(text)
        case Kind.FOLLOW_UP:
            value = parse_title(text)
        case Kind.TITLE:
            value = one_line(parse_title(text))
        case Kind.BLOCKED_BY | Kind.UNBLOCK | Kind.DUPLICATE:
            value = bounded(required(one_line(text), "the other item's id"), "the id", 255)
        case Kind.PARENT:
            value = bounded(one_line(text), "the id", 255)
        case Kind.ASSIGN:
            value = bounded(one_line(text), "the name", 255)
        case Kind.CLOSE:
            value = bounded(text, "the reason")
        case Kind.COMMENT | Kind.ANSWER:
            value = bounded(required(text, f"the {kind}"), f"the {kind}")
        case Kind.APPROVE:
            value = bounded(text.strip(), "the review")
        case Kind.REQUEST_CHANGES:
            value = bounded(required(text, "a note on what to change"), "the review")
        case _:
            assert_never(kind)
    return Action(kind, item, value)


def parse_action(text: str, item: str, now: float) -> Action:
    """Read a kind, a space and a value, as in `priority 1` or `comment Looks fine`."""
    kind, _, value = text.lstrip().partition(" ")
    return make_action(Kind(choice("action", kind, Kind)), item, value, now)


def applied(item: Item, action: Action, actor: str, now: float) -> Item:
    """The item as it is after `action`."""
    value = action.value
    others = tuple(label for label in item.labels if label.lower() != value.lower())
    item = replace(item, updated_at=now)
    match action.kind:
        case Kind.PRIORITY:
            return replace(item, priority=int(value))
        case Kind.ASSIGN:
            return replace(item, assignee=value)
        case Kind.LABEL:
            return replace(item, labels=(*others, value)) if others == item.labels else item
        case Kind.UNLABEL:
            return replace(item, labels=others)
        case Kind.COMMENT:
            return replace(item, comments=(*item.comments, Comment(actor, value, now)))
        case Kind.CLOSE | Kind.DUPLICATE:
            reason = action.close_reason
            return replace(item, status="closed", closed_at=now, close_reason=reason, defer_until=0)
        case Kind.BLOCKED_BY:
            return replace(item, blockers=tuple(dict.fromkeys((*item.blockers, value))))
        case Kind.UNBLOCK:
            return replace(item, blockers=tuple(name for name in item.blockers if name != value))
        case Kind.PARENT:
            return replace(item, parents=(value,) if value else ())
        case Kind.TITLE:
            return replace(item, title=value)
        case Kind.STATUS:
            closed_at = now if action.stage is Stage.DONE else 0.0
            return replace(item, status=value, closed_at=closed_at, close_reason="", defer_until=0)
        case Kind.DEFER if value:
            return replace(item, status="deferred", defer_until=dates.midnight(value))
        case Kind.DEFER:
            return replace(item, status="open", defer_until=0.0)
        case Kind.FOLLOW_UP | Kind.PHASE | Kind.ANSWER:
            return item
        case Kind.APPROVE | Kind.REQUEST_CHANGES:
            text = review_text(action.verdict, value)
            remarks = (replace(each, author=actor, at=now) for each in action.comments)
            return replace(
                item,
                comments=(*item.comments, Comment(actor, text, now)),
                line_comments=(*item.line_comments, *remarks),
                own_reviews=(*item.own_reviews, text),
            )
    assert_never(action.kind)


def inverse(before: Item, action: Action) -> tuple[Action, ...] | None:
    """The actions that put `before` back after `action`, or None where none can."""
    item = before.id
    matching = [label for label in before.labels if label.lower() == action.value.lower()]
    match action.kind:
        case Kind.PRIORITY:
            return (Action(Kind.PRIORITY, item, str(before.priority)),)
        case Kind.ASSIGN:
            return (Action(Kind.ASSIGN, item, before.assignee),)
        case Kind.LABEL:
            return () if matching else (Action(Kind.UNLABEL, item, action.value),)
        case Kind.UNLABEL:
            return tuple(Action(Kind.LABEL, item, label) for label in matching)
        case Kind.BLOCKED_BY:
            return () if action.value in before.blockers else (replace(action, kind=Kind.UNBLOCK),)
        case Kind.UNBLOCK:
            was_linked = action.value in before.blockers
            return (replace(action, kind=Kind.BLOCKED_BY),) if was_linked else ()
        case Kind.PARENT:
            return (Action(Kind.PARENT, item, "".join(before.parents[:1])),)
        case Kind.TITLE:
            return (Action(Kind.TITLE, item, before.title),)
        case Kind.STATUS | Kind.CLOSE | Kind.DUPLICATE | Kind.DEFER:
            if before.status == "closed":
                return (Action(Kind.CLOSE, item, before.close_reason),)
            if before.status == "deferred" and before.defer_until:
                return (Action(Kind.DEFER, item, dates.day(before.defer_until)),)
            restore = Action(Kind.STATUS, item, before.status, category=before.category)
            undefer = Action(Kind.DEFER, item)
            if action.kind is not Kind.DEFER:
                return (restore,)
            return (undefer,) if before.status == "open" else (undefer, restore)
        case Kind.COMMENT | Kind.FOLLOW_UP | Kind.PHASE | Kind.ANSWER:
            return None
        case Kind.APPROVE | Kind.REQUEST_CHANGES:
            return None
    assert_never(action.kind)


def _same_text(one: str, other: str) -> bool:
    """Spacing is ignored, because trackers trim text and change its line ends."""
    return one.split() == other.split()


def _assignees(text: str) -> set[str]:
    return {name.strip().lstrip("@").lower() for name in text.split(",")} - {""}


def basis(item: Item) -> str:
    """A fingerprint of what a decision on `item` rests on, the same however the tracker is read."""
    texts = (item.title.split(), item.description.split())
    return digest(texts, item.status, item.priority, item.assignee, sorted(item.labels))


def took_effect(action: Action, before: Item, after: Item) -> bool:
    """Whether the tracker now shows `action` done."""
    value, labels = action.value, [label.lower() for label in after.labels]
    match action.kind:
        case Kind.PRIORITY:
            return after.priority == int(value)
        case Kind.ASSIGN:
            return _assignees(after.assignee) == _assignees(value)
        case Kind.LABEL | Kind.UNLABEL:
            return (value.lower() in labels) == (action.kind is Kind.LABEL)
        case Kind.COMMENT:
            was, now = (sum(_same_text(c.text, value) for c in i.comments) for i in (before, after))
            return now > was
        case Kind.DEFER if value:
            # Some trackers keep no date, and others keep it in their own time zone.
            off = abs(after.defer_until - dates.midnight(value)) if after.defer_until else 0
            return after.status == "deferred" and off < dates.DAY
        case Kind.DEFER:
            return after.status != "deferred"
        case Kind.BLOCKED_BY | Kind.UNBLOCK:
            return (value in after.blockers) == (action.kind is Kind.BLOCKED_BY)
        case Kind.PARENT:
            return value in after.parents if value else not after.parents
        case Kind.TITLE:
            return _same_text(after.title, value)
        case Kind.STATUS | Kind.CLOSE | Kind.DUPLICATE:
            return not after.live if action.stage is Stage.DONE else after.status == value
        case Kind.FOLLOW_UP | Kind.PHASE | Kind.ANSWER:
            return False  # the item never shows these
        case Kind.APPROVE | Kind.REQUEST_CHANGES:
            return review_arrived(action.verdict, value, action.comments, before, after)
    assert_never(action.kind)


def is_already_so(action: Action, item: Item) -> bool:
    """Whether `action` would change nothing. A deferral with no date can still be given one."""
    undated = action.kind is Kind.DEFER and not item.defer_until
    return not undated and took_effect(action, item, item)


def filed_as(draft: Item, since: float, items: Iterable[Item]) -> str | None:
    """The item that filing `draft` made, if one did. The tracker's clock may be a little slow."""
    for item in items:
        candidate = item.created_at >= since - dates.CLOCK_SKEW and _same_text(
            item.title, draft.title
        )
        if candidate and _same_text(item.description, draft.description):
            return item.id
    return None
