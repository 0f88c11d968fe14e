"""Finished work on the walk, by keyboard."""

import re

import pytest

from tests.finished.week import CART, finish
from tests.reader.work import settled
from tests.support.screen import walking

PARENT = [{"depends_on_id": "w-epic", "type": "parent-child"}]


@pytest.fixture
def monday(week):
    """Three routine items, of which two are in an epic, one to look at, and one with no work."""
    week.file("w-epic", "Checkout", issue_type="epic", priority=3)
    for name in ("w-1", "w-2"):
        week.finish(name, dependencies=[each | {"issue_id": name} for each in PARENT])
    week.finish("w-3", title="[bug] a_b*")
    week.finish("w-look", labels=["needs-review"])
    week.close("w-none", "Ring the bank", close_reason="Done by phone", ago=3)
    return week


async def test_the_agenda_accounts_for_all_of_it(monday):
    async with walking(monday.project) as walk:
        assert "FINISHED 5" in walk.pane("agenda")
        assert "5 closed" in walk.pane("band")
        assert "It is labelled needs-review" in walk.pane("item")
        assert "D read" in walk.pane("footer")
        await walk.press("j")
        assert "Ring the bank · Done by phone" in walk.pane("item")
        await walk.press("B")
        await walk.shows("By epic")


async def test_two_keys_accept_the_routine_work_and_one_takes_it_back(monday):
    async with walking(monday.project) as walk:
        await walk.press("l", "r")
        await walk.shows("Accepted 3 items")
        assert monday.groups().keys() == {"w-look", "w-none"}
        await walk.press("u")
        await walk.shows("3 routine items", "agenda")
    assert len(monday.groups()) == 5


@pytest.mark.parametrize(("keys", "left"), [(["space"], {"w-1"}), (["e"], {"w-1", "w-2"})])
async def test_what_is_unticked_still_waits(monday, keys, left):
    async with walking(monday.project) as walk:
        await walk.press("l", *keys, "r")
    assert monday.groups().keys() == left | {"w-look", "w-none"}


async def test_work_that_arrives_after_an_untick_is_not_accepted_unseen(monday):
    async with walking(monday.project) as walk:
        await walk.press("l", "space")
        monday.finish("w-late")
        await walk.press("ctrl+r")
        await walk.shows("Item w-late", "item")
        await walk.press("r")
    assert "w-late" in monday.groups()


async def test_a_line_that_is_accepted_elsewhere_stays_under_the_cursor(monday):
    async with walking(monday.project) as walk:
        await walk.press("l")
        monday.accept("w-1")
        await walk.shows("2 of 2 ticked")
        assert "Item w-1" in walk.pane("item")
        await walk.press("j")
        assert "Item w-1" not in walk.pane("item")


async def test_it_never_says_that_all_is_decided_while_work_waits(week):
    week.finish("w-look", labels=["needs-review"])
    async with walking(week.project) as walk:
        await walk.press("d", "enter", "j")
        await walk.shows("1 finished item was put off, and not accepted")
        assert "Everything is decided" not in walk.text


async def test_a_line_that_was_commented_on_is_not_accepted_with_the_rest(monday):
    async with walking(monday.project) as walk:
        await walk.press("l", "D")
        await settled(walk)
        await walk.press("c", *"Why?", "enter", "q")
        await walk.shows("1 comment on its lines, not sent yet", "item")
        assert "2 of 3 ticked" in walk.text
    async with walking(monday.project) as walk:
        await walk.press("l", "r")
    assert "w-1" in monday.groups()


async def test_work_goes_back_with_its_comments_and_returns_with_only_what_is_new(project, done):
    async with walking(project) as walk:
        await walk.press("l", "D")
        await settled(walk)
        await walk.press("c", *"Name", "enter", "j", "c", *"Round", "enter", "x", *"No", "enter")
        await walk.shows(
            "in the built-in tracker: No cart.py:1 def total(items): Name cart", "item"
        )
        await walk.press("enter")
    (comment,) = project.item(done)["comments"]
    assert comment["text"].split("\n\n")[::3] == ["No", "Name", "Round"]
    finish(project, done, CART.replace("return price", "return round(price)"))
    async with walking(project) as walk:
        await walk.go_to(done)
        await walk.shows("You sent this back before", "item")
        await walk.press("D")
        await settled(walk)
        assert "Changed since it was sent back" in walk.text
        assert [row.strip("▌ │")[-20:] for row in walk.text.split("\n") if " +     " in row] == [
            " return round(price)"
        ]
        assert "Round" in walk.text


async def test_a_note_is_kept_when_the_item_has_moved_on(project, done):
    async with walking(project) as walk:
        await walk.press("l", "x", *"Lost cents", "enter")
        await walk.shows("Will be written", "item")
        project.confirmed("item", "start", done)
        await walk.press("enter")
        await walk.shows("is in progress, not closed", "status")
        assert "Lost cents" in walk.pane("status")


async def test_the_summary_is_previewed_and_copied(monday):
    async with walking(monday.project) as walk:
        await walk.press("l", "r", "E")
        await walk.shows("w-3 [bug] a_b*")
        await walk.shows("3 accepted, 2 finished and still waiting")
        await walk.press("ctrl+y")
        await walk.shows("Copied.")
        assert "## Accepted\n\n- **w-" in walk.app.clipboard


async def test_accepting_is_not_counted_as_a_proposal_that_was_ratified(monday):
    async with walking(monday.project) as walk:
        await walk.press("r", "l", "r")
    assert "proposals accepted" not in monday.project.run("report").out


async def test_the_lists_are_followed_by_the_finished_work_that_was_passed_over(monday):
    monday.file("w-bug", priority=0)
    async with walking(monday.project) as walk:
        await walk.press("l", "x", *"No", "enter", "enter", "r")
        await walk.shows("✓ 2 routine items", "agenda")
        assert walk.agenda.cursor == "w-look"


async def test_a_direct_key_on_finished_work_names_the_keys_that_apply(monday):
    async with walking(monday.project) as walk:
        await walk.press("C")
        assert "finished already; r accepts it, x sends it back" in walk.pane("status")


async def test_a_send_back_that_cannot_be_written_warns_and_is_summed_up_once(monday):
    async with walking(monday.project) as walk:
        await walk.press("x", *"Too slow", "enter")
        await walk.shows("Nothing can be written now", "item")
        await walk.press("enter")
    path = monday.project.json("walk", "end")["summary_path"]
    assert (monday.project.root / path).read_text().count("Too slow") == 1


async def test_the_briefing_gives_closed_and_filed_work_their_own_rows(monday):
    monday.file("w-new", age=1)
    async with walking(monday.project) as walk:
        await walk.press("B")
        await walk.until(lambda: re.search(r"█.*\n.*│ closed .*\n.*[▁-█].*\n", walk.text))
