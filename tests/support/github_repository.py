"""The state of the stand-in for GitHub, and how GraphQL sees it."""

import base64
import hashlib
import json
import time
from dataclasses import dataclass, field

from graphql import GraphQLError

from gembawalk.domain.base.dates import DAY, instant, iso

HOST, OWNER, NAME, VIEWER = "github.localhost", "example", "shop", "lead"


@dataclass
class PullCommit:
    sha: str
    subject: str
    diff: str | None  # None is one too large for GitHub to show
    parents: int = 1


@dataclass
class Review:
    state: str  # APPROVED, CHANGES_REQUESTED, COMMENTED, DISMISSED or PENDING
    body: str = ""
    author: str = "reviewer"
    at: float = field(default_factory=time.time)
    commit: str = ""


@dataclass
class Thread:
    path: str
    line: int | None  # the last, as it was when the thread began; None for a whole file
    said: list
    start: int | None = None
    side: str = "RIGHT"
    hunk: str = ""
    moved: int | None = 0  # how far later commits have moved it; None if they outdated it
    state: str = "SUBMITTED"

    def node(self):
        def now(line):
            return None if None in (line, self.moved) else line + self.moved

        def remark(text):
            shared = {"author": _user("reviewer"), "createdAt": iso(DAY), "state": self.state}
            return {"body": text, "diffHunk": self.hunk, **shared}

        return {
            "__typename": "PullRequestReviewThread",
            "id": str(id(self)),
            "path": self.path,
            "diffSide": self.side,
            "startDiffSide": self.start and self.side,
            "line": now(self.line),
            "startLine": now(self.start),
            "originalLine": self.line,
            "originalStartLine": self.start,
            "comments": _connection(self.said, remark),
        }


@dataclass
class Issue:
    """An issue or a pull request. Setting a field leaves `updated` alone; `touch` moves it."""

    number: int
    title: str
    created: float
    updated: float
    body: str = ""
    state: str = "OPEN"  # or CLOSED, or MERGED
    reason: str | None = None  # COMPLETED, NOT_PLANNED, DUPLICATE or REOPENED
    closed: float | None = None
    labels: list = field(default_factory=list)
    assignees: list = field(default_factory=list)
    comments: list = field(default_factory=list)  # (login or None, text, instant)
    type: str | None = None
    parent: "Issue | None" = None
    blocked_by: list = field(default_factory=list)
    repository: str = NAME  # another name makes it a link's target in another repository
    pull: bool = False
    diff: str | None = ""  # None is one too large for GitHub to show
    commits: list = field(default_factory=list)  # with none given, it has one, which is `diff`
    mails: str | None = None  # its commits, as `git format-patch` prints them
    draft: bool = False
    queued: bool = False
    decision: str | None = None  # APPROVED, CHANGES_REQUESTED or REVIEW_REQUIRED
    reviews: list = field(default_factory=list)  # each reviewer's last verdict
    all_reviews: list = field(default_factory=list)
    threads: list = field(default_factory=list)
    author: str = "reporter"
    checks: str | None = None  # SUCCESS, FAILURE, ERROR, PENDING or EXPECTED
    closes: list = field(default_factory=list)

    @property
    def id(self):
        return f"gh-{self.number}"

    @property
    def head(self):
        if self.commits:
            return self.commits[-1].sha
        return hashlib.sha1(f"{self.number} {self.diff!r}".encode()).hexdigest()

    @property
    def url(self):
        return f"https://{HOST}/{OWNER}/{NAME}/{'pull' if self.pull else 'issues'}/{self.number}"

    @property
    def said(self):
        return [text for _, text, _ in self.comments]

    def touch(self, **changes):
        for name, value in {"updated": time.time(), **changes}.items():
            assert hasattr(self, name), name
            setattr(self, name, value)


def _not_found(message):
    return GraphQLError(f"Could not resolve to {message}.", extensions={"type": "NOT_FOUND"})


