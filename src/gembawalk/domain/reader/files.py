"""One file's part in a change, and the order in which files are read."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.secrets import (
    REDACTED,
    could_be_in_a_key,
    hide_credentials,
    opens_a_key,
)
from gembawalk.domain.base.text import clean
from gembawalk.domain.reader.lines import DiffLine, tidied
from gembawalk.domain.work import paths
from gembawalk.domain.work.evidence import ADDED, GAP, REMOVED, FileDiff

CONTEXT_LINES = 3
MAX_LINE_LENGTH = 1000
_MAX_SECRET_LENGTH = 500
_MAX_LINES_TO_HEADING = 400


class FileKind(IntEnum):
    """The members are in the order of reading."""

    SOURCE = 0
    TESTS = 1
    DOCS = 2
    GENERATED = 3


def kind_of(patch: FileDiff) -> FileKind:
    if patch.generated:
        return FileKind.GENERATED
    if paths.is_test(patch.path):
        return FileKind.TESTS
    return FileKind.DOCS if paths.is_doc(patch.path) else FileKind.SOURCE


def safe_text(text: str) -> str:
    """Cut a line to MAX_LINE_LENGTH, without its credentials and its control characters."""
    start = clean(text[: MAX_LINE_LENGTH + _MAX_SECRET_LENGTH]).replace("\n", " ")
    return hide_credentials(start)[:MAX_LINE_LENGTH]


def without_keys(lines: list[DiffLine]) -> list[DiffLine]:
    """Blank the body of each private key, whose rows cannot all be recognised one at a time."""
    for start in [n for n, line in enumerate(lines) if opens_a_key(line.text)]:
        for at in range(start + 1, len(lines)):
            if not could_be_in_a_key((line := lines[at]).text):
                break
            lines[at] = replace(line, text=REDACTED if line.text.strip() else line.text)
    return lines


class FileChange(Struct, frozen=True, eq=False, dict=True, kw_only=True):
    path: str
    kind: FileKind
    fingerprint: str
    """A digest of the changed lines alone, so that a rebase does not alter it."""
    lines: list[DiffLine]
    whole: bool = False
    """`lines` has every line of the file, and so no GAP."""
    old_path: str = ""
    created: bool = False
    deleted: bool = False
    withheld: str = ""
    """Why its lines are not shown, if they are not."""
    caveat: str = ""
    """What the operator should know about the lines that are shown."""

    @cached_property
    def signs(self) -> str:
        return "".join([line.sign for line in self.lines])

    @cached_property
    def size(self) -> tuple[int, int]:
        """The numbers of added and of removed lines."""
        return self.signs.count(ADDED), self.signs.count(REMOVED)

    @cached_property
    def blocks(self) -> list[tuple[int, int, int]]:
        """For each run of changed lines: its start, the start of its additions, and its end."""
        runs = re.finditer(r"(?=[-+])(-*)\+*", self.signs)
        return [(run.start(), run.end(1), run.end()) for run in runs]

    @cached_property
    def opposite(self) -> dict[int, int]:
        """Map each line to the one that is beside it when the two versions are side by side."""
        pairs: dict[int, int] = {}
        for start, middle, end in self.blocks:
            pairs.update(zip(range(start, middle), range(middle, end), strict=False))
        return pairs | {added: removed for removed, added in pairs.items()}

    @cached_property
    def without_whitespace(self) -> "FileChange":
        """The same change, in which a line that differs only in whitespace counts as kept."""
        if not self.opposite:
            return self
        lines = list(tidied(self.lines, lambda text: "".join(text.split())))
        return self if len(lines) == len(self.lines) else replace(self, lines=lines)

    def hunks(self, context: int = CONTEXT_LINES, also: Iterable[int] = ()) -> list[range]:
        """Find the runs of `lines` that are within `context` of a change, or of a line in `also`."""
        if not self.whole:
            return [range(*run.span()) for run in re.finditer(f"[^{GAP}]+", self.signs)]
        merged: list[list[int]] = []
        far = (at for at in also if not self.signs[max(0, at - context) : at + context + 1].strip())
        for start, _, end in sorted([*self.blocks, *((at, at, at + 1) for at in far)]):
            # A gap of one line would take as much room as the line.
            if merged and start - merged[-1][1] <= 2 * context + 1:
                merged[-1][1] = max(merged[-1][1], end)
            else:
                merged.append([start, end])
        return [range(max(0, a - context), min(len(self.lines), b + context)) for a, b in merged]

    def heading(self, at: int) -> str:
        """Name what a hunk is inside, as git does: by the last line that starts with a word."""
        first = next((line.text for line in self.lines[at : at + 4] if line.text.strip()), "")
        if self.whole and first[:1].strip() and first[0] not in ")]}":
            return ""
        for line in reversed(self.lines[max(0, at - _MAX_LINES_TO_HEADING) : at]):
            if line.sign == GAP or re.match(r"[A-Za-z_$]", line.text):
                return safe_text(line.text)
        return ""


def in_reading_order(files: Iterable[FileChange]) -> list[FileChange]:
    """Within a kind, program text comes before settings and data."""
    return sorted(
        files, key=lambda f: (f.kind, not paths.is_program(f.path), f.path.rpartition("/"))
    )
