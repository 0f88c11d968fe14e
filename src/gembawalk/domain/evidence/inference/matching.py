"""Find the work of a closed item when no commit names it.

Each item claims the commit near its closing whose words are most like its own, if they are alike
enough. Then the items that claim one commit compete for it.

To bring stored links up to date after a change, take the `Span` of what changed: a commit's
`authored_at`, or an item's `closing_times`, old and new. The commits in `span.widened()` may have new
links. Give `infer` the commits and the items in `span.widened().widened()`, and keep its answer for
those commits alone.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from statistics import median_low
from typing import NamedTuple

from gembawalk.domain.base.dates import DAY, span
from gembawalk.domain.evidence.inference.added_lines import Hunch
from gembawalk.domain.evidence.inference.clues import Closing, CommitSummary, InferredLink
from gembawalk.domain.evidence.inference.similarity import Text, Vocabulary
from gembawalk.domain.evidence.inference.terms import quoted_words, terms_of
from gembawalk.domain.evidence.inference.timeline import (
    DAYS_AFTER,
    DAYS_BEFORE,
    SAME_TIME,
    Timeline,
    closing_times,
    nearness,
)
from gembawalk.domain.evidence.tickets import closed_without_work, was_done_before
from gembawalk.domain.work.items import Item

MIN_SCORE = 0.22
"""A score is the likeness of the words, from 0 to 1, times the trust that the timing earns."""
MIN_SCORE_IF_OWNED = 0.4
"""A commit that is known to be another item's work needs this score."""
MIN_SCORE_OF_OWN_WORDS = 0.14
"""An item shares a commit with a better match if words that the other lacks give it this score."""
PLAIN_LIKENESS = 0.3
"""Words that are this alike show where an item's work is, whenever it was closed."""
MIN_SHARED_TERMS = 2
"""One is enough only where it is all that both the title and the subject say."""
AS_GOOD = 0.85
"""A score that is this share of the best one is too close to be told from it."""
TRUST_IN_CLOSING_COMMIT = 1.3
TRUST_IF_OLDER_THAN_ITEM = 0.6
MAX_CLOSED_TOGETHER = 4
"""A commit that closes more items than this may only be catching up, so its lines have to tell."""
MIN_FILES_TO_SHARE = 3
"""The lines of a smaller commit, which is one item's work already, are not read for another."""
MAX_BULLETS_OF_ONE_CHANGE = 4
_BULLET = re.compile(r"\n\s{0,4}[-*] ")
CLOSED_WITH = 1800
"""The added lines of the commits next to a closing are read, if they are within these seconds."""


class _Ticket(NamedTuple):
    """An item at one of the times when it was closed."""

    item: Item
    text: Text
    closed_at: float
    closed_again: bool
    closing_commits: Set[str]
    closed_among_many: Set[str] = frozenset()
    """The closing commits that close too many items to be trusted for it."""
    merged_later: bool = False
    """`closed_at` is only when a closing commit came, as a squash does days after the work."""


class _Match(NamedTuple):
    """A commit that has some of a ticket's words."""

    commit: CommitSummary
    shares: dict[str, float]
    likeness: float
    distance: float


class _Claim(NamedTuple):
    ticket: _Ticket
    commit: CommitSummary
    score: float
    scores: dict[str, float]
    """What each shared term adds to the score."""


class Inferred(NamedTuple):
    links: list[InferredLink]
    """Sorted by item."""
    hunches: list[Hunch]
    """For the items that got none: what `added_lines.confirmed` may yet make a link of."""


