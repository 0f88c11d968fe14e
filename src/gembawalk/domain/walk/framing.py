"""The Project Manager's framing and proposal, by rule."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.dates import DAY, ago, day, span
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import capital, count, listing, shorten
from gembawalk.domain.finished.queue import LISTED_GROUPS, UNSORTED
from gembawalk.domain.notes.note import RULES
from gembawalk.domain.signals import Finding
from gembawalk.domain.signals.backlog import STALE_AFTER
from gembawalk.domain.signals.registry import SERIOUS
from gembawalk.domain.walk.escalations import Escalation, EscalationKind
from gembawalk.domain.walk.landed import says_it_closes
from gembawalk.domain.walk.proposals import Proposal, says_unfinished
from gembawalk.domain.walk.walk import Write, WriteState
from gembawalk.domain.work.actions import MAX_TEXT_LENGTH, Action, Kind
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import ADDED, REMOVED
from gembawalk.domain.work.items import GIT, PULL_REQUEST, WALK, Stage

_RATIFIED = "Ratified."
_KEEP = "keep it as it is"


class Framing(Struct, frozen=True):
    text: str
    actions: tuple[Action, ...] = ()
    otherwise: str = _KEEP
    """What ratifying means when there is no action."""
    origin: str = RULES
    cost_usd: float | None = 0.0
    proposed_in: str = ""
    """The escalation that `actions` come from, whose asker waits to hear of the decision."""

    accepts: bool = False
    """Ratifying it accepts finished work."""

    def instead(self, actions: tuple[Action, ...], note: str = "") -> tuple[Action, ...]:
        """Add an answer that tells the asker that `actions`, or none, replace those proposed."""
        if not self.proposed_in or actions == self.actions:
            return actions
        ratified = Action(Kind.ANSWER, self.proposed_in, _RATIFIED)
        own = tuple(action for action in actions if action != ratified)
        if any(action.kind in (Kind.ANSWER, Kind.PHASE) for action in own):
            return own
        verdict = f"Modified: {'; '.join(a.describe() for a in own)}." if own else "Rejected."
        return (*own, replace(ratified, value=shorten(f"{verdict} {note}", MAX_TEXT_LENGTH)))

    def proposal(self, item: str) -> str:
        return capital("; ".join(a.describe(item) for a in self.actions) or self.otherwise)


class _Standing(NamedTuple):
    """Where an item stands, and what that alone suggests, before findings are weighed."""

    state: str
    """The framing's first sentence, without its full stop."""
    details: Sequence[str] = ()
    actions: tuple[Action, ...] = ()
    otherwise: str = _KEEP


def frame(
    case: Case,
    findings: Mapping[str, Finding],
    escalations: Sequence[Escalation] = (),
    unapplied: Sequence[Write] = (),
    proposal: Proposal | None = None,
) -> Framing:
    item = case.item
    if waiting := _waiting_on_the_operator(case, escalations, unapplied):
        return waiting
    if item.id in LISTED_GROUPS:
        return Framing(f"{capital(item.title)}.", otherwise="accept them all", accepts=True)
    if item.id == UNSORTED.id:
        return Framing("None of it has been checked.", otherwise="leave it waiting")
    if item.source == WALK:
        return Framing("You raised this yourself.", (Action(Kind.FOLLOW_UP, item.id, item.title),))
    standing = _repository(case) if item.source == GIT else _ticket(case)
    if item.finished:
        text = " ".join([f"{standing.state}.", *standing.details])
        return Framing(text, otherwise=standing.otherwise, accepts=True)
    found = next((f for f in findings.values() if _is_proposed(case, f)), None)
    if found and found.remedy and (found.weight >= SERIOUS or not (proposal or standing.actions)):
        return Framing(f"{standing.state}. {found.text}", (found.remedy,))
    if proposal:
        return Framing(f"{standing.state}. {proposal.why}".strip(), proposal.actions)
    text = " ".join([f"{standing.state}.", *standing.details])
    return Framing(text, standing.actions, standing.otherwise)


def _is_proposed(case: Case, found: Finding) -> bool:
    """A finding is only a note, unless its remedy is plainly the next thing to do."""
    item = case.item
    match found.signal:
        case "bug_without_repro":
            is_bare = item.prose == item.title and not (item.comments or case.evidence.commits)
            return is_bare and item.stage is Stage.WAITING
        case "code_without_tests":
            landed = all(commit.on_main for commit in case.evidence.commits)
            return landed and item.tracked and case.idle_seconds >= STALE_AFTER
    return found.weight >= SERIOUS and found.remedy is not None


