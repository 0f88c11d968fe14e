"""Every change that a gate can hold, or that needs confirming, goes through `submit`."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.core.backlog import inbox
from gembawalk.core.evidence import secret_status
from gembawalk.core.gates import judging, roster, violations
from gembawalk.core.gates.describing import describe
from gembawalk.core.gates.judging import Effort, Judgement
from gembawalk.core.session import Session
from gembawalk.core.sync.sync import sync
from gembawalk.core.writes import outbox
from gembawalk.domain.base.errors import GembaError, UsageError, required
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.text import digest
from gembawalk.domain.gates.rule import Override, Transition
from gembawalk.domain.walk.outcome import Answer, Outcome
from gembawalk.domain.walk.walk import Write
from gembawalk.domain.work.actions import Action, bounded
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.phases import Mode
from gembawalk.store import gates, nonces

_FRESH_SECONDS = 2
STALE = "what that nonce was shown with has changed; ask again, and look at what is there now"


class Change(Struct, frozen=True):
    action: object
    """What is proposed. A nonce is good for this and nothing else."""
    summary: Sequence[str]
    commit: Callable[[], Awaitable[Sequence[Write] | None]]
    """This makes the change. It runs inside the transaction that spends the nonce."""
    confirmed_in: Sequence[Mode]
    shown: object = None
    """The state that the operator looks at, besides the phase, the mode and the gates."""
    transitions: Sequence[tuple[Transition, Case | None]] = ()
    waivers: Mapping[Action, str] = {}
    """What trackers may be forced to waive. It is confirmed in every mode."""
    parts: Mapping[str, "Change"] = {}
    """The changes that make this up, by item. A part that is held does not stop the others."""


def in_parts(parts: Mapping[str, Change]) -> Change:
    each = parts.values()

    async def commit() -> Sequence[Write]:
        return [write for part in each for write in await part.commit() or ()]

    return Change(
        [part.action for part in each],
        [line for part in each for line in part.summary],
        commit,
        list({mode for part in each for mode in part.confirmed_in}),
        [part.shown for part in each],
        [transition for part in each for transition in part.transitions],
        {action: waiver for part in each for action, waiver in part.waivers.items()},
        parts,
    )


def _without_held(change: Change, judged: Judgement) -> tuple[Change, Judgement]:
    """Return the parts that no gate holds, with their judgement. If there are none, all stay."""
    held = {each.transition for each in judged.holds}
    free = {n: p for n, p in change.parts.items() if held.isdisjoint(t for t, _ in p.transitions)}
    if not free:
        return change, judged
    rest = replace(in_parts(free), confirmed_in=change.confirmed_in)
    objections = tuple(each for each in judged.objections if each.transition not in held)
    return rest, Judgement(judged.reviewers, objections)


async def submit(
    session: Session, answer: Answer, plan: Callable[[], Awaitable[Change]], *, syncs: bool = True
) -> Outcome:
    """Make the change, or say what it waits for. A refusal raises, and changes nothing.

    With `syncs` off, the trackers are neither read again nor waited for.
    """
    if answer.override:
        session.must_be_the_operator("override a gate")
    db = session.db
    session.must_be_writable()
    if answer.override is not None:
        bounded(required(answer.override, "an override's justification"), "the justification")
    if answer.nonce is None and (answer.override is not None or answer.approve):
        raise UsageError(
            "approving or overriding needs the nonce from a first look: --confirm NONCE"
        )
    issued = None if answer.nonce is None else await nonces.valid(db, answer.nonce, session.now())

    if syncs:
        await sync(session, max_age=_FRESH_SECONDS)
    gate_settings = await _gate_settings(session)
    change = await plan()
    action = digest(change.action)
    if issued and issued.action != action:
        raise GembaError("that nonce was issued for something else")
    judged = Judgement()
    for transition, case in change.transitions:
        has_run = any(facts.runs for facts in judged.facts)  # a batch runs each command once
        effort = Effort.REUSE if issued or answer.consensus or has_run else Effort.FRESH
        judged += await judging.judge(session, transition, effort, case=case)
    state = digest(gate_settings, change.shown, judged.fingerprint, *change.waivers.values())
    if issued and issued.state != state:
        raise GembaError(STALE)

    outcome = await describe(session, change.summary, judged)
    outcome = replace(outcome, waivers=tuple(change.waivers.values()))
    consensus_reason = issued.consensus if issued else ""
    if answer.consensus and judged.holds:
        from gembawalk.core.gates import verdicts

        opinions = await verdicts.consensus(session, judged.holds, judged.facts)
        outcome, issued = replace(outcome, opinions=tuple(opinions)), None
        if all(opinion.acceptable for opinion in opinions):
            consensus_reason = " ".join(f"{each.persona}: {each.reason}" for each in opinions)
    held = bool(judged.holds) and not consensus_reason and not (issued and answer.override)
    change, passing = _without_held(change, judged) if held else (change, judged)
    held, outcome = held and bool(passing.holds), replace(outcome, summary=tuple(change.summary))
    if issued and not held:
        _check_approvals(session, outcome, answer)

    async with db.transaction():
        if await _gate_settings(session) != gate_settings:
            if answer.nonce:
                await nonces.valid(db, answer.nonce, session.now())
            raise GembaError("the phase, the mode or the gates changed meanwhile; look again")
        await violations.file(session, judged)
        if issued and held:
            return replace(outcome, outcome="held", nonce=answer.nonce)
        if not issued and (
            passing.holds or change.waivers or await session.mode() in change.confirmed_in
        ):
            nonce = await nonces.issue(db, action, state, session.now(), consensus_reason)
            outcome = replace(outcome, outcome="held" if held else "confirm", nonce=nonce)
        else:
            if answer.nonce:
                await nonces.spend(db, answer.nonce, session.now())
            await _log_passage(session, passing, outcome, answer.override, consensus_reason)
            made = tuple(await change.commit() or ())
            passed = tuple(dict.fromkeys(each.id for each in passing.holds))
            left_out = () if passed else judged.holds
            outcome = replace(
                outcome, outcome="done", violations=left_out, writes=made, overridden=passed
            )
    if outcome.outcome != "done" or outcome.violations:
        await secret_status.mark_shown(session, outcome.secrets)
    if outcome.outcome != "done":
        await violations.release(session)
        return outcome
    notes = await sync(session, just_read=True) if syncs else []
    latest = [await outbox.latest(session, write) for write in outcome.writes]
    return replace(outcome, writes=tuple(latest), notes=tuple(notes))


async def _gate_settings(session: Session) -> str:
    purviews = [(persona.id, persona.purview) for persona in await roster.gatekeepers(session)]
    return digest(await session.phase(), await session.mode(), [p for p in purviews if p[1]])


def _check_approvals(session: Session, outcome: Outcome, answer: Answer) -> None:
    # A reviewer may have left the roster, in a change that is not yet confirmed.
    reviewers = outcome.reviewers
    given = {name if name in reviewers else session.roster.get(name).id for name in answer.approve}
    if missing := [name for name in outcome.approvals if name not in given]:
        how = "name each with --approve, or over HTTP in `approve`"
        raise GembaError(f"approval is missing for {', '.join(missing)}; {how}")


async def _log_passage(
    session: Session, judged: Judgement, outcome: Outcome, justification: str | None, consensus: str
) -> None:
    """Record the approvals, objections and overrides of a transition that goes ahead."""
    if outcome.approvals:
        await session.log(EventType.PURVIEW_APPROVED, personas=outcome.approvals)
    how: Literal["override", "consensus"] = "override" if justification else "consensus"
    why, actor = (justification or consensus).strip(), session.caller.actor
    for each in judged.objections:
        about = {
            "id": each.id,
            "persona": each.persona,
            "item": each.item,
            "transition": str(each.transition),
            "reason": each.reason,
        }
        if each not in judged.holds:
            await session.log(EventType.PURVIEW_OBJECTED, **about, authority=each.authority)
            continue
        override = Override(each.id, each.inputs, each.persona, how, why, actor, session.now())
        await gates.add_override(session.db, override)
        await session.log(EventType.PURVIEW_OVERRIDDEN, **about, how=how, justification=why)
        await inbox.resolve(session, each.id, f"{how}: {why}")
