"""What a released version stored opens whole, and keeps its meaning.

`make_released_state.py` tells the story behind the fixtures. A failure here is mended with a
migration, or by reading the old fingerprint too, and never by making a fixture again.
"""

import json
import sqlite3
from contextlib import closing

import pytest

from gembawalk.config.record import FORMAT
from tests.support.project import DATA, ROOT
from tests.support.terminal import Terminal
from tests.workspace.released_project import COMMITS, START, ReleasedProject

RECORD = ".gemba/record.toml"
AFTER_THE_STORY = START + 1000
LAST_COMMIT = "cdada25a4bf69858388d691398e926070e712ae6"
AT_THE_GATE = [
    pytest.param("gw-1", [], id="a review counts"),
    pytest.param("gw-2", [], id="a rotated secret stays rotated"),
    pytest.param("gw-3", [], id="an override counts"),
    pytest.param("gw-10", [], id="a consensus counts"),
    pytest.param("gw-6", [], id="a not-auth ruling counts"),
    pytest.param("gw-4", ["unreviewed_auth"], id="unreviewed work is held"),
    pytest.param("gw-9", ["unreviewed_auth"], id="a review of an earlier diff has lapsed"),
    pytest.param("gw-5", ["verdict"], id="a model's objection stands"),
]


def stored(sql):
    """Rows of the fixture itself, as the release wrote them."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript((DATA / "state-2.sql").read_text())
        return db.execute(sql).fetchall()


def restore(project, dump):
    project.database.parent.mkdir()
    with closing(sqlite3.connect(project.database)) as db:
        db.executescript(dump.read_text())


@pytest.fixture
def clone(tmp_path):
    """The repository with its shared record, and no state."""
    project = ReleasedProject(tmp_path / "project", now=AFTER_THE_STORY).init()
    project.replay(COMMITS)
    project.export()
    project.write(RECORD, (DATA / "record-1.toml").read_text())
    return project


@pytest.fixture
def old(clone):
    """The workspace as the release left it, but for the cache."""
    restore(clone, DATA / "state-2.sql")
    return clone


def held_by(project, item):
    return [
        each["check"] for each in project.run("gate", "check", item, "--json").json["violations"]
    ]


def fields(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_the_current_formats_have_fixtures():
    migrations = list(ROOT.glob("src/gembawalk/store/migrations/*.sql"))
    assert (DATA / f"state-{len(migrations)}.sql").exists()
    assert (DATA / f"record-{FORMAT}.toml").exists()


@pytest.mark.parametrize("dump", sorted(DATA.glob("state-*.sql")), ids=lambda path: path.stem)
def test_the_state_of_every_format_opens(clone, dump):
    restore(clone, dump)
    assert clone.json("phase")["phase"] == "validating"


def test_the_fixture_has_a_row_in_every_table():
    tables = [name for (name,) in stored("SELECT name FROM sqlite_master WHERE type = 'table'")]
    assert [name for name in tables if not stored(f"SELECT 1 FROM {name}")] == []


def test_the_history_is_the_one_that_the_fixtures_were_made_on(clone):
    assert clone.git("rev-parse", "HEAD") == LAST_COMMIT


@pytest.mark.parametrize(("item", "checks"), AT_THE_GATE)
def test_the_state_at_the_gate(old, item, checks):
    (old.root / RECORD).unlink()
    assert held_by(old, item) == checks


@pytest.mark.parametrize(("item", "checks"), AT_THE_GATE)
def test_the_record_at_the_gate_of_a_fresh_clone(clone, item, checks):
    assert held_by(clone, item) == checks


@pytest.mark.parametrize("item", ["gw-1", "gw-2", "gw-3"])
def test_a_review_or_an_override_lets_its_item_close(old, item):
    old.json("item", "close", item)
    assert old.item(item)["status"] == "closed"


@pytest.mark.parametrize("item", ["gw-1", "gw-3"])
def test_a_review_or_an_override_still_lapses_with_its_diff(old, item):
    old.commit(f"{item}: one more change", {"app/more.py": "MORE = 1\n"})
    assert held_by(old, item) == ["unreviewed_auth"]


def test_the_record_can_be_taken_over(clone):
    clone.confirmed("share", "--take")
    assert clone.json("phase")["phase"] == "validating"
    assert clone.item("gw-11")["comments"][0]["text"] == "Profile it"
    clone.confirmed("item", "close", "gw-3")


def test_sharing_again_keeps_every_review_and_override(old):
    (old.root / RECORD).unlink()
    old.json("share")
    old.database.unlink()
    assert [held_by(old, item) for item in ("gw-2", "gw-3", "gw-5")] == [[], [], ["verdict"]]


def test_the_settings(old):
    assert old.json("phase") == {"phase": "validating", "mode": "supervised"}
    assert fields([old.json("cap")], "muted", "hidden_categories", "cap") == [
        (["optimizer"], ["docs"], 4)
    ]
    assert old.json("models")["on"] is True


def test_the_accepted_roster_keeps_a_deleted_gate(old):
    (old.root / ".gemba/personas/steward.toml").unlink()
    assert ("steward", "blocking") in fields(old.json("purviews"), "persona", "authority")


def test_the_items(old):
    assert len(old.json("items", "--all")) == 16
    item = old.item("gw-11")
    assert fields([item], "priority", "labels", "assignee") == [(0, ["search"], "tester")]
    assert fields(item["comments"], "author", "text") == [("lead", "Profile it")]


def test_auth_work_outlives_its_label(old):
    old.json("walk", "decide", "gw-4", "modify", "--action", "unlabel auth")
    assert old.item("gw-4")["auth"] is True


def test_every_event_is_in_the_log_as_it_was(old):
    rows = stored("SELECT id, type, actor, data FROM events ORDER BY id")
    logged = fields(old.json("log"), "id", "type", "actor", "data")
    assert logged[: len(rows)] == [(*row[:3], json.loads(row[3])) for row in rows]


def test_opening_it_reports_no_move_twice(old):
    [(last,)] = stored("SELECT max(id) FROM events")
    moved = [each["data"]["item"] for each in old.events("item.moved") if each["id"] > last]
    assert moved == ["gw-12"]  # by the action that a crash had left pending


def test_the_inbox(old):
    found = old.json("escalations", "--all")
    assert fields(found[:12], "kind", "item", "state") == [
        ("bypass", "b-2", "open"),
        ("bypass", "b-3", "resolved"),
        ("roster_change", None, "resolved"),
        ("shared_record", None, "resolved"),
        ("purview_violation", "gw-5", "open"),
        ("purview_violation", "gw-10", "resolved"),
        ("purview_violation", "gw-3", "resolved"),
        ("purview_violation", "gw-4", "open"),
        ("purview_violation", None, "open"),  # which only the command's stored run keeps open
        ("question", None, "open"),
        ("question", "gw-11", "resolved"),
        ("question", "gw-1", "open"),
    ]
    repeated, answered, proposal = found[9:12]
    assert fields([repeated], "options", "count") == [(["Redis", "SQS"], 2)]
    assert answered["answer"] == "Yes"
    assert fields(proposal["actions"], "kind", "item", "value") == [("priority", "gw-1", "0")]


def test_the_ended_walk(old):
    walk = old.json("walk", "show", "1")
    assert fields([walk], "label", "state") == [("monday", "ended")]
    assert fields(walk["decisions"], "item", "kind", "undone", "until", "persona") == [
        ("gw-7", "ratify", False, None, None),
        ("gw-11", "reject", True, None, None),
        ("gw-11", "modify", False, None, None),
        ("b-4", "defer", False, "2026-10-05", None),
        ("b-1", "modify", False, None, None),
        ("gw-6", "handoff", False, None, "qa"),
    ]
    assert fields(walk["transcript"][2:], "kind", "persona", "text") == [
        ("operator", None, "What is left?"),
        ("reply", "project-manager", "Raise it."),
        ("operator", None, "To Architect: Is it sound?"),
        ("consult", "architect", "An answer, in several words."),
    ]
    assert fields(walk["transcript"][3]["actions"], "kind", "value") == [("priority", "1")]


def test_the_open_walk_resumes_at_its_item_with_the_half_typed_text(old):
    with Terminal(old.command("--offline"), old.root) as terminal:
        terminal.wait_for("Proposed")
        terminal.send("a", then="Half a thought")
    assert fields(old.json("walk", "list"), "id", "decided", "cursor") == [
        (1, 5, ""),
        (2, 3, "gw-5"),
    ]


def test_decided_items_stay_off_the_agenda_and_a_topic_stays_on_it(old):
    agenda = old.ids("agenda", "--all")
    assert "gw-11" not in agenda
    assert "b-4" not in agenda
    assert "topic-1" in agenda


def test_a_decision_can_be_undone(old):
    old.json("walk", "undo", "gw-3")
    assert old.item("gw-3")["status"] == "closed"


def test_an_item_says_what_has_changed_since_it_was_last_seen(old):
    assert old.item("gw-6")["changes"] == []
    old.commit("gw-6: one more word", {"app/more.py": "MORE = 1\n"})
    assert len(old.item("gw-6")["changes"]) == 1


def test_pending_and_failed_actions(old):
    assert fields(old.json("actions"), "item", "kind", "state") == [
        ("b-4", "defer", "pending"),
        ("b-1", "priority", "pending"),
        ("gw-9", "close", "failed"),
    ]


def test_an_action_that_a_crash_left_pending_is_applied(old):
    old.json("actions")
    assert old.item("gw-12")["status"] == "closed"


def test_a_failed_action_can_be_retried(old):
    old.json("review", "gw-9", "--persona", "security", "--note", "Read it again")
    failed = old.json("actions")[-1]
    assert old.json("actions", "retry", str(failed["id"]))["state"] == "applied"


def test_a_nonce_is_still_known_and_lapses_with_the_gates_that_the_upgrade_changed(old):
    [(newest,)] = stored("SELECT nonce FROM nonces ORDER BY expires_at DESC LIMIT 1")
    [(used,)] = stored("""SELECT nonce FROM nonces WHERE body LIKE '%"used":true%' LIMIT 1""")
    assert "already been used" in old.run("mode", "set", "unsupervised", "--confirm", used).err
    assert (
        "has changed; ask again" in old.run("mode", "set", "unsupervised", "--confirm", newest).err
    )


def test_a_note_marked_as_noise_stays_gone(old):
    assert "debug_leftover" not in [each["signal"] for each in old.json("perspectives", "gw-8")]
    old.json("rate", "gw-8", "code-reviewer", "clear")
    assert "debug_leftover" in [each["signal"] for each in old.json("perspectives", "gw-8")]


def test_the_leads_and_corrections(old):
    status = old.json("persona", "status")
    assert fields([status, status["agents"]["agent:one"]], "persona", "manual") == [
        ("debugger", True),
        ("architect", True),
    ]
    assert fields(old.json("persona", "corrections"), "task", "persona") == [
        ("Plan the ledger", "architect"),
        ("Rework the cart page", "optimizer"),
        ("Fix the crash in the cart's total", "debugger"),
    ]


def test_the_report_counts_the_calls_ratings_and_tasks(old):
    report = old.json("persona", "report")
    total, [(dollars,)] = report["total"], stored("SELECT sum(dollars) FROM calls")
    assert fields([total], "calls", "failed_calls") == [(16, 1)]
    assert total["cost_usd"] == pytest.approx(dollars)
    assert fields([total["useful"]], "part", "whole") == [(1, 2)]
    assert report["walk_rating"] == 4
    debugger = next(each for each in report["personas"] if each["persona"] == "debugger")
    assert fields([debugger["usage"]["accepted"]], "part", "whole") == [(1, 6)]
    assert debugger["signals"] == {"code_without_tests": 1, "debug_leftover": 1}
    assert debugger["reopened"] == 2
    assert ("Fix the crash on sign-in", "prompt") in fields(report["tasks"], "title", "kind")
