"""The requests that carry out an action. One plan is both previewed and sent, so the two agree."""

import re
from collections.abc import Sequence
from typing import assert_never
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base import dates
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.work.actions import LINKS, Action, Kind
from gembawalk.domain.work.items import PULL_REQUEST, Item, Stage, stage_of
from gembawalk.trackers.github.labels import (
    USUAL_PRIORITY,
    USUAL_TYPE,
    Labels,
    deferral_comment,
    deferral_in,
)
from gembawalk.trackers.github.records import DUPLICATE, MERGED, number_of

_MAX_SPELLINGS = 1000


class Step(Struct, frozen=True):
    words: str
    method: str
    path: str
    body: object = None
    id_of: str = ""
    """An issue whose id, which is not its number, has to be looked up before this is sent."""
    id_field: str = ""
    """The field of the body that takes that id. With none, it ends the path."""

    def with_id(self, found: int) -> "Step":
        if not self.id_field:
            return replace(self, path=f"{self.path}/{found}")
        others = self.body if isinstance(self.body, dict) else {}
        return replace(self, body={self.id_field: found, **others})


class LabelUsage(Struct, frozen=True):
    """How the repository uses labels."""

    known: tuple[str, ...] | None = None
    spellings: dict[str, list[str]] = {}
    """The labels with which an item last said a priority or status, for an undo to put back."""


class Plan(Struct, frozen=True):
    steps: Sequence[Step]
    spelling: dict[str, list[str]] = {}

    def remembered(self, usage: LabelUsage) -> LabelUsage:
        older = [pair for pair in usage.spellings.items() if pair[0] not in self.spelling]
        return LabelUsage(usage.known, dict(older[-_MAX_SPELLINGS:]) | self.spelling)


def segment(text: str) -> str:
    """Encode one part of a URL's path. Dots are too, or a label named `.` would mean them all."""
    return quote(text, safe="", errors="replace").replace(".", "%2E")


def logins(names: str) -> list[str]:
    return [name.removeprefix("@") for name in re.findall(r"[^,\s]+", names)]


class Planner:
    def __init__(self, labels: Labels, usage: LabelUsage) -> None:
        self._labels, self._spellings, self._known = labels, usage.spellings, usage.known or ()

    def labels_for(self, draft: Item) -> list[str]:
        labels, names = self._labels, list(draft.labels)
        if draft.priority not in (USUAL_PRIORITY, labels.priority(names)):
            names.append(labels.for_priority(draft.priority, self._known))
        if draft.type not in (USUAL_TYPE, labels.type(names, "")):
            names.append(labels.for_type(draft.type, self._known))
        return names

    def plan(self, action: Action, item: Item) -> Plan:
        value = action.value
        if action.kind in LINKS:  # a preview has the id as it was typed
            value = re.sub(r"^#?(?=[0-9]+$)", "gh-", value)
        match action.kind:
            case Kind.PRIORITY:
                return self._prioritise(item, int(value))
            case Kind.LABEL:
                return Plan(_add(item, [value]))
            case Kind.UNLABEL:
                return Plan(_remove(item, [n for n in item.labels if n.lower() == value.lower()]))
            case Kind.COMMENT:
                return Plan([_comment(item, value)])
            case Kind.ASSIGN:
                names = logins(value)
                listed = ", ".join(names)
                words = f"set the assignees to {listed}" if names else "remove all assignees"
                return Plan([Step(words, "PATCH", _path(item), {"assignees": names})])
            case Kind.CLOSE:
                return self._move(item, "closed", reason=value)
            case Kind.DUPLICATE:
                said = _post_reason(item, re.sub(r" gh-(?=\d+$)", " #", action.close_reason))
                ends = self._move(
                    item, "closed", reason="" if item.type == PULL_REQUEST else DUPLICATE
                )
                return Plan([*said, *ends.steps], ends.spelling)
            case Kind.BLOCKED_BY | Kind.UNBLOCK:
                return Plan(_block(item, value, action.kind is Kind.BLOCKED_BY))
            case Kind.PARENT:
                return Plan(_set_parent(item, value))
            case Kind.TITLE:
                return Plan([Step("set the title", "PATCH", _path(item), {"title": value})])
            case Kind.STATUS:
                return self._move(item, value)
            case Kind.DEFER if value:
                return self._move(item, "deferred", day=value)
            case Kind.DEFER:
                return self._move(item, "open") if item.status == "deferred" else Plan([])
            case Kind.FOLLOW_UP | Kind.PHASE | Kind.ANSWER | Kind.APPROVE | Kind.REQUEST_CHANGES:
                cause = f"'{action.kind}' is not something that is written to a GitHub issue"
                raise GembaError(cause)
            case _:
                assert_never(action.kind)

    def _prioritise(self, item: Item, level: int) -> Plan:
        held = [name for name in item.labels if self._labels.priority_of(name) is not None]
        wanted = self._spellings.get(f"{item.id} P{level}")
        if wanted is None or self._labels.priority(wanted) != level:  # the settings may change
            wanted = [self._labels.for_priority(level, self._known)]
        return self._relabel(item, held, f"P{item.priority}", f"P{level}", wanted)

    def _move(self, item: Item, status: str, *, day: str = "", reason: str = "") -> Plan:
        ending = stage_of(status) is Stage.DONE
        usual = self._labels.for_status(status, self._known)
        if not (usual or ending or status == "open"):
            raise GembaError(f"GitHub has no status '{status}'")
        if item.type == PULL_REQUEST and item.close_reason == MERGED:
            if status != "closed":
                raise GembaError(f"{item.id} is merged, so its status cannot change")
        elif item.type == PULL_REQUEST and ending:
            status = "cancelled"
        held = [name for name in item.labels if self._labels.status_of(name)]
        now = dates.day(item.defer_until) if item.defer_until else item.status
        wanted = self._spellings.get(f"{item.id} {day or status}", usual)
        labels = self._relabel(item, held, now, day or status, wanted)
        said = _post_reason(item, reason)
        if status == "deferred" and not self._labels.status(wanted)[1]:  # no label holds the date
            said = _post_deferral(item, day)
        # The state comes last, so that an action cut short does not yet look done.
        return Plan([*said, *labels.steps, *_set_state(item, status, reason)], labels.spelling)

    def _relabel(self, item: Item, held: list[str], old: str, new: str, wanted: list[str]) -> Plan:
        """Swap the labels `held`, which say `old`, for those `wanted`, which say `new`."""
        if old == new:
            return Plan([])
        keep = {name.lower() for name in wanted}
        # Adding comes first: if it is refused, the item has lost nothing.
        steps = [*_add(item, wanted), *_remove(item, [n for n in held if n.lower() not in keep])]
        earlier = self._spellings.get(key := f"{item.id} {old}")
        halfway = earlier is not None and {*earlier, *wanted} == {*held}
        return Plan(steps, {} if halfway else {key: held})


