"""Beads 1.x, as a wrapper around the real bd behaves."""

import asyncio
import json
import shutil

import pytest

from gembawalk.core.changes import decisions
from gembawalk.core.sync.sync import sync
from gembawalk.domain.base.text import digest
from gembawalk.domain.walk.outcome import Answer
from gembawalk.domain.walk.walk import Choice, Verb
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.items import Item, Work
from gembawalk.trackers.beads import tracker
from gembawalk.tui.loader import workspace as loader
from tests.support.beads import NewerBd, in_front
from tests.support.project import bead
from tests.support.screen import walking


@pytest.fixture
def newer(request, project, bd, monkeypatch, tmp_path):
    project.confirmed("mode", "set", "unsupervised")
    return NewerBd(project, monkeypatch, tmp_path / "bin", getattr(request, "param", "embedded"))


def modes(*names):
    return pytest.mark.parametrize("newer", names, indirect=True)


def modify(item, *actions):
    return ["walk", "decide", item, "modify", *(f"--action={action}" for action in actions)]


def states(outcome):
    return [write["state"] for write in outcome["writes"]]


def test_a_comment_is_posted_once_and_found(project, newer):
    item = newer("create", "Work", "--silent")
    assert states(project.json(*modify(item, "comment Once"))) == ["applied"]
    assert [comment["text"] for comment in project.item(item)["comments"]] == ["Once"]


@pytest.mark.parametrize("mode", ["managed", "supervised", "unsupervised"])
def test_an_agents_item_is_forced_only_on_a_confirmation(project, newer, mode):
    project.confirmed("mode", "set", mode)
    item = newer("create", "Work", "--assignee=agent", "--silent")
    first = project.json("item", "close", item, code=4)
    assert first["summary"][-1] == (
        f"{item} is assigned to agent. If bd refuses for that reason, --force is added, which "
        "waives its checks for the assignee, open blockers, open children, pins and gates"
    )
    assert project.item(item)["status"] == "open"
    assert states(project.json("item", "close", item, "--confirm", first["nonce"])) == ["applied"]


def test_reassigning_and_its_undo_each_ask(project, newer):
    item = newer("create", "Work", "--assignee=agent", "--silent")
    assert project.confirmed(*modify(item, "assign other"))["waivers"][0].endswith("the assignee")
    assert "is assigned to other" in project.confirmed("walk", "undo")["waivers"][0]
    assert project.item(item)["assignee"] == "agent"


def test_a_close_after_an_assignment_asks_too(project, newer):
    item = newer("create", "Work", "--silent")
    done = project.confirmed(*modify(item, "assign other", "close"))
    assert "is assigned to other" in done["waivers"][0]
    assert states(done) == ["applied", "applied"]


def test_ones_own_blocked_item_is_not_forced_and_the_cause_is_not_the_warning(project, newer):
    item, blocker = (newer("create", title, "--assignee=tester", "--silent") for title in "AB")
    newer("dep", "add", item, blocker)
    (write,) = project.json("item", "close", item, code=1)["writes"]
    assert write["detail"].startswith(f"bd close failed: cannot close {item}: blocked by open")


def test_a_confirmation_does_not_cover_a_later_assignee(project, newer):
    item = newer("create", "Work", "--assignee=agent", "--silent")
    hook = project.write(".beads/hooks/on_create", "")  # so that the write has to wait
    (write,) = project.confirmed("item", "close", item)["writes"]
    newer("update", item, "--assignee=other", "--force")
    hook.unlink()
    assert "has changed" in project.json("actions")[0]["detail"]
    assert (
        'assignee is "other"'
        in project.json("actions", "retry", str(write["id"]), code=1)["detail"]
    )
    assert project.item(item)["status"] == "open"


def test_an_older_bd_needs_no_force(project, bd):
    project.confirmed("mode", "set", "unsupervised")
    item = bd("create", "Work", "--assignee=agent", "--silent")
    assert states(project.json("item", "close", item)) == ["applied"]


@pytest.fixture
def finished_epic(newer):
    """An agent's epic, which the walk proposes to close."""
    epic = newer("create", "Epic", "--type=epic", "--assignee=agent", "-p0", "--silent")
    newer("close", newer("create", "Part", f"--parent={epic}", "--silent"))
    newer("update", epic, "--status=open")
    return epic


