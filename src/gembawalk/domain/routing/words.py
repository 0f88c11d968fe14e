"""Read a task's text as a title: its tags, its words, and whether it orders or reports."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from gembawalk.domain.base.stems import stem

_MAX_CHARACTERS = 600
_MAX_WORDS = 48

_TAG = re.compile(
    r"\W*?(?:\[([^\]\n]{1,30})\]|([\w#/. -]{1,28}?(?:\([^)\n]{0,30}\))?)!?(?::| [-\u2013\u2014])\s)"
)
_TOKEN = re.compile(
    r"[nN]\+1|[oO]\([nN][^)\s]{0,6}\)|[^\W_]+(?:(?:[_.']|::)[^\W_]+)*(?:\(\))?|[,;:(\n?%\u2014]| - "
)
_MEASURE = re.compile(r"[\d.]+(ms|s|[kmg]i?b|x|k|fps)?")
_CAMEL = re.compile(r"[a-z][A-Z][a-z]|_|::|\(\)")
_PROSE_FILES = ("md", "mdx", "rst", "adoc")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


BREAKS = _set(", ; : ( ? \u2014 - .")
_CLAUSE_ENDS = BREAKS | _set(
    "for in on to with from of at by into via when after before during across under over so "
    "that which if while because instead without using as about between per where how why what"
)
FILLERS = _CLAUSE_ENDS | _set("a an the and or it its this these is are be all our my")
_POLITE = _set(
    "please can could would you we i let let's lets us need want to help me should must now the a an"
)
_NEGATIONS = _set("not never no cannot nothing unable")
_WISHES = _set("should must need needs could shall")
_ONLY_VERBS = _set(
    "add fix implement create make remove ensure verify improve reduce avoid prevent"
)
_FINITE = _set(
    "is are was were has have does do did can will gets goes keeps stays remains becomes seems "
    "appears returns fails crashes throws raises panics hangs freezes breaks ignores drops loses "
    "shows displays renders causes produces leaves skips misses omits uses reads writes sends "
    "emits accepts rejects allows lets treats assumes overwrites deletes removes creates adds "
    "opens closes exits stops starts runs takes makes gives says prints reports fires triggers "
    "resets reverts disappears overlaps overflows jumps flickers swallows hides strips truncates "
    "corrupts leaks exposes bypasses blocks prevents points expects requires loads calls holds "
    "counts matches parses picks sets saves stores clears kills retries loops spins waits scans "
    "fetches rebuilds allocates copies duplicates contains lacks mentions claims describes "
    "refers lists marks passes falls turns comes looks works grows exceeds discards mutates "
    "inserts generates resolves applies includes excludes redirects refuses forgets cuts eats "
    "derives computes confuses mixes swaps collapses clobbers mangles hardcodes relies depends "
    "disagrees differs lags dies occurs happens persists repeats reuses reloads "
    "restarts replaces receives responds serves spawns stalls sticks succeeds tries walks yields "
    "violates interprets introduces invokes ends begins continues attempts behaves broke"
)
"""Verbs in the forms that make a title a report, as in "Export drops the last row"."""
_FOREIGN = _set(
    "el la los las del al una para por con que em ao na uma le les des du une pour dans avec sur "
    "der das und nicht mit beim nach ein eine il di della het een niet voor"
)
"""The commonest small words of other languages in Latin letters, which borrow "bug" and "fix"."""

Mood = Literal["order", "report", "wish", "name"]


class Word(NamedTuple):
    text: str
    stem: str


class Title(NamedTuple):
    tags: list[Word]
    """The words of prefixes such as `[Bug]` and `docs(api):`."""
    words: list[Word]
    clause: int
    """How many words come before the first preposition or stop. The last of them is the topic."""
    mood: Mood
    negated: bool


def words_of(text: str) -> list[Word]:
    text = text[:_MAX_CHARACTERS].replace("\u2019", "'")
    tokens = _TOKEN.findall(text)[:_MAX_WORDS]
    return [Word(token.strip(), stem(part)) for token in tokens for part in _parts(token)]


def _parts(token: str) -> list[str]:
    """Names from code say little by their spelling, so only their kind is kept."""
    word = token.lower().strip() or "."
    if word.endswith("n't") or word == "cannot":
        return ["can" if word[0] == "c" else "does", "not"]
    if measure := _MEASURE.fullmatch(word):
        if len(word) == 3 and word[0] in "45" and word.isdigit():
            return ["<status>"]
        return [word] if word == "." else ["<number>", *filter(None, measure.groups())]
    if token.endswith(("Error", "Exception")) and token not in ("Error", "Exception"):
        return ["exception"]
    if word.startswith("o("):
        return ["quadratic"]
    name, dot, extension = word.rpartition(".")
    if dot and extension in _PROSE_FILES:
        return ["readme", "<prose>"] if name.endswith("readme") else ["<prose>"]
    if word in ("typescript", "javascript", "jsdoc", "tsdoc", "typedoc"):
        return [word]
    return ["<code>"] if dot or _CAMEL.search(token) else [word.removesuffix("'s")]


def sounds_foreign(words: Sequence[Word]) -> bool:
    odd = sum(word.text in _FOREIGN or not word.stem.isascii() for word in words)
    return odd * 6 > len(words)


def read(text: str, verbs: frozenset[str]) -> Title:
    """`verbs` are the stems that may open an order."""
    text = text[:_MAX_CHARACTERS].strip()
    tags: list[Word] = []
    while (tag := _TAG.match(text)) and len(tags) < 8 and text[tag.end() :].strip():
        found = [word for word in words_of(tag[1] or tag[2]) if word.stem not in BREAKS]
        if tag[2] and "(" not in tag[2] and len(found) > 1:
            first = found[0]
            if first.text.lower() in _ONLY_VERBS or (len(found) > 2 and first.stem in verbs):
                break  # an order with its details after the colon
        tags += found
        text = text[tag.end() :]
    words = words_of(text)
    while len(words) > 1 and (words[0].text.lower() in _POLITE or words[0].stem in BREAKS):
        if words[0].text.lower() == "can" and words[1].stem == "not":
            break
        del words[0]
    plain = [word.text.lower() if word.text.isalpha() else word.stem for word in words]
    ends = (at for at, word in enumerate(plain) if at and word in _CLAUSE_ENDS)
    clause = next(ends, len(words))
    negated = any(word in _NEGATIONS for word in plain)
    return Title(tags, words, clause, _mood(words, plain, clause, verbs), negated)


def _mood(words: list[Word], plain: list[str], clause: int, verbs: frozenset[str]) -> Mood:
    """Many verbs are nouns too: "Cache the index" orders, and "Cache returns old rows" reports."""
    if not words:
        return "name"
    finite = [at for at, word in enumerate(plain) if word in _FINITE or word in ("doe", "not")]
    wishes = [at for at, word in enumerate(plain) if word in _WISHES]
    first = plain[0]
    inflected = first.endswith(("ed", "ing", "s", "ion")) and not first.endswith(("ss", "eed"))
    if words[0].stem in verbs and not inflected:
        subject = any(0 < at < min(clause, 4, len(words) - 1) for at in finite + wishes)
        if first in _ONLY_VERBS or not subject:
            return "order"
    return "wish" if wishes else "report" if finite else "name"
