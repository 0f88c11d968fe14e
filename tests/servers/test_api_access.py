"""Tokens, the agents' allow-list, and the limits on what gets in."""

import re
import stat

import pytest

from gembawalk.api.guard import MAX_AGENT_REQUESTS, MAX_BODY_BYTES
from gembawalk.domain.work.phases import Mode
from tests.support.servers import Http, Server

AGENTS_MAY_POST = {"gates:check", "personas:detect", "escalations", "proposals"}


def routes(server):
    for path, methods in server.operator("GET", "/openapi.json")["paths"].items():
        for method in methods:
            yield method.upper(), re.sub(r"{\w+}", "1", path.removeprefix("/api/v1/"))


def test_every_route_needs_a_token(project):
    with Server(project) as server:
        every = [*routes(server), ("GET", "/openapi.json")]
        assert ("GET", "events") in every
        for token in (None, server.operator.token[:-1], server.agent.token + "é"):
            for method, path in every:
                reply = Http(server.url, token).send(method, path)
                assert reply.status == 401
                assert reply.headers["WWW-Authenticate"] == "Bearer"


def test_the_agents_token_has_a_rate_limit_and_the_operator_s_has_none(project):
    with Server(project) as server:
        sent = [server.agent.send("GET", "absent") for _ in range(MAX_AGENT_REQUESTS + 1)]
        assert [reply.status for reply in sent] == [404] * MAX_AGENT_REQUESTS + [429]
        assert 0 < int(sent[-1].headers["Retry-After"]) <= 60
        assert server.operator.send("GET", "project/phase").status == 200


def test_an_agent_has_the_same_few_rights_in_every_mode(project):
    with Server(project) as server:
        for mode in Mode:
            project.confirmed("mode", "set", mode)
            for method, path in routes(server):
                with server.agent.open(method, path) as response:
                    allowed = method == "GET" or path in AGENTS_MAY_POST
                    assert (response.status != 403) == allowed, (mode, method, path)


def test_a_read_only_server_changes_nothing(project):
    with Server(project, "--read-only") as server:
        assert server.operator("GET", "project/phase")["phase"] == "building"
        for access, path in ((server.agent, "escalations"), (server.operator, "walks")):
            assert "--read-only" in access("POST", path, {"text": "a"}, status=403)["error"]


def test_tokens_are_private_lasting_and_printed_only_on_request(project, isolated):
    with Server(project) as server:
        Http(server.url, "wrong")("GET", "phases", status=401)
    for role, file in server.files.items():
        token = getattr(server, role).token
        assert file.is_relative_to(isolated)
        assert [stat.S_IMODE(p.stat().st_mode) for p in (file, file.parent)] == [0o600, 0o700]
        assert token not in str((server.said, server.errors, project.events()))
        assert project.run("serve", "--print-token", role).out == f"{token}\n"

    server.files["agent"].chmod(0o644)
    assert "others have access" in project.run("serve").err
    server.files["agent"].unlink()
    assert project.json("serve", "--print-token", "agent")["token"] != server.agent.token


def test_the_operators_token_can_come_from_the_environment(project, monkeypatch):
    generated = project.json("serve", "--print-token", "operator")["token"]
    monkeypatch.setenv("GEMBAWALK_TOKEN", "chosen-by-the-operator")
    with Server(project) as server:
        assert server.operator("POST", "walks")["id"] == 1
        Http(server.url, generated)("GET", "phases", status=401)
    for token, cause in ((server.agent.token, "one of its own"), ("two words", "no spaces")):
        monkeypatch.setenv("GEMBAWALK_TOKEN", token)
        assert cause in project.run("serve").err


def test_it_listens_on_loopback_and_says_why_it_cannot(project):
    with Server(project) as server:
        host, port = server.operator.address.split(":")
        assert host == "127.0.0.1"
        assert "already in use" in project.run("serve", "--port", port).err
        # The port is taken, so even a broken guard would open nothing.
        refused = project.run("serve", "--host", "0.0.0.0", "--port", port)
        assert refused.code == 2
        assert "--beyond-loopback" in refused.err


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_has_a_limit(project, chunked):
    def padded(size):
        body = b'{"text": "a"}'.ljust(size)
        return iter([body[: size // 2], body[size // 2 :]]) if chunked else body

    with Server(project) as server:
        refused = server.agent("POST", "escalations", padded(MAX_BODY_BYTES + 1), status=413)
        assert "256 KiB" in refused["error"]
        assert server.agent("POST", "escalations", padded(MAX_BODY_BYTES))["count"] == 1
