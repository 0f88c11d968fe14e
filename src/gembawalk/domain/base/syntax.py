"""Tell a file's language from its path, and parse it with ast-grep."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_SOURCE_LENGTH = 1_000_000
"""Characters. A longer file is data or a bundle, and is not parsed."""

_ENDINGS = {
    "bash": "sh bash",
    "c": "c h",
    "cpp": "cc cpp cxx hh hpp",
    "csharp": "cs",
    "css": "css",
    "dart": "dart",
    "elixir": "ex exs",
    "go": "go",
    "haskell": "hs",
    "hcl": "hcl tf",
    "html": "htm html",
    "java": "java",
    "javascript": "js jsx cjs mjs",
    "json": "json",
    "kotlin": "kt kts",
    "lua": "lua",
    "nix": "nix",
    "php": "php",
    "python": "py pyi",
    "ruby": "rb",
    "rust": "rs",
    "scala": "scala",
    "solidity": "sol",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts cts mts",
    "yaml": "yaml yml",
}
LANGUAGES = tuple(_ENDINGS)
"""The languages that can be parsed, by the names that ast-grep gives them."""
_BY_ENDING = {end: language for language, ends in _ENDINGS.items() for end in ends.split()}


def language_of(path: str) -> str:
    """The language of the file at `path`, or nothing if it is not one that can be parsed."""
    _, dot, ending = path.rpartition(".")
    return _BY_ENDING.get(ending.lower(), "") if dot else ""


def ending_of(language: str) -> str:
    return _ENDINGS[language].split()[0]


def parse(source: str, language: str) -> "SgNode | None":
    """The root of the syntax tree, or None if the language is unknown or the source too long.

    Source with mistakes in it still parses, with `ERROR` nodes where they are. A byte-order mark
    and the carriage returns of CRLF are left out, so every line keeps its number.
    """
    # For a language that it does not know, ast-grep panics, which `except Exception` cannot catch.
    if language not in _ENDINGS or len(source) > MAX_SOURCE_LENGTH:
        return None
    from ast_grep_py import SgRoot

    text = source.removeprefix("\ufeff").replace("\r\n", "\n")
    return SgRoot(text.encode(errors="replace").decode(), language).root()


def lines_of(node: "SgNode") -> range:
    """The numbers of the lines that a node covers, counting from 1."""
    span = node.range()
    ends_with_break = span.end.column == 0 and span.end.line > span.start.line
    return range(span.start.line + 1, span.end.line + (1 if ends_with_break else 2))