def infer(
    items: Iterable[Item],
    commits: Iterable[CommitSummary],
    closings: Iterable[Closing] = (),
    *,
    parents: Set[str] = frozenset(),
) -> Inferred:
    """The likely work of the closed items.

    Items that have work by another kind of link compete for commits like the rest. `parents` take
    no part, since their work is their children's.
    """
    timeline = Timeline(commits)
    claims: dict[str, list[_Claim]] = defaultdict(list)
    hunches: list[Hunch] = []
    for own, its_hunches in _claims(_tickets(items, closings, parents), timeline):
        hunches += its_hunches
        for claim in own:
            claims[claim.commit.sha].append(claim)
    links = sorted(
        InferredLink(id, sha, _reason(claim))
        for sha, rivals in claims.items()
        for id, claim in _winners(rivals).items()
    )
    linked = {(link.item, link.sha) for link in links}
    taken = {link.sha for link in links} | {c.sha for c in timeline.commits if c.owners}
    full = taken & {c.sha for c in timeline.commits if len(c.paths) < MIN_FILES_TO_SHARE}
    hunches = [h for h in hunches if h.sha not in full and (h.item.id, h.sha) not in linked]
    return Inferred(links, hunches)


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
            own = [c for c in closings_of[item.id] if c.together <= MAX_CLOSED_TOGETHER]
            shas = {closing.sha for closing in own}
            others = {closing.sha for closing in closings_of[item.id]} - shas
            yield from (
                _Ticket(item, text, at, at == times[0] < times[-1], shas, others) for at in times
            )
            first = min((closing.authored_at for closing in own), default=0)
            if first > times[-1] + DAYS_AFTER * DAY:
                yield _Ticket(item, text, first, False, shas, merged_later=True)


