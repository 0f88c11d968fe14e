"""Secrets at gates: whom they wake, what they hold, and how they are settled."""

import random

import pytest

from tests.support import secrets
from tests.support.project import bead
from tests.support.screen import walking
from tests.support.servers import Server

FIRST, SECOND = (secrets.vendor_tokens(random.Random(seed))["GitHub"] for seed in (1, 2))
SHIP = ("gate", "check", "--to", "shipping")
ROTATE = ("--persona", "security", "--note", "Replaced", "--rotated")


def leak(project, message, token=FIRST, path="a.py"):
    return project.commit(message, {path: f'call("{token}")\n'})


def shown(project, *words):
    return [s for each in project.json(*words, code=3)["violations"] for s in each["secrets"]]


@pytest.fixture
def item(project):
    """It has a secret, and no label."""
    item = project.add("Plain")
    leak(project, f"Call it ({item})")
    return item


def test_a_secret_wakes_security_whatever_the_labels(project, item):
    (held,) = project.json("item", "close", item, code=3)["violations"]
    assert (held["persona"], held["check"]) == ("security", "secret_in_diff")


def test_security_sleeps_on_plain_work_with_no_secret(project):
    project.commit(f"Work ({project.add('Plain')})", {"a.py": "a = 1\n"})
    assert "security" not in project.json("gate", "check", "gw-1")["reviewers"]


def test_plain_work_that_cannot_be_scanned_is_held(project, tmp_path):
    project.beads(bead("a-1"))
    project.commit("Start")
    project.commit("Work (a-1)", {"a.py": "a = 1\n"})
    clone = project.clone(tmp_path / "ci", "--depth=1")
    assert "shallow" in clone.json("gate", "check", "a-1", code=3)["violations"][0]["reason"]
    assert "shallow" in clone.json(*SHIP, code=3)["violations"][0]["reason"]


def test_a_secret_with_no_item_holds_shipping_until_it_is_rotated(project):
    leak(project, "No item")
    project.commit("Take it out", {"a.py": ""})
    project.json("gate", "check", "--to", "validating")
    (secret,) = shown(project, "phase", "set", "shipping")
    project.json("secrets", "rotated", secret["id"], "--note", "Replaced")
    assert project.json("escalations") == []
    project.json(*SHIP)


def test_only_secrets_since_the_last_release_hold_shipping(project):
    leak(project, "Long ago")
    project.git("tag", "v1.0.0")
    project.commit("Notes", {"CHANGELOG.md": "- More\n"})
    project.json(*SHIP)
    leak(project, "Lately", SECOND, "b.py")
    assert [each["path"] for each in shown(project, *SHIP)] == ["b.py"]


def test_a_secret_that_was_overridden_at_closing_still_holds_shipping(project, item):
    project.confirmed("item", "close", item, override="Later")
    assert item in project.json(*SHIP, code=3)["violations"][0]["reason"]


def test_every_secret_is_shown_and_none_in_the_clear(project, item):
    leak(project, f"More ({item})", SECOND, "b.py")
    printed = project.run("gate", "check", item).out
    assert [where in printed for where in ("a.py:1", "b.py:1")] == [True, True]
    assert not secrets.leaks(FIRST[4:], printed)


def test_rotated_covers_only_what_was_shown(project, item):
    project.json("gate", "check", item, code=3)
    leak(project, f"More ({item})", SECOND, "b.py")
    assert "b.py:1" in project.run("review", item, *ROTATE).err
    assert [each["path"] for each in shown(project, "gate", "check", item)] == ["b.py"]
    project.json("review", item, *ROTATE)
    project.json("gate", "check", item)


def test_what_an_agent_was_shown_does_not_count(project, item):
    with Server(project) as server:
        server.agent("POST", "gates:check", {"item": item})
    assert project.json("review", item, *ROTATE)["rotated"] == []


