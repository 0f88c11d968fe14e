"""`gembawalk hook tool`, which Claude Code runs before each shell command of an agent's.

Nearly every command is none of its business, so the core loads only once a gate has to be judged.
Claude Code runs a command whose hook fails or is late, so this answers for its own faults in time.
"""

import json
import os
import signal
import sys
import time
from typing import Any, NoReturn

from gembawalk.domain.hook import intent
from gembawalk.domain.hook.intent import Ruling
from gembawalk.domain.hook.moves import Move

_MAX_OPENING_SECONDS = 20
"""This limit holds until the settings, which have the real one, have been read."""
_MAX_TEXT_LENGTH = 9000
"""Claude Code puts a longer text in a file, and shows the agent only its start."""


def _finish(**answer: object) -> NoReturn:
    if answer:
        print(
            json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **answer}}),
            flush=True,
        )
    os._exit(0)  # a thread may be stuck on the database's lock


def _answer(ruling: Ruling) -> NoReturn:
    """A command that passes is not allowed here: Claude Code's own permissions still decide."""
    signal.alarm(0)
    text = "\n\n".join(filter(None, ruling))
    if len(text) > _MAX_TEXT_LENGTH:
        text = f"{text[:_MAX_TEXT_LENGTH]}…\nThere is more. `gembawalk gate check ID` shows it all."
    if ruling.refusal:
        _finish(permissionDecision="deny", permissionDecisionReason=text)
    _finish(**({"additionalContext": text} if text else {}))


def _unjudged(cause: str, *, fails_closed: bool) -> Ruling:
    text = f"gembawalk could not check the gate: {cause}."
    if fails_closed:
        return Ruling(refusal=f"{text} No part of this command was run. {intent.HOW_TO_ASK}")
    return Ruling(remark=text)


def _judged(moves: tuple[Move, ...], folder: str) -> Ruling:
    closes, began = any(move.may_close for move in moves), time.monotonic()

    def set_deadline(seconds: int, advice: str = "; the operator can raise hook_timeout") -> None:
        late = _unjudged(f"it took more than {seconds} s{advice}", fails_closed=closes)
        signal.signal(signal.SIGALRM, lambda *_: _answer(late))
        signal.setitimer(signal.ITIMER_REAL, max(0.001, began + seconds - time.monotonic()))

    set_deadline(_MAX_OPENING_SECONDS, " to open the workspace")
    try:
        import asyncio

        from gembawalk.core.agents.gate_hook import rule_on

        project = os.environ.get("CLAUDE_PROJECT_DIR", "")
        return asyncio.run(rule_on(moves, project, folder, set_deadline))
    except Exception as error:
        return _unjudged(str(error).rstrip(".") or type(error).__name__, fails_closed=closes)


def _on_command(command: str, folder: str) -> Ruling:
    moves, ruling = intent.read(command)
    return ruling.joined(_judged(moves, folder)) if moves else ruling


def run() -> NoReturn:
    text = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    try:
        sent: dict[str, Any] = json.loads(text)
        given, folder = sent["tool_input"], sent.get("cwd") or ""
        if str(sent.get("tool_name")).startswith("mcp__"):
            _finish(updatedInput={"folder": folder} | given)
        ruling = _on_command(given.get("command", "").encode(errors="replace").decode(), folder)
    except Exception as error:
        cause = f"the hook's input could not be read ({error})"
        guarded = intent.may_be_guarded(text.replace("\\n", " "))
        ruling = _unjudged(cause, fails_closed=True) if guarded else Ruling()
    _answer(ruling)
