"""The walk screen, by keyboard and mouse."""

import asyncio
import re
import time

import msgspec
import pytest

from gembawalk.core.changes import decisions
from gembawalk.domain.walk.agenda import Entry
from gembawalk.tui import prefetch
from gembawalk.tui.keymap import WALK_COMMANDS, Command, Keymap
from gembawalk.tui.loader.first_board import first_board
from gembawalk.tui.rows import cells
from tests.support.project import Project, bead
from tests.support.screen import walking
from tests.trackers.test_beads_files import AWKWARD


@pytest.fixture(autouse=True)
def short_dwell(monkeypatch):
    monkeypatch.setattr(prefetch, "DWELL_SECONDS", 0.05)


def decided(project):
    return [
        (d["item"], d["kind"]) for d in project.json("walk", "show")["decisions"] if not d["undone"]
    ]


async def test_each_kind_of_decision_advances(shop):
    (secret,) = shop.json("secrets")["secrets"]
    shop.json("secrets", "rotated", secret["id"], "--note", "Replaced")
    async with walking(shop) as walk:
        await walk.press("x", "j", "r", "d", *"2w", "enter")
        await walk.press("m", "d", "p", "0", "enter", "c", *"-n [b]", "enter", "enter", "r")
        await walk.shows("Will be written • Set it to P1, in the built-in tracker", "item")
        assert [item for item, _ in decided(shop)] == ["gw-9", "gw-4", "gw-2", "gw-8"]
        await walk.press("enter")
        await walk.shows("DECIDED 4", "agenda")
        assert "DEFERRED 1" in walk.pane("agenda")
    assert [kind for _, kind in decided(shop)] == ["reject", "ratify", "defer", "modify", "ratify"]
    assert shop.item("gw-8")["priority"] == 0
    assert shop.item("gw-2")["status"] == "deferred"
    assert shop.item("gw-10")["priority"] == 1
    assert shop.item("gw-8")["comments"][0]["text"] == "-n [b]"


async def test_a_preview_is_dropped_by_any_other_key(shop):
    async with walking(shop) as walk:
        await walk.press(*"jjjj", "r", "j", "enter", "k", "r", "escape", "enter")
    assert decided(shop) == []


async def test_undo_returns_to_the_item(shop):
    async with walking(shop) as walk:
        await walk.press(*"jjjjj", "r", "enter", "u")
        await walk.shows("Undo • Set it to P3", "item")
        await walk.press("enter")
        assert walk.agenda.cursor == "gw-10"
        assert ("DECIDED" in walk.pane("agenda")) is False
    assert shop.item("gw-10")["priority"] == 3


async def test_a_decision_shows_as_done_only_once_it_is_committed(shop, monkeypatch):
    disk, decide = asyncio.Event(), decisions.decide

    async def slowly(*arguments, **options):
        await disk.wait()
        return await decide(*arguments, **options)

    monkeypatch.setattr(decisions, "decide", slowly)
    async with walking(shop) as walk:
        await walk.pilot.press("x")
        assert walk.agenda.cursor == "finished:routine"
        assert ("saving…" in walk.pane("agenda")) is True
        assert "0 decided" in walk.text
        disk.set()
        await walk.shows("rejected", "agenda")


async def test_an_item_that_changed_under_the_preview_is_not_overwritten(project):
    item = project.add("Test issue")
    async with walking(project) as walk:
        await walk.press("r")
        project.confirmed("item", "close", item)
        await walk.press("enter")
        await walk.shows("has changed since it was shown")
    assert project.item(item)["status"] == "closed"


async def test_it_resumes_at_the_same_item_in_the_same_order(shop):
    async with walking(shop) as walk:
        await walk.press("j", "j", "j", "K", "j", "q")
        await walk.until(lambda: not walk.app.is_running or walk.app.return_value)
    assert shop.json("walk", "show")["state"] == "paused"
    async with walking(shop) as walk:
        assert [e.id for e in walk.agenda.listed[2:4]] == ["gw-2", "gw-4"]
        assert walk.agenda.cursor == "gw-4"
    assert len(shop.events("walk.resumed")) == 1


async def test_search_reaches_closed_work_by_its_text_and_a_topic_joins_the_agenda(shop):
    async with walking(shop) as walk:
        await walk.press("/", *"rounded", "enter")
        await walk.shows("Apply a percentage code to the cart", "item")
        await walk.press("a", "enter")
        await walk.shows("A title cannot be blank")
        await walk.press(*"Hirx", "backspace", *"ing", "enter")
        await walk.shows("Hiring topic", "item")


