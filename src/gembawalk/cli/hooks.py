"""`gembawalk hook prompt` and `gembawalk hook commit`, which the installers set up.

They load no parser, always exit 0, and give up at a deadline: no fault of theirs may cost someone
a prompt or a commit. So the core is imported late, where even that cannot make them fail.
"""

import asyncio
import json
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from gembawalk.cli.output import say

_MAX_SECONDS = 5
"""This leaves time to train the router, as the first run after a change to its files must."""
_MAX_RECORDING_SECONDS = 1


def _exit_now(*_: object) -> NoReturn:
    # A thread may be stuck on the database's lock. SQLite undoes whatever was half done.
    os._exit(0)


async def _prompt() -> None:
    from gembawalk.core.routing import hooks
    from gembawalk.core.session import Caller
    from gembawalk.core.startup import open_session
    from gembawalk.domain.routing.leads import agent_session

    sent = json.loads(sys.stdin.buffer.read().decode(errors="replace"))
    texts = (str(sent.get(key) or "") for key in ("prompt", "session_id"))
    prompt, agent = (text.encode(errors="replace").decode() for text in texts)
    session_key = agent_session(agent.strip() or "unnamed")
    where = hooks.workspace_of(os.environ.get("CLAUDE_PROJECT_DIR", ""), sent.get("cwd") or "")
    async with open_session(where, Caller(offline=True)) as session:
        turn = await hooks.on_prompt(session, session_key, prompt)
        added = {"hookEventName": "UserPromptSubmit", "additionalContext": turn.context}
        parts = {"hookSpecificOutput": turn.context and added, "systemMessage": turn.notice}
        if answer := {key: value for key, value in parts.items() if value}:
            print(json.dumps(answer), flush=True)
        signal.alarm(_MAX_RECORDING_SECONDS)
        if turn.state:
            await hooks.record_prompt(session, session_key, turn.state)


async def _commit() -> None:
    from gembawalk.core.routing import hooks
    from gembawalk.core.session import Caller
    from gembawalk.core.startup import open_session
    from gembawalk.domain.routing.leads import AGENT_VARIABLE, agent_session

    agent = os.environ.get(AGENT_VARIABLE, "").strip()
    async with open_session(Path(), Caller(offline=True)) as session:
        if suggestion := await hooks.on_commit(session, agent_session(agent) if agent else None):
            say(f"gembawalk: {suggestion}")


def run(name: str) -> NoReturn:
    signal.signal(signal.SIGALRM, _exit_now)
    signal.alarm(_MAX_SECONDS)
    try:
        asyncio.run({"prompt": _prompt, "commit": _commit}[name]())
    except Exception as error:
        with suppress(Exception):
            say(f"gembawalk: the {name} hook did nothing: {error}")
    finally:
        _exit_now()