def _waiting_on_the_operator(
    case: Case, escalations: Sequence[Escalation], unapplied: Sequence[Write]
) -> Framing | None:
    by_kind = {kind: [e for e in escalations if e.kind is kind] for kind in EscalationKind}
    if by_kind[EscalationKind.VIOLATION]:
        text = "A gate holds this. It releases by itself once fixed; an override needs your reason."
        return Framing(text, otherwise="leave it held until it is fixed")
    if bypasses := by_kind[EscalationKind.BYPASS]:
        return Framing(
            f"{count(len(bypasses), 'change was', 'changes were')} made straight in the tracker, "
            "past a gate that would have held. Review or reopen the work, or accept it.",
            tuple(Action(Kind.ANSWER, bypass.id, "Acknowledged.") for bypass in bypasses),
        )
    if questions := by_kind[EscalationKind.QUESTION]:
        return _question(case, questions[0])
    if by_kind[EscalationKind.ROSTER] or by_kind[EscalationKind.RECORD]:
        text = "This takes effect only when you confirm it, in the escalations inbox."
        return Framing(text, otherwise="leave it unconfirmed")
    for write in unapplied:
        what = f"Decided {ago(write.queued_at, case.now)}: {write.action.describe(case.item.id)}."
        if write.state is WriteState.FAILED:
            otherwise = "leave it failed; the list of actions can retry or drop it"
            return Framing(f"{what} It failed: {write.detail}.", otherwise=otherwise)
        text = f"{what} It has not been written: {write.detail or 'it is queued'}."
        return Framing(text, otherwise="let it wait")
    return None


def _question(case: Case, question: Escalation) -> Framing:
    when = ago(question.at, case.now) + (f", {question.count} times" if question.count > 1 else "")
    if not question.actions:
        # No rule can answer a question, and a stock answer would pass for one.
        return Framing(f"{question.by} asked for you {when}.", otherwise="give your answer")
    actions = tuple(replace(action, item=case.item.id) for action in question.actions)
    # A change of phase has to stand alone. Its proposal closes itself once the phase is reached.
    answer = () if question.proposed_phase else (Action(Kind.ANSWER, question.id, _RATIFIED),)
    text = f"{question.by} proposed this {when}. Nothing changes unless you ratify it."
    return Framing(text, actions + answer, proposed_in=question.id)


def _diff_size(case: Case) -> str:
    files = case.evidence.files
    added, removed = (sum(file.tally(sign) for file in files) for sign in (ADDED, REMOVED))
    return f"{count(len(case.evidence.paths), 'file')} (+{added:,} −{removed:,})"


def _repository(case: Case) -> _Standing:
    item, size = case.item, _diff_size(case)
    if item.type == "branch":
        commits, last = count(len(case.evidence.commits), "commit"), ago(item.updated_at, case.now)
        state = f"{commits} to {size} never reached the main branch, and the last was {last}"
        return _Standing(state, ["It gets harder to merge each week."], otherwise="leave it be")
    if item.type == "branches":
        state = "Nothing has been committed to these for two weeks, and gembawalk deletes none"
        return _Standing(state, otherwise="leave them be, until the list changes")
    if item.type == "changes":
        state = f"Changes to {size} exist only on this machine"
        return _Standing(state, otherwise="leave them to be committed")
    when = ago(item.created_at, case.now)
    state = f"{item.assignee} changed {size} {when}, in a commit that belongs to no item"
    return _Standing(state, otherwise="accept it")


