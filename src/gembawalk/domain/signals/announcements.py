"""Whether a title already tells the reader what a doubt would tell them."""

import re

from gembawalk.domain.work.doubts import Doubt, DoubtKind

_REMOVES = re.compile(
    r"(?i)\b(?:remov|delet|drop|retir|prun|eliminat|replac)\w* (.+?)(?= and | with |[,;:(]| [-\u2014] |$)"
)
_ASKS_FOR = {
    DoubtKind.STUB: re.compile(r"(?i)\b(?:stub|scaffold|skeleton|placeholder|failing test)"),
    DoubtKind.SKIPPED: re.compile(
        r"(?i)\b(?:failing|red|skip|disable|quarantine) (?:\S+ ){0,3}tests?\b"
    ),
    DoubtKind.WEAKENED: re.compile(
        r"(?i)\b(?:relax|loosen|tolerate|(?:update|port|migrate|adapt) (?:\S+ ){0,3}tests)\b"
    ),
    DoubtKind.LOOSENED: re.compile(
        r"(?i)\b(?:relax|loosen|exclude|exempt|disable|lower|ignore|skip|short)\b"
    ),
}
_SAYS_NOTHING = frozenset(["test", "code", "from", "with", "file", "that", "this", "when"])


def _words(text: str) -> set[str]:
    words = re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", text)
    return {word.lower().removesuffix("s") for word in words if len(word) > 3} - _SAYS_NOTHING


def is_announced(title: str, doubt: Doubt) -> bool:
    """The title asks for this kind of thing, or for the removal of what the removed line is about."""
    if (asks := _ASKS_FOR.get(doubt.kind)) and asks.search(title):
        return True
    removed = _words(" ".join(_REMOVES.findall(title))) if doubt.removed else set()
    return bool(removed and removed & _words(f"{doubt.path} {doubt.quote}"))
