"""A local server that speaks the Messages API, for the real SDK to talk to.

It also takes the paths that the SDK's clients for Bedrock, Vertex and Foundry use, and gives tokens.
"""

import base64
import json
import os
import re
import struct
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


@dataclass
class Reply:
    text: str | dict = ""
    stop_reason: str | None = "end_turn"
    status: int = 200
    tool_calls: list = field(default_factory=list)
    """Pairs of a tool's name and its input."""
    breaks_with: str = ""
    """Mid-stream: `error` sends an overload event, `end` just stops, `hang` goes quiet."""
    raw: bytes | None = None
    thinks: bool = False
    """The answer begins with thinking that is signed, and not shown."""


class Request(dict):
    path, headers = "", None

    @property
    def system(self):
        return "\n".join(block["text"] for block in self["system"])

    @property
    def role(self):
        return re.match(r"You are the (.+?) on ", self.system)[1]

    @property
    def prompt(self):
        content = self["messages"][0]["content"]
        return content if isinstance(content, str) else "".join(b.get("text", "") for b in content)

    @property
    def fields(self):
        schema = self.get("output_config", {}).get("format", {}).get("schema", {})
        return set(schema.get("properties", ()))

    @property
    def kind(self):
        if "objection" in self.fields:
            return "verdict"
        if "acceptable" in self.fields:
            return "consensus"
        if "note" in self.fields:
            return "framing" if "[proposal]" in self.prompt else "note"
        return "other"

    @property
    def quotable(self):
        """A line that really is in the material."""
        return re.search(r"<work>\n(?:\[.*\]\n)?(.+)", self.prompt)[1]


def agreeable(request):
    """A note from everyone, and no objection from anyone."""
    answers = {
        "verdict": {"objection": False, "reason": "", "quote": ""},
        "consensus": {"acceptable": True, "reason": "The risk is small."},
    }
    if request.kind in ("note", "framing"):
        return Reply({"note": f"Thoughts of the {request.role}.", "quote": request.quotable})
    return Reply(answers.get(request.kind, "An answer, in several words."))


class MessagesServer:
    def __init__(self, delay=0.0):
        self.requests, self.bodies = [], []
        self.answer, self.delay = agreeable, delay
        self.tokens = lambda body, text: (len(body) // 4, len(text) // 4 + 1)
        self.token_reply = 200, {"access_token": "fresh-token", "expires_in": 3600}
        self.most_at_once = self._in_flight = 0
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.daemon_threads, self._http.owner = True, self
        self._http.handle_error = lambda *_: None  # a client that hangs up is expected
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def of(self, kind):
        return [request for request in self.requests if request.kind == kind]

    def reply_to(self, body, path, headers):
        request = Request(json.loads(body))
        request.path, request.headers = path, headers
        if named := re.search(r"/models?/(.+)(?:/invoke|:(?:streamR|r)awPredict)", path):
            request["model"] = unquote(named[1])
        if path.endswith("-response-stream"):
            request["stream"] = True
        with self._lock:
            self.requests.append(request)
            self.bodies.append(body.decode())
            self._in_flight += 1
            self.most_at_once = max(self.most_at_once, self._in_flight)
        try:
            time.sleep(self.delay)
            return request, self.answer(request)
        finally:
            with self._lock:
                self._in_flight -= 1


def _error(status):
    kind = {401: "authentication_error", 404: "not_found_error", 429: "rate_limit_error"}
    error = {"type": kind.get(status, "overloaded_error"), "message": "No."}
    return {"type": "error", "error": error}


def _aws_event(payload):
    """Frame one event as Bedrock's binary stream does."""
    named = {b":message-type": b"event", b":event-type": b"chunk"}
    head = b"".join(
        bytes([len(name)]) + name + struct.pack(">BH", 7, len(value)) + value
        for name, value in named.items()
    )
    body = json.dumps({"bytes": base64.b64encode(payload.encode()).decode()}).encode()
    sizes = struct.pack(">II", 16 + len(head) + len(body), len(head))
    event = sizes + struct.pack(">I", zlib.crc32(sizes)) + head + body
    return event + struct.pack(">I", zlib.crc32(event))


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path.endswith("/token"):
            status, token = self.server.owner.token_reply
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(token).encode())
            return
        request, reply = self.server.owner.reply_to(body, self.path, self.headers)
        text = reply.text if isinstance(reply.text, str) else json.dumps(reply.text)
        content = [{"type": "thinking", "thinking": "", "signature": "signed"}] * reply.thinks
        content += [{"type": "text", "text": text}] if text else []
        content += [
            {"type": "tool_use", "id": f"call_{len(body)}_{n}", "name": name, "input": arguments}
            for n, (name, arguments) in enumerate(reply.tool_calls)
        ]
        message = {
            "id": f"msg_{os.urandom(8).hex()}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": content,
            "stop_reason": "tool_use" if reply.tool_calls else reply.stop_reason,
            "usage": dict(
                zip(
                    ("input_tokens", "output_tokens"),
                    self.server.owner.tokens(body, text),
                    strict=True,
                )
            ),
        }
        streamed = request.get("stream") and reply.status == 200 and reply.raw is None
        self.send_response(reply.status)
        self._as_aws = self.path.endswith("-response-stream")
        events = "application/vnd.amazon.eventstream" if self._as_aws else "text/event-stream"
        self.send_header("Content-Type", events if streamed else "application/json")
        self.send_header("Retry-After", "3600")
        self.end_headers()
        if streamed:
            self._stream(message, reply.breaks_with)
        elif reply.breaks_with == "hang":
            self.server.owner.closing.wait()
        else:
            whole = message if reply.status == 200 else _error(reply.status)
            self.wfile.write(json.dumps(whole).encode() if reply.raw is None else reply.raw)

    def _event(self, kind, **data):
        payload = json.dumps({**data, "type": kind})
        plain = f"event: {kind}\ndata: {payload}\n\n".encode()
        self.wfile.write(_aws_event(payload) if self._as_aws else plain)

    def _stream(self, message, breaks_with):
        self._event("message_start", message={**message, "content": [], "stop_reason": None})
        for index, block in enumerate(message["content"]):
            if block["type"] == "text":
                empty = {"text": ""}
                deltas = [
                    {"type": "text_delta", "text": w} for w in re.findall(r"\s*\S+", block["text"])
                ]
            elif block["type"] == "thinking":
                empty = {"signature": ""}
                deltas = [{"type": "signature_delta", "signature": block["signature"]}]
            else:
                empty = {"input": {}}
                deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
            self._event("content_block_start", index=index, content_block=block | empty)
            for delta in deltas:
                self._event("content_block_delta", index=index, delta=delta)
            if breaks_with == "error":
                self._event("error", **_error(529))
            elif breaks_with == "hang":
                self.server.owner.closing.wait()
            if breaks_with:
                return
            self._event("content_block_stop", index=index)
        usage = {"output_tokens": message["usage"]["output_tokens"]}
        self._event("message_delta", delta={"stop_reason": message["stop_reason"]}, usage=usage)
        self._event("message_stop")
