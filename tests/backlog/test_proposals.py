"""What the rules propose, and how the agenda's places follow from that."""

from itertools import permutations

import pytest
from msgspec.structs import replace

from gembawalk.core.sync.sync import sync
from gembawalk.core.walk import triage, walks
from gembawalk.domain.walk.agenda import Claim, Entry, Rank, Reason, choose_entries
from gembawalk.domain.walk.landed import WorkCommit, does_it
from gembawalk.domain.work.duplicates import original_of
from gembawalk.domain.work.items import Item, Work
from gembawalk.store import walks as stored_walks
from tests.support.project import bead, days_ago


async def proposed(project):
    async with project.session() as session:
        await sync(session)
        works = await (await session.index()).listed(closed_too=False)
        nominated = (await triage.latest(session, 0)).reasons
        found = await triage.proposals(session, works)
    assert nominated.keys() == found.keys()  # or the agenda would not know of a proposal
    return {name: "; ".join(a.describe(name) for a in p.actions) for name, p in found.items()}


def said(text, age=5):
    return [{"author": "dev", "text": text, "created_at": days_ago(age)}]


async def test_what_the_tickets_alone_propose(project):
    project.beads(
        bead("t-fresh", priority=0, age=1),
        bead("t-old", priority=0, age=330),
        bead("t-grave", "Stop the token leak", priority=1, age=330),
        bead("t-needs", priority=1, description="This depends on t-fresh."),
        bead("t-kids", description="The later steps are blocked on t-fresh."),
        bead("t-junk", "Test issue 2"),
        bead("t-real", "Test", description="Cover the parser's error paths, which have no test."),
        bead("t-a", "Cache the price list", age=9),
        bead("t-b", "[UPDATED] Cache the price-list", age=3),
        bead("t-left", status="in_progress", assignee="dev"),
        bead("t-said", comments=said("Done. It went out with the last release.")),
        bead("t-half", comments=said("Done in part; the docs are not done.")),
        bead("t-slow", priority=3),
        bead("t-waits", priority=1, blocked_by=["t-slow"]),
        bead("t-parked", status="deferred", priority=0, age=400),
        bead("t-dusty", priority=4, age=200),
        bead("t-quick", "Remove the unused enum", priority=4, age=200),
        bead("t-login", "Lock the login after ten tries"),
        bead("t-whole", issue_type="feature"),
        *(bead(f"t-whole.{n}", status="closed", parent="t-whole") for n in (1, 2)),
    )
    found = await proposed(project)
    assert found.pop("t-junk").startswith('close it: "Not real work')
    assert found.pop("t-dusty").startswith("defer it until")
    assert found == {
        "t-old": "set it to P2",
        "t-needs": "link it as blocked by t-fresh",
        "t-a": "close it as a duplicate of t-b",
        "t-left": "set it to open; unassign it",
        "t-said": 'close it: "Done. It went out with the last release."',
        "t-slow": "set it to P1",
        "t-login": "label it auth",
        "t-whole": 'close it: "Every child is closed"',
    }


async def test_only_work_that_has_plainly_landed_is_proposed_for_closing(project):
    title = "Retry failed {} uploads"
    project.beads(
        bead("t-1", title.format("image")),
        bead("t-2", title.format("video"), status="in_progress", notes="Not done: no back-off."),
        bead("t-3", title.format("sound")),
        bead("t-4", title.format("text"), comments=said("This still fails for me", age=2)),
        bead("t-5", title.format("map")),
        bead("t-6", title.format("font")),
        bead("t-7", title.format("icon")),
    )
    project.commit("Add the backlog", age=30)
    subjects = [
        "Retry failed image uploads (t-1)",
        "Retry failed video uploads (t-2)",
        "WIP: retry failed sound uploads (t-3)",
        "Retry failed text uploads (t-4)",
        "Rename a helper (t-5)",
        "Loop until it is sent\n\nCloses t-6",
    ]
    shas = [project.commit(s, {f"{n}.py": "x = 1\n"}, age=10) for n, s in enumerate(subjects)]
    project.git("switch", "-q", "-c", "later")
    project.commit("Retry failed icon uploads (t-7)", {"7.py": "x = 1\n"}, age=10)
    assert await proposed(project) == {
        "t-1": f'close it: "Landed in {shas[0][:7]}"',
        "t-2": "set it to open",
        "t-6": f'close it: "Landed in {shas[5][:7]}"',
    }
    assert {"id": "t-1", "reason": "Its work has landed"}.items() <= project.json("agenda")[
        1
    ].items()


