"""The rules that keep the TUI's commands and state in order."""

import ast
from pathlib import Path

import pytest

from gembawalk import tui
from gembawalk.tui.handlers import ClickCommand
from gembawalk.tui.keymap import LIST_COMMANDS, WALK_COMMANDS, Keymap
from gembawalk.tui.pane import FOCUS_PANE
from gembawalk.tui.walk import clicks
from gembawalk.tui.walk.commands.own_commands import RUN_OWN
from gembawalk.tui.walk.commands.table import handlers

SOURCE = Path(tui.__file__).parent
STATE = {"board", "agenda", "notes", "saves", "view", "overview"}
MUTATORS = {"add", "append", "clear", "discard", "insert", "pop", "setdefault", "sort", "update"}


def test_every_command_has_a_handler():
    assert set(handlers.commands) == set(WALK_COMMANDS)


def test_every_click_has_a_handler():
    declared = {each for each in vars(clicks).values() if isinstance(each, ClickCommand)}
    assert set(handlers.clicks) == declared | {FOCUS_PANE, RUN_OWN}


@pytest.mark.parametrize("in_a_list", [False, True])
def test_no_default_key_runs_two_commands_of_the_walk(in_a_list):
    commands = [each for each in handlers.commands if (each in LIST_COMMANDS) == in_a_list]
    keys = [key for command in commands for key in command.default_keys]
    assert sorted(keys) == sorted(Keymap({}).bindings(commands))


def changes_to_state(code):
    """List the attributes of the state's parts that `code` assigns to, or changes in place."""
    found = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            target = node.value if isinstance(node, ast.Subscript) else node
        elif isinstance(node, ast.Attribute) and node.attr in MUTATORS:
            target = node.value
        else:
            continue
        if isinstance(target, ast.Attribute):
            owner = ast.unparse(target.value).rpartition(".")[2].lstrip("_")
            found += [ast.unparse(target)] if owner in STATE else []
    return found


@pytest.mark.parametrize(
    "code", ["ui.view.tab = 1", "self._agenda.briefs[item] = 1", "notes.asked.add(item)"]
)
def test_a_change_to_the_state_is_recognised(code):
    assert len(changes_to_state(code)) == 1


def test_only_the_state_changes_itself():
    outside = [path for path in SOURCE.rglob("*.py") if path.parent.name != "state"]
    assert [change for path in outside for change in changes_to_state(path.read_text())] == []
