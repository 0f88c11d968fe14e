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
_HOLDS_PROSE = re.compile(
    r"(?i)\w*(?:prompt|instructions)|body|description|message|comment|claude_args"
)
_BLOCK_COMMENT = re.compile(r"(?s)<!--(?:(?!<!--).)*?-->|(?<!\S)/\*\s(?:(?!/\*\s).)*?\*/")
_HOLDS_COMMANDS = re.compile(r"run|\w*scripts?|commands?|cmds?|uses|id|entry|sh|bash|args|goal")
_IS_A_SCRIPT = re.compile(r"(?i)\.sh$|(?:make|just|jenkins)file$|pre-\w+$|noxfile|scripts?/\w+$")
NOT_THE_PRODUCT = re.compile(
    r"(?i)node_modules|vendor|generated|\.gen\b|coverage|venv|cache|worktree|fixtures|__\w+__|te?mp_"
    r"|\b(?:dist|build|target|te?mp|out|scratch|docs?|scripts|examples?|experiments|\w*results"
    r"|reports|artifacts|local)\b|\.d\.ts|\.config\.|\.min\.|TYPE_CHECKING|(?:^|/)\.\w"
    r"|\*\.\w*\.?(?:test|spec|stories|md)|package-info"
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
    def runs(self) -> bool:
        """Whether the line is a command, or a part of one."""
        is_listed = any(map(_HOLDS_COMMANDS.fullmatch, (self.key, *self.under[1:])))
        return is_listed or _IS_A_SCRIPT.search(self.path) is not None

    @property
    def runs_on_the_product(self) -> bool:
        """False for a rule that is set only for scripts, examples and the like."""
        scope = re.search(r"files: *\[(.*?)\]", self.block)
        return not (scope and NOT_THE_PRODUCT.search(scope[1]))

    @property
    def word(self) -> str:
        """The first word of its value, in lower case."""
        return found[0].lower() if (found := re.search(r"\w+", self.value)) else ""


def _live_lines(source: Source) -> list[str]:
    return _BLOCK_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), source.text).split("\n")


def changed_settings(source: Source, other: Source) -> list[Setting]:
    """A line also counts as changed if the file's `other` side has it only inside a long comment."""
    lines, live = _live_lines(source), set(_live_lines(other))
    changed = source.changed | {number for number, raw in enumerate(lines, 1) if raw not in live}
    name = section = source.path.rpartition("/")[2]
    found, above = list[Setting](), list[tuple[int, int, str]]()
    for number, raw in enumerate(lines if changed else (), 1):
        if not (text := _COMMENT.sub("", raw.strip()[:_MAX_LINE_LENGTH]).strip().rstrip(",")):
            continue
        # In YAML a list may stand level with its heading.
        indent = len(raw) - len(raw.lstrip()) + text.startswith("- ")
        while above and above[-1][0] >= indent:
            above.pop()
        if _SECTION.fullmatch(raw.rstrip()):
            section = f"{name} {text.strip('[]')}"
        key, value = pair.groups() if (pair := _PAIR.fullmatch(text)) else ("", text)
        names = (key, *(heading for _, _, heading in above))
        is_prose = _PROSE.search(text) or any(map(_HOLDS_PROSE.fullmatch, names))
        is_under_a_new_heading = not key and above and above[-1][1] in changed
        if (number in changed or is_under_a_new_heading) and not is_prose:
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
