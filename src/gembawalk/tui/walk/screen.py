"""The walk screen: its panes, and the way from a key to the code that answers it."""

from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.widget import Widget

from gembawalk.core.models import gateway
from gembawalk.core.walk import walks
from gembawalk.domain.base.text import shorten
from gembawalk.tui.base_app import PaneScreen
from gembawalk.tui.handlers import Click
from gembawalk.tui.keymap import COMMANDS_BY_ID, Command
from gembawalk.tui.pane import Pane, View
from gembawalk.tui.state.board import Board
from gembawalk.tui.walk.commands import (  # noqa: F401 (each registers its handlers)
    decision_commands,
    evidence_commands,
    gate_commands,
    move_commands,
    note_commands,
    own_commands,
    talk_commands,
    walk_commands,
)
from gembawalk.tui.walk.commands.context import Context, handlers
from gembawalk.tui.walk.panes import agenda, bars, item, markdown, sidebar

_RESUMABLE = ("say", "add_topic", "defer", "modify", "end", "search")
"""Drafts of these commands were typed in the first dialog that the command opens."""
_MAX_SAVE_SECONDS = 0.7


class WalkScreen(PaneScreen[None], inherit_bindings=False):
    def __init__(self, board: Board) -> None:
        super().__init__()
        self.board, self._status_height = board, 1
        self._commands_by_key: dict[str, Command | Click] = {
            **board.keys.bindings(handlers.commands),
            **{key: own_commands.RUN_OWN(own) for key, own in board.keys.programs.items()},
        }
        self.panes = {
            "header": Pane(partial(bars.header, board), id="header"),
            "agenda": Pane(partial(agenda.draw, board), id="agenda"),
            "item": Pane(partial(item.draw, board), id="item"),
            "sidebar": Pane(partial(sidebar.draw, board), id="sidebar"),
            "footer": Pane(partial(bars.footer, board), id="footer"),
            "status": Pane(lambda width: View(bars.status_rows(board, width)), id="status"),
        }
        self.ui = Context(self, board, self.panes)

    def compose(self) -> ComposeResult:
        self._arrange()
        panes = self.panes
        yield panes["header"]
        yield Widget(panes["agenda"], panes["item"], panes["sidebar"], id="panes")
        yield from (panes["status"], panes["footer"])

    def on_mount(self) -> None:
        def load() -> None:
            self.ui.spawn(self._load())  # not returned: Textual would await it, and paint nothing

        self.call_after_refresh(load)

    def on_unmount(self) -> None:
        self.ui.prefetcher.stop()

    async def _load(self) -> None:
        ui = self.ui
        if ui.notes.context.with_model:
            ui.spawn(gateway.warm_up(ui.session))
        markdown.load_parser()
        self.redraw()
        try:
            await ui.loader.start(self._resume_draft)
            ui.prefetcher.loaded()
            ui.spawn(ui.loader.infer())
        finally:
            if self.is_running and not self.app.return_code:
                ui.start_watching()

    def _resume_draft(self) -> None:
        """Open the dialog that was being typed in. A later one has its text when it is reached."""
        ui, draft = self.ui, self.ui.view.draft
        if draft is None or ui.view.touched or draft.item not in ui.agenda.ids:
            return
        ui.agenda.go_to(draft.item)
        command = COMMANDS_BY_ID[draft.command]
        if draft.command in _RESUMABLE:
            self.app.call_later(ui.run, command)
        else:
            text, key = shorten(draft.text, 90), ui.keys[command]
            ui.view.tell(f'You were typing "{text}". It is kept for {key}.', "yellow")

    async def on_hangup(self) -> None:
        """The terminal is gone. Keep the place and the draft, and let what is being saved land."""
        await self.ui.prefetcher.keep_place()
        await walks.pause(self.board.session)
        await self.board.saves.wait(_MAX_SAVE_SECONDS)
        await self.ui.cancel_tasks()

    def on_screen_resume(self) -> None:
        self.redraw()

    def _arrange(self) -> None:
        view, width = self.board.view, self.app.size.width
        view.fit(width, in_dialog=self.app.screen is not self)
        classes = {
            "narrow": view.narrow,
            "single": view.single,
            f"on-{view.pane}": view.single,
            "notes": view.pane == "sidebar" and (view.narrow or view.wide),
        }
        if (wanted := {name for name, on in classes.items() if on}) != self.classes:
            self.set_classes(wanted)
        if (height := len(bars.status_rows(self.board, width))) != self._status_height:
            self.panes["status"].styles.height = self._status_height = height

    def redraw(self) -> None:
        if not self.is_running:
            return
        self._arrange()
        moved = self.board.view.arrive(self.board.agenda.cursor)
        for name, pane in self.panes.items():
            pane.redraw(from_top=moved and name != "agenda")
        self.ui.prefetcher.notice()
        if (above := self.app.screen) is not self and isinstance(above, PaneScreen):
            above.redraw()

    async def take(self, event: events.Key | events.Paste) -> bool:
        """A paste is text, and never runs as commands."""
        if isinstance(event, events.Key):
            find = self._commands_by_key.get
            if command := find(event.key) or find(event.character or ""):
                await self.run_command(command)
        return True

    async def run_command(self, command: Command | Click) -> None:
        await self.ui.run(command)
