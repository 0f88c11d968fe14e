"""What a task shows apart from its wording, and how much each fact counts.

Weights are in log-odds. The text alone can set one persona about 5.3 above another, so a keyword
or a label outweighs any wording, and a branch name only settles a close call.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from math import sqrt
from typing import NamedTuple

from msgspec import Struct

from gembawalk.domain.base.patterns import path_matcher
from gembawalk.domain.base.text import shorten
from gembawalk.domain.personas.persona import Routing
from gembawalk.domain.routing.classifier import NOBODY, phrase
from gembawalk.domain.routing.leads import Correction
from gembawalk.domain.routing.words import FILLERS, Word, words_of

_KEYWORD, _LABEL, _TYPE, _STATE, _PATHS, _BRANCH = 6.3, 5.8, 5.5, 4.5, 3.0, 2.5
_LIKE_CORRECTION, _SAME_AS_CORRECTION, _SAME_SUBJECT = 13.0, 40.0, 3.0
_FEATURE = 2.0
_MIN_LIKENESS = 0.35
_MAX_LABELS, _MAX_PATHS, _MAX_FACT_LENGTH, _MAX_CORRECTION_LENGTH = 12, 8, 120, 160
MAX_CORRECTIONS = 200
_FILLER_STEMS = frozenset(word.stem for filler in FILLERS for word in words_of(filler))


class Fact(NamedTuple):
    persona: str
    weight: float
    reason: str


class Task(Struct, frozen=True):
    text: str
    type: str = ""
    labels: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    """Recently changed files, newest first."""
    branch: str = ""
    merge_conflict: bool = False
    error_output: str = ""

    def plain_work_facts(self) -> list[Fact]:
        """A ticket filed as a feature needs clearer wording than others to go to a specialist."""
        filed = _matches(self.type, ("feature",))
        return [Fact(NOBODY, _FEATURE, "no specialist fits: its type is feature")] if filed else []


class Rules:
    """One persona's `[routing]` table, ready to be matched."""

    def __init__(self, persona: str, routing: Routing) -> None:
        self._persona, self._routing = persona, routing
        self._keywords = {
            f" {phrase(words)} ": each for each in routing.keywords if (words := words_of(each))
        }

    def facts(self, task: Task, words: Sequence[Word]) -> Iterator[Fact]:
        routing, fact = self._routing, partial(Fact, self._persona)
        text = f" {phrase(words)} " if self._keywords else ""
        said = [keyword for stems, keyword in self._keywords.items() if stems in text]
        for rank, keyword in enumerate(said[:3]):
            yield fact(_KEYWORD / 4**rank, f'it mentions "{shorten(keyword, 40)}"')
        if _matches(task.type, routing.types):
            yield fact(_TYPE, f"its type is {shorten(task.type, 40)}")
        for label in task.labels[:_MAX_LABELS]:
            # Teams scope their labels in many ways: type:bug, kind/bug.
            bare = re.split("[:/]", label[:_MAX_FACT_LENGTH])[-1]
            if _matches(label, routing.labels) or _matches(bare, routing.labels):
                yield fact(_LABEL, f"it is labelled {shorten(label, 40)}")
                break
        if _matches(task.branch, routing.branches):
            yield fact(_BRANCH, f"the branch is {shorten(task.branch, 40)}")
        for state in routing.states:
            if state == "error_output" and task.error_output:
                yield fact(_STATE, "there is error output")
            if state == "merge_conflict" and task.merge_conflict:
                yield fact(_STATE, "a merge has conflicts")
        if routing.paths and (paths := task.paths[:_MAX_PATHS]):
            matches = path_matcher(*routing.paths)
            if mine := [path for path in paths if matches(path[-_MAX_FACT_LENGTH:])]:
                weight = _PATHS * len(mine) / len(paths)
                yield fact(weight, f"the file {shorten(mine[0], 60)} changed")


def _matches(name: str, globs: Sequence[str]) -> bool:
    name = name[:_MAX_FACT_LENGTH].strip().lower()
    return bool(name) and any(
        fnmatchcase(name, glob) if "*" in glob else name == glob for glob in map(str.lower, globs)
    )


class Memory:
    """The operator's corrections. The one most like a task counts, and the later of two equals."""

    def __init__(self, corrections: Iterable[Correction], verbs: frozenset[str]) -> None:
        self._verbs = verbs
        self._known = [(self._word_weights(text), (text, persona)) for text, persona in corrections]

    def _word_weights(self, text: str) -> dict[str, float]:
        """Weigh the words, as a unit vector. Verbs count less: sharing only "add" is no likeness."""
        weights = {}
        for word in words_of(text[:_MAX_CORRECTION_LENGTH]):
            if word.stem not in _FILLER_STEMS:
                key = word.text.lower() if word.stem[0] == "<" else word.stem
                weights[key] = 0.6 if word.stem in self._verbs else 1.0
        length = sqrt(sum(weight**2 for weight in weights.values()))
        return {word: weight / length for word, weight in weights.items()}

    def facts(self, text: str, worded_for: Callable[[str], str]) -> list[Fact]:
        """`worded_for` gives the persona that a text would go to by its wording alone."""
        if not self._known:
            return []
        own = self._word_weights(text)
        likeness, _, (nearest, persona) = max(
            (sum([own[word] * known[word] for word in own.keys() & known.keys()]), order, each)
            for order, (known, each) in enumerate(self._known)
        )
        if likeness < _MIN_LIKENESS:
            return []
        weight = _SAME_AS_CORRECTION
        if likeness <= 0.99:
            other_work = worded_for(text) not in (NOBODY, worded_for(nearest))
            weight = likeness * (_SAME_SUBJECT if other_work else _LIKE_CORRECTION)
        reason = f'you chose so for "{shorten(nearest, 50)}"'
        return [Fact(persona or NOBODY, weight, reason)]
