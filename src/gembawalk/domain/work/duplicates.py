"""Tell when two live items are the same ticket, and which of them should stay."""

import re
from collections.abc import Sequence

from gembawalk.domain.base.text import fold
from gembawalk.domain.work.items import PULL_REQUEST, Item, Stage, Work

_NEWER = r"updated?|revised|rewritten|corrected"
_MARK = rf"(?:{_NEWER}|copy|duplicate|dup|new|old|draft|wip)"
_MARKS = re.compile(rf"[\[(]{_MARK}[\])]|^{_MARK}:|^copy of ")
_SUPERSEDES = re.compile(rf"[\[(](?:{_NEWER})[\])]|^(?:{_NEWER}):")
_WORDS = re.compile(r"[\w+#]+")
_MIN_WORDS, _MIN_UNSPACED_LENGTH = 3, 8


def title_key(item: Item) -> str | None:
    """What live items with nearly the same title share. A short title has none, since those recur."""
    if not item.live_in_tracker:
        return None
    words = _WORDS.findall(_MARKS.sub(" ", fold(item.title)))
    key = " ".join(words)
    unspaced = sum(letter >= "\u2e80" for letter in key) >= _MIN_UNSPACED_LENGTH
    return key if len(words) >= _MIN_WORDS or unspaced else None


def _are_one(one: Work, other: Work) -> bool:
    """The same step under two epics is two pieces of work, as are items that are linked."""
    a, b = one.item, other.item
    linked = a.id in (*b.parents, *b.blockers) or b.id in (*a.parents, *a.blockers)
    apart = a.parents and b.parents and set(a.parents).isdisjoint(b.parents)
    return not (linked or apart or PULL_REQUEST in (a.type, b.type))


def _in_use(work: Work) -> bool:
    relations = work.relations
    return bool(relations.open_children or relations.blocks) or work.item.stage is Stage.UNDERWAY


def _claim_to_stay(work: Work) -> tuple[object, ...]:
    it = work.item
    is_newer = bool(_SUPERSEDES.search(fold(it.title)))
    has_body = bool(it.description or it.comments)
    is_free = not work.relations.blockers
    return not _in_use(work), not is_newer, is_free, not has_body, it.priority, it.created_at, it.id


def original_of(work: Work, same_title: Sequence[Work]) -> Item | None:
    """Return the item in whose favour `work` could be closed. That one never has an original."""
    first = min([work, *same_title], key=_claim_to_stay)
    is_spare = first.item.id != work.item.id and not _in_use(work) and _are_one(work, first)
    return first.item if is_spare else None
