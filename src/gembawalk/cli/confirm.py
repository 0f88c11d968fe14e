"""Carry a change through its confirmation: by flags for a script, by questions on a terminal."""

import signal
import sys
from typing import Annotated

import typer

from gembawalk.cli import output, shapes
from gembawalk.cli.command import Run
from gembawalk.domain import wire
from gembawalk.domain.base.text import count
from gembawalk.domain.walk.outcome import Answer, Attempt, Outcome
from gembawalk.domain.walk.walk import WriteState

Confirm = Annotated[str | None, typer.Option(metavar="NONCE", help="The nonce from a first look.")]
Approve = Annotated[
    list[str] | None,
    typer.Option(metavar="PERSONA", help="Approve a reviewing purview. Repeat it."),
]
Override = Annotated[
    str | None, typer.Option(metavar="REASON", help="Go ahead despite the violations shown.")
]
Consensus = Annotated[
    bool, typer.Option("--consensus", help="Ask two other managers to allow an exception.")
]

CODES = {"done": output.DONE, "confirm": output.CONFIRM, "held": output.HELD}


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


def _asked(outcome: Outcome) -> Answer | None:
    override = None
    if outcome.outcome == "held":
        override = ask("To override, type your justification (Enter leaves it held):")
        if not override:
            return None
    if all(agrees(f"Approve {name}?") for name in outcome.approvals) and agrees("Go ahead?"):
        return Answer(outcome.nonce, outcome.approvals, override)
    return None


def _ending(outcome: Outcome) -> str:
    waits = any(write.outstanding for write in outcome.writes)
    despite = f" The log shows {count(len(outcome.overridden), 'override')}." * bool(
        outcome.overridden
    )
    return ("Recorded, but not yet in the tracker." if waits else "Done.") + despite


def _next_step(outcome: Outcome) -> str:
    flags = "".join([f"--confirm {outcome.nonce}", *(f" --approve {p}" for p in outcome.approvals)])
    if outcome.outcome == "held":
        return f'Fix it, or within ten minutes run this again with: {flags} --override "REASON"'
    return f"Nothing has changed yet. Within ten minutes, run this again with: {flags}"


async def settle(
    run: Run,
    attempt: Attempt,
    confirm: str | None,
    approve: list[str] | None = None,
    override: str | None = None,
    consensus: bool = False,
) -> None:
    roster = run.session.roster
    outcome = await attempt(Answer(confirm, tuple(approve or ()), override, consensus))
    run.show(wire.outcome(outcome), shapes.outcome_lines(outcome, roster))
    if outcome.outcome != "done" and run.can_ask:
        if answer := _asked(outcome):
            outcome = await attempt(answer)
            ending = Outcome("done", writes=outcome.writes, notes=outcome.notes)
            output.show(shapes.outcome_lines(ending, roster))
        output.show([_ending(outcome) if outcome.outcome == "done" else "Nothing was changed."])
    elif not run.as_json:
        output.show([_ending(outcome) if outcome.outcome == "done" else _next_step(outcome)])
    run.code = CODES[outcome.outcome]
    for write in (write for write in outcome.writes if write.state is WriteState.FAILED):
        output.say(f"gembawalk: {write.describe()}; see gembawalk actions")
        run.code = output.ERROR