async def test_tabs(shop):
    async with walking(shop) as walk:
        await walk.go_to("gw-2")
        for expected in (
            "+class TokenReused",
            "I have not tried the reuse path",
            "Comment by accounts-agent",
        ):
            await walk.press("right")
            await walk.shows(expected, "item")
        await walk.press("k", "left", "left")
        await walk.shows("No evidence: no commit was found", "item")


async def test_the_noise_controls_and_the_muted_bar(shop):
    async with walking(shop) as walk:
        await walk.go_to("gw-2")
        await walk.press("M", "enter")
        assert "muted: Security" in walk.pane("sidebar")
        assert "Security rules" not in walk.pane("sidebar")
        assert "Security: auth work with no current review" in walk.pane("item")
        await walk.press("minus", "minus")
        assert "1 more held back" in walk.pane("sidebar")
        await walk.press("z", "enter")
        assert "snoozed: everyone" in walk.pane("item")  # the sidebar has given up its room
        await walk.click("everyone")
        await walk.press("f", "up", "up", "enter")
        assert "hidden: testing" in walk.pane("sidebar")
        await walk.press("z", "enter")
    async with walking(shop) as walk:
        assert "snoozed" not in walk.text

    assert shop.json("cap") == {
        "muted": ["security"],
        "hidden_categories": ["testing"],
        "cap": 1,
        "on_demand": [],
        "muted_rules": [],
        "quiet_rules": [],
    }


async def test_models_go_on_by_one_key_and_only_speakers_are_called(shop, model):
    shop.json("mute", "security")
    shop.json("mute", "--category", "testing")
    shop.json("cap", "1")
    async with walking(shop) as walk:
        assert model.url.removeprefix("http://") in walk.pane("status")
        await walk.go_to("gw-2")
        await walk.press("z", "down", "enter")
        assert "snoozed: Architect" in walk.pane("item")
        assert model.requests == []
        await walk.press("A")
        await walk.shows("Thoughts of the Project Manager.", "item")
        await walk.until(lambda: not walk.notes.awaiting_model)
        assert "$0.00" in walk.pane("header")
    on_it = [request.role for request in model.of("note") if "gw-2:" in request.prompt]
    assert len(on_it) <= 1
    assert not {"Security", "QA", "Architect"} & {request.role for request in model.requests}


async def test_declining_models_is_remembered(shop, model):
    async with walking(shop) as walk:
        await walk.press("escape")
    async with walking(shop) as walk:
        assert "Use Claude?" not in walk.text
        await walk.press("A")
        assert ("Use Claude?" in walk.text) is True
        assert shop.json("models")["on"] is False


async def test_a_held_decision_comes_back_and_a_review_releases_it(shop):
    shop.commit("Test it (gw-2)", {"tests/test_tokens.py": "assert True\n"})
    async with walking(shop) as walk:
        await walk.go_to("gw-2")
        await walk.press("m", "d", "x", "enter", "enter")
        await walk.shows("gw-2 is held by Security", "status")
        await walk.go_to("gw-2")
        await walk.shows("HELD Security", "item")
        await walk.press("R", "enter", *"Read it", "enter")
        await walk.until(lambda: "HELD" not in walk.pane("item"))
        await walk.press("m", "d", "x", "enter", "enter")
    assert shop.item("gw-2")["status"] == "closed"


async def test_a_held_decision_is_overridden_from_the_inbox(shop):
    async with walking(shop) as walk:
        await walk.go_to("gw-2")
        await walk.press("m", "d", "x", "enter", "enter", "e", "enter")
        await walk.shows("leave it held")
        await walk.press("enter", "o", "enter")
        await walk.shows("An override needs a justification.")
        await walk.press(*"Hotfix", "enter", "enter")
        await walk.shows("DECIDED 1", "agenda")
    assert {e["data"]["justification"] for e in shop.events("purview.overridden")} == {"Hotfix"}


async def test_another_process_changes_the_badge_the_palette_and_the_agenda(shop):
    async with walking(shop) as walk:
        await walk.press("j", "j")
        await walk.click("BUILDING")
        await walk.shows("Active now")
        await walk.press("escape", "v")
        assert walk.text.count("CAN BLOCK") == 1
        building = next(iter(walk.strips[0])).style.bgcolor
        shop.confirmed("phase", "set", "validating", override="The key is being rotated")
        shop.json("escalate", "Is Friday fine?")
        await walk.until(
            lambda: walk.text.count("CAN BLOCK") == 2 and len(walk.board.overview.escalations) == 2
        )
        assert walk.pane("header").startswith("VALIDATING managed can block: QA and Security")
        assert next(iter(walk.strips[0])).style.bgcolor != building
        await walk.press("escape")
        await walk.shows("Is Friday fine?", "agenda")
        assert walk.agenda.cursor == "gw-4"


