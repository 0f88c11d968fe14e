"""Match the regular expressions and globs that people write, in time that grows only with the text.

Both run on RE2, which never backtracks, so no pattern in a cloned repository can stall a walk.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

MAX_PROGRAM_SIZE = 2000
"""RE2's own measure of what a pattern can cost for each byte."""


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> Any:
    """No match goes past the end of a line. A pattern that will not do raises ValueError."""
    import re2

    if re.search(r"(?<!\\)\\[Az]", pattern):
        raise ValueError("is matched a line at a time; write ^ and $ for \\A and \\z")
    options = re2.Options()
    options.never_nl, options.never_capture, options.log_errors = True, True, False
    try:
        regex = re2.compile(f"(?m){pattern}".encode(), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").replace("(?m)", "", 1)
        lacks = cause.startswith(("invalid perl operator", "invalid escape"))
        hint = "; there is no look-around and no back-reference" if lacks else ""
        raise ValueError(f"is not a valid regular expression: {cause}{hint}") from None
    if regex.programsize > MAX_PROGRAM_SIZE:
        raise ValueError("would cost too much to match; shorten it, or lower its counts in {}")
    return regex


def has_match(pattern: str, text: str) -> bool:
    return compiled(pattern).search(text.encode(errors="replace")) is not None


def matching_lines(pattern: str, lines: Sequence[str]) -> Iterator[int]:
    """The index of each line that matches. All are searched at once, which is far quicker."""
    search, text = compiled(pattern).search, "\n".join(lines).encode(errors="replace")
    index = start = 0
    while index < len(lines) and (found := search(text, start)):
        index += text.count(b"\n", start, found.start())
        yield index
        index, start = index + 1, text.find(b"\n", found.start()) + 1


def spans(pattern: str, text: str, most: int) -> Iterator[tuple[int, int]]:
    """Where each of the first `most` matches starts and ends, in characters."""
    data = text.encode(errors="replace")
    for _, found in zip(range(most), compiled(pattern).finditer(data), strict=False):
        start, end = (len(data[:at].decode(errors="ignore")) for at in found.span())
        yield start, end


@lru_cache(maxsize=1024)
def path_matcher(*globs: str) -> Callable[[str], bool]:
    """Match paths against globs as `.gitignore` does. A malformed glob raises ValueError."""
    import re2
    from pathspec import GitIgnoreSpec

    try:
        matches = GitIgnoreSpec.from_lines(globs, backend="re2" if globs else "simple").match_file
    except (re2.error, re.error) as error:
        raise ValueError(f"one of {list(globs)} is not a valid glob: {error}") from None
    return lambda path: matches(path.encode(errors="replace").decode())