def _page(entries, show, first=None, after=None, key=None, backwards=False):
    """A connection. As on GitHub, a cursor is a place in the order, and not an offset."""
    if first is None:
        return {"totalCount": len(entries)}  # asking for its nodes too would fail the test
    assert 1 <= first <= 100, "GitHub wants `first`, from 1 to 100"
    keyed = [(key(each) if key else [n], each) for n, each in enumerate(entries)]
    keyed.sort(key=lambda pair: pair[0], reverse=backwards)
    if after:
        place = json.loads(base64.b64decode(after))
        keyed = [pair for pair in keyed if (pair[0] < place if backwards else pair[0] > place)]
    shown = keyed[:first]
    cursor = base64.b64encode(json.dumps(shown[-1][0]).encode()).decode() if shown else None
    return {
        "nodes": [show(each) for _, each in shown],
        "pageInfo": {"hasNextPage": len(keyed) > first, "endCursor": cursor},
    }


def _connection(entries, show):
    return lambda _, **paging: _page(entries, show, **paging)


def _user(login):
    return login and {"__typename": "User", "login": login}


def _review(review):
    return {
        "author": _user(review.author),
        "viewerDidAuthor": review.author == VIEWER,
        "state": review.state,
        "body": review.body,
        "submittedAt": iso(review.at),
    }