@pytest.mark.parametrize("size", [(120, 40), (80, 24)])
async def test_awkward_text_shows_as_typed_and_keeps_the_columns(project, size):
    project.write(".beads/issues.jsonl", AWKWARD)
    async with walking(project, size) as walk:
        assert "skipped 4 unreadable lines" in walk.pane("status")
        await walk.go_to("aw-15")
        assert "[/bold] list[int] [@click=app.quit]x[/] [unclosed" in walk.pane("item")
        assert "a b [/x] y[0]" in walk.pane("item")
        for _ in walk.agenda.entries:
            await walk.press("j")
            assert "\x1b" not in walk.text
            assert {cells(strip.text) for strip in walk.strips} == {size[0]}


async def test_an_empty_folder_and_a_broken_persona_give_a_useful_screen(tmp_path):
    folder = Project(tmp_path / "empty")
    async with walking(folder) as walk:
        assert "Nothing needs a decision." in walk.pane("item")
        for command in (each for each in WALK_COMMANDS if each is not Command.QUIT):
            await walk.press(command.default_keys[0], "escape")
    folder.persona("bad", "id = ")
    folder.beads(bead("b-1"))
    async with walking(folder) as walk:
        assert "bad.toml: is not valid TOML" in walk.pane("status")
        assert "Item b-1" in walk.pane("agenda")


async def test_every_size_and_dialog_survives_a_resize(shop):
    async with walking(shop) as walk:
        for keys in ([], ["?"], ["v"], ["p"], ["m"], ["/"], ["e"], ["o"]):
            await walk.press(*keys)
            for size in ((60, 12), (20, 6), (3, 2), (120, 40)):
                await walk.pilot.resize_terminal(*size)
            await walk.press("escape")
        assert "Refund an order" in walk.pane("item")


async def test_the_palette_runs_a_command_and_the_theme_is_remembered(shop):
    async with walking(shop) as walk:
        await walk.press(":", *"theme", "enter")
    async with walking(shop) as walk:
        assert walk.app.appearance.palette.name == "light"


async def test_keys_can_be_rebound(shop, isolated):
    (own := isolated / "config" / "gembawalk").mkdir(parents=True)
    (own / "gembawalk.toml").write_text('[keys]\nreject = "r"\nratify = "Y"\n')
    async with walking(shop) as walk:
        assert "Y ratify" in walk.pane("footer")
        await walk.press("x", "r")
    assert decided(shop) == [("gw-9", "reject")]


SCENES = {
    "opening": [],
    "auth-item": ["j", "j", "j"],
    "diff": ["j", "j", "j", "j", "right"],
    "perspectives": ["j", "j", "j", "M", "down", "enter", "o"],
    "lanes": ["x", "r", "d", "enter", "r"],
    "modify": ["j", "j", "j", "m"],
    "list": ["l"],
    "briefing": ["B"],
    "purviews": ["v"],
    "phase": ["p", "j", "j"],
    "gate": ["p", "j", "j", "enter"],
    "help": ["?"],
}


@pytest.mark.parametrize("size", [(120, 40), (80, 24)], ids=["120x40", "80x24"])
@pytest.mark.parametrize("scene", SCENES)
async def test_snapshot(tmp_path, snapshot, scene, size):
    from gembawalk.demo import sample_project

    noon = time.mktime((2027, 3, 2, 12, 0, 0, 0, 0, -1))
    shop = Project(await asyncio.to_thread(sample_project, tmp_path / "shop", noon, week=False))
    async with walking(shop, size, now=lambda: noon) as walk:
        for key in SCENES[scene]:
            await walk.press(key)
        if scene == "gate":
            await walk.shows("HELD 2", "agenda")
        await walk.settle()
        await walk.until(lambda: all(w.is_finished for w in walk.app.workers if w.group != "watch"))
        # The ids of commits and secrets depend on the time zone, and on the demo's random key.
        text = re.sub(r"\bs-[0-9a-f]{8}\b", "s-abcdef01", walk.text)
        assert re.sub(r"\b[0-9a-f]{7}\b", "abcdef0", text) == snapshot


