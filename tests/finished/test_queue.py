"""What waits to be accepted, in which group, and when it comes back."""

import pytest

from gembawalk.domain.finished.grouping import VERY_LARGE, asks_for_a_person


def lines(number):
    return "".join(f"value_{n} = {n}\n" for n in range(number))


def test_each_kind_of_work_is_in_its_group(project, week):
    week.finish("w-plain")
    week.finish("w-auth", labels=["auth"])
    week.finish("w-person", labels=["needs-human-review"])
    week.finish("w-marks", {"m.py": "<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> topic\n"})
    week.finish("w-large", {"big.py": lines(VERY_LARGE + 1)})
    week.finish("w-lock", {"uv.lock": lines(VERY_LARGE + 1)})
    week.close("w-empty", ago=3)
    week.close("w-twin", ago=3, close_reason="Duplicate of w-plain")
    week.file("w-open")
    project.commit("Export")
    loose = project.commit("Mend a typo", {"notes.txt": "typo\n"})
    assert week.groups() == {
        "w-marks": "look",
        "w-person": "look",
        "w-auth": "look",
        "w-large": "look",
        "w-empty": "no_work",
        "w-plain": "routine",
        "w-lock": "routine",
        "w-twin": "routine",
        f"commit:{loose[:7]}": "routine",
    }
    assert list(week.groups())[:4] == ["w-marks", "w-person", "w-auth", "w-large"]
    assert week.reasons("w-large") == ["very_large"]


def test_a_parents_size_follows_the_work_of_its_children(project, week):
    week.close("w-epic", issue_type="epic")
    week.close("w-part", parent="w-epic")
    first = project.commit("Count it (w-part)", {"count.py": "a = 1\n"})

    def added():
        return next(each["added"] for each in project.json("finished") if each["id"] == "w-epic")

    assert added() == 1
    project.commit("Count more (w-part)", {"more.py": "b = 1\nc = 2\n"})
    assert added() == 3
    project.json("item", "unlink", "w-epic", first)
    assert added() == 2


def test_a_parent_with_a_childs_work_on_the_main_line_is_not_called_unmerged(project, week):
    week.close("w-epic", issue_type="epic")
    week.finish("w-part", parent="w-epic")
    project.git("switch", "-q", "-c", "topic")
    project.commit("Count it (w-epic)", {"count.py": "a = 1\n"})
    project.git("switch", "-q", "main")
    assert [each["unmerged"] for each in project.json("finished")] == [False, False]


def test_closed_work_says_that_it_is_only_on_a_branch_until_it_lands(project, week):
    week.finish("w-landed")
    week.close("w-apart")
    project.commit("Export")
    project.commit("Ignore logs (w-apart)", {".gitignore": "*.log\n"})
    project.git("switch", "-q", "-c", "topic")
    project.commit("Count it (w-apart)", {"count.py": "a = 1\n"})
    project.git("switch", "-q", "main")

    def unmerged():
        return [each["id"] for each in project.json("finished") if each["unmerged"]]

    assert unmerged() == ["w-apart"]
    assert "unmerged" in project.run("finished").out
    assert "None of it is on the main line." in project.run("item", "show", "w-apart").out
    project.git("merge", "-q", "--ff-only", "topic")
    assert unmerged() == []


@pytest.mark.parametrize(
    ("label", "asks"),
    [
        ("human", True),
        ("Needs-Review", True),
        ("gate:requires_human_review", True),
        ("needs sign-off", True),
        ("humanize", False),
        ("review-tool", False),
        ("needs-design", False),
    ],
)
def test_labels_that_ask_for_a_person(label, asks):
    assert asks_for_a_person(label) is asks


def test_nothing_is_capped_or_dropped_by_walks(project, week):
    for number in range(72):
        week.close(f"w-{number}", labels=["human"] * (number % 2))
    for _ in range(2):
        project.json("walk", "start")
        project.json("walk", "end")
    assert len(week.groups()) == 72
    assert len(project.json("agenda")) == 36 + 1


def test_the_first_run_looks_back_a_week_and_since_looks_further(week):
    week.finish("w-old", ago=9)
    week.finish("w-new", ago=6)
    assert list(week.groups()) == ["w-new"]
    assert list(week.groups("--since", "2w")) == ["w-old", "w-new"]
    assert list(week.groups()) == ["w-new"]


