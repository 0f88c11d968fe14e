"""Programs that the operator binds to keys, run in a real terminal."""

import pytest

from gembawalk.config.workspace import user_dir
from gembawalk.domain.walk.own_command import OwnCommand
from gembawalk.tui.keymap import Command, Keymap
from tests.support.agent import before_running
from tests.support.project import COMMAND, bead
from tests.support.terminal import Terminal

TITLE = "Mend $(touch made) `touch made`; 'it' \"now\""
SETTINGS = """
[[commands]]
key = "I"
name = "Note it"
run = 'printf "%s\\n" "$GEMBAWALK_ITEM" "$GEMBAWALK_TITLE" > noted'

[[commands]]
key = "F"
run = 'echo "No agent is free"; exit 7'
"""


@pytest.fixture
def walk(project):
    project.beads(bead("w-1", TITLE, priority=1))
    return lambda: Terminal([COMMAND], project.root)


def test_the_item_reaches_the_program_as_text_and_a_failure_can_be_read(project, walk):
    user_dir().mkdir(parents=True, exist_ok=True)
    (user_dir() / "gembawalk.toml").write_text(SETTINGS)
    with walk() as terminal:
        terminal.wait_for("Proposed")
        terminal.send("I", then="Note it has ended")
        terminal.send("F", then="Press Enter")
        assert "No agent is free" in terminal.text
        terminal.send("\r", then="failed with status 7")
        terminal.wait_for("Proposed")
        terminal.send("?", then="Note it")
    assert (project.root / "noted").read_text() == f"w-1\n{TITLE}\n"
    assert not (project.root / "made").exists()


def test_a_repository_cannot_bind_one(project, walk):
    project.settings(SETTINGS)
    with walk() as terminal:
        terminal.wait_for("ignored")
        terminal.wait_for("Proposed")
        terminal.send("Iq")
        assert terminal.exit_code() == 0
    assert not (project.root / "noted").exists()


def test_an_agent_that_asks_or_is_held_rings_the_bell_once_and_runs_the_alert(project, monkeypatch):
    project.beads(bead("w-1", TITLE, priority=1, labels=["auth"]))
    user_dir().mkdir(parents=True, exist_ok=True)
    variables = '"$GEMBAWALK_EVENT" "$GEMBAWALK_TITLE" "$GEMBAWALK_TEXT"'
    command = f'printf "%s|" {variables} >> .git/noted; echo "Told of $GEMBAWALK_EVENT"; exit 7'
    (user_dir() / "gembawalk.toml").write_text(f"alert_command = '{command}'")
    with Terminal([COMMAND], project.root) as terminal:
        terminal.wait_for("Proposed")
        terminal.raw.clear()  # a sequence that Textual sends at the start ends in the same byte
        project.json("escalate", "The operator's own question")
        for _ in range(2):
            before_running(project, "bd close w-1")
        terminal.wait_for("failed with status 7. Told of held")
        monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")
        project.json("escalate", "Is $(touch made) safe?")
        terminal.wait_for("Told of asked")
        assert terminal.raw.count(b"\a") == 2
    assert (project.root / ".git/noted").read_text().split("|") == [
        *(
            "held",
            TITLE,
            "An agent is held from closing w-1. No review is recorded for this auth work.",
        ),
        *("asked", "", "An agent asks: Is $(touch made) safe?", ""),
    ]
    assert not (project.root / "made").exists()


def test_its_key_is_taken_from_a_built_in_command_and_a_bad_one_is_reported():
    keymap = Keymap({}, [OwnCommand("y", "true"), OwnCommand("hyper-y", "false", "Odd")])
    assert list(keymap.programs) == ["y"]
    assert keymap.labels(Command.COPY) == []
    assert keymap.warnings == ["[[commands]]: Odd has no key: 'hyper-y' is not a key"]
