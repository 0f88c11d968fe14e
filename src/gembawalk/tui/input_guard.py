"""Keep bytes that make no sense, as from a noisy line or another encoding, from ending the walk.

Textual's input thread ends the application at the first that it cannot read. It has no setting for
that, so the two names that its driver looks up are replaced.
"""

import codecs
from collections.abc import Iterable
from functools import partial

from textual import events
from textual._parser import Parser
from textual._xterm_parser import XTermParser
from textual.drivers import linux_driver
from textual.message import Message

_MAX_CELLS = 2_000_000


class ForgivingParser(XTermParser):
    def feed(self, data: str) -> Iterable[Message]:
        """A sequence that the parser fails on is dropped, and what follows it is still read."""
        for character in data or [""]:
            try:
                yield from filter(_makes_sense, super().feed(character))
            except (ValueError, ArithmeticError):
                Parser.__init__(self)  # it starts again, and keeps what it knows of the terminal


def _makes_sense(message: Message) -> bool:
    if isinstance(message, events.Key):  # half of a surrogate pair can be neither shown nor stored
        return not any("\ud800" <= each <= "\udfff" for each in message.character or "")
    return not isinstance(message, events.Resize) or 0 < message.size.area <= _MAX_CELLS


def install() -> None:
    vars(linux_driver).update(
        getincrementaldecoder=lambda name: partial(codecs.getincrementaldecoder(name), "replace"),
        XTermParser=ForgivingParser,
    )
