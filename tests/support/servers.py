"""The installed command as an HTTP server and as an MCP server, and clients for both."""

import contextlib
import http.client
import json
import os
from dataclasses import dataclass
from pathlib import Path

from tests.support.project import COMMAND


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    json: object


class Http:
    def __init__(self, url, token):
        self.address, self.token = url.removeprefix("http://"), token

    def open(self, method, path, body=None, headers=None):
        """`body` is sent as JSON, unless it is bytes, or an iterator of chunks."""
        connection = http.client.HTTPConnection(self.address, timeout=90)
        usual = {"Content-Type": "application/json", "Connection": "close"}
        usual |= {"Authorization": f"Bearer {self.token}"} if self.token else {}
        data = json.dumps(body) if isinstance(body, dict) else body
        path = path if path.startswith("/") else f"/api/v1/{path}"
        with contextlib.suppress(ConnectionError):  # it may refuse before all of it is sent
            connection.request(method, path, data, usual | (headers or {}))
        return connection.getresponse()

    def send(self, method, path, body=None, headers=None):
        with self.open(method, path, body, headers) as response:
            return Reply(response.status, response.headers, json.load(response))

    def __call__(self, method, path, body=None, *, status=200, nonce=None):
        reply = self.send(method, path, body, nonce and {"X-GEMBA-Confirm": nonce})
        assert reply.status == status, reply.json
        return reply.json

    def follow(self, query="", headers=None):
        """The events from here on. It is subscribed by the time this returns."""
        response = self.open("GET", f"events{query}", headers=headers)
        assert response.status == 200, response.read()
        assert response.headers["Content-Type"].startswith("text/event-stream")
        return _events(response)


def _events(response):
    with response:
        fields = {}
        for line in response:
            name, _, value = line.decode().rstrip("\n").partition(": ")
            fields[name] = value
            if name == "data":
                event = json.loads(value)
                assert fields["id"] == str(event["id"])
                assert fields["event"] == event["type"]
                yield event


class Server:
    def __init__(self, project, *options):
        self.process = project.spawn(*options, "serve", "--port", "0", "--json")
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        self.said = json.loads(line)
        self.url = self.said["url"]
        self.files = {role: Path(file) for role, file in self.said["token_files"].items()}
        tokens = {role: file.read_text().strip() for role, file in self.files.items()}
        self.operator = Http(self.url, tokens.get("operator") or os.environ["GEMBAWALK_TOKEN"])
        self.agent = Http(self.url, tokens["agent"])

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.process.terminate()
        try:
            out, self.errors = self.process.communicate(timeout=30)
        finally:
            self.process.kill()
        print(self.errors)
        assert failure or (self.process.returncode, out) == (0, "")
        assert failure or "Traceback" not in self.errors


@contextlib.asynccontextmanager
async def mcp_client(project, **options):
    from mcp import Client, StdioServerParameters

    command = StdioServerParameters(
        command=COMMAND, args=["mcp"], cwd=project.root, env=dict(os.environ)
    )
    async with Client(command, **options) as client:
        yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content
