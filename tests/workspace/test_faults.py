"""Dropped lines, kills, crowds and full disks."""

import os
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

from gembawalk.config.workspace import discover, user_dir
from gembawalk.core.backlog import work
from gembawalk.trackers.index.index import path_in
from tests.support.messages import Reply, agreeable
from tests.support.project import COMMAND, ROOT, Project, bead, needs
from tests.support.ssh import sshd
from tests.support.terminal import Terminal

# A new session has no controlling terminal, so the kernel sends it no SIGHUP.
WITHOUT_SIGHUP = ["setsid", "--wait"]


def state(project):
    return project.root / ".git" / "gembawalk" / "state.db"


def integrity(project):
    with closing(sqlite3.connect(state(project))) as db:
        return db.execute("PRAGMA integrity_check").fetchone()[0]


def drop_the_line(terminal, project):
    """Kill the ssh client, and wait for the walk on the far side to end."""
    walks = [
        process
        for process in psutil.process_iter(["cwd", "cmdline"])
        if process.info["cwd"] == str(project.root) and process.info["cmdline"][1:2] == [COMMAND]
    ]
    assert walks
    terminal.process.kill()
    for _ in range(200):
        walks = [p for p in psutil.wait_procs(walks, 0.1)[1] if p.status() != psutil.STATUS_ZOMBIE]
        if not walks:
            return
    for process in walks:
        process.kill()
    pytest.fail("the walk outlived its terminal")


@pytest.mark.parametrize("wrapper", [[], WITHOUT_SIGHUP], ids=["sighup", "no-sighup"])
def test_a_drop_in_mid_stream_keeps_the_place_and_the_half_typed_text(
    shop, model, tmp_path, wrapper
):
    shop.json("models", "on")
    model.answer = lambda r: (
        Reply("The first words", breaks_with="hang") if r.get("stream") else agreeable(r)
    )
    with sshd(tmp_path) as over_ssh:
        with Terminal(over_ssh([*wrapper, COMMAND], shop.root)) as terminal:
            terminal.wait_for("Proposed")
            terminal.send("/gw-2\r", then="Closing it would be held")
            terminal.send("sWhy?\r", then="The first words")
            terminal.send("mp0\rcHalf a comm", then="Half a comm")
            drop_the_line(terminal, shop)
        assert shop.json("walk", "show")["state"] == "paused"
        with Terminal(over_ssh([COMMAND], shop.root)) as terminal:
            terminal.wait_for("Half a comm")
            terminal.send("ent\r\r", then="1 decided")
            terminal.send("q")
            assert terminal.exit_code() == 0
    item = shop.item("gw-2")
    assert item["priority"] == 0
    assert item["comments"][-1]["text"] == "Half a comment"
    assert [turn["text"] for turn in item["conversation"]] == ["Why?"]


def test_a_drop_in_mid_approval_changes_nothing_and_keeps_the_justification(shop, tmp_path):
    with sshd(tmp_path) as over_ssh:
        with Terminal(over_ssh([COMMAND], shop.root, before="trap '' HUP")) as terminal:
            terminal.wait_for("Proposed")
            terminal.send("pjj\r", then="leave it held")
            terminal.send("oThe bug is behind a fl", then="behind a fl")
            drop_the_line(terminal, shop)
        assert shop.json("phase")["phase"] == "building"
        with Terminal(over_ssh([COMMAND], shop.root)) as terminal:
            terminal.wait_for('You were typing "The bug is behind a fl"')
            terminal.send("pjj\r", then="leave it held")
            terminal.send("oag\r", then="OVERRIDE  The bug is behind a flag")


