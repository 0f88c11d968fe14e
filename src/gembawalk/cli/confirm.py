"""Carry a change through its confirmation: by flags for a script, by questions on a terminal."""

import signal
import sys

from gembawalk.cli import formatting, output
from gembawalk.cli.command import Invocation
from gembawalk.domain.base.text import count
from gembawalk.domain.walk.batch import Changed
from gembawalk.domain.walk.outcome import Answer, Attempt, Outcome
from gembawalk.domain.walk.walk import WriteState

EXIT_CODES = {"done": output.DONE, "confirm": output.CONFIRM, "held": output.HELD}


def ask(question: str) -> str:
    # asyncio would put off Ctrl-C until the line had been typed.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        print(question, end=" ", flush=True)
        return sys.stdin.readline().strip()
    finally:
        signal.signal(signal.SIGINT, handler)


def agrees(question: str) -> bool:
    return ask(f"{question} [y/N]").lower() in ("y", "yes")


def _approves(outcome: Outcome) -> bool:
    at_once: list[str] = []
    for name in outcome.approvals:
        if name in at_once:
            continue
        offer = name in outcome.unopposed and len(outcome.unopposed) > 1
        question = f"Approve {name}? [y/N]" + " (a: all that have no objection)" * offer
        if (said := ask(question).lower()) == "a" and offer:
            at_once = outcome.unopposed
        elif said not in ("y", "yes"):
            return False
    return True


def _ask_operator(outcome: Outcome) -> Answer | None:
    override = None
    if outcome.outcome == "held":
        override = ask("To override, type your justification (Enter leaves it held):")
        if not override:
            return None
    if _approves(outcome) and agrees("Go ahead?"):
        return Answer(outcome.nonce, outcome.approvals, override)
    return None


def _done_message(outcome: Outcome) -> str:
    waits = any(write.outstanding for write in outcome.writes)
    message = "Recorded, but not yet in the tracker." if waits else "Done."
    if outcome.violations:
        message = "What is held was left as it is. The rest is recorded."
    if outcome.overridden:
        message += f" The log shows {count(len(outcome.overridden), 'override')}."
    return message


def next_step(outcome: Outcome) -> str:
    flags = "".join([f"--confirm {outcome.nonce}", *(f" --approve {p}" for p in outcome.approvals)])
    if outcome.outcome == "held":
        return f'Fix it, or within ten minutes run this again with: {flags} --override "REASON"'
    return f"Nothing has changed yet. Within ten minutes, run this again with: {flags}"


async def settle(cli: Invocation, attempt: Attempt) -> Outcome:
    """Try a change with the confirmation options. On a terminal, ask for what they lack."""
    roster, outcome = cli.session.roster, await attempt(cli.answer)
    cli.remark(outcome.remarks)
    cli.show(outcome, formatting.outcome_lines(outcome, roster))
    if outcome.outcome != "done" and cli.can_ask and (answer := _ask_operator(outcome)):
        outcome = await attempt(answer)
        listed = outcome.summary if isinstance(outcome, Changed) else ()
        results = Outcome("done", listed, writes=outcome.writes, notes=outcome.notes)
        output.show(formatting.outcome_lines(results, roster))
    if outcome.outcome == "done":
        last_line = _done_message(outcome)
    else:
        last_line = "Nothing was changed." if cli.can_ask else next_step(outcome)
    output.show([] if cli.as_json else [last_line])
    in_part = outcome.outcome == "done" and outcome.violations
    cli.exit_code = output.HELD if in_part else EXIT_CODES[outcome.outcome]
    for write in (write for write in outcome.writes if write.state is WriteState.FAILED):
        output.say(f"gembawalk: {write.describe()}; see gembawalk actions")
        cli.exit_code = output.ERROR
    return outcome
