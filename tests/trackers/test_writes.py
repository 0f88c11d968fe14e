"""Decisions reach Beads and GitHub, through the real `bd` and `gh`."""

import json
import os
import shutil
import threading

import pytest

from tests.support import github as hub_support
from tests.support.beads import in_front
from tests.support.screen import walking

AWKWARD = "--help -x 'one' \"two\" $(three) `four` ; @five {owner}\nsecond line"
ACTIONS = [
    "priority 0",
    "status in_progress",
    "status blocked",
    "status cancelled",
    "assign tester",
    'label -say "hi"',
    "unlabel old",
    "close Done with it",
    "defer 2w",
    "follow-up -More to do",
]


@pytest.fixture
def hub(project, monkeypatch):
    with hub_support.serving(monkeypatch, project) as served:
        served.assignable.add("tester")
        served.spare_gh(monkeypatch, only_queries=True)
        yield served


@pytest.fixture(params=["beads", "github"])
def item(request, project):
    """One item, in a real tracker, in supervised mode."""
    if request.param == "beads":
        name = request.getfixturevalue("bd")("create", "Tidy up", "--labels=old", "--silent")
    else:
        request.getfixturevalue("hub").issue("Tidy up", labels=["old"])
        name = "gh-1"
    project.confirmed("mode", "set", "supervised")
    return name


def modify(project, item, *actions, code=0):
    flags = [word for action in actions for word in ("--action", action)]
    return project.json("walk", "decide", item, "modify", *flags, code=code)


def comments(project, item):
    return [comment["text"] for comment in project.item(item)["comments"]]


def test_every_action_lands_and_its_undo_restores_the_item(project, item):
    before = project.json("items")
    for action in ACTIONS:
        assert [write["state"] for write in modify(project, item, action)["writes"]] == [
            "applied"
        ], action
        assert project.json("items") != before, action
        assert item not in project.ids("agenda"), action
        assert project.item(item)["changes"] == [], action
        assert {write["state"] for write in project.json("walk", "undo")["writes"]} == {
            "applied"
        }, action
        assert project.json("items") == before, action


def test_text_arrives_as_typed_and_a_comment_cannot_be_undone(project, item):
    modify(project, item, f"comment {AWKWARD}", "priority 1")
    assert comments(project, item) == [AWKWARD]
    assert project.item(item)["changes"] == []
    assert project.json("walk", "undo")["summary"][-1].startswith("Cannot be taken back")


def test_the_preview_is_in_the_trackers_own_terms(project, bd, hub):
    bead = project.run(
        "item", "add", "--label", 'say "hi"', "--description", AWKWARD, "--", "-Dashed"
    ).out.strip()
    hub.issue("Slow", labels=["P3"])
    assert {(each["source"], *each["labels"]) for each in project.json("items")} == {
        ("beads", 'say "hi"'),
        ("github", "P3"),
    }
    assert json.loads(bd("show", bead, "--json"))[0]["description"] == AWKWARD
    assert modify(project, bead, "priority 1", code=4)["summary"][1].endswith(
        f"bd update --priority=1 -- {bead}"
    )
    assert "remove the label P3" in modify(project, "#1", "priority 1", code=4)["summary"][1]
    assert hub.mutations == []
    assert project.add("For everyone", "--tracker", "github") == "gh-2"


def test_an_item_that_changed_since_the_preview_is_asked_about_again(project, bd):
    item = bd("create", "Tidy up", "--silent")
    words = ["walk", "decide", item, "modify", "--action", "priority 4"]
    nonce = project.json(*words, code=4)["nonce"]
    bd("update", item, "--priority=0")
    assert "has changed" in project.run(*words, "--confirm", nonce).err
    assert project.item(item)["priority"] == 0


