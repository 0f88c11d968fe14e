"""A gate says what it looked at, and a commit that items share meets it once."""

import re

import pytest

from tests.gates.test_secrets import leak
from tests.support.project import COMMAND, bead
from tests.support.screen import walking
from tests.support.terminal import Terminal

SHIP = ("gate", "check", "--to", "shipping")
SIX = [f"a-{n}" for n in range(1, 7)]
CONFLICT = {"a.py": "<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> work\n"}


def checks(project, *words, code=0):
    found = project.json(*words, code=code)["checks"]
    return {each["check"]: (each["result"], each["detail"]) for each in found}


@pytest.fixture
def release(project):
    """One of an epic's two children has been closed since v1.0."""
    project.commit("First", {"CHANGELOG.md": "1.0\n"}, age=10)
    project.git("tag", "v1.0")
    project.beads(
        bead("old-1", status="closed"),
        bead("e-1", "The next release", issue_type="epic"),
        bead("a-1", parent="e-1", status="closed", age=1),
        bead("a-2", parent="e-1"),
        bead("e-2", issue_type="epic"),
    )
    project.commit("Add it (a-1)", {"a.py": "a = 1\n", "CHANGELOG.md": "1.1\n"})
    return project


def test_shipping_says_what_passed_and_what_was_not_checked(release):
    assert checks(release, *SHIP) == {
        "open_critical_bugs": ("passed", "none in Beads"),
        "secret_in_diff": ("passed", "none to rotate in 1 commit since v1.0"),
        "dirty_tree": ("passed", "none"),
        "release_notes_gap": ("passed", "changed since v1.0"),
        "conflict_markers": ("not_checked", "no work is in progress"),
        "test_command": ("not_checked", "test_command is not set"),
        "verdict": ("not_checked", "no model was asked"),
    }


def test_shipping_shows_what_has_changed_and_the_epics_under_way(release):
    scope = release.json(*SHIP)["release"]
    assert (scope["since"], scope["commits"], scope["files"]) == ("v1.0", 1, 2)
    assert [each["id"] for each in scope["closed"]] == ["a-1"]
    text = release.run("phase", "set", "shipping").out
    assert "Epics still under way:\n  e-1  The next release (1 of 2 closed)\n" in text
    assert "Epics not begun: e-2\n" in text
    assert "Not checked:\n" in text
    assert "  Tests: test_command is not set\n" in text


def test_closing_says_why_a_check_was_left_out(release):
    found = checks(release, "gate", "check", "a-2")
    assert found["secret_in_diff"] == ("not_checked", "no commit was found for it")
    assert found["unreviewed_auth"] == ("not_checked", "this is not auth work")
    assert found["open_children"] == ("not_checked", "QA is active only in validating, shipping")
    assert checks(release, "gate", "check", "a-1")["debug_leftover"] == (
        "passed",
        "none in 1 commit",
    )


def test_a_command_passes_only_if_it_ran(project):
    project.commit("Start", {".gemba/gembawalk.toml": 'test_command = "true"\n'})
    assert checks(project, *SHIP, code=3)["true"][0] == "not_checked"
    assert checks(project, *SHIP, "--trust")["true"][0] == "passed"


def test_an_overridden_check_is_not_shown_as_passed(project):
    project.add("Data loss", "--type", "bug", "--priority", "0")
    assert checks(project, *SHIP, code=3)["open_critical_bugs"][0] == "failed"
    project.confirmed("phase", "set", "shipping", override="Later")
    assert checks(project, *SHIP, "--phase", "building")["open_critical_bugs"][0] == "overridden"


def test_what_an_advisory_reviewer_could_not_read_is_not_shown_as_passed(release, tmp_path):
    shallow = release.clone(tmp_path / "ci", "--depth=1")
    found = checks(shallow, "gate", "check", "a-1", code=3)
    assert found["debug_leftover"][0] == "not_checked"


def test_a_commit_of_six_items_in_progress_is_one_objection(project):
    project.beads(*(bead(name, status="in_progress") for name in SIX))
    project.commit(f"Merge ({', '.join(SIX)})", CONFLICT)
    (objection,) = project.json("gate", "check", "--to", "validating")["objections"]
    assert objection["items"] == SIX


def test_closing_six_items_past_one_commit_is_one_bypass(project):
    project.beads(*map(bead, SIX))
    leak(project, f"Call it ({', '.join(SIX)})")
    project.json("items")
    project.beads(*(bead(name, status="closed", age=0) for name in SIX))
    assert [each["kind"] for each in project.json("escalations")] == ["bypass"]


