"""Telling a file's language, and parsing whatever it holds."""

import pytest

from gembawalk.domain.base.syntax import LANGUAGES, MAX_SOURCE_LENGTH, language_of, lines_of, parse


@pytest.mark.parametrize(
    ("path", "language"),
    [("a/b.test.TSX", "tsx"), ("x.mjs", "javascript"), ("go", ""), ("v1.go/x", ""), ("a.sql", "")],
)
def test_a_path_gives_its_language(path, language):
    assert language_of(path) == language


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_parses_even_nonsense(language):
    assert parse("a\0 \ud800 (((", language).text().startswith("a")


def test_an_unknown_language_is_not_parsed():
    assert parse("select 1", "sql") is None


def test_a_huge_file_is_not_parsed():
    assert parse("x" * (MAX_SOURCE_LENGTH + 1), "python") is None


def test_a_byte_order_mark_and_crlf_change_nothing():
    function = parse("\ufeff\r\ndef f():\r\n    pass\r\n", "python").child(0)
    assert (function.text(), lines_of(function)) == ("def f():\n    pass", range(2, 4))
