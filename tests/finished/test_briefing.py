"""The briefing, and the summary that ends a walk."""

from tests.support.project import days_ago


def test_it_counts_what_was_closed_filed_and_committed(project, week):
    week.file("w-e", "Checkout", issue_type="epic")
    week.finish("w-1", parent="w-e", ago=2)
    week.finish("w-2", parent="w-e")
    week.finish("w-old", ago=10)
    week.file("w-new", age=1)
    week.file("w-quiet", status="in_progress")
    project.commit("Export")
    made = project.json("briefing")
    assert [made[name] for name in ("closed", "filed", "commits")] == [2, 1, 2]
    assert made["by_epic"][0] == {
        "name": "w-e", "title": "Checkout", "closed": 2, "filed": 0, "commits": 2,
    }  # fmt: skip
    assert [(each["name"], each["commits"]) for each in made["by_author"]] == [("tester", 2)]
    assert len(made["days"]) == 14
    assert sum(day["closed"] for day in made["days"]) == 3
    assert [each["id"] for each in made["stuck"]] == ["w-quiet"]


def test_after_a_walk_it_counts_from_that_walk_and_still_says_what_waits(project, week):
    week.finish("w-1")
    project.json("walk", "start")
    project.json("walk", "end")
    week.close("w-2", closed_at=days_ago(-0.001))
    made = project.json("briefing")
    assert made["closed"] == 1
    assert sum(made["waiting"].values()) == 2


def test_what_is_closed_in_the_second_in_which_a_walk_began_is_counted_next_time(project, week):
    began = project.json("walk", "start")["started_at"]
    project.json("walk", "end")
    week.close("w-1", closed_at=began[:19] + "Z")
    assert project.json("briefing")["closed"] == 1


def test_titles_stay_text_in_markdown(project, week):
    week.file("w-1", "[click](http://example.com) <b>", status="in_progress")
    assert r"\[click\]" in project.run("briefing", "--markdown").out


def test_the_summary_says_what_was_decided_by_section(project):
    names = {title: project.add(title) for title in ("Good", "Bad", "Unread", "Stale")}
    for title in ("Good", "Bad", "Unread"):
        project.commit(f"Do it ({names[title]})", {f"{title}.py": "x = 1\n"})
        project.confirmed("item", "close", names[title])
    project.json("item", "accept", names["Good"])
    project.confirmed("item", "send-back", names["Bad"], "--on", "Bad.py:1=Name it")
    project.confirmed("walk", "decide", names["Stale"], "modify", "--action", "close Not needed")
    text = (project.root / project.json("walk", "end")["summary_path"]).read_text()
    sections = dict(part.split("\n", 1) for part in text.split("\n## ")[1:])
    assert "1 sent back, 1 closed, 1 accepted, 1 finished and still waiting" in text
    assert "Good" in sections["Accepted"]
    assert "Bad.py:1: Name it" in sections["Sent back"]
    assert "Not needed" in sections["Closed"]
    assert names["Unread"] in sections["Still waiting"]
