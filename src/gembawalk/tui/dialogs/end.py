"""End the walk: a preview of its summary, a label, and a rating if the operator cares to give one."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import lru_cache, partial

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import capital, count
from gembawalk.tui.dialogs.dialog import Dialog
from gembawalk.tui.rows import Row, Span, paragraph, spread

_MAX_RATING, _MAX_PREVIEW_LINES = 5, 300


class EndWalk(Dialog[tuple[str, int]]):
    """The result is the label and the rating, which is 0 if none was given."""

    WIDTH = 96
    KEYS = (
        ("Enter", "end"),
        ("ctrl+y", "copy"),
        ("PgUp PgDn", "scroll"),
        ("↑↓", "rate"),
        ("Esc", "cancel"),
    )

    def __init__(
        self,
        usual_label: str,
        summary: Callable[[str], Awaitable[str]],
        render: Callable[[str, int], Iterable[Row]],
    ) -> None:
        """`summary` is given the label, and `render` turns its Markdown into rows."""
        super().__init__("End the walk", f"A label, or {usual_label}")
        self._summary, self._render_markdown, self._rating = summary, render, 0
        self._text, self._said = "", Span("Writing the summary…", "muted")
        self._preview = lru_cache(maxsize=1)(self._preview_rows)

    def on_mount(self) -> None:
        self.start(self._load, "summary")

    async def _load(self, copy: bool = False) -> None:
        try:
            self._text = await self._summary(self.field.value)
        except GembaError as error:
            self._said = Span(capital(str(error)), "red")
        else:
            self._said = (
                Span("Copied.", "green") if copy else Span("It goes in docs/walks.", "muted")
            )
            if copy:
                self.app.copy_to_clipboard(self._text)
        self.redraw()

    def _preview_rows(self, text: str, width: int) -> list[Row]:
        lines = text.splitlines()[2:]  # the first is the label, which is being typed above
        rows = [*self._render_markdown("\n".join(lines[:_MAX_PREVIEW_LINES]), width)]
        if rest := lines[_MAX_PREVIEW_LINES:]:
            rows += paragraph(f"The summary has {count(len(rest), 'more line')}.", width, "faded")
        return rows

    def rows(self, width: int) -> Sequence[Row]:
        return [[Span("─" * width, "frame")], *self._preview(self._text, width)]

    def pinned(self, width: int) -> Sequence[Row]:
        rating = self._rating
        marks = [Span("■ " * rating, "yellow"), Span("· " * (_MAX_RATING - rating), "faded")]
        said = f"{rating} of {_MAX_RATING}" if rating else "not rated"
        asked = [Span("Was it worth it?  "), *marks, Span(f" {said}", "muted")]
        return [[Span("─" * width, "frame")], spread(asked, [self._said], width)]

    async def press(self, key: str) -> bool:
        if key in ("up", "down"):
            self._rating = max(0, min(self._rating + (1 if key == "up" else -1), _MAX_RATING))
        elif key == "ctrl+y":
            self.start(partial(self._load, copy=True), "summary")
        elif key == "enter":
            await self.finish((self.field.value, self._rating))
        else:
            return await super().press(key)
        return True
