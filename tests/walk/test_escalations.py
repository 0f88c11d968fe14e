"""Questions, options, proposals, repeats, and escalations that close themselves."""

import asyncio

import pytest

from gembawalk.core.agents import serving
from gembawalk.core.agents.access import Access, Role
from gembawalk.core.backlog import inbox
from gembawalk.core.changes import transitions
from gembawalk.core.walk import briefs, walks
from gembawalk.domain.base.errors import GembaError, LimitError, UsageError
from gembawalk.domain.walk.outcome import Answer
from gembawalk.domain.work.actions import Action, Kind
from tests.support.project import bead
from tests.support.screen import walking


@pytest.fixture
async def agent(project):
    async with project.session() as session:
        yield Access(session, Role.AGENT)


@pytest.mark.parametrize(
    ("typed", "answer", "option"),
    [
        ("2", "Postgres", 2),
        (" 1. ", "SQLite", 1),
        ("3", "3", None),
        ("2 but later", "2 but later", None),
    ],
)
async def test_the_number_of_an_option_means_that_option(project, agent, typed, answer, option):
    asked = await serving.ask(agent, "Which store?", None, options=["SQLite", "Postgres"])
    shown = (await inbox.get(agent.session, asked["id"])).with_options
    assert shown == "Which store?\n1. SQLite\n2. Postgres"
    project.json("answer", asked["id"], typed)
    got = await serving.answer_to(agent, asked["id"], 0)
    assert got["answer"] == answer
    assert got["option"] == option
    assert got["answered_by"] == "lead"


async def test_repeats_collapse_while_open_and_keep_the_highest_urgency(project, agent):
    first = await serving.ask(agent, "May I drop it?", None, urgency="blocking")
    again = await asyncio.gather(*(serving.ask(agent, "may I  drop it?", None) for _ in range(3)))
    assert {each["id"] for each in again} == {first["id"]}
    assert [(e["count"], e["urgency"]) for e in project.json("escalations")] == [(4, "blocking")]
    assert len(project.events("escalation.raised")) == 1

    other = await serving.ask(agent, "May I drop it?", project.add("Old table"))
    project.json("answer", first["id"], "No")
    later = await serving.ask(agent, "May I drop it?", None)
    assert len({first["id"], other["id"], later["id"]}) == 3


async def test_agents_have_a_limit_that_spares_repeats_and_the_operator(project, agent):
    for number in range(inbox.MAX_OPEN_FROM_AGENTS):
        await serving.ask(agent, f"Question {number}", None)
    with pytest.raises(LimitError, match="50 escalations from agents"):
        await serving.ask(agent, "One more", None)
    assert (await serving.ask(agent, "Question 0", None))["count"] == 2
    project.json("escalate", "My own")
    project.json("answer", "esc-1", "Yes")
    assert (await serving.ask(agent, "One more", None))["state"] == "open"


async def test_a_question_closes_with_its_item_unless_that_was_closed_already(project, agent):
    project.beads(bead("x-1"), bead("x-2", status="closed"))
    moot = await serving.ask(agent, "How far should it go?", "x-1")
    kept = await serving.ask(agent, "Should it be reopened?", "x-2")
    project.beads(bead("x-1", status="closed", age=0), bead("x-2", status="closed"))
    got = await serving.answer_to(agent, moot["id"], 0)
    assert got["state"] == "resolved"
    assert got["answer"] == "x-1 was closed"
    assert got["answered_by"] == ""
    assert project.ids("escalations") == [kept["id"]]


async def test_a_proposal_changes_nothing_until_it_is_ratified_and_can_be_undone(project, agent):
    item = project.add("Slow export")
    actions = [("priority", "P0"), ("close", "Fixed")]
    asked = await serving.ask(agent, "It is done.", item, asker="security", actions=actions)
    assert asked["by"] == "agent:security"
    assert project.item(item)["priority"] == 2
    assert project.item(item)["status"] == "open"

    project.confirmed("walk", "decide", item, "ratify")
    assert project.item(item)["priority"] == 0
    assert project.item(item)["status"] == "closed"
    assert (await serving.answer_to(agent, asked["id"], 0))["answer"] == "Ratified."
    project.confirmed("walk", "undo")
    assert (await serving.answer_to(agent, asked["id"], 0))["state"] == "open"


