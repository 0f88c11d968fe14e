"""Turn lines of code into rows: coloured, with changed words and matches marked, and wrapped."""

import re
from collections.abc import Iterable, Sequence

from rich.cells import chop_cells

from gembawalk.domain.base.text import count
from gembawalk.domain.reader.files import MAX_LINE_LENGTH, FileChange, safe_text
from gembawalk.domain.reader.words import ChangedWords
from gembawalk.domain.work.evidence import ADDED, KEPT, REMOVED
from gembawalk.tui.reader.colours import Colours, Runs
from gembawalk.tui.rows import Row, Span, cells, steady

Mark = tuple[int, int, str]
"""The start and the end of a stretch of text, and the role that is laid over it."""

BANDS = {ADDED: "added-line", REMOVED: "removed-line", KEPT: ""}
_WORD_ROLES = {ADDED: "added-word", REMOVED: "removed-word"}
_MAX_CELLS_GIVEN_UP = 20


def _breaks(text: str, width: int, hang: int) -> list[int]:
    """Find where each row ends. A break moves back to a space, if one is near."""
    ends, start, room = [], 0, width
    while cells(rest := text[start : start + 4 * room]) > room:
        end = room if rest.isascii() else max(1, len(chop_cells(rest, room)[0]))
        space = rest.rfind(" ", max(end // 2, end - _MAX_CELLS_GIVEN_UP), end)
        ends.append(start := start + (space + 1 if space > 0 else end))
        room = width - hang
    return [*ends, len(text)]


def marked(text: str, marks: Iterable[Mark], width: int, fill: str = "") -> list[Row]:
    """Wrap `text` under its own indent, into rows of `width` cells. Later marks lie over earlier."""
    indent = len(text) - len(text.lstrip(" "))
    hang = min(indent and indent + 2, width // 3)
    marks, ends = list(marks), _breaks(text, width, hang)
    edges = {edge for start, end, _ in marks for edge in (start, end) if edge < len(text)}
    cuts = sorted({0, *ends, *edges})
    numbers = {cut: number for number, cut in enumerate(cuts)}
    roles = [""] * (len(cuts) - 1)
    for start, end, role in marks:
        for number in range(numbers.get(start, len(roles)), numbers.get(end, len(roles))):
            roles[number] = f"{roles[number]} {role}" if roles[number] else role
    rows: list[Row] = []
    for start, end in zip([0, *ends], ends, strict=False):
        own = range(numbers[start], numbers[end])
        spans = [Span(text[cuts[n] : cuts[n + 1]], roles[n]) for n in own]
        left = [Span(" " * hang, fill)] if start else []
        room = width - cells(text[start:end]) - (hang if start else 0)
        rows.append([*left, *spans, Span(" " * room, fill)])
    return rows


class Code:
    """One file's lines. Each is worked out when it is first seen, and then kept."""

    def __init__(self, file: FileChange) -> None:
        self.file, self.colours = file, Colours(file)
        self._words = ChangedWords(file, self.text)
        self._texts: dict[int, str] = {}
        self._rows: dict[int, tuple[object, Sequence[Row]]] = {}
        highest = max((max(line.old, line.new) for line in file.lines[-50:]), default=0)
        self.digits = max(3, len(str(highest)))

    def text(self, at: int) -> str:
        if at not in self._texts:
            self._texts[at] = steady(safe_text(self.file.lines[at].text))
        return self._texts[at]

    def rows(self, at: int, width: int, search: re.Pattern[str] | None) -> Sequence[Row]:
        runs = self.colours.of(at)
        made_from, rows = self._rows.get(at, (None, ()))
        if made_from != (width, search, runs):
            rows = self._made(at, max(2, width), search, runs)
            self._rows[at] = (width, search, runs), rows
        return rows

    def _made(self, at: int, width: int, search: re.Pattern[str] | None, runs: Runs) -> list[Row]:
        line, text = self.file.lines[at], self.text(at)
        marks: list[Mark] = []
        if text == self.colours.text(at):  # hiding a credential moves what follows it
            starts = [0, *(end for end, _ in runs)]
            marks += [(a, b, role) for a, (b, role) in zip(starts, runs, strict=False) if role]
        if band := BANDS[line.sign]:
            marks.append((0, len(text), band))
            marks += [(a, b, _WORD_ROLES[line.sign]) for a, b in self._words.of(at)]
        marks += [(*each.span(), "match") for each in search.finditer(text)] if search else []
        rows = marked(text, marks, width, band)
        if (cut := len(line.text) - MAX_LINE_LENGTH) > 0:
            more = f"… and {count(cut, 'more character')}"
            rows += marked(more, [(0, len(more), f"{band} faded")], width, band)
        return rows
