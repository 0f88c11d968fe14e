"""Find the work of a closed item when no commit names it.

Each item claims the commit near its closing whose words are most like its own, if they are alike
enough. Then the items that claim one commit compete for it.

To bring stored links up to date after a change, take the `Span` of what changed: a commit's
`authored_at`, or an item's `closing_times`, old and new. The commits in `span.widened()` may have new
links. Give `infer` the commits and the items in `span.widened().widened()`, and keep its answer for
those commits alone.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from gembawalk.domain.base.dates import DAY, span
from gembawalk.domain.base.text import listing, shorten
from gembawalk.domain.evidence.inference.clues import Closing, CommitSummary, InferredLink
from gembawalk.domain.evidence.inference.similarity import Text, Vocabulary
from gembawalk.domain.evidence.inference.terms import spellings
from gembawalk.domain.evidence.inference.timeline import (
    DAYS_AFTER,
    DAYS_BEFORE,
    Timeline,
    closing_times,
)
from gembawalk.domain.evidence.tickets import closed_without_work
from gembawalk.domain.work.items import Item

MIN_SCORE = 0.22
"""A score is the likeness of the words, from 0 to 1, times the trust that the timing earns."""
MIN_SCORE_IF_OWNED = 0.4
"""A commit that is known to be another item's work needs this score."""
MIN_SCORE_OF_OWN_WORDS = 0.14
"""An item shares a commit with a better match if words that the other lacks give it this score."""
MIN_SHARED_TERMS = 2
AS_GOOD = 0.85
"""A score that is this share of the best one is too close to be told from it."""
TRUST_IN_CLOSING_COMMIT = 1.3
TRUST_IF_OLDER_THAN_ITEM = 0.6
MAX_CLOSED_TOGETHER = 4
"""A commit that closes more items than this is only catching up with the tracker."""
MAX_WORDS_IN_REASON = 3
MAX_WORD_IN_REASON = 40


class _Ticket(NamedTuple):
    """An item at one of the times when it was closed."""

    item: Item
    text: Text
    closed_at: float
    closed_again: bool
    closing_commits: Set[str]


class _Claim(NamedTuple):
    ticket: _Ticket
    commit: CommitSummary
    score: float
    scores: dict[str, float]
    """What each shared term adds to the score."""


def infer(
    items: Iterable[Item],
    commits: Iterable[CommitSummary],
    closings: Iterable[Closing] = (),
    *,
    parents: Set[str] = frozenset(),
) -> list[InferredLink]:
    """The likely work of the closed items, sorted by item.

    Items that have work by another kind of link compete for commits like the rest. `parents` take
    no part, since their work is their children's.
    """
    timeline = Timeline(commits)
    claims: dict[str, list[_Claim]] = defaultdict(list)
    for claim in _claims(_tickets(items, closings, parents), timeline):
        claims[claim.commit.sha].append(claim)
    return sorted(
        InferredLink(id, sha, _reason(claim))
        for sha, rivals in claims.items()
        for id, claim in _winners(rivals).items()
    )


def _body(item: Item) -> list[str]:
    return [item.description, item.acceptance, item.notes, item.close_reason]


def _tickets(
    items: Iterable[Item], closings: Iterable[Closing], parents: Set[str]
) -> Iterator[_Ticket]:
    closings_of: dict[str, list[Closing]] = defaultdict(list)
    for closing in closings:
        closings_of[closing.item].append(closing)
    for item in items:
        times = closing_times(item, closings_of[item.id])
        if times and item.id not in parents and not closed_without_work(item):
            text = Text(item.title, _body(item))
            shas = {c.sha for c in closings_of[item.id] if c.together <= MAX_CLOSED_TOGETHER}
            yield from (_Ticket(item, text, at, at < times[-1], shas) for at in times)


