"""Show the first frame before Textual is loaded, which takes as long as all the rest of a start."""

import shutil
import sys
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

ALTERNATE_SCREEN = "\x1b[?1049h"
_BEGIN, _END = f"{ALTERNATE_SCREEN}\x1b[?25l\x1b[?7l", "\x1b[?7h\x1b[?25h\x1b[?1049l"
_usual_modes: list[list[Any]] = []


@contextmanager
def shown(paint: Callable[[int, int], str]) -> Iterator[None]:
    """`paint` is given the terminal's size. Keys wait, as they were typed, for Textual to read them."""
    if sys.stdin.isatty() and sys.stderr.isatty():
        frame = paint(*shutil.get_terminal_size())
        _usual_modes.append(termios.tcgetattr(sys.stdin))
        modes = termios.tcgetattr(sys.stdin)
        modes[tty.LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN | termios.ISIG)
        modes[tty.IFLAG] &= ~(termios.IXON | termios.ICRNL)
        termios.tcsetattr(sys.stdin, termios.TCSANOW, modes)
        print(_BEGIN + frame, end="", file=sys.stderr, flush=True)
    try:
        yield
    finally:
        if usual := take_over():
            with suppress(OSError, termios.error):
                termios.tcsetattr(sys.stdin, termios.TCSANOW, usual)
                print(_END, end="", file=sys.stderr, flush=True)


def take_over() -> list[Any] | None:
    """If the first frame is showing, return the terminal's modes for the caller to put back."""
    return _usual_modes.pop() if _usual_modes else None
