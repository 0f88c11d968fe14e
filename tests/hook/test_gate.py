"""The gate, as an agent's command meets it."""

import asyncio
import random
import subprocess
import sys
from pathlib import Path

import pytest

from gembawalk.core.agents.gate_hook import rule_on
from gembawalk.domain.hook import intent
from gembawalk.trackers.git import uncommitted
from tests.support.agent import before_running, hook
from tests.support.github import serving
from tests.support.messages import Reply
from tests.support.project import COMMAND, Project, bead, days_ago
from tests.support.secrets import LETTERS_AND_DIGITS, draw

TITLE = "Show the total in the cart"
AUTH, PLAIN = bead("a-1x", labels=["auth"]), bead("a-2x", TITLE)
CONFLICT = "<<<<<<< ours\nx = 2\n=======\nx = 3\n>>>>>>> theirs\n"
WARDEN = """id = "warden"
name = "Warden"
role = "Warden"
variety = "manager"
[purview]
domain = "the checks"
active_phases = ["building"]
blocking_authority = "blocking"
[[purview.checks]]
guards = ["{guards}"]
{check}
"""


@pytest.fixture
def team(project):
    project.beads(AUTH, PLAIN)
    project.commit("Start", {"app.py": "x = 1\n"})
    project.json("items")
    return project


@pytest.fixture
def worktree(team, tmp_path):
    team.git("worktree", "add", "-q", str(tmp_path / "second"))
    return Project(tmp_path / "second")


def warden(project, check='signal = "conflict_markers"', guards="close"):
    project.persona("warden", WARDEN.format(check=check, guards=guards))
    project.commit("Add a gate")


def ruling(project, command):
    """The hook's answer, from this process."""
    moves, root = intent.read(command)[0], str(project.root)
    return asyncio.run(rule_on(moves, root, root, lambda seconds: None))


def waiting(project):
    return [(each["kind"], each["item"]) for each in project.json("escalations")]


def close_in_the_tracker(project, closed, *others):
    project.beads(closed | {"status": "closed", "updated_at": days_ago(0)}, *others)


def test_a_hold_denies_the_command_and_shows_in_the_walk_of_another_worktree(team, worktree):
    said = before_running(worktree, "git status && bd close a-1x")
    assert said["permissionDecision"] == "deny"
    assert "No review is recorded" in said["permissionDecisionReason"]
    assert "gembawalk escalate" in said["permissionDecisionReason"]
    assert waiting(team) == [("purview_violation", "a-1x")]
    assert [event["actor"] for event in team.events("agent.held")] == ["agent"]


def test_an_objection_that_does_not_hold_is_context_and_grants_no_permission(team):
    team.write("app.py", "x = 1\nbreakpoint()\n")
    said = before_running(team, "bd close a-2x")
    assert "Debugging code was left in" in said["additionalContext"]
    assert "permissionDecision" not in said


def test_a_secret_in_an_untracked_file_holds_until_it_is_taken_out(team, worktree):
    token = "ghp_" + draw(random.Random(1), LETTERS_AND_DIGITS, 36)
    file = worktree.write("new.py", f'KEY = "{token}"\n')
    index = Path(worktree.git("rev-parse", "--git-path", "index")).read_bytes()
    refusal = ruling(worktree, "bd close a-2x").refusal
    assert "new.py:1" in refusal
    assert token not in refusal
    assert "Take it out of the file" in refusal
    assert Path(worktree.git("rev-parse", "--git-path", "index")).read_bytes() == index
    assert waiting(team) == [("purview_violation", "a-2x")]
    file.unlink()
    assert ruling(worktree, "bd close a-2x") == ("", "")
    assert waiting(team) == []


def test_the_operator_is_not_told_to_rotate_a_secret_that_was_never_committed(team, worktree):
    token = "ghp_" + draw(random.Random(1), LETTERS_AND_DIGITS, 36)
    worktree.write("new.py", f'KEY = "{token}"\n')
    ruling(worktree, "bd close a-2x")
    said = team.run("item", "close", "a-2x").out + team.run("item", "show", "a-2x").out
    assert "new.py:1, not committed" in said
    assert "rotate" not in said.lower()


def test_a_review_covers_the_uncommitted_changes_and_outlasts_their_commit(team, worktree):
    worktree.write("app.py", "x = 2\n")
    assert ruling(worktree, "bd close a-1x").refusal
    assert "Uncommitted changes" in team.item("a-1x")["commits"][0]["subject"]
    team.json("review", "a-1x", "--persona", "security", "--note", "Read it")
    assert not ruling(worktree, "bd close a-1x").refusal
    worktree.write("app.py", "x = 3\n")
    assert "changed since the last review" in ruling(worktree, "bd close a-1x").refusal
    worktree.commit("Rotate the tokens (a-1x)", {"app.py": "x = 2\n"})
    assert len(team.item("a-1x")["commits"]) == 1
    assert not ruling(worktree, "bd close a-1x").refusal


@pytest.mark.parametrize("later", ["", CONFLICT * 2], ids=["same", "changed"])
def test_a_close_that_passed_is_a_bypass_only_if_the_commits_then_change(team, later):
    warden(team)
    team.commit("Merge the cart (a-2x)", {"app.py": CONFLICT})
    assert ruling(team, "bd close a-2x").refusal
    team.write("app.py", "x = 2\n")
    assert not ruling(team, "bd close a-2x").refusal
    if later:
        team.commit("More (a-2x)", {"app.py": later})
    close_in_the_tracker(team, PLAIN, AUTH)
    assert (("bypass", "a-2x") in waiting(team)) == bool(later)


