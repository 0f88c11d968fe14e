"""Phases, modes and gates, through the command line."""

import json
import os
import time

import pytest

from gembawalk.core.changes import transitions
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.walk.outcome import Answer
from tests.support.project import Project, bead, days_ago

AWS_KEY = "AKIA" + "Q7ZX" * 4


def holders(outcome):
    return [(each["persona"], each["check"]) for each in outcome["violations"]]


def approving(outcome):
    flags = [word for name in outcome["reviewers"] for word in ("--approve", name)]
    return ["--confirm", outcome["nonce"], *flags]


def kinds(project):
    return [each["kind"] for each in project.json("escalations")]


@pytest.fixture
def login(project):
    """Auth work with a commit, and no review yet."""
    item = project.add("Sign in", "--label", "area:authn")
    project.commit(f"Check it ({item})", {"check.py": "ok = 1\n"})
    return item


@pytest.fixture
def bug(project):
    return project.add("Data loss", "--type", "bug", "--priority", "0")


def test_a_managed_phase_change_needs_every_approval(project):
    first = project.json("phase", "set", "Validating", code=4)
    assert set(first["reviewers"]) == {
        "architect",
        "ux-expert",
        "code-reviewer",
        "qa",
        "documentarian",
        "technical-writer",
    }
    assert first["wakes"] == ["qa"]
    assert len(first["sleeps"]) == 4
    partial = project.run(
        "phase", "set", "validating", "--confirm", first["nonce"], "--approve", "reviewer"
    )
    assert partial.code == 1
    assert ("approval is missing for architect" in partial.err) is True
    assert project.json("phase", "set", "validating", *approving(first))["outcome"] == "done"
    assert [e["data"] for e in project.events("phase.")] == [
        {"from": "building", "to": "validating"}
    ]
    assert [e["data"]["persona"] for e in project.events("purview.activated")] == ["qa"]


def test_the_other_modes_ask_less_and_still_hold(project, bug):
    project.json("mode", "set", "supervised", code=4)
    project.confirmed("mode", "set", "supervised")
    first = project.json("phase", "set", "validating", code=4)
    project.json("phase", "set", "validating", "--confirm", first["nonce"])
    project.confirmed("mode", "set", "unsupervised")
    assert holders(project.json("phase", "set", "shipping", code=3)) == [
        ("qa", "open_critical_bugs")
    ]
    assert project.json("phase", "set", "design")["outcome"] == "done"


def test_a_jump_avoids_no_gate_and_moving_back_is_never_held(project, bug):
    assert holders(project.json("phase", "set", "commercialization", code=3)) == [
        ("qa", "open_critical_bugs")
    ]
    project.confirmed(
        "phase", "set", "commercialization", override="The bug is in a hidden feature"
    )
    project.add("Another", "--type", "bug", "--priority", "1")
    assert project.json("phase", "set", "shipping", code=4)["violations"] == []


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--override", "Because"], "needs the nonce"),
        (["--confirm", "0123", "--override", "Because"], "unknown"),
        (["--confirm", "{nonce}", "--override", "  "], "cannot be blank"),
        (["--confirm", "{other}", "--override", "Because"], "issued for something else"),
    ],
)
def test_a_bad_answer_is_refused_and_changes_nothing(project, login, flags, complaint):
    nonces = {
        "nonce": project.json("item", "close", login, code=3)["nonce"],
        "other": project.json("mode", "set", "supervised", code=4)["nonce"],
    }
    before = project.events()
    result = project.run("item", "close", login, *(flag.format(**nonces) for flag in flags))
    assert (result.code in (1, 2)) is True, result
    assert (complaint in result.err) is True, result
    assert project.events() == before
    assert project.item(login)["status"] == "open"


def test_an_unknown_phase_is_refused(project):
    result = project.run("phase", "set", "shiping")
    assert result.code == 2
    assert result.err == "gembawalk: unknown phase 'shiping'; did you mean 'shipping'?\n"


