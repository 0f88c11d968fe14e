"""What the door to the state redacts, and what it has to leave whole."""

import random
import sqlite3
import uuid
from contextlib import closing

import pytest

from gembawalk.domain.base.secrets import REDACTED
from gembawalk.domain.base.text import digest
from gembawalk.store import items
from gembawalk.store.database import Exact, dump
from gembawalk.store.schema import open_state
from gembawalk.store.state import bound_columns
from tests.support import secrets
from tests.support.project import DATA, bead
from tests.support.secrets import SHORT_SECRET

STRANGE_HASH = secrets.draw(random.Random(1), secrets.HEX, 40)
UUID = str(uuid.UUID(int=random.Random(2).getrandbits(128), version=4))
COMMENT = f"See {STRANGE_HASH}, run {UUID} and https://docs.internal/d/{SHORT_SECRET}/edit"


@pytest.fixture
async def db(tmp_path):
    db = await open_state(tmp_path / "state.db")
    await db.run("CREATE TABLE remarks (id TEXT PRIMARY KEY, remark TEXT)")
    yield db
    await db.close()


@pytest.mark.parametrize(
    "sql",
    [
        "INSERT INTO remarks VALUES ('a', ?)",
        "insert or replace into remarks (remark, id) values (trim(?), 'a')",
        "INSERT INTO remarks SELECT 'a', ?",
        "WITH one AS (SELECT 1) INSERT INTO remarks VALUES ('a', ?1) RETURNING id",
        "WITH one AS (SELECT ? AS said) INSERT INTO remarks SELECT 'a', said FROM one",
    ],
)
async def test_a_new_table_is_redacted_however_it_is_written_to(db, sql):
    await db.rows(sql, SHORT_SECRET)
    assert await db.value("SELECT remark FROM remarks") == REDACTED


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        (" VALUES (?, coalesce(?, ?))", ["id", "remark", "remark"]),
        (" (remark, id) VALUES (?2, ?1)", ["id", "remark"]),
        (" VALUES (?, '?,') ON CONFLICT (id) DO UPDATE SET remark = ?", ["id", "remark"]),
        (" SET remark = json_set(remark, '$.id', ?) WHERE id = ?", ["remark", "id"]),
        (" SET remark = coalesce(id, ?)", ["remark"]),
        (" SET remark = id || ?", ["remark"]),
        (" SELECT id, ? FROM remarks", [""]),
    ],
)
def test_each_value_is_matched_with_its_column(rest, expected):
    assert bound_columns(rest, ["id", "remark"]) == {at: {name} for at, name in enumerate(expected)}


@pytest.mark.parametrize(
    "value",
    [digest("x"), dump({"basis": digest("x")}), dump({"sha": STRANGE_HASH}), Exact(COMMENT)],
)
async def test_ids_fingerprints_and_exact_text_are_stored_whole(db, value):
    await db.insert("remarks", [(STRANGE_HASH, value)])
    assert await db.rows("SELECT * FROM remarks") == [(STRANGE_HASH, value)]


async def test_typed_text_that_looks_like_json_has_no_fields_to_hide_in(db):
    await db.insert("remarks", [("a", f'{{"id": "{SHORT_SECRET}"}}')])
    assert await db.value("SELECT remark FROM remarks") == f'{{"id": "{REDACTED}"}}'


def test_a_comment_arrives_whole_and_once(project):
    item = project.add("Cache the prices")
    project.confirmed("walk", "decide", item, "modify", "--action", f"comment {COMMENT}")
    assert [each["text"] for each in project.item(item)["comments"]] == [COMMENT]
    assert len(project.events("action.applied")) == 1
    assert SHORT_SECRET not in project.run("log").out


def test_a_comment_is_kept_whole_while_it_waits_and_no_longer(project, monkeypatch):
    project.beads(bead("sh-1"))
    project.write(".beads/metadata.json", "{}")
    project.confirmed("walk", "decide", "sh-1", "modify", "--action", f"comment {COMMENT}")
    (waiting,) = project.json("actions")
    assert waiting["value"] == COMMENT
    project.json("actions", "drop", str(waiting["id"]))
    assert SHORT_SECRET.encode() not in (project.root / ".git/gembawalk/state.db").read_bytes()


async def test_an_undo_puts_a_close_reason_back_whole(project):
    item = project.add("Cache the prices")
    project.confirmed("item", "close", item, "--reason", COMMENT)
    project.confirmed("walk", "decide", item, "modify", "--action", "status open")
    project.confirmed("walk", "undo")
    async with project.session() as session:
        assert (await items.get(session.db, item)).close_reason == COMMENT


def test_a_question_keeps_a_commit_made_a_moment_ago_and_loses_a_strange_hash(project):
    commit = project.commit("Start", {"a.py": "x = 1\n"})
    project.json("escalate", f"{commit} or {STRANGE_HASH}?")
    assert project.events("escalation")[0]["data"]["text"] == f"{commit} or {REDACTED}?"


def test_the_record_keeps_a_known_commit(project):
    item = project.add("Log in", "--label", "auth")
    commit = project.commit(f"{item}: log in", {"a.py": "x = 1\n"})
    project.json("review", item, "--persona", "security", "--note", f"{commit} {STRANGE_HASH}")
    project.json("share")
    assert f"{commit} {REDACTED}" in (project.root / ".gemba/record.toml").read_text()


def test_a_repeated_question_with_a_secret_is_still_a_repeat(project):
    asked = [project.json("escalate", f"Is {SHORT_SECRET} right?") for _ in range(2)]
    assert asked == [{"id": "esc-1"}] * 2


def test_a_question_on_the_command_line_has_the_limit_of_any_escalation(project):
    assert project.run("escalate", "x" * 4000).code == 0
    assert "the limit is 4,000" in project.run("escalate", "x" * 4001).err


def test_what_the_release_stored_does_not_leave(project, model):
    (folder := project.root / ".git/gembawalk").mkdir()
    with closing(sqlite3.connect(folder / "state.db")) as old:
        old.executescript((DATA / "state-2.sql").read_text())
        for table, column, field in [
            ("events", "data", "$.text"),
            ("reviews", "body", "$.note"),
            ("overrides", "body", "$.justification"),
            ("escalations", "body", "$.text"),
            ("turns", "body", "$.text"),
        ]:
            change = f"UPDATE {table} SET {column} = json_replace({column}, ?, ?)"
            assert old.execute(change, (field, f"Try {SHORT_SECRET} next")).rowcount
        (item,) = old.execute("SELECT item FROM turns").fetchone()
        old.commit()
    project.json("models", "on")
    project.json("say", item, "And now?")
    project.json("share")
    record = (project.root / ".gemba/record.toml").read_text()
    for text in (project.run("log", "--json").out, record, "".join(model.bodies)):
        assert f"Try {REDACTED} next" in text
        assert SHORT_SECRET not in text
