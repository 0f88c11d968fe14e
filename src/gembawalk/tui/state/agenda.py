"""The walk's entries, the cursor among them, and what has been read about each."""

from collections.abc import Mapping
from enum import IntEnum

from gembawalk.domain.routing.leads import Lead
from gembawalk.domain.walk.agenda import Entry
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.walk import Choice, Verb, Walk
from gembawalk.domain.work.items import Work
from gembawalk.tui.state.saves import Saves


class Lane(IntEnum):
    QUEUED = 1
    DECIDED = 2
    DEFERRED = 3


class AgendaState:
    def __init__(self, walk: Walk, saves: Saves) -> None:
        self._saves, self.walk, self.cursor = saves, walk, walk.cursor
        self.entries: list[Entry] = []
        self.reading = True
        """The sources have not been read yet since the start."""
        self.works: Mapping[str, Work] = {}
        self.related: dict[str, Work] = {}
        """Other items that a proposal, or an undo, would write to."""
        self.briefs: dict[str, Brief] = {}
        self.leads: dict[str, Lead] = {}
        self.changes: dict[str, tuple[str, ...]] = {}
        """What had changed in each item since it was last seen. It shows until the item is decided."""
        self.proposal_changed_at: dict[str, float] = {}
        self.set_walk(walk)

    def set_walk(self, walk: Walk) -> None:
        """The operator's order wins over the stored one, which may be a moment behind."""
        same_walk = self.walk.id == walk.id != 0
        position = {entry.id: number for number, entry in enumerate(self.entries) if same_walk}
        known = (entry for entry in walk.entries if entry.id in position)
        in_order = iter(sorted(known, key=lambda entry: position[entry.id]))
        self.entries = [next(in_order) if e.id in position else e for e in walk.entries]
        self.walk, self.settled = walk, walk.settled
        if self.entry is None:
            self.cursor = next((entry.id for entry in self.listed), "")

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)

    def set_works(self, works: Mapping[str, Work]) -> None:
        self.works = works

    def add_related(self, works: Mapping[str, Work]) -> None:
        self.related |= works

    def set_brief(self, item: str, brief: Brief, now: float) -> None:
        old, self.briefs[item] = self.briefs.get(item), brief
        if old and old.framing.actions != brief.framing.actions and item == self.cursor:
            self.proposal_changed_at[item] = now
        changes = brief.changes or self.changes.get(item, ())
        self.changes[item] = () if item in self._saves.pending else changes

    def set_lead(self, item: str, lead: Lead) -> None:
        self.leads[item] = lead

    def finish_reading(self) -> None:
        self.reading = False

    def go_to(self, item: str) -> None:
        self.cursor = item

    def step(self, by: int) -> None:
        if ids := [entry.id for entry in self.listed]:
            self.cursor = ids[max(0, min(ids.index(self.cursor) + by, len(ids) - 1))]

    def move_on_from(self, decided: str) -> None:
        self.changes.pop(decided, None)
        self.cursor = self.next_undecided() or decided

    def reorder(self, by: int) -> None:
        """Swap the entry under the cursor with its neighbour among the queued ones."""
        queued, entries = self.queued, self.entries
        if self.cursor in queued and 0 <= (place := queued.index(self.cursor) + by) < len(queued):
            here, there = self.ids.index(self.cursor), self.ids.index(queued[place])
            entries[here], entries[there] = entries[there], entries[here]

    def choice(self, item: str) -> Choice | None:
        if item in self._saves.pending:
            return self._saves.pending[item]
        return self.settled[item].choice if item in self.settled else None

    def lane(self, item: str) -> Lane:
        if (choice := self.choice(item)) is None:
            return Lane.QUEUED
        return Lane.DEFERRED if choice.verb is Verb.DEFER else Lane.DECIDED

    def next_undecided(self) -> str | None:
        ids = self.ids
        at = ids.index(self.cursor) if self.cursor in ids else -1
        after = ids[at + 1 :] + ids[: max(0, at)]
        return next((item for item in after if self.choice(item) is None), None)

    @property
    def ids(self) -> list[str]:
        return [entry.id for entry in self.entries]

    @property
    def queued(self) -> list[str]:
        return [entry.id for entry in self.entries if self.choice(entry.id) is None]

    @property
    def listed(self) -> list[Entry]:
        """The entries in the order of the screen."""
        return sorted(self.entries, key=lambda entry: self.lane(entry.id))

    @property
    def entry(self) -> Entry | None:
        return next((entry for entry in self.entries if entry.id == self.cursor), None)

    @property
    def brief(self) -> Brief | None:
        return self.briefs.get(self.cursor)

    @property
    def at_top(self) -> bool:
        return not self.entries or self.listed[0].id == self.cursor
