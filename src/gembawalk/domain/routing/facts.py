"""What a task shows apart from the sound of its text, and how much each fact counts.

Weights are in log-odds. The text alone can set one persona about 5.3 above another, so a keyword
or a label outweighs any wording, and a branch name only settles a doubt.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from math import sqrt
from typing import NamedTuple

from msgspec import Struct

from gembawalk.domain.base.text import shorten
from gembawalk.domain.notes.triggers import path_matcher
from gembawalk.domain.personas.persona import Routing
from gembawalk.domain.routing.classifier import NOBODY, phrase
from gembawalk.domain.routing.words import FILLERS, Word, words_of

_KEYWORD, _LABEL, _TYPE, _STATE, _PATHS, _BRANCH = 6.3, 5.8, 5.5, 4.5, 3.0, 2.5
_LIKE_CORRECTION, _SAME_AS_CORRECTION, _SAME_SUBJECT = 13.0, 40.0, 3.0
_FEATURE = 2.0
_MIN_LIKENESS = 0.35
_MAX_LABELS, _MAX_PATHS, _MAX_FACT_LENGTH, _MAX_CORRECTION_LENGTH = 12, 8, 120, 160
MAX_CORRECTIONS = 200
_STATE_WORDS = {"error_output": "there is error output", "merge_conflict": "a merge has conflicts"}
_FILLER_STEMS = frozenset(word.stem for filler in FILLERS for word in words_of(filler))


class Task(Struct, frozen=True):
    text: str
    type: str = ""
    labels: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    """Recently changed files, newest first."""
    branch: str = ""
    merge_conflict: bool = False
    error_output: str = ""


class Correction(NamedTuple):
    text: str
    persona: str | None
    """Whom the operator switched to; None if they wanted nobody."""


class Fact(NamedTuple):
    persona: str
    weight: float
    reason: str


class Rules:
    """One persona's `[routing]` table, ready to be matched."""

    def __init__(self, persona: str, routing: Routing) -> None:
        self._persona, self._routing = persona, routing
        self._keywords = {
            f" {phrase(words)} ": each for each in routing.keywords if (words := words_of(each))
        }

    def facts(self, task: Task, words: Sequence[Word]) -> list[Fact]:
        return [Fact(self._persona, *found) for found in self._found(task, words)]

    def _found(self, task: Task, words: Sequence[Word]) -> Iterator[tuple[float, str]]:
        routing = self._routing
        text = f" {phrase(words)} " if self._keywords else ""
        said = [keyword for stems, keyword in self._keywords.items() if stems in text]
        for rank, keyword in enumerate(said[:3]):
            yield _KEYWORD / 4**rank, f'it mentions "{shorten(keyword, 40)}"'
        if _fits(task.type, routing.types):
            yield _TYPE, f"its type is {shorten(task.type, 40)}"
        for label in task.labels[:_MAX_LABELS]:
            # Teams scope their labels in many ways: type:bug, kind/bug.
            bare = re.split("[:/]", label[:_MAX_FACT_LENGTH])[-1]
            if _fits(label, routing.labels) or _fits(bare, routing.labels):
                yield _LABEL, f"it is labelled {shorten(label, 40)}"
                break
        if _fits(task.branch, routing.branches):
            yield _BRANCH, f"the branch is {shorten(task.branch, 40)}"
        for state in routing.states:
            if getattr(task, state):
                yield _STATE, _STATE_WORDS[state]
        if routing.paths and (paths := task.paths[:_MAX_PATHS]):
            matches = path_matcher(*routing.paths)
            if mine := [path for path in paths if matches(path[-_MAX_FACT_LENGTH:])]:
                yield _PATHS * len(mine) / len(paths), f"the file {shorten(mine[0], 60)} changed"


def plain_work(task: Task) -> list[Fact]:
    """A ticket filed as a feature needs clearer wording than others to go to a specialist."""
    filed = _fits(task.type, ("feature",))
    return [Fact(NOBODY, _FEATURE, "no specialist fits: its type is feature")] if filed else []


def _fits(name: str, globs: Sequence[str]) -> bool:
    name = name[:_MAX_FACT_LENGTH].strip().lower()
    return bool(name) and any(
        fnmatchcase(name, glob) if "*" in glob else name == glob for glob in map(str.lower, globs)
    )


class Memory:
    """The operator's corrections. The one most like a task counts, and the later of two equals."""

    def __init__(self, corrections: Iterable[Correction], verbs: frozenset[str]) -> None:
        self._verbs = verbs
        self._known = [(self._gist(each.text), each) for each in corrections]

    def _gist(self, text: str) -> dict[str, float]:
        """Word weights of length one. Two tasks that share only "add" are not alike."""
        weights = {
            word.text.lower() if word.stem[0] == "<" else word.stem: 0.6
            if word.stem in self._verbs
            else 1.0
            for word in words_of(text[:_MAX_CORRECTION_LENGTH])
            if word.stem not in _FILLER_STEMS
        }
        length = sqrt(sum(weight**2 for weight in weights.values()))
        return {word: weight / length for word, weight in weights.items()}

    def facts(self, text: str, other_work: Callable[[str], bool]) -> list[Fact]:
        """`other_work` tells whether a corrected text is worded as another kind of work than this."""
        if not self._known:
            return []
        task_summary = self._gist(text)
        likeness, _, nearest = max(
            (
                sum(
                    [
                        task_summary[word] * known[word]
                        for word in task_summary.keys() & known.keys()
                    ]
                ),
                at,
                each,
            )
            for at, (known, each) in enumerate(self._known)
        )
        if likeness < _MIN_LIKENESS:
            return []
        weight = _SAME_AS_CORRECTION
        if likeness <= 0.99:
            weight = likeness * (_SAME_SUBJECT if other_work(nearest.text) else _LIKE_CORRECTION)
        reason = f'you chose so for "{shorten(nearest.text, 50)}"'
        return [Fact(nearest.persona or NOBODY, weight, reason)]
