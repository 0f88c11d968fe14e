"""Which commits are an item's evidence."""

import asyncio

import pytest

from gembawalk.core.backlog import work
from gembawalk.core.evidence import inference
from gembawalk.core.sync import sync
from gembawalk.tui.app import GembaApp
from gembawalk.tui.loader.first_board import first_board
from tests.support.project import bead, days_ago
from tests.support.screen import Walker, walking


def subjects(project, item):
    return [commit["subject"] for commit in project.item(item)["commits"]]


@pytest.fixture
def tracked(project):
    project.beads(bead("bd-a1"), bead("bd-a1.2"), bead("bd-a12"))
    project.commit("Start (bd-a1)")
    return project


def test_ids_match_whole_wherever_they_stand(tracked):
    for n, message in enumerate(
        ["bd-a1: lead", "Tail (bd-a1.2)", "Body\n\nCloses BD-A12.", "Not xbd-a1 or bd-a1-b"]
    ):
        tracked.commit(message, {f"{n}.py": "x = 1\n"})
    assert [subjects(tracked, item) for item in ("bd-a1", "bd-a1.2", "bd-a12")] == [
        ["bd-a1: lead"], ["Tail (bd-a1.2)"], ["Body"],
    ]  # fmt: skip


def test_merges_and_tracker_only_commits_are_no_evidence(tracked):
    tracked.git("switch", "-q", "-c", "topic")
    tracked.commit("Work (bd-a1)", {"a.py": "a = 1\n"})
    tracked.git("switch", "-q", "main")
    tracked.git("merge", "-q", "--no-ff", "-m", "Merge bd-a1", "topic")
    assert subjects(tracked, "bd-a1") == ["Work (bd-a1)"]
    assert "No evidence" in tracked.run("item", "show", "bd-a12").out


def test_new_commits_are_added_and_rewritten_ones_forgotten(tracked):
    tracked.commit("First (bd-a1)", {"a.py": "a = 1\n"})
    assert subjects(tracked, "bd-a1") == ["First (bd-a1)"]
    tracked.commit("Second (bd-a1)", {"a.py": "a = 2\n"})
    assert subjects(tracked, "bd-a1") == ["First (bd-a1)", "Second (bd-a1)"]
    tracked.git("commit", "-q", "--amend", "-m", "Second (bd-a12)")
    tracked.git("reflog", "expire", "--expire=now", "--all")
    tracked.git("gc", "-q", "--prune=now")
    assert subjects(tracked, "bd-a1") == ["First (bd-a1)"]


async def test_a_diff_keeps_odd_paths_and_line_numbers(tracked):
    tracked.commit("Base", {"my dir/é b.py": "one\ntwo\nthree\n"})
    tracked.commit("Edit (bd-a1)", {"my dir/é b.py": "one\n-- two\r\nthree\n", "logo.bin": b"\0\1"})
    async with tracked.session() as session:
        await sync.sync(session)
        evidence = (await work.case(session, await work.find(session, "bd-a1"))).evidence
    assert evidence.paths == ["logo.bin", "my dir/é b.py"]
    changed = [(n.sign, n.number, n.text) for n in evidence.files[1].lines if n.sign in "+-"]
    assert changed == [("-", 2, "two"), ("+", 2, "-- two")]


def links(project, item):
    return [(commit["subject"], commit["link"]) for commit in project.item(item)["commits"]]


def test_a_mention_is_kept_apart_from_the_work(tracked):
    tracked.commit("Other work\n\nFiled bd-a1 for the rest.", {"a.py": "a = 1\n"})
    assert links(tracked, "bd-a1") == []
    assert [each["subject"] for each in tracked.item("bd-a1")["mentions"]] == ["Other work"]


def test_the_longest_id_takes_a_word_that_starts_with_several(project):
    project.beads(bead("bd-1"), bead("bd-1-login"))
    project.commit("bd-1-login-form: add it", {"a.py": "a = 1\n"})
    project.commit("bd-1-logout: add it", {"b.py": "b = 1\n"})
    assert subjects(project, "bd-1") == ["bd-1-logout: add it"]
    assert subjects(project, "bd-1-login") == ["bd-1-login-form: add it"]


