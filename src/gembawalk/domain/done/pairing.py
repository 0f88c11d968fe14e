"""Work out what became of each test: which new one is the old one, changed, moved or renamed."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache

from gembawalk.domain.done.changed_tests import words_of
from gembawalk.domain.done.facts import Facts, Strength, Test

MANY_TESTS = 8
"""A change that edits this many tests is reworking them, and some assertions go as a result."""
_UNRELATED, _SOMEWHAT, _VERY = 0.25, 0.4, 0.7
_IN_PLACE = 0.38
"""A test that takes the very place of another needs less in common with it."""
_FEW_WORDS = 3
_FILLER = frozenset(["test", "should", "a", "an", "the", "is", "it", "when", "with", "for", "to"])
_MAX_COMPARISONS = 200_000


def net(commits: Iterable[Facts]) -> tuple[list[Test], list[Test]]:
    """The tests as they were before the first commit, and as they are after the last."""
    before, after = list[Test](), defaultdict[Hashable, list[Test]](list)
    for facts in commits:
        for test in facts.before:
            if after[test.key]:
                after[test.key].pop()
            else:
                before.append(test)
        for test in facts.after:
            after[test.key].append(test)
    return before, [test for tests in after.values() for test in tests]


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def likeness(old: Test, new: Test) -> float:
    """From 0 to 1. What the file's other tests say too counts for little."""
    common = old.common | new.common
    own = old.words - common, new.words - common
    whole = overlap(old.words, new.words)
    return (whole + 2 * overlap(*own)) / 3 if any(own) else whole


def _is_another_test(old: Test, new: Test, body: float, name: float) -> bool:
    """Tests that stand side by side look alike, since they set the same things up.

    So one that gets a new name has to keep what was its own: its inputs, or else its words.
    """
    subjects = [
        {a.subject for a in t.assertions if a.strength > Strength.IMPLIED} for t in (old, new)
    ]
    if min(name, 2 * body) < _UNRELATED and all(subjects) and subjects[0].isdisjoint(subjects[1]):
        return old.name != new.name
    if name >= _VERY or name_words(old.name) <= name_words(new.name):
        return False
    lost = old.words - new.words - words_of(old.name)
    is_in_place = (old.file_name, old.follows) == (new.file_name, new.follows)
    has_lost_words = len(lost) > (_FEW_WORDS if is_in_place else 0)
    return has_lost_words and len(old.inputs & new.inputs) < _UNRELATED * len(old.inputs)


def name_likeness(old: Test, new: Test) -> float:
    return overlap(name_words(old.name), name_words(new.name))


def pair(
    before: Sequence[Test], after: Sequence[Test]
) -> tuple[list[tuple[Test, Test]], list[Test], list[Test]]:
    """The tests that carry on, each with its new form; those that are gone; and the new ones."""
    pairs, gone, new = list[tuple[Test, Test]](), dict(enumerate(before)), dict(enumerate(after))

    def match(key: Callable[[Test], Hashable], fits: Callable[[float, float], bool]) -> None:
        """`fits` is given how alike two tests with the same key are, and how alike their names."""
        groups = defaultdict[Hashable, list[int]](list)
        for number, test in new.items():
            groups[key(test), test.is_helper].append(number)
        options = [(n, groups[key(old), old.is_helper]) for n, old in gone.items()]
        if sum(len(others) for _, others in options) > _MAX_COMPARISONS:
            return
        scored = [
            (likeness(gone[n], new[m]), name_likeness(gone[n], new[m]), n, m)
            for n, others in options
            for m in others
        ]
        for body, name, n, m in sorted(scored, key=lambda each: -2 * each[0] - each[1]):
            if n not in gone or m not in new or not fits(body, name):
                continue
            if len(before) >= MANY_TESTS or not _is_another_test(gone[n], new[m], body, name):
                pairs.append((gone.pop(n), new.pop(m)))

    match(lambda test: test.key, lambda *_: True)
    match(lambda test: (test.path, test.name), lambda *_: True)
    match(lambda test: test.name, lambda body, _: body >= _SOMEWHAT)
    match(lambda test: test.words - words_of(test.name), lambda *_: True)
    match(lambda test: (test.file_name, test.follows), lambda body, name: body + name >= _IN_PLACE)
    match(lambda _: None, lambda body, name: body >= (_SOMEWHAT if name >= _VERY else _VERY))
    return pairs, list(gone.values()), list(new.values())


@lru_cache(maxsize=4096)
def name_words(name: str) -> frozenset[str]:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)
    return frozenset(word.lower() for word in words) - _FILLER
