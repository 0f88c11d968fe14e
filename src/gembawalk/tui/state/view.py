"""Where the operator is looking: the layout, the focus, the tab, and the status line."""

from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from itertools import tee
from math import inf
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from gembawalk.core.walk.drafts import Draft
from gembawalk.tui.rows import Row

T = TypeVar("T")
PANES = ("agenda", "item", "sidebar")
UNSEEN_SECONDS = 0.8
_MIN_WIDTH_FOR_THREE, _MIN_WIDTH_FOR_TWO = 104, 56


class Tab(StrEnum):
    TICKET = "Ticket"
    DIFF = "Diff"
    CONVERSATION = "Conversation"
    HISTORY = "History"


class Preview(NamedTuple):
    """Writes that wait for the operator's confirmation."""

    title: str
    lines: Sequence[str]
    proceed: Callable[[], None]
    warning: str = ""
    footnote: str = ""


class ViewState:
    def __init__(self, draft: Draft | None, offering_models: bool) -> None:
        self.draft, self.offering_models = draft, offering_models
        self.tab, self.pane, self.note_at = Tab.TICKET, "agenda", 0
        self.wide = self.narrow = self.single = self.in_dialog = self.quitting = False
        self.height = 0
        self.has_sidebar = True
        self.in_passing = False
        """A list's line was opened only for one command, so deciding on it returns to the list."""
        self.preview: Preview | None = None
        self.message = ("", "")
        self.message_in_dialog = False
        """The open dialog shows the message, so the status line does not."""
        self.touched = False
        """A key has been pressed."""
        self.typed_at = -inf
        """When the last key came in, which may be well before its turn."""
        self.jumped_at = -inf
        """When the cursor went to the top by itself. Any key sets this back."""
        self.unseen = False
        """The key came so soon after that jump that it was not meant for what is in view."""
        self.offer_seen = False
        """The offer to switch models on was on screen when the key was pressed."""
        self._shown: tuple[object, ...] = ()
        self._body_made_from: object = None
        self._cached: dict[object, tuple[object, Any]] = {}

    def tell(self, text: str, role: str = "") -> None:
        """Show a line in the status bar until the next key."""
        self.message = (text, role)

    def begin_command(self, typed_at: float) -> None:
        self.typed_at = min(typed_at, monotonic())
        self.offer_seen = self.offering_models and not self.message[0]
        self.touched = True
        self.unseen, self.jumped_at = monotonic() - self.jumped_at < UNSEEN_SECONDS, -inf
        self.tell("")

    def jumped(self) -> None:
        self.jumped_at = monotonic()

    def begin_quitting(self) -> None:
        self.quitting = True

    def fit(self, width: int, height: int) -> None:
        self.height, self.narrow = height, width < _MIN_WIDTH_FOR_THREE
        self.single = self.wide or width < _MIN_WIDTH_FOR_TWO

    def set_in_dialog(self, in_dialog: bool) -> None:
        self.in_dialog, self.message_in_dialog = in_dialog, self.message_in_dialog and in_dialog

    def show_message_in_dialog(self) -> None:
        self.message_in_dialog = True

    def show_sidebar(self, shown: bool) -> None:
        self.has_sidebar = shown

    def set_in_passing(self, in_passing: bool) -> None:
        self.in_passing = in_passing

    def arrive(self, item: str) -> bool:
        """Note what is about to be drawn, and return whether that is something new."""
        before, self._shown = self._shown, (item, self.tab, self.preview)
        if moved := self._shown != before:
            self.note_at = 0
        return moved

    def focus(self, pane: str) -> None:
        if pane in PANES:
            self.pane = pane

    def set_wide(self, wide: bool) -> None:
        self.wide, self.pane = wide, "item" if wide else "agenda"

    def open_tab(self, tab: Tab) -> None:
        self.tab = tab

    def pick_note(self, number: int) -> None:
        self.note_at, self.pane = number, "sidebar"

    def set_preview(self, preview: Preview | None) -> None:
        self.preview = preview
        if preview and (self.pane == "sidebar" or self.single):
            self.pane = "item"

    def offer_models(self, on: bool) -> None:
        self.offering_models = on

    def set_draft(self, draft: Draft | None) -> None:
        self.draft = draft

    def cached(self, name: object, made_from: object, make: Callable[[], T]) -> T:
        """Keep what a pane has worked out under `name`, for as long as `made_from` stays the same."""
        known = self._cached.get(name)
        if known is None or (known[0] is not made_from and known[0] != made_from):
            known = self._cached[name] = made_from, make()
        result: T = known[1]
        return result

    def cached_body(self, made_from: object, rows: Iterator[Row]) -> Iterator[Row]:
        """Far down a long ticket or diff, a key should not wrap everything above it again."""
        if made_from != self._body_made_from:
            self._body_made_from, self._body = made_from, rows
        self._body, replay = tee(self._body)
        return replay