async def test_the_walk_shows_the_waiver_and_waits_in_any_mode(project, newer, finished_epic):
    async with walking(project) as walk:
        await walk.go_to(finished_epic)
        await walk.press("r")
        await walk.shows("--force is added, which waives", "item")
        newer.calls()
        await walk.press("enter")
    assert "close --force" in newer.calls()
    assert project.item(finished_epic)["status"] == "closed"


def test_an_empty_database_does_not_hide_a_full_export(project, newer):
    project.beads(bead("t-1", issue_type="bug", priority=0))
    listed = project.run("items", "--json")
    assert [item["id"] for item in listed.json] == ["t-1"]
    assert "database is empty" in listed.err
    assert project.run("gate", "check", "--to", "shipping").code == 3
    assert states(project.json(*modify("t-1", "priority 1"))) == ["pending"]


def test_in_a_fresh_clone_bd_is_not_run(project, newer):
    project.beads(bead("t-1"))
    for folder in project.root.glob(".beads/*dolt"):
        shutil.rmtree(folder)
    assert project.ids("items") == ["t-1"]
    assert newer.calls() == []


def test_a_teams_own_statuses_go_by_their_category(project, newer):
    newer("config", "set", "status.custom", "shipped:done,icebox:frozen,triage:active,qa:wip")
    ids = {}
    for status, kind in {
        "shipped": "bug",
        "icebox": "task",
        "triage": "task",
        "qa": "task",
    }.items():
        ids[status] = newer("create", status, f"--type={kind}", "-p1", "--silent")
        newer("update", ids[status], f"--status={status}")
    newer("dep", "add", ids["triage"], ids["shipped"])
    live = {item["status"]: item["blocked"] for item in project.json("items")}
    assert live == {"icebox": False, "triage": False, "qa": False}
    assert ids["icebox"] not in project.ids("agenda")
    assert "P0 or P1 bug" not in project.run("gate", "check", "--to", "shipping").out
    assert "is already qa" in project.json("item", "start", ids["qa"])["summary"][0]
    assert states(project.json("item", "start", ids["triage"])) == ["applied"]

    project.json(*modify(ids["shipped"], "status open"))
    assert states(project.json("walk", "undo")) == ["applied"]
    assert project.item(ids["shipped"])["status"] == "shipped"

    newer("config", "set", "status.custom", "shipped:wip,icebox:frozen,triage:active,qa:wip")
    assert "P0 or P1 bug" in project.run("gate", "check", "--to", "shipping").out


@pytest.mark.parametrize(
    "setting", ['status.custom: "qa:wip,shipped:done"', "status:\n  custom: shipped:done"]
)
def test_without_bd_categories_come_from_the_settings_file(project, setting):
    project.beads(bead("b-1", status="shipped"), bead("b-2"))
    assert project.ids("items") == ["b-1", "b-2"]
    project.write(".beads/config.yaml", setting)
    assert project.ids("items") == ["b-2"]


def test_an_ordinary_item_keeps_the_fingerprints_that_were_released():
    item = Item("b-1", "Work", "beads", "in_review")
    assert Work(item).version == "a395718fe30a3de37eac"
    assert digest([item.ref.fingerprinted]) == "679fbae631c8b45bf32c"


def test_reading_changes_nothing(project, newer):
    item = newer("create", "Work", "--assignee=agent", "--silent")
    newer("comments", "add", item, "Hello")
    newer("create", "The agent's latest")
    project.commit("Start", {".beads/issues.jsonl": ""})
    paths = (".beads/last-touched", ".beads/issues.jsonl", ".git/index")
    before = [(project.root / path).read_bytes() for path in paths]
    for command in ("items", "agenda", f"item show {item}", f"gate check {item}", "doctor"):
        project.json(*command.split())
    assert [(project.root / path).read_bytes() for path in paths] == before


@pytest.mark.parametrize(
    "printed",
    [
        "Warning: slow\n  more on that\nError: disk is full\nHint: free some",
        "\u26a0 Warning: slow\ndisk is full",
        "Starting the server\nError: disk is full\nUsage:\n  bd update",
        "Warning: slow\n" + json.dumps({"error": "disk is full"}, indent=1),
    ],
)
def test_a_failed_write_gives_its_real_cause(project, bd, monkeypatch, tmp_path, printed):
    project.confirmed("mode", "set", "unsupervised")
    item = bd("create", "Work", "--silent")
    script = f"""[ "$2" = update ] && echo '{printed}' >&2 && exit 1; exec "$REAL" "$@" """
    in_front(monkeypatch, tmp_path / "bin", "bd", script)
    (write,) = project.json("item", "start", item, code=1)["writes"]
    assert write["detail"] == "bd update failed: disk is full"


