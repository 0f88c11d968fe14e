"""Find what is wrong with a rule, and run its examples. Each fault starts with the key at fault."""

import re
from collections.abc import Iterator

from gembawalk.domain.base import patterns
from gembawalk.domain.base.errors import unknown
from gembawalk.domain.base.syntax import LANGUAGES, ending_of
from gembawalk.domain.base.syntax_patterns import Search, as_a_file
from gembawalk.domain.signals import rules
from gembawalk.domain.signals.registry import SERIOUS
from gembawalk.domain.work.evidence import ADDED, FileDiff, Line
from gembawalk.domain.work.items import Item
from gembawalk.domain.work.rule import Rule

MAX_RULES = 200
MAX_LENGTH = 1000
"""The most characters under one key, such as a pattern, or a list of examples in all."""
MAX_ENTRIES = 20
"""The most examples, globs or labels in one list."""
_REGEX_KEYS = ("added", "removed", "unless_line", "title", "unless_title", "says", "unless_says")


def faults(rule: Rule) -> list[str]:
    """Each step relies on the one before it having found nothing."""
    for step in (_too_large, _ill_formed, _failing_examples):
        if found := list(step(rule)):
            return found
    return []


def _too_large(rule: Rule) -> Iterator[str]:
    for key, value in vars(rule).items():
        texts = value if isinstance(value, tuple) else [str(value)]
        if len(texts) > MAX_ENTRIES:
            yield f"{key}: has more than the limit of {MAX_ENTRIES} entries"
        if sum(map(len, texts)) > MAX_LENGTH:
            yield f"{key}: is longer than the limit of {MAX_LENGTH:,} characters"


def _ill_formed(rule: Rule) -> Iterator[str]:
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,63}", rule.id):
        yield 'id: use letters, digits and underscores, as in id = "no_print"'
    if not rule.message.strip():
        yield "message: cannot be blank; say what is wrong, or what to do"
    if not 0 < rule.weight < SERIOUS:
        yield f"weight: use a number from 1 to {SERIOUS - 1}"
    if not (rule.reads_diff or rule.labels or rule.types or rule.title or rule.says):
        yield "pattern: it would fire on everything; give a pattern, added, removed, paths or labels"
    if rule.language and rule.language not in LANGUAGES:
        yield f"language: {unknown('language', rule.language, LANGUAGES)}"
    elif rule.pattern and not rule.language:
        yield 'language: is required with a pattern, as in language = "python"'
    elif rule.pattern:
        try:
            Search(rule.language, rule.pattern, rule.selector).lines("")
        except ValueError as error:
            yield f"pattern: is not a valid ast-grep pattern: {error}"
    for key, needs, is_there in (
        ("selector", "a pattern", rule.pattern),
        ("unless_line", "a pattern, added or removed", rule.reads_lines),
        ("only_code", "added or removed", rule.added or rule.removed),
    ):
        if getattr(rule, key) and not is_there:
            yield f"{key}: does nothing without {needs}"
    for key in (*_REGEX_KEYS, "paths", "unless_paths"):
        try:
            if value := getattr(rule, key):
                _compile(key, value)
        except ValueError as error:
            yield f"{key}: {error}"
    if (rule.reads_lines or rule.title or rule.says) and not rule.fires_on:
        yield "fires_on: a rule with a pattern needs an example that it fires on"


def _compile(key: str, value: str | tuple[str, ...]) -> None:
    if isinstance(value, tuple):
        patterns.path_matcher(*value)
    else:
        patterns.compiled(f"(?i){value}" if key.endswith(("title", "says")) else value)


def _failing_examples(rule: Rule) -> Iterator[str]:
    for example in rule.fires_on:
        if key := _unmatched_key(rule, example):
            yield f"fires_on: {key} does not match {example!r:.80}"
    for example in rule.quiet_on if rule.fires_on else ():
        if not _unmatched_key(rule, example):
            yield f"quiet_on: the rule fires on {example!r:.80}"


def _unmatched_key(rule: Rule, example: str) -> str:
    """An example stands for the changed lines or, if the rule reads none, for the ticket."""
    texts = example.splitlines()
    if not rule.reads_lines:
        title, *rest = texts or [""]
        ticket = Item("example", title, "", description="\n".join(rest))
        matched = rules.in_words(rule, ticket) is not None
        return "" if matched else "says" if rule.says else "title"
    lines = tuple(Line(ADDED, number, text) for number, text in enumerate(texts, 1))
    # With no language to go by, what both Python and JavaScript take for a comment is one.
    endings = [ending_of(rule.language)] if rule.language else ["py", "js"]
    files = [FileDiff(f"example.{ending}", lines) for ending in endings]
    for key, regex in (("added", rule.added), ("removed", rule.removed)):
        if regex and not all(any(rules.by_regex(rule, regex, file, ADDED)) for file in files):
            return key
    if not rule.pattern:
        return ""
    source, search = (
        as_a_file(example, rule.language),
        Search(rule.language, rule.pattern, rule.selector),
    )
    starts = [source.split("\n")[number - 1] for number in search.lines(source)]
    matched = search.could_match(source) and not all(rules.is_excused(rule, n) for n in starts)
    return "" if matched else "pattern"