def test_without_bd_actions_wait_and_apply_when_it_appears(project, bd, monkeypatch, tmp_path):
    same, moved = (bd("create", title, "--silent") for title in ("Stays the same", "Moves on"))
    bd("export", "-o", ".beads/issues.jsonl")
    with monkeypatch.context() as without:
        (bare := tmp_path / "bare").mkdir()
        (bare / "git").symlink_to(shutil.which("git"))
        without.setenv("PATH", str(bare))
        for item in (same, moved):
            (write,) = project.confirmed(
                "walk", "decide", item, "modify", "--action", "priority 4"
            )["writes"]
            assert write["state"] == "pending"
            assert write["detail"] == "waits for bd, which is not installed"
        assert "items, file, data as of" in project.run("doctor").out
        project.json("walk", "end")
    bd("update", moved, "--priority=0")

    (failed,) = project.json("actions")
    assert failed["item"] == moved
    assert "changed since it was shown" in failed["detail"]
    assert [project.item(item)["priority"] for item in (same, moved)] == [4, 0]
    assert project.json("agenda")[0]["reason"].startswith("An action failed")
    assert project.json("actions", "retry", str(failed["id"]))["state"] == "applied"
    assert project.item(moved)["priority"] == 4


def test_a_refusal_stays_visible_until_it_is_dropped(project, bd):
    blocked, blocker = (bd("create", title, "--silent") for title in ("Blocked", "Blocker"))
    bd("dep", "add", blocked, blocker)
    project.confirmed("mode", "set", "supervised")
    result = project.run("item", "close", blocked)
    assert result.code == 1
    assert "blocked" in result.err
    project.json("actions", "drop", str(project.json("actions")[0]["id"]))
    assert project.json("actions") == []
    assert project.item(blocked)["status"] == "open"


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo '<html>'", "no line that reads"),
        ("echo 'Error: database is down' >&2; exit 1", "database is down"),
    ],
)
def test_a_failing_bd_keeps_its_last_data_and_releases_no_gate(
    project, bd, monkeypatch, tmp_path, script, cause
):
    item = bd("create", "Work", "--silent")
    own = project.add("Ours", "--tracker", "builtin")
    project.commit("Start")
    in_front(monkeypatch, tmp_path / "bin", "bd", script)
    result = project.run("items", "--json")
    assert result.code == 1
    assert {each["id"] for each in result.json} == {item, own}
    assert cause in result.err
    project.json("phase", "set", "shipping", code=3)


def test_a_failing_github_keeps_its_last_data_and_releases_no_gate(project, hub):
    hub.issue("Work")
    assert project.ids("items") == ["gh-1"]
    hub.fail(hub_support.rate_limit(), times=99)
    result = project.run("items", "--json")
    assert [each["id"] for each in result.json] == ["gh-1"]
    assert "rate limit" in result.err
    project.json("phase", "set", "shipping", code=3)


def test_a_clones_beads_hooks_wait_for_trust(project, bd):
    item = bd("create", "Work", "--silent")
    project.write(".beads/hooks/on_update", "#!/bin/sh\n").chmod(0o755)
    (write,) = project.confirmed("item", "start", item)["writes"]
    assert write["state"] == "pending"
    assert "gembawalk trust" in write["detail"]
    assert project.json("trust")["commands"] == [".beads/hooks/on_update"]
    assert project.item(item)["status"] == "in_progress"


def test_pull_requests_that_wait_or_fail_reach_the_agenda_with_their_diffs(project, hub):
    patch = (
        "diff --git a/pay.py b/pay.py\n--- a/pay.py\n+++ b/pay.py\n@@ -0,0 +1 @@\n+breakpoint()\n"
    )
    hub.pull("Waits", age=30, diff=patch)
    hub.pull("Fails", age=30, checks="FAILURE", decision="APPROVED")
    hub.pull("Draft", age=30, draft=True)
    assert {e["id"]: e["reason"] for e in project.json("agenda")} == {
        "gh-1": "Waits for a review",
        "gh-2": "Its checks fail",
    }
    assert "breakpoint()" in [note["evidence"] for note in project.json("perspectives", "gh-1")]


def test_an_item_says_what_changed_since_it_was_decided(project, bd):
    item = bd("create", "Work", "--silent")
    project.json("walk", "decide", item, "reject")
    bd("update", item, "--priority=1", "--add-label=hot")
    bd("comments", "add", item, "Customers are asking")
    assert project.item(item)["changes"] == ["priority P2 → P1", "labels +hot", "1 new comment"]
    assert item in project.ids("agenda")


