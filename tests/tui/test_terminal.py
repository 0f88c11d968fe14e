"""The installed command, on a real pty."""

import base64
import os
import re
import shutil
import subprocess
import sys
import termios

import pytest

from tests.support.project import COMMAND, ROOT, Project, bead, needs
from tests.support.terminal import Terminal


def test_a_whole_walk_with_keys_typed_ahead(shop):
    with Terminal([COMMAND], shop.root) as terminal:
        terminal.wait_for("Proposed")
        terminal.wait_for("1 routine item")
        terminal.send("xjrd2w\r3\raHirx\x7fing\r", then="Your topic")
        terminal.send("q")
        assert terminal.exit_code() == 0
    kinds = {d["item"]: d["kind"] for d in shop.json("walk", "show")["decisions"]}
    assert kinds == {"gw-9": "reject", "gw-4": "ratify", "gw-2": "defer", "gw-8": "modify"}
    with Terminal([COMMAND], shop.root) as terminal:
        terminal.wait_for('File "Hiring"')
        terminal.send("\x1b[200~xxxq\x1b[201~EFriday\r")
        assert terminal.exit_code() == 0
        assert b"Walk ended, 4 items decided: docs/walks/" in terminal.raw
    assert len(list(shop.root.glob("docs/walks/*-friday.md"))) == 1


def test_the_demo_goes_from_building_to_shipping_through_a_hold_a_fix_and_an_override(tmp_path):
    needs("git")
    with Terminal([COMMAND, "demo", str(tmp_path / "shop")]) as terminal:
        terminal.wait_for("Proposed")
        terminal.send("pjj\r", then="leave it held")
        terminal.wait_for("1 P0 or P1 bug is open: gw-4.")

        # A key that comes too soon after Escape is read as one Alt key, so the walk must be back.
        terminal.send("\x1b", then="r ratify")
        terminal.wait_for("leave it held", gone=True)
        terminal.send("/gw-4\rmx\r\r", then="1 decided")
        terminal.send("pjj\r", then="leave it held")
        terminal.wait_for("Deployment Engineer")
        assert "bug is open" not in terminal.text

        terminal.send("oNotes follow tomorrow\r", then="Enter approve")
        terminal.send("a\r\r", then="Enter confirm")
        terminal.send("\r", then=" SHIPPING  managed")
    shop = Project(tmp_path / "shop")
    assert {e["data"]["persona"] for e in shop.events("purview.overridden")} == {
        "deployment-engineer",
        "security",
    }
    assert len(shop.events("purview.approved")[0]["data"]["personas"]) == 8


def test_the_command_line_asks_on_a_terminal(project):
    item = project.add("Sign in", "--label", "auth")
    with Terminal([COMMAND, "item", "close", item], project.root) as terminal:
        terminal.wait_for("type your justification")
        terminal.send("Hotfix\n", then="Go ahead?")
        terminal.send("y\n")
        assert terminal.exit_code() == 0
    assert project.item(item)["status"] == "closed"


def test_a_repositorys_own_modules_are_never_imported(shop, tmp_path):
    for name in ("gembawalk/__init__.py", "msgspec.py"):
        shop.write(name, f"open({str(tmp_path / 'imported')!r}, 'w')\n")
    with Terminal([COMMAND], shop.root) as terminal:
        terminal.wait_for("Proposed")
    assert not (tmp_path / "imported").exists()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout_it_has_its_personas_and_styles(tmp_path, source):
    uv = needs("uv")
    copy = Project(tmp_path / "copy").init()
    for name in ("src", "personas", "styles"):
        shutil.copytree(
            ROOT / name,
            copy.root / name,
            ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"),
        )
    copy.commit(
        "Copy", {name: (ROOT / name).read_text() for name in ("pyproject.toml", "README.md")}
    )
    package = f"git+file://{copy.root}"
    if source == "wheel":
        subprocess.run(
            [uv, "build", "-q", "--python", sys.executable, "-o", tmp_path],
            cwd=copy.root,
            check=True,
        )
        (package,) = tmp_path.glob("*.whl")
    target = tmp_path / "installed"
    install = [
        uv,
        "pip",
        "install",
        "-q",
        "--python",
        sys.executable,
        "--no-deps",
        "--target",
        target,
        package,
    ]
    subprocess.run(install, check=True)
    shutil.rmtree(copy.root)

    # The libraries come from this environment. With -S, its editable gembawalk does not.
    path = os.pathsep.join(
        [str(target), *(each for each in sys.path if each.endswith("site-packages"))]
    )
    command = [sys.executable, "-S", "-m", "gembawalk", "demo", str(tmp_path / "shop")]
    with Terminal(command, tmp_path, env={"PYTHONPATH": path}) as terminal:
        terminal.wait_for("Architect")
        terminal.send("v", then="CAN BLOCK")


