"""The lines of one file's change, each with its number before and after."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from msgspec import Struct

from gembawalk.domain.base.secrets import REDACTED
from gembawalk.domain.reader.matching import matching
from gembawalk.domain.work.evidence import ADDED, GAP, KEPT, REMOVED, FileDiff

Texts = Mapping[str, str]
"""The content of the blobs that could be read, by their ids."""


class DiffLine(Struct, frozen=True, gc=False):
    """A number is 0 on the side that lacks the line. A GAP stands for lines that are not known."""

    sign: str
    old: int
    new: int
    text: str

    @property
    def number(self) -> int:
        return self.old if self.sign == REMOVED else self.new


def of_patch(patch: FileDiff) -> list[DiffLine]:
    """List the lines that the patch itself holds, with a GAP before each hunk."""
    lines, grown = [], 0
    for line in patch.lines:
        if line.sign == ADDED:
            lines.append(DiffLine(ADDED, 0, line.number, line.text))
            grown += 1
        elif line.sign == REMOVED:
            lines.append(DiffLine(REMOVED, line.number, 0, line.text))
            grown -= 1
        else:
            lines.append(DiffLine(line.sign, line.number - grown, line.number, line.text))
    return lines


def whole(patch: FileDiff, texts: Texts) -> list[DiffLine] | None:
    """List every line of the file, or return None if neither version of it can be had."""
    lines = [line for line in of_patch(patch) if line.sign != GAP]
    if patch.created or patch.deleted:
        return lines
    if patch.new_blob in texts:
        return _filled(lines, texts[patch.new_blob], absent=REMOVED)
    return _filled(lines, texts[patch.old_blob], absent=ADDED) if patch.old_blob in texts else None


def _filled(lines: list[DiffLine], text: str, absent: str) -> list[DiffLine] | None:
    """Take what lies between the hunks from `text`, the version without the `absent` lines."""
    known = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
    filled: list[DiffLine] = []
    old = new = 0

    def keep(count: int) -> None:
        nonlocal old, new
        start = new if absent == REMOVED else old
        between = enumerate(known[start : start + count], 1)
        filled.extend([DiffLine(KEPT, old + n, new + n, each) for n, each in between])
        old, new = old + count, new + count

    for line in lines:
        if (missing := line.old - old if line.sign == REMOVED else line.new - new) > 1:
            keep(missing - 1)
        old, new = old + (line.sign != ADDED), new + (line.sign != REMOVED)
        at = (new if absent == REMOVED else old) - 1
        if line.sign != absent and known[at : at + 1] != [line.text] and REDACTED not in line.text:
            return None
        filled.append(line)
    keep(len(known))
    return filled


def numbered(lines: Iterable[DiffLine]) -> list[DiffLine]:
    """Number the lines of a whole file afresh."""
    result, old, new = [], 0, 0
    for line in lines:
        was, stays = line.sign != ADDED, line.sign != REMOVED
        old, new = old + was, new + stays
        result.append(DiffLine(line.sign, old if was else 0, new if stays else 0, line.text))
    return result


def tidied(lines: Sequence[DiffLine], key: Callable[[str], str] = str) -> Iterator[DiffLine]:
    """Put removals before additions, and keep a line that goes and comes back with the same `key`."""
    for changed, group in groupby(lines, lambda line: line.sign in (ADDED, REMOVED)):
        if not changed:
            yield from group
            continue
        run = list(group)
        removed = [line for line in run if line.sign == REMOVED]
        added = [line for line in run if line.sign == ADDED]
        i = j = 0
        old, new = [key(line.text) for line in removed], [key(line.text) for line in added]
        for next_i, next_j in [] if set(old).isdisjoint(new) else matching(old, new):
            yield from removed[i:next_i] + added[j:next_j]
            yield DiffLine(KEPT, removed[next_i].old, added[next_j].new, added[next_j].text)
            i, j = next_i + 1, next_j + 1
        yield from removed[i:] + added[j:]
