"""A stand-in for GitHub that the real `gh` talks to over a unix socket.

Every query is executed against GitHub's published GraphQL schema, and every REST body is checked
against its OpenAPI description. Whatever does not fit fails the test when the stand-in closes.
"""

import json
import re
import shutil
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingUnixStreamServer

import pytest

from gembawalk.domain.base.dates import iso
from gembawalk.trackers.github.api import Api
from gembawalk.trackers.programs import Result
from tests.support import github_schemas as schemas
from tests.support.github_repository import HOST, NAME, OWNER, VIEWER, Repository, Review, Thread

REMOTE = f"https://{HOST}/{OWNER}/{NAME}.git"
TOKEN = "stand-in"
_PREFIX = f"/repos/{OWNER}/{NAME}/"
_FIRST_ID = 5_000_000_000  # ids are not numbers, and do not fit in 32 bits


@dataclass
class Request:
    method: str
    path: str  # `graphql`, or what follows the repository, such as `issues/1/labels`
    body: object
    accept: str

    @property
    def mutation(self):
        return self.method != "GET" and self.path != "graphql"

    @property
    def query(self):
        return self.body["query"] if self.path == "graphql" else ""


@dataclass
class Reply:
    status: int = 200
    body: object = b""  # bytes as they are, anything else as JSON
    headers: dict = field(default_factory=dict)

    @property
    def content(self):
        return self.body if isinstance(self.body, bytes) else json.dumps(self.body).encode()


HANG, DROP = Reply(-1), Reply(-2)
"""No answer until the stand-in closes, and a connection closed with no answer."""


def refusal(status, message, **headers):
    body = {"message": message, "documentation_url": "https://docs.github.com/rest"}
    return Reply(status, body, {name.replace("_", "-"): value for name, value in headers.items()})


def rate_limit(seconds=600):
    reset = int(time.time() + seconds)
    return refusal(403, "API rate limit exceeded", x_ratelimit_remaining=0, x_ratelimit_reset=reset)


def secondary_rate_limit(**headers):
    return refusal(403, "You have exceeded a secondary rate limit.", **headers)


def graphql_error(message, type="INTERNAL", data=None):
    return Reply(200, {"data": data, "errors": [{"type": type, "message": message}]})


@dataclass
class _Failure:
    reply: Reply
    when: object
    skip: int
    times: float
    carried_out: bool


