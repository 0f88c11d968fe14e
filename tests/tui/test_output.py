"""However little is sent to the terminal, it ends up with the right cells."""

import random

import pyte
import pytest

from gembawalk.tui.output.painter import Painter
from gembawalk.tui.output.style_codes import shortened
from gembawalk.tui.pane import Pane, View
from gembawalk.tui.rows import Span
from gembawalk.tui.themes import Appearance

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


ROLES = ["", "title", "selected", "muted", "tab", "cursor", "selected faded"]


def painter(theme="dark"):
    return Painter(Appearance(theme, pytest.fail, ascii_only=False))


def filled(rows, columns=20):
    (pane := Pane(lambda width: View(rows))).draw(columns, len(rows))
    return pane.rows


def as_seen(screen):
    """A space shows only its background, unless it is underlined or reversed."""
    cells = (screen.buffer[y][x] for y in range(screen.lines) for x in range(screen.columns))
    return [c if c.data != " " or c.underscore or c.reverse else c.bg for c in cells]


@pytest.mark.parametrize("theme", ["dark", "terminal"])
def test_painting_only_the_changes_gives_the_same_screen_as_painting_it_all(theme):
    draw, kept, running = random.Random(2), painter(theme), pyte.Screen(20, 4)
    rows = [[Span("")] * 5 for _ in range(4)]
    for _ in range(300):
        text = draw.choice(["a", "bc", " ", "   ", "│", "日本", ""])
        rows[draw.randrange(4)][draw.randrange(5)] = Span(text, draw.choice(ROLES))
        pyte.Stream(running).feed(kept.paint(filled(rows)))
        pyte.Stream(fresh := pyte.Screen(20, 4)).feed(painter(theme).paint(filled(rows)))
        assert as_seen(running) == as_seen(fresh)
        assert running.display[0].rstrip() == "".join(span.text for span in rows[0]).rstrip()


@pytest.mark.parametrize("theme", ["dark", "terminal"])
def test_erasing_long_gaps_shows_the_same_as_sending_spaces_in_fewer_bytes(theme, monkeypatch):
    draw, erasing = random.Random(3), painter(theme)
    monkeypatch.setenv("TERM", "screen-256color")
    screens = {erasing: pyte.Screen(60, 1), (plain := painter(theme)): pyte.Screen(60, 1)}
    sent = dict.fromkeys(screens, "")
    for _ in range(300):
        texts = draw.choices(["abc" * 4, "日本", " " * 14, f"a{' ' * 12}b", " "], k=4)
        rows = filled([[*map(Span, texts, draw.sample(ROLES, 4))]], 60)
        for each, screen in screens.items():
            pyte.Stream(screen).feed(output := each.paint(rows))
            sent[each] += output
        assert as_seen(screens[erasing]) == as_seen(screens[plain])
    assert "X" not in sent[plain]
    assert len(sent[erasing]) < len(sent[plain])


def test_a_shorter_line_sends_only_its_text_and_the_spaces_that_cover_the_old():
    terminal = painter("terminal")
    terminal.paint(filled([[Span("same")], [Span("│"), Span("longer")]]))
    sent = terminal.paint(filled([[Span("same")], [Span("│"), Span("less")]]))
    assert sent == "\x1b[2;2H\x1b[39;49mless  \x1b[0m"


@pytest.mark.parametrize(("before", "erases"), [("abcd" * 5, True), ("abc日本" * 3, False)])
def test_nothing_is_erased_where_there_were_wide_characters(before, erases):
    (terminal := painter()).paint(filled([[Span(before)]], 30))
    sent = terminal.paint(filled([[Span(" " * 14, "selected"), Span("end")]], 30))
    assert ("\x1b[14X" in sent) == erases
