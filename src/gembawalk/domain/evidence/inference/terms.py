"""The terms of a text, in a form that lets a ticket be compared with a commit."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Set
from functools import lru_cache
from itertools import chain, groupby

from gembawalk.domain.base.stems import stem
from gembawalk.domain.base.text import listing, shorten

MAX_TEXT = 2000
"""Only this many characters of a text are read."""
MAX_QUOTED_WORDS, MAX_QUOTED_LENGTH = 3, 40

_HAN_AND_HANGUL = "\u3005\u3400-\u9fff\uac00-\ud7a3"
_KANA = "\u3040-\u30ff"
_PAIRED_RUN = re.compile(f"[{_HAN_AND_HANGUL}]{{2,}}")
"""These scripts do not mark where a word ends, so each pair of neighbours is a term."""
_WORD = re.compile(f"[\u30a1-\u30fa\u30fc]+|[^\\W_{_KANA}{_HAN_AND_HANGUL}]+")
"""A run of katakana is a word. Hiragana is left out, because it mostly spells grammar."""
_EAST_ASIAN = re.compile(f"[{_KANA}{_HAN_AND_HANGUL}]")
_CAMEL_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})")
_SIGNATURE = re.compile(r"\n(?:[\w-]+-by:|.{0,3}generated with ).*", re.IGNORECASE)
_REFERENCE = re.compile(r"https?://[!-~]+|#\d+|\b(?=[a-f]*\d)[0-9a-f]{7,64}\b", re.ASCII)
"""Addresses, pull request numbers and hashes say nothing of what the work was."""
_COMMON_WORDS = (
    "about add after all also an and any are as at be been before but by can chore close could do "
    "does done each feat fix fixed for from has have if implement in instead into is it its make "
    "more new no not now of on only or per should so src than that the their them then there these "
    "they this to up update use using via was we were when where which while will with without would"
)
_COMMON = frozenset(map(stem, _COMMON_WORDS.split()))


def terms_of(text: str) -> set[str]:
    """The stems of its words and of the parts of its identifiers and paths."""
    return set(chain.from_iterable(map(_terms_of_piece, _prose(text).split())))


def terms_of_all(texts: Iterable[str]) -> set[str]:
    return set[str]().union(*map(terms_of, texts))


@lru_cache(1 << 15)
def _terms_of_piece(piece: str) -> tuple[str, ...]:
    """A project repeats itself, so most of what stands between two spaces has been seen before."""
    piece = _REFERENCE.sub(" ", piece)
    terms = [term for word in _WORD.findall(piece) for term in _parts(word)]
    terms += [pair for run in _PAIRED_RUN.findall(piece) for pair in _pairs(run)]
    return tuple(terms)


def is_east_asian(term: str) -> bool:
    return _EAST_ASIAN.match(term) is not None


def quoted_words(texts: Iterable[str], scores: Mapping[str, float]) -> str:
    """The best terms as the texts write them, in a phrase such as `the words "a" and "b"`."""
    written: dict[str, str] = {}
    for text in texts:
        if missing := scores.keys() - written.keys():
            written |= _spellings(text, missing)
    # A scrap such as "re" or "ts" tells the operator little, whatever it scored.
    terms = sorted(written, key=lambda t: (len(written[t].encode()) < 3, -scores[t], t))
    words = list(dict.fromkeys(written[term] for term in terms))[:MAX_QUOTED_WORDS]
    quoted = listing([f'"{shorten(word, MAX_QUOTED_LENGTH)}"' for word in words])
    return f"the {'words' if words[1:] else 'word'} {quoted}"


def _spellings(text: str, terms: Set[str]) -> dict[str, str]:
    """How `text` writes each of `terms`. Pieces that stand together are given as the whole."""
    pieces = _prose(text).split()
    text = " ".join(piece for piece in pieces if not terms.isdisjoint(_terms_of_piece(piece)))
    text = _REFERENCE.sub(" ", text)
    found: dict[str, str] = {}
    for word in _WORD.findall(text):
        parts = _parts(word)
        for term, part in parts.items():
            if term in terms and term not in found:
                found[term] = word if parts.keys() <= terms else part
    for run in _PAIRED_RUN.findall(text):
        for wanted, neighbours in groupby(_pairs(run), key=terms.__contains__):
            if wanted:
                pairs = list(neighbours)
                phrase = "".join(pair[0] for pair in pairs) + pairs[-1][1]
                found = dict.fromkeys(pairs, phrase) | found
    return found


def _prose(text: str) -> str:
    return _SIGNATURE.sub("", unicodedata.normalize("NFKC", text[:MAX_TEXT]))


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


@lru_cache(1 << 15)
def _parts(word: str) -> dict[str, str]:
    """The terms in one word, each with the part of the word that it came from."""
    parts = {_term(part): part for part in _CAMEL_BREAK.split(word) if len(part) > 1}
    return {term: part for term, part in parts.items() if term not in _COMMON}


def _term(part: str) -> str:
    """Only letters are stemmed, since `v11` is no form of `v1`."""
    return stem(part.casefold()) if part.isalpha() else part.casefold()