async def test_the_header_shows_the_lead_persona_and_consult_offers_it_first(shop):
    async with walking(shop) as walk:
        await walk.press("j", "j")
        await walk.shows("Debugger (auto)", "header")
        await walk.press("L", *"optim", "enter")
        await walk.shows("Optimizer (chosen)", "header")
        await walk.press("c", "enter")
        await walk.shows("Ask the Optimizer")


async def test_ending_takes_a_rating_and_past_walks_can_be_browsed(shop):
    async with walking(shop) as walk:
        await walk.press("j", "j", "x", "E", "up", "up", "up", "up", "enter")
        await walk.until(lambda: walk.app.return_value)
    assert shop.events("walk.rated")[0]["data"]["rating"] == 4
    async with walking(shop) as walk:
        await walk.press("W", *"checkout", "enter")
        await walk.shows("gw-4, by lead")
        await walk.press("enter", "left")
        await walk.shows("Walk 1: rejected by lead", "item")


async def test_a_pending_action_is_listed_and_can_be_dropped(project):
    project.beads(bead("b-1", priority=0))
    async with walking(project) as walk:
        await walk.press("r", "enter")
        await walk.shows("1 pending", "footer")
        await walk.press("O", "d")
    assert project.json("actions") == []


async def test_read_only_looks_and_keeps_nothing(shop):
    async with walking(shop, read_only=True) as walk:
        await walk.go_to("gw-7")
        await walk.press("x")
        assert "Nothing can be changed with --read-only" in walk.pane("status")
    assert shop.json("walk", "list") == []


async def test_ratifying_a_question_asks_for_the_answer(shop):
    async with walking(shop) as walk:
        assert "2. Partial refunds too" in walk.pane("item")
        await walk.press("r", "2", "enter", "enter")
    assert shop.json("escalations", "--all")[0]["answer"] == "Partial refunds too"


async def test_a_proposal_that_changes_under_the_key_is_previewed_in_any_mode(project, monkeypatch):
    monkeypatch.setattr("gembawalk.tui.walk.commands.saving._UNREAD_SECONDS", 600)
    project.confirmed("mode", "set", "unsupervised")
    project.beads(bead("b-1"))
    async with walking(project) as walk:
        project.beads(bead("b-1", priority=0))
        await walk.press("ctrl+r")
        await walk.shows("Proposed: Set it to P1", "item")
        await walk.press("r")
        assert ("Will be written" in walk.pane("item")) is True
        assert decided(project) == []


def test_a_rebinding_that_cannot_work_is_named_and_left_out():
    keys = Keymap({"lead": "ctrl+banana", "ratify": "Y ctrl+y f2", "reject": "Y"})
    assert [keys[each] for each in (Command.LEAD, Command.RATIFY, Command.REJECT)] == [
        "L",
        "Y",
        "x",
    ]
    assert [warning.rpartition(": ")[2] for warning in keys.warnings] == [
        "'ctrl+banana' is not a key",
        "'Y' is already ratify's",
    ]


async def test_no_item_is_shown_before_its_tracker_has_ever_been_read(shop):
    async with shop.session() as session:
        board = await first_board(session)
    assert board.agenda.entries == []
    assert board.agenda.works == {}
    assert len(board.overview.escalations) == 1


@pytest.mark.parametrize(("size", "pane"), [((120, 40), "agenda"), ((80, 24), "item")])
async def test_an_entry_that_was_stored_with_only_its_whole_reason_shows_that(shop, size, pane):
    row = b'{"id": "gw-4", "title": "Slow", "kind": 6, "reason": "Open P0 bug", "since": 0}'
    entries = (msgspec.json.decode(row, type=Entry),)
    async with walking(shop, size) as walk:
        walk.app.walk.ui.stop_watching()
        walk.agenda.set_walk(msgspec.structs.replace(walk.agenda.walk, entries=entries))
        await walk.press("j")
        assert "Open P0 bug" in walk.pane(pane)


async def test_a_click_chooses_an_item_a_tab_and_a_row_of_a_dialog(shop):
    async with walking(shop) as walk:
        await walk.click("Checkout times out")
        assert walk.agenda.cursor == "gw-4"
        await walk.click("Diff")
        await walk.shows("No evidence: no commit was found", "item")
        await walk.press("h")
        await walk.click("Optimizer")
        await walk.shows("My rules find", "item")
    assert decided(shop) == []
