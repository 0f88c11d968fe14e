"""One decision on many items, and the actions that link one item to another."""

import pytest

from tests.support.project import bead
from tests.support.servers import Server


@pytest.fixture
def three(project):
    project.confirmed("mode", "set", "supervised")
    return [project.add(title) for title in ("Old export", "Old import", "New report")]


def change(project, *words, action, code=0):
    return project.json("item", "change", *words, "--action", action, code=code)


def outcomes(result):
    return [each["outcome"] for each in result["items"]]


def test_what_matches_is_previewed_once_changed_and_undone_together(project):
    old = [project.add(title) for title in ("Old export", "Old import")]
    kept, before = project.add("New report"), project.json("items")
    preview = change(project, "--query", "old", action="close Stale", code=4)
    assert outcomes(preview) == ["confirm", "confirm"]
    assert project.json("items") == before

    done = change(project, "--query", "old", "--confirm", preview["nonce"], action="close Stale")
    assert [each["id"] for each in done["items"]] == old
    assert project.ids("items") == [kept]
    assert project.json("finished") == []
    project.confirmed("walk", "undo")
    assert project.json("items") == before


def test_a_confirmation_does_not_cover_what_has_come_to_match(project):
    project.add("Old export")
    nonce = change(project, "--query", "old", action="close", code=4)["nonce"]
    project.add("Old but vital")
    result = project.run(
        "item", "change", "--query", "old", "--action", "close", "--confirm", nonce
    )
    assert "has changed" in result.err
    assert len(project.ids("items")) == 2


def test_a_held_item_stays_and_stops_no_other(project, three):
    auth = project.add("Sign in", "--label", "auth")
    result = change(project, auth, *three, action="close Stale", code=3)
    assert outcomes(result) == ["held", "done", "done", "done"]
    assert project.ids("items") == [auth]
    assert project.events("purview.overridden") == []
    assert [each["item"] for each in project.json("escalations")] == [auth]

    held = change(project, auth, three[0], action="close Stale", code=3)
    assert held["outcome"] == "held"
    change(
        project,
        auth,
        three[0],
        "--confirm",
        held["nonce"],
        "--override",
        "Mine",
        action="close Stale",
    )
    assert project.ids("items") == []


def test_moving_under_auth_work_and_closing_at_once_meets_its_gate(project, three):
    epic = project.add("Sign in", "--label", "auth", "--type", "epic")
    result = change(project, three[0], "--action", f"parent {epic}", action="close", code=3)
    assert outcomes(result) == ["held"]


def test_an_undo_takes_back_the_last_batch_or_one_item_of_it(project, three):
    change(project, *three, action="label first")
    assert outcomes(change(project, *three, action="label first")) == ["unchanged"] * 3
    change(project, *three, action="priority 4")
    project.json("walk", "undo", three[0])
    assert project.ids("items", "--query", "priority:4") == three[1:]
    project.json("walk", "undo")
    assert project.ids("items", "--query", "priority:2 label:first") == three


def test_a_link_that_would_make_a_cycle_is_refused_with_the_cycle(project, three):
    a, b, c = three
    change(project, a, action=f"blocked-by {b}")
    change(project, b, action="parent 3")
    result = project.run("walk", "decide", c, "modify", "--action", f"blocked-by {a}")
    assert f"makes a cycle, {c} → {a} → {b} → {c}" in result.err
    other = project.add("Apart")
    mixed = change(project, c, other, action=f"parent {a}", code=1)
    assert outcomes(mixed) == ["refused", "done"]


def test_two_items_cannot_each_be_closed_in_favour_of_the_other(project, three):
    change(project, three[0], action=f"duplicate {three[1]}")
    result = project.run("item", "change", three[1], "--action", f"duplicate {three[0]}")
    assert "is itself closed as a duplicate" in result.err


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--query", "nowhere", "--action", "close"], "nothing matches 'nowhere'"),
        (["--query", " ", "--action", "close"], "cannot be blank"),
        (["--action", "close"], "either the items' ids or a query"),
        (["t-1", "t-9", "--action", "close"], "no item 't-9'"),
        (["t-1", "--action", "parent t-9"], "no item 't-9'"),
        (["t-1", "--action", "blocked-by t-1"], "the same item"),
        (["t-1", "t-2", "--action", "title Same"], "a title is for one item"),
        (["t-1", "--action", "phase design"], "not a change to items"),
        (["--query", "is:live", "--action", "close"], "the limit for one change is 1,000"),
    ],
)
def test_a_slip_is_refused_by_name(project, words, said):
    project.beads(*(bead(f"t-{n}") for n in (1, 2, *range(10, 1010 if "is:live" in words else 10))))
    result = project.run("item", "change", *words)
    assert result.code in (1, 2)
    assert said in result.err


def test_over_http_only_the_operator_changes_items(project, three):
    body = {"query": "old", "actions": [{"kind": "priority", "value": "4"}]}
    with Server(project) as server:
        server.agent("POST", "items:change", body, status=403)
        assert outcomes(server.operator("POST", "items:change", body)) == ["done", "done"]
