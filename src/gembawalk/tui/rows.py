"""Rows of styled text. Nothing here reads markup, so other people's text stays text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size

from gembawalk.domain.base.text import clean
from gembawalk.tui.handlers import Click
from gembawalk.tui.keymap import Command

# Terminals disagree on the width of joined and modified emoji, but not on that of their parts.
_UNSTEADY = re.compile("[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]|\u200d(?=[\u2190-\U0001faff])")
_WORDS = re.compile(r" +|[^ ]+")
OnClick = Command | Click | None


class Span(NamedTuple):
    text: str
    role: str = ""
    click: OnClick = None


Row = Sequence[Span]
BLANK: Row = ()


def steady(text: str) -> str:
    """Make `text` one line that is safe to print, and equally wide on every terminal."""
    if text.isascii() and text.isprintable():
        return text
    return _UNSTEADY.sub("", clean(text)).replace("\n", " ")


def cells(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def width_of(row: Row) -> int:
    return cells("".join([span.text for span in row]))


def clip(row: Row, width: int) -> list[Span]:
    """Keep at most `width` cells, and end in an ellipsis if anything was cut."""
    whole = "".join([span.text for span in row])
    if len(whole) <= width and steady(whole) == whole and cells(whole) <= width:
        return list(row)
    spans = [Span(steady(span.text[: 4 * width + 64]), span.role, span.click) for span in row]
    if width_of(spans) <= width:
        return spans
    if width < 1:
        return []
    kept: list[Span] = []
    limit = width - 1
    for span in spans:
        if cells(span.text) > limit:
            return [*kept, span._replace(text=set_cell_size(span.text, limit) + "…")]
        kept.append(span)
        limit -= cells(span.text)
    return kept


def spread(left: Row, right: Row, width: int, role: str = "", click: OnClick = None) -> list[Span]:
    """Fill a row, all of it in `role`, with `right` at its far end. `left` is cut first."""
    right = clip(right, width)
    left = clip(left, width - width_of(right) - bool(right))
    gap = Span(" " * (width - width_of(left) - width_of(right)))
    spans = (*left, gap, *right)
    return [Span(span.text, f"{role} {span.role}".strip(), span.click or click) for span in spans]


def wrap(spans: Row, width: int, prefix: Row = BLANK, hang: Row | None = None) -> Iterator[Row]:
    """Break between words. `prefix` starts the first row; `hang`, or else its width in spaces, the rest."""
    indent = width_of(prefix)
    hang = hang if hang is not None else [Span(" " * indent)] if indent else BLANK
    limit = max(2, width - indent)
    only = spans[0].text if len(spans) == 1 else None
    if only is not None and len(only) <= limit and only.isascii() and only.isprintable():
        yield [*prefix, spans[0]]
        return
    row, used = list(prefix), 0
    for text, role, click in spans:
        line = ""
        for found in _WORDS.finditer(steady(text)):
            word = found[0]
            size = cells(word)
            if used + size <= limit:
                line, used = line + word, used + size
            elif word[0] == " ":
                used = limit
            else:
                for part in chop_cells(word, limit) if size > limit else (word,):
                    if used:
                        yield [*row, Span(line.rstrip(), role, click)]
                        row = list(hang)
                    line, used = part, cells(part)
        row.append(Span(line, role, click))
    yield row


def paragraph(text: str, width: int, role: str = "", prefix: Row = BLANK) -> Iterator[Row]:
    return wrap([Span(text, role)], width, prefix)


def paragraphs(text: str, width: int, role: str = "") -> Iterator[Row]:
    """Wrap `text`, and keep its own line breaks."""
    for line in text.splitlines():
        yield from paragraph(line, width, role)


def quoted(text: str, width: int, role: str = "quote") -> Iterator[Row]:
    """Set evidence off by a bar."""
    bar = [Span("│ ", "frame")]
    for line in text.splitlines():
        yield from wrap([Span(line.strip(), role)], width, bar, bar)


def joined(parts: Iterable[Span], separator: str = " · ") -> list[Span]:
    spans = [each for span in parts if span.text for each in (Span(separator, "faded"), span)]
    return spans[1:]


def hints(*pairs: tuple[str, str]) -> list[Span]:
    """Each pair is a key and what it does."""
    return [s for key, does in pairs for s in (Span(f" {key} ", "key"), Span(f"{does} ", "muted"))]


def path_spans(path: str, width: int, role: str) -> list[Span]:
    """The folder gives way first, and from its start, so that the file's name stays."""
    folder, slash, name = steady(path).rpartition("/")
    folder, room = folder + slash, width - cells(name)
    while cells(folder) > room and folder.count("/") > 1:
        folder = "…/" + folder.removeprefix("…/").partition("/")[2]
    if cells(name) > width > 8:  # names that are this long tend to differ at both ends
        name = f"{name[: width // 2]}…{name[-((width - 1) // 2) :]}"
    return [Span(folder if cells(folder) <= room else "", "muted"), Span(name, role)]


def priority_span(priority: int) -> Span:
    return Span(f"P{priority}", ("bold red", "orange")[priority] if priority < 2 else "muted")
