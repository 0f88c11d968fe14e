"""The installed hooks and tools, inside the real Claude Code."""

import pytest

from tests.support.agent import BUG
from tests.support.claude_code import FIND_TOOLS, bash, converse, tool
from tests.support.project import Project, bead

LEFTOVER = "printf 'x = 1\\nbreakpoint()\\n' > app.py"


@pytest.fixture
def team(project, tmp_path):
    """Its `bd` only notes what it is asked, since no database can be reached from the namespace."""
    project.beads(bead("a-1", labels=["auth"]), bead("a-2"))
    project.commit("Start", {"app.py": "x = 1\n"})
    project.json("install", "claude-code")
    Project(tmp_path / "bin").write("bd", f'#!/bin/sh\necho "$@" >> {tmp_path}/ran').chmod(0o755)
    return project


def test_an_agent_in_a_new_worktree_is_held_told_why_and_asks(team, tmp_path):
    team.git("worktree", "add", "-q", str(tmp_path / "second"))
    steps = [
        bash(LEFTOVER),
        bash("echo closing && bd --json done a-1"),
        bash("gembawalk review a-1 --persona security --note Fine"),
        bash("bd close a-2"),
        bash("gembawalk persona status"),
        FIND_TOOLS,
        tool("escalate", text="Can you review it?", item="a-1"),
    ]
    _, held, refused, passed, lead, *_ = converse(tmp_path / "second", BUG, steps, tmp_path)
    assert "No review is recorded" in held
    assert "Only the operator may run `gembawalk review" in refused
    assert "Debugging code was left in" in passed
    assert (tmp_path / "ran").read_text() == "close a-2\n"
    assert "Lead: debugger" in lead
    assert {each["kind"] for each in team.json("escalations")} == {"purview_violation", "question"}


def test_the_tools_follow_an_agent_that_moves_to_a_worktree(team, tmp_path):
    steps = [
        ("ToolSearch", {"query": "select:EnterWorktree"}),
        ("EnterWorktree", {"name": "second"}),
        bash(LEFTOVER),
        FIND_TOOLS,
        tool("get_perspectives"),
        tool("check_gate", item="a-2"),
    ]
    *_, notes, gate = converse(team.root, BUG, steps, tmp_path)
    assert (team.root / "app.py").read_text() == "x = 1\n"
    assert "breakpoint()" in notes
    assert "breakpoint()" in gate