def test_an_item_that_shares_the_repositorys_name_takes_only_what_closes_it(project):
    project.git("remote", "add", "origin", "https://example.com/team/web-shop2.git")
    project.beads(bead("web-shop2"))
    project.commit("Release web-shop2 to staging", {"a.py": "a = 1\n"})
    project.commit("fix(web-shop2): the cart", {"a.py": "a = 2\n"})
    project.commit("The last step\n\nCloses web-shop2", {"a.py": "a = 3\n"})
    assert subjects(project, "web-shop2") == ["The last step"]


def test_an_id_that_is_a_word_is_not_named_before_it_was_filed(project):
    project.beads(bead("left-pane", age=5))
    project.commit("Widen the left-pane", {"a.py": "a = 1\n"}, age=20)
    assert subjects(project, "left-pane") == []


def test_a_ticket_cites_a_hash_or_a_pull_request(project):
    sha = project.commit("Round the total", {"a.py": "a = 1\n"})
    project.commit("Add the form (#7)", {"b.py": "b = 1\n"})
    project.beads(
        bead("bd-1", status="closed", close_reason=f"Fixed in {sha[:8]}"),
        bead("bd-2", comments=[{"text": "Merged as PR #7", "created_at": days_ago(0)}]),
        bead("bd-3", notes="Landed in https://example.com/other/thing/pull/7"),
    )
    assert links(project, "bd-1") == [("Round the total", "cited")]
    assert links(project, "bd-2") == [("Add the form (#7)", "cited")]
    assert links(project, "bd-3") == []


def test_a_pull_request_far_from_the_items_life_only_shares_the_number(project):
    project.commit("Add the form (#7)", {"b.py": "b = 1\n"})

    def closed(id, filed, done):
        times = {"created_at": days_ago(filed), "closed_at": days_ago(done)}
        return bead(id, status="closed", close_reason="Shipped in PR #7", **times)

    project.beads(closed("bd-1", 40, 2), closed("bd-2", 40, 30), closed("bd-3", -30, -40))
    assert links(project, "bd-1") == [("Add the form (#7)", "cited")]
    assert links(project, "bd-2") == []
    assert links(project, "bd-3") == []


@pytest.mark.parametrize("merge", [None, "--no-ff", "--ff-only"])
def test_work_on_a_branch_named_for_the_item_is_its_work(tracked, merge):
    tracked.commit("Earlier", {"z.py": "z = 1\n"})
    tracked.git("switch", "-q", "-c", "ann/bd-a1-login")
    tracked.commit("Add the form", {"a.py": "a = 1\n"})
    tracked.commit("Another item's (bd-a12)", {"b.py": "b = 1\n"})
    tracked.git("switch", "-q", "main")
    if merge:
        tracked.git("merge", "-q", merge, "--no-edit", "ann/bd-a1-login")
    if merge == "--no-ff":
        tracked.git("branch", "-q", "-d", "ann/bd-a1-login")
    assert links(tracked, "bd-a1") == [("Add the form", "branch")]


def test_a_branch_takes_neither_the_main_lines_work_nor_that_of_the_branch_under_it(tracked):
    tracked.git("switch", "-q", "-c", "bd-a1")
    tracked.commit("Under", {"a.py": "a = 1\n"})
    tracked.git("switch", "-q", "-c", "bd-a12")
    tracked.commit("Above", {"b.py": "b = 1\n"})
    tracked.git("switch", "-q", "main")
    tracked.commit("On main", {"c.py": "c = 1\n"})
    tracked.git("switch", "-q", "bd-a12")
    tracked.git("merge", "-q", "--no-edit", "main")
    assert subjects(tracked, "bd-a1") == ["Under"]
    assert subjects(tracked, "bd-a12") == ["Above"]


@pytest.mark.parametrize("base", ["staging", "release-2"])
@pytest.mark.parametrize("base_moves_on", [False, True])
def test_a_branch_does_not_take_the_work_of_the_line_that_it_forked_from(
    tracked, base, base_moves_on
):
    tracked.git("switch", "-q", "-c", base)
    tracked.commit("Everyone's", {"a.py": "a = 1\n"})
    tracked.git("switch", "-q", "-c", "bd-a1")
    tracked.commit("Its own", {"b.py": "b = 1\n"})
    if base_moves_on:
        tracked.git("switch", "-q", base)
        tracked.commit("Later", {"c.py": "c = 1\n"})
    assert subjects(tracked, "bd-a1") == ["Its own"]


