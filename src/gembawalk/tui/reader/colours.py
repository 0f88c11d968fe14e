"""Syntax colour. A few lines are lexed alone at once, and then again as part of the whole file."""

import time
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from gembawalk.domain.reader.files import MAX_LINE_LENGTH, FileChange
from gembawalk.domain.work.evidence import ADDED, GAP, REMOVED
from gembawalk.tui.rows import steady

Runs = Sequence[tuple[int, str]]
"""The roles along a line, each with the offset at which it ends."""

MAX_EXACT_LINES = 20_000
"""Further down a file than this, lines are only ever lexed a few at a time."""
_MAX_GUESSED_LINES, _MAX_GUESSED_LENGTH = 24, 2000
_ROLES = {
    "Comment.Preproc": "syntax-keyword",
    "Comment": "syntax-comment",
    "Keyword.Constant": "syntax-constant",
    "Keyword.Type": "syntax-type",
    "Keyword": "syntax-keyword",
    "Operator.Word": "syntax-keyword",
    "Literal.String": "syntax-string",
    "Literal.Number": "syntax-constant",
    "Name.Function": "syntax-name",
    "Name.Decorator": "syntax-name",
    "Name.Tag": "syntax-name",
    "Name.Class": "syntax-type",
    "Name.Builtin": "syntax-type",
    "Name.Attribute": "syntax-type",
    "Generic.Heading": "bold syntax-name",
    "Generic.Subheading": "bold syntax-name",
    "Generic.Strong": "bold",
}
_lexers: dict[str, type | None] = {}


@cache
def _role(token: tuple[str, ...]) -> str:
    name = ".".join(token)
    return next((role for start, role in _ROLES.items() if name.startswith(start)), "")


class Colours:
    def __init__(self, file: FileChange) -> None:
        self._file, name = file, file.path.rpartition("/")[2]
        self._language = f"any.{name.rpartition('.')[2]}" if "." in name else name
        self._runs: dict[int, Runs] = {}
        self._passes = {REMOVED: self._exact(REMOVED), ADDED: self._exact(ADDED)}
        self._reached = {REMOVED: -1, ADDED: -1}

    @property
    def ready(self) -> bool:
        return self._language in _lexers

    def load(self) -> None:
        """Find and compile the lexer. This is slow, so it is for a thread."""
        from pygments.lexers import find_lexer_class_for_filename

        if lexer := find_lexer_class_for_filename(self._language):
            lexer()
        _lexers[self._language] = lexer

    def text(self, at: int) -> str:
        """Return a line as it is lexed. The offsets of its runs are into this."""
        return steady(self._file.lines[at].text[:MAX_LINE_LENGTH])[:MAX_LINE_LENGTH]

    def of(self, at: int) -> Runs:
        if at not in self._runs and _lexers.get(self._language):
            self._guess(at)
        return self._runs.get(at, ())

    def _guess(self, start: int) -> None:
        signs = self._file.signs[start : start + _MAX_GUESSED_LINES].partition(GAP)[0]
        other = ADDED if signs[0] == REMOVED else REMOVED
        some: list[int] = []
        length = 0
        for at, sign in enumerate(signs, start):
            if sign != other and length < _MAX_GUESSED_LENGTH:
                some.append(at)
                length += len(self._file.lines[at].text)
        for at, runs in self._lex(some):
            self._runs.setdefault(at, runs)

    def _behind(self, end: int) -> list[tuple[str, int]]:
        """List the versions of the file that are yet to be lexed as far as `end`, and how far."""
        if end > MAX_EXACT_LINES or not _lexers.get(self._language):
            return []
        last = {REMOVED: self._file.signs.rfind(REMOVED, 0, end + 1), ADDED: end}
        return [(side, at) for side, at in last.items() if self._reached[side] < at]

    def is_exact(self, end: int) -> bool:
        return not self._behind(end)

    def advance(self, end: int, seconds: float) -> None:
        """Lex on from the top of the file towards line `end`. This is for a thread."""
        deadline = time.monotonic() + seconds
        for side, last in self._behind(end):
            while self._reached[side] < last and time.monotonic() < deadline:
                self._reached[side] = next(self._passes[side], len(self._file.lines))

    def _exact(self, side: str) -> Iterator[int]:
        """Lex the version that has the lines of `side`. Kept lines are coloured as the new one."""
        signs, other = self._file.signs, ADDED if side == REMOVED else REMOVED
        own = (at for at, sign in enumerate(signs[: MAX_EXACT_LINES + 500]) if sign != other)
        for unknown, run in groupby(own, lambda at: signs[at] == GAP):
            for at, runs in () if unknown else self._lex(list(run)):
                if side == ADDED or signs[at] == REMOVED:
                    self._runs[at] = runs
                yield at

    def _lex(self, lines: list[int]) -> Iterator[tuple[int, Runs]]:
        lexer = _lexers[self._language]
        assert lexer
        source = "".join([f"{self.text(at)}\n" for at in lines])
        places, end = iter(lines), 0
        runs: list[tuple[int, str]] = []
        for token, value in lexer(stripnl=False).get_tokens(source):
            role = _role(token)
            for number, piece in enumerate(value.split("\n")):
                if number:
                    if (at := next(places, None)) is None:
                        return
                    yield at, runs
                    runs, end = [], 0
                if piece:
                    end += len(piece)
                    if runs and runs[-1][1] == role:
                        runs.pop()
                    runs.append((end, role))
