"""The Project Manager's framing and proposal, by rule."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.dates import DAY, ago, day, span
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import capital, count, listing, shorten
from gembawalk.domain.finished.queue import LISTED_GROUPS
from gembawalk.domain.notes.note import RULES
from gembawalk.domain.signals import Finding
from gembawalk.domain.signals.backlog import STALE_AFTER
from gembawalk.domain.walk.escalations import Escalation, EscalationKind
from gembawalk.domain.walk.walk import Write, WriteState
from gembawalk.domain.work.actions import MAX_TEXT_LENGTH, Action, Kind
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import ADDED, REMOVED
from gembawalk.domain.work.items import GIT, PULL_REQUEST, WALK, Stage

_STALE_P1_AFTER = 30 * DAY
_FORGOTTEN_AFTER = 180 * DAY
_RATIFIED = "Ratified."
_KEEP = "keep it as it is"
_WEIGHT_TO_PROPOSE = 40
"""A finding of this weight sets the proposal where there would otherwise be none."""
_WEIGHT_TO_PREEMPT = 60
"""A finding of this weight sets the proposal, ahead of where the item stands in the queue."""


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
) -> Framing:
    item = case.item
    if waiting := _waiting_on_the_operator(case, escalations, unapplied):
        return waiting
    if item.id in LISTED_GROUPS:
        return Framing(f"{capital(item.title)}.", otherwise="accept them all", accepts=True)
    if item.source == WALK:
        return Framing("You raised this yourself.", (Action(Kind.FOLLOW_UP, item.id, item.title),))
    standing = _repository(case) if item.source == GIT else _ticket(case)
    if item.finished:
        text = " ".join([f"{standing.state}.", *standing.details])
        return Framing(text, otherwise=standing.otherwise, accepts=True)
    idle = not standing.actions and not case.relations.blocked
    for found in findings.values():
        if found.remedy and found.weight >= (_WEIGHT_TO_PROPOSE if idle else _WEIGHT_TO_PREEMPT):
            text = f"{standing.state}. First to mend: {found.about}."
            return Framing(text, (found.remedy,))
    text = " ".join([f"{standing.state}.", *standing.details])
    return Framing(text, standing.actions, standing.otherwise)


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
        title = shorten(f"Merge or delete the branch {item.id.removeprefix('branch:')}", 200)
        follow_up = Action(Kind.FOLLOW_UP, item.id, title)
        return _Standing(state, ["It gets harder to merge each week."], (follow_up,))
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
    reopen = (Action(Kind.STATUS, item.id, "open"),)
    if not item.live:
        when = ago(item.closed_at or item.updated_at, case.now)
        state = f"{capital(item.status)} {when}, with {work}" + (
            " to show for it" if commits else ""
        )
        return _Standing(
            state, otherwise="accept it as done" if item.finished else "leave it closed"
        )
    if not item.tracked:
        return _Standing("Work in the tracker waits for a person to pass this gate")
    if item.type == PULL_REQUEST:
        return _pull_request(case)
    children = count(len(relations.children), "child", "children")
    if item.type == "epic" and relations.children_done:
        state = f"Nothing is left open under this epic: {children}, all closed"
        return _Standing(state, actions=(Action(Kind.CLOSE, item.id, "Every child is closed"),))
    if item.status == "deferred" and item.defer_until <= case.now:
        until = f" until {day(item.defer_until)}, which has passed" if item.defer_until else ""
        return _Standing(f"This was deferred{until}", actions=reopen)
    if item.status == "deferred":
        return _Standing(f"This is deferred until {day(item.defer_until)}")
    if relations.open_children and (item.type == "epic" or item.stage is not Stage.UNDERWAY):
        state = f"{len(relations.children) - len(relations.open_children)} of {children} closed"
        first = min(relations.open_children, key=lambda child: child.priority)
        urgent = f'Most urgent of the rest: {first.id}, "{shorten(redact(first.title), 60)}".'
        return _Standing(state, [urgent], otherwise="keep it open, and decide on its children")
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
        return _Standing(state, ["Its checks fail."], (ask,))
    if item.review == "waiting":
        otherwise = "keep it waiting, or hand it off"
        return _Standing(state, ["It waits for a review."], otherwise=otherwise)
    review = f"Review: {item.review.replace('_', ' ')}."
    return _Standing(state, [review], otherwise="leave it with its author")


def _who_waits(case: Case) -> list[str]:
    names = [ref.id for ref in case.relations.blocks]
    return [f"{listing(names, 2)} {'waits' if len(names) == 1 else 'wait'} on it."] if names else []


def _underway(case: Case, work: str) -> _Standing:
    item, details = case.item, _who_waits(case)
    held = f"In progress with {item.assignee or 'no assignee'}"
    if case.idle_seconds < STALE_AFTER:
        return _Standing(f"{held}, and moving: {work} so far", details, otherwise="carry on")
    state = f"{held}, but quiet for {span(case.idle_seconds)}; {work} so far"
    if case.evidence.commits and not case.relations.open_children:
        details.append("It may be done and forgotten.")
        return _Standing(state, details, (Action(Kind.CLOSE, item.id),))
    details.append("Put back in the queue, someone else can take it.")
    unassign = (Action(Kind.ASSIGN, item.id),) if item.assignee else ()
    return _Standing(state, details, (Action(Kind.STATUS, item.id, "open"), *unassign))


def _ready(case: Case) -> _Standing:
    item, waiters, details = case.item, case.relations.blocks, _who_waits(case)
    waited = f", untouched for {span(case.idle_seconds)}" if case.idle_seconds >= DAY else ""
    cleared = listing([ref.id for ref in case.relations.cleared], 2)
    ready = f"ready since {cleared} closed" if cleared else "ready to start"
    state = f"A P{item.priority} {item.type}, {ready}{waited}"
    most_urgent = min((waiter.priority for waiter in waiters), default=item.priority)
    if most_urgent < item.priority:
        details.append(f"That holds up P{most_urgent} work.")
        return _Standing(state, details, (Action(Kind.PRIORITY, item.id, str(most_urgent)),))
    urgent_parent = any(p.live and p.priority <= item.priority <= 1 for p in case.relations.parents)
    needed = waiters or urgent_parent
    if (
        item.priority == 1
        and case.idle_seconds >= _STALE_P1_AFTER
        and item.type != "bug"
        and not needed
    ):
        details.append("Either it starts now, or it is not really a P1.")
        return _Standing(state, details, (Action(Kind.PRIORITY, item.id, "2"),))
    if item.priority in (0, 1) or needed:
        return _Standing(state, details, (Action(Kind.STATUS, item.id, "in_progress"),))
    if item.priority >= 3 and case.idle_seconds >= _FORGOTTEN_AFTER:
        later = Action(Kind.DEFER, item.id, day(case.now + 90 * DAY))
        return _Standing(state, ["Nothing waits on it."], (later,))
    return _Standing(state, details, otherwise=f"keep it in the queue at P{item.priority}")
