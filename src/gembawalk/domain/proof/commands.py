"""Turn the `prove_command` setting and an item's tests into the commands to run."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from gembawalk.domain.base.syntax import language_of

Language = Literal["python", "javascript", "go", "rust", "java", "ruby", "other"]
ProveCommand = str | dict[Language, str]
"""One command, or one for each language of a project that has several."""

TESTS = "{tests}"
_PLACEHOLDER = re.compile(r"""(?<!\S)(["']?)\{tests\}\1(?![^\s;&|)])""")
_SAME_RUNNER = {"typescript": "javascript", "tsx": "javascript", "kotlin": "java", "scala": "java"}
_RUNNERS: dict[Language, str] = {
    "python": r"pytest|unittest",
    "javascript": r"vitest|jest|mocha|playwright|(?:node|bun|deno) (?:--)?test",
    "go": r"go test|gotestsum",
    "rust": r"cargo (?:test|nextest)",
    "java": r"mvnw?|gradlew?",
    "ruby": r"rspec",
}


class TestCommand(Struct, frozen=True):
    """A command line, and the files whose tests it runs."""

    line: str
    tests: tuple[str, ...]

    @property
    def script(self) -> str:
        """The line for `sh -c`. The paths are its arguments, and so are never read as shell."""
        return _PLACEHOLDER.sub('"$@"', self.line)

    @property
    def arguments(self) -> list[str]:
        return [*dict.fromkeys(word for path in self.tests for word in _arguments(path))]


def _arguments(path: str) -> list[str]:
    """Go tests whole packages. Cargo would take a path for a test's name, and run nothing."""
    if path.endswith(".go"):
        return [f"./{path}".rpartition("/")[0]]
    if path.endswith(".rs"):
        return []
    return [f"./{path}" if path[0] in "-@+" else path]


def by_language(setting: ProveCommand) -> dict[Language, str]:
    """A lone command that names a well-known runner gets the tests of that runner's language."""
    if not isinstance(setting, str):
        return {language: line.strip() for language, line in setting.items() if line.strip()}
    if not setting.strip():
        return {}
    named = [name for name, runner in _RUNNERS.items() if re.search(rf"\b(?:{runner})\b", setting)]
    return by_language({named[0] if len(named) == 1 else "other": setting})


def check(setting: ProveCommand) -> None:
    """Raise ValueError if the paths would land inside a longer word, which a shell might read."""
    for line in by_language(setting).values():
        try:
            words = list(shlex.shlex(line.replace(TESTS, "\0"), posix=True, punctuation_chars=True))
        except ValueError as error:
            raise ValueError(f"prove_command: {str(error).lower()}") from None
        if not line.count(TESTS) == words.count("\0") == len(_PLACEHOLDER.findall(line)):
            raise ValueError(f"prove_command: write {TESTS} as a word of its own, outside quotes")


def _language(path: str) -> Language:
    its = _SAME_RUNNER.get(language := language_of(path), language)
    return next((name for name in _RUNNERS if name == its), "other")


def for_tests(lines: Mapping[Language, str], tests: Sequence[str]) -> list[TestCommand]:
    """A test that no command is for is left out."""
    grouped: dict[str, list[str]] = {}
    for path in tests:
        if line := lines.get(_language(path)) or lines.get("other"):
            grouped.setdefault(line, []).append(path)
    return [TestCommand(line, tuple(its)) for line, its in grouped.items()]
