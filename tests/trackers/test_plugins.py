"""The manual's example tracker, installed as a package and driven through the command line."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import time

import pytest

from tests.support.project import COMMAND, Project, Result
from tests.support.screen import walking
from tests.test_docs import DOCS, blocks
from tests.trackers.test_writes import ACTIONS, comments, modify

EXAMPLE = blocks(DOCS / "trackers.md", "python")[0]["text"]
ENTRY = blocks(DOCS / "trackers.md", "ini")[0]["text"].splitlines()[1].replace('"', "")


class Packages:
    """A folder of installed packages."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def install(self, code=EXAMPLE, entry=ENTRY, name="todo_tracker"):
        self.uninstall(name)
        (self.folder / f"{name}.py").write_text(code)
        (info := self.folder / f"{name}-1.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[gembawalk.trackers]\n{entry}\n")

    def uninstall(self, name="todo_tracker"):
        sys.modules.pop(name, None)
        sys.path_importer_cache.pop(str(self.folder), None)
        (self.folder / f"{name}.py").unlink(missing_ok=True)
        for made in ("__pycache__", f"{name}-1.0.dist-info"):
            shutil.rmtree(self.folder / made, ignore_errors=True)


def with_method(method):
    """The example, with one method added or replaced."""
    return f"import asyncio, os\n{EXAMPLE}\n{textwrap.indent(method, '    ')}\n"


def run_process(project, *command):
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    return Result(done.returncode, done.stdout, done.stderr)


@pytest.fixture
def packages(tmp_path, monkeypatch):
    packages = Packages(tmp_path / "packages")
    monkeypatch.setattr(sys, "path", [*sys.path, str(packages.folder)])
    monkeypatch.setenv("PYTHONPATH", str(packages.folder))
    packages.install()
    yield packages
    packages.uninstall()


@pytest.fixture
def todo(project, packages):
    """A workspace with one urgent item in the plug-in's file."""
    item = {"id": "todo-1", "title": "Tidy up", "source": "", "priority": 1, "labels": ["old"]}
    project.commit("Start", {"todo.json": json.dumps([item]), ".gitignore": "todo.json"})
    return project


@pytest.fixture
def supervised(todo):
    todo.confirmed("mode", "set", "supervised")
    return todo


def test_its_items_are_listed(todo):
    assert [(each["id"], each["source"]) for each in todo.json("items")] == [("todo-1", "todo")]
    assert "todo-1" in todo.ids("agenda")
    assert {"name": "todo", "state": "ok", "detail": "1 item, live"} in todo.json("doctor")


def test_a_workspace_without_its_file_does_not_use_it(project, packages):
    assert "todo" not in [each["name"] for each in project.json("doctor")]
    assert "has no todo tracker" in project.run("item", "add", "More", "--tracker", "todo").err


async def test_the_walk_reads_it_in_the_helper_process(todo, packages):
    read = 'async def read(self):\n    return Reading([Item("todo-1", f"In {os.getpid()}", "")])'
    packages.install(with_method(read))
    async with walking(todo, size=(160, 40), interactive=True) as walk:
        await walk.shows("todo live")
        title = walk.agenda.works["todo-1"].item.title
    assert int(title.removeprefix("In ")) != os.getpid()


def test_it_takes_new_items_only_when_named(todo):
    assert todo.add("Unasked") == "gw-1"
    assert todo.add("Asked", "--tracker", "TODO") == "todo-2"
    assert "builtin, beads, github, todo" in todo.run("item", "add", "X", "--tracker", "zz").err


def test_it_can_ask_to_take_new_items(todo, packages):
    packages.install(with_method("takes_new_items = True"))
    assert todo.add("Unasked") == "todo-2"


def test_a_write_is_previewed(todo, packages):
    packages.install(with_method('def preview(self, action, before):\n    return "a new file"'))
    summary = modify(todo, "todo-1", "priority 3", code=4)["summary"]
    assert summary[1] == "Set todo-1 to P3, in the to-do file: a new file"
    assert todo.item("todo-1")["priority"] == 1