def test_a_call_that_meets_the_lock_is_tried_again(project, newer):
    item = newer("create", "Work", "--silent")
    (newer.folder / "busy").touch()
    assert project.ids("items") == [item]


@modes("embedded", "server")
async def test_an_idle_walk_runs_bd_only_when_an_agent_has_written(project, newer, monkeypatch):
    item = newer("create", "Work", "-p0", "--silent")
    rounds, refresh = [], loader.Loader.refresh

    async def counted(*arguments, **options):
        rounds.append(await refresh(*arguments, **options))

    monkeypatch.setattr(loader.Loader, "refresh", counted)
    monkeypatch.setattr(loader, "SYNC_SECONDS", 0)
    monkeypatch.setattr(tracker, "MAX_REUSE_SECONDS", 0)
    async with walking(project, interactive=True) as walk:
        newer.calls()
        rounds.clear()
        await walk.until(lambda: len(rounds) >= 3)
        assert newer.calls() == []
        await asyncio.to_thread(newer, "label", "add", item, "hot")
        await walk.until(lambda: walk.agenda.works[item].item.labels == ("hot",))
        assert newer.calls() == ["label", "export"]


async def titles(session):
    return [each.item.title for each in await (await session.index()).listed(closed_too=True)]


@modes("remote")
async def test_a_server_elsewhere_is_asked_after_a_write_from_here_and_now_and_then(
    project, newer, monkeypatch, tmp_path
):
    async with project.session() as session:
        await sync(session)
        newer.calls()
        await sync(session, idle=True)
        assert newer.calls() == []
        newer("create", "From here")
        await sync(session, idle=True)
        assert await titles(session) == ["From here"]

        with monkeypatch.context() as teammate:
            copy = shutil.copytree(project.root / ".beads", tmp_path / "theirs/.beads")
            teammate.setenv("BEADS_DIR", str(copy))
            newer("create", "From afar")
        await sync(session, idle=True)
        assert await titles(session) == ["From here"]
        monkeypatch.setattr(tracker, "MAX_UNWATCHED_SECONDS", 0)
        await sync(session, idle=True)
        assert sorted(await titles(session)) == ["From afar", "From here"]


def test_an_item_of_any_status_or_with_links_can_be_changed(project, newer):
    """A write is checked through `bd list`, which leaves some items out unless it is told not to."""
    epic, blocker = (newer("create", title, "--silent") for title in ("Epic", "Blocker"))
    item = newer("create", "Work", f"--parent={epic}", f"--deps={blocker}", "--silent")
    for level, status in enumerate(("pinned", "hooked")):
        newer("update", item, f"--status={status}")
        assert states(project.json(*modify(item, f"priority {level}"))) == ["applied"], status
        project.json("walk", "end")


async def test_files_that_miss_a_change_mislead_no_gate_and_are_then_ignored(
    project, bd, newer, monkeypatch
):
    """`bd` here writes behind the wrapper's back, so Dolt's files stay as they are."""
    monkeypatch.setattr(tracker, "MAX_REUSE_SECONDS", 0)
    async with project.session() as session:
        await sync(session)
        bd("create", "First")
        await sync(session)
        assert await titles(session) == ["First"]
        bd("create", "Second")
        await sync(session, idle=True)
        assert sorted(await titles(session)) == ["First", "Second"]


@modes("embedded", "remote")
async def test_a_decision_with_many_writes_reads_the_whole_tracker_twice(project, newer):
    item = newer("create", "Work", "--silent")
    actions = tuple(Action(Kind.LABEL, item, f"label-{number}") for number in range(5))
    async with project.session(interactive=True) as session:
        newer.calls()
        outcome = await decisions.decide(session, Choice(item, Verb.MODIFY, actions), Answer())
    assert [write.state for write in outcome.writes] == ["applied"] * 5
    assert newer.calls().count("export") == 2