def _path(item: Item, under: str = "issues") -> str:
    return f"{under}/{number_of(item.id)}"


def _add(item: Item, names: Sequence[str]) -> list[Step]:
    held = {name.lower() for name in item.labels}
    return [
        Step(f"add the label {name}", "POST", f"{_path(item)}/labels", {"labels": [name]})
        for name in names
        if name.lower() not in held
    ]


def _remove(item: Item, names: Sequence[str]) -> list[Step]:
    return [
        Step(f"remove the label {name}", "DELETE", f"{_path(item)}/labels/{segment(name)}")
        for name in names
    ]


def _block(item: Item, blocker: str, wanted: bool) -> list[Step]:
    path, name = f"{_path(item)}/dependencies/blocked_by", f"#{number_of(blocker)}"
    if wanted == (blocker in item.blockers):
        return []
    if wanted:
        return [Step(f"add the blocker {name}", "POST", path, id_of=blocker, id_field="issue_id")]
    return [Step(f"remove the blocker {name}", "DELETE", path, id_of=blocker)]


def _set_parent(item: Item, parent: str) -> list[Step]:
    if item.parents == ((parent,) if parent else ()):
        return []
    number = number_of(parent or item.parents[0])
    if parent:
        words, path = f"make it a sub-issue of #{number}", f"issues/{number}/sub_issues"
        return [Step(words, "POST", path, {"replace_parent": True}, item.id, "sub_issue_id")]
    words, path = f"remove it from the sub-issues of #{number}", f"issues/{number}/sub_issue"
    return [Step(words, "DELETE", path, None, item.id, "sub_issue_id")]


def _comment(item: Item, text: str) -> Step:
    return Step(f'post the comment "{text}"', "POST", f"{_path(item)}/comments", {"body": text})


def _is_duplicate(item: Item, reason: str) -> bool:
    return reason == DUPLICATE and item.type != PULL_REQUEST


def _post_reason(item: Item, reason: str) -> list[Step]:
    """A close reason is a comment, unless the item already says it: a retry must not double it."""
    said = ("", item.close_reason, *(comment.text for comment in item.comments))
    if _is_duplicate(item, reason) or reason.split() in (text.split() for text in said):
        return []
    return [_comment(item, reason)]


def _post_deferral(item: Item, day: str) -> list[Step]:
    """A date is posted, or an earlier one taken back, unless the item's comments already say so."""
    standing = deferral_in(comment.text for comment in item.comments)
    wanted = dates.midnight(day) if day else 0.0
    return [] if standing == wanted else [_comment(item, deferral_comment(day))]


def _set_state(item: Item, status: str, reason: str) -> list[Step]:
    pull = item.type == PULL_REQUEST
    path, noun = (_path(item, "pulls"), "pull request") if pull else (_path(item), "issue")
    reopen = [] if item.live else [Step(f"reopen the {noun}", "PATCH", path, {"state": "open"})]
    if stage_of(status) is not Stage.DONE:
        return reopen
    if item.status == status:
        return []
    if pull:
        return [Step("close the pull request without merging", "PATCH", path, {"state": "closed"})]
    why = "completed" if status == "closed" else "not_planned"
    why = DUPLICATE if _is_duplicate(item, reason) else why
    # GitHub ignores a state reason unless the state changes with it.
    body = {"state": "closed", "state_reason": why}
    return [*reopen, Step(f"close the issue as {why.replace('_', ' ')}", "PATCH", path, body)]