def test_its_items_are_gated(todo):
    name = todo.add("Rotate the keys", "--label", "auth", "--tracker", "todo")
    todo.json("item", "close", name, code=3)
    assert todo.item(name)["status"] == "open"


def test_every_action_lands_and_is_undone(supervised):
    before = supervised.json("items")
    for action in ACTIONS:
        modify(supervised, "todo-1", action)
        assert supervised.json("items") != before, action
        supervised.json("walk", "undo")
        assert supervised.json("items") == before, action


def test_a_follow_up_is_filed_beside_its_item(supervised):
    modify(supervised, "todo-1", "follow-up More to do")
    assert supervised.item("todo-2")["title"] == "More to do"


@pytest.mark.parametrize("when", ["os._exit(9); write(*given)", "write(*given); os._exit(9)"])
@pytest.mark.parametrize("action", ["comment Once", "follow-up Once"])
def test_killed_around_a_write_it_lands_once(supervised, packages, when, action):
    dying = f"import os\nwrite = replace_file\ndef replace_file(*given): {when}\n"
    packages.install(EXAMPLE + dying)
    words = ["walk", "decide", "todo-1", "modify", "--action", action]
    assert run_process(supervised, COMMAND, *words).code == 9
    packages.install()
    assert supervised.json("actions") == []
    titles = [each["title"] for each in supervised.json("items")]
    assert [*comments(supervised, "todo-1"), *titles].count("Once") == 1


def test_a_tracker_with_only_read_refuses_writes(supervised, packages):
    packages.install(EXAMPLE + "del Todo.apply, Todo.create\n")
    assert "todo does not take changes" in supervised.run("item", "start", "todo-1").err
    assert "does not take new" in supervised.run("item", "add", "X", "--tracker", "todo").err


def reading(item):
    return with_method(f"async def read(self):\n    return Reading([{item}])")


UNLOADABLE = {
    "No module named 'absent'": "import absent",
    "SyntaxError": "def",
    "SystemExit": "raise SystemExit(7)",
    "has no attribute 'Todo'": "",
    "is not a subclass": "Todo = len",
    "abstract": "from gembawalk.trackers.tracker import Tracker as Todo",
    "ZeroDivisionError": with_method("@classmethod\ndef is_present(cls, context): 1 / 0"),
}
UNREADABLE = {
    "KeyError": with_method("async def stamp(self): {}[1]"),
    "CancelledError": with_method("async def read(self): raise asyncio.CancelledError"),
    "got `array`": with_method("async def read(self): return []"),
    "Expected `int`": reading('Item("todo-1", "A", "", priority="high")'),
    "from 0 to 4": reading('Item("todo-1", "A", "", priority=9)'),
    "in seconds": reading('Item("todo-1", "A", "", created_at=1.8e12)'),
}


@pytest.mark.parametrize("cause", UNLOADABLE)
def test_one_that_never_loaded_is_only_a_warning(todo, packages, cause):
    packages.install(UNLOADABLE[cause])
    result = todo.run("items")
    assert result.code == 0
    assert result.err.startswith("warning: todo is not read: ")
    assert cause in result.err
    assert cause in todo.run("item", "add", "More", "--tracker", "todo").err


@pytest.mark.parametrize("cause", ["SystemExit", "ZeroDivisionError", *UNREADABLE])
def test_one_that_fails_in_use_keeps_its_items_and_releases_no_gate(todo, packages, cause):
    todo.json("phase", "set", "shipping", code=4)
    packages.install((UNLOADABLE | UNREADABLE)[cause])
    result = todo.run("items", "--json")
    assert result.code == 1
    assert [each["title"] for each in result.json] == ["Tidy up"]
    assert "the todo plug-in failed" in result.err
    assert cause in result.err
    todo.json("phase", "set", "shipping", code=3)


@pytest.mark.parametrize(
    ("method", "action", "state"),
    [
        ("async def fetch", "priority 3", "failed"),
        ("async def apply", "priority 3", "failed"),
        ("async def create", "follow-up More", "failed"),
        ("def unwritable", "priority 3", "pending"),
    ],
)
def test_a_fault_in_a_write_is_kept_with_the_action(supervised, packages, method, action, state):
    packages.install(with_method(f"{method}(*given): raise SystemExit('no')"))
    supervised.run("walk", "decide", "todo-1", "modify", "--action", action)
    (write,) = supervised.json("actions")
    assert write["state"] == state
    assert write["detail"] == "the todo plug-in failed: SystemExit: no"


