"""Every key and command, on a 1 MB ticket, a 50,000-line diff and a year of walks, slowest first.

uv run python -m tests.benchmarks.heavy
"""

import asyncio
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from gembawalk.core.changes import decisions
from gembawalk.core.sync import sync
from gembawalk.core.walk import walks
from gembawalk.domain.base.dates import DAY
from gembawalk.domain.walk.outcome import Answer
from gembawalk.domain.walk.walk import Choice, Verb
from tests.benchmarks import workload
from tests.support.project import COMMAND, Project, bead
from tests.support.terminal import Terminal

ESCAPE, RIGHT = "\x1b", "\x1b[C"
DIALOGS = {"modify": "m", "defer": "d", "hand off": "h", "search": "/", "consult": "c", "say": "s"}
DIALOGS |= {"mute": "M", "phase": "p", "purviews": "v", "inbox": "e", "help": "?", "palette": ":"}
DIALOGS |= {"past walks": "W", "statistics": "S", "actions": "O", "end": "E"}
DIALOGS |= {"briefing": "B", "close": "C", "assign": "@", "label": "#", "unlink": "X"}
COMMANDS = [
    "phase",
    "purviews",
    "agenda",
    "items",
    "finished",
    "briefing",
    "secrets",
    "escalations",
    "actions",
    "log --limit 50",
    "log",
    "doctor",
    "walk list",
    "walk show",
    "persona report --range month",
    "backup",
    "gate check --to shipping",
    "phase set shipping",
    "item add New",
    "item show huge-1",
    "perspectives huge-1",
    "item show huge-2",
    "perspectives huge-2",
    "item close huge-2",
    "consult qa Why --item huge-2 --explain",
]


async def a_year_of_walks(project):
    clock = [time.time() - 366 * DAY]
    async with project.session(now=lambda: clock[0]) as session:
        await session.db.run("PRAGMA synchronous = OFF")
        await sync.sync(session)
        for day in range(250):
            clock[0] += 1.4 * DAY
            for number in range(4):
                await decisions.decide(
                    session, Choice(f"big-{day * 4 + number}", Verb.REJECT), Answer()
                )
            await walks.end(session)


def build(root):
    project = Project(
        workload.first_opened(workload.make(root, 10_000, 5000, waiting=200), time.time())
    )
    project.commit(
        "Big (huge-2)",
        {"big.py": "".join(f"value_{n} = compute({n}, 'x')\n" for n in range(50_000))},
    )
    text = "\n\n".join(record["description"] for record in workload.records(1500))[: 1 << 20]
    with (root / ".beads" / "issues.jsonl").open("a") as file:
        for record in (
            bead("huge-1", "Huge ticket", description=text),
            bead("huge-2", "Huge diff", labels=["auth"]),
        ):
            file.write(
                json.dumps(record | {"priority": 0, "issue_type": "bug", "status": "in_progress"})
                + "\n"
            )
    asyncio.run(a_year_of_walks(project))
    return project


def time_keys(root):
    with Terminal([COMMAND], root) as terminal:
        yield "first frame", terminal.wait_for("Agenda 1/")
        yield "first frame, with its item", terminal.wait_for("Ticket  Diff")
        terminal.drain(8)
        for item, title in (("huge-1", "1 MB ticket"), ("huge-2", "50,000-line diff")):
            terminal.send(f"/{item}\r")
            terminal.drain(2)
            terminal.timed("j")
            yield f"move to the {title}", terminal.timed("k")[0]
            for key, does in (
                (" ", "page down"),
                ("\t", "focus"),
                ("G", "go to the end"),
                ("k", "scroll up"),
                ("\t", "next pane"),
            ):
                yield f"{does}, {title}", terminal.timed(key)[0]
            terminal.timed("\t")
            yield f"ask for perspectives, {title}", terminal.timed("o")[0]
            yield f"next tab, {title}", terminal.timed(RIGHT if item == "huge-1" else "w")[0]
        terminal.timed("w")
        yield "open the reader, 50,000-line diff", terminal.timed("D")[0]
        terminal.drain(3)
        terminal.timed("D")
        for name, key in DIALOGS.items():
            yield f"open {name}", terminal.timed(key)[0]
            terminal.drain(1)
            terminal.timed(ESCAPE)
        for name, key in (
            ("refill", "F"),
            ("raise the cap", "+"),
            ("theme", "t"),
            ("reject, until saved", "x"),
            ("undo", "u"),
        ):
            yield name, terminal.timed(key)[0]
            terminal.drain(3)
        for name, key in (
            ("open the routine list", "l"),
            ("tick all", "a"),
            ("tick all again", "a"),
        ):
            yield name, terminal.timed(key)[0]
        yield "accept the routine list, until saved", terminal.timed("r")[0]


def time_commands(root):
    for line in COMMANDS:
        runs = []
        for _ in range(3):
            started = time.perf_counter()
            done = subprocess.run([COMMAND, *line.split()], cwd=root, capture_output=True)
            runs.append(time.perf_counter() - started)
            assert done.returncode in (0, 3, 4), done
        yield line, sorted(runs)[1]


def main():
    with tempfile.TemporaryDirectory() as name:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ |= {f"XDG_{kind}_HOME": f"{name}/{kind}" for kind in ("CONFIG", "CACHE", "DATA")}
        root = build(Path(name) / "heavy").root
        for title, timings in (("Key", time_keys), ("Command", time_commands)):
            print(f"\n| {title} | ms |\n|---|--:|")
            for what, seconds in sorted(timings(root), key=lambda pair: -pair[1]):
                print(f"| {what} | {seconds * 1000:,.0f} |")


if __name__ == "__main__":
    main()
