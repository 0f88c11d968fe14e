"""A ticket's Markdown as rows, a line at a time, so that a long one costs only what is seen."""

import re
from collections.abc import Iterator

from gembawalk.domain.base.text import clean
from gembawalk.tui.rows import BLANK, Row, Span, wrap

_LINE = re.compile(r"([^\r\n\u2028\u2029]{0,2000}(?:[^\s]{0,500}))(?:\r\n|[\r\n\u2028\u2029])?")
_INLINE = re.compile(r"`([^`]{1,200})`|\*\*([^*\s][^*]{0,200})\*\*")
_BULLET = re.compile(r"( {0,12})([-*+]|\d{1,3}[.)]) +")


def _inline(text: str, role: str = "") -> list[Span]:
    spans, done = [], 0
    for found in _INLINE.finditer(text):
        marked = Span(found[1], "code") if found[1] else Span(found[2], "bold")
        spans += [Span(text[done : found.start()], role), marked]
        done = found.end()
    return [*spans, Span(text[done:], role)]


def markdown(text: str, width: int) -> Iterator[Row]:
    """Headings, lists, code and emphasis are styled. Tables, links and HTML show as typed."""
    fenced, blank = False, True
    # Agents often file a whole ticket as one line, with its breaks spelt out.
    if "\n" not in text and text.count("\\n") > 2:
        text = text.replace("\\n", "\n")
    for found in _LINE.finditer(text.strip()):
        line = clean(found[1]).rstrip()
        if line.lstrip().startswith("```"):
            fenced = not fenced
            continue
        if not line:
            yield from () if blank or not found[0] else (BLANK,)
        elif fenced:
            yield from wrap([Span(line, "code")], width, [Span("  ")])
        elif heading := re.match(r"#{1,6} +(.*)", line):
            yield from wrap(_inline(heading[1], "heading"), width)
        elif bullet := _BULLET.match(line):
            mark = bullet[2] if bullet[2][0].isdigit() else "•"
            prefix = [Span(f"{bullet[1]}{mark} ", "muted")]
            yield from wrap(_inline(line[bullet.end() :]), width, prefix)
        else:
            yield from wrap([Span(line)] if line.startswith("|") else _inline(line), width)
        blank = not line
