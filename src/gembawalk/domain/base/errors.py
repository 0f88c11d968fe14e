"""Failures that the user is told about in one line."""

from collections.abc import Iterable


class GembaError(Exception):
    """Something could not be done. The message names the cause and, if there is one, the fix."""


class UsageError(GembaError):
    """A value that the user gave is not one that could ever work."""


class NotFoundError(GembaError):
    """What was named does not exist."""


class ForbiddenError(GembaError):
    """Only the operator may do that."""


class LimitError(GembaError):
    """A limit has been reached, and holds until something else has ended."""


def suggestion(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known word that `word` is most likely a typo for."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(word.lower(), list(known), 1, cutoff)), None)


def unknown(what: str, word: str, known: Iterable[str]) -> str:
    """Word the error for an unknown name, with the nearest known one or else all of them."""
    choices = list(known)
    if close := suggestion(word, choices):
        return f"unknown {what} '{word}'; did you mean '{close}'?"
    return f"unknown {what} '{word}'; use one of: {', '.join(choices)}"


def choice(what: str, word: str, known: Iterable[str]) -> str:
    """Return the `known` name that `word` is, in any letter case, or raise UsageError."""
    choices = list(known)
    if (name := word.strip().lower()) not in choices:
        raise UsageError(unknown(what, word, choices))
    return name


def required(text: str, what: str) -> str:
    if not text.strip():
        raise UsageError(f"{what} cannot be blank")
    return text
