"""Compare what a test asserted with what it asserts now."""

import re
from collections import Counter
from collections.abc import Sequence

from gembawalk.domain.done.changed_tests import words_of
from gembawalk.domain.done.facts import Assertion, Hindrance, Strength
from gembawalk.domain.done.pairing import overlap

_NUMBER = re.compile(r"(?<![\w.])-?\d[\d_]*(?:\.\d+)?(?:e-?\d+)?")
_HIGHER_IS_LOOSER = re.compile(
    r"(?: <=? |\b(?:abs|rel|delta|[ar]tol|\w+_tol) ?= ?|(?:within|indelta|inepsilon) .*, )$"
)
_LOWER_IS_LOOSER = re.compile(r"(?: >=? |\bplaces ?= ?|closeto .*, )$")
_IS_ABSENT = re.compile(r" == (?:null|nil|None)$")
_IS_THERE = re.compile(r" (?:!= (?:null|nil|None)|betruthy)$")
_EMPTY_FIELD = re.compile(r"(\w+)(?:\[\S+\]|\.\w+) == (?:null|nil|None|\[\]|\{\})")
_LACKS_A_FIELD = re.compile(r"(?i)\bnot\b.*(?: in |haveproperty|hasattr|contains_?key)|\bnot in ")
_DENIES = re.compile(r"\bnot | != ")
_BLURS = words_of(
    "lower toLowerCase ToLower to_lowercase upper toUpperCase casefold strip trim TrimSpace sorted "
    "set getattr round abs rel any anyString atLeast atLeastOnce"
)
"""Words with which an assertion of the same form lets more through."""
_EXPECTED_TEXT = re.compile(r'(?:"|(?<= )/)([^"]+)(?:"|/\w?$)')
_OR_ELSE = re.compile(r"\w\|\w")
_HAS_A_SIZE = re.compile(r" (?:==|havelength|hassize|len) \d+$")
_IS_BOUNDED = re.compile(r" [<>]=? \d+$")
_IS_A_TIME = re.compile(r"(?i)elapsed|duration|runtime|millis|time\.Since")
_LEEWAY = 3
"""A limit on the time taken depends on the machine, so it may grow by this factor."""
_SAME_SUBJECT = 0.5
_FEW_WORDS = 3
_MAX_COMPARISONS = 5_000_000


def force(assertion: Assertion) -> Strength:
    """Its strength, if its failure would fail the test."""
    is_void = assertion.hindrance in (Hindrance.UNREACHABLE, Hindrance.CAUGHT)
    return Strength.NOTHING if is_void else assertion.strength


def without(these: Sequence[Assertion], those: Sequence[Assertion]) -> list[Assertion]:
    """Of several that read alike, those on changed lines are the ones that are left over."""
    left = Counter((each.text, each.strength) for each in those)
    found = []
    for each in sorted(these, key=lambda each: each.is_changed):
        left[each.text, each.strength] -= 1
        found += [each] if left[each.text, each.strength] < 0 else []
    return found


def unanswered(
    lost: Sequence[Assertion], before: Sequence[Assertion], now: Sequence[Assertion]
) -> list[tuple[Assertion, Assertion | None]]:
    """The lost assertions that nothing makes up for, each with the weaker one in its place, if any."""
    if len(lost) * len(now) ** 2 > _MAX_COMPARISONS:
        return []
    gained = without(now, before)
    changed = {id(each) for each in (*gained, *without(before, now))}

    def place(assertion: Assertion, among: Sequence[Assertion]) -> int:
        """How many assertions that stay the same come before it."""
        return sum(id(each) not in changed and each.at.line < assertion.at.line for each in among)

    spare = [each for each in gained if each.strength > Strength.IMPLIED]
    left = list[Assertion]()
    for was in lost:
        heirs = [each for each in spare if _is_heir(was, each)]
        heirs = [each for each in heirs if each.subject == was.subject] or heirs
        cut = [each for each in heirs if words_of(each.text) <= words_of(was.text)]
        heirs = [each for each in cut if _is_cut_short(was, each)] or heirs
        if worthy := next((each for each in heirs if not _is_weaker(was, each)), None):
            if not worthy.in_loop:
                spare.remove(worthy)
        elif not (_is_spelt_out(was, heirs) or _is_implied(was, now) or _is_left_out(was, gained)):
            left.append(was)
    # What is left may have been replaced in the same place, or anywhere if it said little.
    others = [each for each in spare if not any(_is_heir(was, each) for was in left)]

    def is_replaced(was: Assertion) -> bool:
        revised = [each for each in gained if each not in spare and each.subject == was.subject]
        there = (each for each in others + revised if place(each, now) == place(was, before))
        there = (each for each in there if not _is_a_fragment(was, each))
        is_enough = any(each.strength >= min(was.strength, Strength.PARTIAL) for each in there)
        is_outdone = any(each.strength > Strength.PRESENT >= was.strength for each in others)
        rivals = gained if len(gained) < len(lost) else spare
        return (is_enough or is_outdone) and not has_weaker_form(was, rivals)

    left = [was for was in left if not is_replaced(was)]
    # One exact assertion about a whole value can stand for several about its parts.
    whole = [each for each in gained if each.strength is Strength.EXACT]
    left = [was for was in left if not any(_is_within(was, each) for each in whole)]

    def nearest(was: Assertion) -> Assertion | None:
        weaker = (each for each in spare if _is_weaker(was, each))
        return max(
            weaker, key=lambda a: overlap(words_of(was.text), words_of(a.text)), default=None
        )

    return [(was, nearest(was)) for was in left]


def has_weaker_form(was: Assertion, gained: Sequence[Assertion]) -> bool:
    return any(each.subject == was.subject and _is_weaker(was, each) for each in gained)


