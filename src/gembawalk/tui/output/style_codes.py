"""Send only the part of a style that differs from the one in force. A slow link waits for bytes."""

import re
from functools import lru_cache

RESET = "\x1b[0m"
_RUN = re.compile(r"\x1b\[([\d;]+)m([^\x1b\n]*)\x1b\[0m")
_MOVE = re.compile(r"\n?(\x1b\[\d+;\d+H)")
_CODE = re.compile(r"[34]8;2;\d+;\d+;\d+|[34]8;5;\d+|\d+")
_BOLD, _DIM, _NEITHER = "1", "2", "22"


def _by_part(style: str) -> dict[str, str]:
    """Map each thing that a style sets, which is a colour or an attribute, to its code."""

    def part(code: str) -> str:
        if re.match(r"[39]\d(;|$)", code):
            return "text"
        return "background" if re.match(r"(4|10)\d(;|$)", code) else code

    return {part(code): code for code in _CODE.findall(style)}


@lru_cache(maxsize=4096)
def switch(old: str, new: str) -> str:
    """Return the escape sequence that leads from one style's codes to another's."""
    before, after = _by_part(old), _by_part(new)
    codes = [code for part, code in after.items() if before.get(part) != code]
    dropped = before.keys() - after.keys()
    if dropped == {_BOLD} and _DIM not in after:
        codes.append(_NEITHER)
    elif dropped:
        codes = ["0", new]
    return f"\x1b[{';'.join(codes)}m" if codes else ""


def codes_in(output: str) -> str:
    """Return the codes of the first styled text in `output`."""
    return found[1] if (found := _RUN.search(output)) else ""


def shortened(output: str) -> str:
    """Return output that paints the same cells, and that also ends with no style in force.

    Textual spells out each run of text's whole style, and resets it afterwards.
    """
    pieces, shown, style = _RUN.split(output), [], ""
    for gap, wanted, text in zip(pieces[:-1:3], pieces[1::3], pieces[2::3], strict=True):
        if move := gap and _MOVE.fullmatch(gap):
            shown.append(move[1])
        elif gap:
            shown += [RESET if style else "", gap]
            style = ""
        shown += [switch(style, wanted), text]
        style = wanted
    return "".join([*shown, RESET if style else "", pieces[-1]])
