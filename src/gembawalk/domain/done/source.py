"""A changed file's whole text, before and after the change."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from gembawalk.domain.base import syntax
from gembawalk.domain.work.evidence import ADDED, GAP, KEPT, REMOVED, FileDiff
from gembawalk.domain.work.source_text import code_only

if TYPE_CHECKING:
    from ast_grep_py import SgNode

PYTHON, JAVASCRIPT, GO, RUST, JAVA = "python", "javascript", "go", "rust", "java"
_FAMILIES = {name: name for name in (PYTHON, JAVASCRIPT, GO, RUST, JAVA)}
_FAMILIES |= {"typescript": JAVASCRIPT, "tsx": JAVASCRIPT}
_MAX_QUOTE_LENGTH = 400


def family_of(path: str) -> str:
    """The language whose rules apply to the file, or nothing. TypeScript counts as JavaScript."""
    return _FAMILIES.get(syntax.language_of(path), "")


class Source:
    """One side of a changed file."""

    def __init__(self, path: str, lines: list[str], changed: Iterable[int]) -> None:
        self.path, self.lines, self.family = path, lines, family_of(path)
        self.changed = frozenset(changed)
        """The numbers of the lines that the change adds to this side, or removes from it."""

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def code(self) -> str:
        """The text, with spaces in place of comments and strings."""
        return code_only(self.path, self.text)

    @cached_property
    def code_lines(self) -> list[str]:
        return self.code.split("\n")

    @cached_property
    def root(self) -> "SgNode | None":
        return syntax.parse(self.text, syntax.language_of(self.path)) if self.family else None

    def find(self, *kinds: str) -> list["SgNode"]:
        """Every node of one of the kinds, in the order of the text."""
        return self.root.find_all(any=[{"kind": kind} for kind in kinds]) if self.root else []

    def code_of(self, node: "SgNode") -> str:
        return code_only(self.path, node.text())

    def quote(self, number: int) -> str:
        return self.lines[number - 1].strip()[:_MAX_QUOTE_LENGTH]

    def first_changed(self, numbers: range) -> int:
        """The first of the lines that is changed and not blank, or else the first of them."""
        changed = (n for n in numbers if n in self.changed and self.lines[n - 1].strip())
        return next(changed, numbers[0])


def sides(file: FileDiff, blobs: Mapping[str, str]) -> tuple[Source, Source] | None:
    """The file before and after, or None if neither its blobs nor its diff give the whole of it.

    One side is enough, since the diff leads to the other. So uncommitted changes can be read, and
    a pull request whose head was never fetched.
    """
    if file.created or file.deleted:
        old, new = ([n.text for n in file.lines if n.sign == sign] for sign in (REMOVED, ADDED))
    elif file.new_blob in blobs:
        new = _lines(blobs[file.new_blob])
        old = _other_side(file, new, ADDED)
    elif file.old_blob in blobs:
        old = _lines(blobs[file.old_blob])
        new = _other_side(file, old, REMOVED)
    else:
        return None

    def side(path: str, lines: list[str], sign: str) -> Source:
        lines[:1] = [line.removeprefix("\ufeff") for line in lines[:1]]
        numbers = (n.number for n in file.lines if n.sign == sign and n.number <= len(lines))
        return Source(path, lines, numbers)

    return side(file.old_path or file.path, old, REMOVED), side(file.path, new, ADDED)


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").split("\n")


def _other_side(file: FileDiff, known: list[str], sign: str) -> list[str]:
    """Apply the diff to the side that has the lines marked `sign`."""
    other, used = list[str](), 0
    for line in file.lines:
        if line.sign == GAP:
            # A hunk is numbered by the new side, which the lines so far have moved along.
            skipped = max(0, line.number - 1 - (used if sign == ADDED else len(other)))
            other += known[used : used + skipped]
            used += skipped
        else:
            other += [] if line.sign == sign else [line.text]
            used += line.sign in (sign, KEPT)
    return other + known[used:]