def test_two_hundred_kills_lose_nothing_and_double_nothing(project):
    command = [sys.executable, "-m", "tests.support.churn", project.root, "200"]
    project.json("agenda")
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    shown = [line.split() for line in done.stdout.splitlines()]
    assert {kind for kind, _ in shown} == {"decision", "override", "phase"}

    assert project.json("actions") == []
    assert integrity(project) == "ok"
    made = {decision["note"]: decision for decision in project.json("walk", "show")["decisions"]}
    assert len(made) == len(project.events("walk.decided"))
    assert made.keys() >= {tag for kind, tag in shown if kind != "phase"}
    items = project.json("items", "--all")
    assert Counter(i["title"] for i in items if i["title"].startswith("after")) == Counter(
        f"after {t}" for t in made
    )
    with closing(sqlite3.connect(state(project))) as db:
        said = db.execute(
            "SELECT value ->> 'text' FROM items, json_each(body, '$.comments')"
        ).fetchall()
    assert sorted(text for (text,) in said) == sorted(made)
    overridden = [event["data"]["justification"] for event in project.events("purview.overridden")]
    assert sorted(overridden) == sorted(
        item["title"] for item in items if item["status"] == "closed"
    )
    assert set(overridden) >= {tag for kind, tag in shown if kind == "override"}
    moves = [event["data"] for event in project.events("phase.")]
    assert len(moves) >= sum(kind == "phase" for kind, _ in shown)
    assert ["building", *(m["to"] for m in moves)] == [
        *(m["from"] for m in moves),
        project.json("phase")["phase"],
    ]


def test_two_walks_a_server_and_eight_writers_lose_nothing(shop):
    script = (
        'for n in 1 2 3; do "$0" item add "Work $1.$n" && "$0" escalate "Ask $1.$n" || exit 1; done'
    )
    with (
        Terminal([COMMAND], shop.root) as first,
        Terminal([COMMAND], shop.root) as second,
        Terminal([COMMAND, "serve", "--port", "0"], shop.root) as server,
    ):
        for terminal in (first, second):
            terminal.wait_for("Proposed", 90)
        server.wait_for("127.0.0.1", 90)
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        writers = [
            subprocess.Popen(["sh", "-c", script, COMMAND, str(n)], cwd=shop.root, **pipes)
            for n in range(8)
        ]
        for terminal, items in ((first, ("gw-11", "gw-12")), (second, ("gw-10", "gw-6"))):
            for item in items:
                terminal.send(f"/{item}\r", then=f"╭─ {item} ")
                terminal.wait_for("Proposed", 90)  # a key does not wait for an item to be read
                terminal.send("x")
        while any(writer.poll() is None for writer in writers):
            first.drain(0.05), second.drain(0.05)
        assert [writer.communicate()[1] for writer in writers] == [""] * 8
        for terminal in (first, second):
            terminal.wait_for("4 decided", 90)
            assert b"kept it locked" not in terminal.raw
    expected = sorted(f"{n}.{step}" for n in range(8) for step in (1, 2, 3))
    assert (
        sorted(i["title"][5:] for i in shop.json("items") if i["title"].startswith("Work"))
        == expected
    )
    assert (
        sorted(e["text"][4:] for e in shop.json("escalations") if e["text"].startswith("Ask"))
        == expected
    )
    assert integrity(shop) == "ok"


@pytest.fixture
def open_folder():
    """Git cannot find a repository under pytest's own folder as another user, who may not enter it."""
    with TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


