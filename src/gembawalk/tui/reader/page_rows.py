"""Draw a page: each step's heading, its code behind a gutter, and what is said under it."""

from collections.abc import Iterator, Sequence
from itertools import islice

from gembawalk.domain.base.secrets import hide_credentials
from gembawalk.domain.base.text import capital, count
from gembawalk.domain.reader.files import FileChange
from gembawalk.domain.work.evidence import ADDED, KEPT, REMOVED
from gembawalk.domain.work.items import LineComment
from gembawalk.tui.handlers import ClickCommand
from gembawalk.tui.keymap import Command, Keymap
from gembawalk.tui.reader.code import BANDS
from gembawalk.tui.reader.page import TOP, Page, Remark, RemarkKind
from gembawalk.tui.reader.state import Reading
from gembawalk.tui.rows import BLANK, Row, Span, clip, joined, paragraph, paragraphs, width_of

PICK_LINE = ClickCommand[int]()
_MAX_REMARK_ROWS, _MAX_FIELD_ROWS, _MAX_REMARK_WIDTH = 6, 8, 100
_SIGN_ROLES = {ADDED: "added-line added", REMOVED: "removed-line removed", KEPT: "line-number"}


def _lines(comment: LineComment) -> str:
    numbers = (
        f"lines {comment.line}-{comment.end_line}" if comment.end_line else f"line {comment.line}"
    )
    return f"removed {numbers}" if comment.removed else numbers


def remark_rows(remark: Remark, width: int, most: int | None = None) -> list[Row]:
    """With `most`, a long remark is cut to that many rows of text."""
    comment, colour = remark.comment, remark.kind.value
    lines = _lines(comment) if comment.end_line else ""
    about = [Span(remark.who, f"bold {colour}"), Span(remark.about, "muted"), Span(lines, "muted")]
    rows: list[Row] = [clip(joined(about), width)]
    if not remark.exact:
        was = comment.quote.partition("\n")[0].strip()
        what = "The removed line" if comment.removed else f"Line {comment.line} has changed. It"
        gone = f"{what} was: {was}" if was else f"On {comment.where}"
        rows.append(clip([Span(hide_credentials(gone), "quote")], width))
    text = paragraphs(hide_credentials(comment.text[: most and most * width * 2]), width)
    rows += islice(text, most)
    return rows + ([[Span("…", "muted")]] if next(text, None) is not None else [])


