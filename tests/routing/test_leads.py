"""Detecting and switching the lead persona, on the command line and for the walk."""

import pytest

from gembawalk.core.routing import lead_persona, lead_status
from gembawalk.core.sync import sync
from gembawalk.core.walk import walks
from gembawalk.domain.routing.router import Task
from tests.support.agent import BUG, PLAIN, SLOW
from tests.support.messages import Reply
from tests.support.project import bead

SECRET = "ghp_" + "a1B2" * 9


def detected(project, *words):
    return project.json("persona", "detect", *words)["persona"]


def test_detect_answers_for_a_text_and_for_each_line(project):
    found = project.json("persona", "detect", BUG)
    assert set(found) == {"persona", "confidence", "ranking", "why"}
    assert found["persona"] == found["ranking"][0] == "debugger"
    file = project.write("titles", f"{SLOW}\r\n\n{PLAIN}\u2028too\n".encode() + b"\xff\n")
    listed = project.json("persona", "detect", "--lines", str(file))
    assert [each["persona"] for each in listed] == ["optimizer", None, None, None]
    assert project.run("persona", "detect").code == 2
    assert "absent" in project.run("persona", "detect", "--lines", "absent").err
    for odd in ("", "x" * 100_000, "장바구니 화면을 추가합니다", "\udcff"):
        assert detected(project, odd) is None


def test_facts_count_and_the_repository_only_when_asked(project):
    assert detected(project, "The cart", "--type", "bug") == "debugger"
    assert detected(project, "The cart", "--label", "performance") == "optimizer"
    assert detected(project, "", "--error", "KeyError: 3") == "debugger"
    clean = project.json("persona", "detect", "")
    project.commit("Start", {"docs/guide.md": "a"})
    project.git("switch", "-qc", "docs/guide")
    assert project.json("persona", "detect", "") == clean
    found = project.json("persona", "detect", "", "--repo")
    assert found["persona"] == "documentarian"
    assert "docs/guide.md" in found["why"]


def test_a_switch_holds_until_auto_is_on_and_corrects_the_task_just_asked_about(project):
    assert detected(project, PLAIN) is None
    assert PLAIN in project.run("persona", "switch", "reviewer").out
    assert detected(project, BUG) == "debugger"
    status = project.json("persona", "status")
    assert status["persona"] == "code-reviewer"
    assert status["auto"] is False
    assert project.json("persona", "prompt")["persona"] == "code-reviewer"

    assert project.json("persona", "auto", "on")["auto"]
    assert detected(project, PLAIN) == "code-reviewer"
    status = project.json("persona", "auto", "off")
    assert status["persona"] == "code-reviewer"
    assert status["auto"] is False
    assert [each["data"].get("on") for each in status["history"]] == [None, True, False]

    project.json("persona", "switch", "none", "--task", BUG)
    assert detected(project, BUG) is None


def test_bad_switches_change_nothing(project):
    assert "did you mean 'debugger'" in project.run("persona", "switch", "debuger").err
    assert project.run("persona", "auto", "maybe").code == 2
    assert project.run("persona", "switch", "qa", "--item", "absent").code == 1
    assert project.run("--read-only", "persona", "switch", "qa").code == 1
    assert project.json("persona", "status")["history"] == []


def test_a_chosen_persona_that_leaves_the_roster_gives_way_to_detection(project):
    file = project.persona("steward", 'id = "steward"\nname = "S"\nrole = "Steward"')
    project.json("persona", "switch", "steward", "--task", BUG)
    file.unlink()
    assert detected(project, BUG) == "debugger"
    assert project.json("persona", "status")["persona"] == "debugger"


def test_what_is_kept_of_a_task_is_short_and_holds_no_secret(project):
    text = f"Deploy with {SECRET} " + "again " * 200
    detected(project, text)
    assert len(project.json("persona", "switch", "qa")["task"]) <= 160
    assert SECRET.encode() not in (project.root / ".git/gembawalk/state.db").read_bytes()