def test_two_users_in_one_group_share_a_workspace(open_folder):
    if os.geteuid() != 0:
        pytest.skip("only root can act as two users")
    project, group = Project(open_folder / "shared"), 54321
    os.chown(project.root, 0, group)
    project.root.chmod(0o2775)
    project.git("init", "-q", "--shared=group")

    def run(user, *words):
        (home := open_folder / str(user)).mkdir(exist_ok=True)
        (home / ".gitconfig").write_text("[safe]\ndirectory = *\n")
        os.chown(home, user, user)
        env = os.environ | dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"), str(home))
        # They may read anything, so as to run this Python, but write only what is theirs to write.
        rights = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
        become = [
            needs("setpriv"),
            f"--reuid={user}",
            f"--regid={user}",
            f"--groups={group}",
            *rights,
        ]
        done = subprocess.run(
            [*become, COMMAND, *words],
            cwd=project.root,
            env=env,
            capture_output=True,
            text=True,
            umask=0o077,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(54001, "item", "add", "From the first")
    nonce = (
        run(54002, "item", "add", "From the second")
        and project.json("item", "close", "gw-1", code=4)["nonce"]
    )
    run(54002, "item", "close", "gw-1", "--confirm", nonce)
    assert run(54001, "items").split()[0] == "gw-2"


def on_a_small_disk(tmp_path, script):
    """Run `script` in a new repository, with the command as $0. `fill` fills the disk."""
    (disk := tmp_path / "disk").mkdir()
    private_mounts = [
        needs("unshare"),
        "--mount",
        *([] if os.geteuid() == 0 else ["--map-root-user"]),
    ]
    if subprocess.run(
        [*private_mounts, "mount", "-t", "tmpfs", "none", disk], capture_output=True
    ).returncode:
        pytest.skip("a small disk cannot be mounted here")
    start = """mount -t tmpfs -o size=2m none "$1" && cd "$1" && git init -q && "$0" item add Kept
    fill() { cat /dev/zero > filler 2> /dev/null; }\n"""
    command = [*private_mounts, "sh", "-c", start + script, COMMAND, disk]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_full_disk_leaves_no_empty_persona_file_and_no_summary_of_an_open_walk(tmp_path):
    script = """"$0" walk start > /dev/null; head -c 8192 /dev/zero > spare; fill
    "$0" persona new scout; "$0" walk end; rm spare; "$0" walk end; rm filler
    find .gemba docs -type f; "$0" gate check gw-1 | tail -1"""
    done = on_a_small_disk(tmp_path, script)
    assert done.stderr.count("gembawalk: ") == 3
    assert done.stdout == "gw-1\nClear.\n"


def test_a_full_disk_gives_one_line_and_loses_nothing(tmp_path):
    script = 'fill; "$0" item add Refused; echo "exit $?"; rm filler; "$0" items'
    done, disk = on_a_small_disk(tmp_path, script), tmp_path / "disk"
    assert (
        done.stderr
        == f"gembawalk: {disk}/.git/gembawalk/state.db: the disk is full; nothing was changed\n"
    )
    assert done.stdout == "gw-1\nexit 1\ngw-1  P2  open  task  Kept\n"


def test_a_backup_restores_what_an_emptied_database_had(shop):
    before, copy = shop.json("items"), shop.json("backup")["path"]
    assert "already exists" in shop.run("backup", copy).err
    state(shop).write_bytes(b"")
    assert "is damaged" in shop.run("items").err
    assert state(shop).read_bytes() == b""
    shutil.copyfile(copy, state(shop))
    assert shop.json("items") == before
    state(shop).unlink()
    assert shop.json("items") == []


def damage_the_cache(project, table):
    """Overwrite a table's first page. The file still opens, so the damage is met only later."""
    path = path_in(discover(project.root).cache_dir)
    with closing(sqlite3.connect(path)) as db:
        (size,) = db.execute("PRAGMA page_size").fetchone()
        (page,) = db.execute(
            "SELECT rootpage FROM sqlite_schema WHERE name = ?", [table]
        ).fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
        file.seek(24)  # a connection that is open reads again when this counter has changed
        file.write(b"\x7f")


@pytest.mark.parametrize("table", ["sources", "bodies", "commits"])
def test_a_damaged_cache_is_rebuilt(project, table):
    project.beads(bead("a-1"))
    project.commit("Mend the cart (a-1)", {"cart.py": "x = 1\n"})
    before = project.item("a-1")
    damage_the_cache(project, table)
    assert project.item("a-1") == before


def test_a_walk_starts_on_a_damaged_cache_and_gets_over_later_damage(project):
    project.beads(bead("a-1", "Mend the cart", priority=1))
    project.json("agenda")
    damage_the_cache(project, "bodies")
    with Terminal([COMMAND], project.root) as terminal:
        terminal.wait_for("Proposed", 90)
        damage_the_cache(project, "items")
        project.beads(bead("a-1", "Mend the basket", priority=1))
        terminal.send("\x12\x12")
        terminal.wait_for("Mend the basket", 90)


@pytest.mark.parametrize("name", ["Icon\r", 'a\n"b\\'])
async def test_an_oddly_named_untracked_file_is_fingerprinted_like_any_other(project, name):
    trees = set()
    async with project.session() as session:
        for text in ("one", "two"):
            project.write(name, text)
            trees.add((await work.project(session)).tree)
    assert len(trees) == 2


def test_doctor_names_a_bad_key(project):
    user_dir().mkdir(parents=True, exist_ok=True)
    (user_dir() / "gembawalk.toml").write_text('[keys]\nratfy = "Y"\nquit = "hyper-q"')
    said = [each["detail"] for each in project.json("doctor") if each["name"] == "keys"]
    assert said == [
        "[keys]: unknown command 'ratfy'; did you mean 'ratify'?",
        "[keys]: quit is left as it was: 'hyper-q' is not a key",
    ]
