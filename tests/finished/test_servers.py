"""Finished work over HTTP and MCP: the operator decides, and an agent reads its feedback."""

from tests.support.servers import Server, call, mcp_client

REMARK = {"path": "cart.py", "line": 2, "text": "Round this"}


def test_only_the_operator_accepts_or_sends_back(project, done):
    with Server(project) as server:
        assert server.agent("GET", "finished") == project.json("finished")
        assert server.agent("GET", "briefing")["waiting"]["routine"] == 1
        server.agent("POST", "finished:accept", {"routine": True}, status=403)
        server.agent("POST", f"items/{done}/send-back", {"note": "No"}, status=403)
        assert server.operator("POST", "finished:accept", {"items": [done]})["accepted"] == [done]

        path, body = f"items/{done}/send-back", {"comments": [REMARK]}
        nonce = server.operator("POST", path, body, status=428)["nonce"]
        assert server.operator("POST", path, body, nonce=nonce)["outcome"] == "done"
        (feedback,) = server.agent("GET", "feedback")
    assert feedback["comments"][0].items() >= REMARK.items()


async def test_an_agent_reads_its_feedback_and_has_no_tool_that_accepts(project, done):
    project.confirmed("item", "send-back", done, "--note", "Cents", "--on", "cart.py:2=Round this")
    async with mcp_client(project) as client:
        (feedback,) = (await call(client, "get_feedback", item=done))["feedback"]
        tools = [tool.name for tool in (await client.list_tools()).tools]
    assert feedback["note"] == "Cents"
    assert feedback["comments"][0]["quote"] == "    price = sum(items)"
    assert not [name for name in tools if "accept" in name]
