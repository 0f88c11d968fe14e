"""Make commits out of files' text, and find the doubts about them, with no repository."""

import difflib

from msgspec.structs import replace

from gembawalk.domain.base.text import digest
from gembawalk.domain.done.doubts import answer
from gembawalk.domain.done.facts import Question
from gembawalk.domain.evidence.kinds import kind_of, read_side
from gembawalk.domain.evidence.patch import parse_patch
from gembawalk.domain.signals import examine
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import ADDED, REMOVED, Commit, Evidence
from gembawalk.domain.work.items import Item


def file_diff(path, old, new):
    """An empty side means that the file is not there."""
    lines = difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm="")
    (file,) = parse_patch("\n".join([f"diff --git a/{path} b/{path}", *lines]))
    blobs = {"old_blob": old and digest(old), "new_blob": new and digest(new)}
    file = replace(file, created=not old, deleted=not new, **blobs)
    sides = read_side(file, REMOVED, old), read_side(file, ADDED, new)
    return replace(file, kind=kind_of(file, *sides, None))


def evidence_of(*changes):
    """Each change maps a path to its text before and after, and becomes a commit."""
    commits = tuple(
        Commit(
            digest(change), "a", 1, "A commit", tuple(file_diff(p, *t) for p, t in change.items())
        )
        for change in changes
    )
    blobs = {digest(new): new for change in changes for _, new in change.values()}
    return Evidence(commits, doubts=answer(Question(commits, ("",) * len(commits), blobs)).doubts)


def doubts(*changes):
    return evidence_of(*changes).doubts.found


def kinds(*changes):
    return {doubt.kind.value for doubt in doubts(*changes)}


def signals(change, title, kind="task", close_reason=""):
    item = Item(
        "c-1", title=title, type=kind, source="beads", status="closed", close_reason=close_reason
    )
    return set(examine(Case(item, 0, evidence=evidence_of(change))))


def edit(text, *swaps):
    """The text before and after each of the swaps, which come as pairs of old and new."""
    edited = text
    for old, new in zip(swaps[::2], swaps[1::2], strict=True):
        assert old in edited
        edited = edited.replace(old, new, 1)
    return text, edited