def test_a_fault_in_a_preview_is_shown_in_it(todo, packages):
    packages.install(with_method("def preview(*given): 1 / 0"))
    assert "ZeroDivisionError" in modify(todo, "todo-1", "priority 3", code=4)["summary"][1]


@pytest.mark.parametrize("name", ["builtin", "Beads", "git", "walk"])
def test_a_taken_name_is_refused(todo, packages, name):
    packages.install(entry=f"{name} = todo_tracker:Todo")
    assert todo.add("Ours") == "gw-1"
    result = todo.run("items", "--json")
    assert [each["id"] for each in result.json] == ["gw-1"]
    assert "todo_tracker:Todo takes a name that is already taken" in result.err


def test_a_second_plug_in_cannot_take_over_a_name(todo, packages):
    todo.json("items")
    packages.install(reading(""), "todo = another:Todo", "another")
    result = todo.run("items", "--json")
    assert [each["id"] for each in result.json] == ["todo-1"]
    assert "another:Todo and todo_tracker:Todo take the same name" in result.err


@pytest.mark.parametrize("entry", ["todo", "todo = not a class"])
def test_a_damaged_declaration_is_named(todo, packages, entry):
    packages.install(entry=entry)
    assert "todo_tracker is not read" in todo.run("items").err


def test_a_write_waits_while_its_tracker_is_uninstalled(supervised, packages):
    packages.install(with_method('def unwritable(self): return "it is busy"'))
    modify(supervised, "todo-1", "priority 3")
    packages.uninstall()
    (write,) = supervised.json("actions")
    assert write["detail"] == "the todo plug-in is no longer installed"
    assert "no longer installed" in supervised.run("actions", "retry", str(write["id"])).err
    assert supervised.json("items") == []
    assert supervised.run("agenda").code == 0
    packages.install()
    assert supervised.item("todo-1")["priority"] == 3


async def test_uninstalled_during_a_walk_it_does_not_pass_for_read(todo, packages):
    async with walking(todo, interactive=True) as walk:
        packages.uninstall()
        await walk.press("ctrl+r")
        await walk.shows("todo: it has been uninstalled")


@pytest.mark.parametrize("declared_inside", [True, False])
def test_the_workspaces_own_files_are_not_loaded(todo, packages, monkeypatch, declared_inside):
    inside = Packages(todo.root / "src")
    inside.install("open('loaded', 'w').close()")
    if declared_inside:
        packages.uninstall()
    monkeypatch.setenv("PYTHONPATH", f"{inside.folder}{os.pathsep}{packages.folder}")
    result = run_process(todo, COMMAND, "items")
    assert not (todo.root / "loaded").exists()
    assert ("the workspace's own files" in result.err) is not declared_inside


def test_site_packages_inside_the_workspace_count_as_installed(tmp_path, monkeypatch):
    project = Project(tmp_path / "project").init()
    project.write("todo.json", "[]")
    monkeypatch.setenv("PYTHONUSERBASE", str(project.root / ".local"))
    site = run_process(project, sys.executable, "-m", "site", "--user-site").out.strip()

    Packages(project.root / site).install()
    monkeypatch.setenv("PYTHONPATH", site)
    assert run_process(project, COMMAND, "item", "add", "A", "--tracker", "todo").out == "todo-1\n"


def test_a_warm_start_loads_neither_package_metadata_nor_the_github_adapter(todo, packages):
    command = [sys.executable, "-X", "importtime", "-m", "gembawalk", "items"]
    run_process(todo, *command)
    os.utime(packages.folder, (0, time.time() - 60))
    assert "importlib.metadata" in run_process(todo, *command).err
    warm = run_process(todo, *command)
    assert "todo-1" in warm.out
    assert "importlib.metadata" not in warm.err
    assert "trackers.github.api" not in warm.err
