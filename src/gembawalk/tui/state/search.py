"""What the typed query matches, which of those lines are ticked, and the line cursor."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain

from gembawalk.domain.base.errors import UsageError
from gembawalk.domain.base.text import fold
from gembawalk.domain.query.catalog import Catalog, Matches, Row
from gembawalk.domain.query.completion import Completion, complete, without_last_term
from gembawalk.domain.query.syntax import Query, parse
from gembawalk.domain.walk.agenda import Entry
from gembawalk.domain.walk.batch import ItemResult

Line = Row | Entry
"""An item of a tracker, or something that is only on the agenda, such as a branch."""

HEADINGS = NEW, OLDER = "Newly filed", "Filed earlier"
_LARGE, _SHORT_WORD = 10_000, 2
_ROOM_FOR_CLOSED = 200
"""Closed items follow the live ones, so beyond this many nobody would reach them."""


class SearchState:
    def __init__(
        self,
        entries: Sequence[Entry],
        saved: Mapping[str, str],
        now: Callable[[], float],
        new_since: float | None = None,
    ) -> None:
        """Until something is typed, what was filed from `new_since` on comes first."""
        self._entries, self._saved, self._now, self._new_since = entries, saved, now, new_since
        self.catalog: Catalog | None = None
        self.knows_commits = False
        self.text, self.at = "", 0
        self._first: list[Line] = []
        """The lines above the matches: the item whose id was typed, and the agenda's own."""
        self._listed = self.matches = Matches([])
        """What `item change` would take. Plain words also list closed items, which are not here."""
        self.completions: list[Completion] = []
        self.refusal = ""
        self.needs_commits = False
        self.ticks: set[str] = set()
        self.results: dict[str, ItemResult] = {}
        """The items that the last change could not be made to."""
        self._version, self._typing = -1, False

    @property
    def has_headings(self) -> bool:
        return self._new_since is not None and not self.text.strip()

    def heading(self, line: Line) -> str:
        if not self.has_headings or not isinstance(line, Row):
            return ""
        return NEW if line.created_at >= (self._new_since or 0) else OLDER

    def set_catalog(self, catalog: Catalog, *, knows_commits: bool) -> bool:
        """Return whether that changed anything. The cursor stays on its item."""
        if (catalog.version, knows_commits) == (self._version, self.knows_commits):
            return False
        here = self.line.id if self.line and self.at else ""
        self.catalog, self._version, self.knows_commits = catalog, catalog.version, knows_commits
        self._run()
        found = (n for n, line in enumerate(self._lines()) if line.id == here) if here else iter(())
        self.go_to(next(found, self.at))
        return True

    def set_text(self, text: str, *, typing: bool = False) -> None:
        if text != self.text or (self._typing and not typing):
            self.at = self.at if text == self.text else 0
            self.text, self._typing = text, typing
            self._run()

    def _run(self) -> None:
        """While a term is half typed, the rest of the query is what shows."""
        if (catalog := self.catalog) is None:
            return
        self.completions, self.refusal = complete(self.text, catalog, self._saved), ""
        self._listed = self.matches = Matches([])
        try:
            self._find(catalog, self.text)
        except UsageError as error:
            self.refusal = str(error)
            if self.completions:
                with suppress(UsageError):
                    self._find(catalog, without_last_term(self.text))
        words, named = fold(self.text).split(), catalog.named(self.text.strip())
        self._first = [
            entry
            for entry in self._entries
            if words
            and entry.id not in catalog.by_id
            and all(word in fold(f"{entry.id} {entry.title}") for word in words)
        ]
        if named:
            self._first.insert(0, named)
            self._listed = self._listed.without(named)
        if self.ticks and not self.refusal:
            self.ticks &= {line.id for line in self._lines()}

    def _find(self, catalog: Catalog, text: str) -> None:
        query = parse(text, self._saved)
        if self._has_half_a_word(catalog, text) and query.terms:
            query = Query((*query.terms[:-1], query.terms[-1]._replace(heading_only=True)))
        self.needs_commits = query.needs_commits and not self.knows_commits
        self._listed = self.matches = catalog.find(query, self._now())
        if self.has_headings:
            new = catalog.filed_since(self._new_since or 0)
            self._listed = self.matches = self.matches.led_by(new)
        elif query.is_only_text and len(self.matches) < _ROOM_FOR_CLOSED:
            self._listed += catalog.find_closed(query, self._now())

    def _has_half_a_word(self, catalog: Catalog, text: str) -> bool:
        """A large backlog's descriptions are not read for a word's first letters, or for half a field."""
        word = text[len(without_last_term(text)) :].removeprefix("-")
        begun = word != "" and (len(word) <= _SHORT_WORD or bool(self.completions))
        return self._typing and begun and len(catalog.by_id) > _LARGE

    def _lines(self) -> Iterator[Line]:
        return chain(self._first, self._listed)

    @property
    def size(self) -> int:
        return len(self._first) + len(self._listed)

    def page(self, start: int, size: int) -> list[Line]:
        first = self._first[start : start + size]
        return [*first, *self._listed.page(max(0, start - len(self._first)), size - len(first))]

    @property
    def line(self) -> Line | None:
        return next(iter(self.page(self.at, 1)), None)

    def go_to(self, number: int) -> None:
        self.at = max(0, min(number, self.size - 1))

    def tick(self) -> None:
        if isinstance(line := self.line, Row):
            self.ticks ^= {line.id}

    def tick_all(self) -> None:
        ids = {row.id for row in self.matches}
        self.ticks = set() if ids <= self.ticks else self.ticks | ids

    def chosen(self) -> list[str]:
        """Return the ticked items in the order of the list, or else the one under the cursor."""
        if self.refusal:
            raise UsageError(self.refusal)
        if self.ticks:
            return [line.id for line in self._lines() if line.id in self.ticks]
        if not isinstance(line := self.line, Row):
            raise UsageError("that is not an item in a tracker" if line else "nothing matches")
        return [line.id]

    def begin_change(self) -> None:
        self.ticks, self.results = set(), {}

    def set_results(self, results: Sequence[ItemResult]) -> None:
        self.results = {each.id: each for each in results if each.in_trouble}