def _claims(
    tickets: Iterable[_Ticket], timeline: Timeline
) -> Iterator[tuple[list[_Claim], list[Hunch]]]:
    """Words are weighed anew for each day, among the tickets and commits of the days around it."""
    by_day: dict[int, list[_Ticket]] = defaultdict(list)
    for ticket in tickets:
        by_day[int(ticket.closed_at // DAY)].append(ticket)
    for day, closed in by_day.items():
        days = range(day - DAYS_BEFORE, day + DAYS_AFTER + 1)
        neighbours = [ticket.text for each in days for ticket in by_day.get(each, ())]
        vocabulary = Vocabulary([*neighbours, *timeline.texts_around(day)])
        matches = [_matches(ticket, timeline, vocabulary) for ticket in closed]
        usual = _usual_distance(matches)
        times = sorted(ticket.closed_at for ticket in closed)
        for ticket, own in zip(closed, matches, strict=True):
            claims = _scored(ticket, own) or _scored(ticket, _standing_out(own), usual)
            best = max((claim.score for claim in claims), default=0)
            claims = [claim for claim in claims if claim.score >= AS_GOOD * best]
            at = ticket.closed_at
            with_others = (
                bisect_right(times, at + SAME_TIME) - bisect_left(times, at - SAME_TIME) > 1
            )
            hunches = _hunches(ticket, timeline, vocabulary, with_others=with_others)
            # An item that claims one commit has no hunch about another.
            yield claims, [h for h in hunches if all(c.commit.sha == h.sha for c in claims)]


def _hunches(
    ticket: _Ticket, timeline: Timeline, vocabulary: Vocabulary, *, with_others: bool
) -> Iterator[Hunch]:
    """The commits that close the item, or failing those, the ones next to a closing of several."""
    closing = timeline.among({*ticket.closing_commits, *ticket.closed_among_many}, ticket.closed_at)
    near = timeline.next_to(ticket.closed_at, CLOSED_WITH) if with_others else []
    item, title = ticket.item, ticket.text.headline
    for commit in closing or near:
        if item.id not in commit.owners and (closing or commit.authored_at >= item.created_at):
            parts = (title, terms_of(item.description) - title)
            weights = ({term: vocabulary.weight[term] for term in part} for part in parts)
            timing = _timing(ticket, commit, closes=bool(closing))
            yield Hunch(item, commit.sha, bool(closing), timing, *weights)


def _matches(ticket: _Ticket, timeline: Timeline, vocabulary: Vocabulary) -> list[_Match]:
    """The commits that have some of the ticket's words, the most alike first."""
    found, done_before = [], was_done_before(ticket.item)
    for place in timeline.candidates(ticket.text, ticket.closed_at, vocabulary):
        commit, text = timeline.commits[place], timeline.texts[place]
        if ticket.merged_later and commit.sha not in ticket.closing_commits:
            continue
        if done_before and _only_lists(commit, text, ticket):
            continue
        shares = vocabulary.likeness(ticket.text, text)
        same_headline = text.headline and text.headline == ticket.text.headline
        if len(shares) >= MIN_SHARED_TERMS or same_headline:
            distance = timeline.distance(place, ticket.closed_at)
            found.append(_Match(commit, shares, math.fsum(shares.values()), distance))
    return sorted(found, key=lambda match: (-match.likeness, match.distance))


def _only_lists(commit: CommitSummary, text: Text, ticket: _Ticket) -> bool:
    """A message that lists a batch of tickets also lists those that were found to be done."""
    is_a_list = len(_BULLET.findall(commit.message)) > MAX_BULLETS_OF_ONE_CHANGE
    return is_a_list and text.headline.isdisjoint(ticket.text.headline)


def _usual_distance(matches: Iterable[Sequence[_Match]]) -> float:
    """How far from their work most of one day's items were closed, where the words make it plain.

    Some teams close an item as they commit. Others tidy the tracker hours later, and there a commit
    is none the worse for being as far away as the rest.
    """
    return median_low(
        own[0].distance if own and own[0].likeness >= PLAIN_LIKENESS else 1 for own in matches
    )


def _standing_out(matches: Sequence[_Match]) -> Sequence[_Match]:
    """The first match, if words alone can tell it from the second."""
    too_close = matches[1:] and matches[1].likeness >= AS_GOOD * matches[0].likeness
    return [] if too_close else matches[:1]


def _scored(ticket: _Ticket, matches: Iterable[_Match], usual_distance: float = 1) -> list[_Claim]:
    """The matches whose score is high enough."""
    claims = []
    for commit, shares, likeness, distance in matches:
        trust = nearness(distance / usual_distance)
        if commit.sha in ticket.closing_commits:
            trust = TRUST_IN_CLOSING_COMMIT
        elif commit.authored_at < ticket.item.created_at <= ticket.closed_at:
            trust *= TRUST_IF_OLDER_THAN_ITEM
        owned = commit.owners and ticket.item.id not in commit.owners
        if trust * likeness >= (MIN_SCORE_IF_OWNED if owned else MIN_SCORE):
            scores = {term: trust * share for term, share in shares.items()}
            claims.append(_Claim(ticket, commit, trust * likeness, scores))
    return claims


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
        level_with_best = not owners and (
            claim.score >= AS_GOOD * ranked[0].score
            or _closed_as_one(claim.ticket, ranked[0].ticket)
        )
        own = math.fsum(score for term, score in claim.scores.items() if term not in explained)
        if level_with_best or own >= MIN_SCORE_OF_OWN_WORDS:
            explained.update(claim.scores)
            winners.setdefault(claim.ticket.item.id, claim)
    return winners


def _closed_as_one(one: _Ticket, other: _Ticket) -> bool:
    """Parts of one epic that are closed together were often done in one commit, in the same words."""
    siblings = not set(one.item.parents).isdisjoint(other.item.parents)
    return siblings and abs(one.closed_at - other.closed_at) <= SAME_TIME


def _reason(claim: _Claim) -> str:
    item, commit = claim.ticket.item, claim.commit
    words = quoted_words([item.title, *_body(item)], claim.scores)
    timing = _timing(claim.ticket, commit, closes=commit.sha in claim.ticket.closing_commits)
    return f"it shares {words}, and {timing}"


def _timing(ticket: _Ticket, commit: CommitSummary, *, closes: bool) -> str:
    if closes:
        return "marks the item as closed in the tracker's file"
    gap = ticket.closed_at - commit.authored_at
    amount = "less than a minute" if abs(gap) < 60 else span(abs(gap))
    closed = "first closed" if ticket.closed_again else "closed"
    return f"came {amount} {'before' if gap >= 0 else 'after'} the item was {closed}"
