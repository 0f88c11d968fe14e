"""Find the secrets that are worth holding a gate for. In doubt, a value is no finding."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from gembawalk.domain.base.secrets.assignments import Assignment, assignments
from gembawalk.domain.base.secrets.formats import PRIVATE_KEY, private_keys, vendor_tokens
from gembawalk.domain.base.secrets.randomness import Span, is_mostly_random
from gembawalk.domain.base.secrets.stand_ins import (
    is_stand_in,
    looks_chosen,
    looks_real,
    names_no_credential,
)
from gembawalk.domain.base.text import without_escapes

_MIN_ENCODED_LENGTH = 44  # what is left of a 64-character row of base64 beside an AWS key id
_LIVE_SETTINGS = (
    r"(?i)(?!.*(?:example|sample|template|dist|test|fixture))"
    r"(?:(?:.*/)?\.(?:env[\w.-]*|netrc|npmrc|pypirc)|.*\.(?:env|ini|properties|tfvars))$"
)


class Secret(NamedTuple):
    kind: str
    """In plain words, such as "a GitHub token"."""
    line: int
    """Counted from 1, in the text that was scanned."""
    text: str
    """The secret itself, or the header of a private key."""


def secrets_in_file(path: str, text: str, vendor_matches: Iterable[Secret] = ()) -> list[Secret]:
    """Each secret in a file or a run of its lines, once for each line that it is on, in order.

    `vendor_matches` are another scanner's, in the same text. Those that look real are added.
    """
    text = without_escapes(text)
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    found = _secret_spans(
        text,
        _located(text, line_starts, vendor_matches),
        live_settings=re.match(_LIVE_SETTINGS, path) is not None,
    )
    in_order = sorted((span, kind) for kind, span in found)
    return list(
        dict.fromkeys(
            Secret(kind, bisect_right(line_starts, start), text[start:end])
            for (start, end), kind in in_order
        )
    )


def find_secrets(text: str) -> list[tuple[str, str]]:
    """Each secret in a ticket, or in one line by itself: its kind, and the secret."""
    text = without_escapes(text)
    found: dict[str, str] = {}
    for kind, (start, end) in _secret_spans(text, cut_short=True):
        found.setdefault(text[start:end], kind)
    return [(kind, secret) for secret, kind in found.items()]


def is_credential(each: Assignment, text: str, *, live_settings: bool = False) -> bool:
    """Whether an assigned value is a finding. In `live_settings`, a weak password is one too."""
    value = text[each.start : each.string_end]
    if not (each.literal or live_settings or value.isalpha()) or names_no_credential(each.name):
        return False
    return looks_real(value) or (live_settings and each.certain and looks_chosen(value))


def _secret_spans(
    text: str,
    vendor_matches: Iterable[tuple[str, Span]] = (),
    *,
    live_settings: bool = False,
    cut_short: bool = False,
) -> Iterator[tuple[str, Span]]:
    """Where two ways of looking find the same secret, the first one settles its text.

    That keeps the fingerprints of recorded rotations true. `cut_short` means that the text may end
    before a key's body starts.
    """
    taken = bytearray(len(text))

    def take(start: int, end: int) -> bool:
        free = taken.find(1, start, end) < 0
        if free:
            taken[start:end] = b"\1" * (end - start)
        return free

    for (start, end), rows in private_keys(text):
        unseen = cut_short and re.compile(r"""(?:\\n|[\s"'+,])*+$""").match(text, end)
        if (unseen or _is_real_key(text, rows)) and take(start, rows[-1].end() if rows else end):
            yield PRIVATE_KEY, (start, end)
    for kind, span in vendor_tokens(text):
        if _is_real_token(text, *span) and take(*span):
            yield kind, span
    for each in assignments(text):
        if is_credential(each, text, live_settings=live_settings) and take(each.start, each.end):
            yield each.kind, (each.start, each.end)
    for kind, span in vendor_matches:
        if _is_real_token(text, *span) and take(*span):
            yield kind, span


def _is_real_key(text: str, rows: list[re.Match[str]]) -> bool:
    body = "".join(row[2] or "" for row in rows)
    if not body or text.startswith(("...", "…"), rows[-1].end()):
        return False
    # Chance can put a placeholder's letters somewhere in a long key, so only its start is judged.
    return not is_stand_in(body[:32]) and (body.startswith("MII") or is_mostly_random(body[:400]))


def _is_real_token(text: str, start: int, end: int) -> bool:
    token = text[start:end]
    if text.startswith(("...", "…"), end) or _in_encoded_data(text, start, end):
        return False
    return looks_real(re.sub(r"^\w{2,12}://", "", token))


def _in_encoded_data(text: str, start: int, end: int) -> bool:
    """Whether the match is a chance run of letters in base64, or in a source map's mappings."""
    before = text[max(0, start - _MIN_ENCODED_LENGTH) : start][::-1]
    after = text[end : end + _MIN_ENCODED_LENGTH]
    if not re.search(r"[A-Za-z0-9+,;]", before[:1] + after[:1]):  # a part of a URL, for one
        return False
    for alphabet in (r"[\w+/-]*", r"(?:[A-Za-z0-9+/]{0,9}[,;])*[A-Za-z0-9+/]{0,9}"):
        left, right = (re.match(alphabet, side, re.ASCII) for side in (before, after))
        around = (left[0][::-1] if left else "") + (right[0] if right else "")
        if len(around) >= _MIN_ENCODED_LENGTH and is_mostly_random(re.sub("[,;]", "", around)):
            return True
    return False


def _located(
    text: str, line_starts: list[int], matches: Iterable[Secret]
) -> Iterator[tuple[str, Span]]:
    """Matches in order are each sought from the one before, so a long line is read once."""
    last = 0
    for kind, line, secret in matches:
        line_start = line_starts[line - 1]
        limit = line_starts[line] + len(secret)
        start = text.find(secret, max(last, line_start), limit)
        if start < 0:
            start = text.find(secret, line_start, limit)
        if start >= 0:
            last = start
            yield kind, (start, start + len(secret))
