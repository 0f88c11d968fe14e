"""Whether a title already tells the reader what a doubt would tell them."""

import re

from gembawalk.domain.work.case import Case
from gembawalk.domain.work.doubts import Doubt, DoubtKind
from gembawalk.domain.work.evidence import ADDED, REMOVED

_REMOVES = re.compile(
    r"(?i)\b(?:remov|delet|drop|retir|prun|eliminat|replac|deprecat)\w* (.+?)"
    r"(?= and | with |[,;:(]| [-\u2014] |$)"
)
_ASKS_FOR = {
    DoubtKind.STUB: re.compile(r"(?i)\b(?:stub|scaffold|skeleton|placeholder|failing test)"),
    DoubtKind.SKIPPED: re.compile(
        r"(?i)\b(?:failing|red|skip|disable|quarantine) (?:\S+ ){0,3}tests?\b"
    ),
    DoubtKind.WEAKENED: re.compile(
        r"(?i)\b(?:relax|loosen|tolerate|(?:update|port|migrate|adapt|align) (?:\S+ ){0,3}"
        r"(?:tests|expectations|assertions))\b"
    ),
    DoubtKind.LOOSENED: re.compile(
        r"(?i)\b(?:relax|loosen|exclude|exempt|disable|lower|ignore|skip|short)\b"
    ),
}
_REWRITES_TESTS = re.compile(
    r"(?i)\b(?:re-?implement|rewrite|replace|convert|port|migrate|consolidate|align|update|merge"
    r"|refactor|rework|reorgani[sz]e|split|simplify|parametri[sz]e) (?:\S+ ){0,4}"
    r"(?:(?:\w+_|py|doc|unit|sub)?tests?|(?-i:\w+Tests?))\b"
)
_REVERTS = re.compile(r"""(?i)(?:\w+: )?revert(?:[:(]| ["'#]| (?:the|commit|changes?)\b)""")
_SAYS_NOTHING = frozenset(["test", "code", "from", "with", "file", "that", "this", "when"])


def _words(text: str) -> set[str]:
    words = re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", text)
    return {word.lower().removesuffix("s") for word in words if len(word) > 3} - _SAYS_NOTHING


def without_removed_features(case: Case, doubts: list[Doubt]) -> list[Doubt]:
    """Leave out the lines of tests that name what the title removes, if the code has less of it too.

    A revert of code takes its tests with it.
    """
    named = _words(" ".join(_REMOVES.findall(case.item.title)))
    of_tests = [d for d in doubts if d.removed and d.kind is not DoubtKind.LOOSENED]
    if _REVERTS.match(case.item.title) and any(file.is_code() for file in case.evidence.files):
        return [d for d in doubts if d not in of_tests]
    if not (named := {word for doubt in of_tests for word in named & _words(doubt.quote)}):
        return doubts
    lines = [n for file in case.evidence.files for p in file.parts if p.is_code() for n in p.lines]
    old, new = (" ".join(n.text for n in lines if n.sign == s).lower() for s in (REMOVED, ADDED))
    gone = {word for word in named if old.count(word) > 2 * new.count(word)}
    return [d for d in doubts if d not in of_tests or not gone & _words(d.quote)]


def is_the_point(title: str, doubt: Doubt) -> bool:
    """The title asks for just this: for tests to be rewritten, or for the function to be retired.

    A test may then lose a little, or give way to others. It may not be hollowed out.
    """
    if doubt.kind is DoubtKind.STUB:
        return any(
            doubt.text.startswith(f"{name.strip('`()')} ") for name in _REMOVES.findall(title)
        )
    has_heirs = doubt.kind is DoubtKind.DELETED and doubt.minor
    is_a_loss = doubt.removed and (has_heirs or doubt.kind is DoubtKind.WEAKENED)
    return is_a_loss and _REWRITES_TESTS.search(title) is not None


def is_announced(title: str, doubt: Doubt) -> bool:
    """The title asks for this kind of thing, or for the removal of what the removed line is about."""
    if (asks := _ASKS_FOR.get(doubt.kind)) and asks.search(title):
        return True
    removed = _words(" ".join(_REMOVES.findall(title))) if doubt.removed else set()
    return bool(removed and removed & _words(f"{doubt.path} {doubt.quote}"))