class GitHubServer(Repository):
    """`before_mutation` and `after_mutation` are called with the request, before it is answered.

    They run on the server's thread. If one returns a Reply, that is the answer, and from
    `before_mutation` it also means that the mutation is not carried out.
    """

    def __init__(self):
        super().__init__()
        self.requests, self.problems, self.failures = [], [], []
        self.before_mutation = self.after_mutation = lambda request: None
        self.closing = threading.Event()
        self._lock = threading.Lock()

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="gh"))  # a socket's path must be short
        socket = self._folder / "socket"
        (self._folder / "config.yml").write_text(f'version: "1"\nhttp_unix_socket: {socket}\n')
        self._server = ThreadingUnixStreamServer(str(socket), _Handler)
        self._server.daemon_threads, self._server.github = True, self
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        shutil.rmtree(self._folder)
        if self.problems:
            raise self.problems[0]

    @property
    def env(self):
        """What points `gh` here, and nowhere else."""
        return {
            "GH_CONFIG_DIR": str(self._folder),
            "GH_HOST": HOST,
            "GH_TOKEN": TOKEN,
            "GH_TELEMETRY": "false",
            "GH_NO_UPDATE_NOTIFIER": "1",
        }

    @property
    def mutations(self):
        return [request for request in self.requests if request.mutation]

    def fail(self, reply, *, when=lambda request: True, skip=0, times=1, carried_out=False):
        """Give `reply` to the requests that `when` picks, after letting `skip` of them through."""
        self.failures.append(_Failure(reply, when, skip, times, carried_out))

    def answer(self, request, authorization):
        with self._lock:
            self.requests.append(request)
            failure = self._failure_for(request)
        if authorization != f"token {TOKEN}":
            return refusal(401, "Bad credentials")
        if failure and not failure.carried_out:
            return failure.reply
        if request.mutation and isinstance(instead := self.before_mutation(request), Reply):
            return instead
        with self._lock:
            reply = self._serve(request)
        if request.mutation and isinstance(instead := self.after_mutation(request), Reply):
            return instead
        return failure.reply if failure else reply

    def spare_gh(self, monkeypatch, *, only_queries=False):
        """Answer this process without starting `gh`, which is most of what a test costs."""
        real = Api._gh

        async def gh(api, words, body, limit):
            if only_queries and words[0] != "graphql":
                return await real(api, words, body, limit)
            return self._as_gh_prints(words, body)

        monkeypatch.setattr(Api, "_gh", gh)

    def _as_gh_prints(self, words, body):
        path, _, method, accept, *_ = words
        request = Request(
            method.removeprefix("--method="),
            f"/{path}".removeprefix(_PREFIX).removeprefix("/"),
            json.loads(json.dumps(body)),
            accept.removeprefix("--header=Accept: "),
        )
        if (reply := self.answer(request, f"token {TOKEN}")) is DROP:
            return Result(1, b"", b"EOF")
        headers = "".join(f"{name}: {value}\r\n" for name, value in reply.headers.items())
        head = f"HTTP/1.1 {reply.status}\r\n{headers}\r\n".encode()
        failed = reply.status >= 300 or (isinstance(reply.body, dict) and "errors" in reply.body)
        return Result(int(failed), head + reply.content, b"")

    def _failure_for(self, request):
        for failure in self.failures:
            if failure.times and failure.when(request):
                if not failure.skip:
                    failure.times -= 1
                    return failure
                failure.skip -= 1
        return None

    def _serve(self, request):
        if request.path == "graphql":
            return Reply(
                200, schemas.execute(request.query, request.body["variables"], self.graph())
            )
        for method, template, handle in (
            ("POST", "issues", self._file),
            ("GET", "issues/{issue_number}", lambda issue: (200, _shown(issue))),
            ("PATCH", "issues/{issue_number}", self._edit),
            ("POST", "issues/{issue_number}/comments", self._comment),
            ("POST", "issues/{issue_number}/labels", self._add_labels),
            ("DELETE", "issues/{issue_number}/labels/{name}", self._remove_label),
            ("POST", "issues/{issue_number}/dependencies/blocked_by", self._block),
            ("DELETE", "issues/{issue_number}/dependencies/blocked_by/{issue_id}", self._unblock),
            ("POST", "issues/{issue_number}/sub_issues", self._adopt),
            ("DELETE", "issues/{issue_number}/sub_issue", self._disown),
            ("GET", "pulls/{pull_number}", lambda pull: _diff(pull, request.accept)),
            ("GET", "commits/{ref}", lambda sha: self._commit(sha, request.accept)),
            ("POST", "pulls/{pull_number}/reviews", self._review),
            ("PATCH", "pulls/{pull_number}", self._edit),
            ("GET", "assignees/{assignee}", self._assignable),
        ):
            operation = schemas.Operation(method, template, request.path)
            if method == request.method and operation.matches:
                operation.check_request(request.body)
                arguments = operation.arguments
                if "_number}" in template:
                    arguments[0] = issue = self.items.get(int(arguments[0]))
                    if not issue or (template.startswith("pulls") and not issue.pull):
                        return refusal(404, "Not Found")
                status, value = handle(*arguments, **request.body or {})
                if isinstance(value, bytes):
                    return Reply(status, value, {"Content-Type": request.accept})
                return Reply(status, operation.reply(status, value))
        raise AssertionError(f"the stand-in does not serve {request}")

    def _file(self, title, body="", labels=(), parent_issue_id=None):
        parent = parent_issue_id and self.items.get(parent_issue_id - _FIRST_ID)
        if parent_issue_id and not parent:
            return 404, {"message": "Not Found"}
        if len(title) > 256:
            return _invalid("title is too long (maximum is 256 characters)")
        return 201, _shown(self.issue(title, age=0, body=body, labels=labels, parent=parent))

    def _edit(self, issue, state=None, state_reason=None, assignees=None, title=None):
        if title:
            issue.touch(title=title)
        if state and issue.state == "MERGED":
            return _invalid("state cannot be changed. The pull request has been merged.")
        if assignees is not None:
            wanted = {name.lower() for name in assignees}
            issue.touch(assignees=[name for name in self.assignable if name.lower() in wanted])
        if state == "closed" and issue.state == "OPEN":
            reason = (state_reason or "completed").upper()
            issue.touch(state="CLOSED", reason=reason, closed=time.time())
        elif state == "open" and issue.state != "OPEN":
            issue.touch(state="OPEN", reason="REOPENED", closed=None)
        return 200, _shown(issue)

    def _block(self, issue, issue_id):
        issue.blocked_by.append(blocker := self.items[issue_id - _FIRST_ID])
        return 201, _shown(blocker)

    def _unblock(self, issue, issue_id):
        issue.blocked_by.remove(blocker := self.items[int(issue_id) - _FIRST_ID])
        return 200, _shown(blocker)

    def _adopt(self, issue, sub_issue_id, replace_parent=False):
        child = self.items[sub_issue_id - _FIRST_ID]
        if child.parent and not replace_parent:
            return _invalid("Sub issue may only have one parent")
        child.parent = issue
        return 201, _shown(issue)

    def _disown(self, issue, sub_issue_id):
        child = self.items[sub_issue_id - _FIRST_ID]
        if child.parent is not issue:
            return 404, {"message": "Not Found"}
        child.parent = None
        return 200, _shown(issue)

    def _comment(self, issue, body):
        issue.touch(comments=[*issue.comments, (VIEWER, body, time.time())])
        return 201, {"id": len(issue.comments), "body": body, "user": {"login": VIEWER}}

    def _add_labels(self, issue, labels):
        if any(len(name) > 50 for name in labels):
            return _invalid("name is too long (maximum is 50 characters)")
        issue.touch(labels=list(dict.fromkeys([*issue.labels, *map(self.label, labels)])))
        return 200, [{"name": name} for name in issue.labels]

    def _remove_label(self, issue, name):
        kept = [label for label in issue.labels if label.lower() != name.lower()]
        if kept == issue.labels:
            return 404, {"message": "Label does not exist"}
        issue.touch(labels=kept)
        return 200, [{"name": name} for name in kept]

    def _review(self, pull, event, body="", commit_id=None, comments=()):
        commit = commit_id or pull.head
        verdict = {"APPROVE": "approve", "REQUEST_CHANGES": "request changes on"}.get(event)
        if verdict and pull.author == VIEWER:
            return _unprocessable(f"Can not {verdict} your own pull request")
        if event != "APPROVE" and not body:
            return _unprocessable("Review body is required")
        if commit not in (pull.head, *(each.sha for each in pull.commits)):
            return _unprocessable("The commitOID is not part of the pull request")
        if not all(_in_a_hunk(pull.diff or "", **comment) for comment in comments):
            return _unprocessable("Line could not be resolved")
        state = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}.get(event)
        pull.all_reviews.append(Review(state or "COMMENTED", body, VIEWER, commit=commit))
        pull.threads += [
            Thread(c["path"], c["line"], [c["body"]], c.get("start_line"), c["side"])
            for c in comments
        ]
        pull.touch(reviews=[state] if state else pull.reviews)
        return 200, {"id": len(pull.all_reviews), "body": body}

    def _commit(self, sha, accept):
        assert accept == "application/vnd.github.diff"
        commit = next(c for pull in self.items.values() for c in pull.commits if c.sha == sha)
        if commit.diff is None:
            return 422, {"message": "Sorry, this diff is taking too long to generate."}
        return 200, commit.diff.encode()

    def _assignable(self, login):
        known = login.lower() in {name.lower() for name in self.assignable}
        return (204, None) if known else (404, {"message": "Not Found"})


