"""Judge what an item's commits do to its tests, taken together."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import count, shorten
from gembawalk.domain.done import pairing
from gembawalk.domain.done.changed_tests import COMPOUND, words_of
from gembawalk.domain.done.facts import Assertion, Facts, Hindrance, Place, Strength, Test
from gembawalk.domain.done.switches import title
from gembawalk.domain.work.doubts import Doubt, DoubtKind

_NUMBER = re.compile(r"(?<![\w.])-?\d[\d_]*(?:\.\d+)?(?:e-?\d+)?")
_HIGHER_IS_LOOSER = re.compile(
    r"(?: <=? |\b(?:abs|rel|delta|[ar]tol|\w+_tol) ?= ?|(?:within|indelta|inepsilon) .*, )$"
)
_LOWER_IS_LOOSER = re.compile(r"(?: >=? |\bplaces ?= ?|closeto .*, )$")
_HELPER_ASSERTS = re.compile(r"(?i)^[\w.:]*(?:assert|expect|verif|check|should|require)")
_IS_THERE = re.compile(r" (?:!= (?:null|nil|None)|betruthy)$")
_SAME_SUBJECT = 0.5
_CARRIED_OVER = 0.8
_HINDERED = {
    Hindrance.UNREACHABLE: "no longer reaches its assertions",
    Hindrance.NOT_AWAITED: "no longer waits for its assertion",
    Hindrance.CAUGHT: "now catches its own failure",
    Hindrance.CONDITION: "now asserts only under a condition, and passes otherwise",
}


def _force(assertion: Assertion) -> Strength:
    is_void = assertion.hindrance in (Hindrance.UNREACHABLE, Hindrance.CAUGHT)
    return Strength.NOTHING if is_void else assertion.strength


def _doubt(kind: DoubtKind, test: Test, says: str, at: Place, *, removed: bool = False) -> Doubt:
    subject = title("test helper" if test.is_helper else "test", test.name)
    return Doubt(kind, f"{subject} {says}.", test.path, at.line, at.quote, removed)


def _without(these: Sequence[Assertion], those: Sequence[Assertion]) -> list[Assertion]:
    left = Counter((each.text, each.strength) for each in those)
    found = []
    for each in these:
        left[each.text, each.strength] -= 1
        found += [each] if left[each.text, each.strength] < 0 else []
    return found


class Judge:
    def __init__(self, commits: Sequence[Facts], switched_off: set[tuple[str, str]]) -> None:
        """`switched_off` has the path and the name of each test that is reported as that."""
        self._off = switched_off
        self._pairs, self._gone, self._new = pairing.pair(*pairing.net(commits))
        self._arrived = set[str]().union(*(facts.arrived for facts in commits))
        self._vanished = set[str]().union(*(facts.vanished for facts in commits)) - self._arrived
        self._retired = set[str]().union(*(facts.retired for facts in commits)) - self._arrived
        self._dropped = set[str]().union(*(facts.dropped for facts in commits))
        self._retired_files = {test.path for test in self._gone if test.words & self._retired}
        gained = [each for test in self._new for each in test.assertions]
        gained += [a for old, new in self._pairs for a in _without(new.assertions, old.assertions)]
        self._gained = {each.text for each in gained if _force(each)}

    def doubts(self) -> Iterator[Doubt]:
        for test in self._gone:
            if not test.is_helper and not self._is_accounted_for(test):
                kind = DoubtKind.SKIPPED if test.still_there else DoubtKind.DELETED
                says = test.still_there or "is deleted, and no test in this change takes its place"
                yield _doubt(kind, test, says, test.at, removed=True)
        for old, new in self._pairs:
            if doubt := self._emptied(old, new) or self._weakened(old, new):
                yield doubt
        for test in self._new:
            is_off = (test.path, test.name) in self._off
            if not test.is_helper and not is_off and not any(map(_force, test.assertions)):
                if test.assertions:
                    first = test.assertions[0]
                    yield _doubt(
                        DoubtKind.EMPTY,
                        test,
                        "is new, and cannot fail",
                        first.hindered_at or first.at,
                    )
                elif not test.excused:
                    yield _doubt(DoubtKind.EMPTY, test, "is new, and asserts nothing", test.at)

    def _is_accounted_for(self, test: Test) -> bool:
        """Whether a test that is gone went with its feature, lives on in others, or was no test."""
        if test.has_twin or not any(map(_force, test.assertions)) or test.words & self._retired:
            return True
        if test.still_there:
            return False
        own = test.words - test.common - words_of(test.name)
        # With no other test left in the file, nothing shows which of its words were its own.
        if not test.common:
            return test.path in self._retired_files or len(
                own & self._arrived
            ) >= _CARRIED_OVER * len(own)
        if own & self._vanished or any(map(COMPOUND.search, own & self._dropped)):
            return True
        return bool(own) and len(own & self._arrived) >= _CARRIED_OVER * len(own)

    def _emptied(self, old: Test, new: Test) -> Doubt | None:
        before = max(map(_force, old.assertions), default=Strength.NOTHING)
        if not before or any(map(_force, new.assertions)):
            return None
        if hindered := next((each for each in new.assertions if each.hindered_at), None):
            return self._hindered(new, hindered)
        if new.assertions:
            return _doubt(DoubtKind.EMPTY, new, "can no longer fail", new.assertions[0].at)
        if new.is_helper or before is Strength.IMPLIED:
            return None
        return _doubt(
            DoubtKind.EMPTY, old, "no longer asserts anything", old.assertions[0].at, removed=True
        )

    def _hindered(self, test: Test, assertion: Assertion) -> Doubt:
        is_off = assertion.hindrance is Hindrance.UNREACHABLE
        kind = DoubtKind.SKIPPED if is_off else DoubtKind.WEAKENED
        return _doubt(
            kind, test, _HINDERED[assertion.hindrance], assertion.hindered_at or assertion.at
        )

    def _weakened(self, old: Test, new: Test) -> Doubt | None:
        was = {(each.text, each.hindrance) for each in old.assertions}
        still = {each.text for each in new.assertions if not each.hindrance}
        for each in new.assertions:
            is_new = (each.text, each.hindrance) not in was and each.text not in still
            if is_new and (each.text, Hindrance.NONE) in was and each.strength > Strength.IMPLIED:
                return self._hindered(new, each)
        # A check that only keeps the test going matters if its failure is now just written down.
        least = Strength.NOTHING if {"Log", "Logf"} & (new.words - old.words) else Strength.IMPLIED
        lost = [each for each in _without(old.assertions, new.assertions) if _force(each) > least]
        lost = [each for each in lost if not each.delegated or _HELPER_ASSERTS.search(each.text)]
        gained = _without(new.assertions, old.assertions)
        if vacuous := next((each for each in gained if not each.strength and lost), None):
            return _doubt(
                DoubtKind.WEAKENED, new, "has an assertion that can no longer fail", vacuous.at
            )
        helpers = {each.text.partition("(")[0] for each in old.assertions if each.delegated}
        if any(a.delegated and a.text.partition("(")[0] not in helpers for a in gained):
            return None
        kept = {each.text for each in new.assertions}
        lost = [each for each in lost if not self._is_excused(each, new, kept)]
        return self._replaced(old, new, lost, gained) or self._fewer_cases(old, new)

    def _is_excused(self, lost: Assertion, new: Test, kept: set[str]) -> bool:
        """Whether an assertion went to another test, or went with what it was about."""
        words = words_of(lost.text)
        moved = lost.text in self._gained and lost.text not in kept
        return moved or bool((words - new.words) & self._dropped)

    def _replaced(
        self, old: Test, new: Test, lost: list[Assertion], gained: list[Assertion]
    ) -> Doubt | None:
        spare = [each for each in gained if each.strength > Strength.IMPLIED]
        unanswered = list[Assertion]()
        for was in lost:
            heirs = [each for each in spare if _is_heir(was, each)]
            if worthy := next((each for each in heirs if not _is_weaker(was, each)), None):
                spare.remove(worthy)
            elif not _is_spelt_out(was, heirs) and not _is_implied(was, new):
                unanswered.append(was)
        # What is left may have been replaced by an assertion about something else.
        others = [each for each in spare if not any(_is_heir(was, each) for was in unanswered)]
        best = max((each.strength for each in others), default=Strength.NOTHING)
        unanswered = [was for was in unanswered if best < min(was.strength, Strength.PARTIAL)]
        # One exact assertion about a whole value can stand for several about its parts.
        whole = [words_of(each.text) for each in gained if each.strength is Strength.EXACT]
        unanswered = [a for a in unanswered if not any(_is_within(a, words) for words in whole)]
        if unanswered and spare:
            was = unanswered[0]
            heir = max(spare, key=lambda a: pairing.overlap(words_of(was.text), words_of(a.text)))
            says = f"is weaker: it used to require `{shorten(redact(was.text), 70)}`"
            return _doubt(DoubtKind.WEAKENED, new, says, heir.at)
        if unanswered:
            says = f"loses {count(len(unanswered), 'assertion')}, and gains none in return"
            return _doubt(DoubtKind.WEAKENED, old, says, unanswered[0].at, removed=True)
        return None

    def _fewer_cases(self, old: Test, new: Test) -> Doubt | None:
        if not new.cases or len(new.cases) >= len(old.cases):
            return None
        kept = {text for text, _ in new.cases}
        for text, at in old.cases:
            words = words_of(text)
            excused = (words - new.words) & self._dropped
            moved = words - new.words and words - new.words <= self._arrived
            if text not in kept and not excused and not moved:
                says = f"loses {len(old.cases) - len(new.cases)} of its {len(old.cases)} cases"
                return _doubt(DoubtKind.WEAKENED, old, says, at, removed=True)
        return None


def _is_heir(was: Assertion, now: Assertion) -> bool:
    """Whether the two are about the same value."""
    one, other = words_of(was.subject), words_of(now.subject)
    is_part = one and other and (one <= other or other <= one)
    return bool(is_part) or pairing.overlap(one, other) > _SAME_SUBJECT


def _is_within(was: Assertion, words: frozenset[str]) -> bool:
    expected = words_of(was.text) - words_of(was.subject)
    return bool(expected) and expected | words_of(was.subject) < words


def _is_implied(lost: Assertion, new: Test) -> bool:
    subject = words_of(lost.subject)
    return lost.strength is Strength.PRESENT and any(
        each.strength > lost.strength and subject <= words_of(each.subject)
        for each in new.assertions
    )


def _is_spelt_out(was: Assertion, heirs: Sequence[Assertion]) -> bool:
    """Whether several looser assertions say between them what one exact one said."""
    said = frozenset[str]().union(*(words_of(heir.text) for heir in heirs))
    return len(heirs) > 1 and words_of(was.text) <= said


def _is_weaker(was: Assertion, now: Assertion) -> bool:
    if was.text.endswith((" == null", " == nil", " == None")) and _IS_THERE.search(now.text):
        return False  # It expects the opposite, which is a change of behaviour.
    if now.strength != was.strength:
        return now.strength < was.strength
    if _NUMBER.sub("", was.text) != _NUMBER.sub("", now.text):
        # The same kind of assertion, with much of what it expected left out.
        before, after = (words_of(each.text) - words_of(each.subject) for each in (was, now))
        is_much = len(before) - len(after) >= max(2, len(before) / 3)
        return was.strength >= Strength.PARTIAL and after < before and is_much
    for one, two in zip(_NUMBER.finditer(was.text), _NUMBER.finditer(now.text), strict=False):
        rise = float(two[0].replace("_", "")) - float(one[0].replace("_", ""))
        looser = _HIGHER_IS_LOOSER if rise > 0 else _LOWER_IS_LOOSER
        if rise and looser.search(was.text, 0, one.start()):
            return True
    return False
