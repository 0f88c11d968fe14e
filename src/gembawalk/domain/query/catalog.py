"""Every item in a slim form, held in memory so that a query's results can follow each key.

A term's matches are a mask: one integer with a byte for each row. Masks are kept, so a key costs
nothing for the terms that it did not change, and a word is looked for only where it could be.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import reduce
from itertools import compress, count, islice, repeat
from operator import attrgetter, contains, or_
from typing import Any, assert_never

from msgspec import Struct

from gembawalk.domain.base.errors import UsageError, unknown
from gembawalk.domain.base.text import fold
from gembawalk.domain.query.syntax import ME, NONE, Field, Query, Span, Term, status_key
from gembawalk.domain.work.items import FROZEN, PULL_REQUEST, STATUSES, Item, Stage, Work

_MAX_KEPT_MASKS = 200
_MAX_LOOKED_UP = 1000
"""Finding more rows than this one by one is slower than going through them all."""
_ORDER = attrgetter("priority", "created_at", "id")
_USUAL = {
    Field.STATUS: STATUSES,
    Field.TYPE: ("task", "bug", "feature", "epic", "chore", PULL_REQUEST),
}
_UNPLANNED = ("blocked", "deferred", "pinned")


def _searchable(text: str) -> str:
    """One emoji would make a string four times as large, and as slow to search. UTF-8 does not."""
    folded = fold(text)
    return folded if folded.isascii() else folded.encode(errors="replace").decode("latin-1")


class Row(Struct, gc=False):
    """As much of an item as it takes to find it, and to list it."""

    id: str
    title: str
    status: str
    type: str
    priority: int
    assignee: str
    live: bool
    created_at: float
    touched_at: float
    parents: tuple[str, ...]
    facts: frozenset[tuple[Field, str]]
    """Each field and value that it matches. Rows that have the same ones share the set."""
    heading: str
    text: str
    worked_at: float = 0.0

    @property
    def active_at(self) -> float:
        return max(self.touched_at, self.worked_at)


def _assignees(item: Item) -> list[str]:
    return [name.strip().removeprefix("@") for name in item.assignee.split(",") if name.strip()]


def _facts(work: Work) -> frozenset[tuple[Field, str]]:
    item = work.item
    blocked = item.live and (work.relations.blocked or item.status == "blocked")
    planned = item.status not in _UNPLANNED and item.category != FROZEN
    states = {
        "blocked": blocked,
        "ready": item.stage is Stage.WAITING and planned and not blocked,
        "underway": item.stage is Stage.UNDERWAY,
        "live": item.live,
        "done": not item.live,
    }
    return frozenset(
        [
            (Field.STATUS, status_key(fold(item.status))),
            (Field.TYPE, fold(item.type)),
            (Field.PRIORITY, str(item.priority)),
            *((Field.LABEL, fold(label)) for label in item.labels or [NONE]),
            *((Field.ASSIGNEE, fold(name)) for name in _assignees(item) or [NONE]),
            *((Field.IS, state) for state, holds in states.items() if holds),
        ]
    )


class Matches:
    """Rows in order, of which only those that are asked for are ever picked out."""

    def __init__(self, rows: list[Row], masks: Iterable[int] = ()) -> None:
        self._rows, self._masks = rows, [mask for mask in masks if mask]

    def __add__(self, other: "Matches") -> "Matches":
        return Matches(self._rows, [*self._masks, *other._masks])

    def __len__(self) -> int:
        return sum(mask.bit_count() for mask in self._masks)

    def __iter__(self) -> Iterator[Row]:
        for mask in self._masks:
            yield from compress(self._rows, mask.to_bytes(len(self._rows), "little"))

    def without(self, *rows: Row) -> "Matches":
        bits = sum(1 << 8 * bisect_left(self._rows, _ORDER(row), key=_ORDER) for row in rows)
        return Matches(self._rows, [mask & ~bits for mask in self._masks])

    def led_by(self, first: int) -> "Matches":
        parts = (mask & part for part in (first, ~first) for mask in self._masks)
        return Matches(self._rows, parts)

    def page(self, start: int, size: int) -> list[Row]:
        found: list[Row] = []
        for mask in self._masks:
            if start < mask.bit_count() and len(found) < size:
                numbers = compress(count(), mask.to_bytes(len(self._rows), "little"))
                found += (self._rows[n] for n in islice(numbers, start, start + size - len(found)))
            start = max(0, start - mask.bit_count())
        return found


class Catalog:
    def __init__(self, actor: str = "") -> None:
        self._actor = fold(actor)
        self.by_id: dict[str, Row] = {}
        self.version = 0
        """This goes up with every change."""
        self._spellings: dict[str, str] = {}
        self._lower_ids: dict[str, str] = {}
        self._fact_sets: dict[object, frozenset[tuple[Field, str]]] = {}
        self._forget()

    def _forget(self) -> None:
        self.version += 1
        self._rows: list[Row] | None = None
        self._columns: dict[str, list[Any]] = {}
        self._masks: dict[object, int] = {}
        self._words: dict[tuple[str, str], tuple[int, int]] = {}
        """For each word, the rows in which it has been looked for, and those that have it."""
        self._values: dict[Field, Counter[str]] = {}
        self._children: dict[str, list[str]] | None = None
        self._parents: list[Row] | None = None

    def add(self, works: Iterable[Work]) -> None:
        """Take in new items, and new versions of known ones."""
        for work in works:
            it, old = work.item, self.by_id.get(work.item.id)
            key = it.status, it.category, it.type, it.priority, it.labels, it.assignee
            if (facts := self._fact_sets.get((key, work.relations.blocked))) is None:
                facts = self._fact_sets[key, work.relations.blocked] = _facts(work)
                self._spellings |= {fold(name): name for name in (*it.labels, *_assignees(it))}
            self._lower_ids[it.id.lower()] = it.id
            heading = _searchable(" ".join([it.id, it.title, *it.labels, it.assignee]))
            text = _searchable(f"{it.description}\n{it.acceptance}\n{it.notes}")
            self.by_id[it.id] = Row(
                it.id, it.title, it.status, it.type, it.priority, it.assignee, it.live,
                it.created_at, it.touched_at, it.parents, facts, heading, f"{heading}\n{text}",
                old.worked_at if old else 0.0,
            )  # fmt: skip
        self._forget()

    def keep_only(self, ids: Collection[str]) -> None:
        self.by_id = {name: row for name, row in self.by_id.items() if name in ids}
        self._forget()

    def set_worked_at(self, names: Iterable[str], times: Mapping[str, float]) -> None:
        """Give each of these items the time of its last commit, if it has one."""
        for name in names:
            self.by_id[name].worked_at = times.get(name, 0.0)
        self._masks = {}
        self._columns.pop("active_at", None)
        self.version += 1

    def named(self, typed: str) -> Row | None:
        name = re.sub(r"^#(?=\d+$)", "gh-", typed.lower())
        return self.by_id.get(self._lower_ids.get(name, ""))

    def spellings(self, field: Field) -> list[str]:
        """The labels or assignees in use, as the tracker spells them, the commonest first."""
        values = (value for value, _ in self.values(field).most_common())
        return [self._spellings[value] for value in values if value in self._spellings]

    @property
    def rows(self) -> list[Row]:
        """The most urgent come first, and of those the oldest."""
        if self._rows is None:
            self._rows = sorted(self.by_id.values(), key=_ORDER)
        return self._rows

    def values(self, field: Field) -> Counter[str]:
        """Each value that the field has here, with the number of live items that have it."""
        if not self._values:
            self._values = {each: Counter[str]() for each in Field}
            for facts, size in Counter(self._column("facts")).items():
                for name, value in facts:
                    self._values[name][value] += size * ((Field.IS, "live") in facts)
        return self._values[field]

    @property
    def children(self) -> Mapping[str, list[str]]:
        if self._children is None:
            self._children = defaultdict(list)
            for row in self.rows:
                for parent in row.parents:
                    self._children[parent].append(row.id)
        return self._children

    @property
    def parents(self) -> list[Row]:
        """The live ones come first."""
        if self._parents is None:
            found = (self.by_id[name] for name in self.children if name in self.by_id)
            self._parents = sorted(found, key=lambda row: not row.live)
        return self._parents

    def prepare(self) -> Iterator[object]:
        """Work out, a step at a time, what a key would otherwise be the first to need."""
        yield from map(self._column, ("heading", "text", "active_at", "created_at"))
        yield self.values(Field.IS)
        yield self.parents

    def find(self, query: Query, now: float, *, closed_too: bool = False) -> Matches:
        """Live items come first, and then those that have the words in their id, title or labels."""
        live = self._among(query, now, self._having(Field.IS, ("live",)))
        return live + self.find_closed(query, now) if closed_too or query.reaches_done else live

    def find_closed(self, query: Query, now: float) -> Matches:
        return self._among(query, now, self._having(Field.IS, ("done",)))

    def filed_since(self, at: float) -> int:
        return self._kept(("filed", at), lambda: [t >= at for t in self._column("created_at")])

    def _among(self, query: Query, now: float, among: int) -> Matches:
        in_heading = found = self._matching(query, now, among)
        for term in (term for term in query.terms if term.field is None and not term.negated):
            in_heading = reduce(
                or_, (self._containing("heading", w, in_heading) for w in term.values)
            )
        return Matches(self.rows, [in_heading, found & ~in_heading])

    def _column(self, name: str) -> list[Any]:
        """Running through one list is much quicker than reaching into each row."""
        if name not in self._columns:
            self._columns[name] = [*map(attrgetter(name), self.rows)]
        return self._columns[name]

    def _flags(self, mask: int) -> bytes:
        return mask.to_bytes(len(self.rows), "little")

    def _kept(self, key: object, flags: Callable[[], Iterable[bool]]) -> int:
        mask = self._masks.pop(key, None)
        self._masks[key] = mask = int.from_bytes(bytes(flags()), "little") if mask is None else mask
        if len(self._masks) > _MAX_KEPT_MASKS:
            del self._masks[next(iter(self._masks))]
        return mask

    def _matching(self, query: Query, now: float, among: int) -> int:
        """Words come last, when the other terms have left fewer rows to read."""
        for term in sorted(query.terms, key=lambda term: term.field is None):
            mask = self._term(term, now, among)
            among &= ~mask if term.negated else mask
        return among

    def _term(self, term: Term, now: float, among: int) -> int:
        match field := term.field:
            case None:
                part = "heading" if term.heading_only else "text"
                masks = [self._containing(part, word, among) for word in term.values]
            case Field.STATUS | Field.TYPE:
                known = dict.fromkeys([*_USUAL[field], *self.values(field)])
                for value in (value for value in term.values if value not in known):
                    raise UsageError(f"in '{field}:{value}': {unknown(field, value, known)}")
                return self._having(field, term.values)
            case Field.PRIORITY | Field.LABEL | Field.IS:
                return self._having(field, term.values)
            case Field.ASSIGNEE:
                return self._having(field, [self._actor if v == ME else v for v in term.values])
            case Field.QUIET | Field.AGE:
                masks = [self._timed(field, span, now) for span in term.spans]
            case Field.EPIC:
                masks = [self._under(value) for value in term.values]
            case Field.SAVED:
                masks = [self._matching(query, now, among) for query in term.queries]
            case _:
                assert_never(field)
        return reduce(or_, masks)

    def _having(self, field: Field, values: Collection[str]) -> int:
        def flags() -> Iterable[bool]:
            wanted = {(field, value) for value in values}
            sets = {facts for facts in self._fact_sets.values() if not wanted.isdisjoint(facts)}
            return map(sets.__contains__, self._column("facts"))

        return self._kept((field, *values), flags)

    def _containing(self, part: str, word: str, among: int) -> int:
        read, found = self._words.pop((part, word), (0, 0))
        # While a word is typed, what lacked it one letter earlier lacks it still.
        read_earlier, had = self._words.get((part, word[:-1]), (0, 0))
        read |= read_earlier & ~had
        if unread := among & ~read:
            to_read, flags = self._flags(unread), bytearray(len(self.rows))
            hits = map(contains, compress(self._column(part), to_read), repeat(_searchable(word)))
            for number in compress(compress(count(), to_read), hits):
                flags[number] = 1
            found |= int.from_bytes(flags, "little")
        self._words[part, word] = read | unread, found
        if len(self._words) > _MAX_KEPT_MASKS:
            del self._words[next(iter(self._words))]
        return found & among

    def _timed(self, field: Field, span: Span, now: float) -> int:
        """An item whose tracker gives no dates is neither old nor new."""
        edge = now // 60 * 60 - span.seconds

        def flags() -> Iterable[bool]:
            times = self._column("created_at" if field is Field.AGE else "active_at")
            return [0 < at < edge for at in times] if span.more else [at >= edge for at in times]

        return self._kept((field, span.more, edge), flags)

    def _under(self, typed: str) -> int:
        def flags() -> Iterable[bool]:
            if typed == NONE:
                return [not row.parents for row in self.rows]
            below, queue = set[str](), [self._epic(typed)]
            for parent in queue:
                queue += (new := [c for c in self.children.get(parent, ()) if c not in below])
                below.update(new)
            if len(below) > _MAX_LOOKED_UP:
                return map(below.__contains__, self._column("id"))
            found = [False] * len(self.rows)
            for name in below:
                found[bisect_left(self.rows, _ORDER(self.by_id[name]), key=_ORDER)] = True
            return found

        return self._kept((Field.EPIC, typed), flags)

    def _epic(self, typed: str) -> str:
        """An id may leave out its project's prefix, as the screen does."""
        if whole := self.named(typed):
            return whole.id
        found = [each for each in self.children if each.lower().endswith(f"-{typed}")]
        if len(found) != 1:
            raise UsageError(f"in 'epic:{typed}': there is no item '{typed}'")
        return found[0]
