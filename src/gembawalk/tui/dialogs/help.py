"""Every key, by group."""

from collections.abc import Iterator
from itertools import groupby, zip_longest

from gembawalk.tui.dialogs.dialog import Dialog
from gembawalk.tui.keymap import WALK_COMMANDS, Keymap
from gembawalk.tui.rows import BLANK, Row, Span, spread


class Help(Dialog[None]):
    WIDTH = 104
    OWN_KEY = "?"
    KEYS = (("↑↓", "scroll"), ("Esc", "close"))

    def __init__(self, keymap: Keymap) -> None:
        super().__init__("Keys")
        self._keymap = keymap

    def rows(self, width: int) -> Iterator[Row]:
        groups: list[list[Row]] = []
        for name, commands in groupby(WALK_COMMANDS, lambda command: command.group):
            keyed = [(" ".join(self._keymap.labels(each)), each.does) for each in commands]
            lines = ([Span(f"{keys:<10} ", "key"), Span(does)] for keys, does in keyed if keys)
            groups.append([[Span(name, "title")], *lines, BLANK])
        if programs := self._keymap.programs.values():
            lines = ([Span(f"{each.key:<10} ", "key"), Span(each.label)] for each in programs)
            groups.append([[Span("Your commands", "title")], *lines, BLANK])
        if width < 70:
            yield from (row for group in groups for row in group)
            return
        left: list[Row] = []
        right: list[Row] = []
        for group in groups:
            min(left, right, key=len).extend(group)
        for one, two in zip_longest(left[:-1], right[:-1], fillvalue=BLANK):
            yield [*spread(one, [], width // 2), Span(" "), *two]