async def test_a_nonce_expires_after_ten_minutes(project):
    nonce = project.json("mode", "set", "supervised", code=4)["nonce"]
    async with project.session(now=lambda: time.time() + 601) as session:
        with pytest.raises(GembaError, match="expired"):
            await transitions.set_mode(session, "supervised", Answer(nonce))


def test_a_nonce_is_stale_once_what_was_shown_has_changed(project, login):
    held = project.json("item", "close", login, code=3)
    project.commit(f"More ({login})", {"check.py": "ok = 2\n"})
    assert (
        "has changed"
        in project.run("item", "close", login, "--confirm", held["nonce"], "--override", "Fine").err
    )


def test_a_nonce_alone_does_not_pass_a_held_gate(project, login):
    held = project.json("item", "close", login, code=3)
    assert (
        project.json("item", "close", login, "--confirm", held["nonce"], code=3)["outcome"]
        == "held"
    )


def test_a_violation_is_filed_once_says_how_to_clear_it_and_releases_by_itself(project, login):
    for _ in range(2):
        project.json("item", "close", login, code=3)
    (violation,) = project.json("escalations")
    assert violation["kind"] == "purview_violation"
    assert violation["item"] == login
    assert f"gembawalk review {login} --persona security" in violation["text"]
    assert project.json("agenda")[0]["reason"].startswith("Held by Security")
    project.json("review", login, "--persona", "security", "--note", "Read it")
    assert project.json("escalations") == []
    assert [e["type"] for e in project.events("purview.violation")] == [
        "purview.violation_raised",
        "purview.violation_resolved",
    ]


def test_a_review_counts_for_its_own_purview_and_diff_only(project, login):
    project.json("review", login, "--persona", "qa", "--note", "Tested")
    project.json("item", "close", login, code=3)
    project.json("review", login, "--persona", "security", "--note", "Read it")
    project.json("item", "close", login, code=4)
    project.commit(f"More ({login})", {"check.py": "ok = 2\n"})
    assert (
        "diff has changed"
        in project.json("item", "close", login, code=3)["violations"][0]["reason"]
    )


def test_a_committed_secret_stands_until_it_is_rotated(project, login):
    project.commit(f"Oops ({login})", {"key.py": f"KEY = '{AWS_KEY}'\n"})
    project.commit(f"Take it out ({login})", {"key.py": ""})
    project.json("review", login, "--persona", "security", "--note", "Read it")
    held = project.run("item", "close", login, "--json")
    assert holders(held.json) == [("security", "secret_in_diff")]
    assert (AWS_KEY in held.out) is False
    project.json("review", login, "--persona", "security", "--note", "Rotated", "--rotated")
    project.json("item", "close", login, code=4)


def test_one_strong_objection_is_recorded_and_two_hold(project):
    item = project.add("Form")
    project.commit(f"Debug ({item})", {"form.py": "breakpoint()\n"})
    lone = project.confirmed("item", "close", item)
    assert [each["persona"] for each in lone["objections"]] == ["code-reviewer"]
    assert len(project.events("purview.objected")) == 1
    item = project.add("Page")
    project.commit(f"Both ({item})", {"page.py": "breakpoint()\n", "page.html": "<img src='a'>\n"})
    assert {who for who, _ in holders(project.json("item", "close", item, code=3))} == {
        "code-reviewer",
        "ux-expert",
    }


def test_an_override_stands_out_and_lapses_with_its_inputs(project, bug):
    project.json("walk", "start")
    project.confirmed("phase", "set", "shipping", override="Not in this release")
    assert "!!" in next(
        line for line in project.run("log").out.split("\n") if "OVERRIDE of qa" in line
    )
    summary = (project.root / project.json("walk", "end")["summary_path"]).read_text()
    assert (
        summary.index("**OVERRIDE** of qa")
        < summary.index("Not in this release")
        < summary.index("## Phase changes")
    )
    project.confirmed("phase", "set", "building")
    project.json("phase", "set", "shipping", code=4)
    project.add("Another", "--type", "bug", "--priority", "1")
    project.json("phase", "set", "shipping", code=3)