def test_cd_chooses_the_worktree_and_another_project_is_left_alone(team, worktree, tmp_path):
    warden(team)
    worktree.git("merge", "-q", "main")
    worktree.write("app.py", CONFLICT)
    Project(tmp_path / "other").init()
    assert ruling(team, "cd ../second && bd close a-2x").refusal
    assert not ruling(team, "bd close a-2x").refusal
    assert ruling(team, "cd ../other && bd close o-1") == ("", "")
    assert not (tmp_path / "other/.git/gembawalk").exists()


def test_a_worktree_runs_trusted_commands_once_and_a_mere_claim_to_be_one_does_not(team, tmp_path):
    warden(team, f'command = "pwd >> {tmp_path}/ran"')
    team.confirmed("trust")
    team.git("worktree", "add", "-q", str(tmp_path / "second"))
    ruling(Project(tmp_path / "second"), "bd close a-1x a-2x")
    assert (tmp_path / "ran").read_text().split() == [str(tmp_path / "second")]
    subprocess.run(["cp", "-a", tmp_path / "second", tmp_path / "copy"], check=True)
    assert "not trusted" in ruling(Project(tmp_path / "copy"), "bd close a-2x").refusal


def test_a_start_meets_its_gate(team):
    warden(team, 'command = "false"', guards="start")
    assert "holds starting a-2x" in ruling(team, "bd update a-2x --claim").refusal


def test_a_model_s_verdict_holds_an_agent_too(team, model):
    warden(team)
    team.json("models", "on")
    model.answer = lambda _: Reply({"objection": True, "reason": "Not done.", "quote": TITLE})
    assert "Not done." in ruling(team, "bd close a-2x").refusal


def test_an_id_is_completed_as_bd_does_it(team):
    assert "closing a-1x" in ruling(team, "bd close 1x").refusal
    assert "knows no item" in ruling(team, "bd close a-wisp-7").remark
    assert "a-1x and a-2x" in before_running(team, "bd close x")["permissionDecisionReason"]


def test_with_the_real_bd_a_team_s_own_status_for_done_is_a_close(project, bd):
    bd("config", "set", "status.custom", "shipped:done,review:wip")
    item = bd("q", "Rotate the tokens", "--labels", "auth")
    assert f"closing {item}" in ruling(project, f"bd update {item} -s shipped").refusal
    assert not ruling(project, f"bd update {item} -s review").refusal


def test_gh_is_held_only_in_this_repository(project, monkeypatch):
    with serving(monkeypatch, project) as hub:
        hub.issue(labels=["auth"])
        ours = project.git("remote", "get-url", "origin").removesuffix(".git")
        assert "closing gh-1" in ruling(project, "gh issue close 1").refusal
        assert "closing gh-1" in ruling(project, f"gh issue close {ours}/issues/1").refusal
        assert ruling(project, "gh issue close 1 -R someone/else") == ("", "")


def test_a_gate_that_is_not_judged_in_time_denies_a_close(team, isolated):
    warden(team, 'command = "sleep 60"')
    team.confirmed("trust")
    (isolated / "config/gembawalk/gembawalk.toml").write_text("hook_timeout = 1")
    assert "more than 1 s" in before_running(team, "bd close a-2x")["permissionDecisionReason"]


def test_a_damaged_state_denies_a_close_and_lets_a_start_pass(team):
    team.write(".git/gembawalk/state.db", b"not a database" * 100)
    assert "is damaged" in before_running(team, "bd close a-2x")["permissionDecisionReason"]
    assert "is damaged" in before_running(team, "bd update a-2x --claim")["additionalContext"]


@pytest.mark.parametrize(
    ("sent", "denied"),
    [(b"", False), (b"[]", False), (b"\xff", False), (b'{"tool_input": "bd close a-1', True)],
)
def test_bad_input_stops_only_what_may_be_a_close(project, sent, denied):
    assert bool(hook(project, sent, f"{COMMAND} hook tool")) == denied


async def test_every_kind_of_uncommitted_change_is_in_the_commit(project, monkeypatch):
    project.commit("Start", {"gone": "1", "kept": "1", "was-a-file": "1", "now-ignored": "1"})
    project.git("rm", "-q", "--cached", "now-ignored")
    project.git("rm", "-q", "was-a-file")
    (project.root / "gone").unlink()
    Project(project.root / "nested").init()
    for path in ("was-a-file/x", "Icon\r", ":(a)*", ".beads/issues.jsonl"):
        project.write(path, "2")
    project.write(".git/info/exclude", "now-ignored")
    sha = await uncommitted.commit(project.root, project.git("rev-parse", "HEAD"))
    files = project.git("ls-tree", "-r", "--name-only", sha).splitlines()
    assert files == [":(a)*", '"Icon\\r"', "kept", "was-a-file/x"]
    monkeypatch.setattr(uncommitted, "MAX_DIFF_BYTES", 2)
    with pytest.raises(Exception, match="over the limit"):
        await uncommitted.commit(project.root, "")


@pytest.mark.parametrize("command", ["ls -l", "bd list --json | jq length"])
def test_any_other_command_is_answered_without_the_core(project, command):
    sent = f'{{"tool_name": "Bash", "tool_input": {{"command": "{command}"}}}}'
    words = [sys.executable, "-X", "importtime", "-m", "gembawalk", "hook", "tool"]
    done = subprocess.run(words, input=sent, cwd=project.root, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "gembawalk.cli.tool_hook" in loaded
    assert loaded & {"asyncio", "msgspec", "typer", "sqlite3", "gembawalk.core"} == set()
    assert done.stdout == ""
