"""Tell random text from words, names, numbers and paths, whatever syntax it stands in.

Text is scored in bits: what it costs to spell as words and numbers, less what it costs to draw by
chance. Ordinary text scores about zero or less, and a random string gains nearly three bits a
character. A word has no white space, a part of it has only letters and digits, and a piece is one
spoken word or number in a part: parse, HTML, 5.
"""

import re
import string
from collections.abc import Iterator
from functools import lru_cache
from math import log2
from typing import NamedTuple

from gembawalk.domain.base.secrets.letter_pairs import bits_to_spell

Span = tuple[int, int]

MIN_LENGTH = 10
_MIN_RANDOM_BITS = 16
_PLAIN_WORD_BITS = -5
_BITS_TO_START_A_PIECE = 3
_BITS_TO_START_A_NUMBER = 2
_BITS_FOR_CAPITALS = 1.5
_BITS_FOR_A_JOIN = -3
_BITS_FOR_A_PASSWORD_CHARACTER = 6.2
_MAX_ABBREVIATION_BITS = 3
_MAX_ABBREVIATION_LENGTH = 6
_MAX_CACHED_LENGTH = 64

# An escape, a field of a date format and a range in a pattern stand between parts.
_PART = re.compile(
    r"\\(?:u001b\[[0-9;]{0,12}m|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrtbdswDSW])"
    r"|%(?:[23][0-9A-F]|[YmdHMS][TZ]?(?![A-Za-z0-9]))|a-[fz]|A-[FZ]|0-9"
    r"|([A-Za-z0-9]+)"
)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_NUMBER_OR_HEX = re.compile(r"[0-9]+(?:T[0-9]+)?Z?|g?[0-9a-f]+|(?:0x)?[0-9A-F]+|0x[0-9a-f]+")
_VERSION = re.compile(r"v[0-9]{1,2}|v?[0-9]+(?:alpha|beta|rc|dev|post)[0-9]*")
_IN_ORDER = string.digits + string.ascii_lowercase * 2 + string.digits
_LOGIN_IN_URL = re.compile(r"(://[^:/@]{0,80}+):([^/]{1,200})@")
# Up to twelve hex digits are a short commit hash or an id.
_LONG_HEX = re.compile(r"(?<![0-9A-Za-z])(?:0x)?[0-9a-fA-F]{13,}+(?![g-zG-Z])|[0-9a-fA-F]{20,}+")
_GROUPS = re.compile(
    r"(?<![0-9A-Za-z])(?:[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
    r"|\w{4}(?:-\w{4}){3,}|\w{5}(?:-\w{5}){3,}|\w{6}(?:-\w{6}){2,})(?![0-9A-Za-z])",
    re.ASCII,
)
_JOIN = re.compile(r"[-_+/]{1,4}|[.~]")
_RARE_IN_CODE = "!#$%&*?@^~"
_IN_PASSWORDS = re.compile(f"[{_RARE_IN_CODE}+;<>|]")
_BETWEEN_STRINGS = re.compile(r"""["'`][,:=]\\?["'`]|[^!-~]""")


class _Score(NamedTuple):
    in_token: float
    in_password: float
    """Punctuation makes a password's alphabet larger, so each character says less."""
    spoken: bool
    """Whether the part could be a word or an abbreviation."""


class _Part(NamedTuple):
    start: int
    end: int
    bits: float
    spoken: bool
    bits_before: float | None
    """What the characters before it add to the score, or None if no secret runs across them."""


def _work_out_score(part: str) -> _Score:
    padding = len(set(part)) < min(len(part) / 2, 4)  # such as xxxxxxxx
    if padding or (len(part) > 5 and part.lower() in _IN_ORDER) or _VERSION.fullmatch(part):
        return _Score(0, 0, spoken=True)
    pieces = _PIECE.findall(part)
    spelt = float(_BITS_TO_START_A_PIECE * (len(pieces) - 1))
    for piece in pieces:
        if piece.isdigit():
            spelt += _BITS_TO_START_A_NUMBER + log2(10) * len(piece)
        else:
            spelt += bits_to_spell(piece) + _BITS_FOR_CAPITALS * piece.isupper()
    lower, upper = part != part.upper(), part != part.lower()
    in_token = spelt - log2(26 * lower + 26 * upper + 10 * (not part.isalpha())) * len(part)
    in_password = spelt - _BITS_FOR_A_PASSWORD_CHARACTER * len(part)
    if _NUMBER_OR_HEX.fullmatch(part) and not part.isalpha():
        return _Score(0, min(in_password, _MAX_ABBREVIATION_BITS), spoken=False)
    if len(part) <= _MAX_ABBREVIATION_LENGTH and not (lower and upper):
        in_token = min(in_token, _MAX_ABBREVIATION_BITS)
    spoken = len(pieces) == 1 and len(part) > 1 and in_token <= _MAX_ABBREVIATION_BITS
    return _Score(in_token, in_password, spoken)


_cached_score = lru_cache(maxsize=16384)(_work_out_score)