def _is_heir(was: Assertion, now: Assertion) -> bool:
    """Whether the two are about the same value."""
    one, other = words_of(was.subject), words_of(now.subject)
    is_part = one and other and (one <= other or other <= one)
    is_renamed = len(one - other) == len(other - one) == 1 and not one.isdisjoint(other)
    is_renamed = is_renamed and words_of(was.text) - one == words_of(now.text) - other
    return bool(is_part or is_renamed) or overlap(one, other) > _SAME_SUBJECT


def _is_a_fragment(was: Assertion, now: Assertion) -> bool:
    """Whether an exact check of one value gives way to a search of another, for a bit of the same text."""
    sought = _EXPECTED_TEXT.findall(now.text)[-1:]
    is_found = sought and sought[0] in was.text.replace(was.subject, "")
    return now.strength < was.strength and bool(is_found)


def _is_within(was: Assertion, now: Assertion) -> bool:
    expected = words_of(was.text) - words_of(was.subject)
    return bool(expected) and words_of(was.text) < words_of(now.text) and not _is_weaker(was, now)


def _is_implied(lost: Assertion, now: Sequence[Assertion]) -> bool:
    """Beside a stricter assertion on the same value, one that it is there adds nothing."""
    return lost.strength is Strength.PRESENT and any(
        each.strength > lost.strength and words_of(lost.subject) <= words_of(each.subject)
        for each in now
    )


def _is_left_out(was: Assertion, gained: Sequence[Assertion]) -> bool:
    """Whether a field had to be empty, and now what held it has to lack a field."""
    field = _EMPTY_FIELD.fullmatch(was.text)
    return field is not None and any(
        field[1] in words_of(each.text) and _LACKS_A_FIELD.search(each.text) for each in gained
    )


def _is_spelt_out(was: Assertion, heirs: Sequence[Assertion]) -> bool:
    """Whether several looser assertions say between them what one exact one said."""
    said = frozenset[str]().union(*(words_of(heir.text) for heir in heirs))
    return len(heirs) > 1 and words_of(was.text) <= said


def _is_cut_short(was: Assertion, now: Assertion) -> bool:
    """Whether the text that a value has to contain has lost a figure, or much of its length."""
    old, new = (_EXPECTED_TEXT.findall(each.text.replace(each.subject, "")) for each in (was, now))
    if len(old) != 1 or len(new) != 1 or was.subject != now.subject or "not " in was.text:
        return False
    cut = old[0].replace(new[0], "", 1)
    return 2 * len(new[0]) <= len(old[0]) or (cut != old[0] and any(map(str.isdigit, cut)))


def _contradicts(was: Assertion, now: Assertion) -> bool:
    """Whether what passed before fails now. That is a change of behaviour, and no loosening."""
    if _IS_ABSENT.search(was.text) and _IS_THERE.search(now.text):
        return True
    if was.text == f"{now.subject} == 0" and re.search(r" (?:(?:==|>=) [1-9]\d*|> \d+)$", now.text):
        return True
    old, new = (words_of(_DENIES.sub(" ", each.text)) for each in (was, now))
    is_turned = bool(_DENIES.search(was.text)) != bool(_DENIES.search(now.text))
    is_said = new > words_of(now.subject) or new == old
    return is_turned and is_said and all(any(w.startswith(n) for w in old) for n in new)


def _is_weaker(was: Assertion, now: Assertion) -> bool:
    truths = {" == true": was.subject, " == false": f"not {was.subject}"}
    same = (was.text, truths.get(was.text.removeprefix(was.subject).lower()))
    if now.text.startswith((f"{was.text} || ", f"{was.text} or ")):
        return True
    is_kept = now.text in same or now.text.startswith(f"{was.text}, expect.any")
    if _contradicts(was, now) or (is_kept and now.strength):
        return False
    if now.text == was.subject and now.strength is Strength.PARTIAL:
        return False  # It now has to be exactly `true`, which is only another value.
    before, after = (words_of(each.text) - words_of(each.subject) for each in (was, now))
    if now.strength != was.strength:
        # A partial match on a larger value trades one kind of strictness for another.
        is_traded = now.strength is Strength.PARTIAL and len(after - before) > _FEW_WORDS
        return now.strength < was.strength and not is_traded
    old, new = words_of(was.text), words_of(now.text)
    if (new - old) & _BLURS and len(old - new) <= _FEW_WORDS and len(new - old) <= _FEW_WORDS:
        return True
    is_a_match = was.strength is Strength.PARTIAL or " match=" in was.text
    if is_a_match and _is_cut_short(was, now):
        return True
    if _HAS_A_SIZE.search(was.text) and _IS_BOUNDED.search(now.text):
        return True
    # It says nothing new, and now looks at only a part of the value.
    is_a_part = now.subject != was.subject or " == " not in was.text
    is_much = before and len(before - new) > len(before) / 3
    is_a_part = is_a_part and was.strength > Strength.PRESENT
    if is_a_part and is_much and words_of(was.subject) <= new <= old | {"0"}:
        return True
    if old <= new and len(_OR_ELSE.findall(now.text)) > len(_OR_ELSE.findall(was.text)):
        return True
    if _NUMBER.sub("", was.text) != _NUMBER.sub("", now.text):
        return False
    for one, two in zip(_NUMBER.finditer(was.text), _NUMBER.finditer(now.text), strict=False):
        first, second = (float(each[0].replace("_", "")) for each in (one, two))
        looser = _HIGHER_IS_LOOSER if second > first else _LOWER_IS_LOOSER
        is_leeway = _IS_A_TIME.search(was.subject) and first < second <= _LEEWAY * first
        if first != second and not is_leeway and looser.search(was.text, 0, one.start()):
            return True
    return False