def test_a_decision_and_an_undo_pass_the_same_gates(project, login):
    project.confirmed("mode", "set", "supervised")
    for action in ("close", "status cancelled"):
        project.json(
            "walk",
            "decide",
            login,
            "modify",
            "--action",
            "unlabel area:authn",
            "--action",
            action,
            code=3,
        )
    plain = project.add("Plain")
    project.json(
        "walk", "decide", plain, "modify", "--action", "label auth", "--action", "close", code=3
    )
    project.confirmed("item", "close", login, override="Urgent")
    project.json("walk", "decide", login, "modify", "--action", "status open")
    project.commit(f"More ({login})", {"check.py": "ok = 2\n"})
    assert holders(project.json("walk", "undo", code=3)) == [("security", "unreviewed_auth")]


def test_qa_holds_an_epic_with_open_children_only_while_it_is_active(project):
    epic = project.add("Epic", "--type", "epic")
    project.add("Child", "--parent", epic)
    project.json("item", "close", epic, code=4)
    project.confirmed("phase", "set", "validating")
    assert holders(project.json("item", "close", epic, code=3)) == [("qa", "open_children")]


def test_shipping_needs_a_clean_tree_and_release_notes(project):
    project.commit("Start", {"a.py": "a = 1\n"})
    project.git("tag", "v1")
    project.commit("More", {"a.py": "a = 2\n"})
    project.write("stray.txt", "x")
    assert {check for _, check in holders(project.json("phase", "set", "shipping", code=3))} == {
        "dirty_tree",
        "release_notes_gap",
    }
    project.commit("Notes", {"CHANGELOG.md": "- More\n"})
    project.write("docs/walks/today.md", "x")
    project.beads(bead("b-1"))
    project.json("phase", "set", "shipping", code=4)


def test_security_reviews_a_phase_change_while_auth_work_is_in_progress(project, login):
    assert "security" not in project.json("phase", "set", "validating", code=4)["reviewers"]
    project.confirmed("item", "start", login)
    assert "security" in project.json("phase", "set", "validating", code=4)["reviewers"]
    assert [e["data"]["persona"] for e in project.events("purview.activated")] == ["security"]


def test_a_teams_command_runs_only_while_it_is_trusted(project, tmp_path):
    ran = tmp_path / "ran"
    project.settings(f'test_command = "touch {ran}; echo 2 failed at $$; exit 1"\n')
    project.commit("Settings")
    (untrusted,) = project.json("phase", "set", "shipping", code=3)["violations"]
    assert ("gembawalk trust" in untrusted["fix"]) is True
    assert ran.exists() is False
    project.json("trust")
    (failed,) = project.json("phase", "set", "shipping", code=3)["violations"]
    assert failed["evidence"].startswith("2 failed at")

    project.confirmed("phase", "set", "shipping", override="Known to be flaky")
    project.confirmed("phase", "set", "building")
    project.json("phase", "set", "shipping", code=4)  # the output differs, and the tree does not
    project.commit("Edit", {"a.py": "a = 1\n"})
    project.json("phase", "set", "shipping", code=3)

    ran.unlink()
    project.commit("Change the files", {".gemba/personas/qa.toml": 'id = "qa"\nname = "Q"\n'})
    project.json("phase", "set", "shipping", code=3)
    assert not ran.exists()


def test_a_command_that_overruns_holds(project):
    project.settings('test_command = "sleep 60"\ntest_timeout = 1\n')
    project.commit("Settings")
    project.json("trust")
    assert (
        "did not finish within 1 s"
        in project.json("phase", "set", "shipping", code=3)["violations"][0]["reason"]
    )


def test_removing_a_label_releases_nothing_without_a_justification(project):
    project.beads(bead("e-1", issue_type="epic", labels=["auth"]))
    project.json("agenda")
    project.beads(bead("e-1", issue_type="epic"), bead("e-1.1", parent="e-1"))
    for item in ("e-1", "e-1.1"):
        project.json("item", "close", item, code=3)
    assert project.run("item", "not-auth", "e-1.1", "--reason", " ").code == 2
    project.json("item", "not-auth", "e-1.1", "--reason", "Only the colours")
    project.json("item", "close", "e-1.1", code=4)


