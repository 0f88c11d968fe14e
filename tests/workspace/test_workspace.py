"""Finding the workspace, its settings and its state, and what happens when they are not sound."""

import os
import sqlite3
import subprocess
import sys

import pytest

from gembawalk.cli.app import MODULES, build
from gembawalk.store.database import Database
from tests.support.project import COMMAND, Project, bead


def state(project):
    return project.root / ".git" / "gembawalk" / "state.db"


def test_a_first_run_leaves_git_status_as_it_was(project):
    project.commit("Start", {"a.py": "a = 1\n"})
    project.confirmed("item", "start", project.add("Work"))
    project.json("walk", "start")
    assert project.git("status", "--porcelain", "--ignored") == ""


def test_worktrees_and_subfolders_share_one_state(project, tmp_path):
    project.commit("Start", {"deep/a.py": "a = 1\n"})
    project.git("worktree", "add", "-q", str(tmp_path / "second"))
    item = Project(tmp_path / "second").add("Shared")
    assert Project(project.root / "deep").ids("items") == [item]


def test_an_empty_folder_works_and_keeps_its_state_through_git_init(tmp_path):
    folder = Project(tmp_path / "plain")
    assert folder.run("agenda").out == "Nothing needs a decision.\n"
    item = folder.add("Outside git")
    assert list(folder.root.iterdir()) == []
    assert folder.init().ids("items") == [item]


def test_without_git_the_tracker_is_still_read(project, monkeypatch):
    project.beads(bead("b-1"))
    monkeypatch.setenv("PATH", "")
    result = project.run("agenda", "--json")
    assert [entry["id"] for entry in result.json] == ["b-1"]
    assert result.code == 0
    assert result.err == "warning: git: git is not installed, or not on the PATH\n"


def test_a_read_only_folder_gets_one_line(project, isolated):
    (project.root / ".git").chmod(0o555)
    # Root may write anywhere, until it gives up that right.
    as_anyone = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    done = subprocess.run(
        [*as_anyone, COMMAND, "agenda"], cwd=project.root, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert (
        done.stderr
        == f"gembawalk: cannot keep its state in {state(project).parent}: Permission denied\n"
    )


def test_a_missing_folder_is_named(tmp_path):
    gone = Project(tmp_path / "gone")
    gone.root.rmdir()
    assert gone.run("phase").err == f"gembawalk: {gone.root} is not a folder\n"


def test_with_no_terminal_the_agenda_is_printed(shop):
    out, err = shop.spawn().communicate()
    assert "Checkout times out" in out
    assert "needs a terminal" in err


def test_a_damaged_or_newer_database_is_refused_and_left_alone(project):
    project.add("Keep me")
    with sqlite3.connect(state(project)) as db:
        db.execute("PRAGMA user_version = 99")
    for content, complaint in (
        (state(project).read_bytes(), "from a newer gembawalk"),
        (b"junk" * 999, "is damaged"),
    ):
        state(project).write_bytes(content)
        result = project.run("items")
        assert result.code == 1
        assert (complaint in result.err) is True
        assert state(project).read_bytes() == content


def test_a_lost_or_damaged_cache_is_rebuilt(shop, isolated):
    before = shop.json("agenda")
    for file in (isolated / "cache" / "gembawalk").glob("shop-*/*.*"):
        file.write_bytes(b"junk" * 999)
    assert shop.json("agenda") == before


async def test_migrations_run_in_order_and_a_failed_one_changes_nothing(tmp_path):
    path, first = tmp_path / "db", "CREATE TABLE a (x);\nINSERT INTO a VALUES (1)"
    await (await Database.open(path, [first])).close()
    with pytest.raises(Exception, match="no such table"):
        await Database.open(path, [first, "DELETE FROM a;\nDELETE FROM missing"])
    db = await Database.open(path, [first, "ALTER TABLE a ADD y DEFAULT 2"])
    assert await db.rows("SELECT * FROM a") == [(1, 2)]
    assert await db.version() == 2
    await db.close()


async def test_a_repository_can_lower_a_budget_but_not_raise_one_or_choose_a_model(project):
    project.settings(
        'mode = "unsupervised"\nmodels = "on"\n[budgets]\nwalk = 500\nday = 1\n[tiers]\nhaiku = "x"\n'
    )
    async with project.session() as session:
        settings = session.settings
    assert settings.budgets.walk == 2
    assert settings.budgets.day == 1
    assert settings.tiers.haiku == "claude-haiku-5-5"
    assert project.json("phase") == {"phase": "building", "mode": "managed"}
    assert project.json("models")["on"] is False
    assert "a repository cannot raise budgets.walk" in project.run("phase").err


def test_malformed_settings_are_named_and_left_untouched(project):
    path = project.settings('agenda_size = "many"\n')
    result = project.run("agenda")
    assert result.code == 1
    assert result.err.count("\n") == 1
    assert "gembawalk.toml" in result.err
    assert "agenda_size" in result.err
    assert path.read_text() == 'agenda_size = "many"\n'


def test_doctor_reports_what_is_wrong(project):
    assert {each["state"] for each in project.json("doctor")} == {"ok"}
    project.persona("bad", "nonsense")
    assert [
        each["name"] for each in project.json("doctor", code=1) if each["state"] == "error"
    ] == ["personas"]


def test_every_command_is_found_without_loading_the_others(project):
    import typer

    for names in MODULES.values():
        assert set(typer.main.get_command(build([names[0]])).commands) == set(names)


def test_short_commands_load_nothing_heavy(shop):
    shop.json("agenda")
    for words in (["phase"], ["agenda"], ["escalate", "Hello"]):
        command = [sys.executable, "-X", "importtime", "-m", "gembawalk", *words]
        loaded = subprocess.run(
            command, cwd=shop.root, capture_output=True, text=True, check=True
        ).stderr
        assert not [
            name for name in ("textual", "pydantic", "anthropic", "rich") if f" {name}\n" in loaded
        ]


def test_the_state_is_found_when_the_cache_and_data_folders_are_one(project, isolated, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(isolated / "cache"))
    item = project.add("Kept")
    assert project.ids("items") == [item]