async def test_deciding_otherwise_never_tells_the_asker_that_it_was_ratified(project, agent):
    item = project.add("Slow export")
    await serving.ask(agent, "It is urgent.", item, actions=[("priority", "0")])
    framing = (await briefs.brief(agent.session, await serving.item(agent, item))).framing
    lower, own = Action(Kind.PRIORITY, item, "1"), Action(Kind.ANSWER, "esc-1", "Later")
    for chosen, values in [
        ((), ["Rejected. Not now"]),
        ((lower, framing.actions[-1]), ["1", f"Modified: set {item} to P1. Not now"]),
        ((*framing.actions, own), ["0", "Later"]),
    ]:
        assert [action.value for action in framing.instead(chosen, "Not now")] == values


async def test_rejecting_a_proposal_tells_the_asker(project, agent):
    item = project.add("Slow export")
    asked = await serving.ask(agent, "It is urgent.", item, actions=[("priority", "0")])
    project.json("walk", "decide", item, "reject", "--note", "Not now")
    assert (await serving.answer_to(agent, asked["id"], 0))["answer"] == "Rejected. Not now"
    assert project.item(item)["priority"] == 2


def test_the_command_line_offers_options(project):
    project.json("escalate", "Which?", "--option", "A", "--option", "B")
    assert "Which? 1. A 2. B" in project.run("escalations").out


async def test_a_ratified_proposal_still_meets_the_gate(project, agent):
    item = project.add("Sign in", "--label", "auth")
    await serving.ask(agent, "Done.", item, actions=[("close", "")])
    assert project.json("walk", "decide", item, "ratify", code=3)["outcome"] == "held"
    assert project.item(item)["status"] == "open"


@pytest.mark.parametrize(
    ("action", "answer"),
    [(("phase", "design"), "the project is now in design"), (("follow-up", "Tidy"), "Ratified.")],
)
async def test_a_proposal_needs_no_item(project, agent, action, answer):
    asked = await serving.ask(agent, "It is time.", None, actions=[action])
    project.confirmed("walk", "decide", asked["id"], "ratify")
    assert (await serving.answer_to(agent, asked["id"], 0))["answer"] == answer
    assert action[1] in [
        project.json("phase")["phase"],
        *(i["title"] for i in project.json("items")),
    ]


@pytest.mark.parametrize(
    ("on_item", "actions", "cause"),
    [
        (True, [("priority", "9")], "not a priority"),
        (True, [("answer", "Yes")], "unknown action 'answer'"),
        (True, [("phase", "shipping"), ("close", "")], "only action"),
        (True, [("comment", "Hm")] * 9, "the limit is 8"),
        (False, [("close", "")], "needs an item"),
    ],
)
async def test_a_proposal_that_could_never_be_ratified_is_refused(
    project, agent, on_item, actions, cause
):
    with pytest.raises(UsageError, match=cause):
        await serving.ask(agent, "Why not", project.add("A") if on_item else None, actions=actions)
    assert project.json("escalations") == []


async def test_the_gatekeeper_itself_refuses_an_agent(project, agent):
    item = project.add("A")
    project.confirmed("mode", "set", "unsupervised")
    with pytest.raises(GembaError, match="nothing can be changed"):
        await transitions.close_item(agent.session, item, Answer())
    assert project.item(item)["status"] == "open"


async def test_an_item_stays_queued_until_each_of_its_questions_is_dealt_with(project, agent):
    item = project.add("Slow export")
    first = await serving.ask(agent, "Which queue?", item)
    second = await serving.ask(agent, "May I drop the table?", item)
    project.json("walk", "decide", item, "modify", "--action", "answer Redis")
    assert (await serving.answer_to(agent, first["id"], 0))["answer"] == "Redis"
    assert item not in (await walks.catch_up(agent.session)).settled

    project.json("walk", "decide", item, "reject", "--note", "Ask the owner")
    got = await serving.answer_to(agent, second["id"], 0)
    assert got["state"] == "resolved"
    assert got["answer"] == "Declined to answer. Ask the owner"
    assert item in (await walks.catch_up(agent.session)).settled

    await serving.ask(agent, "And the index?", item)
    assert item not in (await walks.catch_up(agent.session)).settled
    project.confirmed("walk", "decide", item, "defer")
    assert item in (await walks.catch_up(agent.session)).settled


@pytest.mark.parametrize(("options", "meant"), [(["SQLite", "Redis"], "SQLite"), (["2", "4"], "2")])
async def test_an_answer_by_number_is_previewed_as_its_option(project, agent, options, meant):
    asked = await serving.ask(agent, "Which?", None, options=options)
    async with walking(project) as walk:
        await walk.press("r", "1")
        await walk.shows(f'Answer with option 1: "{meant}"')
        await walk.press("enter")
        assert "Enter confirm" in walk.text
        assert "f follow" not in walk.text
        await walk.press("tab")
        assert "f follow" in walk.text
        await walk.press("enter")
    assert (await serving.answer_to(agent, asked["id"], 0))["answer"] == meant
