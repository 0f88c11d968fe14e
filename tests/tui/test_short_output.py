"""A shortened repaint paints the same cells."""

import random

import pyte

from gembawalk.tui.short_output import shortened

TEXT = ["", "31", "39", "97", "38;5;4", "38;2;1;2;3", "38;2;48;2;1"]
BACKGROUND = ["", "44", "49", "101", "48;5;31", "48;2;38;5;7"]
ATTRIBUTES = ["1", "3", "4", "7", "9"]


def painted(output):
    screen = pyte.Screen(60, 30)
    pyte.Stream(screen).feed(output.replace("\n", "\r\n") + "after")
    return [[screen.buffer[y][x] for x in range(60)] for y in range(30)]


def repaint(draw):
    for _ in range(20):
        codes = [*draw.sample(ATTRIBUTES, draw.randrange(3)), *map(draw.choice, (TEXT, BACKGROUND))]
        style, text = ";".join(filter(None, codes)), draw.choice(["a", "  ", "[0m", "é│"])
        move = f"\x1b[{draw.randrange(1, 9)};{draw.randrange(1, 9)}H"
        yield draw.choice(["", "", "\n", move, f"\n{move}", "\x1b[K"])
        yield f"\x1b[{style}m{text}\x1b[0m" if style else text


def test_any_repaint_paints_the_same_cells():
    draw = random.Random(1)
    for _ in range(200):
        output = "".join(repaint(draw))
        assert painted(shortened(output)) == painted(output)


def test_only_what_differs_is_sent():
    runs = "\x1b[1;31;44ma\x1b[0m\x1b[32;44mb\x1b[0m\n\x1b[2;1H\x1b[32;44mc\x1b[0m"
    assert shortened(runs) == "\x1b[1;31;44ma\x1b[32;22mb\x1b[2;1Hc\x1b[0m"


def test_dim_text_stays_dim_when_bold_ends():
    assert shortened("\x1b[1;2ma\x1b[0m\x1b[2mb\x1b[0m") == "\x1b[1;2ma\x1b[0;2mb\x1b[0m"
