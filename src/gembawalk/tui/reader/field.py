"""Text that is being typed. It is drawn as rows, so that it can sit under a line of code."""

import re

from gembawalk.domain.base.text import clean
from gembawalk.domain.work.actions import bounded
from gembawalk.tui.reader.code import marked
from gembawalk.tui.rows import Row, steady


class Field:
    def __init__(self, text: str = "") -> None:
        self.text, self.at = text, len(text)

    def insert(self, text: str) -> None:
        text = clean(text)
        self.text = bounded(self.text[: self.at] + text + self.text[self.at :], "the text")
        self.at += len(text)

    def press(self, key: str) -> None:
        """Act on an editing key, as a shell does."""
        text, at = self.text, self.at
        start, end = text.rfind("\n", 0, at) + 1, f"{text}\n".index("\n", at)
        word_start = at - len(re.findall(r"^\s*\S*", text[:at][::-1])[0])
        word_end = at + len(re.findall(r"^\s*\S*", text[at:])[0])
        before, after = max(0, at - 1), min(len(text), at + 1)
        moves = {"left": before, "right": after, "ctrl+left": word_start, "ctrl+right": word_end}
        moves |= {"home": start, "ctrl+a": start, "end": end, "ctrl+e": end}
        moves |= {"up": max(0, start - 1), "down": min(len(text), end + 1)}
        cuts = {"backspace": before, "delete": after, "ctrl+d": after}
        cuts |= {"ctrl+w": word_start, "ctrl+u": start, "ctrl+k": end}
        if key == "ctrl+j":
            self.insert("\n")
        elif key in cuts:
            self.at, stop = sorted((at, cuts[key]))
            self.text = text[: self.at] + text[stop:]
        else:
            self.at = moves.get(key, at)

    def rows(self, width: int, most: int) -> list[Row]:
        """Return at most `most` rows, among them the one with the caret."""
        rows: list[Row] = []
        width, most = max(2, width), max(1, most)
        parts = self.text[: self.at][-width * most :], self.text[self.at :][: width * most]
        before, after = ("\n".join(map(steady, part.split("\n"))) for part in parts)
        caret = len(before)
        for line in (before + after).split("\n"):
            marks = [(caret, caret + 1, "reverse")] if 0 <= caret <= len(line) else []
            rows += marked(f"{line} ", marks, width)
            caret -= len(line) + 1
        at = next((n for n, row in enumerate(rows) if any(span.role for span in row)), 0)
        return rows[max(0, at + 1 - most) :][:most]