def test_a_branch_that_took_in_the_main_line_and_then_became_it_keeps_its_work(tracked):
    tracked.commit("Earlier", {"z.py": "z = 1\n"})
    tracked.git("branch", "bd-a1-login")
    for step in "12":
        tracked.commit(f"Theirs {step}", {"theirs.py": f"x = {step}\n"})
        tracked.git("switch", "-q", "bd-a1-login")
        tracked.commit(f"Ours {step}", {"ours.py": f"x = {step}\n"})
        tracked.git("merge", "-q", "--no-edit", "main")
        tracked.git("switch", "-q", "main")
    tracked.git("merge", "-q", "--ff-only", "bd-a1-login")
    tracked.git("branch", "-q", "-d", "bd-a1-login")
    assert subjects(tracked, "bd-a1") == ["Ours 1", "Ours 2"]


def test_a_squash_stays_the_items_work_once_its_branch_is_deleted(tracked):
    tracked.git("switch", "-q", "-c", "bd-a1-login")
    tracked.commit("Add the form", {"a.py": "a = 1\n"})
    tracked.git("switch", "-q", "main")
    tracked.git("merge", "-q", "--squash", "bd-a1-login")
    tracked.commit("The login page")
    assert links(tracked, "bd-a1") == [("The login page", "branch")]
    tracked.git("branch", "-q", "-D", "bd-a1-login")
    assert links(tracked, "bd-a1") == [("The login page", "branch")]


def test_a_parent_has_the_work_of_all_below_it(project):
    project.beads(
        bead("bd-1", issue_type="epic"), bead("bd-2", parent="bd-1"), bead("bd-3", parent="bd-2")
    )
    project.commit("Deep (bd-3)", {"a.py": "breakpoint()\n"})
    assert links(project, "bd-1") == [("Deep (bd-3)", "child")]
    assert project.item("bd-1")["commits"][0]["child"] == "bd-3"
    assert "debug_leftover" not in [note["signal"] for note in project.json("perspectives", "bd-1")]
    assert "debug_leftover" in [note["signal"] for note in project.json("perspectives", "bd-3")]


def test_a_childs_commit_can_be_unlinked_from_its_parent_alone(project):
    project.beads(bead("bd-1", issue_type="epic"), bead("bd-2", parent="bd-1"))
    sha = project.commit("Part (bd-2)", {"a.py": "a = 1\n"})
    project.json("item", "unlink", "bd-1", sha)
    assert links(project, "bd-1") == []
    assert links(project, "bd-2") == [("Part (bd-2)", "named")]


def test_a_shared_commit_says_so_and_its_notes_are_raised_once(tracked):
    tracked.commit("Both (bd-a1, bd-a12)", {"a.py": "breakpoint()\n"})
    assert tracked.item("bd-a1")["commits"][0]["shared_with"] == ["bd-a12"]
    notes = [note for id in ("bd-a1", "bd-a12") for note in tracked.json("perspectives", id)]
    assert [note["item"] for note in notes if note["signal"] == "debug_leftover"] == ["bd-a1"]


def test_the_operator_links_and_unlinks_any_commit_and_both_are_logged(tracked):
    named = tracked.commit("Wrongly named (bd-a1)", {"a.py": "a = 1\n"})
    tracked.commit("Unnamed", {"b.py": "b = 1\n"})
    tracked.json("item", "link", "bd-a1", "HEAD")
    tracked.json("item", "unlink", "bd-a1", named[:8])
    assert links(tracked, "bd-a1") == [("Unnamed", "manual")]
    assert [event["type"] for event in tracked.events("item.")] == ["item.linked", "item.unlinked"]
    tracked.json("item", "link", "bd-a1", named)
    assert len(links(tracked, "bd-a1")) == 2


@pytest.mark.parametrize(
    ("verb", "commit", "cause"),
    [
        ("link", "nonsense", "not a commit"),
        ("link", "HEAD~1", "nothing but records"),
        ("unlink", "HEAD", "not linked"),
    ],
)
def test_a_link_that_cannot_be_changed_says_why(tracked, verb, commit, cause):
    tracked.commit("Unnamed", {"b.py": "b = 1\n"})
    result = tracked.run("item", verb, "bd-a1", commit)
    assert result.code == 1
    assert cause in result.err


WEBHOOK = "Retry failed webhook deliveries with exponential backoff"


