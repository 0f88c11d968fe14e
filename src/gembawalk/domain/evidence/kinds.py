"""Work out what a changed file is from its text, before and after the change."""

import re
from collections.abc import Iterator

from msgspec import Struct

from gembawalk.domain.evidence.generated import has_generated_header
from gembawalk.domain.evidence.inline_tests import inline_test_lines
from gembawalk.domain.work.evidence import ADDED, GAP, KEPT, REMOVED, FileDiff, FileKind
from gembawalk.domain.work.source_text import code_only

_MAX_LINE_NUMBER = 1_000_000


class Side(Struct, frozen=True):
    """What a file's text says about it, on one side of a change."""

    generated: bool
    tests: frozenset[int]
    text: frozenset[int]


def read_side(file: FileDiff, sign: str, text: str | None) -> Side:
    """`sign` is REMOVED for the old side. With no `text`, only what the diff shows is known."""
    tests, is_whole = set[int](), text is not None or file.created
    if text is None:
        text, tests = shown_text(file, sign), set(_under_a_test_heading(file, sign))
    changed = {line.number for line in file.lines if line.sign == sign}
    tests |= inline_test_lines(file.path, text) if changed else set()
    # In a part of a file, the end of a string cannot be told from its start.
    quoted = _inside_text(file.path, text, changed) if is_whole and sign == ADDED else ()
    generated = has_generated_header(file.path, text)
    return Side(generated, frozenset(tests & changed), frozenset(quoted))


def _inside_text(path: str, text: str, numbers: set[int]) -> Iterator[int]:
    """Those of the lines that hold no code, though they do not start as a comment or string does."""
    lines = text.split("\n")[: max(numbers, default=0)]  # later lines cannot change what these are
    code = code_only(path, "\n".join(lines)).split("\n")
    for at in (number - 1 for number in numbers if 0 < number <= len(lines)):
        if not code[at].strip() and lines[at].lstrip()[:1] not in "#/\"'":
            yield at + 1


def kind_of(file: FileDiff, old: Side, new: Side, attribute: bool | None) -> FileKind:
    """`attribute` is what git's attributes say about being generated. It has the last word."""
    by_header = (old if file.deleted else new).generated or None
    return FileKind(by_header if attribute is None else attribute, old.tests, new.tests, new.text)


def shown_text(file: FileDiff, sign: str) -> str:
    """One side of the file, with an underscore for each line that the diff leaves out."""
    shown, gained = dict[int, str](), 0
    for line in file.lines:
        gained += (line.sign == ADDED) - (line.sign == REMOVED)
        if line.sign in (sign, KEPT):
            on_old_side = line.sign == KEPT and sign == REMOVED
            shown[line.number - gained * on_old_side] = line.text
    last = min(max(shown, default=0), _MAX_LINE_NUMBER)
    return "\n".join(shown.get(number, "_") for number in range(1, last + 1))


def _under_a_test_heading(file: FileDiff, sign: str) -> Iterator[int]:
    """Git heads each hunk with the last unindented line before it."""
    inside = False
    for line in file.lines:
        if line.sign == GAP:
            inside = bool(re.match(r'mod tests? \{|test "|if \(import\.meta\.vitest', line.text))
        elif line.text.startswith("}"):
            inside = False
        elif inside and line.sign == sign:
            yield line.number
