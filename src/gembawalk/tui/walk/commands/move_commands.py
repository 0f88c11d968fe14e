"""Keys that move about: through the agenda, between panes, and to any item by search."""

from gembawalk.core.backlog import work
from gembawalk.core.walk import walks
from gembawalk.domain.work.actions import parse_title
from gembawalk.tui.board import QUEUED, TABS
from gembawalk.tui.rows import Span
from gembawalk.tui.walk.commands.group import Keys
from gembawalk.tui.walk.panes.agenda import priority_role

_PANES = ("agenda", "item", "sidebar")
_FAR = 10**9


class Moving(Keys):
    def _step(self, by: int) -> None:
        board = self.board
        notes = len(board.notes(board.brief)) if board.brief else 0
        if board.pane == "sidebar" and 0 <= board.note_at + by < notes:
            board.note_at += by
        elif board.pane != "agenda":
            self.screen.panes[board.pane].move(by)
        elif ids := [entry.id for entry in board.listed]:
            board.cursor = ids[max(0, min(ids.index(board.cursor) + by, len(ids) - 1))]

    def do_down(self) -> None:
        self._step(1)

    def do_up(self) -> None:
        self._step(-1)

    def do_first(self) -> None:
        self._step(-_FAR)

    def do_last(self) -> None:
        self._step(_FAR)

    def do_go_to(self, item: str) -> None:
        self.board.cursor, self.board.pane = item, "agenda"

    def do_next_undecided(self) -> None:
        if following := self.board.next_undecided():
            self.board.cursor = following
        else:
            self.board.tell("Nothing else is undecided.")

    def _page(self, direction: int) -> None:
        pane = self.screen.panes["sidebar" if self.board.pane == "sidebar" else "item"]
        pane.move(direction * max(1, pane.room - 2))

    def do_page_down(self) -> None:
        self._page(1)

    def do_page_up(self) -> None:
        self._page(-1)

    def do_next_pane(self) -> None:
        self.board.pane = _PANES[(_PANES.index(self.board.pane) + 1) % len(_PANES)]

    def do_focus_pane(self, name: str) -> None:
        self.board.pane = name if name in _PANES else self.board.pane

    def do_open_tab(self, name: str) -> None:
        self.board.tab = name

    def do_next_tab(self) -> None:
        self.board.tab = TABS[(TABS.index(self.board.tab) + 1) % len(TABS)]

    def do_previous_tab(self) -> None:
        self.board.tab = TABS[TABS.index(self.board.tab) - 1]

    def do_widen(self) -> None:
        board = self.board
        board.wide = not board.wide
        board.pane = "item" if board.wide else "agenda"

    def _swap(self, by: int) -> None:
        board = self.board
        queued = [n for n, entry in enumerate(board.entries) if board.lane(entry.id) == QUEUED]
        here = next((n for n in queued if board.entries[n].id == board.cursor), None)
        if here is not None and 0 <= queued.index(here) + by < len(queued):
            there, entries = queued[queued.index(here) + by], board.entries
            entries[here], entries[there] = entries[there], entries[here]

    def do_move_down(self) -> None:
        self._swap(1)

    def do_move_up(self) -> None:
        self._swap(-1)

    async def do_look_up(self, item: str) -> None:
        """Go to any item. This one waits, so that the next key acts on that item and no other."""
        if not any(entry.id == item for entry in self.board.entries):
            if self.session.caller.read_only:
                self.board.entries.append(await walks.entry_for(self.session, item))
            else:
                await walks.begin(self.session)
                self.board.set_walk(await walks.include(self.session, item))
            self.board.works |= await work.get(self.session, [item])
            self.screen.spawn(self.screen.loader.reload())
        self.do_go_to(item)

    async def do_search(self) -> None:
        from gembawalk.tui.dialogs.picker import Option, Picker

        async def matches(query: str) -> list[Option[str]]:
            words = query.casefold().split()
            here = [
                e
                for e in self.board.listed
                if all(w in f"{e.id} {e.title}".casefold() for w in words)
            ]
            refs = {ref.id: ref for ref in await work.search(self.session, query)}
            options = [
                Option(e.id, e.title, [Span(e.id, "muted")])
                for e in here
                if e.id not in refs and words
            ]
            for ref in refs.values():
                state = (
                    Span(f"P{ref.priority}", priority_role(ref.priority))
                    if ref.live
                    else Span("✓ ", "green")
                )
                options.append(Option(ref.id, ref.title, [Span(f"{ref.id} ", "muted"), state]))
            return options

        await self.open(
            Picker("Search", search=matches, prompt="id, title, label or text"), self.do_look_up
        )

    async def do_add_topic(self) -> None:
        from gembawalk.tui.dialogs.prompt import Prompt

        async def add(title: str) -> None:
            await self.do_look_up(await walks.add_topic(self.session, title))

        await self.open(
            Prompt("Add a topic", parse_title, placeholder="What do you want to go through?"), add
        )