class PageRows:
    def __init__(self, reading: Reading, page: Page, keys: Keymap) -> None:
        self._reading, self._page, self._keys = reading, page, keys
        self._width, self._gutter = reading.code_width, page.code.digits + 4
        self._halves = (self._width // 2, self._width - self._width // 2)
        anchor, typing = reading.anchor, reading.typing
        self._typing_at = page.step_of(typing.line) if typing and typing.comment else None
        self._range = (0, -1) if anchor is None else page.selected(anchor)

    def height(self, step: int) -> int:
        return len(self.of(step))

    def shown(self, height: int) -> list[Row]:
        page = self._page
        if len(page.steps) <= height and sum(map(self.height, range(len(page.steps)))) <= height:
            page.top = 0  # as after the terminal has grown
        page.scroll_to_cursor(height, self.height)
        every = (row for step in range(page.top, len(page.steps)) for row in self.of(step))
        return list(islice(every, height))

    def of(self, step: int) -> list[Row]:
        page = self._page
        lines = page.lines_of(step)
        if lines == (TOP,):
            rows = [] if page.hunks else [BLANK, *self._why_no_lines(page.file)]
        else:
            rows = [*self._heading(lines[0]), *self._code(lines)]
        return [*rows, *self._below(step)] if page.remarks or self._typing_at == step else rows

    def _why_no_lines(self, file: FileChange) -> Iterator[Row]:
        if file.withheld:
            why = f"{capital(file.withheld)}."
        elif self._page.layout.folded and file.lines:
            why = f"A generated file. {self._keys[Command.CONFIRM]} shows it."
        elif self._reading.files[self._reading.number] is not file:
            why = f"Only whitespace changed. {self._keys[Command.READER_WHITESPACE]} shows that."
        elif file.old_path:
            why = "Renamed, with no change to its lines."
        elif file.deleted and not file.lines:
            why = "It was empty, or this work added it and took it out again."
        else:
            why = "An empty file." if file.created else "No line of it differs."
        return paragraph(why, self._width, "muted", [Span(" " * self._gutter)])

    def _heading(self, at: int) -> list[Row]:
        page, file = self._page, self._page.file
        skipped = page.skipped.get(at)
        if not skipped or (at == 1 and not file.whole and file.lines[at].number <= 1):
            return []
        said = [count(skipped, "line") if file.whole else "", file.heading(at).strip()]
        start = Span(f"{'┊':>{self._gutter - 3}}   ", "frame", Command.READER_MORE)
        label = " · ".join(filter(None, said))
        row = clip(
            [start, Span(label and f"{label} ", "faded", Command.READER_MORE)], self._width - 4
        )
        return [[*row, Span("─" * (self._width - 1 - width_of(row)), "frame")]]

    def _code(self, lines: tuple[int, ...]) -> Sequence[Row]:
        if not self._page.layout.split:
            return self._side(lines[0], self._width)
        signs, (left_width, right_width) = self._page.file.signs, self._halves
        left = [] if signs[lines[0]] == ADDED else self._side(lines[0], left_width, old=True)
        right = [] if signs[lines[-1]] == REMOVED else self._side(lines[-1], right_width)
        left += [[Span(" " * left_width)]] * (len(right) - len(left))
        right += [BLANK] * (len(left) - len(right))
        return [[*one, *other] for one, other in zip(left, right, strict=True)]

    def _side(self, at: int, width: int, *, old: bool = False) -> list[Row]:
        page, line = self._page, self._page.file.lines[at]
        marked = not page.layout.split or line.sign != KEPT or old == page.on_old_side
        here = marked and at == page.line
        if here or (marked and self._range[0] <= at <= self._range[1]):
            edge = Span("▌", "accent")
        elif marked and at in page.covered:
            edge = Span("│", page.covered[at].value)
        else:
            edge = Span(" ")
        digits, role = page.code.digits, "cursor" if here else _SIGN_ROLES[line.sign]
        number = (line.old if old else line.number) or ""
        gutter = Span(f"{number:>{digits}} {line.sign} ", role, PICK_LINE(at))
        blank = Span(" " * (digits + 3), BANDS[line.sign])
        rows = page.code.rows(at, width - self._gutter, self._reading.search)
        return [[edge, blank if number else gutter, *row] for number, row in enumerate(rows)]

    def _below(self, step: int) -> Iterator[Row]:
        page, typing = self._page, self._reading.typing
        on_right = page.layout.split and page.file.signs[page.lines_of(step)[-1] :][:1] != REMOVED
        indent = self._gutter - 2 + (self._halves[0] if on_right and page.hunks else 0)
        width = max(4, min(self._width - indent - 3, _MAX_REMARK_WIDTH))
        boxes = [
            (remark.kind, self._remark(remark, step, width))
            for remark in page.remarks_at(step)
            if not (typing and remark.comment == typing.replaces)
        ]
        if typing and typing.comment and step == self._typing_at:
            title = [Span("You", "bold accent"), Span(_lines(typing.comment), "muted")]
            field = typing.field.rows(width, _MAX_FIELD_ROWS)
            # What is being typed comes first, so that no other remark can push it out of view.
            boxes.insert(0, (RemarkKind.UNSENT, [clip(joined(title), width), *field]))
        for kind, rows in boxes:
            for number, row in enumerate(rows):
                corner = "╭" if number == 0 else "╰" if number == len(rows) - 1 else "│"
                yield [Span(" " * indent), Span(f"{corner} ", kind.value), *row]

    def _remark(self, remark: Remark, step: int, width: int) -> list[Row]:
        if self._page.steps[step] == TOP and remark.comment.line:
            remark = remark._replace(about=f"{remark.about} · {remark.comment.where}")
        return remark_rows(remark, width, _MAX_REMARK_ROWS)
