"""Find the words that differ between a removed line and the line that took its place."""

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

from gembawalk.domain.reader.files import FileChange
from gembawalk.domain.reader.matching import matching

Spans = list[tuple[int, int]]
_WORD = re.compile(r"\w+|\s+|.")
_MIN_LIKENESS = 0.5
_MAX_PAIRS_TRIED = 400


def differing(old: str, new: str) -> tuple[Spans, Spans]:
    """Return the spans of each line that the other lacks, or none if the two are not alike."""
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    pairs = matching(old_words, new_words)
    shared = sum(len(old_words[i].strip()) for i, _ in pairs)
    if shared < _MIN_LIKENESS * min(len("".join(each.split())) for each in (old, new)):
        return [], []
    return _spans(old_words, {i for i, _ in pairs}), _spans(new_words, {j for _, j in pairs})


def _spans(words: list[str], shared: set[int]) -> Spans:
    """A space or a single mark between two changed words is marked with them."""
    spans: Spans = []
    for number, end in enumerate(accumulate(map(len, words))):
        if number not in shared:
            start = end - len(words[number])
            joins = spans and start - spans[-1][1] <= 1
            spans.append((spans.pop()[0] if joins else start, end))
    return [_trimmed("".join(words), start, end) for start, end in spans]


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Spaces at the ends are marked only where nothing else changed."""
    part = text[start:end]
    lead = len(part) - len(part.lstrip())
    return (start + lead, start + len(part.rstrip())) if part.strip() else (start, end)


class ChangedWords:
    """One file's changed words, worked out only for the lines that are asked about."""

    def __init__(self, file: FileChange, text_of: Callable[[int], str]) -> None:
        self._file, self._text_of = file, text_of
        self._partners: dict[int, dict[int, int]] = {}
        self._spans: dict[int, Spans] = {}

    def of(self, at: int) -> Spans:
        if at not in self._spans and (partner := self._partner(at)) is not None:
            old, new = sorted((at, partner))
            self._spans[old], self._spans[new] = differing(self._text_of(old), self._text_of(new))
        return self._spans.get(at, [])

    def _partner(self, at: int) -> int | None:
        blocks = self._file.blocks
        start, middle, end = blocks[bisect_right(blocks, at, key=lambda block: block[0]) - 1]
        if middle - start == end - middle or (middle - start) * (end - middle) > _MAX_PAIRS_TRIED:
            return self._file.opposite.get(at)
        if start not in self._partners:
            self._partners[start] = self._most_alike(range(start, middle), range(middle, end))
        return self._partners[start].get(at)

    def _most_alike(self, removed: range, added: range) -> dict[int, int]:
        if not removed or not added:
            return {}
        words = {at: set(re.findall(r"\w+", self._text_of(at))) for at in [*removed, *added]}
        likeness = [
            (len(words[old] & words[new]) / len(words[old] | words[new]), -old, -new)
            for old in removed
            for new in added
            if words[old] & words[new]
        ]
        partners: dict[int, int] = {}
        for _, old, new in sorted(likeness, reverse=True):
            if -old not in partners and -new not in partners:
                partners |= {-old: -new, -new: -old}
        return partners
