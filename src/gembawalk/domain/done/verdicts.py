"""Judge what an item's commits do to its tests, taken together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import count, shorten
from gembawalk.domain.done import pairing
from gembawalk.domain.done.changed_tests import COMPOUND, NAMED_AS_A_CHECK, phrases_of, words_of
from gembawalk.domain.done.comparing import force, has_weaker_form, unanswered, without
from gembawalk.domain.done.empty_tests import (
    can_fail,
    discarded,
    doubt_about,
    emptied,
    empty,
    newly_hindered,
    strongest,
)
from gembawalk.domain.done.facts import Assertion, Facts, Strength, Test
from gembawalk.domain.work.doubts import Doubt, DoubtKind

_KEEPS = re.compile(r"(?:\w+ )?\w+ = ")
"""A helper whose result is kept has left the checking to the test."""
_CARRIED_OVER = 0.8
_FEW_TESTS = 2
_REWORDED = 0.4
_ENOUGH_WORDS = 8
_AKIN, _MUCH_OF = 0.25, 0.45
_MAX_COMPARED = 500
_FEW_LETTERS = 3


def _is_hollow(was: Assertion, now: Assertion) -> bool:
    """Whether the same value is now hardly checked at all, which no rework calls for."""
    return was.subject == now.subject and now.strength <= Strength.EITHER < was.strength


def _own_words(test: Test) -> frozenset[str]:
    """Those that neither its name nor the file's unchanged tests have."""
    return test.words - test.common - words_of(test.name)


def _checked_words(test: Test) -> frozenset[str]:
    return words_of(" ".join(each.text for each in test.assertions))


def _checks_more(old: Test, new: Test) -> bool:
    """A test that ends up with more real assertions was rewritten, and not cut down to pass."""
    before, after = (sum(force(a) > Strength.PRESENT for a in t.assertions) for t in (old, new))
    return after > before