def _claims(tickets: Iterable[_Ticket], timeline: Timeline) -> Iterator[_Claim]:
    """Words are weighed anew for each day, among the tickets and commits of the days around it."""
    by_day: dict[int, list[_Ticket]] = defaultdict(list)
    for ticket in tickets:
        by_day[int(ticket.closed_at // DAY)].append(ticket)
    for day, closed in by_day.items():
        days = range(day - DAYS_BEFORE, day + DAYS_AFTER + 1)
        neighbours = [ticket.text for each in days for ticket in by_day.get(each, ())]
        vocabulary = Vocabulary([*neighbours, *timeline.texts_around(day)])
        for ticket in closed:
            claims = list(_matches(ticket, timeline, vocabulary))
            best = max((claim.score for claim in claims), default=0)
            yield from (claim for claim in claims if claim.score >= AS_GOOD * best)


def _matches(ticket: _Ticket, timeline: Timeline, vocabulary: Vocabulary) -> Iterator[_Claim]:
    """The commits whose score for this ticket is high enough."""
    for place in timeline.candidates(ticket.text, ticket.closed_at, vocabulary):
        commit = timeline.commits[place]
        trust = timeline.nearness(place, ticket.closed_at)
        if commit.sha in ticket.closing_commits:
            trust = TRUST_IN_CLOSING_COMMIT
        elif commit.authored_at < ticket.item.created_at <= ticket.closed_at:
            trust *= TRUST_IF_OLDER_THAN_ITEM
        shares = vocabulary.likeness(ticket.text, timeline.texts[place])
        score = trust * math.fsum(shares.values())
        owned = commit.owners and ticket.item.id not in commit.owners
        if len(shares) >= MIN_SHARED_TERMS and score >= (
            MIN_SCORE_IF_OWNED if owned else MIN_SCORE
        ):
            yield _Claim(ticket, commit, score, {t: trust * share for t, share in shares.items()})


def _winners(rivals: Sequence[_Claim]) -> dict[str, _Claim]:
    """Of the claims to one commit, the best, and those that the better ones do not explain away."""
    owners = rivals[0].commit.owners
    ranked = sorted(
        rivals,
        key=lambda c: (
            c.ticket.item.id not in owners,
            -c.score,
            c.ticket.item.id,
            c.ticket.closed_at,
        ),
    )
    winners: dict[str, _Claim] = {}
    explained: set[str] = set()
    for claim in ranked:
        level_with_best = not owners and claim.score >= AS_GOOD * ranked[0].score
        own = math.fsum(score for term, score in claim.scores.items() if term not in explained)
        if level_with_best or own >= MIN_SCORE_OF_OWN_WORDS:
            explained.update(claim.scores)
            winners.setdefault(claim.ticket.item.id, claim)
    return winners


def _reason(claim: _Claim) -> str:
    written: dict[str, str] = {}
    for text in [claim.ticket.item.title, *_body(claim.ticket.item)]:
        if missing := claim.scores.keys() - written.keys():
            written |= spellings(text, missing)
    # A scrap such as "re" or "ts" tells the operator little, whatever it scored.
    terms = sorted(written, key=lambda t: (len(written[t].encode()) < 3, -claim.scores[t], t))
    words = list(dict.fromkeys(written[term] for term in terms))[:MAX_WORDS_IN_REASON]
    quoted = listing([f'"{shorten(word, MAX_WORD_IN_REASON)}"' for word in words])
    return f"it shares the {'words' if words[1:] else 'word'} {quoted}, and {_timing(claim)}"


def _timing(claim: _Claim) -> str:
    ticket, commit = claim.ticket, claim.commit
    if commit.sha in ticket.closing_commits:
        return "marks the item as closed in the tracker's file"
    gap = ticket.closed_at - commit.authored_at
    amount = "less than a minute" if abs(gap) < 60 else span(abs(gap))
    closed = "first closed" if ticket.closed_again else "closed"
    return f"came {amount} {'before' if gap >= 0 else 'after'} the item was {closed}"
