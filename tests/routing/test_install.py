"""Both installers, against real repositories and the files that users already have."""

import json
import sys

import pytest

from tests.support.agent import BUG, prompt
from tests.support.project import COMMAND, Project
from tests.support.terminal import Terminal

SETTINGS = ".claude/settings.local.json"
THEIRS = """{"permissions": {"allow": ["Bash(ls)"]}, "note": "é",
\t"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "echo mine"}]}]}}"""


def files(*roots):
    """Every file and link, with its mode, apart from git's and gembawalk's own state."""
    return {
        path: (path.lstat().st_mode, path.readlink() if path.is_symlink() else path.read_bytes())
        for root in roots
        for path in root.rglob("*")
        if not path.is_dir()
        and (
            ".git" not in path.parts
            or path.parent.name in ("hooks", "info", "originals")
            or path.name.startswith("gembawalk-")
        )
    }


def script(project, path, text, mode=0o755):
    project.write(path, text).chmod(mode)


def read(project, path):
    return json.loads((project.root / path).read_text())


@pytest.mark.parametrize("what", ["claude-code", "git-hook"])
@pytest.mark.parametrize("settings", [None, THEIRS, "{}", ""])
def test_it_shows_applies_once_and_restores(project, what, settings):
    if settings is not None:
        project.write(SETTINGS, settings).chmod(0o600)
    before = files(project.root)
    assert "hook" in project.run("install", what, "--dry-run").out
    assert project.run("--read-only", "install", what).code == 1
    assert files(project.root) == before
    assert project.json("install", what)["applied"]
    once = files(project.root)
    assert project.json("install", what) == {"applied": False, "changes": []}
    assert files(project.root) == once
    project.json("install", what, "--uninstall")
    assert files(project.root) == before
    assert (project.root / ".claude").exists() == (settings is not None)
    assert project.json("install", what, "--uninstall")["changes"] == []


def test_on_a_terminal_it_asks_first(project):
    with Terminal([COMMAND, "install", "claude-code"], project.root) as terminal:
        terminal.wait_for("Go ahead?")
        terminal.send("n\n")
        terminal.wait_for("Nothing was changed.")
    assert not (project.root / ".claude").exists()


def test_the_installed_hook_runs_beside_the_user_s_and_nothing_shows_in_git(project):
    project.write(SETTINGS, THEIRS)
    project.json("install", "claude-code")
    settings = read(project, SETTINGS)
    theirs, ours = settings["hooks"]["UserPromptSubmit"]
    assert theirs["hooks"][0]["command"] == "echo mine"
    assert "Debugger" in prompt(project, BUG, command=ours["hooks"][0]["command"])
    assert prompt(project, BUG, command="/absent" + ours["hooks"][0]["command"]) == ""
    server = read(project, ".mcp.json")["mcpServers"]["gembawalk"]
    assert [server["command"], *server["args"]] == [COMMAND, "mcp"]
    assert len([*(project.root / ".claude/commands").glob("persona-*.md")]) == 4
    assert project.git("status", "--porcelain") == ""

    project.write(SETTINGS, json.dumps(settings | {"model": "opus"}))
    project.json("install", "claude-code", "--uninstall")
    assert read(project, SETTINGS) == json.loads(THEIRS) | {"model": "opus"}


def test_an_installation_from_before_the_gate_hook_gains_it(project):
    old = {"type": "command", "command": f"{COMMAND} hook prompt || true", "timeout": 10}
    project.write(SETTINGS, json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [old]}]}}))
    project.json("install", "claude-code")
    hooks = read(project, SETTINGS)["hooks"]
    assert hooks["UserPromptSubmit"] == [{"hooks": [old]}]
    assert hooks["PreToolUse"][0]["hooks"][0]["command"] == f"{COMMAND} hook tool || true"


def test_every_worktree_gets_the_server_unless_it_has_a_file_of_its_own(project, tmp_path):
    project.commit("Start", {"a": "a"})
    for name in ("before", "own"):
        project.git("worktree", "add", "-q", str(tmp_path / name))
    (tmp_path / "own/.mcp.json").write_text("{}")
    project.json("install", "claude-code")
    project.git("worktree", "add", "-q", str(tmp_path / "after"))
    for each in (Project(tmp_path / "before"), Project(tmp_path / "after")):
        assert read(each, ".mcp.json") == read(project, ".mcp.json")
        assert each.git("status", "--porcelain") == ""
    project.json("install", "claude-code", "--uninstall")
    assert [(p.parent.name, p.read_text()) for p in tmp_path.glob("*/.mcp.json")] == [("own", "{}")]


def test_git_hooks_that_are_in_the_working_tree_are_left_alone(project):
    project.git("config", "core.hooksPath", ".beads/hooks")
    assert "after making a worktree" in project.run("install", "claude-code").err
    assert not (project.root / ".beads").exists()


