"""A list of finished work: its lines, which of them are ticked, and the line cursor."""

from collections.abc import Container, Sequence
from functools import partial
from itertools import groupby
from math import inf
from time import monotonic
from typing import NamedTuple

from gembawalk.domain.finished.queue import Finished, Group
from gembawalk.tui.state.saves import Saves


class Epic(NamedTuple):
    """A heading in the list. Work that is in no epic has one with no id."""

    id: str
    title: str
    lines: Sequence[Finished]


class Checklist:
    def __init__(self, group: Group, saves: Saves) -> None:
        self.group, self._saves = group, saves
        self.epics: list[Epic] = []
        self.lines: list[Finished] = []
        self.position: dict[str, int] = {}
        self.at = ""
        """The item that the line cursor is on."""
        self.gone = ""
        """The line cursor's item, if that has left the group. Its line stays until the cursor moves."""
        self.unticked: set[str] = set()
        self.grew_at = -inf
        """When a line last came in."""
        self._ever_listed: set[str] = set()
        self._was_used = False

    def set_members(
        self, members: Sequence[Finished], commented: Container[str], *, in_use: bool
    ) -> None:
        """Once the operator has unticked something, nothing that they have not seen comes in ticked."""
        ids, here = {each.id for each in members}, self.line
        choosing = self._was_used and bool(self.unticked)
        self.unticked |= {new for new in ids - self._ever_listed if choosing or new in commented}
        self.grew_at = self.grew_at if ids <= self._ever_listed else monotonic()
        self._ever_listed |= ids
        stays = here and in_use and here.id not in ids and here.id not in self._saves.pending
        kept = [here] if here and stays else []
        self.gone = self.at if kept else ""
        self._was_used = self._was_used or in_use
        if not self._was_used:  # the cursor stays at the top while lines come in above it
            self.at = ""
        self._arrange([*members, *kept])

    def _heading(self, line: Finished, with_children: Container[str]) -> tuple[int, str, str]:
        if self.group is Group.NO_WORK:
            return 0, "", ""
        if line.epic and line.epic in with_children:
            return 0, line.epic, line.epic_title
        if line.epic:
            return 1, "", "Closed epics"
        return (3, "", "Commits with no item") if line.type == "commit" else (2, "", "In no epic")

    def _arrange(self, lines: Sequence[Finished]) -> None:
        before = self.position.get(self.at, 0)
        heading = partial(self._heading, with_children={e.epic for e in lines if e.epic != e.id})
        self.lines = sorted(lines, key=lambda line: (heading(line), line.at, line.id))
        by_heading = groupby(self.lines, heading)
        self.epics = [Epic(name, title, list(its)) for (_, name, title), its in by_heading]
        self.position = {line.id: number for number, line in enumerate(self.lines)}
        if self.at not in self.position:
            self.at = self.lines[min(before, len(self.lines) - 1)].id if self.lines else ""

    @property
    def line(self) -> Finished | None:
        return self.lines[self.position[self.at]] if self.lines else None

    def waits(self, item: str) -> bool:
        return item != self.gone and not self._saves.pending.get(item)

    @property
    def size(self) -> int:
        return len(self.lines) - bool(self.gone)

    @property
    def ticked(self) -> list[Finished]:
        left_out = {*self.unticked, *self._saves.pending, self.gone}
        return [line for line in self.lines if line.id not in left_out]

    def go_to(self, item: str) -> None:
        self._was_used = True
        self.at = item if item in self.position else self.at
        if self.gone not in ("", self.at):
            gone, self.gone = self.gone, ""
            self._arrange([line for line in self.lines if line.id != gone])

    def step(self, by: int) -> None:
        if self.lines:
            number = max(0, min(self.position[self.at] + by, len(self.lines) - 1))
            self.go_to(self.lines[number].id)

    def move_on(self) -> bool:
        """Go to the next line that waits, and return whether there was one."""
        at = self.position.get(self.at, 0)
        others = (line.id for line in self.lines[at + 1 :] + self.lines[:at])
        if following := next(filter(self.waits, others), ""):
            self.go_to(following)
        return bool(following)

    def untick(self, item: str) -> None:
        self.unticked |= {item} & self.position.keys()

    def toggle(self, lines: Sequence[Finished]) -> None:
        """Untick them if all are ticked, and otherwise tick them."""
        ids = {line.id for line in lines}
        self.unticked = self.unticked - ids if ids & self.unticked else self.unticked | ids
