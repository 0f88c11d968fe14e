"""The hooks, called as Claude Code calls them."""

import json
import subprocess

from tests.support.project import COMMAND

BUG = "Fix the crash when the cart is empty"
SLOW = "Speed up the slow search query"
PLAIN = "Add a wishlist button to the product page"


def hook(project, sent, command=f"{COMMAND} hook prompt"):
    done = subprocess.run(
        ["sh", "-c", command], input=sent, cwd=project.root, capture_output=True, timeout=40
    )
    assert done.returncode == 0, done
    return json.loads(done.stdout or "{}")


def answer(project, text, agent="one", **options):
    sent = {"session_id": agent, "cwd": str(project.root), "hook_event_name": "UserPromptSubmit"}
    return hook(project, json.dumps(sent | {"prompt": text}).encode(), **options)


def prompt(project, text, agent="one", **options):
    """The context that the hook adds."""
    added = answer(project, text, agent, **options).get("hookSpecificOutput")
    assert not added or added["hookEventName"] == "UserPromptSubmit"
    return added["additionalContext"] if added else ""


def before_running(project, command):
    """What the tool hook answers when an agent is about to run `command`."""
    sent = {"cwd": str(project.root), "tool_name": "Bash", "tool_input": {"command": command}}
    said = hook(project, json.dumps(sent).encode(), f"{COMMAND} hook tool")
    return said.get("hookSpecificOutput", {})
