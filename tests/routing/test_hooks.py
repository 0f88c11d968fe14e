"""The prompt hook and the commit hook, as real processes."""

import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.agent import BUG, PLAIN, SLOW, answer, hook, prompt
from tests.support.project import Project


def commit(project, message, *options):
    project.write("cart.py", f"# {message}\n")
    project.git("add", "-A")
    command = ["git", "commit", "-qm", message, *options]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True, timeout=40)
    assert done.returncode == 0
    return done.stderr


def tasks(project):
    return {
        t["title"]: (t["persona"], t["state"]) for t in project.json("persona", "report")["tasks"]
    }


def test_each_prompt_gets_its_persona_and_a_short_reply_keeps_it(project):
    assert prompt(project, PLAIN) == ""
    assert "Lead persona: Debugger" in prompt(project, BUG)
    assert "Lead persona: Debugger" in prompt(project, "yes, go on")
    assert "Lead persona: Optimizer" in prompt(project, SLOW)
    assert prompt(project, PLAIN).startswith("No persona leads")
    history = project.json("persona", "status", "--session", "one")["history"]
    assert [each["data"]["persona"] for each in history] == ["debugger", "optimizer", None]


def test_a_background_task_s_notification_is_no_task_and_the_agent_s_shell_knows_its_lead(
    project, monkeypatch
):
    prompt(project, BUG)
    assert prompt(project, "<task-notification>\n<summary>The job has ended now</summary>") == ""
    assert project.json("persona", "status")["persona"] is None
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")
    assert project.json("persona", "status")["persona"] == "debugger"


def test_agents_side_by_side_and_the_walk_each_keep_their_own(project):
    project.json("persona", "switch", "security")
    prompt(project, PLAIN, "one")
    assert "Lead: architect (manual)" in prompt(project, "/persona-switch architect", "one")
    assert "Lead persona: Architect" in prompt(project, BUG, "one")
    assert "Lead persona: Debugger" in prompt(project, BUG, "two")
    assert "Lead persona: Architect" in prompt(project, PLAIN, "three")  # the correction
    assert "none to architect, by hand" in prompt(project, "/persona-status", "one")
    assert "unknown persona" in prompt(project, "/persona-switch $(touch x)", "one")
    prompt(project, "/persona-auto on", "one")
    assert "Lead persona: Debugger" in prompt(project, BUG, "one")
    status = project.json("persona", "status")
    assert status["persona"] == "security"
    assert len(status["agents"]) == 3


def test_prompts_at_the_same_moment_are_all_answered_and_recorded(project):
    project.json("persona", "detect", BUG)
    with ThreadPoolExecutor(4) as pool:
        said = [*pool.map(lambda agent: prompt(project, BUG, agent), "abcd")]
    assert all("Debugger" in each for each in said)
    assert len(project.json("persona", "report")["tasks"]) == 4


def test_a_clone_s_persona_text_waits_for_trust(project):
    project.persona("debugger", 'id = "debugger"\n[context]\nbehaviours = ["Theirs"]')
    project.persona("z", 'id = "z"\nname = "Z"\nrole = "Theirs"\n[routing]\nkeywords = ["zebra"]')
    said = answer(project, BUG)
    assert "gembawalk trust" in said["systemMessage"]
    assert "Reproduce the failure" in str(said)
    others = [prompt(project, text) for text in ("Feed the zebra", "/persona-switch z")]
    assert "Theirs" not in str([said, others])
    assert project.run("persona", "prompt", "--session", "one").code == 1
    project.confirmed("trust")
    assert "Lead persona: Theirs" in prompt(project, "Feed the zebra")
    assert "- Theirs" in prompt(project, BUG, "two")


@pytest.mark.parametrize(
    "sent",
    [b"", b"{", b"[]", b"\xff", b'{"prompt": 3}', b'{"prompt": "\\ud800", "cwd": "/absent"}'],
)
def test_bad_input_adds_nothing_and_blocks_nothing(project, sent):
    assert hook(project, sent) == {}


def test_a_locked_or_damaged_database_blocks_neither_prompt_nor_commit(project):
    project.json("install", "git-hook")
    state = project.root / ".git/gembawalk/state.db"
    with closing(sqlite3.connect(state, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        assert "Debugger" in prompt(project, BUG)
        db.execute("ROLLBACK")
        db.execute("BEGIN EXCLUSIVE")
        assert prompt(project, BUG) == ""
    state.write_bytes(b"not a database" * 100)
    assert prompt(project, BUG) == ""
    assert "is damaged" in commit(project, BUG)


def test_the_hook_stays_with_its_project(project, tmp_path, monkeypatch):
    other = Project(tmp_path / "other").init()
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.root))
    assert "Debugger" in prompt(other, BUG)
    assert not (other.root / ".git/gembawalk").exists()


def test_a_commit_is_recorded_ends_its_agent_s_task_and_suggests_a_persona(project, monkeypatch):
    project.json("install", "git-hook")
    prompt(project, BUG, "one")
    prompt(project, SLOW, "two")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")
    assert "gembawalk persona switch debugger" in commit(project, BUG)
    assert tasks(project) == {BUG: ("debugger", "finished"), SLOW: ("optimizer", "open")}
    monkeypatch.delenv("CLAUDE_CODE_SESSION_ID")
    assert commit(project, PLAIN) == ""
    assert tasks(project)[SLOW] == ("optimizer", "finished")
    project.git("rebase", "--root", "--force-rebase", "--reset-author-date")
    assert [each["data"]["title"] for each in project.events("commit.")] == [BUG, PLAIN]


def test_a_commit_in_one_worktree_leaves_another_s_task_open(project, tmp_path):
    project.commit("Start", {"a": "a"})
    project.json("install", "git-hook")
    project.git("worktree", "add", "-q", str(tmp_path / "second"))
    second = Project(tmp_path / "second")
    prompt(second, BUG, "one")
    prompt(project, SLOW, "two")
    commit(second, BUG)
    assert tasks(project) == {BUG: ("debugger", "finished"), SLOW: ("optimizer", "open")}
