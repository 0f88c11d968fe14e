"""Fingerprint what some commits change in all, so that a squash or a rebase does not alter it.

Reviews and overrides store these fingerprints, so what goes into them must never change.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from msgspec import Struct

from gembawalk.domain.base.text import digest
from gembawalk.domain.work.evidence import ADDED, GAP, KEPT, REMOVED, Commit, FileDiff, Line

_CONTEXT_LINES = 3
_TOP_LEVEL = re.compile(r"[A-Za-z_$]")


class Step(Struct, frozen=True):
    """One change to a file, which may stand for several commits."""

    lines: Sequence[Line]
    old_text: str | None = None
    """The whole file before the change, where that is known."""
    blobs: tuple[str, ...] = ()
    """A binary file has no lines, so its content is known by these."""


class _Edit(NamedTuple):
    after_line: int
    """How many of the old file's lines come before it."""
    changed: list[str]
    context: tuple[list[str], list[str]]


def file_histories(commits: Iterable[Commit]) -> list[list[FileDiff]]:
    """Return each file's diffs, oldest first, following it through renames."""
    histories: list[list[FileDiff]] = []
    by_path: dict[str, list[FileDiff]] = {}
    for commit in commits:
        for file, history in [(f, by_path.pop(f.old_path or f.path, [])) for f in commit.files]:
            histories += [] if history else [history]
            history.append(file)
            by_path[file.path] = history
    return histories


def fingerprints(files: Sequence[tuple[Sequence[FileDiff], Sequence[Step]]]) -> tuple[str, str]:
    """Return one that places each edit in its whole file, and one that needs only the diff.

    The first is the better. Without every file's old text, it is the same as the second.
    """
    by_place, by_context, whole = [], [], True
    for history, steps in files:
        first, last = history[0], history[-1]
        origin = "" if first.created else first.old_path or first.path
        name = (origin, "" if last.deleted else last.path)
        edited = [(s, e) for s in steps if (e := list(_edits(s.lines))) or s.blobs]
        mode_changed = any(not (f.old_blob or f.new_blob or f.old_path or f.lines) for f in history)
        if edited or name[0] != name[1] or mode_changed:
            whole &= all(step.old_text is not None for step, _ in edited)
            placed = [(step.blobs, _placed(edits, step.old_text or "")) for step, edits in edited]
            in_context = [(s.blobs, [(e.changed, e.context) for e in edits]) for s, edits in edited]
            by_place.append(digest(name, placed))
            by_context.append(digest(name, in_context))
    from_the_diff = digest("context", sorted(by_context))
    return digest("place", sorted(by_place)) if whole else from_the_diff, from_the_diff


def _edits(lines: Sequence[Line]) -> Iterator[_Edit]:
    def kind(line: Line) -> str:
        return line.sign if line.sign in (KEPT, GAP) else ""

    groups = [(sign, list(group)) for sign, group in groupby(lines, kind)]
    kept = [[line.text for line in group] if sign == KEPT else [] for sign, group in groups]
    kept.append([])
    growth = 0
    for number, (sign, group) in enumerate(groups):
        if not sign:
            start = group[0].number - (0 if group[0].sign == REMOVED else growth)
            growth += sum(1 if line.sign == ADDED else -1 for line in group)
            context = (kept[number - 1][-_CONTEXT_LINES:], kept[number + 1][:_CONTEXT_LINES])
            yield _Edit(start - 1, [line.sign + line.text for line in group], context)


def _placed(edits: Sequence[_Edit], old_text: str) -> list[object]:
    """Place each edit by the two lines that it starts between, which a clean rebase leaves alone.

    Where the file has that pair more than once, the declaration above it and a count tell which.
    """
    old = [line.removesuffix("\r") for line in old_text.split("\n")]
    pairs = list(pairwise([None, *old, None]))
    times = Counter(pairs)
    under_heading: Counter[object] = Counter()
    places: dict[int, object] = {}
    heading = ""
    for number, pair in enumerate(pairs):
        heading = pair[0] if pair[0] and _TOP_LEVEL.match(pair[0]) else heading
        under_heading[heading, pair] += 1
        places[number] = pair if times[pair] == 1 else (pair, heading, under_heading[heading, pair])
    return [(places.get(edit.after_line), edit.changed) for edit in edits]