def _ticket(case: Case) -> _Standing:
    item, relations, commits = case.item, case.relations, case.evidence.commits
    likely = commits and all(commit.likely_because for commit in commits)
    noun = "likely commit" if likely else "commit"
    work = f"{count(len(commits), noun)} to {_diff_size(case)}" if commits else "no commit found"
    if not item.live:
        when = ago(item.closed_at or item.updated_at, case.now)
        state = f"{capital(item.status)} {when}, with {work}" + (
            " to show for it" if commits else ""
        )
        details = ["None of it is on the main line."] if case.evidence.is_unmerged else []
        otherwise = "accept it as done" if item.finished else "leave it closed"
        return _Standing(state, details, otherwise=otherwise)
    if not item.tracked:
        return _Standing("Work in the tracker waits for a person to pass this gate")
    if item.type == PULL_REQUEST:
        return _pull_request(case)
    children = count(len(relations.children), "child", "children")
    if item.type == "epic" and relations.children_done:
        state = f"Nothing is left open under this epic: {children}, all closed"
        return _Standing(state, _what_is_left(case))
    if item.status == "deferred" and item.defer_until <= case.now:
        until = f" until {day(item.defer_until)}, which has passed" if item.defer_until else ""
        return _Standing(f"This was deferred{until}")
    if item.status == "deferred":
        return _Standing(f"This is deferred until {day(item.defer_until)}")
    if relations.open_children and (item.type == "epic" or item.stage is not Stage.UNDERWAY):
        state = f"{len(relations.children) - len(relations.open_children)} of {children} closed"
        first = min(relations.open_children, key=lambda child: child.priority)
        urgent = f'Most urgent of the rest: {first.id}, "{shorten(redact(first.title), 60)}".'
        closers = [c.sha[:7] for c in commits if says_it_closes(item, c.subject)]
        early = [f"{sha} says that it closes this, but its children come first." for sha in closers]
        return _Standing(
            state, [*early[-1:], urgent], otherwise="keep it open, and decide on its children"
        )
    if item.stage is Stage.UNDERWAY:
        return _underway(case, work)
    if relations.blocked:
        state = f"It cannot start before {listing([ref.id for ref in relations.blockers], 2)}"
        if ancestor := relations.blocked_through:
            state = f"It is part of {ancestor.id}, which is blocked, so it has to wait too"
        return _Standing(state, otherwise="leave it until it is unblocked")
    return _ready(case)


def _pull_request(case: Case) -> _Standing:
    item = case.item
    size = f" to {_diff_size(case)}" if case.evidence.commits else ""
    state = f"A pull request{size}, last touched {ago(item.touched_at, case.now)}"
    if item.checks == "failing":
        ask = Action(Kind.COMMENT, item.id, "The checks are failing. Can you take a look?")
        asked = any(comment.text == ask.value for comment in item.comments[-1:])
        return _Standing(state, ["Its checks fail."], () if asked else (ask,))
    if item.review == "waiting":
        otherwise = "keep it waiting, or hand it off"
        return _Standing(state, ["It waits for a review."], otherwise=otherwise)
    review = f"Review: {item.review.replace('_', ' ')}."
    return _Standing(state, [review], otherwise="leave it with its author")


def _who_waits(case: Case) -> list[str]:
    names = [ref.id for ref in case.relations.blocks]
    return [f"{listing(names, 2)} {'waits' if len(names) == 1 else 'wait'} on it."] if names else []


def _what_is_left(case: Case) -> list[str]:
    return [f'It says "{said}".'] if (said := says_unfinished(case.item)) else []


def _underway(case: Case, work: str) -> _Standing:
    details, held = _who_waits(case), f"In progress with {case.item.assignee or 'no assignee'}"
    if case.idle_seconds >= STALE_AFTER:
        state = f"{held}, but quiet for {span(case.idle_seconds)}; {work}"
        return _Standing(state, [*details, *_what_is_left(case)])
    if case.evidence.commits:
        return _Standing(f"{held}: {work} so far", details, otherwise="carry on")
    when = ago(case.item.touched_at, case.now)
    return _Standing(f"{held}, last updated {when}; {work} yet", details, otherwise="carry on")


def _ready(case: Case) -> _Standing:
    item, commits = case.item, case.evidence.commits
    waited = f", untouched for {span(case.idle_seconds)}" if case.idle_seconds >= DAY else ""
    cleared = listing([ref.id for ref in case.relations.cleared], 2)
    ready = f"ready since {cleared} closed" if cleared else "ready to start"
    if commits or item.status != "open":
        ready = f"still {item.status}" + (
            f" after {count(len(commits), 'commit')}" if commits else ""
        )
    details = [*_who_waits(case), *(_what_is_left(case) if commits else ())]
    state = f"A P{item.priority} {item.type}, {ready}{waited}"
    return _Standing(state, details, otherwise=f"keep it in the queue at P{item.priority}")
