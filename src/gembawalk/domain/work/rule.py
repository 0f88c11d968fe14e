"""A signal that is written in a file, as data. It is a dataclass, as the rest of a persona is."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from msgspec import Struct

FileGroup = Literal["", "code", "source", "tests", "docs", "markup", "pipeline"]


@dataclass(frozen=True)
class Rule:
    """It fires when all of its conditions match. docs/rules.md describes each key."""

    id: str
    message: str
    about: str = ""
    fix: str = ""
    weight: int = 65
    look: bool = True
    """Whether finished work on which it fires needs a look."""

    paths: tuple[str, ...] = ()
    unless_paths: tuple[str, ...] = ()
    files: FileGroup = ""
    language: str = ""

    pattern: str = ""
    selector: str = ""
    added: str = ""
    removed: str = ""
    unless_line: str = ""
    only_code: bool = False

    labels: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    title: str = ""
    unless_title: str = ""
    says: str = ""
    unless_says: str = ""
    only_open: bool = False
    unless_reviewed: bool = False

    fires_on: tuple[str, ...] = ()
    quiet_on: tuple[str, ...] = ()

    @property
    def reads_lines(self) -> bool:
        return bool(self.pattern or self.added or self.removed)

    @property
    def reads_diff(self) -> bool:
        return self.reads_lines or bool(self.paths or self.files or self.language)

    @property
    def conditions(self) -> "Rule":
        """The rule without its wording and its examples, which have no say in where it fires."""
        bare = Rule(self.id, "")
        return replace(self, **{key: getattr(bare, key) for key in _NOT_CONDITIONS})


_NOT_CONDITIONS = ("message", "about", "fix", "weight", "look", "fires_on", "quiet_on")

Rules = dict[str, tuple[Rule, ...]]
"""Rules by their id. Those that share one are alternatives, and the first that fires speaks."""


def by_id(rules: Iterable[Rule]) -> Rules:
    grouped: Rules = {}
    for rule in rules:
        grouped[rule.id] = (*grouped.get(rule.id, ()), rule)
    return grouped


class Matches(Struct, frozen=True):
    """Where one ast-grep pattern matches in one version of a file."""

    lines: tuple[int, ...] = ()
    """The line on which each match starts."""
    incomplete_reason: str = ""
