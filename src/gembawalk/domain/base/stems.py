"""Reduce an English word to what its forms have in common."""

import re
from functools import lru_cache

_SUFFIX = re.compile(r"(?<=...)(?:(?<=iz)ations?|ings?|ed|es|(?<![su])s|e|ly)$")
_BRITISH = re.compile(r"(?<=...)is(?=ation|ing$|e[ds]?$)")
_UNSTEMMED = {"fixed", "guided", "structured", "documented", "duplicated", "batching", "missing"}
_UNSTEMMED |= {"typing", "embedded"}
"""Forms that mean something else than their stem: a fixed header is no fix."""


@lru_cache(4096)
def stem(word: str) -> str:
    """Stem crudely: the result only has to be the same for all the forms of one word."""
    if word in _UNSTEMMED:
        return word
    short = _SUFFIX.sub("", _BRITISH.sub("iz", word))
    if short == "not" != word:
        return "note"
    if len(short) > 3 and short[-1] == short[-2]:
        return short[:-1]
    return short[:-1] + "i" if short.endswith("y") else short