def _score(part: str) -> _Score:
    return _cached_score(part) if len(part) <= _MAX_CACHED_LENGTH else _work_out_score(part)


def _punctuation_bits(between: str) -> float | None:
    if len(between) > 8 or _BETWEEN_STRINGS.search(between):
        return None
    return sum(3 if each in _RARE_IN_CODE else -2 if each in "._-/" else 0 for each in set(between))


def _parts(word: str, *, as_password: bool) -> Iterator[_Part]:
    end = 0
    for found in _PART.finditer(word):
        if found[1]:
            between, score = word[end : found.start()], _score(found[1])
            if as_password:
                bits, before = score.in_password, _punctuation_bits(between)
            else:
                bits, before = (
                    score.in_token,
                    _BITS_FOR_A_JOIN if _JOIN.fullmatch(between) else None,
                )
            end = found.end()
            yield _Part(found.start(), end, bits, score.spoken, before)


def _runs(parts: Iterator[_Part], min_word_length: int) -> Iterator[list[_Part]]:
    """The parts that could be one secret, since no plain word stands between them."""
    run: list[_Part] = []
    for part in parts:
        plain = part.bits <= _PLAIN_WORD_BITS and part.end - part.start >= min_word_length
        if run and (plain or part.bits_before is None):
            yield run
            run = []
        if not plain:
            run.append(part)
    if run:
        yield run


def _random_runs(word: str, min_bits: float, *, as_password: bool) -> Iterator[Span]:
    """Each run with a stretch that scores `min_bits`, without the spoken words at its ends."""
    # A password's parts are short, so chance spells more short words in it.
    for run in _runs(_parts(word, as_password=as_password), 6 if as_password else 4):
        best = running = 0.0
        for part in run:
            running = part.bits + (max(0, running + (part.bits_before or 0)) if running else 0)
            best = max(best, running)
        if best >= min_bits:
            kept = [n for n in run if not n.spoken or (as_password and n.end - n.start < 4)] or run
            start, end = kept[0].start, kept[-1].end
            after = word[end : end + 2]
            if run[-1].end - run[0].start >= MIN_LENGTH:
                yield start, end + len(after) - len(after.lstrip("="))


def _is_random(text: str) -> bool:
    """Long numbers are times and ids, so digits alone must be longer than any of those."""
    bare = text.removeprefix("0x").replace("-", "")
    if bare.strip("0123456789abcdefABCDEF"):
        return _score(bare).in_token >= 1.25 * _MIN_RANDOM_BITS
    return len(set(bare)) >= 5 and (not bare.isdigit() or len(bare) >= 24)


def random_spans(word: str, min_bits: float = _MIN_RANDOM_BITS) -> list[Span]:
    """Where `word`, which holds no white space, looks random. The spans may overlap."""
    if "://" in word:  # the user and the host are no part of the password between them
        word = _LOGIN_IN_URL.sub("\\1\0\\2\0", word)
    spans = [found.span() for found in _LONG_HEX.finditer(word) if _is_random(found[0])]
    if "-" in word:
        spans += [found.span() for found in _GROUPS.finditer(word) if _is_random(found[0])]
    in_token = in_password = 0.0
    for part in filter(None, _PART.findall(word)):
        score = _score(part)
        in_token += max(score.in_token, 0)
        in_password += max(score.in_password, 0)
    # Nearly every word stops at these two tests, which keeps redaction quick.
    if in_token >= min_bits:
        spans += _random_runs(word, min_bits, as_password=False)
    if in_password >= min_bits / 2 and _could_be_a_password(word):
        spans += [
            (start, end)
            for start, end in _random_runs(word, min_bits, as_password=True)
            if _could_be_a_password(word[start:end])
        ]
    return spans


def _could_be_a_password(text: str) -> bool:
    return text != text.lower() and text != text.upper() and bool(_IN_PASSWORDS.search(text))


def merged(spans: list[Span]) -> list[Span]:
    """The spans in order, with those that touch or overlap made one."""
    whole: list[Span] = []
    for start, end in sorted(spans):
        if whole and start <= whole[-1][1]:
            whole[-1] = whole[-1][0], max(whole[-1][1], end)
        else:
            whole.append((start, end))
    return whole


def _is_jumbled(value: str) -> bool:
    """Whether `value` changes between capitals, small letters and numbers as no name does."""
    pieces = _PIECE.findall(value)
    kinds = [sum(map(kind, pieces)) for kind in (str.isupper, str.islower, str.isdigit)]
    return value.isalnum() and min(kinds) >= 2 and len(value) <= 4 * len(pieces)


def is_mostly_random(value: str) -> bool:
    """For a value that its place already marks as a credential, so less randomness will do."""
    spans = merged(random_spans(value, 0.75 * _MIN_RANDOM_BITS))
    covered = sum(end - start for start, end in spans)
    return covered >= min(max(len(value) / 2, MIN_LENGTH), 2 * MIN_LENGTH) or _is_jumbled(value)
