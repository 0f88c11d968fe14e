"""A small sample project to walk. Only the work is written here; personas find the rest."""

import asyncio
import os
import tempfile
import time
from pathlib import Path

from msgspec import Struct, toml
from msgspec.structs import asdict, replace

from gembawalk.core.backlog import inbox
from gembawalk.core.session import Caller
from gembawalk.core.setup import sample
from gembawalk.core.startup import open_session
from gembawalk.domain.base.dates import DAY
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.work.items import BUILTIN, Comment, Item


class _Ticket(Struct):
    """Times are in days before now."""

    id: str
    title: str
    filed: float
    touched: float = 0.0
    type: str = "task"
    status: str = "open"
    priority: int = 2
    labels: tuple[str, ...] = ()
    description: str = ""
    acceptance: str = ""
    assignee: str = ""
    close_reason: str = ""
    parents: tuple[str, ...] = ()
    blockers: tuple[str, ...] = ()
    comments: tuple[tuple[str, str], ...] = ()


class _Commit(Struct):
    message: str
    age: float
    author: str
    files: dict[str, str] = {}
    adds: dict[str, str] = {}
    edits: dict[str, list[str]] = {}
    """For each path, a text and what replaces it, any number of times."""
    branch: str = "main"
    tag: str = ""


class _Question(Struct):
    by: str
    item: str
    text: str
    options: list[str]


class _Story(Struct):
    tickets: list[_Ticket]
    commits: list[_Commit]
    uncommitted: dict[str, str]
    question: _Question


class _Done(Struct):
    """A ticket that was closed just after its one commit."""

    ticket: _Ticket
    commit: _Commit


class _Week(Struct):
    tickets: list[_Ticket]
    commits: list[_Commit]
    done: list[_Done]


def sample_project(
    folder: Path | None = None, now: float | None = None, *, week: bool = True
) -> Path:
    """Make the sample project in `folder`, which must be new or empty, or in a scratch folder.

    Without its `week` of finished work, it is a dozen items.
    """
    folder = folder or Path(tempfile.mkdtemp(prefix="gembawalk-demo-")) / "shop"
    if folder.exists() and any(folder.iterdir()):
        raise GembaError(f"{folder} is not empty; name a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    story = toml.decode(Path(__file__).with_name("shop.toml").read_bytes(), type=_Story)
    if week:
        _add_week(
            story, toml.decode(Path(__file__).with_name("week.toml").read_bytes(), type=_Week)
        )
    asyncio.run(_build(folder.resolve(), story, now or time.time()))
    return folder


def _add_week(story: _Story, week: _Week) -> None:
    story.tickets += week.tickets
    story.commits += week.commits
    for done in week.done:
        ticket, commit = done.ticket, done.commit
        closing = {"status": "closed", "assignee": commit.author, "touched": commit.age - 0.01}
        story.tickets.append(replace(ticket, **closing))
        story.commits.append(replace(commit, message=f"{commit.message} ({ticket.id})"))
    story.commits.sort(key=lambda commit: -commit.age)


def _changed_files(commit: _Commit, tree: dict[str, str]) -> dict[str, str]:
    """Make the commit's changes to `tree`, and return the files that it touched."""
    tree |= commit.files
    for path, texts in commit.edits.items():
        for old, new in zip(texts[::2], texts[1::2], strict=True):
            before, after = tree[path].split(old)
            tree[path] = before + new + after
    for path, text in commit.adds.items():
        tree[path] += "\n" + text
    return {path: tree[path] for path in [*commit.files, *commit.edits, *commit.adds]}


async def _build(folder: Path, story: _Story, now: float) -> None:
    await sample.create_repository(folder, "".join(_history(story.commits, now)))
    for path, text in story.uncommitted.items():
        (folder / path).write_text(text)
    asked = story.question
    async with open_session(folder, Caller(actor=asked.by), lambda: now) as session:
        await sample.add_items(session, [_item(ticket, now) for ticket in story.tickets])
        earlier = replace(session, now=lambda: now - DAY / 8)
        await inbox.escalate(earlier, asked.text, asked.item, "high", asked.options)


def _history(commits: list[_Commit], now: float) -> list[str]:
    """Write the input of `git fast-import`. The leaked key is made up here, and opens nothing."""

    def data(text: str) -> str:
        return f"data {len(text.encode())}\n{text}\n"

    stream, key, main = [], "whsec_" + os.urandom(16).hex(), ""
    tree: dict[str, str] = {}
    for mark, commit in enumerate(commits, 1):
        who = f"{commit.author} <{commit.author}@example.com> {int(now - commit.age * DAY)} +0000"
        stream += [f"commit refs/heads/{commit.branch}\nmark :{mark}\ncommitter {who}\n"]
        stream += [data(commit.message), main and f"from {main}\n"]
        for path, text in _changed_files(commit, tree).items():
            stream += [f"M 644 inline {path}\n", data(text.replace("{leaked}", key))]
        stream += [commit.tag and f"reset refs/tags/{commit.tag}\nfrom :{mark}\n"]
        main = f":{mark}" if commit.branch == "main" else main
    return stream


def _item(ticket: _Ticket, now: float) -> Item:
    touched = now - ticket.touched * DAY
    shared = {key: value for key, value in asdict(ticket).items() if key in Item.__struct_fields__}
    shared["comments"] = tuple(Comment(author, text, touched) for author, text in ticket.comments)
    return Item(
        **shared,
        source=BUILTIN,
        created_at=now - ticket.filed * DAY,
        updated_at=touched,
        closed_at=touched if ticket.status == "closed" else 0.0,
    )
