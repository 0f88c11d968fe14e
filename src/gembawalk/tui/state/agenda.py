"""The walk's entries, the cursor among them, and what has been read about each."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from gembawalk.domain.finished.queue import LISTED_GROUPS
from gembawalk.domain.routing.leads import Lead
from gembawalk.domain.walk.agenda import NO_LONGER_WAITS, Entry, Section
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.walk import Choice, Walk
from gembawalk.domain.work.items import Work
from gembawalk.tui.state.order import Order, short_ids
from gembawalk.tui.state.saves import Saves


class AgendaState:
    def __init__(self, walk: Walk, saves: Saves) -> None:
        self._saves, self.walk = saves, walk
        self.place = walk.cursor
        """The entry of the agenda that the cursor is on."""
        self.opened: Entry | None = None
        """The item that has been opened from the list at `place`."""
        self.entries: list[Entry] = []
        self.reading = True
        """The sources have not been read yet since the start."""
        self.works: dict[str, Work] = {}
        self.missing: set[str] = set()
        """The items that were looked for, and are no longer in their source."""
        self.related: dict[str, Work] = {}
        """Other items that a proposal, or an undo, would write to."""
        self.briefs: dict[str, Brief] = {}
        self.leads: dict[str, Lead] = {}
        self.changes: dict[str, tuple[str, ...]] = {}
        """What had changed in each item since it was last seen. It shows until the item is decided."""
        self.proposal_changed_at: dict[str, float] = {}
        self.short_ids: dict[str, str] = {}
        self._shortened: set[str] = set()
        self._order: Order | None = None
        self._order_made_at = 0
        self._in_lists: Collection[str] = ()
        self.set_walk(walk)

    def set_walk(self, walk: Walk, in_lists: Collection[str] | None = None) -> None:
        """The operator's order wins over the stored one, which may be a moment behind.

        `in_lists` has the items that wait in a list, whatever was decided on them before.
        """
        same_walk = self.walk.id == walk.id != 0
        position = {entry.id: number for number, entry in enumerate(self.entries) if same_walk}
        known = (entry for entry in walk.entries if entry.id in position)
        in_order = iter(sorted(known, key=lambda entry: position[entry.id]))
        entries = [next(in_order) if e.id in position else e for e in walk.entries]
        stored = {entry.id for entry in entries}
        # The stored walk does not know where the cursor is right now.
        for number, old in enumerate(self.entries):
            if old.id not in stored and self._must_stay(old.id, same_walk):
                entries.insert(number, replace(old, reason=NO_LONGER_WAITS, short_reason=""))
        self._in_lists = self._in_lists if in_lists is None else in_lists
        returned = {*self._in_lists} - stored
        self.walk = walk
        self.settled = {item: made for item, made in walk.settled.items() if item not in returned}
        self._set_entries([entry for entry in entries if not self._is_over(entry)])
        if (ids := {*self.ids, *self._in_lists}) != self._shortened:
            self.short_ids, self._shortened = short_ids(ids), ids
        if self.place not in self.order.position:
            self.go_to(next((entry.id for entry in self.listed), ""))

    def _must_stay(self, item: str, same_walk: bool) -> bool:
        return item in self._saves.unsent or (item == self.place and same_walk)

    def _is_over(self, entry: Entry) -> bool:
        """Finished work that no longer waits leaves the agenda once the cursor has left it."""
        return (
            entry.reason == NO_LONGER_WAITS
            and entry.kind.section is Section.FINISHED
            and not (self.choice(entry.id) or self._must_stay(entry.id, same_walk=True))
        )

    def _set_entries(self, entries: list[Entry]) -> None:
        self.entries, self._order = sorted(entries, key=lambda entry: entry.kind.section), None

    def add(self, entry: Entry) -> None:
        self._set_entries([*self.entries, entry])

    def add_works(self, wanted: Collection[str], found: Mapping[str, Work]) -> None:
        self.missing = (self.missing | set(wanted)) - found.keys()
        self.works |= found
        for item in self.missing:
            self.works.pop(item, None)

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
        left, self.place, self.opened = self.find(self.place), item, None
        if left and self._is_over(left):
            self._set_entries([entry for entry in self.entries if entry is not left])

    def open(self, line: Entry | None) -> None:
        self.opened = line

    def step(self, by: int) -> None:
        if listed := self.listed:
            number = self.order.position[self.place] + by
            self.go_to(listed[max(0, min(number, len(listed) - 1))].id)

    def step_section(self, by: int) -> None:
        """Go to the next entry, or the previous one, that is the first of its section."""
        position = self.order.position
        firsts = [entries[0].id for entries in self.order.sections.values()][::by]
        beyond = (item for item in firsts if (position[item] - position[self.place]) * by > 0)
        self.go_to(next(beyond, self.place))

    def move_on_from(self, decided: str) -> None:
        self.changes.pop(decided, None)
        following = self.find(self.next_undecided() or "")
        left = self.find(decided)
        # Finished work that was passed over comes before the backlog.
        if left and following and left.kind.section is Section.FINISHED < following.kind.section:
            following = next(iter(self.order.sections.get(Section.FINISHED, ())), following)
        self.go_to(following.id if following else decided)

    def reorder(self, by: int) -> None:
        """Swap the entry under the cursor with its neighbour, within its section."""
        queued, entries = self.queued, self.entries
        if self.cursor in queued and 0 <= (place := queued.index(self.cursor) + by) < len(queued):
            here, there = self.ids.index(self.cursor), self.ids.index(queued[place])
            if entries[here].kind.section is entries[there].kind.section:
                entries[here], entries[there] = entries[there], entries[here]
                self._order = None

    def title(self, entry: Entry) -> str:
        """A list that has been accepted counts what was accepted, and not what it began with."""
        made = self.settled.get(entry.id) if entry.id in LISTED_GROUPS else None
        return made.title if made else entry.title

    def choice(self, item: str) -> Choice | None:
        if item in self._saves.pending:
            return self._saves.pending[item]
        return self.settled[item].choice if item in self.settled else None

    def next_undecided(self) -> str | None:
        ids = self.ids
        at = ids.index(self.place) if self.place in ids else -1
        after = ids[at + 1 :] + ids[: max(0, at)]
        return next((item for item in after if self.choice(item) is None), None)

    def find(self, item: str) -> Entry | None:
        number = self.order.position.get(item)
        return None if number is None else self.listed[number]

    @property
    def order(self) -> Order:
        if self._order is None or self._order_made_at != self._saves.changes:
            self._order, self._order_made_at = Order(self.entries, self.choice), self._saves.changes
        return self._order

    @property
    def cursor(self) -> str:
        """The item in view."""
        return self.opened.id if self.opened else self.place

    @property
    def ids(self) -> list[str]:
        return self.order.ids

    @property
    def queued(self) -> list[str]:
        return self.order.queued

    @property
    def listed(self) -> list[Entry]:
        """The entries in the order of the screen."""
        return self.order.listed

    @property
    def decided(self) -> int:
        """How many items have been decided on. A list counts as its lines."""
        return len(self.settled) - sum(name in self.settled for name in LISTED_GROUPS)

    @property
    def entry(self) -> Entry | None:
        return self.opened or self.find(self.place)

    @property
    def brief(self) -> Brief | None:
        return self.briefs.get(self.cursor)

    @property
    def at_first_proposal(self) -> bool:
        """What is said once about the agenda is about its proposals, and finished work has none."""
        firsts = (its[0] for name, its in self.order.sections.items() if name != Section.FINISHED)
        return next((entry.id for entry in firsts), None) == self.cursor

    @property
    def at_top(self) -> bool:
        return not self.entries or self.listed[0].id == self.cursor