def test_a_shared_commit_holds_each_item_of_a_batch_and_is_shown_once(project):
    first, second, free = (project.add(title) for title in ("One", "Two", "Three"))
    leak(project, f"Call it ({first}, {second})")
    change = ("item", "change", first, second, free, "--action", "close")
    states = {each["id"]: each["outcome"] for each in project.run(*change, "--json").json["items"]}
    assert states == {first: "held", second: "held", free: "confirm"}
    only_held = project.run("item", "change", first, second, "--action", "close")
    assert only_held.out.count("To clear it") == 1


def test_one_override_covers_a_shared_commit_and_no_other(project):
    first, second, third = (project.add(title) for title in ("One", "Two", "Three"))
    leak(project, f"Call it ({first}, {second}, {third})")
    for name in (first, second):
        project.json("item", "close", name, code=3)
    assert len(project.json("escalations")) == 1
    project.confirmed("item", "close", first, override="It is being rotated")
    project.json("gate", "check", second)
    project.commit(f"More ({third})", {"b.py": 'password = "h7Kq2Zp9Xw4Lm8Rt"\n'})
    project.json("gate", "check", third, code=3)


def test_inherited_auth_work_says_so_and_one_ruling_can_cover_a_branch_of_it(project):
    project.beads(
        bead("e-1", labels=["security"]),
        bead("e-2", parent="e-1"),
        bead("a-1", parent="e-2"),
        bead("a-2", parent="e-2", labels=["auth"]),
        bead("a-3", parent="a-2"),
    )
    assert "It is part of e-1" in project.run("gate", "check", "a-1").out
    cleared = project.json("item", "not-auth", "e-2", "--children", "--reason", "A refactoring")
    assert cleared["items"] == ["e-2", "a-1"]
    assert [project.run("gate", "check", f"a-{n}").code for n in (1, 2, 3)] == [0, 3, 3]


def test_finished_work_is_sorted_again_after_each_ruling(project):
    project.beads(bead("a-1", status="closed", age=1))
    leak(project, "Call it (a-1)")
    groups = [project.json("finished")[0]["group"]]
    (secret,) = project.json("secrets")["secrets"]
    for verb, flag in (("dismiss", "--reason"), ("reopen", "--reason"), ("rotated", "--note")):
        project.json("secrets", verb, secret["id"], flag, "Because")
        groups.append(project.json("finished")[0]["group"])
    assert groups == ["look", "routine", "look", "routine"]


async def open_the_gate(walk, shows):
    await walk.press("p", "j", "j", "enter")
    await walk.shows(shows)


async def test_one_key_approves_those_with_no_objection_and_each_is_logged(release):
    release.beads(bead("a-3", status="in_progress"))
    release.commit("Merge (a-3)", CONFLICT)
    async with walking(release) as walk:
        await open_the_gate(walk, "all 2 not objecting")
        assert "Tests: test_command is not set" in walk.text
        assert "Nothing was checked by Architect, Documentarian" in walk.text
        await walk.press("a")
        assert "approve Code Reviewer" in walk.text
        await walk.press("enter", "enter")
        await walk.shows("Done: Move the project")
    (approved,) = release.events("purview.approved")
    assert len(approved["data"]["personas"]) == 7


def test_a_terminal_approves_all_that_have_no_objection_in_one_answer(project):
    with Terminal([COMMAND, "phase", "set", "validating"], project.root) as terminal:
        terminal.wait_for("a: all that have no objection")
        terminal.send("a\n", then="Go ahead?")
        terminal.send("y\n")
        assert terminal.exit_code() == 0
    assert project.json("phase")["phase"] == "validating"


async def test_a_close_in_the_walk_says_what_its_gate_looks_at(project):
    project.add("Whole", "--type", "epic")
    project.commit(f"Do it ({project.add('Part', '--parent', 'gw-1')})", {"a.py": "a = 1\n"})
    project.confirmed("item", "close", "gw-2")
    async with walking(project) as walk:
        await walk.go_to("gw-1")
        await walk.press("r")
        await walk.shows("Not checked: ", "item")
        assert re.search(r"│ +Not checked: .*Tests.* more\. +│", walk.text)
        await walk.press("enter")
        await walk.shows("checks not made.", "status")


async def test_enter_on_an_item_that_a_hold_names_goes_to_it(project):
    project.beads(*(bead(f"bug-{n}", issue_type="bug", priority=1) for n in (1, 2, 3)))
    async with walking(project, (80, 24)) as walk:
        await open_the_gate(walk, "Enter open")
        await walk.press("a", "j", "j", "k", "enter")
        await walk.until(lambda: walk.agenda.cursor == "bug-2")
        assert "HOLDS" not in walk.text
    assert project.json("phase")["phase"] == "building"