def test_read_only_changes_nothing(project, bd):
    item = bd("create", "Work", "--silent")
    for words in (
        ["item", "close", item],
        ["item", "add", "More"],
        ["walk", "decide", item, "reject"],
        ["escalate", "Why?"],
        ["models", "on"],
        ["trust"],
        ["persona", "new", "scout"],
        ["mute", "qa"],
        ["say", item, "Hi"],
    ):
        assert "--read-only" in project.run("--read-only", *words).err
    assert [each["status"] for each in project.json("--read-only", "items")] == ["open"]


KILL_AT = """
if [ "$1" != export ]; then
    echo . >> "$0.calls"; calls=$(wc -l < "$0.calls")
    [ "$calls" = "$KILL_BEFORE" ] && kill -9 $PPID && exit 1
    [ "$calls" = "$KILL_DURING" ] && kill -9 $PPID && sleep 1 && exec "$REAL" "$@" > /dev/null
fi
exec "$REAL" "$@"
"""


@pytest.mark.parametrize("when", ["KILL_BEFORE", "KILL_DURING"])
def test_killed_at_each_call_to_bd_nothing_is_lost_or_doubled(
    project, bd, monkeypatch, tmp_path, when
):
    """During a call, bd outlives us, and writes while the next run is already starting."""
    project.confirmed("mode", "set", "supervised")
    calls = in_front(monkeypatch, tmp_path / "bin", "bd", KILL_AT).with_suffix(".calls")
    project.json("items")  # bd is asked for its version only this once
    for step in range(1, 6):  # read, write the comment, check it in two calls, file the follow-up
        item = bd("create", f"Step {step}", "--silent")
        calls.write_text("")
        actions = ["--action", "comment Once", "--action", f"follow-up After {step}"]
        assert (
            project.spawn(
                "walk", "decide", item, "modify", *actions, env=os.environ | {when: str(step)}
            ).wait()
            == -9
        )
        assert project.json("actions") == []
        assert comments(project, item) == ["Once"]
        assert [each["title"] for each in project.json("items")].count(f"After {step}") == 1


@pytest.mark.parametrize("hook", ["before_mutation", "after_mutation"])
@pytest.mark.parametrize("action", ["comment Once", "close Once", "follow-up Once"])
def test_killed_around_a_write_to_github_it_lands_once(project, hub, hook, action):
    hub.issue("Work")
    project.confirmed("mode", "set", "supervised")

    def kill(_):
        setattr(hub, hook, lambda _: None)
        process.kill()
        return hub_support.DROP if hook == "before_mutation" else None

    setattr(hub, hook, kill)
    process = project.spawn("walk", "decide", "gh-1", "modify", "--action", action)
    assert process.wait() == -9
    assert project.json("actions") == []
    assert [*comments(project, "gh-1"), *(each["title"] for each in project.json("items"))].count(
        "Once"
    ) == 1


async def test_no_key_waits_for_the_tracker_and_outside_changes_leave_the_cursor(project, hub):
    for title in ("First", "Second", "Third"):
        hub.issue(title, labels=["P0"])
    answer = threading.Event()
    hub.before_mutation = lambda _: answer.wait(30) and None
    async with walking(project) as walk:
        await walk.pilot.press("r", "enter", "j")
        assert walk.agenda.cursor == "gh-3"
        assert "saving…" in walk.pane("agenda")
        answer.set()
        await walk.shows("ratified", "agenda")
        await walk.until(lambda: not walk.board.saves.tasks)
        walk.app.walk.ui.prefetcher.rest()
        await walk.until(lambda: all(w.is_finished for w in walk.app.workers if w.group != "watch"))
        hub.issue("Newcomer", labels=["P0"], age=0)
        hub["gh-3"].touch(title="Third, renamed")
        await walk.press("ctrl+r")
        await walk.shows("Newcomer", "agenda")
        await walk.shows("Since you last saw it: text edited", "item")
        assert walk.agenda.cursor == "gh-3"