@pytest.mark.parametrize(("typed", "cause"), [("soon", "not a date"), ("2999-01-01", "future")])
def test_a_bad_since_is_refused(project, typed, cause):
    assert cause in project.run("finished", "--since", typed).err


def test_accepting_writes_nothing_and_is_no_review(project, week):
    week.finish("w-1", labels=["auth"])
    assert week.accept("W-1") == ["w-1"]
    assert week.groups() == {}
    assert project.json("actions") == []
    assert "No review is recorded" in project.run("gate", "check", "w-1", "--phase", "shipping").out
    assert week.accept("w-1") == []


def test_routine_work_is_accepted_together_and_undone_together(project, week):
    week.finish("w-1")
    week.finish("w-2")
    week.finish("w-3", labels=["human"])
    assert sorted(week.accept("--routine")) == ["w-1", "w-2"]
    assert list(week.groups()) == ["w-3"]
    project.json("walk", "undo")
    assert len(week.groups()) == 3


def test_none_is_accepted_if_one_is_not_finished(project, week):
    week.finish("w-1")
    week.file("w-2")
    assert "w-2 is open, not finished work" in project.run("item", "accept", "w-1", "w-2").err
    assert list(week.groups()) == ["w-1"]


def test_accepted_work_returns_with_a_new_commit_or_closing_and_not_with_an_edit(project, week):
    for name in ("w-commit", "w-closing", "w-edit"):
        week.finish(name, ago=2)
    week.accept("--routine")
    week.close("w-closing", ago=0)
    week.beads["w-edit"] |= {"title": "A better title", "labels": ["cart"]}
    week.file("w-other")
    project.commit("More (w-commit)", {"more.py": "more = 1\n"})
    assert sorted(week.groups()) == ["w-closing", "w-commit"]


def test_a_rebase_brings_no_accepted_work_back(project, week):
    week.finish("w-1")
    project.commit("Mend a typo", {"notes.txt": "typo\n"})
    assert len(week.accept("--routine")) == 2
    project.git("rebase", "-q", "--force-rebase", "--ignore-date", "--root")
    project.git("reflog", "expire", "--expire=now", "--all")
    assert [each["title"] for each in project.json("finished")] == ["Start"]


def test_a_deferred_item_that_is_then_finished_comes_back(project, week):
    week.file("w-1", priority=1)
    project.confirmed("walk", "decide", "w-1", "defer", "--until", "3w")
    week.finish("w-1", ago=-0.001, labels=["human"])
    assert "w-1" in project.ids("agenda")


def test_finished_work_that_is_put_off_still_waits(project, week):
    week.finish("w-1", labels=["human"])
    project.json("walk", "decide", "w-1", "defer", "--until", "3w")
    project.json("walk", "end")
    assert "w-1" not in project.ids("agenda")
    assert list(week.groups()) == ["w-1"]


def test_what_the_operator_closes_on_a_walk_does_not_wait_for_them(project):
    item = project.add("Tidy up")
    project.confirmed("walk", "decide", item, "modify", "--action", "close Done")
    assert project.json("finished") == []


@pytest.mark.parametrize("verb", [["ratify"], ["defer", "--until", "1w"]])
def test_a_commit_that_is_decided_on_by_itself_leaves_the_agenda_at_once(project, verb):
    name = "commit:" + project.commit("Mend a typo", {"notes.txt": "typo\n"})[:7]
    assert project.ids("agenda") == ["finished:routine"]
    project.json("walk", "decide", name, *verb)
    assert project.ids("agenda") == []


def test_a_commit_stops_waiting_alone_once_it_is_linked(project, week):
    week.close("w-1", ago=5)
    project.commit("Export", age=5)
    sha = project.commit("Mend a typo", {"notes.txt": "typo\n"})
    assert week.groups() == {"w-1": "no_work", f"commit:{sha[:7]}": "routine"}
    project.json("item", "link", "w-1", sha)
    assert week.groups() == {"w-1": "routine"}


def test_the_move_to_shipping_says_how_much_nobody_has_accepted(project, week):
    week.finish("w-1")
    week.finish("w-2", labels=["human"])
    said = project.run("phase", "set", "shipping").out
    assert "Nobody has accepted 2 finished items, of which 1 needs a look" in said