def closed_now(id, title, **fields):
    return bead(id, title, age=1, status="closed", closed_at=days_ago(0), **fields)


@pytest.fixture
def unnamed(project):
    project.commit(WEBHOOK, {"hooks/retry.py": "RETRIES = 3\n"})
    project.beads(closed_now("bd-1", WEBHOOK), closed_now("bd-2", "Translate the invoice footer"))
    return project


def test_unnamed_work_is_inferred_with_its_reason_and_no_neighbour_borrows_it(unnamed):
    (commit,) = unnamed.item("bd-1")["commits"]
    assert commit["link"] == "inferred"
    assert "it shares the words" in commit["reason"]
    assert "likely" in unnamed.run("item", "show", "bd-1").out
    assert links(unnamed, "bd-2") == []


async def test_the_walk_marks_a_likely_link_and_one_key_removes_it(unnamed):
    unnamed.beads(closed_now("bd-1", WEBHOOK) | {"labels": ["needs-review"]})
    async with walking(unnamed) as walk:
        await walk.shows("likely")
        await walk.press("X")
        await walk.shows("is no longer bd-1's work")
    assert links(unnamed, "bd-1") == []


async def test_an_entry_loses_the_reason_that_a_removed_commit_gave_it(project):
    project.beads(closed_now("bd-1", "Shop"))
    project.commit("Till (bd-1)", {"till.py": "".join(f"a{n} = {n}\n" for n in range(4000))})
    project.commit("Cart (bd-1)", {"cart.py": "a = 1\n"})
    async with walking(project) as walk:
        await walk.go_to("bd-1")
        await walk.press("X", "enter")
        await walk.shows("Needs no look now")


async def test_undo_puts_back_a_link_that_was_just_removed_and_leaves_decisions_alone(unnamed):
    urgent = bead("bd-3", priority=0, issue_type="bug")
    unnamed.beads(closed_now("bd-1", WEBHOOK) | {"labels": ["needs-review"]}, urgent)
    async with walking(unnamed) as walk:
        await walk.go_to("bd-3")
        await walk.press("x")
        await walk.go_to("bd-1")
        await walk.shows("likely")
        await walk.press("X", "u")
        await walk.shows("is bd-1's work again")
        assert walk.agenda.choice("bd-3")
    assert [link for _, link in links(unnamed, "bd-1")] == ["inferred"]


@pytest.mark.parametrize(
    ("subject", "how"), [("Cart (bd-1)", "named"), ("Cart (bd-2)", "child"), ("Other", "manual")]
)
async def test_undo_puts_a_link_back_as_it_was_once_later_decisions_are_undone(
    project, subject, how
):
    epic = closed_now("bd-1", "Shop", issue_type="epic") | {"labels": ["needs-review"]}
    urgent = bead("bd-3", priority=0, issue_type="bug")
    project.beads(epic, closed_now("bd-2", "Till", parent="bd-1"), urgent)
    project.commit("Begin")
    sha = project.commit(subject, {"a.py": "a = 1\n"})
    if how == "manual":
        project.json("item", "link", "bd-1", sha)
    async with walking(project) as walk:
        await walk.go_to("bd-1")
        await walk.press("X", "enter")
        await walk.shows("is no longer bd-1's work")
        await walk.go_to("bd-3")
        await walk.press("x", "u")
        await walk.settle()
        assert walk.agenda.choice("bd-3") is None
        await walk.press("u")
        await walk.shows("is bd-1's work again")
    assert links(project, "bd-1") == [(subject, how)]


async def test_the_walks_first_agenda_does_not_wait_for_inference(unnamed, monkeypatch):
    unnamed.beads(closed_now("bd-1", WEBHOOK), bead("bd-3", priority=0, issue_type="bug"))
    waiting = asyncio.Event()

    async def never_ends(*_):
        waiting.set()
        await asyncio.Event().wait()

    monkeypatch.setattr(inference, "catch_up", never_ends)
    async with unnamed.session() as session:
        board = await first_board(session)
        async with GembaApp(board).run_test(size=(120, 40)) as pilot:
            walk = Walker(pilot, board)
            await walk.until(waiting.is_set)
            await walk.until(lambda: "bd-3" in walk.text)


