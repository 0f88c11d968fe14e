"""Tell a password drawn from every printable character from code, by what follows what.

Punctuation breaks such a password into parts that are too short for `randomness` to judge. But
code seldom has a letter right after a closing bracket, or a `%` right after a capital.
"""

import re
import string
from collections.abc import Iterator
from functools import lru_cache

from gembawalk.domain.base.secrets.randomness import Span

_KINDS = [string.ascii_lowercase, string.ascii_uppercase, string.digits, "([{<", ")]}>", "\"'`"]
_KINDS += ["._-/", ",:;=", "!#%&*+?@^|~$\\"]
_KIND = {character: number for number, kind in enumerate(_KINDS) for character in kind}
# How much likelier by chance than in code, in bits, a kind (column) is after a kind (row).
_BITS = [
    [-2, 2, 6, 0, 1, 1, 0, 2, 5],
    [-1, 0, 4, 3, 2, 2, 0, 2, 7],
    [3, 3, -2, 1, -2, -1, -2, -1, 2],
    [-1, 2, 2, 0, -1, -2, 0, 6, 2],
    [5, 3, 9, -1, -2, -1, -2, -3, 2],
    [0, 0, 4, 2, -2, 2, 0, -2, 2],
    [-1, 0, 2, 2, 3, 2, 0, 3, 3],
    [1, 2, 2, -2, 4, -3, 0, -2, 1],
    [1, 0, 2, -2, 2, 0, -1, -1, -1],
]
_BITS_FOR_A_REPEAT = -4
_MIN_BITS, _MIN_BITS_AFTER_A_NAME = 12, 5
_MIN_LENGTH = 10
_WORD = r"(?<![!-~])[!-~]{10,64}+(?![!-~])"  # a longer one is a pattern, or minified code
_MARKS = frozenset(string.punctuation) - set("._-/\"'")
_HASH = r"[0-9a-f]{7}"
_NAME = r"(?i)pass(?:word|wd|phrase|\b)|pwd|secret|token|(?:api|_)key|identified by|curl |login "
_MAX_DISTANCE_FROM_NAME = 40


@lru_cache(maxsize=16384)
def _most_scrambled(word: str) -> tuple[int, int]:
    """The bits of the stretch of `word` that is least like code, and where it starts."""
    best, bits, start = (0, 0), 0, 0
    if not _is_mixed(word) or re.search(_HASH, word):
        return best
    for at in range(1, len(word)):
        bits += _BITS[_KIND[word[at - 1]]][_KIND[word[at]]]
        bits += _BITS_FOR_A_REPEAT * (word[at] in word[max(0, at - 8) : at])
        if bits <= 0:
            bits, start = 0, at
        elif at + 1 - start >= _MIN_LENGTH and bits > best[0] and _is_mixed(word[start : at + 1]):
            best = bits, start
    return best


def _is_mixed(text: str) -> bool:
    return len(_MARKS.intersection(text)) >= 2 and text != text.lower() and text != text.upper()


def scrambled_spans(text: str) -> Iterator[Span]:
    """Each runs to the end of its word, since a quote or a comma may be part of the password."""
    for word in re.finditer(_WORD, text):
        bits, start = (0, 0) if word[0].islower() else _most_scrambled(word[0])
        start += word.start()
        if bits >= _MIN_BITS or (
            bits >= _MIN_BITS_AFTER_A_NAME
            and re.search(_NAME, text[max(0, start - _MAX_DISTANCE_FROM_NAME) : start + 1])
        ):
            yield start, word.end()