async def test_a_commit_that_says_it_closes_an_item_is_believed(project):
    messages = {
        "test: restore a lost assertion (closes {})": True,
        "docs: how to start\n\nFixes gw-90, {}": True,
        "Initial version, resolves {}": True,
        "WIP: closes {}": False,
        "test: restore a lost assertion\n\nRefs {}": False,
        "Sort the basket\n\nPart of {}": False,
    }
    items = [project.add(f"Sort basket {n}") for n in range(len(messages))]
    project.confirmed("item", "start", items[0])
    for item, message in zip(items, messages, strict=True):
        project.commit(message.format(item), {f"{item}.py": "x = 1\n"})
    project.commit(f"Tidy up after it ({items[2]})", {"b.py": "x = 1\n"}, age=-0.001)
    found = await proposed(project)
    assert [item in found for item in items] == [*messages.values()]


@pytest.mark.parametrize(
    ("body", "finishes"),
    [
        ("", True),
        ("Closes t-2.", False),
        ("Fixes: t-1.1", False),
        ("Full removal remains\nt-1's cutover task.", False),
        ("The back-off is left for t-1.", False),
        ("T-1 stays open for the back-off.", False),
        ("See t-1, which is still to do.", False),
        ("The back-off is left for t-12.", True),
        ("No caller remains. The fix t-1 asked for is in.", True),
        ("Fixes a time-out, and closes #12 upstream.", True),
    ],
)
def test_a_commit_that_closes_another_item_or_leaves_this_one_does_not_finish_it(body, finishes):
    commit = WorkCommit("a1", f"Retry failed uploads (t-1)\n\n{body}", 0, True, names_it=True)
    assert does_it(Item("t-1", "Retry failed uploads", "beads"), commit) is finishes


def test_a_parent_that_a_commit_closes_too_early_says_why_it_stays(project):
    project.beads(bead("t-1", issue_type="epic"), bead("t-1.1", parent="t-1"))
    project.commit("Wrap up (closes t-1)", {"a.py": "x = 1\n"})
    assert "says that it closes this, but its children come first" in project.item("t-1")["framing"]


async def test_words_alone_close_nothing_that_is_blocked_and_two_of_them_stop_a_lowering(project):
    project.beads(
        bead("t-1", "Retry failed image uploads", blocked_by=["t-3"]),
        bead("t-2", "Show the economics panel columns", priority=1, age=60),
        bead("t-3"),
    )
    project.commit("Add the backlog", age=30)
    project.commit("Retry image uploads that failed", {"a.py": "x = 1\n"}, age=10)
    project.commit("Query the economics panel", {"b.py": "x = 1\n"}, age=10)
    assert await proposed(project) == {}


async def test_work_that_may_have_landed_unnamed_is_not_lowered_or_put_back(project):
    project.beads(
        bead("t-1", "Retry failed image uploads", priority=1, age=60),
        bead(
            "t-2", "Cache rendered invoice totals for large customer accounts", priority=1, age=60
        ),
        bead(
            "t-3", "Compress nightly database backups before every transfer", status="in_progress"
        ),
        bead("t-4", "Android: feed screen with unread counts"),
        bead("t-5", "iOS: feed screen with unread counts", status="closed"),
        bead("t-6", "Rotate stale signing certificates"),
    )
    project.commit("Add the backlog", age=30)
    subjects = [
        "Retry image uploads that failed",
        "Cache rendered invoice totals",
        "Compress nightly database backups",
        "iOS: feed screen with unread counts",
        "docs: plan to rotate stale signing certificates",
    ]
    shas = [project.commit(s, {f"{n}.py": "x = 1\n"}, age=10) for n, s in enumerate(subjects)]
    assert await proposed(project) == {"t-1": f'close it: "Landed in {shas[0][:7]}"'}


async def test_closing_a_duplicate_loses_no_blocker(project):
    project.beads(
        bead("t-first"),
        bead("t-a", "Cache the price list", age=9),
        bead("t-b", "Cache the price list", age=3, blocked_by=["t-first"]),
        bead("t-c", "Print the packing slip", blocked_by=["t-first"]),
        bead("t-d", "[UPDATED] Print the packing slip"),
    )
    found = await proposed(project)
    assert found.keys() == {"t-a", "t-c"}
    assert found["t-c"] == "link t-d as blocked by t-first; close it as a duplicate of t-d"


def test_of_any_duplicates_exactly_one_stays():
    works = [Work(Item(name, "The same title", "beads")) for name in "abc"]
    for order in permutations(works):
        originals = [original_of(work, order) for work in works]
        assert [each and each.id for each in originals] == [None, "a", "a"]


@pytest.mark.parametrize(("proposals", "others"), [(30, 0), (18, 7)])
def test_an_item_with_nothing_to_decide_takes_no_place_from_one_that_has(proposals, others):
    waiting = [Claim(f"u{n}", Reason.URGENT, Rank(priority=1)) for n in range(40)]
    names = [f"p{n}" for n in range(proposals)]
    chosen = choose_entries([*waiting, *(Claim(n, Reason.PROPOSAL) for n in names)], 25, names)
    assert sum(name[0] == "p" for name in chosen) == min(25, proposals)
    assert sum(name[0] == "u" for name in chosen) == others


