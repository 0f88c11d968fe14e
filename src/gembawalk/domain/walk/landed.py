"""Tell from a commit's message whether it is a live item's work, and whether it is all of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from gembawalk.domain.base.text import fold
from gembawalk.domain.signals.search import says
from gembawalk.domain.work.items import Item

MAX_MESSAGE = 20_000
_HALF_DONE = r"wip\b|partial|part \d|revert"
_PART_OF_IT = (
    rf"{_HALF_DONE}|step \d|phase \d|first (?:pass|cut|step|slice|half|part)|initial|start"
    r"|begin|scaffold|skeleton|stub|prepar|groundwork|towards?\b|progress|draft|skip|\d ?/ ?\d"
)
_ABOUT_IT = r"(?:docs?|chore|tests?|plan|spec|design|beads?|bd)\b"
_CLOSES = r"(?:clos(?:e[sd]?|ing)|fix(?:e[sd])?|resolve[sd]?|complete[sd]?|finishe[sd])"
_OTHER_IDS = r"(?:(?:#|\w+-)[\w.-]+(?:, ?| and | & | )){0,20}"
_END_OF_ID = r"(?![\w-]|\.\w)"
_LEFT_TO = (
    r"(?:remains?|remaining|left|deferred|postponed|tracked|follow-?up|todo):?"
    r"(?: (?:in|for|to be done in|under|with|as|by))?|(?:left|deferred|postponed) to"
)
_TOWARDS = r"(?:part of|(?:work|progress) on)"
_STAYS = r"(?:remains|stays|is (?:still|left|not)|still (?:needs|has)|will|tracks)\b"
_MIN_SHARED, _SAME_WORK = 3, 0.7
"""The words that a subject has to share with a title to be its work, and their share of the title."""
_MIN_ALIKE, _RESEMBLES = 2, 0.4
"""The same, for it to be unsafe to say that nobody has taken the item."""


class WorkCommit(NamedTuple):
    """A commit that is an item's work, or may be, without its diff."""

    sha: str
    message: str
    at: float
    on_main: bool
    names_it: bool = False
    """It claims the item itself, as against being cited by the ticket or only likely."""
    matches_it: bool = False
    """It is no item's work, and its subject is nearly this item's title."""

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def is_a_part(self) -> bool:
        return says(self.subject, _PART_OF_IT)


def _terms(text: str) -> set[str]:
    from gembawalk.domain.evidence.inference.terms import terms_of

    return terms_of(text)


def _hedges(item: Item, message: str, pattern: str) -> bool:
    """A word that the title has too is no hedge."""
    subject = fold(message.partition("\n")[0]).replace(fold(item.id), " ")
    return says(subject, pattern) and not says(item.title, pattern.lstrip("^"))


def _pattern_for(name: str) -> str:
    return re.sub(r"^gh\\-", "(?:gh-|#)", re.escape(name.lower()))


def _says_of_an_id(text: str, cue: str, pattern: str) -> bool:
    """A pattern with an id in it is compiled for each item, so a part that it needs is tried first."""
    return says(text, cue) and says(text, pattern)


def says_it_closes(item: Item, message: str) -> bool:
    """Its author's word outweighs all guesses. "Refs" and "part of" are not that word."""
    closing = rf"{_CLOSES}:? +{_OTHER_IDS}{_pattern_for(item.id)}{_END_OF_ID}"
    closes = _says_of_an_id(message[:MAX_MESSAGE], _CLOSES, closing)
    return closes and not _hedges(item, message, _HALF_DONE)


def _leaves_it_open(item: Item, message: str) -> bool:
    """Whether the commit closes another item of the same tracker, or says that this one remains."""
    name, prefix = _pattern_for(item.id) + _END_OF_ID, item.id.rpartition("-")[0]
    another = rf"{_CLOSES}:? (?!{name}){_pattern_for(f'{prefix}-')}\w"
    remains = rf"(?:{_LEFT_TO}) {name}|{name}(?:'s \w+)?,?(?: which)? {_STAYS}"
    # A body is wrapped at any word, but a subject does not run on into it.
    parts = (" ".join(part.split()) for part in message[:MAX_MESSAGE].split("\n", 1))
    cue = rf"{_CLOSES}:? {_pattern_for(f'{prefix}-')}|{_LEFT_TO}|{_STAYS}"
    return any(_says_of_an_id(part, cue, f"{another}|{remains}") for part in parts)


def does_it(item: Item, commit: WorkCommit) -> bool:
    """Whether the commit reads as the item's work, and not as a part of it or its paperwork."""
    if any(_hedges(item, commit.message, each) for each in (_PART_OF_IT, f"^{_ABOUT_IT}")):
        return False
    if _leaves_it_open(item, commit.message):
        return False
    if not commit.names_it:
        return commit.matches_it
    if _says_of_an_id(commit.message, _TOWARDS, rf"{_TOWARDS}:? {re.escape(item.id.lower())}"):
        return False
    wanted = _terms(item.title)
    in_subject, in_all = (len(wanted & _terms(text)) for text in (commit.subject, commit.message))
    return in_subject >= 2 or (in_all > 0 and in_all >= min(_MIN_SHARED, len(wanted) / 2))


class Resemblance(NamedTuple):
    item: str
    sha: str
    close: bool
    """The subject is nearly the title, and fits no other title as well."""


def resemblances(
    titles: Mapping[str, str], subjects: Iterable[tuple[str, str]]
) -> Iterator[Resemblance]:
    """Find the titles that each commit's subject resembles. `subjects` has hashes and subjects."""
    sizes, having = {}, defaultdict(list)
    for name, title in titles.items():
        sizes[name] = len(terms := _terms(title))
        for term in terms:
            having[term].append(name)
    for sha, subject in subjects:
        shared = Counter(name for term in _terms(subject) for name in having.get(term, ()))
        shares = {name: n / sizes[name] for name, n in shared.items() if n >= _MIN_SHARED}
        best, second, *_ = *sorted(shares.values(), reverse=True), 0.0, 0.0
        for name, n in shared.items():
            if n >= _MIN_ALIKE and n / sizes[name] >= _RESEMBLES:
                yield Resemblance(
                    name, sha, shares.get(name) == best > second and best >= _SAME_WORK
                )
