"""Check a likely link whose ticket and message name the same function: the diff has to show it.

Agents that share a worktree commit each other's files under their own message.
"""

import re

from gembawalk.domain.evidence.inference.diff_words import DiffWords
from gembawalk.domain.evidence.inference.terms import MAX_TEXT, terms_of

MIN_LINES = 10
"""A smaller change can lie deep inside the function, where its name does not show."""
_FUNCTION = re.compile(
    r"(?<![\w-])(?:[a-z]\w+(?=\(\))|[a-z]+(?:[A-Z][a-z\d]+){2,}\b|[a-z]+(?:_[a-z\d]+){2,}\b)",
    re.ASCII,
)
"""A name before empty brackets, or one of three words. Two words are as often a product's name."""


def promised_functions(title: str, message: str) -> set[str]:
    return {name for name in _FUNCTION.findall(title[:MAX_TEXT]) if name in message}


def is_kept(functions: set[str], diff: DiffWords) -> bool:
    return diff.changed_lines < MIN_LINES or any(terms_of(name) <= diff.terms for name in functions)
