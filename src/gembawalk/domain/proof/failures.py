"""Tell which tests failed, so that an old failure in the same file need not spoil a proof."""

import re
from collections import defaultdict
from collections.abc import Mapping

from gembawalk.domain.done import outline
from gembawalk.domain.done.source import Source

MAX_FAILURES = 50

_LINES = re.compile(
    r"^(?:FAILED|ERROR) (?P<pytest>\S.*?)(?: - .*)?$"
    r"|^(?:FAIL|ERROR): (?P<unittest>\w+ \(.*)$"
    r"|^ FAIL  (?P<vitest>.+)$"
    r"|^  ● (?!Console$)(?P<jest>.+)$"
    r"|^ *--- FAIL: (?P<go>\S+)"
    r"|^test (?P<cargo>.+) \.\.\. FAILED$",
    re.MULTILINE,
)


def named_in(output: str) -> tuple[str, ...]:
    """The failures as the runner names them. With too many, none is given."""
    named = {found[found.lastgroup or 0] for found in _LINES.finditer(output)}
    named = {name for name in named if not name.startswith("(")}  # unittest's closing count
    return tuple(sorted(named)) if len(named) <= MAX_FAILURES else ()


def own_name(failure: str) -> str:
    """The test's name in its source, without its file, its suites or its parameters."""
    if re.search(" [>›] ", failure):
        return re.split(" [>›] ", failure)[-1]
    if found := re.match(r"(?:[^\[ ]*::)?(\w+)(?:$|\[|/[^.]*$| \()", failure):
        return found[1]
    return failure


def untouched(before: Mapping[str, str], after: Mapping[str, str]) -> frozenset[str]:
    """The names of the tests whose text is the same in both sets of files, which go by path."""
    old, new = _tests(before), _tests(after)
    return frozenset(name for name, texts in new.items() if old.get(name) == texts)


def _tests(files: Mapping[str, str]) -> dict[str, list[str]]:
    found = defaultdict[str, list[str]](list)
    for path, text in files.items():
        for unit in outline.units(Source(path, text.split("\n"), ())):
            found[unit.name] += [unit.text] if unit.role == "test" else []
    return {name: texts for name, texts in found.items() if texts}
