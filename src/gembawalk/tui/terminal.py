"""What the terminal can show, and what to do when the connection to it drops."""

import asyncio
import os
import select
import signal
import threading
from collections.abc import Callable, Coroutine
from typing import Any

from rich.cells import cell_len

_MAX_HANGUP_SECONDS = 10
"""Saving the place and the draft takes a moment, unless the disk or the machine is very busy."""
_ERASE_IN_COLOUR = ("xterm", "xterm-256color", "xterm-direct", "alacritty", "foot")
"""Terminfo gives these both `ech` and `bce`. Python is not always built with a way to ask it."""
_ASCII = str.maketrans("╭╮╰╯─│┊▌•·…✓×»→←↑↓▸◂■▲○−█▇▆▅▄▃▂▁░━›", "++++-|:>*.~+x>><^v><#^o-###==-__.=>")


def few_colours() -> bool:
    colourful = ("256", "direct", "kitty", "ghostty", "alacritty")
    term = os.environ.get("TERM", "256")
    return not os.environ.get("COLORTERM") and not any(name in term for name in colourful)


def ascii_only() -> bool:
    # Python itself sets LC_CTYPE to C.UTF-8 in the C locale, which says nothing of the terminal.
    own = os.environ.get("LC_CTYPE", "").replace("C.UTF-8", "")
    return "utf" not in (os.environ.get("LC_ALL") or own or os.environ.get("LANG", "")).lower()


def erases_in_colour() -> bool:
    """Whether the terminal can erase a run of cells, and gives them the background in force."""
    return os.environ.get("TERM") in _ERASE_IN_COLOUR


def in_ascii(text: str) -> str:
    """The result is as wide as `text`, so that columns hold."""
    plain = text.translate(_ASCII)
    if plain.isascii():
        return plain
    return "".join(c if c.isascii() else "?" * cell_len(c) for c in plain)


def watch(on_hangup: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """When the terminal goes, with or without SIGHUP, run `on_hangup` and end the process.

    Textual's own way out is not used: it writes to the terminal, and waits for that.
    """
    loop, once = asyncio.get_running_loop(), threading.Lock()

    def dropped() -> None:
        if not once.acquire(blocking=False):
            return
        nowhere = os.open(os.devnull, os.O_WRONLY)
        for descriptor in (1, 2):
            os.dup2(nowhere, descriptor)
        # Textual's input thread would spin on the dead terminal, and starve what is being saved.
        os.dup2(os.pipe()[0], 0)
        try:
            asyncio.run_coroutine_threadsafe(on_hangup(), loop).result(_MAX_HANGUP_SECONDS)
        finally:
            os._exit(128 + signal.SIGHUP)

    def wait_for_hangup() -> None:
        poll = select.poll()
        poll.register(0, 0)  # asking for nothing reports only errors and hang-ups
        if any(event & (select.POLLHUP | select.POLLERR) for _, event in poll.poll()):
            dropped()

    signal.signal(signal.SIGHUP, lambda *_: threading.Thread(target=dropped).start())
    threading.Thread(target=wait_for_hangup, daemon=True).start()