class Judge:
    def __init__(self, commits: Sequence[Facts]) -> None:
        self._pairs, self._gone, self._new = pairing.pair(*pairing.net(commits))
        self._subtests = [test for test in self._new if test.is_subtest]
        self._new = [test for test in self._new if not test.is_subtest]
        self._edited_subtests = [(old, new) for old, new in self._pairs if new.is_subtest]
        self._pairs = [(old, new) for old, new in self._pairs if not new.is_subtest]
        is_off = (s for facts in commits for s in facts.switches_after if not s.is_a_condition)
        self._off = {(s.doubt.path, s.owner) for s in is_off}
        was_off = (s for facts in commits for s in facts.switches_before if not s.excused)
        self._was_off = {(s.doubt.path, s.owner) for s in was_off if not s.doubt.minor}
        self._rephrased = set[str]().union(*(facts.rephrased for facts in commits))
        self._arrived = set[str]().union(*(facts.arrived for facts in commits))
        self._vanished = set[str]().union(*(facts.vanished for facts in commits)) - self._arrived
        self._retired = set[str]().union(*(facts.retired for facts in commits)) - self._arrived
        self._dropped = set[str]().union(*(facts.dropped for facts in commits))
        self._written = set[str]().union(*(facts.written for facts in commits))
        self._changes_code = any(facts.changes_code for facts in commits)
        self._still_declared = set[str]().union(*(facts.declared for facts in commits))
        self._words_of_retired_tests = defaultdict[str, set[str]](set)
        for test in self._gone:
            if test.words & self._retired:
                self._words_of_retired_tests[test.path] |= test.words
        self._uncalled = self._dropped - self._still_declared
        self._inputs = {text for facts in commits for test in facts.after for text in test.inputs}
        self._has_new_benchmarks = any(test.name.startswith("Benchmark") for test in self._new)
        edited = [old for old, new in self._pairs if old.words - new.words]
        self._is_sweeping = sum(not test.is_helper for test in edited) >= pairing.MANY_TESTS
        renamed = [new for old, new in self._pairs if old.name != new.name]
        heirs = [test for test in (*self._new, *renamed) if not test.is_helper]
        self._filled = {(test.file_name, test.follows) for test in heirs}
        self._inherited = {(test.file_name, a.text) for test in heirs for a in test.assertions}
        self._common = frozenset[str]().union(*(old.common for old, _ in self._pairs))
        self._growth = Counter(test.path for test in self._new if not test.is_helper)
        self._growth.subtract(test.path for test in self._gone if not test.is_helper)
        self._gained_by = defaultdict[str, list[Test]](list)
        gains = [(test, list(test.assertions)) for test in self._new]
        gains += [(new, without(new.assertions, old.assertions)) for old, new in self._pairs]
        for test, gained in gains:
            for each in filter(force, gained):
                self._gained_by[each.text].append(test)
                if each.strength is Strength.EXACT and '("' in each.subject:
                    self._gained_by[each.subject].append(test)
        self._longer_tables = {test.path for test in self._new if test.cases}
        self._longer_tables |= {n.path for o, n in self._pairs if len(n.cases) > len(o.cases)}
        self._in_tables = frozenset[str]().union(*(test.words for test, _ in gains if test.cases))

    def doubts(self) -> Iterator[Doubt]:
        stay = {old.name for old, _ in self._pairs}
        for test in self._gone:
            # A subtest counts for its own sake only if the test around it stays.
            is_judged = not test.is_helper or (
                test.is_subtest and test.name.partition("/")[0] in stay
            )
            if is_judged and not self._is_accounted_for(test):
                yield self._lost(test)
        for old, new in self._pairs:
            doubt = emptied(old, new) or newly_hindered(old, new) or self._handed_over(old, new)
            doubt = doubt or self._weakened(old, new) or self._fewer_cases(old, new)
            if doubt := doubt or discarded(old, new):
                yield doubt
        for old, new in self._edited_subtests:
            if doubt := discarded(old, new):
                yield doubt
        for test in self._new + self._subtests:
            is_judged = test.is_subtest or not test.is_helper
            is_off = (test.path, test.name) in self._off
            if is_judged and not is_off and (doubt := empty(test)):
                is_in_a_skipped_suite = (test.path, test.suite) in self._off
                doubt = replace(doubt, minor=doubt.minor or is_in_a_skipped_suite)
                yield doubt

    def _lost(self, test: Test) -> Doubt:
        if test.still_there:
            return doubt_about(DoubtKind.SKIPPED, test, test.still_there, test.at, removed=True)
        growth = self._growth[test.path]
        is_in_place = (
            test.file_name,
            test.follows,
        ) in self._filled and growth > -pairing.MANY_TESTS
        lives_on = all((test.file_name, each.text) in self._inherited for each in test.assertions)
        has_heir = growth >= 0 or is_in_place or lives_on or test.path in self._longer_tables
        may_have_moved = growth >= -_FEW_TESTS and self._growth.total() >= 0
        if has_heir:
            rest = "what is new in its file looks different"
        elif may_have_moved:
            rest = "the new tests in other files look different"
        else:
            rest = "no test in this change takes its place"
        doubt = doubt_about(
            DoubtKind.DELETED, test, f"is deleted, and {rest}", test.at, removed=True
        )
        return replace(doubt, minor=has_heir or may_have_moved)

    def _changes_with_code(self, words: frozenset[str]) -> bool:
        return any(len(word) > _FEW_LETTERS for word in words & self._dropped)

    def _is_accounted_for(self, test: Test) -> bool:
        """Whether a test that is gone went with its feature, lives on in others, or was no test."""
        if test.is_redundant or not can_fail(test) or test.words & self._retired:
            return True
        if self._was_off & {(test.path, test.name), (test.path, test.suite)}:
            return True
        if test.still_there:
            return False
        return self._went_with_feature(test) or self._lives_on(test) or self._is_rewritten(test)

    def _is_rewritten(self, test: Test) -> bool:
        """Whether a new test is named for the same thing, and much of what was its own is written anew.

        One that had no word of its own has to go among other edits to tests, or with no change of code.
        """
        if own := _own_words(test):
            is_carried = len(own & self._arrived) >= _MUCH_OF * len(own)
        else:
            is_carried = self._is_sweeping or not self._changes_code
        checked = _checked_words(test)

        def takes_over(heir: Test) -> bool:
            is_as_firm = strongest(heir) >= min(strongest(test), Strength.PARTIAL)
            is_akin = pairing.name_likeness(test, heir) >= _AKIN
            return is_as_firm and is_akin and len(checked & heir.words) > _AKIN * len(checked)

        heirs = (each for each in self._new[:_MAX_COMPARED] if not each.is_helper)
        return is_carried and any(map(takes_over, heirs))

    def _went_with_feature(self, test: Test) -> bool:
        own = _own_words(test)
        checked = _checked_words(test)
        is_touched = any(map(COMPOUND.search, test.words & self._dropped))
        if test.common:
            # A plain word may go from the code by chance, so it has to be one that the test checked.
            if self._is_gone_from_code(frozenset(filter(COMPOUND.search, own)) | (own & checked)):
                return True
        elif shared := self._words_of_retired_tests.get(test.path):
            # The whole file goes. Only a test of something else, which is still there, is a loss.
            return is_touched or not (test.words - shared) & self._still_declared
        if self._changes_with_code(test.inputs):
            return True
        if self._is_sweeping and (is_touched or self._changes_with_code(own)):
            return True
        # One or two tests often go because the code no longer has what they are named after.
        named = pairing.name_words(test.name) - test.common
        if (test.file_name, test.follows) in self._filled:
            quoted = (text for each in test.assertions for text in each.text.split('"')[1::2])
            named |= words_of(" ".join(quoted))
        return self._growth[test.path] >= -_FEW_TESTS and self._changes_with_code(named)

    def _lives_on(self, test: Test) -> bool:
        """Whether other tests or rows of a table now have what only this test had."""
        own = _own_words(test)
        checks = [each for each in test.assertions if each.strength > Strength.IMPLIED]
        if not checks and self._has_new_benchmarks:
            return True
        is_merged = checks and all(each.text in self._gained_by for each in checks)
        has_inputs = 2 * len(test.inputs & self._inputs) >= len(test.inputs)
        is_spread = has_inputs and (is_merged or len(own) >= _ENOUGH_WORDS)
        now = self._arrived if is_spread else self._in_tables
        return bool(now) and len(own & now) >= _CARRIED_OVER * max(1, len(own))

    def _is_gone_from_code(self, words: frozenset[str]) -> bool:
        """Whether the change takes one of the words out of the code, and it is no common word."""
        return bool(words & self._vanished) or any(map(COMPOUND.search, words & self._uncalled))

    def _handed_over(self, old: Test, new: Test) -> Doubt | None:
        """Find a test that gives up a real assertion for a call that may check nothing."""
        lost = (a for a in without(old.assertions, new.assertions) if not a.is_assumed)
        gained = without(new.assertions, old.assertions)
        is_a_guess = gained and all(each.is_assumed for each in gained)
        if self._is_sweeping or not is_a_guess or all(force(a) <= Strength.IMPLIED for a in lost):
            return None
        says = "gives up an assertion for a call that may check nothing"
        return replace(doubt_about(DoubtKind.WEAKENED, new, says, gained[0].at), minor=True)

    def _weakened(self, old: Test, new: Test) -> Doubt | None:
        # A check that only keeps the test going matters if its failure is now just written down.
        least = Strength.NOTHING if {"Log", "Logf"} & (new.words - old.words) else Strength.IMPLIED
        lost = [each for each in without(old.assertions, new.assertions) if force(each) > least]
        lost = [each for each in lost if not each.delegated or NAMED_AS_A_CHECK.match(each.text)]
        gained = without(new.assertions, old.assertions)
        if vacuous := next((each for each in gained if lost and not each.strength), None):
            return doubt_about(
                DoubtKind.WEAKENED, new, "has an assertion that cannot fail", vacuous.at
            )
        helpers = {each.text.partition("(")[0] for each in old.assertions if each.delegated}
        calls = (each for each in gained if each.delegated and not _KEEPS.match(each.at.quote))
        if any(each.text.partition("(")[0] not in helpers for each in calls):
            return None
        moved = self._moved(old, new, lost) if least else []
        stayed = [each for each in lost if each not in moved or has_weaker_form(each, gained)]
        left = unanswered(stayed, old.assertions, new.assertions)
        left = [(was, now) for was, now in left if not self._went_with_code(was.text, new, now)]
        if self._is_reworked(old, new):
            left = [(was, now) for was, now in left if now and _is_hollow(was, now)]
        elif _checks_more(old, new):
            left = [(was, now) for was, now in left if now]
        return self._of_unanswered(old, new, left) if left else None

    def _of_unanswered(
        self, old: Test, new: Test, left: Sequence[tuple[Assertion, Assertion | None]]
    ) -> Doubt:
        """When code changes, what its tests can require changes too. That seldom makes them hollow."""
        if weaker := [(was, now) for was, now in left if now]:
            was, now = max(weaker, key=lambda both: _is_hollow(*both))
            says = f"is weaker: it used to require `{shorten(redact(was.text), 70)}`"
            is_plain = _is_hollow(was, now) or (
                was.subject == now.subject and not self._changes_code
            )
            is_plain = is_plain and not self._changes_with_code(words_of(was.text))
            return replace(doubt_about(DoubtKind.WEAKENED, new, says, now.at), minor=not is_plain)
        says = f"loses {count(len(left), 'assertion')}"
        doubt = doubt_about(DoubtKind.WEAKENED, old, says, left[0][0].at, removed=True)
        is_slight = all(was.strength <= Strength.PRESENT for was, _ in left)
        return replace(doubt, minor=self._changes_code or is_slight or old.is_helper)

    def _is_reworked(self, old: Test, new: Test) -> bool:
        """Whether the test changes for a reason that shows: with many others, or with its code."""
        lost_a_name = any(map(COMPOUND.search, (old.words - new.words) & self._dropped))
        sides = without(old.assertions, new.assertions), without(new.assertions, old.assertions)
        was, now = ({a.subject for a in side if a.strength is Strength.EXACT} for side in sides)
        is_reworded = old.name != new.name and pairing.name_likeness(old, new) >= _REWORDED
        follows_code = bool(self._dropped and (is_reworded or was & now))
        return self._is_sweeping or lost_a_name or follows_code or self._gets_a_table(old, new)

    def _gets_a_table(self, old: Test, new: Test) -> bool:
        """Whether what a test asserted is now in a table of cases."""
        if "parametrize" not in new.words - old.words and (old.cases or not new.cases):
            return False
        checked = _checked_words(old) & old.words
        kept = checked & new.words | checked & self._arrived
        return len(kept) >= _CARRIED_OVER * len(checked)

    def _moved(self, old: Test, new: Test, lost: list[Assertion]) -> list[Assertion]:
        """Tests often assert the same, so one assertion alone has moved only if it went nearby."""
        others = {
            each.text: [
                t
                for key in (each.text, each.subject)
                for t in self._gained_by.get(key, ())
                if t is not new
            ]
            for each in lost
        }
        several = sum(map(bool, others.values())) > 1

        def takes_over(test: Test) -> bool:
            is_next = (test.path, test.follows) == (new.path, new.follows)
            is_alike = not old.inputs or not old.inputs.isdisjoint(test.inputs)
            return several or test.is_helper or old.is_helper or (is_next and is_alike)

        def has_moved(each: Assertion) -> bool:
            """One on a line that stays as it was is now in the second half of a test that was split."""
            heirs = others[each.text]
            return any(map(takes_over, heirs)) or bool(heirs and not each.is_changed)

        return list(filter(has_moved, lost))

    def _went_with_code(self, text: str, new: Test, weaker: Assertion | None = None) -> bool:
        """Whether what the text was about is gone. If a weaker form stays, it has to be a name."""
        words = words_of(text) - new.words
        if re.search(r"\bnot\b", text) and any(map(COMPOUND.search, words & self._written)):
            return True  # It required the absence of something that the code now has.
        is_firm = not weaker or weaker.strength >= Strength.PARTIAL
        expected = phrases_of(text)
        if is_firm and len(expected & self._rephrased) > len(expected) / 3:
            return True  # The text that it expected was itself rewritten.
        if weaker:
            return bool(words & self._retired)
        return self._is_gone_from_code(words) or self._changes_with_code(words - self._common)

    def _fewer_cases(self, old: Test, new: Test) -> Doubt | None:
        """A row that gives way to another in the same place was only edited."""
        if not new.cases or self._is_reworked(old, new) or _checks_more(old, new):
            return None
        before, after = ([text for text, _ in test.cases] for test in (old, new))
        edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        spans = [range(a + d - c, b) for how, a, b, c, d in edits if how != "equal"]
        for text, at in (old.cases[number] for span in spans for number in span):
            own = words_of(text) - new.words
            is_moved = text in after or (own or words_of(text)) <= self._arrived
            if not is_moved and not self._went_with_code(text, new):
                doubt = doubt_about(DoubtKind.WEAKENED, old, "loses a case", at, removed=True)
                return replace(doubt, minor=self._changes_code)
        return None
