"""Tickets as Markdown."""

import random
import re
from itertools import islice

import pytest

from gembawalk.tui.rows import width_of
from gembawalk.tui.walk.panes import markdown


@pytest.fixture(autouse=True)
def parser():
    markdown.load_parser()


def shown(text, width=40):
    return ["".join(span.text for span in row).rstrip() for row in markdown.markdown(text, width)]


@pytest.mark.parametrize(
    ("typed", "lines"),
    [
        ("# Plan\nDo **this** to `it`", ["Plan", "", "Do this to it"]),
        ("- a\n  - b\n3. c", ["• a", "  • b", "", "3. c"]),
        ("- [ ] open\n- [x] done", ["• [ ] open", "• [x] done"]),
        ("> one\n> two", ["│ one", "│ two"]),
        ("```py\n# not a heading\n\n\tx\n```", ["  # not a heading", "", "      x"]),
        ("a | bb\n-|-\nccc | d", ["a    bb", "ccc  d"]),
        (f"a | b\n-|-\n{'c' * 30} | {'d' * 30}", [f"• a: {'c' * 30}", f"  b: {'d' * 30}"]),
        ("[safe](http://example.com/x)", ["safe (http://example.com/x)"]),
        ("one\r\ntwo", ["one", "two"]),
        (r"# Plan\n\n- a\n- b", ["Plan", "", "• a", "• b"]),
    ],
)
def test_what_is_shown(typed, lines):
    assert shown(typed) == lines


@pytest.mark.parametrize(
    "typed",
    [
        "__init__.py and snake_case_name",
        "src/*.py and lib/*.py",
        "*.py, *.ts and a/**/b/**/c",
        "2*3*4",
        r"grep 'a\.b\|c'",
        "<!-- hidden --> List<int> &#27;",
        "[note]: http://example.com",
    ],
)
def test_what_only_looks_like_markup_shows_as_typed(typed):
    assert shown(typed) == [typed]


def test_emphasis_and_code_have_their_roles():
    (row,) = markdown.markdown("**a** *b* `c` ~~d~~", 40)
    styled = {span.text: span.role for span in row if span.text.strip()}
    assert styled == {"a": "bold", "b": "italic", "c": "code", "d": "strike"}


def test_any_text_keeps_its_words_and_fits_however_it_is_cut_into_pieces(monkeypatch):
    draw = random.Random(1)
    marks = [
        "\n",
        "\n",
        "\n\n",
        "\n- ",
        "\n> ",
        "\n# ",
        "\n    ",
        "\n```\n",
        " **",
        "** ",
        "`",
        " ",
    ]
    for _ in range(150):
        words = [f"w{number}x" for number in range(60)]
        text = "".join(f"{draw.choice(marks)}{word} " for word in words)
        whole = shown(text)
        with monkeypatch.context() as patch:
            patch.setattr(markdown, "_PIECE_LENGTH", 30)
            assert shown(text) == whole
        assert re.findall(r"w\d+x", " ".join(whole)) == words
        assert max(map(width_of, markdown.markdown(text, 40))) <= 40


@pytest.mark.parametrize(
    "unit", ["word ", "- item\n", "> ", "[", "*a ", "a | b\n-|-\n", "para\n\n"]
)
def test_the_top_of_a_huge_text_is_shown_without_reading_the_rest(unit):
    markdown._parse.cache_clear()
    assert list(islice(markdown.markdown(unit * 500_000, 60), 1))
    assert markdown._parse.cache_info().misses <= 4
