"""Score persona detection on labelled titles.

    uv run python tests/benchmarks/routing.py FILE [--misses]

Each line of FILE is {"text": ..., "persona": an id or null}. The personas that FILE names are the
ones compared, and only the built-in personas' files are read.
"""

import argparse
import json
import statistics
import tempfile
import time
from pathlib import Path

from gembawalk.config import personas, routing
from gembawalk.config.settings import Settings
from gembawalk.config.workspace import Workspace
from gembawalk.domain.routing import Task


def timed(call, *arguments):
    start = time.perf_counter()
    return call(*arguments), (time.perf_counter() - start) * 1000


def built_in_router():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        workspace = Workspace(folder, False, folder, folder, folder / ".gemba", None)
        roster = personas.load(workspace, Settings())
        router, first = timed(routing.load, workspace, roster)
        later = statistics.median(timed(routing.load, workspace, roster)[1] for _ in range(9))
    print(f"first build {first:.0f} ms, later loads {later:.1f} ms")
    return router


def show(name, outcomes):
    share = f"{sum(outcomes) / len(outcomes):.1%}" if outcomes else "no titles"
    print(f"{name:<46}{sum(outcomes):>4}/{len(outcomes):<4} {share}")


def main():
    parser = argparse.ArgumentParser(description="Score persona detection on labelled titles.")
    parser.add_argument("file", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the titles that went wrong")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.file.read_text("utf-8").splitlines() if line]
    compared = {row["persona"] for row in rows} - {None}
    router = built_in_router()

    right, answered, needless, times = [], [], [], []
    for row in rows:
        found, took = timed(router.detect, Task(row["text"]))
        times.append(took)
        highest = next((id for id in found.ranking if id in compared), None)
        if row["persona"]:
            right.append(highest == row["persona"])
            answered.append(found.persona in compared)
            missed = not (right[-1] and answered[-1])
        else:
            needless.append(missed := found.persona in compared)
        if missed and options.misses:
            print(f"wanted {row['persona']}, ranked {highest}, gave {found.persona}: {row['text']}")

    show("fit one: the right one ranks highest", right)
    show("fit one: given a compared persona", answered)
    show("fit none: given a compared persona", needless)
    print(f"a detection: median {statistics.median(times):.2f} ms, slowest {max(times):.2f} ms")


if __name__ == "__main__":
    main()
