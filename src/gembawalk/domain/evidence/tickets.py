"""Read a ticket: which names does it answer to, and which commits does it cite as its work?"""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from gembawalk.domain.base.dates import DAY
from gembawalk.domain.evidence.ids import SHORT_HASH, named_ids, normalised, url_names
from gembawalk.domain.work.evidence import Link
from gembawalk.domain.work.items import Item

_CITATION = re.compile(
    r"/(?P<repo>[\w.-]{1,100})/(?:pull|-/merge_requests)/(?P<page>\d{1,9})\b"
    r"|(?:(?<![a-z0-9_/&-])#|\b(?:pr|pull request) ?#?)(?P<pull>\d{1,9})(?![a-z0-9_])"
    rf"|(?<![a-z0-9_#-])(?<!\.\.)(?P<hash>[0-9a-f]{{{SHORT_HASH},40}})(?![a-z0-9_-]|\.\.)"
)
_COULD_CITE = re.compile(rf"[0-9a-f]{{{SHORT_HASH}}}|#\d|pr ?\d|pull|merge_req")
_SAYS_DONE = re.compile(
    r"\b(?:commit|fix|implement|land|merge|ship|done|resolv|push|deliver|complet|clos|add|pr\b|pull)"
    r"|コミット|実装|修正|完了|提交|修复|完成|커밋|수정"
)
_SAYS_OTHERWISE = re.compile(
    r"\b(?:introduced|caused|regress\w*|broke\w*|since|bisect\w*|baseline|rebased|blocked|related"
    r"|duplicate|dup|observed|reproduc\w*|repro|as of|against|head|after|before|depends|waiting"
    r"|follow-?up|unlike|like|based|not)\b[^,;]{0,24}$"
    r"|\b(?:main|master)@$"  # where the main line stood, which need not be this item's commit
)
_NO_WORK = re.compile(
    r"(?i)^\W*(?:closed\W+(?:as )?)?(?:an? )?(?:duplicate|dupe?|superseded|obsolete|rejected"
    r"|(?:deferred|postponed)(?! (?!to\b|until\b|for\b)\w)"
    r"|cancell?ed|out of scope|(?:won\W?t|will not) ?(?:do|fix)"
    r"|(?:not|no longer)[ _](?:needed|planned|relevant|a bug))\b"
)
_DONE_BEFORE = re.compile(
    r"(?i)\balready (?:been )?(?:implemented|present|exists?|done|fixed|resolved)"
)
_MARKED_AS_DUPLICATE = re.compile(r"(?i)\[dup(?:e|licate)?\]|duplicate:")
_NUMBERS_OTHER_THINGS = re.compile(
    r"(?i)\b(?:alert|finding|step|check|test|case|rule|point|question|option|run|build)s? #\d"
)
_TELLS_OF_AN_EPIC = re.compile(r"epic (?:\S*\d|(?:is |was )?(?:complete|done|closed|shipped)\b)")
_SPEAKS_OF_PULLS = re.compile(r"\b(?:prs?|pull|merged?)\b")
_WHOSE = re.compile(r" ?\((?:(?P<family>[\w-]+)-\w[\w.]*|(?!v?\d+\.)\w+\.\d+)\b")
"""An id in brackets after a citation, whole or without its prefix, as in `#45 (z78.1)`."""
_REACH = 80
_PULL_SLACK = 14 * DAY
"""A cited pull request is merged within this of the item's life. Forks use a number twice."""


class ItemName(NamedTuple):
    """A name that, found on a commit, makes the commit this item's."""

    name: str
    item: str
    link: Link
    detail: str = ""
    """The whole of a cited hash, or the repository that a cited pull request is in."""
    not_before: float = 0.0
    """An older commit is not the item's work, whatever it says."""
    not_after: float = math.inf