def test_a_rotation_is_refused_for_a_purview_that_does_not_check_secrets(project, item):
    refusal = project.run("review", item, "--persona", "qa", "--note", "Done", "--rotated").err
    assert "record the rotation for security" in refusal


def test_an_override_covers_no_later_secret(project):
    leak(project, "No item")
    project.confirmed("phase", "set", "shipping", override="Known")
    project.json(*SHIP, "--phase", "building")
    leak(project, "Another", SECOND, "b.py")
    project.json(*SHIP, "--phase", "building", code=3)


@pytest.mark.parametrize("how", ["review", "dismiss"])
def test_settling_a_secret_settles_it_for_every_item_that_shares_it(project, how):
    project.beads(bead("a-1"), bead("a-2"))
    leak(project, "Fix a-1 and a-2")
    (secret,) = shown(project, "gate", "check", "a-2")
    if how == "review":
        project.json("review", "a-1", *ROTATE)
    else:
        project.json("secrets", "dismiss", secret["id"], "--reason", "A fixture")
    project.json("gate", "check", "a-2")


def test_share_carries_a_dismissal_and_taking_it_back(project, item, tmp_path):
    (secret,) = project.json("secrets")["secrets"]
    for command, code in (("dismiss", 0), ("reopen", 3)):
        project.json("secrets", command, secret["id"], "--reason", f"Cause to {command}")
        project.json("share")
        project.commit("Share the record")
        clone = project.clone(tmp_path / command)
        assert f"Cause to {command}" in (clone.root / ".gemba/record.toml").read_text()
        clone.json("gate", "check", item, code=code)


def test_a_dismissal_needs_a_reason_and_a_known_secret(project, item):
    (secret,) = project.json("secrets", "--item", item)["secrets"]
    assert project.run("secrets", "dismiss", secret["id"], "--reason", " ").code == 2
    assert (
        "no secret 's-1'"
        in project.run("secrets", "dismiss", secret["id"], "s-1", "--reason", "x").err
    )
    assert project.events("secret.") == []


def test_a_bypass_ends_when_its_secret_is_settled(project):
    project.beads(bead("a-1"))
    leak(project, "Call it (a-1)")
    project.json("agenda")
    project.beads(bead("a-1", status="closed", age=0))
    assert [each["kind"] for each in project.json("escalations")] == ["bypass"]
    project.json(
        "secrets", "rotated", project.json("secrets")["secrets"][0]["id"], "--note", "Done"
    )
    assert project.json("escalations") == []


def test_over_http_only_the_operator_dismisses(project, item):
    with Server(project) as server:
        (secret,) = server.agent("GET", f"secrets?item={item}")["secrets"]
        path, body = f"secrets/{secret['id']}/dismiss", {"reason": "A fixture"}
        server.agent("POST", path, body, status=403)
        assert server.operator("POST", path, body)["how"] == "dismissed"
    project.json("gate", "check", item)


async def test_the_walk_records_a_rotation_for_security_when_another_holds_too(project, item):
    project.commit(f"Page ({item})", {"p.py": "breakpoint()\n", "p.html": "<img src='a'>\n"})
    async with walking(project) as walk:
        await walk.go_to(item)
        await walk.until(lambda: walk.agenda.brief.case.scan.secrets)
        await walk.press("R")
        await walk.click("and its secrets are rotated")
        await walk.press(*"Replaced", "enter")
    (event,) = project.events("purview.reviewed")
    assert (event["data"]["persona"], event["data"]["rotated"]) == ("security", 1)


async def test_the_walk_dismisses_a_secret_from_the_gate_that_it_holds(project):
    leak(project, "No item")
    async with walking(project) as walk:
        await walk.press("p", "j", "j", "enter")
        await walk.shows("s secrets")
        await walk.press("s", "j", "enter", *"A fixture", "enter")
        await walk.shows("approve")
    assert project.events("secret.dismissed")[0]["data"]["reason"] == "A fixture"
