"""Search, ticks, direct keys and refilling, on the walk's screen."""

import re
import time

import pytest

from gembawalk.core.backlog import queries
from gembawalk.core.sources import sources
from gembawalk.domain.base.dates import DAY
from gembawalk.domain.work.items import Item
from tests.support.project import bead
from tests.support.screen import walking


@pytest.fixture
async def stale(project):
    """Forty items that nobody has touched for 100 days, and a fresh one, in the built-in tracker."""
    async with project.session(now=lambda: time.time() - 100 * DAY) as session:
        tracker = (await sources.present(session))["builtin"]
        for number in range(40):
            await tracker.create(Item("", f"Old idea {number}", "", labels=("Someday",)))
    return project.add("Fresh work", "--priority", "0")


async def found(walk, query):
    return [row.id for row in await queries.rows(walk.board.session, query)]


async def test_forty_stale_items_are_closed_in_five_keys_and_one_undo_brings_them_back(
    project, stale
):
    async with walking(project) as walk:
        await walk.press("/", *"quiet:>90d", "tab", "a", "C", *"Stale")
        assert "The same for 39 more items" in walk.text
        await walk.press("enter")
        await walk.shows("40 items changed")
        assert len(await found(walk, "is:done")) == 40

        await walk.press("escape", "u")
        assert "Undo the change to 40 items" in walk.text
        await walk.press("enter")
        assert await found(walk, "is:done") == []


async def test_ticks_survive_a_cancelled_change_and_a_held_item_says_so(project):
    auth, *others = (project.add(f"Old {n}", "--label", n) for n in ("auth", "b", "c"))
    async with walking(project, size=(80, 24)) as walk:
        await walk.press("/", *"old", "tab", "space", "space", "C", "escape")
        await walk.shows("2 ticked")
        await walk.press("C", "enter")
        await walk.shows(f"1 item changed, 1 held. {auth}: Security")
        assert await found(walk, "") == [auth, others[1]]


async def test_tab_completes_and_a_wrong_term_is_named_and_changes_nothing(project):
    project.beads(bead("t-1", issue_type="bug"), bead("t-2"))
    async with walking(project) as walk:
        await walk.press("/", *"ty", "tab", "b", "tab")
        await walk.shows("1 match")
        assert walk.app.screen.field.value == "type:bug "
        await walk.press(*"colour:red", "tab", "a", "C")
        assert "unknown field 'colour'" in walk.text
        assert walk.app.screen.typing


async def test_direct_keys_change_one_field_and_move_on(project):
    first, second = project.add("One", "--priority", "0"), project.add("Two", "--label", "Billing")
    async with walking(project) as walk:
        await walk.press("3", "enter")
        assert walk.agenda.cursor == second
        await walk.press("@", *"ana", "enter")
        await walk.go_to(first)
        await walk.press("#", "b")
        await walk.shows("Billing")
        await walk.press("tab", "enter")
    fields = [
        (i["priority"], i["assignee"], i["labels"], i["status"]) for i in project.json("items")
    ]
    assert fields == [(2, "ana", ["Billing"], "open"), (3, None, ["Billing"], "open")]


async def test_a_link_to_no_item_is_refused_before_it_is_confirmed(project):
    first, second = project.add("One", "--priority", "0"), project.add("Two")
    async with walking(project) as walk:
        await walk.press("m", "b", *"zz", "enter")
        await walk.shows("There is no item 'zz'")
        await walk.press("backspace", "backspace", *second, "enter", "enter")
        await walk.press("/", *"two", "tab", "m", *"parent", "enter", *"yy")
        await walk.shows("There is no item 'yy'")
    assert [each["id"] for each in project.json("items", "--query", "is:blocked")] == [first]


