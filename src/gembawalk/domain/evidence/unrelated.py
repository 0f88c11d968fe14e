"""Tell a commit that came with an item's work from one that is part of it.

A branch picks up stray commits, and a message closes one ticket while it describes another's work.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from posixpath import basename, splitext
from typing import NamedTuple

from gembawalk.domain.evidence.ids import find_ids, normalised
from gembawalk.domain.evidence.inference.terms import terms_of, terms_of_all
from gembawalk.domain.work.evidence import Link
from gembawalk.domain.work.items import Item
from gembawalk.domain.work.paths import is_program, is_test

MIN_TERMS_OF_SUBJECT, MIN_TERMS_OF_TICKET = 2, 5
"""With fewer words than these, it shows nothing that the two have none in common."""
LONG_TITLE = 6
"""From this many terms on, a title has one in common with almost anything, as a ticket does."""
_KIND = re.compile(r"^\w+(?=[(:!])")
_TELLS_OF_CLOSING = re.compile(r"(?i)\bclosed?\b")


class Claimed(NamedTuple):
    """One of an item's commits, as far as the index knows it without reading its diff."""

    sha: str
    link: Link
    message: str
    paths: tuple[str, ...]
    is_shared: bool


@lru_cache(1 << 12)  # each item that shares a commit asks about all the others
def unrelated(item: Item, commits: tuple[Claimed, ...]) -> frozenset[str]:
    """The commits that are only loosely tied to the item, and have nothing in common with it.

    Such a commit has none of the ticket's words in its subject or in its files' names, and none of
    the files of the item's other work. An item never loses its only work, or its only code.
    """
    if not any(map(_is_loosely_tied, commits)):
        return frozenset()
    title, ticket = terms_of(item.title), terms_of(f"{item.title} {item.description}")
    # A reason that closes several tickets at once speaks of all their work.
    speaks_of_several = any(each.link is Link.CITED and each.is_shared for each in commits)
    ticket |= terms_of(item.acceptance) | terms_of("" if speaks_of_several else item.close_reason)
    if len(ticket) < MIN_TERMS_OF_TICKET:
        return frozenset()
    doubted = [c for c in commits if _says_other_things(c, title, ticket) and _is_loosely_tied(c)]
    kept = [each for each in commits if each not in doubted]
    worked_on = {path for each in kept for path in each.paths}
    # Where nobody names commits, those on a branch are all that there is to go by.
    is_sure = any(each.link is not Link.BRANCH for each in kept)
    apart = (each for each in doubted if is_sure and worked_on.isdisjoint(each.paths))
    return frozenset(without_the_only_code(apart, kept))


def without_the_only_code(apart: Iterable[Claimed], kept: Iterable[Claimed]) -> set[str]:
    """Those of `apart` that can go. If none of `kept` changes code, those that do have to stay."""
    has_code = any(_is_code(path) for each in kept for path in each.paths)
    return {each.sha for each in apart if has_code or not any(map(_is_code, each.paths))}


def _is_code(path: str) -> bool:
    return is_program(path) and not is_test(path)


def _says_other_things(commit: Claimed, title: set[str], ticket: set[str]) -> bool:
    subject = _KIND.sub("", commit.message.partition("\n")[0])
    said = terms_of(" ".join(_without_ids(subject)))
    words = said | terms_of_all(_file_names(commit.paths))
    in_common = len(words & ticket) > 1 or (words & title and len(title) < LONG_TITLE)
    says_enough = len(said) >= MIN_TERMS_OF_SUBJECT or commit.link is not Link.BRANCH
    return says_enough and not in_common


def _without_ids(subject: str) -> Iterator[str]:
    """An id has a digit, or is in brackets. Other words with a hyphen are words."""
    for word in subject.split():
        is_id = re.search(r"\d|^[(\[]", word) and any(find_ids(normalised(word)))
        yield "" if is_id else word


def _file_names(paths: Iterable[str]) -> Iterator[str]:
    return (splitext(basename(path))[0] for path in paths)


def _is_loosely_tied(commit: Claimed) -> bool:
    """It only came on the branch, or it tells of closing the item, or it is another's work too."""
    closes = _TELLS_OF_CLOSING.search(commit.message.partition("\n")[0])
    is_loose = {
        Link.BRANCH: True,
        Link.NAMED: commit.is_shared or closes,
        Link.CITED: commit.is_shared,
    }
    return bool(is_loose.get(commit.link))