def _invalid(message):
    return 422, {"message": "Validation Failed", "errors": [{"code": "custom", "message": message}]}


def _unprocessable(message):
    return 422, {"message": "Unprocessable Entity", "errors": [message]}


def _in_a_hunk(diff, path, body, line, side, start_line=None, start_side=None):
    assert start_line is None or (start_line < line and start_side == side)
    section = diff.partition(f"+++ b/{path}\n")[2].partition("diff --git")[0]
    numbers = r"@@ -(\d+),(\d+) " if side == "LEFT" else r" \+(\d+),(\d+) @@"
    hunks = [(int(first), int(length)) for first, length in re.findall(numbers, section)]
    return any(first <= (start_line or line) and line < first + length for first, length in hunks)


def _diff(pull, accept):
    text = {"diff": pull.diff, "patch": pull.mails}[accept.removeprefix("application/vnd.github.")]
    if text is None:
        return 406, {"message": "Sorry, the diff exceeded the maximum number of lines (20000)"}
    return 200, text.encode(errors="surrogateescape")


def _shown(issue):
    return {
        "id": _FIRST_ID + issue.number,
        "number": issue.number,
        "title": issue.title,
        "body": issue.body,
        "state": "open" if issue.state == "OPEN" else "closed",
        "html_url": issue.url,
        "labels": [{"name": name} for name in issue.labels],
        "assignees": [{"login": login} for login in issue.assignees],
        "created_at": iso(issue.created),
        "updated_at": iso(issue.updated),
    } | ({"pull_request": {"html_url": issue.url}} if issue.pull else {})


class _Handler(BaseHTTPRequestHandler):
    def _body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def _handle(self):
        github = self.server.github
        try:
            body = json.loads(self._body() or "null")
        except (ValueError, OSError):
            return  # the client was killed as it sent
        path = self.path.removeprefix(_PREFIX).removeprefix("/")
        request = Request(self.command, path, body, self.headers["Accept"])
        try:
            assert self.headers["Host"] == f"api.{HOST}"
            reply = github.answer(request, self.headers["Authorization"])
        except Exception as error:
            github.problems.append(error)
            reply = refusal(500, f"the stand-in failed: {error}")
        if reply is HANG:
            github.closing.wait()
        elif reply is not DROP:
            with suppress(OSError):  # the client was killed as it waited
                self._reply(reply)

    def _reply(self, reply):
        body = reply.content
        usual = {"Content-Type": "application/json; charset=utf-8", "Content-Length": len(body)}
        self.send_response(reply.status)
        for name, value in (usual | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_DELETE = _handle

    def log_message(self, *_):
        pass


@contextmanager
def serving(monkeypatch, project):
    """A stand-in that is `project`'s origin, for this process and its children. For a fixture."""
    if not shutil.which("gh"):
        pytest.skip("gh is not installed")
    if not schemas.installed():
        pytest.skip(f"GitHub's schemas are not in {schemas.FOLDER}")
    with GitHubServer() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        project.git("remote", "add", "origin", REMOTE)
        yield server
