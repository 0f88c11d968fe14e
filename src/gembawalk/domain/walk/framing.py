"""The Project Manager's framing and proposal, by rule."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.dates import DAY, ago, day, span
from gembawalk.domain.base.text import capital, count, listing, shorten
from gembawalk.domain.notes.note import RULES
from gembawalk.domain.signals import SIGNALS, Finding
from gembawalk.domain.signals.backlog import STALE_AFTER
from gembawalk.domain.walk.escalations import Escalation, EscalationKind
from gembawalk.domain.walk.walk import Write, WriteState
from gembawalk.domain.work.actions import MAX_TEXT_LENGTH, Action, Kind
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import ADDED, REMOVED
from gembawalk.domain.work.items import GIT, PULL_REQUEST, WALK, Stage

_NOT_REALLY_URGENT = 30 * DAY
_FORGOTTEN = 180 * DAY
_RATIFIED = "Ratified."
_WORTH_A_WORD = 40
"""A finding of this weight sets the proposal where there would otherwise be none."""
_WORTH_A_DETOUR = 60
"""A finding of this weight sets the proposal, ahead of where the item stands in the queue."""


class Framing(Struct, frozen=True):
    text: str
    actions: tuple[Action, ...] = ()
    otherwise: str = "keep it as it is"
    """What ratifying means when there is no action."""
    origin: str = RULES
    cost_usd: float | None = 0.0
    proposed_in: str = ""
    """The escalation that `actions` come from, whose asker waits to hear of the decision."""

    def instead(self, actions: tuple[Action, ...], note: str = "") -> tuple[Action, ...]:
        """`actions` in place of those proposed, or none, with an answer that tells the asker so."""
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


def frame(
    case: Case,
    findings: Mapping[str, Finding],
    escalations: Sequence[Escalation] = (),
    unapplied: Sequence[Write] = (),
) -> Framing:
    item = case.item
    if waiting := _waiting_on_the_operator(case, escalations, unapplied):
        return waiting
    if item.source == WALK:
        return Framing("You raised this yourself.", (Action(Kind.FOLLOW_UP, item.id, item.title),))
    framing = _repository(case) if item.source == GIT else _ticket(case, findings)
    for found in findings.values():
        idle = not framing.actions and not case.relations.blocked
        if found.remedy and (
            found.weight >= _WORTH_A_DETOUR or (idle and found.weight >= _WORTH_A_WORD)
        ):
            state = framing.text.partition(". ")[0].rstrip(".")
            return Framing(
                f"{state}. First to mend: {SIGNALS[found.signal].about}.", (found.remedy,)
            )
    return framing


def _waiting_on_the_operator(
    case: Case, escalations: Sequence[Escalation], unapplied: Sequence[Write]
) -> Framing | None:
    by_kind = {kind: [e for e in escalations if e.kind is kind] for kind in EscalationKind}
    if by_kind[EscalationKind.VIOLATION]:
        return Framing(
            "A gate holds this. It releases by itself once fixed; an override needs your reason.",
            otherwise="leave it held until it is fixed",
        )
    if bypasses := by_kind[EscalationKind.BYPASS]:
        return Framing(
            f"{count(len(bypasses), 'change was', 'changes were')} made straight in the tracker, "
            "past a gate that would have held. Review or reopen the work, or accept it.",
            tuple(Action(Kind.ANSWER, bypass.id, "Acknowledged.") for bypass in bypasses),
        )
    if questions := by_kind[EscalationKind.QUESTION]:
        return _asked(case, questions[0])
    if by_kind[EscalationKind.ROSTER] or by_kind[EscalationKind.RECORD]:
        return Framing(
            "This takes effect only when you confirm it, in the escalations inbox.",
            otherwise="leave it unconfirmed",
        )
    for write in unapplied:
        what = f"Decided {ago(write.queued_at, case.now)}: {write.action.describe(case.item.id)}."
        if write.state is WriteState.FAILED:
            text = f"{what} It failed: {write.detail}."
            return Framing(
                text, otherwise="leave it failed; the list of actions can retry or drop it"
            )
        return Framing(
            f"{what} It has not been written: {write.detail or 'it is queued'}.",
            otherwise="let it wait",
        )
    return None


def _asked(case: Case, question: Escalation) -> Framing:
    when = ago(question.at, case.now) + (f", {question.count} times" * (question.count > 1))
    if not question.actions:
        # No rule can answer a question, and a stock answer would pass for one.
        return Framing(f"{question.by} asked for you {when}.", otherwise="give your answer")
    actions = tuple(replace(action, item=case.item.id) for action in question.actions)
    # A change of phase has to stand alone. Its proposal closes itself once the phase is reached.
    answer = () if question.proposed_phase else (Action(Kind.ANSWER, question.id, _RATIFIED),)
    return Framing(
        f"{question.by} proposed this {when}. Nothing changes unless you ratify it.",
        (*actions, *answer),
        proposed_in=question.id,
    )


def _landed(case: Case) -> str:
    files = case.evidence.files
    added, removed = (sum(file.tally(sign) for file in files) for sign in (ADDED, REMOVED))
    return f"{count(len(case.evidence.paths), 'file')} (+{added:,} −{removed:,})"


def _repository(case: Case) -> Framing:
    item, commits = case.item, count(len(case.evidence.commits), "commit")
    if item.type == "branch":
        name = item.id.removeprefix("branch:")
        return Framing(
            f"{commits} to {_landed(case)} never reached the main branch, and the last was "
            f"{ago(item.updated_at, case.now)}. It gets harder to merge each week.",
            (Action(Kind.FOLLOW_UP, item.id, shorten(f"Merge or delete the branch {name}", 200)),),
        )
    if item.type == "changes":
        return Framing(
            f"Changes to {_landed(case)} exist only on this machine.",
            otherwise="leave them to be committed",
        )
    return Framing(
        f"{item.assignee} changed {_landed(case)} {ago(item.created_at, case.now)}, "
        "in a commit that names no item.",
        otherwise="accept it",
    )


def _ticket(case: Case, findings: Mapping[str, Finding]) -> Framing:
    item, relations, commits = case.item, case.relations, case.evidence.commits
    work = f"{count(len(commits), 'commit')} to {_landed(case)}" if commits else "no commit"
    if not item.live:
        when = ago(item.closed_at or item.updated_at, case.now)
        text = f"{capital(item.status)} {when}, with {work} to show for it."
        if "open_children" in findings:
            reopen = Action(Kind.STATUS, item.id, "open")
            return Framing(f"{text} {findings['open_children'].text}", (reopen,))
        return Framing(text, otherwise="accept it as done")
    if not item.tracked:
        return Framing("Work in the tracker waits for a person to pass this gate.")
    if item.type == PULL_REQUEST:
        return _pull_request(case)
    if item.type == "epic" and relations.children_done:
        done = count(len(relations.children), "child", "children")
        return Framing(
            f"Nothing is left open under this epic: {done}, all closed.",
            (Action(Kind.CLOSE, item.id, "Every child is closed"),),
        )
    if item.status == "deferred" and item.defer_until <= case.now:
        until = f" until {day(item.defer_until)}, which has passed" if item.defer_until else ""
        return Framing(f"This was deferred{until}.", (Action(Kind.STATUS, item.id, "open"),))
    if item.status == "deferred":
        return Framing(f"This is deferred until {day(item.defer_until)}.")
    if relations.open_children and (item.type == "epic" or item.stage is not Stage.UNDERWAY):
        left, total = relations.open_children, len(relations.children)
        first = min(left, key=lambda child: child.priority)
        return Framing(
            f"{total - len(left)} of {count(total, 'child', 'children')} closed. "
            f'Most urgent of the rest: {first.id}, "{shorten(first.title, 60)}".',
            otherwise="keep it open, and decide on its children",
        )
    if item.stage is Stage.UNDERWAY:
        return _underway(case, work)
    if relations.blocked:
        through = relations.blocked_through
        names = listing([ref.id for ref in relations.blockers], 2)
        return Framing(
            f"It cannot start before {names}."
            if not through
            else f"It is part of {through.id}, which is blocked, so it has to wait too.",
            otherwise="leave it until it is unblocked",
        )
    return _ready(case)


def _pull_request(case: Case) -> Framing:
    item = case.item
    size = f" to {_landed(case)}" if case.evidence.commits else ""
    text = f"A pull request{size}, last touched {ago(item.touched_at, case.now)}."
    if item.checks == "failing":
        ask = Action(Kind.COMMENT, item.id, "The checks are failing. Can you take a look?")
        return Framing(f"{text} Its checks fail.", (ask,))
    if item.review == "waiting":
        return Framing(
            f"{text} It waits for a review.", otherwise="keep it waiting, or hand it off"
        )
    return Framing(
        f"{text} Review: {item.review.replace('_', ' ')}.", otherwise="leave it with its author"
    )


def _freed(case: Case) -> str:
    names = [ref.id for ref in case.relations.blocks]
    return f" {listing(names, 2)} {'waits' if len(names) == 1 else 'wait'} on it." if names else ""


def _underway(case: Case, work: str) -> Framing:
    item = case.item
    held = f"In progress with {item.assignee}" if item.assignee else "In progress with no assignee"
    if case.quiet < STALE_AFTER:
        return Framing(f"{held}, and moving: {work} so far.{_freed(case)}", otherwise="carry on")
    text = f"{held}, but quiet for {span(case.quiet)}; {work} so far.{_freed(case)}"
    if case.evidence.commits and not case.relations.open_children:
        return Framing(f"{text} It may be done and forgotten.", (Action(Kind.CLOSE, item.id),))
    unassign = (Action(Kind.ASSIGN, item.id),) if item.assignee else ()
    return Framing(
        f"{text} Put back in the queue, someone else can take it.",
        (Action(Kind.STATUS, item.id, "open"), *unassign),
    )


def _ready(case: Case) -> Framing:
    item, waiters = case.item, case.relations.blocks
    waited = f", untouched for {span(case.quiet)}" if case.quiet >= DAY else ""
    cleared = listing([ref.id for ref in case.relations.cleared], 2)
    ready = f"ready since {cleared} closed" if cleared else "ready to start"
    text = f"A P{item.priority} {item.type}, {ready}{waited}.{_freed(case)}"
    start = (Action(Kind.STATUS, item.id, "in_progress"),)
    pace = min((waiter.priority for waiter in waiters), default=item.priority)
    if pace < item.priority:
        raised = Action(Kind.PRIORITY, item.id, str(pace))
        return Framing(f"{text} That holds up P{pace} work.", (raised,))
    needed = waiters or any(
        p.live and p.priority <= item.priority <= 1 for p in case.relations.parents
    )
    if item.priority == 0 or (item.priority == 1 and item.type == "bug") or needed:
        return Framing(text, start)
    if item.priority == 1 and case.quiet >= _NOT_REALLY_URGENT:
        lowered = Action(Kind.PRIORITY, item.id, "2")
        return Framing(f"{text} Either it starts now, or it is not really a P1.", (lowered,))
    if item.priority == 1:
        return Framing(text, start)
    if item.priority >= 3 and case.quiet >= _FORGOTTEN:
        later = Action(Kind.DEFER, item.id, day(case.now + 90 * DAY))
        return Framing(f"{text} Nothing waits on it.", (later,))
    return Framing(text, otherwise=f"keep it in the queue at P{item.priority}")
