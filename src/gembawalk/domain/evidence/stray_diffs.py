"""Tell from its diff that a commit is not the work of the item that it claims.

An agent puts its ticket's id on whatever it mends on the way, and agents that share a worktree
commit each other's files.
"""

import re
from collections.abc import Mapping, Sequence, Set
from posixpath import basename

from gembawalk.domain.evidence.inference.diff_words import DiffWords
from gembawalk.domain.evidence.inference.terms import terms_of, terms_of_all
from gembawalk.domain.evidence.unrelated import Claimed, without_the_only_code
from gembawalk.domain.work.evidence import Link
from gembawalk.domain.work.items import Item

MIN_TERMS_OF_TITLE = 5
MAX_COMMITS = 30
"""An item with more is a whole project, and its title does not tell all that is in it."""
MAX_FILES, MAX_LINES = 10, 2000
"""A larger commit is never taken for a stray."""
MAX_OF_TITLE, MAX_OF_TITLE_ON_A_BRANCH, MAX_OF_DESCRIPTION = 1 / 5, 1 / 3, 2 / 5
"""The shares of the ticket's terms that a stray's diff may have by chance."""
WORK_HAS_OF_TITLE = 1 / 2
"""Another diff has to have more than this, which shows that the code uses the title's words."""
MIN_TERMS_TO_EXPLAIN = 2
"""A subject that speaks of the ticket, and has this many more words of its diff, ties the two."""
_ANSWERS_A_REVIEW = re.compile(r"(?i)\b(?:review|feedback)")


def suspects(item: Item, commits: Sequence[Claimed]) -> list[Claimed]:
    """The commits that may be strays, going by messages and paths, which spares reading most diffs."""
    title = terms_of(item.title)
    if len(title) < MIN_TERMS_OF_TITLE or not 1 < len(commits) <= MAX_COMMITS:
        return []
    if any(each.message.lower().startswith("revert") for each in commits):
        return []  # the diff that has the title's words may be the one that was taken back
    return [
        each
        for each in commits
        if len(each.paths) <= MAX_FILES
        and not _ANSWERS_A_REVIEW.search(each.message.partition("\n")[0])
        and _has_little_of_title(each, title, terms_of_all(each.paths))
    ]


def strays(item: Item, commits: Sequence[Claimed], diffs: Mapping[str, DiffWords]) -> set[str]:
    """The small commits whose diffs lack the ticket's words, where another commit's has them.

    One that changes or names a file of that other commit is a follow-up, unless it is shared.
    """
    title = terms_of(item.title)
    description = terms_of(item.description) - title
    read = [each for each in commits if each.sha in diffs]
    # A changelog repeats the title, wherever the work is.
    work = [c for c in read if _share(title, diffs[c.sha].outside_docs) > WORK_HAS_OF_TITLE]
    worked_on = {path for each in work for path in each.paths}
    names = [terms_of(basename(path).partition(".")[0]) for path in worked_on]

    def is_stray(commit: Claimed, diff: DiffWords) -> bool:
        terms, said = diff.terms, terms_of(commit.message.partition("\n")[0])
        names_a_file = any(name and name <= terms for name in names)
        follows_up = names_a_file or not worked_on.isdisjoint(commit.paths)
        is_explained = said & title and len((said - title) & terms) >= MIN_TERMS_TO_EXPLAIN
        return (
            diff.changed_lines <= MAX_LINES
            and _has_little_of_title(commit, title, terms)
            and _share(description, terms) <= MAX_OF_DESCRIPTION
            and not is_explained
            and (commit.is_shared or not follows_up)
        )

    doubted = [each for each in suspects(item, commits) if work and each in read]
    found = [each for each in doubted if is_stray(each, diffs[each.sha])]
    return without_the_only_code(found, [each for each in commits if each not in found])


def _has_little_of_title(commit: Claimed, title: Set[str], terms: Set[str]) -> bool:
    most = MAX_OF_TITLE_ON_A_BRANCH if commit.link is Link.BRANCH else MAX_OF_TITLE
    return _share(title, terms) <= most


def _share(wanted: Set[str], terms: Set[str]) -> float:
    return len(wanted & terms) / len(wanted) if wanted else 0