def test_every_built_in_persona_has_a_whole_overlay_and_a_team_can_write_one(project):
    for name in project.ids("persona", "list"):
        text = project.run("persona", "prompt", name).out
        assert all(part in text for part in ("Behaviours:", "Focus:", "Style:", "tools:")), name
    project.persona("qa", 'id = "qa"\n[context]\nbehaviors = ["Run it on a phone"]')
    assert "- Run it on a phone" in project.run("persona", "prompt", "qa").out


def test_check_names_a_faulty_routing_file(project):
    project.write(".gemba/personas/routing/qa.toml", "exampels = []")
    assert "did you mean 'examples'" in project.run("persona", "check").out


async def test_the_walk_follows_each_item_and_sees_a_correction_from_another_process(project):
    project.beads(bead("a-1", BUG), bead("a-2", SLOW))
    async with project.session() as session:
        await sync.sync(session)
        bug, slow = [await lead_status.case_of(session, name) for name in ("a-1", "a-2")]

        async def leads():
            found = [await lead_persona.lead_for(session, case) for case in (bug, slow)]
            return [(lead.persona, lead.manual) for lead in found]

        assert await leads() == [("debugger", False), ("optimizer", False)]
        await lead_persona.switch(session, "qa", bug)
        assert await leads() == [("qa", True), ("qa", True)]
        await lead_status.set_auto(session, True)
        assert await leads() == [("qa", False), ("optimizer", False)]
        project.json("persona", "switch", "architect", "--item", "a-2")
        project.json("persona", "auto", "on")
        assert await leads() == [("qa", False), ("architect", False)]
    events = project.events("persona.")
    assert len(events) == 4
    assert not any("item" in event["data"] for event in events)


async def test_on_a_walk_the_task_in_hand_is_the_item_in_view(project):
    project.beads(bead("a-1", BUG, priority=0))
    async with project.session() as session:
        await sync.sync(session)
        await walks.begin(session)
        await walks.arrange(session, [], "a-1")
        assert project.json("persona", "status")["persona"] == "debugger"
        assert BUG in project.run("persona", "switch", "qa").out
        await walks.pause(session)
        assert "Remembered" not in project.run("persona", "switch", "architect").out


@pytest.fixture
async def close_call(project):
    """Two personas with the same keyword."""
    for name in ("east", "west"):
        about = f'id = "{name}"\nname = "{name}"\nrole = "{name}"'
        project.persona(name, f'{about}\n[routing]\nkeywords = ["zebra"]')
    async with project.session() as session:
        found = await lead_persona.detect(session, Task("zebra"))
    assert found.between == ("east", "west")
    return "zebra"


async def test_only_a_close_call_with_models_on_goes_to_a_model(project, model, close_call):
    model.answer = lambda request: Reply({"persona": "west"})
    assert detected(project, close_call) == "east"
    project.json("models", "on")
    assert detected(project, BUG) == "debugger"
    project.json("persona", "detect", "--lines", str(project.write("titles", close_call)))
    assert not model.requests
    found = project.json("persona", "detect", close_call)
    assert found["persona"] == found["ranking"][0] == "west"
    assert "haiku" in found["why"]


@pytest.mark.parametrize("reply", [Reply({"persona": "qa"}), Reply(status=401)])
async def test_a_bad_reply_leaves_the_offline_answer(project, model, close_call, reply):
    model.answer = lambda request: reply
    project.json("models", "on")
    found = project.json("persona", "detect", close_call)
    assert found["persona"] == "east"
    assert "no model settled it" in found["why"]


def test_a_correction_can_be_seen_and_forgotten(project):
    task = "Recalibrate the soil probes"
    project.json("persona", "switch", "qa", "--task", task)
    project.json("persona", "switch", "security", "--task", "Water the beds")
    assert project.json("persona", "detect", task)["persona"] == "qa"
    forgotten = project.json("persona", "corrections", "--forget", "SOIL")
    assert forgotten == [{"task": task, "persona": "qa"}]
    assert project.json("persona", "detect", task)["persona"] != "qa"
    assert [each["persona"] for each in project.json("persona", "corrections")] == ["security"]
    assert "no correction" in project.run("persona", "corrections", "--forget", "soil").err
