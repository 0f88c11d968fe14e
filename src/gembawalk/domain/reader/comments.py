"""Tie comments and notes to the lines of a change, also when those lines have moved."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from gembawalk.domain.base.errors import UsageError, required, suggestion
from gembawalk.domain.base.secrets import REDACTED
from gembawalk.domain.base.text import contains_quote, listing
from gembawalk.domain.notes.note import Note
from gembawalk.domain.reader.combining import Patches
from gembawalk.domain.reader.files import FileChange, safe_text
from gembawalk.domain.reader.matching import matching
from gembawalk.domain.work.actions import bounded
from gembawalk.domain.work.evidence import ADDED, GAP, REMOVED
from gembawalk.domain.work.items import LineComment

MAX_RANGE_LINES = 200
_MAX_LINES_MOVED = 5000


class Place(NamedTuple):
    """Both ends are indexes into a file's lines."""

    first: int
    last: int
    exact: bool
    """False if the quoted line is gone, and this is only near where it was."""


def _side(file: FileChange, removed: bool, span: range) -> list[int]:
    absent = (GAP, ADDED if removed else REMOVED)
    return [at for at in span if file.signs[at] not in absent]


def _nearest(file: FileChange, number: int, removed: bool) -> int:
    """Of lines that are as near, the last wins: where commits follow one another, it is newest."""
    numbers = [line.old if removed else line.new for line in file.lines]
    if file.whole and number > 0 and number in numbers:
        return numbers.index(number)
    everywhere = range(len(numbers))
    side = _side(file, removed, everywhere) or _side(file, not removed, everywhere)
    return min(reversed(side), key=lambda at: abs(numbers[at] - number))


def _reads(line: str, quoted: str) -> bool:
    """Whatever looked random has been blanked in the quote of a comment that was sent."""
    text, (start, *rest) = safe_text(line), quoted.split(REDACTED)
    return text.startswith(start) and text.endswith(rest[-1]) if rest else text == quoted


def place(file: FileChange, comment: LineComment) -> Place | None:
    """Find the comment's lines by their text if it quotes them, and otherwise by their numbers."""
    if not file.signs.strip(GAP):
        return None
    lines, first = file.lines, _nearest(file, comment.line, comment.removed)
    exact = comment.line == (lines[first].old if comment.removed else lines[first].new)
    if comment.quote:
        quoted = comment.quote.partition("\n")[0]
        if not _reads(lines[first].text, quoted):
            near = range(
                max(0, first - _MAX_LINES_MOVED), min(len(lines), first + _MAX_LINES_MOVED)
            )
            start = quoted.partition(REDACTED)[0].strip().partition(" ")[0]
            found = sorted(near, key=lambda at: abs(at - first))
            likely = (at for at in found if start in lines[at].text and lines[at].sign != GAP)
            same = [at for at in likely if _reads(lines[at].text, quoted)]
            if comment.removed and len(same) > 1:  # a line that is there may only look like it
                same = [at for at in same if lines[at].sign == REMOVED]
            first = same[0] if same else first
        exact = _reads(lines[first].text, quoted)
    length = max(1, comment.end_line - comment.line + 1) if exact else 1
    following = range(first, min(len(lines), first + length + MAX_RANGE_LINES * 10))
    covered = _side(file, lines[first].sign == REMOVED or comment.removed, following)[:length]
    return Place(first, covered[-1] if covered else first, exact)


def comment_on(file: FileChange, first: int, last: int, text: str = "") -> LineComment:
    """A range is counted in the new version, unless all that it changes is to remove lines."""
    span = range(first, last + 1)
    signs = file.signs[first : last + 1]
    removed = REMOVED in signs and ADDED not in signs
    if GAP in signs or not any(first in hunk and last in hunk for hunk in file.hunks()):
        lacks = "that line is not" if first == last else "those lines are not all"
        raise UsageError(f"{lacks} in the change to {file.path}")
    lines = [file.lines[at] for at in _side(file, removed, span)]
    if len(lines) > MAX_RANGE_LINES:
        raise UsageError(f"a comment covers at most {MAX_RANGE_LINES} lines")
    start, end = (line.old if removed else line.new for line in (lines[0], lines[-1]))
    quote = "\n".join(safe_text(line.text) for line in lines)
    return LineComment(file.path, start, text, end if end > start else 0, removed, quote)


def carried_over(shown: FileChange, file: FileChange, at: int) -> int:
    """Find a line of one commit, or of any other view of a file, in the item's whole change."""
    if shown is file:
        return at
    line = shown.lines[at]
    removed = line.sign == REMOVED
    here, there = (_side(each, removed, range(len(each.lines))) for each in (shown, file))
    pairs = matching([shown.lines[n].text for n in here], [file.lines[n].text for n in there])
    found = next((there[j] for i, j in pairs if here[i] == at), None)
    if found is None:
        raise UsageError("that line is not in the change as it now stands; choose one beside it")
    return found


def checked(files: Mapping[str, FileChange], paths: list[str], comment: LineComment) -> LineComment:
    """Return the comment with its quote and its present numbers. `paths` are all that changed."""
    text = bounded(required(comment.text, f"the comment on {comment.where}").strip(), "a comment")
    if (file := files.get(comment.path)) is None:
        close = suggestion(comment.path, paths)
        hint = f"did you mean {close}?" if close else f"it has {listing(paths) or 'no files'}"
        raise UsageError(f"{comment.path} is not in the change; {hint}")
    if file.withheld:
        raise UsageError(f"{file.path} has no line to comment on: it is {file.withheld}")
    if comment.end_line and comment.end_line < comment.line:
        raise UsageError(f"{comment.where} ends before it starts")
    found = place(file, replace(comment, removed=comment.removed or file.deleted))
    if comment.quote and not (found and found.exact):
        raise UsageError(f"{comment.where} has changed since the comment was made")
    hunks = file.hunks()
    if comment.line > 0 and found and found.exact:
        inside = any(found.first in hunk and found.last in hunk for hunk in hunks)
        made = comment_on(file, found.first, found.last, text) if inside else None
        if made and (comment.quote or made.where == _one_way(comment).where):
            return replace(made, author=comment.author, at=comment.at)
    raise UsageError(f"{comment.where} is not in the change, which has {_spans(file, hunks)}")


def _one_way(comment: LineComment) -> LineComment:
    return replace(comment, end_line=0) if comment.end_line == comment.line else comment


def _spans(file: FileChange, hunks: Iterable[range]) -> str:
    sides = (_side(file, file.deleted, hunk) for hunk in hunks)
    ends = [(file.lines[side[0]].number, file.lines[side[-1]].number) for side in sides if side]
    return f"lines {listing([f'{a}-{b}' for a, b in ends], 6)}" if ends else "no lines"


def of_note(note: Note, patches: Mapping[str, Patches]) -> LineComment | None:
    """A note's number is that of the commit it was found in, so its line is quoted from there."""
    path, _, digits = note.where.rpartition(":")
    path, number = (path, int(digits)) if digits.isdecimal() else (note.where, 0)
    for name, own in patches.items():
        if any(patch.path == path for patch in own):
            lines = [
                line
                for patch in reversed(own)
                for line in patch.lines
                if line.number == number and line.sign != GAP
            ]
            lines.sort(key=lambda n: (not contains_quote(n.text, note.evidence), n.sign != ADDED))
            removed = bool(lines) and lines[0].sign == REMOVED
            quote = safe_text(lines[0].text) if lines and not own[-1].binary else ""
            return LineComment(name, number, note.text, 0, removed, quote, note.persona, note.at)
    return None
