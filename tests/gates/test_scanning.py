"""Scanning commits for secrets: once each, outside the walk's process, and failing closed."""

import asyncio
import random
import subprocess

import pytest

from gembawalk.core.backlog import work
from gembawalk.core.evidence import scanning
from gembawalk.core.sources import sources
from gembawalk.core.sync.sync import sync
from gembawalk.domain.base.text import digest
from gembawalk.domain.work.paths import is_secret_file
from gembawalk.trackers import secret_scanner
from gembawalk.trackers.git import patches
from gembawalk.trackers.vendor_secrets import VendorScanner
from tests.support import secrets
from tests.support.screen import walking

TOKEN = secrets.vendor_tokens(random.Random(1))["Groq"]
VALUE = "h7Kq2Zp9" + "Xw4Lm8Rt"
KEY, OTHER_KEY = (secrets.private_key(random.Random(seed), 8) + "\n" for seed in (1, 2))


@pytest.fixture
def item(project):
    project.commit("Start", {"README.md": "Hello\n"}, age=30)
    return project.add("Sign in", "--label", "auth")


async def case_of(project, item, *, infer=True, **caller):
    async with project.session(**caller) as session:
        await sync(session)
        return await work.case(session, await work.find(session, item), infer=infer)


async def places(project, item):
    return [each.where for each in (await case_of(project, item)).scan.secrets]


def forbid_the_library(monkeypatch):
    monkeypatch.setattr(VendorScanner, "_loaded", lambda _: pytest.fail("the library was loaded"))


@pytest.mark.parametrize(
    ("before", "after", "found"),
    [
        ("", f'call("{TOKEN}")\n', ["f:1"]),
        ("- name: DB_PASSWORD\n  value: x\n", f"- name: DB_PASSWORD\n  value: {VALUE}\n", ["f:2"]),
        (KEY, OTHER_KEY, ["f:1"]),
        ("", f'one\r\ncall("{TOKEN}")\r\n'.encode("utf-16"), ["f:2"]),
        ("", f'\0\ncall("{TOKEN}")\n', ["f:2"]),
        (f'call("{TOKEN}")\n', f'call("{TOKEN}")\nmore()\n', []),
    ],
    ids=["vendor", "name on a kept line", "new key body", "UTF-16", "null byte", "only context"],
)
async def test_what_a_commit_adds_is_found(project, item, before, after, found):
    project.commit("Before", {"f": before})
    project.commit(f"Change it ({item})", {"f": after})
    assert await places(project, item) == found


async def test_a_secret_that_a_squash_left_behind_is_found(project, item):
    project.git("checkout", "-qb", "work")
    project.commit(f"Try ({item})", {"a.py": f'call("{TOKEN}")\n'})
    project.commit(f"Tidy ({item})", {"a.py": "call(token)\n"})
    project.git("checkout", "-q", "main")
    project.git("merge", "--squash", "work")
    project.commit(f"Call it ({item})")
    assert await places(project, item) == ["a.py:1"]


async def test_a_commit_is_scanned_once(project, item, monkeypatch):
    project.commit(f"Call ({item})", {"a.py": f'call("{TOKEN}")\n'})
    await places(project, item)
    forbid_the_library(monkeypatch)
    assert await places(project, item) == ["a.py:1"]


async def test_a_case_that_does_not_wait_says_that_it_is_not_scanned(project, item, monkeypatch):
    project.commit(f"Call ({item})", {"a.py": f'call("{TOKEN}")\n'})
    forbid_the_library(monkeypatch)
    scan = (await case_of(project, item, infer=False)).scan
    assert scan.pending
    assert "not scanned" in scan.incomplete_reason