async def test_a_cycle_is_refused_as_it_is_typed(project):
    project.beads(bead("t-1", "Roof", issue_type="epic"), bead("t-2", parent="t-1"))
    async with walking(project) as walk:
        await walk.press("/", *"roof", "tab", "m", *"parent", "enter", *"t-2")
        await walk.shows("that makes a cycle")


async def test_a_saved_query_has_a_heading_and_a_key_refills_the_agenda(project):
    project.settings('[queries]\nbugs = "type:bug"\n')
    project.beads(*(bead(f"t-{n}") for n in range(30)), bead("t-b", issue_type="bug", priority=4))
    project.commit("Add the backlog", age=30)
    async with walking(project) as walk:
        assert "BUGS 1" in walk.pane("agenda")
        assert "30 more F" in walk.pane("agenda")
        await walk.press("F")
        await walk.shows("20 more F")


async def test_the_band_names_new_urgent_work_and_search_lists_what_is_new_first(project):
    bug, new = bead("t-bug", priority=0, issue_type="bug"), bead("t-new", priority=4, age=1)
    urgent = bead("t-old", priority=1, age=9), bead("t-hot", priority=1, age=1)
    project.beads(bug, new, *urgent, *(bead(f"t-{n}") for n in range(28)))
    project.commit("Add the backlog", age=30)
    async with walking(project) as walk:
        await walk.shows("new P1: t-hot")
        await walk.press("/")
        await walk.shows("32 matches")
        listed = [line.id for line in walk.app.screen.state.page(0, 50)]
        assert listed[:4] == ["t-hot", "t-new", "t-bug", "t-old"]
        in_order = r"Newly filed.*\n.*t-hot.*\n.*t-new.*\n.*Filed earlier.*\n.*t-bug"
        assert re.search(in_order, walk.text)

        await walk.press(*"t-")
        assert "Filed earlier" not in walk.text


async def test_with_nothing_to_decide_it_says_how_to_reach_the_backlog(project):
    project.beads(*(bead(f"t-{n}") for n in range(28)))
    project.commit("Add the backlog", age=30)
    async with walking(project) as walk:
        await walk.shows("28 items wait their turn")
        await walk.press("F")
        await walk.until(lambda: walk.agenda.cursor == "t-0")


async def test_a_change_that_cannot_be_written_says_so_before_and_after(project):
    project.beads(*(bead(f"t-{n}", f"Old idea {n}") for n in (1, 2)))
    async with walking(project) as walk:
        await walk.press("/", *"old", "tab", "a", "C")
        assert "Nothing can be written now" in walk.text
        await walk.press("enter")
        await walk.until(lambda: walk.text.count("pending: close ") >= 2)
        assert walk.text.count("not yet in the tracker") == 1
        await walk.press("escape", "E", "enter")
        await walk.until(lambda: walk.app.return_value)
        assert "2 items decided, 2 actions not yet in the tracker" in walk.app.return_value


async def test_a_deferral_gives_its_date_once(project):
    project.add("One")
    async with walking(project) as walk:
        await walk.press("d", *"3d")
        assert len(re.findall(r"\d{4}-\d\d-\d\d", walk.text)) == 1


@pytest.mark.parametrize(("prefix", "shown"), [("gr", "gr-79"), ("goodreads", "…79")])
async def test_a_short_id_before_a_reason_is_never_a_bare_number(project, prefix, shown):
    project.beads(bead(f"{prefix}-79", priority=0, age=1), bead(f"{prefix}-oksi.10"))
    async with walking(project) as walk:
        assert f" {shown} P0" in walk.pane("agenda")


async def test_the_preview_names_what_beads_will_not_close_while_it_is_blocked(project):
    waits = bead("t-2", "Old idea", blocked_by=["t-1"]), bead("t-3", "Old plan", blocked_by=["t-2"])
    project.beads(bead("t-1", "Kept"), *waits)
    async with walking(project) as walk:
        await walk.press("/", *"old", "tab", "a", "C")
        assert "will refuse to close what is still blocked: t-2." in walk.text
