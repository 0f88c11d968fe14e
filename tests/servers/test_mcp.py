"""The MCP server, through the SDK's own client."""

import asyncio

import pytest

from tests.support.project import COMMAND
from tests.support.servers import Server, call, mcp_client
from tests.support.terminal import Terminal


async def test_an_agent_asks_the_operator_answers_in_the_walk_and_the_agent_reads_it(project):
    project.add("Slow export", "--priority", "1")
    async with mcp_client(project) as client:
        with Terminal([COMMAND], project.root, size=(80, 24)) as terminal:
            terminal.wait_for("Proposed")
            terminal.send("y", then="Copied")  # until a key is pressed, the cursor follows the top
            asked = await call(
                client,
                "escalate",
                text="Which queue?",
                options=["Redis", "SQS"],
                urgency="blocking",
            )
            assert (await call(client, "get_answer", id=asked["id"]))["state"] == "open"
            waiting = asyncio.create_task(
                call(client, "get_answer", id=asked["id"], wait_seconds=50)
            )

            def answer():
                terminal.wait_for("? 1 ·")
                terminal.wait_for("Which queue?")
                assert "A P1 task" in terminal.text  # the item in view is still in view
                terminal.send("e", then="Escalations")
                terminal.send("\r", then="Answer")
                terminal.wait_for("2. SQS")
                terminal.send("2\r")
                terminal.wait_for("? 1 ·", gone=True)

            await asyncio.to_thread(answer)
            got = await waiting
    assert got["answer"] == "SQS"
    assert got["option"] == 2
    assert got["answered_by"] == "lead"


async def test_one_key_in_the_walk_ratifies_an_agents_proposal(project):
    item = project.add("Slow export")
    project.confirmed("mode", "set", "supervised")
    async with mcp_client(project) as client:
        actions = [{"kind": "priority", "value": "0"}]
        asked = await call(client, "propose", text="It times out.", item=item, actions=actions)
        with Terminal([COMMAND], project.root) as terminal:
            terminal.wait_for("Set it to P0")
            terminal.send("r", then="1 decided")
            got = await call(client, "get_answer", id=asked["id"], wait_seconds=50)
            terminal.send("q")
            assert terminal.exit_code() == 0
    assert got["answer"] == "Ratified."
    assert project.item(item)["priority"] == 0


async def test_a_gate_that_holds_in_the_walk_holds_through_http_and_mcp(shop):
    def held(outcome):
        assert outcome["outcome"] == "held"
        return {(each["id"], each["reason"]) for each in outcome["violations"]}

    async with mcp_client(shop) as client:
        before = shop.events()
        by_mcp = held(await call(client, "check_gate", to="shipping"))
        assert shop.events() == before
    with Terminal([COMMAND], shop.root) as terminal:
        terminal.wait_for("Proposed")
        terminal.send("pjj\r", then="leave it held")
    in_the_walk = {e["data"]["id"] for e in shop.events("purview.violation_raised")}
    assert {name for name, _ in by_mcp} <= in_the_walk

    with Server(shop) as server:
        patched = server.operator("PATCH", "project/phase", {"phase": "shipping"}, status=409)
        checked = server.agent("POST", "gates:check", {"to": "shipping"})
    assert by_mcp == held(patched) == held(checked)
    assert by_mcp == held(shop.json("phase", "set", "shipping", code=3))
    assert shop.json("phase")["phase"] == "building"


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}])
async def test_its_tools_are_an_agents_and_say_why_they_refuse(project, options):
    item = project.add("Sign in", "--label", "auth")
    async with mcp_client(project, **options) as client:
        tools = (await client.list_tools()).tools
        assert {t.name for t in tools if not t.annotations.read_only_hint} == {
            "escalate",
            "propose",
        }
        assert await call(client, "get_phase") == project.json("phase")
        assert (await call(client, "get_purviews"))["purviews"] == project.json("purviews")
        found = await call(client, "detect_persona", text="Fix the crash on empty input")
        assert found["persona"] == "debugger"

        assert (await call(client, "check_gate", item=item))["outcome"] == "held"
        project.json("review", item, "--persona", "security", "--note", "Read it")
        assert (await call(client, "check_gate", item=item))["outcome"] == "done"

        for tool, arguments, cause in [
            ("check_gate", {}, "give either"),
            ("get_perspectives", {"item": "nope"}, "there is no item 'nope'"),
            ("get_answer", {"id": "esc-9"}, "there is no escalation"),
            ("escalate", {"text": " "}, "cannot be blank"),
        ]:
            result = await client.call_tool(tool, arguments)
            assert result.is_error
            assert cause in result.content[0].text


async def test_perspectives_follow_the_working_diff_as_it_is_edited(project):
    project.commit("Begin", {"app.py": "x = 1\n"})
    async with mcp_client(project) as client:
        assert (await call(client, "get_perspectives"))["item"] is None
        project.write("app.py", "x = 2\n")
        clean = await call(client, "get_perspectives")
        key = "AKIA" + "Q3ZP7W2MRT5XK8LB"
        project.write("app.py", f'x = 2\nkey = "{key}"\n')
        leaking = await call(client, "get_perspectives")
    assert clean["item"] == leaking["item"] == "git:uncommitted"
    assert "secret_in_diff" not in [note["signal"] for note in clean["notes"]]
    assert "secret_in_diff" in [note["signal"] for note in leaking["notes"]]
    assert key not in str(leaking)


async def test_an_agents_notes_come_out_of_the_agents_budget(shop, model):
    shop.json("models", "on")
    async with mcp_client(shop) as client:
        offered = await call(client, "get_perspectives", item="gw-4")
    assert any(note["origin"] != "rules" for note in offered["notes"])
    async with shop.session() as session:
        assert await session.db.column("SELECT DISTINCT purse FROM calls") == ["agents"]