class Repository:
    def __init__(self):
        self.items = {}
        self.labels = []
        self.assignable = {VIEWER}
        self.most_commits = 250
        self.forbidden = set()  # the names of fields that the token may not read
        self._last = 0

    def __getitem__(self, name):
        """By number, or by an id such as `gh-1`."""
        return self.items[int(str(name).removeprefix("gh-"))]

    def issue(self, title=None, *, age=30, comments=(), **fields):
        """Seed an issue, last touched `age` days ago. `fields` are those of `Issue`."""
        self._last = number = self._last + 1
        at = time.time() - age * DAY
        self.items[number] = issue = Issue(number, title or f"Item {number}", at, at, **fields)
        issue.labels = [self.label(name) for name in issue.labels]
        issue.comments = [("reporter", text, at) for text in comments]
        self.assignable.update(issue.assignees)
        if issue.state != "OPEN":
            issue.closed, issue.reason = at, issue.reason or "COMPLETED"
        return issue

    def pull(self, title=None, **fields):
        return self.issue(title, pull=True, **fields)

    def pull_from(self, project, branch, title=None, **fields):
        """Seed a pull request with what git itself says of `branch`, as against `main`."""

        def printed(*arguments):
            return project.git(*arguments) + "\n"

        commits = []
        for line in project.git("log", "--reverse", "--format=%H %P", f"main..{branch}").split(
            "\n"
        ):
            sha, *parents = line.split()
            subject = project.git("log", "-1", "--format=%s", sha)
            commits.append(PullCommit(sha, subject, printed("diff", parents[0], sha), len(parents)))
        mails = printed("format-patch", "--stdout", "--no-signature", f"main..{branch}")
        diff = printed("diff", f"main...{branch}")
        return self.pull(title, diff=diff, commits=commits, mails=mails, **fields)

    def delete(self, issue):
        del self.items[issue.number]

    def label(self, name):
        """The repository's label of that name, whatever its case. It is made if there is none."""
        if not (same := [known for known in self.labels if known.lower() == name.lower()]):
            self.labels.append(name)
        return same[0] if same else name

    def graph(self):
        def repository(_, owner, name, followRenames):
            if (owner, name) != (OWNER, NAME):
                raise _not_found(f"a Repository with the name '{owner}/{name}'")
            fields = {
                "id": NAME,
                "labels": lambda _, orderBy, **paging: _page(
                    self.labels, lambda name: {"name": name}, **paging
                ),
                "issues": lambda _, **arguments: self._list(False, **arguments),
                "pullRequests": lambda _, **arguments: self._list(True, **arguments),
                "issueOrPullRequest": self._one,
                "pullRequest": self._one,
            }
            return self._allowed(fields)

        def node(_, id):
            threads = [each.node() for pull in self.items.values() for each in pull.threads]
            return next(thread for thread in threads if thread["id"] == id)

        return {"repository": repository, "node": node}

    def _allowed(self, fields, number=None):
        """`forbidden` may also hold a number and a name, for one item's field."""

        def refuse(*_, **__):
            raise GraphQLError("Resource not accessible by token", extensions={"type": "FORBIDDEN"})

        return fields | {name: refuse for name in fields if self.forbidden & {name, (number, name)}}

    def _one(self, _, number):
        if number not in self.items:
            raise _not_found(f"an issue or pull request with the number of {number}")
        return self._node(self.items[number])

    def _list(self, pull, states=None, orderBy=None, filterBy=None, **paging):
        since = instant((filterBy or {}).get("since"))
        found = [
            each
            for each in list(self.items.values())
            if each.pull == pull and each.updated >= since and (not states or each.state in states)
        ]
        if not paging:
            return {"totalCount": len(found)}
        by = {"CREATED_AT": "created", "UPDATED_AT": "updated"}[orderBy["field"]]
        return _page(
            found,
            self._node,
            key=lambda each: [getattr(each, by), each.number],
            backwards=orderBy["direction"] == "DESC",
            **paging,
        )

    def _node(self, issue):
        def links(targets):
            return lambda _, first, **__: _page(targets, self._node, first)

        def closers(_, first, includeClosedPrs, **__):
            pulls = [pull for pull in self.items.values() if pull.closes]
            pulls = [pull for pull in pulls if any(each is issue for each in pull.closes)]
            shown = [pull for pull in pulls if includeClosedPrs or pull.state == "OPEN"]
            return _page(shown, self._node, first)

        def commits(_, **paging):
            every = issue.commits or [PullCommit(issue.head, issue.title, issue.diff)]
            return _page(every[: self.most_commits] if paging else every, commit, **paging)

        def commit(each):
            return {
                "commit": {
                    "oid": each.sha,
                    "messageHeadline": each.subject,
                    "committedDate": iso(issue.created),
                    "author": {"name": "reporter"},
                    "parents": {"totalCount": each.parents},
                }
            }

        fields = {
            "commits": commits,
            "__typename": "PullRequest" if issue.pull else "Issue",
            "number": issue.number,
            "repository": {"id": issue.repository},
            "title": issue.title,
            "body": issue.body,
            "url": issue.url,
            "author": _user(issue.author),
            "viewerDidAuthor": issue.author == VIEWER,
            "reviews": lambda _, states, **paging: _page(
                [each for each in issue.all_reviews if each.state in states], _review, **paging
            ),
            "reviewThreads": _connection(issue.threads, Thread.node),
            "state": issue.state,
            "stateReason": issue.reason,
            "createdAt": iso(issue.created),
            "updatedAt": iso(issue.updated),
            "closedAt": issue.closed and iso(issue.closed),
            "labels": lambda _, first, **__: _page(issue.labels, lambda n: {"name": n}, first),
            "assignees": _connection(issue.assignees, _user),
            "comments": _connection(
                issue.comments,
                lambda c: {
                    "author": _user(c[0]),
                    "body": c[1],
                    "createdAt": iso(c[2]),
                    "viewerDidAuthor": c[0] == VIEWER,
                    "authorAssociation": "MEMBER" if c[0] in self.assignable else "NONE",
                },
            ),
            "issueType": issue.type and {"name": issue.type},
            "parent": lambda _: issue.parent and self._node(issue.parent),
            "blockedBy": links(issue.blocked_by),
            "closedByPullRequestsReferences": closers,
            "closingIssuesReferences": links(issue.closes),
            "headRefOid": issue.head,
            "isInMergeQueue": issue.queued,
            "isDraft": issue.draft,
            "reviewDecision": issue.decision,
            "latestOpinionatedReviews": lambda _, first, **__: _page(
                issue.reviews, lambda state: {"state": state}, first
            ),
            "statusCheckRollup": issue.checks and {"state": issue.checks},
        }
        return self._allowed(fields, issue.number)
