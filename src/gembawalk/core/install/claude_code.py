"""Plan gembawalk's place in Claude Code: slash commands, the hooks and the MCP server."""

import copy
import json
import re
import shlex
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from gembawalk.config.settings import MAX_HOOK_SECONDS
from gembawalk.core.install import file_edits, worktrees
from gembawalk.core.install.file_edits import Edit, Plan
from gembawalk.core.routing.hooks import ANSWERED, SLASH_PREFIX
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest
from gembawalk.trackers.git.commands import Git


class _Hook(NamedTuple):
    event: str
    seconds: int
    matcher: str = ""


Table = dict[str, Any]
_NAME = "gembawalk"
_SETTINGS, _SERVERS = ".claude/settings.local.json", worktrees.SERVERS
_ALL_TOOLS = f"mcp__{_NAME}"
_HOOKS = {
    "prompt": _Hook("UserPromptSubmit", 10),
    # The hook answers for itself before this limit, since a late hook lets the command through.
    "tool": _Hook(
        "PreToolUse",
        MAX_HOOK_SECONDS + 30,
        f"Bash|Monitor|{_ALL_TOOLS}__check_gate|{_ALL_TOOLS}__get_perspectives",
    ),
}
_MARK = "<!-- Written by gembawalk install claude-code. Remove this line to keep your edits. -->"
_SESSION_OPTION = "--session ${CLAUDE_SESSION_ID}"
_COMMANDS = {
    "switch": ("Choose the lead persona", "PERSONA|none", f"PERSONA {_SESSION_OPTION}"),
    "auto": ("Turn persona detection on or off", "on|off", f"SETTING {_SESSION_OPTION}"),
    "status": ("Show the lead persona and its history", "", _SESSION_OPTION),
    "report": ("Report on the personas' work", "day|week|month", "--markdown --range RANGE"),
}


def _command_file(name: str, program: list[str]) -> bytes:
    """What was typed never stands in a shell line here, where it could be taken for code."""
    description, hint, arguments = _COMMANDS[name]
    start = shlex.join([*program, "persona", name])
    run = f"run this command and show its output:\n\n    {start} {arguments}"
    if name == "report":
        body = f"With the RANGE that was typed (day, week or month; by default week), {run}"
    else:
        body = f'If this turn\'s context holds "{ANSWERED}", show that answer and do no more.'
        body += f"\nOtherwise {run}"
    lines = ["---", f"description: {description}"]
    if hint:
        lines.append(f"argument-hint: {json.dumps(hint)}")
    lines.append(f"allowed-tools: {json.dumps(f'Bash({start}:*)')}")
    lines += ["disable-model-invocation: true", "---", _MARK, "", body]
    if hint:
        lines += ["", "What was typed: $ARGUMENTS"]
    return "\n".join([*lines, ""]).encode()


def _section(table: Table, key: str, shape: type) -> Any:
    if not isinstance(part := table.setdefault(key, shape()), shape):
        raise ValueError(f'"{key}" is not {"a list" if shape is list else "an object"}')
    return part


def _set_hook(hooks: Table, name: str, program: str) -> bool:
    """Add one of the hooks, or with no `program` remove it. Return whether it was there before."""
    event, seconds, matcher = _HOOKS[name]
    # Exit code 2 would erase the prompt or stop any command, and that is what a usage error gives.
    command, ours = f"{program} hook {name} || true", re.compile(rf"gembawalk'? hook {name}\b")
    groups = _section(hooks, event, list)
    found = False
    for group in list(groups):
        listed = group.get("hooks") if isinstance(group, dict) else None
        for each in list(listed) if isinstance(listed, list) else ():
            if isinstance(each, dict) and ours.search(str(each.get("command"))):
                keep, found = not found, True
                if program and keep:
                    each["command"] = command
                    continue
                group["hooks"].remove(each)
                if not group["hooks"]:
                    groups.remove(group)
    if program and not found:
        hook = {"type": "command", "command": command, "timeout": seconds}
        groups.append(({"matcher": matcher} if matcher else {}) | {"hooks": [hook]})
    if not groups:
        del hooks[event]
    return found


def _set_settings(settings: Table, entry: Table | None) -> bool:
    """Add the hooks and allow the tools, or with None take both out. Return whether a hook was there."""
    hooks, permissions = _section(settings, "hooks", dict), _section(settings, "permissions", dict)
    found = [_set_hook(hooks, name, entry["program"] if entry else "") for name in _HOOKS]
    allowed = _section(permissions, "allow", list)
    if entry and _ALL_TOOLS not in allowed:
        allowed.append(_ALL_TOOLS)
    elif not entry and _ALL_TOOLS in allowed:
        allowed.remove(_ALL_TOOLS)
    for table, key in ((permissions, "allow"), (settings, "permissions"), (settings, "hooks")):
        if not table[key]:
            del table[key]
    return any(found)