def test_a_weakened_persona_holds_until_the_change_is_confirmed(project, login):
    project.persona("security", 'id = "security"\n[purview]\nblocking_authority = "advisory"\n')
    project.json("item", "close", login, code=3)
    assert project.events("roster.changed")[0]["data"]["weakens"] == [
        "security goes from blocking to advisory"
    ]
    assert project.run("answer", "roster-change", "Fine").code == 1
    project.confirmed("persona", "accept")
    project.json("item", "close", login, code=4)
    assert kinds(project) == []


def test_deleting_a_teams_persona_removes_no_gate(project):
    check = '[purview]\ndomain = "d"\nblocking_authority = "blocking"\n'
    check += 'checks = [{signal = "no_description", guards = ["start"]}]'
    file = project.persona(
        "strict", f'id = "strict"\nname = "S"\nrole = "S"\nvariety = "manager"\n{check}'
    )
    item = project.add("Bare", "--priority", "1")
    file.unlink()
    assert holders(project.json("item", "start", item, code=3)) == [("strict", "no_description")]


def test_a_broken_persona_file_holds_gated_transitions_only(project):
    item = project.add("Plain")
    file = project.persona("qa", 'id = "qa"\n[purveiw]\n')
    assert "qa.toml" in project.json("item", "start", item, code=3)["violations"][0]["reason"]
    project.json("phase", "set", "design", code=4)
    project.json("walk", "decide", item, "reject")
    file.unlink()
    assert kinds(project) == []


def test_an_unreadable_tracker_releases_no_gate(project):
    project.beads(bead("b-1"))
    project.json("agenda")
    project.write(".beads/issues.jsonl", "nonsense")
    assert (
        "could not be completed"
        in project.json("phase", "set", "shipping", code=3)["violations"][0]["reason"]
    )


@pytest.mark.parametrize("way_out", ["review", "reopen", "acknowledge"])
def test_a_bypass_reaches_the_agenda_until_it_is_cleared(project, way_out):
    closed = {"labels": ["auth"], "status": "closed"}
    history = bead("old-1", **closed, closed_at=days_ago(3))
    project.beads(
        history, bead("a-1", labels=["auth"]), bead("a-2", labels=["auth"]), bead("plain-1")
    )
    assert kinds(project) == []
    project.beads(
        history,
        *(bead(n, age=0, **closed) for n in ("a-1", "a-2")),
        bead("plain-1", age=0, status="closed"),
    )
    first = project.json("agenda")[0]
    assert first["id"] == "bypass:security"
    assert first["reason"] == "2 moves bypassed Security"
    if way_out == "review":
        for item in ("a-1", "a-2"):
            project.json("review", item, "--persona", "security", "--note", "Read it")
    elif way_out == "reopen":
        project.beads(history, *(bead(n, age=0, labels=["auth"]) for n in ("a-1", "a-2")))
    else:
        project.json("walk", "decide", "bypass:security", "ratify")
    assert kinds(project) == []


def test_personas_speak_when_an_epic_moves_here_or_in_the_tracker(project):
    lens = '[perspective]\nstatement = "scope"\ntriggers = ["epic.create", "epic.start", "epic_closed"]'
    project.persona("scout", f'id = "scout"\nname = "S"\nrole = "Scout"\n{lens}')
    project.beads(bead("old-1", issue_type="epic", status="in_progress"))
    epic = project.add("Made here", "--type", "epic")
    project.confirmed("item", "start", epic)
    assert "This epic has closed" in json.dumps(project.confirmed("item", "close", epic)["notes"])
    project.beads(
        bead("old-1", issue_type="epic", status="closed", age=0),
        bead("new-1", issue_type="epic", age=0),
    )
    offered = [e["data"] for e in project.events("perspective.offered") if e["actor"] == "scout"]
    assert {note["trigger"] for note in offered} == {"epic_event"}
    assert sorted((note["item"], note["text"].split(",")[0]) for note in offered) == [
        (epic, "This epic has closed"),
        (epic, "This epic has started"),
        (epic, "This epic is new"),
        ("new-1", "This epic is new"),
        ("old-1", "This epic has closed"),
    ]


