"""Tell a command's options from its other words, as `bd`, `gh` and gembawalk itself do."""

from collections.abc import Collection, Sequence
from typing import NamedTuple


class Arguments(NamedTuple):
    plain: list[str]
    options: list[tuple[str, str]]
    """Each option with its value, which is empty for a switch."""

    def value(self, *names: str) -> str:
        """The last value that was given counts."""
        return next((value for name, value in reversed(self.options) if name in names), "")

    def has(self, *names: str) -> bool:
        given = [value for name, value in self.options if name in names]
        return bool(given) and given[-1].lower() not in ("false", "f", "0")


def split(words: Sequence[str], with_values: Collection[str]) -> Arguments:
    """An unknown option is taken for a switch, so that it can never hide the word after it."""
    found, rest = Arguments([], []), iter(words)
    for word in rest:
        if word == "--":
            found.plain.extend(rest)
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            takes_next = name in with_values and not equals
            found.options.append((name, next(rest, "") if takes_next else value))
        elif word.startswith("-") and word != "-":
            for at, letter in enumerate(word[1:], 2):
                if f"-{letter}" in with_values or word[at:].startswith("="):
                    value = word[at:].removeprefix("=") if word[at:] else next(rest, "")
                    found.options.append((f"-{letter}", value))
                    break
                found.options.append((f"-{letter}", ""))
        else:
            found.plain.append(word)
    return found
