"""Beads' JSONL, as `bd export` prints it and as the export file holds it."""

import codecs
import re
from collections.abc import Iterable, Mapping
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from gembawalk.domain.base.dates import instant
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import count, listing
from gembawalk.domain.work.items import BEADS, CATEGORY_STAGES, Comment, Item

MAX_LINE_LENGTH = 16 << 20
_NOT_WORK = {
    "merge-request",
    "event",
    "agent",
    "convoy",
    "molecule",
    "message",
    "role",
    "rig",
    "gate",
}
_CONFLICT_MARKERS = (b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||")
_BLOCKING = ("blocks", "conditional-blocks", "waits-for")
_OTHER_SPELLINGS = {
    "body": "description",
    "createdAt": "created_at",
    "updatedAt": "updated_at",
    "closedAt": "closed_at",
    "closeReason": "close_reason",
    "claimedBy": "assignee",
}
"""Some projects write this file with a script of their own."""
_CUSTOM_STATUS = re.compile(
    rb'"status": ?"(?!(?:open|in_progress|blocked|deferred|closed|pinned|hooked|tombstone)")'
)


class _Dependency(Struct):
    """`bd export` has the first two fields, and `bd show` the others."""

    depends_on_id: str = ""
    type: str = "blocks"
    id: str | int = ""
    dependency_type: str = ""


class CommentRecord(Struct):
    author: str | None = None
    text: str | None = None
    created_at: str | None = None


class _Record(Struct):
    id: str
    title: str | None = None
    status: str | None = None
    issue_type: str | None = None
    priority: int | Annotated[str, Meta(pattern=r"^[Pp]?\d$")] | None = None
    labels: list[str] | None = None
    description: str | None = None
    design: str | None = None
    acceptance_criteria: str | None = None
    notes: str | None = None
    assignee: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    closed_at: str | None = None
    close_reason: str | None = None
    defer_until: str | None = None
    await_type: str | None = None
    ephemeral: bool | None = None
    wisp: bool | None = None
    is_template: bool | None = None
    dependencies: list[_Dependency] | None = None
    comments: list[CommentRecord] | None = None
    comment_count: int | None = None


class Backlog(Struct, frozen=True):
    items: list[Item]
    warning: str
    """Names the lines that could not be read, if there were any."""
    comment_counts: dict[str, int]
    """Every record has a count, whether or not it is work."""
    partial_read: bool
    """A line that was skipped could have been an item, as a conflict marker could not."""


def _word(value: str | None, default: str) -> str:
    return (value or "").strip().lower() or default


def comments(records: Iterable[CommentRecord]) -> tuple[Comment, ...]:
    return tuple(Comment(c.author or "", c.text or "", instant(c.created_at)) for c in records)


def has_custom_status(records: bytes) -> bool:
    """Tell without parsing whether it is worth asking for the categories of statuses."""
    return bool(_CUSTOM_STATUS.search(records))


def is_empty(exported: bytes) -> bool:
    """Whether there is no issue, though there may be memories. What is not JSONL is an error."""
    return b'"id"' not in exported and not parse(exported.split(b"\n"), "bd export").comment_counts


def as_beads_spells_it(fields: dict[str, object]) -> dict[str, object]:
    """Beads' own field wins, except that of two times of update the later one does."""
    for other, own in _OTHER_SPELLINGS.items():
        if isinstance(value := fields.pop(other, None), str):
            known = str(fields.get(own) or "")
            if not known or (own == "updated_at" and instant(value) > instant(known)):
                fields[own] = value
    blockers, links = fields.get("blockedBy"), fields.get("dependencies") or []
    if isinstance(blockers, list) and isinstance(links, list):
        linked = [each.get("depends_on_id") for each in links if isinstance(each, dict)]
        ids = (each for each in blockers if isinstance(each, str) and each not in linked)
        fields["dependencies"] = links + [{"depends_on_id": each, "type": "blocks"} for each in ids]
    return fields


def _item(record: _Record, categories: Mapping[str, str]) -> Item | None:
    """Return None for a record that is not work, unless it is a gate that waits for a person."""
    status, kind = _word(record.status, "open"), _word(record.issue_type, "task")
    labels = tuple(record.labels or ())
    for_a_person = kind == "gate" and "human" in (record.await_type, *labels)
    if status == "tombstone" or record.ephemeral or record.wisp or record.is_template:
        return None
    if kind in _NOT_WORK and not for_a_person:
        return None
    links = [
        (_word(d.dependency_type or d.type, "").replace("_", "-"), d.depends_on_id or str(d.id))
        for d in record.dependencies or ()
    ]
    design = record.design and f"## Design\n{record.design}"
    category = categories.get(status, "")
    return Item(
        id=record.id,
        title=record.title or "(untitled)",
        source=BEADS,
        status=status,
        category=category if category in CATEGORY_STAGES else "",
        type=kind,
        priority=min(4, max(0, int(str(record.priority or 0).lstrip("Pp")))),
        labels=labels,
        description="\n\n".join(filter(None, (record.description, design))),
        acceptance=record.acceptance_criteria or "",
        notes=record.notes or "",
        assignee=record.assignee or "",
        created_at=instant(record.created_at),
        updated_at=instant(record.updated_at),
        closed_at=instant(record.closed_at),
        close_reason=record.close_reason or "",
        defer_until=instant(record.defer_until),
        comments=comments(record.comments or ()),
        parents=tuple(dict.fromkeys(to for how, to in links if how == "parent-child")),
        blockers=tuple(dict.fromkeys(to for how, to in links if how in _BLOCKING)),
    )


def parse(lines: Iterable[bytes], name: str, categories: Mapping[str, str] = {}) -> Backlog:
    """Of two copies of an item, the newer wins."""
    newest: dict[str, tuple[float, Item | None]] = {}
    skipped: list[str] = []
    counts: dict[str, int] = {}
    partial_read = False
    for number, raw in enumerate(lines, 1):
        if len(raw) > MAX_LINE_LENGTH:
            limit = f"{MAX_LINE_LENGTH >> 20} MB"
            raise GembaError(f"{name}: line {number} is over the limit of {limit}")
        if not (line := raw.removeprefix(codecs.BOM_UTF8).strip()):
            continue
        try:
            fields = msgspec.json.decode(line, type=dict)
            if fields.get("_type", "issue") != "issue":
                continue
            record = msgspec.convert(as_beads_spells_it(fields), _Record, strict=False)
        except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
            skipped.append(str(number))
            partial_read = partial_read or not line.startswith(_CONFLICT_MARKERS)
            continue
        at = instant(record.updated_at)
        if not record.id.strip():
            skipped.append(str(number))
        elif record.id not in newest or at >= newest[record.id][0]:
            newest[record.id] = at, _item(record, categories)
            counts[record.id] = record.comment_count or 0
    if skipped and not newest:
        raise GembaError(f"{name} has no line that reads as a Beads issue in UTF-8 JSON")
    warning = f"{name}: skipped {count(len(skipped), 'unreadable line')}: {listing(skipped, 8)}"
    items = [item for _, item in newest.values() if item]
    return Backlog(items, warning if skipped else "", counts, partial_read)
