"""Find a test that can no longer tell right from wrong. The test alone shows that."""

import re

from msgspec.structs import replace

from gembawalk.domain.done import pairing
from gembawalk.domain.done.changed_tests import words_of
from gembawalk.domain.done.comparing import force, without
from gembawalk.domain.done.facts import Assertion, Hindrance, Place, Strength, Test
from gembawalk.domain.done.switches import title
from gembawalk.domain.work.doubts import Doubt, DoubtKind

_RAISES_IF_WRONG = re.compile(
    r"(?i)_?(?:validat|parse|verify|ensure|decode|unmarshal|from_?(?:iso|str|json)|strptime|raise_for)"
    r"|(?-i:UUID|URL|loads)$"
)
_SAYS_IT_PASSES = frozenset(["passes", "validates", "succeeds", "allows", "allowed", "ok"])
_HINDERED = {
    Hindrance.UNREACHABLE: "no longer reaches its assertions",
    Hindrance.NOT_AWAITED: "no longer waits for its assertion",
    Hindrance.CAUGHT: "now catches its own failure",
    Hindrance.CONDITION: "now asserts only under a condition, and passes otherwise",
}


def doubt_about(
    kind: DoubtKind, test: Test, says: str, at: Place, *, removed: bool = False
) -> Doubt:
    subject = title("test helper" if test.is_helper and not test.is_subtest else "test", test.name)
    return Doubt(kind, f"{subject} {says}.", test.path, at.line, at.quote, removed)


def can_fail(test: Test) -> bool:
    return any(map(force, test.assertions))


def strongest(test: Test) -> Strength:
    return max(map(force, test.assertions), default=Strength.NOTHING)


def empty(test: Test) -> Doubt | None:
    """Find a new test that checks no result."""
    best = strongest(test)
    void = [each for each in test.assertions if not force(each)]
    counts_them = any(each.text.startswith("t.plan(") for each in test.assertions)
    if void and best <= Strength.IMPLIED and not counts_them:
        says = "is new, and its assertion cannot fail" if best else "is new, and cannot fail"
        return doubt_about(DoubtKind.EMPTY, test, says, void[0].hindered_at or void[0].at)
    if best > Strength.IMPLIED or test.excused or (best and not test.discards):
        return None
    can_raise = bool(best) or (not test.discards and _checks_by_raising(test))
    says = "checks only that no error occurs" if can_raise else "asserts nothing"
    return replace(
        doubt_about(DoubtKind.EMPTY, test, f"is new, and {says}", test.at), minor=can_raise
    )


def _checks_by_raising(test: Test) -> bool:
    """Whether it uses a validator or a parser, or is named for something that just has to pass."""
    uses_one = any(map(_RAISES_IF_WRONG.match, test.words - words_of(test.name)))
    return uses_one or not _SAYS_IT_PASSES.isdisjoint(pairing.name_words(test.name))


def emptied(old: Test, new: Test) -> Doubt | None:
    if not can_fail(old) or can_fail(new):
        return None
    if hindered := next((each for each in new.assertions if each.hindered_at), None):
        return _hindered(new, hindered)
    if new.assertions:
        return doubt_about(DoubtKind.EMPTY, new, "can no longer fail", new.assertions[0].at)
    if new.is_helper or strongest(old) is Strength.IMPLIED:
        return None
    at = old.assertions[0].at
    return doubt_about(DoubtKind.EMPTY, old, "no longer asserts anything", at, removed=True)


def discarded(old: Test, new: Test) -> Doubt | None:
    """Find a test that throws away its result, and is left with only the checks of its set-up."""
    is_judged = new.is_subtest or not new.is_helper
    if (
        is_judged
        and new.discards > old.discards
        and strongest(new) <= Strength.IMPLIED < strongest(old)
    ):
        return doubt_about(DoubtKind.EMPTY, new, "now discards what it used to check", new.at)
    return None


def newly_hindered(old: Test, new: Test) -> Doubt | None:
    """Find an assertion that stood free before, and now does so less often."""
    free_before, free_now = ([a for a in test.assertions if not a.hindrance] for test in (old, new))
    no_longer_free = {each.text for each in without(free_before, free_now)}
    was_hindered = {each.text for each in old.assertions if each.hindrance}
    for each in new.assertions:
        is_new = each.hindrance and each.text in no_longer_free - was_hindered
        if is_new and each.strength > Strength.IMPLIED:
            return _hindered(new, each)
    return None


def _hindered(test: Test, assertion: Assertion) -> Doubt:
    is_off = assertion.hindrance is Hindrance.UNREACHABLE
    kind = DoubtKind.SKIPPED if is_off else DoubtKind.WEAKENED
    at = assertion.hindered_at or assertion.at
    has_free = any(not each.hindrance and each.strength for each in test.assertions)
    if has_free and assertion.hindrance is Hindrance.CONDITION:
        says = "now makes one of its assertions only under a condition"
        return replace(doubt_about(kind, test, says, at), minor=True)
    return doubt_about(kind, test, _HINDERED[assertion.hindrance], at)
