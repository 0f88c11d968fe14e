"""The one widget, which shows a picture made of panes, and the screen that has nothing else."""

from collections.abc import Sequence

from rich.segment import Segment
from textual import events, getters
from textual.app import ComposeResult
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from gembawalk.tui.base_app import BaseApp, PaneScreen
from gembawalk.tui.output.painter import changes
from gembawalk.tui.pane import FOCUS_PANE, Picture
from gembawalk.tui.rows import Row, cells
from gembawalk.tui.terminal import in_ascii

_WHEEL_ROWS = 3


class Canvas(Widget):
    ALLOW_SELECT = False
    app = getters.app(BaseApp)

    def __init__(self, picture: Picture, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._picture, self._drawn_for = picture, Size()
        self.rows: Sequence[Row] = ()

    @property
    def area(self) -> Size:
        return self.size

    def redraw(self) -> None:
        before = self._drawn_for
        self._draw()
        self._show(resized=before != self._drawn_for)

    def _draw(self) -> None:
        self._drawn_for = self.area
        self._picture.draw(*self._drawn_for)

    def fit(self) -> None:
        """A canvas that has a new size is drawn for it in the same frame, ahead of the resize event."""
        if self._drawn_for != self.area:
            self._draw()
            self.rows = self._picture.rows

    def _show(self, *, resized: bool = False) -> None:
        """Have Textual repaint only the cells that differ."""
        old, self.rows = self.rows, self._picture.rows
        if resized:
            self.refresh()
            return
        pairs = enumerate(zip(old, self.rows, strict=False))
        changed = ((y, list(changes(*pair))) for y, pair in pairs if pair[0] != pair[1])
        if dirty := [Region(c[0][0], y, c[-1][1] - c[0][0], 1) for y, c in changed if c]:
            self.refresh(*dirty)

    def render_lines(self, crop: Region) -> list[Strip]:
        self.fit()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        appearance = self.app.appearance
        style, shown = appearance.palette.style, in_ascii if appearance.ascii_only else str
        if y >= len(self.rows):
            return Strip.blank(self.size.width, style(""))
        return Strip([Segment(shown(text), style(role)) for text, role, _ in self.rows[y] if text])

    def on_resize(self) -> None:
        if self._drawn_for != self.area:
            self.redraw()

    def on_click(self, event: events.Click) -> None:
        x = 0
        for span in self.rows[event.y] if 0 <= event.y < len(self.rows) else ():
            x += cells(span.text)
            if event.x < x:
                click = span.click or FOCUS_PANE(self._picture.pane_at(event.x, event.y).name)
                self.app.clicked(click, self.screen, again=event.chain > 1)
                return

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        self.turn_wheel(event, _WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseEvent) -> None:
        self.turn_wheel(event, -_WHEEL_ROWS)

    def turn_wheel(self, event: events.MouseEvent, rows: int) -> None:
        self._picture.pane_at(event.x, event.y).move(rows)
        self._show()


class FullCanvas(Canvas):
    """It fills its screen. While that is on top, its rows go straight to the terminal."""

    def __init__(self, picture: Picture) -> None:
        super().__init__(picture)
        self.styles.height = "100%"

    @property
    def area(self) -> Size:
        return self.app.size

    def _show(self, *, resized: bool = False) -> None:
        if not (isinstance(top := self.app.screen, FullScreen) and top.canvas is self):
            super()._show(resized=resized)
            return
        self.rows = self._picture.rows
        self.app.paint(self.rows)
        self.refresh()  # which drops what Textual has kept of the old rows


class FullScreen(PaneScreen[None], inherit_bindings=False):
    """Textual's compositor, which a dialog needs, would take most of a key's time here."""

    def __init__(self, canvas: FullCanvas) -> None:
        super().__init__()
        self.canvas = canvas
        self.styles.overflow_y = "hidden"

    def compose(self) -> ComposeResult:
        yield self.canvas

    def _compositor_refresh(self) -> None:
        if self.app.screen is not self:
            super()._compositor_refresh()
            return
        self._dirty_widgets.clear()
        self.canvas.fit()
        self.app.paint(self.canvas.rows)
