"""The agenda's entries in the order of the screen, and the short ids that they go by."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from enum import IntEnum
from itertools import groupby

from gembawalk.domain.walk.agenda import Entry, Section
from gembawalk.domain.walk.walk import Choice, Verb

MAX_ID_LENGTH = 8


class Done(IntEnum):
    """The sections that come after those of the undecided entries."""

    DECIDED = max(Section) + 1
    DEFERRED = max(Section) + 2


Heading = Section | Done | str
"""A saved query's section goes by its name."""


def place_of(heading: Heading) -> int:
    return Section.SAVED if isinstance(heading, str) else heading


class Order:
    """This is worked out once for each change, so that a key costs the same on any agenda."""

    def __init__(self, entries: Sequence[Entry], choice: Callable[[str], Choice | None]) -> None:
        def section(entry: Entry) -> Heading:
            if (made := choice(entry.id)) is None:
                return entry.saved or entry.kind.section
            return Done.DEFERRED if made.verb is Verb.DEFER else Done.DECIDED

        saved = [*dict.fromkeys(entry.saved for entry in entries)]

        def place(entry: Entry) -> tuple[int, int]:
            heading = section(entry)
            return place_of(heading), saved.index(heading) if isinstance(heading, str) else 0

        self.listed = sorted(entries, key=place)
        self.sections = {name: list(its) for name, its in groupby(self.listed, section)}
        self.position = {entry.id: number for number, entry in enumerate(self.listed)}
        self.ids = [entry.id for entry in entries]
        self.queued = [entry.id for entry in self.listed if choice(entry.id) is None]


def short_ids(ids: Collection[str]) -> dict[str, str]:
    """A long id is mostly its project's prefix. As much goes as leaves it unlike every other."""
    parts = {item: item.removeprefix("commit:").split("-") for item in ids}
    long_prefixes = {each[0] for item, each in parts.items() if len(item) > MAX_ID_LENGTH}
    endings = {
        item: ["-".join(p[n:]) for n in reversed(range(len(p)))] for item, p in parts.items()
    }
    uses = Counter(ending for each in endings.values() for ending in each)
    return {
        item: next((ending for ending in endings[item] if uses[ending] == 1), item)
        for item in ids
        if parts[item][0] in long_prefixes
    }