def test_committed_files_get_no_path_and_the_user_s_own_command_stays(project):
    other = {"mcpServers": {"db": {"command": "db"}}}
    project.commit("Start", {".mcp.json": json.dumps(other), SETTINGS: "{}"})
    own = project.write(".claude/commands/persona-status.md", "Mine")
    assert "your own" in project.run("install", "claude-code").err
    assert set(read(project, ".mcp.json")["mcpServers"]) == {"db", "gembawalk"}
    assert COMMAND not in project.git("diff")
    project.json("install", "claude-code", "--uninstall")
    assert project.git("diff") == ""
    assert own.read_text() == "Mine"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (SETTINGS, "{,}"),
        (SETTINGS, "[]"),
        (SETTINGS, '{"hooks": {"UserPromptSubmit": "x"}}'),
        (SETTINGS, b'{"a": "\xff"}'),
        (".mcp.json", '{"mcpServers": []}'),
    ],
)
def test_a_malformed_file_stops_everything(project, path, text):
    project.write(path, text)
    before = files(project.root)
    result = project.run("install", "claude-code")
    assert result.code == 1
    assert files(project.root) == before
    assert f"{path} is malformed" in result.err


def test_a_link_out_of_the_workspace_is_not_followed(project, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (project.root / ".claude").symlink_to(outside)
    assert "leads outside" in project.run("install", "claude-code").err
    assert not [*outside.iterdir()]


def test_a_file_that_cannot_be_written_takes_the_rest_back(project):
    project.write(SETTINGS, THEIRS)
    project.write(".claude/commands", "A file, where a folder has to be")
    before = files(project.root)
    assert "commands: File exists" in project.run("install", "claude-code").err
    assert files(project.root) == before


@pytest.mark.parametrize(
    "text",
    [
        "#!/bin/sh\necho ran >> ran\nexit 0",
        "#!/usr/bin/env bash\nset -eu\nexec sh -c 'echo ran >> ran'\n",
        f"#!{sys.executable}\nprint('ran', file=open('ran', 'a'))\n",
        "echo ran >> ran\n",
    ],
)
@pytest.mark.parametrize("folder", [".git/hooks", ".beads/hooks", "../shared"])
def test_the_hook_that_was_there_still_runs_and_comes_back(project, tmp_path, text, folder):
    if folder != ".git/hooks":
        project.git("config", "core.hooksPath", folder)
    script(project, f"{folder}/post-commit", text)
    script(project, f"{folder}/pre-commit", "#!/bin/sh\necho pre >> ran\n")
    before = files(tmp_path)
    project.json("install", "git-hook")
    assert not project.json("install", "git-hook")["changes"]
    assert COMMAND not in (project.root / folder / "post-commit").read_text()
    project.commit(BUG, {"cart.py": "x = 1\n"})
    assert (project.root / "ran").read_text() == "pre\nran\n"
    assert len(project.events("commit.recorded")) == 1
    for name in ("ran", "cart.py"):
        (project.root / name).unlink()
    project.json("install", "git-hook", "--uninstall")
    assert files(tmp_path) == before


def test_a_hook_that_was_switched_off_stays_off(project):
    script(project, ".git/hooks/post-commit", "#!/bin/sh\ntouch ran\n", 0o644)
    project.json("install", "git-hook")
    project.commit(BUG, {"cart.py": "x = 1\n"})
    assert len(project.events("commit.recorded")) == 1
    assert not (project.root / "ran").exists()


def test_one_script_linked_as_several_hooks_keeps_its_name(project):
    script(project, "hooks.sh", '#!/bin/sh\nbasename "$0" >> ran\n')
    for name in ("pre-commit", "post-commit"):
        (project.root / ".git/hooks" / name).symlink_to("../../hooks.sh")
    project.commit("Start")
    project.json("install", "git-hook")
    project.commit(BUG, {"cart.py": "x = 1\n"})
    assert (project.root / "ran").read_text().split() == ["pre-commit", "post-commit"] * 2
    assert [each["data"]["title"] for each in project.events("commit.")] == [BUG]


def test_a_shared_hook_acts_only_where_it_was_installed(project, tmp_path):
    project.git("config", "--global", "core.hooksPath", str(tmp_path / "shared"))
    second, third = (Project(tmp_path / name).init() for name in ("second", "third"))
    for each in (project, second):
        each.json("install", "git-hook")
    project.json("install", "git-hook", "--uninstall")
    for each in (project, second, third):
        each.commit(BUG, {"cart.py": "x = 1\n"})
    assert [len(each.events("commit.")) for each in (project, second, third)] == [0, 1, 0]


def test_outside_git_only_claude_code_can_be_installed(tmp_path):
    folder = Project(tmp_path / "plain")
    assert "not in a git repository" in folder.run("install", "git-hook").err
    assert folder.json("install", "claude-code")["applied"]
