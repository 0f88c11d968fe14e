"""Beads exports as they are found in real repositories."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gembawalk.domain.base.dates import iso
from gembawalk.domain.base.errors import GembaError
from gembawalk.trackers.beads.jsonl import parse
from tests.support.project import DATA, bead

AWKWARD = (DATA / "awkward.jsonl").read_bytes()
LIVE = {"aw-1", "aw-18.1", *(f"aw-{n}" for n in (*range(3, 8), *range(11, 20)))}


@pytest.fixture
def awkward(project):
    project.write(".beads/issues.jsonl", AWKWARD)
    return project


@pytest.mark.parametrize(
    "saved",
    [AWKWARD, AWKWARD.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + AWKWARD],
    ids=["lf", "crlf", "bom"],
)
def test_sixteen_items_load_and_four_lines_are_reported_once(project, saved):
    project.write(".beads/issues.jsonl", saved)
    result = project.run("items", "--json")
    assert {item["id"] for item in result.json} == LIVE
    assert (
        result.err == "warning: .beads/issues.jsonl: skipped 4 unreadable lines: 8, 10, 12 and 13\n"
    )


def test_odd_records_keep_their_own_values(awkward):
    items = {item["id"]: item for item in awkward.json("items", "--all")}
    assert items.keys() == LIVE | {"aw-20"}
    assert items["aw-3"]["status"] == "in_review"
    assert items["aw-3"]["type"] == "experiment"
    assert items["aw-4"]["priority"] == 0
    assert items["aw-7"]["title"] == "Newer copy"
    assert {name for name, item in items.items() if item["blocked"]} == {"aw-11", "aw-13", "aw-14"}
    assert [c["text"] for c in awkward.item("aw-5")["comments"]] == ["first", "second"]
    assert awkward.item("aw-17")["description"] == "one\u2028line"


def test_a_priority_may_be_written_with_its_letter(project):
    project.beads(bead("b-1", priority="P1"), bead("b-2", priority="p3"), bead("b-3", priority="4"))
    assert [item["priority"] for item in project.json("items")] == [1, 3, 4]


def test_fields_may_be_spelt_as_a_projects_own_script_does():
    record = {"id": "t-1", "updated_at": "2026-01-01T00:00:00Z", "assignee": "first"}
    record |= {"createdAt": "2026-01-01T10:00:00+10:00", "updatedAt": "2026-01-03T00:00:00Z"}
    record |= {"closedAt": "2026-01-02T00:00:00Z", "closeReason": "Done", "claimedBy": "second"}
    record |= {"blockedBy": ["t-2", None], "body": {"not": "text"}}
    record |= {"dependencies": [{"depends_on_id": "t-3", "type": "parent-child"}]}
    (item,) = parse([json.dumps(record).encode()], "the export").items
    days = [iso(at)[:10] for at in (item.created_at, item.closed_at, item.updated_at)]
    assert days == ["2026-01-01", "2026-01-02", "2026-01-03"]
    assert (item.close_reason, item.assignee, item.blockers) == ("Done", "first", ("t-2",))
    assert item.description == ""


def test_auth_work_is_known_by_its_label_or_its_epic(awkward):
    assert [awkward.item(name)["auth"] for name in ("aw-18", "aw-18.1", "aw-19")] == [
        True,
        True,
        False,
    ]


def test_no_escape_sequence_or_memory_reaches_the_terminal(awkward):
    printed = "".join(
        awkward.run(*words).out for words in (["items"], ["agenda"], ["item", "show", "aw-16"])
    )
    assert "Colour red and title second line" in printed
    assert "\x1b" not in printed
    assert "private remark" not in printed


def test_the_summary_shows_markup_as_typed(awkward):
    from markdown_it import MarkdownIt

    awkward.json("walk", "decide", "aw-15", "reject", "--note", "<b>no</b> *thanks* | [x](y)")
    html = MarkdownIt().render(
        (awkward.root / awkward.json("walk", "end")["summary_path"]).read_text()
    )
    assert "[/bold] list[int] [@click=app.quit]x[/] [unclosed" in html
    assert "&lt;b&gt;no&lt;/b&gt; *thanks* | [x](y)" in html


def test_the_file_is_picked_by_name(project):
    for name in ("beads", "issues", "named", "interactions"):
        project.write(f".beads/{name}.jsonl", json.dumps(bead(f"{name}-1")))
    assert project.ids("items") == ["issues-1"]
    project.write(".beads/metadata.json", '{"jsonl_export": "named.jsonl"}')
    assert project.ids("items") == ["named-1"]


def test_an_unreadable_tracker_is_not_an_empty_one(project):
    project.beads(bead("b-1"))
    assert project.ids("items") == ["b-1"]
    project.write(".beads/issues.jsonl", "nonsense\n")
    result = project.run("items", "--json")
    assert result.code == 1
    assert [item["id"] for item in result.json] == ["b-1"]
    assert "no line that reads as a Beads issue" in result.err


def test_a_redirect_out_of_the_workspace_waits_for_trust(project, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (elsewhere / "issues.jsonl").write_text(json.dumps(bead("far-1")))
    project.write(".beads/redirect", f"{elsewhere}\n")
    refused = project.run("items", "--json")
    assert refused.json == []
    assert "gembawalk trust" in refused.err
    project.json("trust")
    assert project.ids("items") == ["far-1"]


def test_a_gate_that_waits_for_a_person_is_on_the_agenda_but_is_not_work(project):
    project.beads(
        bead("g-1", issue_type="gate", await_type="human"), bead("g-2", issue_type="gate")
    )
    assert project.ids("items") == []
    assert [(e["id"], e["reason"]) for e in project.json("agenda")] == [
        ("g-1", "Asks for a person")
    ]


def test_an_edit_redoes_the_relations_of_its_neighbours(project):
    epic, child = bead("e-1", issue_type="epic", blocked_by=["b-1"]), bead("e-1.1", parent="e-1")
    project.beads(epic, child, bead("b-1"))
    assert project.item("e-1.1")["blocked"]
    project.beads(epic, child, bead("b-1", status="closed"))
    assert not project.item("e-1.1")["blocked"]
    project.beads(epic, bead("e-1.1"), bead("b-1"))
    assert project.item("e-1")["blocked"] is True
    assert project.item("e-1.1")["blocked"] is False


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("type"), inner, max_size=1),
)
_FIELDS = ["id", "title", "status", "priority", "labels", "updated_at", "dependencies", "comments"]


@given(
    st.lists(
        st.binary(max_size=30)
        | st.dictionaries(st.sampled_from(_FIELDS), _JSON).map(json.dumps).map(str.encode)
    )
)
def test_no_line_takes_a_good_one_with_it(lines):
    items = parse([*lines, json.dumps(bead("a-good-record")).encode()], "export").items
    assert "a-good-record" in [item.id for item in items]


def test_a_line_past_the_limit_is_refused():
    with pytest.raises(GembaError, match="line 1 is over the limit of 16 MB"):
        parse([b" " * (17 << 20)], "export")