def test_a_torn_or_emptied_export_releases_no_gate(project):
    project.beads(bead("b-1"), bead("bug-1", issue_type="bug", priority=0))
    project.json("phase", "set", "shipping", code=3)
    export = project.root / ".beads/issues.jsonl"
    for broken in (export.read_bytes()[:-40], b""):
        export.write_bytes(broken)
        assert holders(project.json("phase", "set", "shipping", code=3)) == [
            ("qa", "open_critical_bugs")
        ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_that_git_calls_binary_is_still_scanned_and_reviewed(project, login, encoding):
    project.commit("Attributes", {".gitattributes": "*.json -diff\n"})
    project.json("review", login, "--persona", "security", "--note", "Read it")
    project.commit(f"Settings ({login})", {"app.json": f'{{"id": "{AWS_KEY}"}}\n'.encode(encoding)})
    assert {check for _, check in holders(project.json("item", "close", login, code=3))} == {
        "secret_in_diff",
        "unreviewed_auth",
    }


def test_rotation_covers_each_secret_that_was_there_and_no_later_one(project, login):
    key = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\n-----END PRIVATE KEY-----\n"
    project.commit(f"Oops ({login})", {"keys.py": f"K = ['{AWS_KEY}']\n", "k.pem": key})
    project.json("gate", "check", login, code=3)
    project.json("review", login, "--persona", "security", "--note", "Rotated", "--rotated")
    for files, code in (
        ({"k.pem": ""}, 4),
        ({"keys.py": f"K = ['{AWS_KEY}', 'AKIA{'B2CD' * 4}']\n"}, 3),
    ):
        project.commit(f"Next ({login})", files)
        project.json("review", login, "--persona", "security", "--note", "Read it")
        project.json("item", "close", login, code=code)


@pytest.mark.parametrize(
    ("command", "code"), [("sleep 60 & true", 4), ("echo x > litter", 4), ("echo x >> a.py", 3)]
)
def test_a_command_may_leave_things_behind_but_not_change_what_it_tested(project, command, code):
    item = project.add("Work")
    project.confirmed("phase", "set", "validating")
    project.commit(
        "Start",
        {"a.py": "", ".gemba/gembawalk.toml": f'test_command = "{command}"\ntest_timeout = 30\n'},
    )
    project.json("trust")
    project.json("item", "close", item, code=code)


@pytest.mark.parametrize("in_git", [True, False])
def test_an_override_of_a_command_lapses_with_any_file(tmp_path, in_git):
    project, name = Project(tmp_path / "project"), os.fsdecode(b"caf\xe9.txt")
    project.init() if in_git else None
    project.settings('test_command = "false"\n')
    project.write(name, "one")
    project.json("trust")
    project.confirmed("phase", "set", "shipping", override="Known")
    project.confirmed("phase", "set", "building")
    project.json("phase", "set", "shipping", code=4)
    project.write(name, "three")
    assert ("qa", "false") in holders(project.json("phase", "set", "shipping", code=3))


def test_a_write_that_was_never_made_excuses_no_bypass(project):
    project.beads(bead("a-1", labels=["auth"]))
    project.confirmed("item", "close", "a-1", override="Urgent")
    project.commit("More (a-1)", {"a.py": "a = 1\n"})
    project.beads(bead("a-1", labels=["auth"], status="closed", age=0))
    assert kinds(project) == ["bypass"]


def test_a_hold_on_a_label_that_is_only_proposed_stays_open_to_override(project):
    item = project.add("Plain")
    words = ["walk", "decide", item, "modify", "--action", "label auth", "--action", "close"]
    project.json(*words, code=3)
    assert kinds(project) == ["purview_violation"]
    assert project.confirmed(*words, override="Urgent")["overridden"]


def test_withdrawing_a_held_move_clears_the_inbox_and_not_the_gate(project, bug):
    held = project.json("phase", "set", "shipping", code=3)
    project.json("withdraw", held["violations"][0]["id"])
    assert kinds(project) == []
    project.json("phase", "set", "shipping", code=3)
