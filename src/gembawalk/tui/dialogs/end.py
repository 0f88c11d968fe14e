"""End the walk: a label for its summary, and a rating if the operator cares to give one."""

from collections.abc import Iterator

from gembawalk.tui.dialogs.dialog import Dialog
from gembawalk.tui.rows import BLANK, Row, Span, paragraph

_MAX_RATING = 5


class EndWalk(Dialog[tuple[str, int]]):
    """The result is the label and the rating, which is 0 if none was given."""

    KEYS = (("Enter", "end"), ("↑↓", "rate"), ("Esc", "cancel"))

    def __init__(self, about: str, usual_label: str) -> None:
        super().__init__("End the walk", f"A label, or {usual_label}")
        self._about, self._rating = about, 0

    def rows(self, width: int) -> Iterator[Row]:
        yield from (*paragraph(self._about, width, "muted"), BLANK)
        rating = self._rating
        marks = [Span("■ " * rating, "yellow"), Span("· " * (_MAX_RATING - rating), "faded")]
        said = f"{rating} of {_MAX_RATING}" if rating else "not rated"
        yield [Span("Was it worth it?  "), *marks, Span(f" {said}", "muted")]

    async def press(self, key: str) -> bool:
        if key in ("up", "down"):
            self._rating = max(0, min(self._rating + (1 if key == "up" else -1), _MAX_RATING))
        elif key == "enter":
            await self.finish((self.field.value, self._rating))
        else:
            return await super().press(key)
        return True
