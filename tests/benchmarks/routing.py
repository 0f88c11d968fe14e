"""Score persona detection on labelled titles.

    uv run python tests/benchmarks/routing.py FILE [--misses]
    uv run python tests/benchmarks/routing.py --commands

Each line of FILE is {"text": ..., "persona": an id or null}. The personas that FILE names are the
ones compared, and only the built-in personas' files are read. `--commands` times the prompt hook and
`persona detect` as whole processes, in a scratch repository.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from gembawalk.config import personas, routing
from gembawalk.config.settings import Settings
from gembawalk.config.workspace import Workspace
from gembawalk.domain.routing.router import Task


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


def time_commands(runs=30):
    program = Path(sys.executable).with_name("gembawalk")
    texts = ["Fix the crash when the cart is empty", "Speed up the slow search query"]
    with tempfile.TemporaryDirectory() as name:
        env = {k: v for k, v in os.environ.items() if not k.startswith(("GEMBAWALK_", "CLAUDE_"))}
        env |= {f"XDG_{kind}_HOME": f"{name}/{kind}" for kind in ("CONFIG", "CACHE", "DATA")}
        subprocess.run(["git", "init", "-q", root := f"{name}/project"], check=True)

        def run(*words, stdin=""):
            options = {"cwd": root, "env": env, "capture_output": True, "text": True}
            assert subprocess.run([program, *words], input=stdin, **options).stdout

        def hook(text):
            run("hook", "prompt", stdin=json.dumps({"session_id": "one", "prompt": text}))

        print(f"the first hook, which trains: {timed(hook, texts[1])[1]:.0f} ms")
        for label, call in {
            "hook prompt": hook,
            "persona detect": lambda text: run("persona", "detect", text),
        }.items():
            # The persona changes each time, which is the most that a run has to write.
            times = [timed(call, texts[turn % 2])[1] for turn in range(runs)]
            print(f"{label}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description="Score persona detection on labelled titles.")
    parser.add_argument("file", type=Path, nargs="?")
    parser.add_argument("--commands", action="store_true", help="time the whole commands")
    parser.add_argument("--misses", action="store_true", help="list the titles that went wrong")
    options = parser.parse_args()
    if options.commands:
        time_commands()
        return
    if not options.file:
        parser.error("give FILE or --commands")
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