async def test_the_walk_scans_in_another_process_and_shows_the_first_set_up(
    project, item, monkeypatch, isolated
):
    project.commit(f"Call ({item})", {"a.py": f'call("{TOKEN}")\n'})
    (isolated / "cache/gembawalk/vendor-rules").unlink()
    forbid_the_library(monkeypatch)
    seen, run_helper = asyncio.Event(), sources.run_helper

    async def held_until_seen(session, arguments, *more, **named):
        if "core.finished.helper" in more:
            await asyncio.Event().wait()  # It would set the scanner up too, and might be first.
        if arguments == [scanning.JOB]:
            await seen.wait()
        return await run_helper(session, arguments, *more, **named)

    monkeypatch.setattr(sources, "run_helper", held_until_seen)
    async with walking(project, interactive=True, settled=False) as walk:
        await walk.shows("Setting up the secret scanner")
        await walk.until(lambda: item in walk.agenda.briefs)
        seen.set()
        await walk.until(lambda: "secret_in_diff" in walk.agenda.briefs[item].findings, 60)
        assert "Setting up" not in walk.text


def test_the_command_line_says_when_it_sets_up(project, item, monkeypatch):
    project.commit(f"Work ({item})", {"a.py": "a = 1\n"})
    monkeypatch.setattr(VendorScanner, "needs_slow_setup", lambda _: True)
    assert "Setting up the secret scanner" in project.run("gate", "check", item).err
    assert project.run("gate", "check", item).err == ""


def test_a_commit_that_cannot_be_scanned_holds_until_it_can(project, item, monkeypatch):
    project.commit(f"Data ({item})", {"data.txt": "some words\n".encode("utf-16") * 100})
    with monkeypatch.context() as patch:
        patch.setattr(patches, "MAX_DIFF_BYTES", 1000)
        (held,) = project.json("gate", "check", item, "--start", code=3)["violations"]
    assert "was not scanned for secrets: data.txt" in held["reason"]
    project.json("gate", "check", item, "--start")


def test_a_missing_library_holds(project, item, monkeypatch):
    project.commit(f"Work ({item})", {"a.py": "a = 1\n"})
    monkeypatch.setattr("gembawalk.trackers.vendor_secrets._PACKAGE", "not-installed")
    monkeypatch.setattr("gembawalk.trackers.vendor_secrets._scanner_for", VendorScanner)
    assert "install not-installed" in project.run("gate", "check", item, "--start").out


def test_a_program_is_not_read_as_text():
    program = subprocess.run(["sh", "-c", 'cat "$(command -v git)"'], capture_output=True).stdout
    assert not secret_scanner._is_text(program)


async def test_fingerprints_are_those_that_released_rotations_hold(project, item):
    project.commit(f"Keys ({item})", {"a.py": f'password = "{VALUE}"\n', "k.pem": KEY})
    header = KEY.split("\n")[0]
    found = (await case_of(project, item)).scan.secrets
    assert [each.fingerprint for each in found] == [
        digest(VALUE, []),
        digest(header, KEY.split("\n")[:4]),
    ]


@pytest.mark.parametrize("path", [".env-prod", "app/.env_local", ".env.prod", ".dev.vars"])
def test_secret_files(path):
    assert is_secret_file(path)


@pytest.mark.parametrize("path", [".env-example", ".env.sample", ".environment.py"])
def test_files_that_only_look_secret(path):
    assert not is_secret_file(path)


SETTINGS = "".join(f"OPTION_{n}=on\n" for n in range(20))
OLD, BLANKED = f"{SETTINGS}OWNER=plain-old-value\n", f"{SETTINGS}OWNER=\n"


@pytest.mark.parametrize(
    "steps",
    [
        [{}],
        [{".env.example": BLANKED}],
        [{".env.example": OLD}, {".env.example": BLANKED}],
        [{".env.example": "OWNER=plain-old-value\n"}],
    ],
    ids=["deleted", "renamed", "renamed, then blanked", "too unlike for a rename"],
)
async def test_the_old_values_of_a_secret_file_are_withheld(project, item, steps):
    project.commit("Settings", {".env": OLD})
    (project.root / ".env").unlink()
    for files in steps:
        project.commit(f"Take it out ({item})", files)
    files = (await case_of(project, item)).evidence.files
    with_value = [f for f in files if any("plain-old-value" in line.text for line in f.lines)]
    assert {file.withheld for file in with_value} == {True}
    assert (
        "plain-old-value"
        not in project.run("consult", "security", "Why?", "--item", item, "--explain", "--json").out
    )
