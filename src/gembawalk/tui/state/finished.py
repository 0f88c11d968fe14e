"""The finished work that waits, its two lists, and the briefing."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from gembawalk.domain.finished.queue import LISTED_GROUPS, Finished
from gembawalk.tui.state.checklist import Checklist
from gembawalk.tui.state.saves import Saves

if TYPE_CHECKING:
    from gembawalk.domain.finished.briefing import Briefing


class FinishedState:
    def __init__(self, saves: Saves) -> None:
        self.lists = {name: Checklist(group, saves) for name, group in LISTED_GROUPS.items()}
        """Each list, by the id of its entry on the agenda."""
        self.known: dict[str, Finished] = {}
        """All that has waited since the start, so that it can still be described once decided."""
        self.waiting = 0
        """How many items nobody has accepted, with those that were put off."""
        self.unsent_comments: Mapping[str, int] = {}
        self.arrived = 0
        """How many items have come in above the cursor since it was last among them."""
        self._ever_on_agenda: set[str] = set()
        self.loaded = False
        self.sorting = True
        """There may be finished work that is in no group yet."""
        self.first_sort = True
        """Nothing has been sorted to the end since the start."""
        self.trouble = ""
        self.briefing: Briefing | None = None

    def set_waiting(
        self, waiting: Mapping[str, Finished], listed: Collection[str], in_use: Checklist | None
    ) -> None:
        """`listed` has the ids of what belongs in a list."""
        self.known |= waiting
        self.waiting, self.loaded = len(waiting), True
        for each in self.lists.values():
            members = [waiting[item] for item in listed if waiting[item].group is each.group]
            each.set_members(members, self.unsent_comments, in_use=each is in_use)

    def notice_arrivals(self, on_agenda: set[str], *, are_news: bool) -> None:
        self.arrived += len(on_agenda - self._ever_on_agenda) if are_news else 0
        self._ever_on_agenda |= on_agenda

    def forget_arrivals(self) -> None:
        self.arrived = 0

    def set_unsent_comments(self, counts: Mapping[str, int]) -> None:
        """A line that has been commented on is unticked, so that it is not accepted with the rest."""
        for item in (item for item in counts if counts[item] and item not in self.unsent_comments):
            for each in self.lists.values():
                each.untick(item)
        self.unsent_comments = {item: number for item, number in counts.items() if number}

    def set_sorting(self, sorting: bool) -> None:
        self.sorting, self.first_sort = sorting, self.first_sort and sorting

    def set_trouble(self, trouble: str) -> None:
        self.trouble = trouble

    def set_briefing(self, briefing: "Briefing") -> None:
        self.briefing = briefing
