"""Turn a whole screen of rows into what the terminal needs, given what it already shows."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.console import COLOR_SYSTEMS, Console
from rich.style import Style

from gembawalk.tui.output.style_codes import RESET, codes_in, switch
from gembawalk.tui.rows import BLANK, Row, cells, width_of
from gembawalk.tui.terminal import erases_in_colour, in_ascii
from gembawalk.tui.themes import Appearance, Palette

_LONG_GAP = re.compile(" {12,}")
"""Erasing this many spaces takes fewer bytes than sending them."""


def changes(old: Row, new: Row) -> Iterator[tuple[int, int, str, str]]:
    """Give the start, the end, the text and the role of each part of `new` that `old` lacks."""
    shown, spaces_from, end = set(), {}, 0
    for text, role, _ in old:
        start, end = end, end + cells(text)
        shown.add((start, text, role))
        if not text.strip(" "):
            spaces_from[end, role] = start
    end = 0
    for text, role, _ in new:
        start, end = end, end + cells(text)
        if not text or (start, text, role) in shown:
            continue
        if text.strip(" "):
            yield start, end, text, role
        elif (stop := spaces_from.get((end, role), end)) > start:
            yield start, stop, text[: stop - start], role


class Painter:
    def __init__(self, appearance: Appearance) -> None:
        self.appearance = appearance
        wanted = os.environ.get("TEXTUAL_COLOR_SYSTEM", "")
        found = Console(force_terminal=True).color_system or ""
        self._colours = COLOR_SYSTEMS.get(wanted) or COLOR_SYSTEMS.get(found)
        self._palette: Palette | None = None
        self._codes: dict[str, tuple[str, object]] = {}
        self._sent: Sequence[Row] = ()
        self._erases = erases_in_colour()

    def forget(self) -> None:
        """Something else has written to the terminal, so all of the next screen is to be sent."""
        self._sent = ()

    def has_sent(self, rows: Sequence[Row]) -> bool:
        return rows == self._sent and self._palette is self.appearance.palette

    def paint(self, rows: Sequence[Row]) -> str:
        """The caller has to send what this returns. It ends with no style in force."""
        if self._palette is not self.appearance.palette:
            self._palette, self._codes, self._sent = self.appearance.palette, {}, ()
        output: list[str] = []
        style, spaces = "", None
        before, self._sent = self._sent[: len(rows)], rows
        for y, (old, row) in enumerate(zip_longest(before, rows, fillvalue=BLANK), 1):
            if row == old:
                continue
            # Erasing across half of a wide character leaves a wrong cell in tmux.
            was_narrow = old and all(cells(span.text) == len(span.text) for span in old)
            at, erase_before = None, width_of(row) if self._erases and was_narrow else 0
            for start, end, text, role in changes(old, row):
                if start != at:
                    output.append(f"\x1b[{y};{start + 1}H" if at is None else f"\x1b[{start + 1}G")
                wanted, its_spaces = self._codes.get(role) or self._learn(role)
                if wanted != style and (its_spaces != spaces or text.strip(" ")):
                    output.append(switch(style, wanted))
                    style, spaces = wanted, its_spaces
                # Some terminals drop the erased cells that end a row, and their colour with them.
                erases = end < erase_before and not isinstance(spaces, Style)
                output.append(_LONG_GAP.sub(_erased, text) if erases else text)
                at = end
        sent = "".join(output) + (RESET if style else "")
        return in_ascii(sent) if self.appearance.ascii_only else sent

    def _learn(self, role: str) -> tuple[str, object]:
        style = self.appearance.palette.style(role)
        style = style.without_color if self.appearance.no_colour else style
        codes = codes_in(style.render("x", color_system=self._colours))
        self._codes[role] = codes, _look_of_spaces(style)
        return self._codes[role]


def _erased(gap: re.Match[str]) -> str:
    return f"\x1b[{len(gap[0])}X\x1b[{len(gap[0])}C"


def _look_of_spaces(style: Style) -> object:
    """Spaces need no change of style between two that have the same of this."""
    return style if style.reverse or style.underline or style.strike else style.bgcolor
