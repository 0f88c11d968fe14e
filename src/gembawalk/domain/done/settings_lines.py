"""Read the changed lines of CI, coverage, lint and compiler settings.

These files come in a dozen formats, and several are programs. So each line is read together with
the headings that it stands under, which every one of the formats has.
"""

import re
from typing import NamedTuple

from gembawalk.domain.done.source import Source

_COMMENT = re.compile(r"(?:^|\s)(?:#|//|<!--)(?:\s.*|$)|^(?:#|//).*")
_SECTION = re.compile(r"\[+[\w.:\"* -]+\]+")
_PAIR = re.compile(
    r"""[-\s]*+[<"']?([@\w./:-]+?)["']?\s*(?:=|:(?=\s|$)|(?<=["']):|>"""
    r"""|(?<=\w)[ (](?=["']|true$|false$))\s*(.*)"""
)
_PROSE = re.compile(
    r"^(?:- )?(?:name|description|body|title):|^[-*\d. ]*[A-Z][a-z]+(?: [a-z]+){2} "
)
_MAX_LINE_LENGTH = 1000
_LINES_BELOW = 3
_MAX_BLOCK_LINES = 40


class Setting(NamedTuple):
    """A changed line, without its comment."""

    path: str
    number: int
    quote: str
    text: str
    under: tuple[str, ...]
    """The file's name with the section, and then the headings above the line, outermost first."""
    key: str
    value: str
    is_alone: bool
    """Neither the line above it nor the line below it is changed."""
    block: str
    """The lines around it, from its heading on."""

    @property
    def place(self) -> str:
        return " ".join((*self.under, self.text))

    @property
    def word(self) -> str:
        """The first word of its value, in lower case."""
        return found[0].lower() if (found := re.search(r"\w+", self.value)) else ""


def changed_settings(source: Source) -> list[Setting]:
    name = section = source.path.rpartition("/")[2]
    found, above = list[Setting](), list[tuple[int, int, str]]()
    for number, raw in enumerate(source.lines[: max(source.changed, default=0)], 1):
        if not (text := _COMMENT.sub("", raw.strip()[:_MAX_LINE_LENGTH]).strip().rstrip(",")):
            continue
        # In YAML a list may stand level with its heading.
        indent = len(raw) - len(raw.lstrip()) + text.startswith("- ")
        while above and above[-1][0] >= indent:
            above.pop()
        if _SECTION.fullmatch(raw.rstrip()):
            section = f"{name} {text.strip('[]')}"
        key, value = pair.groups() if (pair := _PAIR.fullmatch(text)) else ("", text)
        if number in source.changed and not _PROSE.search(text):
            start = max(above[-1][1] if above else number, number - _MAX_BLOCK_LINES)
            block = " ".join(source.lines[max(0, start - 2) : number + _LINES_BELOW])
            under = (section, *(heading for _, _, heading in above))
            is_alone = source.changed.isdisjoint((number - 1, number + 1))
            quote = source.quote(number)
            found.append(
                Setting(source.path, number, quote, text, under, key, value, is_alone, block)
            )
        above.append((indent, number, key or text.strip("<>{([ ")))
    return found
