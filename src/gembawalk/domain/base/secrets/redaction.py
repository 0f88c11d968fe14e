"""Blank secrets out of text. In doubt, a value is blanked."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from typing import Any

from gembawalk.domain.base.secrets.assignments import assignments
from gembawalk.domain.base.secrets.findings import is_credential
from gembawalk.domain.base.secrets.formats import lone_key_rows, private_keys, vendor_tokens
from gembawalk.domain.base.secrets.punctuation import scrambled_spans
from gembawalk.domain.base.secrets.randomness import MIN_LENGTH, Span, merged, random_spans
from gembawalk.domain.base.text import without_escapes

REDACTED = "[redacted]"
ID_FIELDS = frozenset(
    {"id", "item", "parents", "blockers", "auth_work", "seat", "violation", "tool_use_id"}
    | {"sha", "revisions", "diff", "rotated", "inputs", "cursor", "place"}
    | {"path", "old_path", "old_blob", "new_blob"}
)
"""Fields that hold an id or a fingerprint, which is random by design and useless once blanked."""

_MAX_PASSES = 4
_MAX_CACHED_LENGTH = 300
_FINGERPRINT = r"[0-9a-f]{20}"
# What a workspace may know: an id such as shop-x7k2.1, or else a hash within a longer name.
_NAMES = (r"[A-Za-z0-9]++(?:[-_]++[A-Za-z0-9]++)*+(?:\.[0-9]++(?![A-Za-z]))*+", r"[A-Za-z0-9]++")


def redact(text: str, keep: Container[str] = ()) -> str:
    """`text` without credentials or anything that looks random, on as many lines as before.

    `keep` holds the commit hashes and ids to leave alone. Only words that would be blanked are
    looked up in it.
    """
    if len(text) <= _MAX_CACHED_LENGTH and _has_nothing_to_blank(text):
        return text
    return _redacted(text, keep)


@lru_cache(maxsize=8192)
def _has_nothing_to_blank(text: str) -> bool:
    """The same titles and names are stored again and again, as a walk is saved."""
    return _redacted(text, ()) == text


def _redacted(text: str, keep: Container[str]) -> str:
    text = without_escapes(text).replace("\x1b", "")
    judged: dict[str, list[Span]] = {}
    # Blanking changes what stands next to a word, which may change how that word is judged.
    for _ in range(_MAX_PASSES):
        spans = [each for each in _credentials(text) if text[each[0] : each[1]] not in keep]
        blanked = _blank(text, [*spans, *_random_spans(text, keep, judged)])
        # This comes second, since it cannot tell where a secret ends and takes its quotes too.
        blanked = _blank(blanked, [*scrambled_spans(blanked)])
        if blanked == text:
            break
        text = blanked
    return text


def redact_all(value: Any, keep: Container[str] = (), *, fingerprints: bool = False) -> Any:
    """Redact every string in a nest of lists and dicts. `ID_FIELDS` lose only plain credentials.

    With `fingerprints`, a string that has the form of a `digest` stays, whatever its field.
    """

    def visit(each: Any, is_id: bool) -> Any:
        if isinstance(each, dict):
            return {key: visit(inner, key in ID_FIELDS) for key, inner in each.items()}
        if isinstance(each, list | tuple):
            return [visit(inner, is_id) for inner in each]
        if not isinstance(each, str) or (fingerprints and re.fullmatch(_FINGERPRINT, each)):
            return each
        return _redacted_id(each) if is_id and len(each.split()) == 1 else redact(each, keep)

    return visit(value, False)


@lru_cache(maxsize=8192)
def _redacted_id(text: str) -> str:
    return hide_credentials(text)


def hide_credentials(text: str, found: Iterable[str] = ()) -> str:
    """For the operator's own screen, where hashes and other random data are there to be read.

    `found` are secrets that a scan of the whole file turned up, which are hidden too.
    """
    text = without_escapes(text)
    spans = [each.span() for secret in found for each in re.finditer(re.escape(secret), text)]
    return _blank(text, [*spans, *_credentials(text)])


def _credentials(text: str) -> Iterator[Span]:
    for (start, end), rows in private_keys(text):
        for row in rows:
            row_start = row.start(row.lastindex or 0)
            if "\n" in text[end:row_start]:
                yield start, end
                start = row_start
            end = row.end()
        yield start, end
    yield from lone_key_rows(text)
    for _, span in vendor_tokens(text):
        yield span
    for each in assignments(text):
        if (each.certain and each.literal) or is_credential(each, text):
            yield each.start, each.string_end


def _long_words(text: str) -> set[str]:
    return {word for word in set(text.split()) if len(word) >= MIN_LENGTH}


def _random_spans(text: str, keep: Container[str], judged: dict[str, list[Span]]) -> Iterator[Span]:
    """Each different word is judged once, however often it comes, and is added to `judged`."""
    words = _long_words(text)
    judged.update({word: _unkept_spans(word, keep) for word in words - judged.keys()})
    if any(map(judged.get, words)):
        for found in re.finditer(rf"(?<!\S)\S{{{MIN_LENGTH},}}", text):
            for start, end in judged.get(found[0], ()):
                yield found.start() + start, found.start() + end


def _unkept_spans(word: str, keep: Container[str]) -> list[Span]:
    if not (spans := random_spans(word)):
        return spans
    rest = word
    for pattern in _NAMES:
        rest = re.sub(
            pattern, lambda name: "\0" * len(name[0]) if name[0] in keep else name[0], rest
        )
    return spans if rest == word else random_spans(rest)


def _blank(text: str, spans: list[Span]) -> str:
    pieces, done = [], 0
    for start, end in merged(spans):
        pieces += [text[done:start], REDACTED]
        done = end
    return "".join([*pieces, text[done:]])
