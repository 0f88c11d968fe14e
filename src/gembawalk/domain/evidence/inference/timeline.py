"""When items were closed, which commits lie near, and how far in time a change can be felt."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gembawalk.domain.base.dates import DAY
from gembawalk.domain.evidence.inference.clues import Closing, CommitSummary
from gembawalk.domain.evidence.inference.similarity import Text, Vocabulary
from gembawalk.domain.evidence.messages import without_closings_in_passing
from gembawalk.domain.work.items import Item

DAYS_BEFORE, DAYS_AFTER = 4, 1
"""An item's work is looked for this long before and after it was closed."""
REACH = (DAYS_BEFORE + DAYS_AFTER + 1) * DAY
"""The links of a commit depend on no commit or closing time that is further from it than this.

The items that may claim it look both ways, and their words are weighed over whole days.
"""
SAME_TIME = 300.0
"""A commit within this many seconds of a closing is as near as can be."""
FADING = 0.15
"""How fast a likeness loses its force with each doubling of the distance."""
LATE = 2
"""A commit after the closing counts as this many times further than one before it."""
MAX_CLOSINGS = 5
MAX_TITLE_TERMS = 12
MAX_COMMITS_PER_TERM = 16
MAX_CANDIDATES = 12
MAX_NEAREST = 2
"""This many commits on each side of a closing are compared, whatever the title says."""


class Span(NamedTuple):
    """A stretch of time, with both of its ends."""

    start: float
    end: float

    def holds(self, at: float) -> bool:
        return self.start <= at <= self.end

    def widened(self) -> "Span":
        """The commits that a change here can affect, or the data that the commits here depend on."""
        return Span(self.start - REACH, self.end + REACH)


def closing_times(item: Item, closings: Iterable[Closing]) -> list[float]:
    """When the item was closed: more than once if it was reopened, or done on two branches."""
    if item.live:
        return []
    ordered = sorted(closings, key=lambda c: (c.authored_at, c.sha))
    if ordered and not (first := ordered[0]).closed_at:
        # The tracker kept no time then, so a later one was made up by an import or a migration.
        return [min(first.authored_at, item.closed_at or math.inf)]
    times: list[float] = []
    for at in filter(None, [item.closed_at, *(closing.closed_at for closing in ordered)]):
        times += [at] if all(abs(at - other) > SAME_TIME for other in times) else []
    return sorted(times[:MAX_CLOSINGS])


def nearness(distance: float) -> float:
    """The share of its force that a likeness keeps at this distance."""
    return 1 / (1 + FADING * math.log2(max(1, distance)))


def _text(commit: CommitSummary) -> Text:
    message = without_closings_in_passing(commit.message)
    return Text(message.partition("\n")[0], [message, " ".join(commit.paths)])


class Timeline:
    """Commits in the order of time. A commit is known by its place in that order."""

    def __init__(self, commits: Iterable[CommitSummary]) -> None:
        self.commits = sorted((c for c in commits if c.paths), key=lambda c: (c.authored_at, c.sha))
        self.texts = [_text(commit) for commit in self.commits]
        self._times = [commit.authored_at for commit in self.commits]
        self._place_of = {commit.sha: place for place, commit in enumerate(self.commits)}
        self._places_with: dict[str, list[int]] = defaultdict(list)
        for place, text in enumerate(self.texts):
            for term in text.terms:
                self._places_with[term].append(place)

    def _between(self, start: float, end: float) -> range:
        return range(bisect_left(self._times, start), bisect_right(self._times, end))

    def around(self, closed_at: float) -> range:
        """The commits that could be the work of an item that was closed then."""
        return self._between(closed_at - DAYS_BEFORE * DAY, closed_at + DAYS_AFTER * DAY)

    def among(self, shas: Iterable[str], closed_at: float) -> list[CommitSummary]:
        """Those of the commits that could be the work of an item that was closed then."""
        places = sorted(self._place_of.get(sha, -1) for sha in shas)
        return [self.commits[place] for place in places if place in self.around(closed_at)]

    def next_to(self, at: float, within: float) -> list[CommitSummary]:
        """The last commit before that time and the first after it, if they are near enough."""
        middle = bisect_right(self._times, at)
        both = self.commits[max(0, middle - 1) : middle + 1]
        return [commit for commit in both if abs(commit.authored_at - at) <= within]

    def texts_around(self, day: int) -> Sequence[Text]:
        """Those of all the commits that could be the work of an item closed on that day."""
        places = self._between((day - DAYS_BEFORE) * DAY, (day + 1 + DAYS_AFTER) * DAY)
        return self.texts[places.start : places.stop]

    def candidates(self, ticket: Text, closed_at: float, vocabulary: Vocabulary) -> list[int]:
        """The commits next to the closing, and the few near it that have most of the title."""
        near, middle = self.around(closed_at), bisect_right(self._times, closed_at)
        rarest_first = sorted(ticket.headline, key=lambda term: (-vocabulary.weight[term], term))
        found: dict[int, float] = defaultdict(float)
        terms_found = 0
        for term in rarest_first:
            having = self._places_with.get(term, [])
            centre, each_way = bisect_left(having, middle), MAX_COMMITS_PER_TERM // 2
            start = max(bisect_left(having, near.start), centre - each_way)
            stop = min(bisect_left(having, near.stop), centre + each_way)
            for place in having[start:stop]:
                found[place] += vocabulary.weight[term]
            terms_found += start < stop
            if terms_found == MAX_TITLE_TERMS:
                break
        best_first = sorted(found, key=lambda place: (-found[place], abs(place - middle), place))
        nearest = range(max(near.start, middle - MAX_NEAREST), min(near.stop, middle + MAX_NEAREST))
        return list(dict.fromkeys([*nearest, *best_first]))[:MAX_CANDIDATES]

    def distance(self, place: int, closed_at: float) -> float:
        """1 for a commit made at the closing, and more the further it is.

        Distance is both time and the number of commits as near, since an hour is long on a busy day
        and short on a quiet one.
        """
        at = self._times[place]
        gap = abs(closed_at - at)
        as_near = len(self._between(closed_at - gap, closed_at + gap))
        return max(1, math.sqrt(gap / SAME_TIME * as_near) * (LATE if at > closed_at else 1))