def with_a_history(project, *beads):
    old = (bead(f"old-{n}", status="closed", closed_at=days_ago(30)) for n in range(25))
    project.beads(*old, *beads)


def test_work_that_merely_waits_has_no_entry_and_the_briefing_names_what_is_new(project):
    with_a_history(
        project,
        bead("t-bug", priority=0, issue_type="bug", age=9),
        bead("t-junk", "Test issue"),
        bead("t-new", "A *new* idea", priority=1, age=1),
        bead("t-urgent", priority=1, age=9),
        bead("t-plain"),
        bead("t-idea", priority=3, age=1),
    )
    entries = project.json("walk", "start")["agenda"]
    assert [entry["id"] for entry in entries] == ["t-bug", "t-junk"]
    briefing = project.json("briefing")
    assert [each["id"] for each in briefing["new"]] == ["t-new", "t-idea"]
    assert briefing["urgent"] == 3
    assert r"P1 t-new A \*new\* idea" in project.run("briefing", "--markdown").out
    assert len(project.ids("agenda", "--all")) == 6


@pytest.mark.parametrize(("blockers", "shown"), [([], True), (["t-first"], False)])
def test_an_epic_whose_children_are_closed_has_an_entry_only_if_it_can_close(
    project, blockers, shown
):
    with_a_history(
        project,
        bead("t-epic", issue_type="epic", blocked_by=blockers),
        bead("t-epic.1", status="closed", closed_at=days_ago(30), parent="t-epic"),
        bead("t-first"),
    )
    assert ("t-epic" in project.ids("agenda")) is shown


async def test_an_earlier_walks_entry_for_the_rest_of_the_backlog_leaves_it(project):
    with_a_history(project, bead("t-junk", "Test issue"), bead("t-plain"))
    async with project.session() as session:
        await sync(session)
        walk = await walks.begin(session)
        old = Entry("backlog:rest", "The rest of the backlog", Reason.REST, "1 new")
        await stored_walks.save(
            session.db, replace(walk, entries=(*walk.entries, old), cursor=old.id)
        )
        assert [entry.id for entry in (await walks.start(session)).entries] == ["t-junk"]


def test_the_agenda_refills_until_it_has_reached_every_item(project):
    project.beads(*(bead(f"t-{n}") for n in range(28)))
    seen = [entry["id"] for entry in project.json("walk", "start")["agenda"]]
    assert seen == []
    for expected in (10, 10, 8, 0):
        added = project.ids("walk", "refill")
        assert len(added) == expected
        seen += added
    assert len(set(seen)) == 28


def test_a_saved_query_is_a_section_and_a_wrong_one_a_warning(project):
    project.settings('[queries]\nBugs = "type:bug"\nwrong = "colour:red"\n')
    project.beads(*(bead(f"t-{n}") for n in range(30)), bead("t-b", issue_type="bug", priority=4))
    result = project.run("agenda", "--json")
    saved = [(e["id"], e["saved"]) for e in result.json if e["section"] == "saved"]
    assert saved == [("t-b", "bugs")]
    assert "the saved query 'wrong' is left out: in 'colour:red'" in result.err


def test_stale_branches_are_one_entry_with_the_command_for_the_merged(project):
    project.commit("Start", {"a.py": "a = 1\n"}, age=60)
    project.git("branch", "done;x")
    project.git("branch", "release/1.0")
    for name in ("one", "two"):
        project.git("switch", "-q", "-c", name, "main")
        project.commit("Try it", {f"{name}.py": "b = 1\n"}, age=40)
    project.git("switch", "-q", "main")
    project.commit("Go on", {"a.py": "a = 2\n"}, age=30)
    assert project.ids("agenda") == ["git:branches"]
    shown = project.item("git:branches")
    assert shown["title"].startswith("3 stale branches: 1 merged and 2 unmerged (branch:")
    assert "    git branch -d -- 'done;x'\n" in shown["description"]
    assert shown["proposal"] == []
    project.json("walk", "decide", "git:branches", "ratify")
    assert project.ids("agenda") == []


def test_a_branch_in_another_worktree_is_not_offered_for_deletion(project, tmp_path):
    project.commit("Start", {"a.py": "a = 1\n"}, age=60)
    project.git("branch", "done")
    project.git("worktree", "add", "-q", "-b", "in-use", str(tmp_path / "other"))
    project.commit("Go on", {"a.py": "a = 2\n"}, age=30)
    assert "    git branch -d -- done" in project.item("git:branches")["description"].split("\n")


def test_a_hand_off_with_no_model_decides_nothing(project):
    item = project.add("Sign the export")
    result = project.run("walk", "decide", item, "handoff", "--to", "qa")
    assert "stays undecided" in result.out
    assert "cannot answer" not in result.err
    assert project.item(item)["decisions"] == []
