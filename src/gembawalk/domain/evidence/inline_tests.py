"""Find the tests that live inside a source file."""

import re
from collections.abc import Iterator

from gembawalk.domain.work.source_text import code_only

_RUST = (
    r"#!?\[\s*(?:cfg\(\s*(?:all\((?:[^()\]]{0,200},)?\s*)?test\s*[,)]"
    r"|(?:\w+::)*(?:test|rstest|test_case|bench|wasm_bindgen_test)\s*[(\]])"
)
_TEST_STARTS = {
    r"\.rs$": ("#", _RUST),
    r"\.zig$": ("test", r"(?m)^[ \t]*test\b"),
    r"\.[cm]?[jt]sx?$": ("import.meta.vitest", r"\bif\s*\(\s*import\.meta\.vitest\b"),
}
"""For each language, text that is quick to look for, and then the whole start of a test."""
_PUNCTUATION = re.compile(r"[][(){};,]")
_RUST_ITEM = re.compile(r"\b(?:fn|impl|struct|enum|trait|type|static|const|let)\b")
_RUST_FENCE_WORDS = r"(?:rust|should_panic|no_run|compile_fail|edition\d+|[, ])*"


def inline_test_lines(path: str, text: str) -> set[int]:
    """The numbers of the lines that belong to tests, counted from 1."""
    found: set[int] = set()
    if path.endswith(".py") and ">>>" in text:
        found.update(_python_doctests(path, text))
    if path.endswith(".rs") and "```" in text:
        found.update(_rust_doctests(text))
    for suffix, (word, start) in _TEST_STARTS.items():
        if re.search(suffix, path) and word in text and re.search(start, text):
            found.update(_test_blocks(code_only(path, text), re.compile(start)))
    return found


def _test_blocks(code: str, starts: re.Pattern[str]) -> Iterator[int]:
    end, last = 0, 1
    while found := starts.search(code, end):
        first = last + code.count("\n", end, found.start())
        end = _block_end(code, found.start())
        last = first + code.count("\n", found.start(), end)
        yield from range(first, last + 1)


def _block_end(code: str, start: int) -> int:
    """Where the item at `start` ends. Rust's `#![…]` applies to the rest of the block around it."""
    depth, whole_block = 0, code.startswith("#![", start)
    is_field = code[start] == "#"
    for mark in _PUNCTUATION.finditer(code, start):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth < 0:
            return mark.start()
        if depth or whole_block:
            continue
        if mark[0] == "," and is_field:  # a comma ends a field, but not `impl<A, B>`
            is_field = not _RUST_ITEM.search(code, start, mark.start())
        if mark[0] in "};" or (mark[0] == "," and is_field):
            return mark.end()
    return len(code)


def _python_doctests(path: str, text: str) -> Iterator[int]:
    """An example runs from its prompt to a blank line, or to the end of its docstring."""
    in_example = False
    pairs = zip(text.split("\n"), code_only(path, text).split("\n"), strict=True)
    for number, (line, code) in enumerate(pairs, 1):
        words = line.strip()
        in_example = (in_example or words.startswith(">>> ")) and bool(words) and not code.strip()
        if in_example:
            yield number
        in_example = in_example and not words.endswith(('"""', "'''"))


def _rust_doctests(text: str) -> Iterator[int]:
    in_fence = is_run = False
    for number, line in enumerate(text.split("\n"), 1):
        if not line.lstrip().startswith(("///", "//!")):
            in_fence = False
        elif (words := line.strip()[3:].strip()).startswith("```"):
            in_fence, is_run = not in_fence, bool(re.fullmatch(_RUST_FENCE_WORDS, words[3:]))
        elif in_fence and is_run:
            yield number
