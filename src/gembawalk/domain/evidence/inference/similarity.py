"""How alike a ticket and a commit are, going by the terms that they share."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from gembawalk.domain.evidence.inference.terms import is_east_asian, terms_of, terms_of_all

HEADLINE_WEIGHT = 3
"""A term in a title or a subject counts this many times."""
TITLE_SHARE = 0.2
"""The part of the likeness that is how much of the title the commit repeats."""
EXTRA_TEXTS = 30
"""Rarity assumes this many more texts without the term, as a quiet week has too few to judge by."""
PADDING = 3.0
"""The weight of an unshared term that every text is given, so that two words are no sure match."""


class Text:
    """The terms of a ticket or of a commit."""

    def __init__(self, headline: str, rest: Iterable[str]) -> None:
        self.headline = terms_of(headline)
        self.terms = self.headline | terms_of_all(rest)
        self.east_asian = (
            set() if "".join(self.terms).isascii() else set(filter(is_east_asian, self.terms))
        )


class Vocabulary:
    """Weighs each term by its rarity among some texts, and compares texts that are among them."""

    def __init__(self, texts: Sequence[Text]) -> None:
        counts: Counter[str] = Counter()
        for text in texts:
            counts.update(text.terms)
        total = len(texts) + EXTRA_TEXTS
        self.weight = {term: math.log(total / count) for term, count in counts.items()}
        self._sizes: dict[tuple[Text, bool], tuple[float, float]] = {}

    def likeness(self, ticket: Text, commit: Text) -> dict[str, float]:
        """What each shared term adds to a likeness that runs from 0 to 1.

        Most of it is the cosine of the two texts. The rest is the share of the title that the commit
        repeats, which stays high when one commit does the work of many tickets.
        """
        # A ticket in Japanese and a commit in English can only meet in names from the code.
        same_script = bool(ticket.east_asian and commit.east_asian)
        ticket_length, title_weight = self._size(ticket, same_script)
        commit_length, _ = self._size(commit, same_script)
        scale = (1 - TITLE_SHARE) / (ticket_length * commit_length)
        shares = {}
        for term in ticket.terms & commit.terms:
            weight = self.weight[term]
            share = scale * weight * weight * (HEADLINE_WEIGHT if term in commit.headline else 1)
            if term in ticket.headline:
                share = share * HEADLINE_WEIGHT + TITLE_SHARE * weight / title_weight
            shares[term] = share
        return shares

    def _size(self, text: Text, with_east_asian: bool) -> tuple[float, float]:
        """The length of the text as a vector, and the weight of its headline."""
        if (key := (text, with_east_asian)) not in self._sizes:
            terms = text.terms if with_east_asian else text.terms - text.east_asian
            headline = [self.weight[term] for term in terms & text.headline]
            weights = [self.weight[term] for term in terms - text.headline]
            weights += [HEADLINE_WEIGHT * weight for weight in [*headline, PADDING]]
            # Unlike `sum`, `fsum` gives the same result in whatever order a set yields its terms.
            length = math.sqrt(math.fsum([weight * weight for weight in weights]))
            self._sizes[key] = length, math.fsum(headline) + PADDING
        return self._sizes[key]
