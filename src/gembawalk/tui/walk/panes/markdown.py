"""Markdown as rows. It is parsed a piece at a time, so that a long text costs only what is seen.

The parser takes a tenth of the time to the first frame to import, so text shows as typed until
`load_parser` has been called.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from gembawalk.tui.rows import BLANK, Row, Span, paragraphs, width_of, wrap

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_PIECE_LENGTH = 2_000
_MAX_BLOCK_LENGTH = 32_000
"""A longer block, such as a pasted log, is cut and read as several."""
_MAX_INLINE_LENGTH = 4_000
"""A longer paragraph shows as typed."""
_MAX_PARSED_LENGTH = 100_000
"""So does the rest of a longer text, since the key that goes to its end would wait for the parser."""
_ROLES = {"strong": "bold", "em": "italic", "s": "strike", "link": "underline"}
_parser: "MarkdownIt | None" = None


def load_parser() -> None:
    global _parser
    from markdown_it import MarkdownIt

    # HTML and link definitions show as typed, so that no part of a ticket is hidden from its reader.
    _parser = MarkdownIt("js-default").disable(["reference", "inline", "image", "entity"])


def has_parser() -> bool:
    return _parser is not None


def markdown(text: str, width: int, *, escaped: bool = False) -> Iterator[Row]:
    """Backslashes show as typed, unless the text is known to be `escaped` with them."""
    # Agents often file a whole ticket as one line, with its breaks spelt out.
    if "\n" not in text and text.count("\\n") > 2:
        text = text.replace("\\n", "\n")
    if _parser is None:
        yield from paragraphs(text.strip()[:_MAX_BLOCK_LENGTH], width)
        return
    end = text.find("\n", _MAX_PARSED_LENGTH) + 1 or len(text)
    for number, block in enumerate(_top_blocks("\n".join(text[:end].splitlines()))):
        yield from [BLANK] if number else ()
        yield from _rows(block, width, escaped)
    yield from paragraphs(text[end:], width)


Block = Sequence["Token"]


def _split(tokens: Block) -> Iterator[Block]:
    """Each outermost element of `tokens`, from its opening token to its closing one."""
    start = depth = 0
    for index, token in enumerate(tokens):
        if not (depth := depth + token.nesting):
            yield tokens[start : index + 1]
            start = index + 1


@lru_cache(64)
def _parse(piece: str) -> list[Block]:
    return list(_split(_parser.parse(piece))) if _parser else []


def _top_blocks(text: str) -> Iterator[Block]:
    """A piece's last block may go on beyond it, so it is read again with the next piece."""
    start, length = 0, _PIECE_LENGTH
    while start < len(text):
        end = (
            text.find("\n", start + length, start + _MAX_BLOCK_LENGTH) + 1
            or start + _MAX_BLOCK_LENGTH
        )
        blocks = _parse(piece := text[start:end])
        if end >= len(text) or (len(blocks) < 2 and len(piece) >= _MAX_BLOCK_LENGTH):
            yield from blocks
            start, length = end, _PIECE_LENGTH
        elif len(blocks) < 2:
            length *= 4
        else:
            yield from blocks[:-1]
            line = (blocks[-1][0].map or [0])[0]
            start, length = (
                start + sum(len(each) + 1 for each in piece.split("\n")[:line]),
                _PIECE_LENGTH,
            )


def _rows(block: Block, width: int, escaped: bool) -> Iterator[Row]:
    first, inside = block[0], block[1:-1]
    match first.type:
        case "paragraph_open" | "heading_open":
            role = "heading" if first.type == "heading_open" else ""
            for line in _inline(inside[0].content, role, escaped):
                yield from wrap(line, width)
        case "fence" | "code_block":
            for text in first.content.expandtabs(4).splitlines():
                yield from wrap([Span(text, "code")], width, [Span("  ")])
        case "bullet_list_open" | "ordered_list_open":
            for item in _split(inside):
                mark = f"{item[0].info}{item[0].markup} " if item[0].info else "• "
                yield from _indented(
                    item[1:-1], width, Span(mark, "muted"), Span(" " * len(mark)), escaped
                )
        case "blockquote_open":
            yield from _indented(inside, width, bar := Span("│ ", "frame"), bar, escaped)
        case "table_open":
            yield from _table(inside, width)
        case "hr":
            yield [Span("─" * width, "frame")]


def _indented(tokens: Block, width: int, first: Span, rest: Span, escaped: bool) -> Iterator[Row]:
    width = max(8, width - len(rest.text))
    rows = (row for block in _split(tokens) for row in _rows(block, width, escaped))
    yield [first, *next(rows, BLANK)]
    yield from ([rest, *row] for row in rows)


def _table(tokens: Block, width: int) -> Iterator[Row]:
    """A table that is too wide for the pane shows each row as a list of its cells."""
    lines: list[list[Row]] = []
    for token in tokens:
        if token.type == "tr_open":
            lines.append([])
        elif token.type == "inline":
            lines[-1].append(_inline(token.content, "bold" if len(lines) == 1 else "")[0])
    widths = [max(map(width_of, column)) + 2 for column in zip(*lines, strict=True)]
    if sum(widths) - 2 <= width or len(lines) == 1:
        for line in lines:
            gaps = [
                Span(" " * (size - width_of(cell))) for cell, size in zip(line, widths, strict=True)
            ]
            yield from wrap(
                [s for cell, gap in zip(line, gaps, strict=True) for s in (*cell, gap)][:-1], width
            )
        return
    for line in islice(lines, 1, None):
        for number, (name, cell) in enumerate(zip(lines[0], line, strict=True)):
            label = Span("".join(span.text for span in name) + ": ", "muted")
            yield from wrap([label, *cell], width, [Span("  " if number else "• ", "muted")])


@lru_cache(512)
def _inline(text: str, role: str, escaped: bool = False) -> list[Row]:
    """The lines of one paragraph. Its own line breaks are kept, as in a comment on GitHub."""
    if _parser is None or len(text) > _MAX_INLINE_LENGTH:
        return [[Span(line, role)] for line in text.split("\n")]
    tokens = _parser.inline.parse(text, _parser, {}, [])
    lines: list[list[Span]] = [[]]
    roles, endings = [role], []
    for index, token in enumerate(tokens):
        line, style = lines[-1], " ".join(filter(None, roles))
        if token.type in ("softbreak", "hardbreak"):
            lines.append([])
        elif token.info == "escape" and not escaped:  # a ticket has more regexes than escapes
            line.append(Span(token.markup, style))
        elif token.nesting > 0:
            meant = _is_meant(tokens, index)
            roles.append(_ROLES[token.type.removesuffix("_open")] if meant else "")
            line += [] if meant else [Span(token.markup, style)]
            endings.append(_address(token) if meant else Span(token.markup, style))
        elif token.nesting < 0:
            roles.pop()
            line.append(endings.pop())
        else:
            line.append(
                Span(token.content, f"{style} code".strip() if token.tag == "code" else style)
            )
    return [*lines]


def _is_meant(tokens: Block, index: int) -> bool:
    """The marks in `__init__.py`, `src/*.py and lib/*.py` and `2*3*4` are not emphasis."""
    mark, before = tokens[index].markup, tokens[index - 1].content[-1:] if index else ""
    if mark == "*":
        return before in ("", " ", "(") and tokens[index + 1].content[:1] not in (".", "/")
    return not mark.startswith("_") and not (mark == "**" and before == "/")


def _address(token: "Token") -> Span:
    """A link's address is always shown, so that its words cannot stand for something else."""
    address = token.attrs.get("href") if token.markup != "autolink" else ""
    return Span(f" ({address})" if address else "", "muted")
