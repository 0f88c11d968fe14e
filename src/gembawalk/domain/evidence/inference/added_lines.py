"""Look into a commit's added lines for an item that was closed with it, when its message is silent.

One commit often does the work of many tickets under a message such as "Finish the first version".
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from gembawalk.domain.evidence.inference.clues import InferredLink
from gembawalk.domain.evidence.inference.similarity import PADDING
from gembawalk.domain.evidence.inference.terms import quoted_words, terms_of
from gembawalk.domain.work.evidence import ADDED, Commit
from gembawalk.domain.work.items import Item
from gembawalk.domain.work.paths import is_doc

MIN_OF_TITLE = {True: 0.3, False: 0.5}
"""The share of the title that one passage has to hold, by whether the commit closes the item."""
MIN_SCORE = {True: 0.45, False: 0.55}
"""The score is the mean of that share, and the share of the description that the commit holds."""
MIN_SCORE_OF_TITLE_ALONE = 0.5
MIN_SHARED_TERMS = 2
MAX_FILES, MAX_LINES = 200, 600
LINES_IN_A_BLOCK = 10
"""A passage is a file's path, with two neighbouring blocks of its added lines."""


class Hunch(NamedTuple):
    """A commit that came with an item's closing, though its message does not speak of the item."""

    item: Item
    sha: str
    closes: bool
    """It marks the item as closed in the tracker's file."""
    timing: str
    title: Mapping[str, float]
    description: Mapping[str, float]
    """The weight of each term, less those of the title."""


def confirmed(hunches: Iterable[Hunch], commit: Commit) -> list[InferredLink]:
    """The links for those hunches about `commit` that its lines bear out."""
    passages = list(_passages(commit))
    everything = set[str]().union(*passages)
    found = []
    for hunch in hunches:
        shared = _best_passage(hunch.title, passages)
        of_title = _weight(hunch.title, shared) / (_weight(hunch.title, hunch.title) + PADDING)
        score, needed = of_title, max(MIN_SCORE[hunch.closes], MIN_SCORE_OF_TITLE_ALONE)
        if whole := _weight(hunch.description, hunch.description):
            held = _weight(hunch.description, everything.intersection(hunch.description))
            score, needed = (of_title + held / whole) / 2, MIN_SCORE[hunch.closes]
        if of_title >= MIN_OF_TITLE[hunch.closes] and score >= needed:
            words = quoted_words([hunch.item.title], {term: hunch.title[term] for term in shared})
            reason = f"it adds {words}, and {hunch.timing}"
            found.append(InferredLink(hunch.item.id, hunch.sha, reason))
    return found


def _weight(weights: Mapping[str, float], terms: Iterable[str]) -> float:
    return math.fsum(weights[term] for term in terms)


def _passages(commit: Commit) -> Iterator[set[str]]:
    """Of a document only the path is read, since plans and lists speak of work that is not done."""
    for file in [file for file in commit.files if not file.generated][:MAX_FILES]:
        is_read = not (is_doc(file.path) or file.withheld)
        lines = [line.text for line in file.lines if line.sign == ADDED and is_read][:MAX_LINES]
        starts = range(0, len(lines), LINES_IN_A_BLOCK)
        blocks = [terms_of(" ".join(lines[at : at + LINES_IN_A_BLOCK])) for at in starts]
        path = terms_of(file.path)
        yield from (path | one | other for one, other in pairwise([set(), *(blocks or [set()])]))


def _best_passage(title: Mapping[str, float], passages: Sequence[set[str]]) -> list[str]:
    """The terms that it shares with the title. Code is not the tests that a title asks for.

    Any test has the word "test", so that is not one of the terms that have to be shared.
    """
    needed = title.keys() & {"test"}
    shared = (title.keys() & passage for passage in passages)
    enough = [sorted(s) for s in shared if len(s - needed) >= MIN_SHARED_TERMS and needed <= s]
    return max(enough, key=lambda terms: _weight(title, terms), default=[])