@pytest.mark.parametrize("status", ["closed", "open"])
def test_reopening_an_item_does_not_hand_its_commit_to_a_neighbour(project, status):
    project.commit("Start", {"a.py": "a = 1\n"}, age=2)
    project.commit(f"{WEBHOOK} (bd-1)", {"hooks/retry.py": "TRIES = 3\n"})
    own = closed_now("bd-1", WEBHOOK) | {"status": status}
    project.beads(own, closed_now("bd-2", f"Check by hand: {WEBHOOK}"))
    assert links(project, "bd-2") == []


def test_a_squash_and_its_branch_that_are_both_inferred_are_one_link(project):
    project.commit("Start", {"a.py": "a = 1\n"}, age=2)
    project.git("switch", "-q", "-c", "topic")
    for tries in (4, 3, 2):
        project.commit(WEBHOOK, {"hooks/retry.py": f"TRIES = {tries}\n"})
        project.git("commit", "-q", "--amend", "--no-edit", f"--date={tries}.minutes.ago")
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--squash", "topic")
    project.commit(f"{WEBHOOK} (#4)")
    project.beads(closed_now("bd-1", WEBHOOK))
    assert links(project, "bd-1") == [(f"{WEBHOOK} (#4)", "inferred")]


def test_inference_follows_new_commits_and_closings(unnamed):
    assert links(unnamed, "bd-2") == []
    unnamed.commit("Translate the footer of the invoice", {"invoice/footer.py": "x = 1\n"})
    assert links(unnamed, "bd-2") == [("Translate the footer of the invoice", "inferred")]
    unnamed.beads(closed_now("bd-1", WEBHOOK), bead("bd-2", "Translate the invoice footer", age=0))
    assert links(unnamed, "bd-2") == []


def test_an_inferred_link_gives_way_to_named_work_unless_a_decision_rests_on_it(unnamed, tmp_path):
    undecided = unnamed.clone(tmp_path / "undecided")
    undecided.beads(closed_now("bd-1", WEBHOOK))
    unnamed.json("review", "bd-1", "--persona", "qa", "--note", "Read it")
    for project in (unnamed, undecided):
        project.commit("The real work (bd-1)", {"real.py": "x = 1\n"})
    assert [link for _, link in links(undecided, "bd-1")] == ["named"]
    assert [link for _, link in links(unnamed, "bd-1")] == ["inferred", "named"]


def test_a_hold_that_rests_on_an_inferred_link_says_so_and_unlinking_clears_it(project):
    key = "AKIA" + "Q7ZP3XK2M9WD4RT6"
    sha = project.commit(WEBHOOK, {"hooks/retry.py": f"KEY = '{key}'\n"})
    project.beads(closed_now("bd-1", WEBHOOK, labels=["auth"]))
    (held,) = project.json("gate", "check", "bd-1", "--start", code=3)["violations"]
    assert f"{sha[:7]} is only likely" in held["reason"]
    project.json("item", "unlink", "bd-1", sha)
    project.json("gate", "check", "bd-1", "--start")


def test_links_reach_another_clone_through_the_record(tracked, tmp_path):
    sha = tracked.commit("Unnamed", {"b.py": "b = 1\n"})
    tracked.json("item", "link", "bd-a1", sha)
    tracked.json("share")
    tracked.commit("Share")
    clone = tracked.clone(tmp_path / "clone")
    clone.confirmed("share", "--take")
    assert links(clone, "bd-a1") == [("Unnamed", "manual")]


def test_showing_an_item_infers_only_around_its_closing_and_leaves_the_rest_for_later(project):
    old = "Translate the invoice footer"
    project.commit(old, {"invoice/footer.py": "x = 1\n"})
    project.git("commit", "-q", "--amend", "--no-edit", f"--date={days_ago(60)}")
    project.commit(WEBHOOK, {"hooks/retry.py": "RETRIES = 3\n"})
    long_ago = bead("bd-2", old, age=61, status="closed", closed_at=days_ago(60))
    project.beads(closed_now("bd-1", WEBHOOK), long_ago)
    assert links(project, "bd-1") == [(WEBHOOK, "inferred")]
    assert asyncio.run(inferred_items(project)) == ["bd-1"]
    assert links(project, "bd-2") == [(old, "inferred")]
    project.beads(closed_now("bd-1", WEBHOOK), closed_now("bd-2", old))
    assert links(project, "bd-2") == []


async def inferred_items(project):
    async with project.session() as session:
        return await (await session.index()).db.column("SELECT item FROM inferred")