def _set_server(config: Table, server: Table | None) -> bool:
    """Add or remove the MCP server. An entry with other arguments is the user's own, and stays."""
    servers = _section(config, "mcpServers", dict)
    existing = servers.get(_NAME)
    our_arguments = (["mcp"], ["-P", "-m", _NAME, "mcp"])
    found = isinstance(existing, dict) and existing.get("args") in our_arguments
    if server and (found or existing is None):
        servers[_NAME] = (existing or {}) | server
    elif found:
        del servers[_NAME]
    if not servers:
        del config["mcpServers"]
    return found


def _json_edits(
    session: Session, path: Path, put: Callable[[Table, Table | None], bool], entry: Table | None
) -> list[Edit]:
    """A copy of the file as it was lets an uninstall bring back its very bytes."""

    def parsed(content: bytes | None) -> Table:
        table = json.loads(content) if content and content.strip() else {}
        if not isinstance(table, dict):
            raise ValueError("it does not hold a JSON object")
        return table

    backup = session.workspace.state_dir / "originals" / digest(bytes(path))
    before, original = file_edits.read(path), file_edits.read(backup)
    try:
        old = parsed(before)
        put(new := copy.deepcopy(old), entry)
        installed = put(bare := copy.deepcopy(old), None)
        indent = re.search(rb"(?m)^[ \t]+", before or b"")
        text = json.dumps(new, indent=indent[0].decode() if indent else 2, ensure_ascii=False)
        after: bytes | None = f"{text}\n".encode(errors="backslashreplace")
    except (ValueError, RecursionError) as error:
        raise GembaError(f"{path} is malformed ({error}); nothing was changed") from None
    if new == old or not (entry or installed):
        return []
    if entry:
        saved = [] if installed else [Edit(backup, original, before, 0o600, quiet=True)]
        return [*saved, Edit(path, before, after)]
    put(first := parsed(original), None)
    if first == bare:
        after = original
    return [Edit(path, before, after), Edit(backup, original, None, 0o600, quiet=True)]


async def plan(session: Session, *, remove: bool = False) -> Plan:
    workspace, git = session.workspace, Git(session.workspace.root)
    private: list[Path] = []
    notes: list[str] = []

    async def place(name: str) -> tuple[Path, list[str]]:
        """Return the file, and the command to put in it: a full path only if it stays uncommitted."""
        if not workspace.holds(path := workspace.root / name):
            raise GembaError(f"{path} leads outside the workspace; nothing was changed")
        path = path.resolve()
        shared = workspace.in_git and bool(await git.maybe("ls-files", "--", str(path)))
        if workspace.in_git and name == _SERVERS and path.exists():
            shared = not await git.maybe("check-ignore", "--", str(path))
        if not shared:
            private.append(path)
        elif not remove and not shutil.which(_NAME):
            note = f"{name} may be committed, so it names gembawalk alone: put it on the PATH."
            notes.append(note)
        return path, [_NAME] if shared else file_edits.program()

    path, program = await place(_SETTINGS)
    entry = {"program": shlex.join(program)}
    steps = _json_edits(session, path, _set_settings, None if remove else entry)

    path, program = await place(_SERVERS)
    server = {"type": "stdio", "command": program[0], "args": [*program[1:], "mcp"]}
    steps += _json_edits(session, path, _set_server, None if remove else server)
    alone = json.dumps({"mcpServers": {_NAME: server}}, indent=2).encode() + b"\n"
    elsewhere = await worktrees.plan(session, alone if path in private and not remove else None)

    for name in _COMMANDS:
        path, program = await place(f".claude/commands/{SLASH_PREFIX}{name}.md")
        before = file_edits.read(path)
        if before is None or _MARK.encode() in before:
            steps.append(Edit(path, before, None if remove else _command_file(name, program)))
        else:
            notes.append(f"{path.name} is your own, and was left as it is.")
            private[:] = [each for each in private if each != path]
    label = f"claude-code {digest(bytes(workspace.root))}"  # worktrees share the one list
    steps += await file_edits.exclude_from_git(session, label, [] if remove else private)
    return Plan(
        [*steps, *elsewhere.steps], [*notes, *elsewhere.notes], [workspace.root / ".claude"]
    )