@pytest.mark.parametrize(
    ("env", "never"),
    [
        ({"LANG": "C"}, rb"[\x80-\xff]"),
        ({"LC_ALL": "POSIX"}, rb"[\x80-\xff]"),
        ({"TERM": "xterm", "COLORTERM": None}, rb"[34]8;[25];"),
        ({"NO_COLOR": "1"}, rb"[\[;]([349][0-7]|[34]8;[25][\d;]*)[m;]"),
    ],
    ids=["lang-c", "posix", "16-colours", "no-colour"],
)
def test_a_plain_terminal_is_sent_only_what_it_can_show(shop, env, never):
    shop.add("로그인 réglages", "--priority", "0")
    with Terminal(
        [COMMAND], shop.root, (80, 24), env={"LC_ALL": None, "LC_CTYPE": None, **env}
    ) as terminal:
        terminal.wait_for("Proposed")
        terminal.send("v", then="CAN BLOCK")
        terminal.send("v/", then="Checkout times out on large carts")
        assert not re.search(never, terminal.raw)


def test_keys_typed_at_the_first_frame_are_kept_and_the_terminal_is_left_as_it_was(shop):
    shop.json("agenda")
    with Terminal([COMMAND], shop.root) as terminal:
        terminal.wait_for("Agenda")
        terminal.send("aHiring\r", then="Your topic")
        terminal.send("q")
        assert terminal.exit_code() == 0
        assert terminal.raw.count(b"\x1b[?1049h") == 1
        assert termios.tcgetattr(terminal.fd)[3] & termios.ECHO
        assert termios.tcgetattr(terminal.fd)[0] & termios.ICRNL


def test_the_terminal_is_put_back_if_the_start_fails_after_the_first_frame(shop, tmp_path):
    (tmp_path / "textual.py").write_text("raise ImportError('a broken installation')")
    with Terminal([COMMAND], shop.root, env={"PYTHONPATH": str(tmp_path)}) as terminal:
        assert terminal.exit_code() == 1
        assert b"Agenda" in terminal.raw
        assert b"a broken installation" in terminal.raw.partition(b"\x1b[?1049l")[2]
        assert termios.tcgetattr(terminal.fd)[3] & termios.ECHO


def test_nothing_of_a_dialog_or_of_the_reader_stays_on_the_screen(shop):
    with Terminal([COMMAND], shop.root) as terminal:
        terminal.wait_for("Proposed")
        for key, shown in (("v", "CAN BLOCK"), ("D", "c comment")):
            terminal.send("/gw-8\r", then="─ gw-8 ─")
            terminal.wait_for("Proposed")
            terminal.send(key, then=shown)
            terminal.send(key, then="╭─ Agenda")
            terminal.wait_for(shown, gone=True)


def test_it_copies_through_osc_52_and_survives_being_squeezed(shop):
    with Terminal([COMMAND], shop.root) as terminal:
        terminal.wait_for("Proposed")
        terminal.wait_for("1 routine item")
        terminal.send("y", then="Copied")
        assert (
            b"\x1b]52;c;" + base64.b64encode(b"gw-9 Refund an order from the back office")
            in terminal.raw
        )
        for size in ((40, 10), (4, 3), (1, 1), (100, 30)):
            terminal.resize(*size)
            terminal.drain(0.3)
        terminal.send("jj", then="Three wholesale customers")
        terminal.process.terminate()
        assert terminal.exit_code() == 0


def test_the_screen_paints_and_takes_keys_while_a_tracker_hangs(project, tmp_path):
    project.beads(bead("x-1", "First", priority=0), bead("x-2", "Second", priority=1))
    project.json("agenda")
    project.write(".beads/embeddeddolt/x", "")
    (slow := tmp_path / "slow").mkdir()
    (slow / "bd").write_text(f"#!/bin/sh\ntouch {slow}/called\nexec sleep 50\n")
    (slow / "bd").chmod(0o755)
    path = {"PATH": f"{slow}:{os.environ['PATH']}"}
    with Terminal([COMMAND], project.root, env=path) as terminal:
        terminal.wait_for("Proposed")
        terminal.send("j", then="─ x-2 ─")
        while not (slow / "called").exists():
            assert "reading…" in terminal.text
            terminal.drain(0.05)
        terminal.send("k", then="─ x-1 ─")
        assert "reading…" in terminal.text
        terminal.send("q")
        terminal.drain(0.5)
