"""One file as it is laid out: which lines show, the remarks under them, and the cursor."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from enum import Enum
from typing import NamedTuple

from gembawalk.domain.reader.comments import place
from gembawalk.domain.work.evidence import ADDED, REMOVED
from gembawalk.domain.work.items import LineComment
from gembawalk.tui.reader.code import Code

TOP = -1
"""Stands for a line above the first, which holds the remarks that have no line of their own."""


class RemarkKind(Enum):
    NOTE = "yellow"
    REVIEW = "violet"
    EARLIER = "cyan"
    UNSENT = "accent"


class Remark(NamedTuple):
    kind: RemarkKind
    comment: LineComment
    who: str
    about: str
    exact: bool = True


class Layout(NamedTuple):
    context: int
    split: bool
    folded: bool


class Page:
    """The cursor moves by steps. A step is a line or, side by side, two lines that are opposite."""

    def __init__(self, code: Code, remarks: Sequence[Remark], layout: Layout, whole: bool) -> None:
        """Only the `whole` change has to find a place for every remark."""
        self.code, self.file, self.layout = code, code.file, layout
        self.made_from = (code, remarks, layout)
        self.remarks: dict[int, list[Remark]] = {}
        self.covered: dict[int, RemarkKind] = {}
        """The lines of each remark that is on several."""
        for remark in remarks:
            self._place(remark, whole or remark.kind is RemarkKind.EARLIER)
        remarked = [at for at in [*self.remarks, *self.covered] if at != TOP]
        self.hunks = [] if layout.folded else self.file.hunks(layout.context, remarked)
        ends = [0, *(hunk.stop for hunk in self.hunks)]
        self.skipped = {h.start: h.start - end for h, end in zip(self.hunks, ends, strict=False)}
        """For the first line of each hunk, how many lines above it are left out."""
        self.steps = [at for hunk in self.hunks for at in hunk]
        if layout.split:
            opposite = self.file.opposite
            self.steps = [at for at in self.steps if opposite.get(at, at) >= at]
        if TOP in self.remarks or not self.steps:
            self.steps.insert(0, TOP)
        self.top, self.on_old_side = 0, False
        self._matches: tuple[object, list[int]] = None, []
        self.at = self.step_of(self.file.blocks[0][0]) if self.file.blocks else 0

    def _place(self, remark: Remark, at_any_rate: bool) -> None:
        own = remark.comment.path in (self.file.path, self.file.old_path)
        on_a_line = own and remark.comment.line and not self.layout.folded
        found = place(self.file, remark.comment) if on_a_line else None
        if found and not found.exact and remark.kind is RemarkKind.NOTE:
            found = None  # a later commit took its line out, and any other would mislead
        if at_any_rate or (found and found.exact):
            placed = remark._replace(exact=found.exact) if found else remark
            if remark.comment.removed and not placed.exact:
                found = None  # its number is that of a version which is not in view
            self.remarks.setdefault(found.last if found else TOP, []).append(placed)
            if found and found.last > found.first:
                self.covered |= dict.fromkeys(range(found.first, found.last + 1), remark.kind)

    def lines_of(self, step: int) -> tuple[int, ...]:
        at = self.steps[step]
        other = self.file.opposite.get(at) if self.layout.split else None
        return (at,) if other is None else (at, other)

    def step_of(self, line: int) -> int:
        """Find the step that shows a line, or else the next one."""
        first = min(line, self.file.opposite.get(line, line)) if self.layout.split else line
        return min(bisect_left(self.steps, first), len(self.steps) - 1)

    @property
    def line(self) -> int:
        """The line under the cursor, as an index into the file's lines, or TOP."""
        return self.lines_of(self.at)[0 if self.on_old_side else -1]

    def remarks_at(self, step: int) -> list[Remark]:
        return [remark for line in self.lines_of(step) for remark in self.remarks.get(line, ())]

    def move(self, by: int) -> None:
        self.at = max(0, min(self.at + by, len(self.steps) - 1))

    def go_to(self, line: int) -> None:
        self.at = self.step_of(line)
        self.on_old_side = self.layout.split and self.file.signs[line : line + 1] == REMOVED

    def take_place_of(self, other: "Page") -> None:
        """Put the cursor on the line that it is on in another layout, as far down the screen."""
        if other.file is self.file or other.line == TOP:
            self.go_to(other.line)
        else:
            line = other.file.lines[other.line]
            here = LineComment(self.file.path, line.number, "", removed=line.sign == REMOVED)
            self.go_to(found.first if (found := place(self.file, here)) else TOP)
        self.on_old_side &= other.on_old_side
        self.top = max(0, self.at - (other.at - other.top))

    def change_starts(self) -> list[int]:
        """List the first line of each run of changes, leaving out those close below another."""
        blocks = [] if self.layout.folded else self.file.blocks
        ends = [-9, *(end for _, _, end in blocks)]
        starts = [block[0] for block, end in zip(blocks, ends, strict=False) if block[0] - end > 3]
        return [self.file.opposite.get(at, at) for at in starts] if self.layout.split else starts

    def matches(self, pattern: re.Pattern[str]) -> list[int]:
        if pattern != self._matches[0]:
            lines, found = self.file.lines, pattern.search
            shown = (at for hunk in self.hunks for at in hunk)
            self._matches = pattern, [at for at in shown if found(lines[at].text)]
        return self._matches[1]

    def selected(self, anchor: int) -> tuple[int, int]:
        """Return the first and the last line from `anchor` to the cursor, on the cursor's side."""
        low, high = sorted((self.step_of(anchor), self.at))
        if not self.layout.split:
            return self.steps[low], self.steps[high]
        lines = [line for step in range(low, high + 1) for line in self.lines_of(step)]
        other = ADDED if self.on_old_side else REMOVED
        own = [line for line in lines if line == TOP or self.file.signs[line] != other] or lines
        return min(own), max(own)

    def scroll_to_cursor(self, height: int, rows_of: Callable[[int], int]) -> None:
        """Scroll by leaps, so that most moves of the cursor repaint only its mark."""
        used = 0
        for step in range(self.at, self.top - 1, -1):
            if (used := used + rows_of(step)) > height:
                break
        last = self.at == len(self.steps) - 1
        if self.at < self.top or used > height - (0 if last else 1):
            above = height - 2 if last else height // 2 if self.at < self.top else height // 3
            self.top = self._step_above(self.at, min(above, height - rows_of(self.at)), rows_of)

    def turn(self, direction: int, height: int, rows_of: Callable[[int], int]) -> bool:
        """Move by a screenful, and return False if there is nothing more that way."""
        if direction < 0:
            top = min(self._step_above(self.top, height - 2, rows_of), max(0, self.top - 1))
            moved, self.top, self.at = self.at > 0, top, top
            return moved
        used = 0
        for step in range(self.top, len(self.steps)):
            if (used := used + rows_of(step)) > height and step > self.top:
                self.top = self.at = max(self.top + 1, step - 1)
                return True
        return False

    def _step_above(self, step: int, rows: int, rows_of: Callable[[int], int]) -> int:
        while step > 0 and (rows := rows - rows_of(step - 1)) >= 0:
            step -= 1
        return step