def closed_without_work(item: Item) -> bool:
    """Whether the item was closed for a reason that calls for no work, such as "duplicate"."""
    said = _NO_WORK.search(item.close_reason[:_REACH]) or _MARKED_AS_DUPLICATE.match(item.title)
    return item.status.startswith("cancel") or bool(said)


def was_done_before(item: Item) -> bool:
    """Whether it was closed because its work turned out to be there already."""
    return _DONE_BEFORE.search(item.close_reason[:_REACH]) is not None


def names_of(item: Item) -> Iterator[ItemName]:
    own = item.id.lower()
    # An id with no digit can be an ordinary word, which commits used before the item was filed.
    is_word = not any(map(str.isdigit, own))
    yield ItemName(own, item.id, Link.NAMED, not_before=item.created_at - DAY if is_word else 0)
    yield from (ItemName(name, item.id, Link.NAMED) for name in url_names(item.url))
    for revision in item.revisions:
        if revision.startswith("pr:"):
            yield ItemName(revision.rpartition(":")[0], item.id, Link.CITED)
    if not closed_without_work(item):
        yield from _citations(item, item.close_reason, in_close_reason=True)
    for text in (item.notes, *(comment.text for comment in item.comments)):
        yield from _citations(item, text, in_close_reason=False)


def _citations(item: Item, text: str, *, in_close_reason: bool) -> Iterator[ItemName]:
    """Notes and comments also discuss other commits, so there one has to be given as the work."""
    if not text or not _COULD_CITE.search(text := normalised(text)):
        return
    own, family = item.id.lower(), item.id.lower().rpartition("-")[0]
    # One reason that closes several items gives each its own commit, in a sentence of its own.
    for_several = in_close_reason and own in text
    not_before = 0.0 if in_close_reason else item.created_at
    merged_by = item.closed_at + _PULL_SLACK if item.closed_at and not item.live else math.inf
    merged_from = not_before or item.created_at - _PULL_SLACK
    # The first that a close reason cites is its work. Later sentences often give the background.
    taken_as_done = in_close_reason
    numbers_others = "#" in text and _NUMBERS_OTHER_THINGS.search(f"{item.prose}\n{text}")
    for sentence in re.split(r"[.!?]\s+|[\n。]", text):
        others = {name for name in named_ids(sentence) if name.startswith(family)}
        if for_several and others and own not in others:
            continue
        if item.parents and _TELLS_OF_AN_EPIC.match(sentence):
            taken_as_done = False
            continue  # its parent's close reason, which was given to each of the children too
        cites, listed = False, _listed_for_others(sentence, own, family)
        for found in _CITATION.finditer(sentence):
            before = sentence[max(0, found.start() - _REACH) : found.start()]
            done = taken_as_done or _SAYS_DONE.search(sentence, 0, found.end() + _REACH)
            if not done or _SAYS_OTHERWISE.search(before):
                continue
            if found[0][0] == "#" and numbers_others and not _SPEAKS_OF_PULLS.search(sentence):
                continue
            if found.end() in listed:
                continue
            cites = True
            if sha := found["hash"]:
                yield ItemName(f"commit:{sha[:SHORT_HASH]}", item.id, Link.CITED, sha, not_before)
            else:
                name, repo = f"pr:{found['pull'] or found['page']}", found["repo"] or ""
                yield ItemName(name, item.id, Link.CITED, repo, merged_from, merged_by)
        taken_as_done &= not cites


def _listed_for_others(sentence: str, own: str, family: str) -> set[int]:
    """Where each citation ends, in a list that gives one to each of several other tickets.

    One or two, as in "covered by #45 (gw-2)", say that the other ticket's work was this one's too.
    """
    labels = (_WHOSE.match(sentence, each.end()) for each in _CITATION.finditer(sentence))
    ends = {
        label.start()
        for label in filter(None, labels)
        if label["family"] in (family, None) and not own.endswith(label[0].strip(" ("))
    }
    return ends if len(ends) > 2 else set()
