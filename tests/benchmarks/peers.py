"""First frame, key latency, bytes, idle cost and memory, beside Posting and Harlequin in one run.

uv run python -m tests.benchmarks.peers [--items N] [--waiting N] [--backlog FILE] [--peers DIR]
    [--project CLONE]
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil

from tests.benchmarks import workload
from tests.support.messages import MessagesServer
from tests.support.project import COMMAND
from tests.support.ssh import sshd
from tests.support.terminal import Terminal

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("ready")
Empty().run()
"""
SSH = {"SSH_CONNECTION": "127.0.0.1 50000 127.0.0.1 22"}


def install_peers(folder):
    for name in ("posting", "harlequin"):
        if not (folder / name / "bin" / name).exists():
            subprocess.run(["uv", "venv", "-q", folder / name], check=True)
            subprocess.run(["uv", "pip", "install", "-q", "-p", folder / name, name], check=True)


def first_frame(command, ready, cwd=None, env=None, runs=7):
    def once():
        with Terminal(command, cwd, env=env) as terminal:
            seconds = terminal.wait_for(ready)
            terminal.drain(0.3)
            return seconds

    once()
    return statistics.median(once() for _ in range(runs)) * 1000


def first_key(root, runs=7):
    """The first frame comes before Textual is loaded, and a key has to wait for that."""

    def once():
        with Terminal([COMMAND], root) as terminal:
            while b"Agenda" not in terminal.raw:
                terminal.drain(0.002)
            terminal.send("j")
            return terminal.wait_for("Agenda 2/")

    return statistics.median(once() for _ in range(runs)) * 1000


def keys(terminal, presses, tickets, between=lambda number: None):
    """Down and up through as many tickets as the agenda has, and at most 25."""
    terminal.drain(2.5)
    samples, steps = [], min(24, tickets - 1)
    for number in range(presses):
        between(number)
        samples.append(terminal.timed("jk"[number // steps % 2]))
    times = sorted(seconds * 1000 for seconds, _ in samples)
    return {
        "key p50 ms": statistics.median(times),
        "key p95 ms": times[int(0.95 * (len(times) - 1))],
        "bytes a key": statistics.mean(size for _, size in samples),
    }


def at_rest(terminal, seconds=20):
    process = psutil.Process(terminal.process.pid)
    terminal.drain(2)
    before = sum(process.cpu_times()[:4])
    printed = terminal.drain(seconds)
    busy = (sum(process.cpu_times()[:4]) - before) / seconds
    return {
        "idle bytes": printed,
        "idle cpu %": 100 * busy,
        "memory MB": process.memory_info().rss / 1e6,
    }


def settle(terminal):
    """Wait until the walk has no helper process left, as when a first run has read everything."""
    terminal.wait_for("In the last week", 120)
    process, quiet = psutil.Process(terminal.process.pid), 0
    while quiet < 4:
        terminal.drain(0.5)
        quiet = 0 if process.children() else quiet + 1


def whole_command(words, cwd):
    def once():
        started = time.perf_counter()
        subprocess.run([COMMAND, *words], cwd=cwd, check=True, capture_output=True)
        return time.perf_counter() - started

    once()
    return statistics.median(once() for _ in range(7)) * 1000


def as_requests(root, folder):
    """The agenda's tickets, in its order, as a Posting collection."""
    listed = subprocess.run(
        [COMMAND, "agenda", "--json"], cwd=root, capture_output=True, check=True
    )
    folder.mkdir()
    for number, entry in enumerate(json.loads(listed.stdout)[:30]):
        shown = [COMMAND, "item", "show", entry["id"], "--json"]
        found = subprocess.run(shown, cwd=root, capture_output=True, check=True)
        text = json.loads(found.stdout)["description"] or entry["title"]
        request = {"name": f"{number:02} {entry['title']}", "description": text, "method": "POST"}
        request |= {"url": "http://127.0.0.1/", "body": {"content": text}}
        (folder / f"{number:02}.posting.yaml").write_text(json.dumps(request, ensure_ascii=False))
    return folder


def measure(options, scratch):
    if options.project:
        root = workload.copy_of(options.project, scratch / "real")
    else:
        sizes = options.items, options.commits, options.backlog, options.waiting
        root = workload.make(scratch / "big", *sizes)
    export, ours = root / ".beads" / "issues.jsonl", {}
    subprocess.run([COMMAND, "demo", scratch / "warm"], check=True, capture_output=True)
    with Terminal([COMMAND], root) as terminal:
        ours["first run, frame ms"] = terminal.wait_for("Agenda") * 1000
        ours["first run, agenda ms"] = terminal.wait_for("Agenda 1/", 120) * 1000
    started = time.perf_counter()
    found = subprocess.run(
        [COMMAND, "finished", "--json"], cwd=root, capture_output=True, check=True
    )
    ours["first sorting of finished work ms"] = (time.perf_counter() - started) * 1000
    ours["finished items that wait"] = len(json.loads(found.stdout))
    with Terminal([COMMAND], root) as terminal:
        settle(terminal)
    collection = as_requests(root, scratch / "requests")
    pressing = partial(keys, presses=options.presses, tickets=len(list(collection.iterdir())))
    ours["first frame ms"] = first_frame([COMMAND], "Agenda 1/", root)
    ours["a key typed at the first frame, answered at ms"] = first_key(root)

    def walk(label, env, between=lambda number: None):
        with Terminal([COMMAND], root, env=env) as terminal:
            terminal.wait_for("In the last week")
            terminal.send("g")
            figures = pressing(terminal, between=lambda number: between(terminal, number))
            if label:
                return {f"key p95 ms, {label}": figures["key p95 ms"]}
            return figures | at_rest(terminal)

    def refresh(terminal, number):
        if number % 6 == 0:
            export.touch()
            terminal.send("\x12")
            terminal.drain(0.05)

    def dwell(terminal, number):
        if number % 6 == 0:
            terminal.drain(0.7)

    ours |= walk("", SSH, lambda *_: None) | walk("during a refresh", SSH, refresh)
    with MessagesServer(delay=1.0) as server:
        models = {
            "GEMBAWALK_MODELS": "on",
            "ANTHROPIC_BASE_URL": server.url,
            "ANTHROPIC_API_KEY": "x",
        }
        ours |= walk("with model calls", SSH | models, dwell)
    for words in (
        ["phase"],
        ["agenda"],
        ["finished"],
        ["briefing"],
        ["escalate", "Why?"],
        ["persona", "detect", "Fix the crash"],
    ):
        if subprocess.run([COMMAND, *words], cwd=root, capture_output=True).returncode == 0:
            ours[f"{' '.join(words[:2] if words[0] == 'persona' else words[:1])} ms"] = (
                whole_command(words, root)
            )

    with sshd(scratch) as over_ssh, Terminal(over_ssh([COMMAND], root)) as terminal:
        terminal.wait_for("In the last week")
        terminal.send("g")
        ours |= {f"{name}, real ssh": value for name, value in pressing(terminal).items()}
        walks = [
            p
            for p in psutil.process_iter(["cmdline"])
            if (p.info["cmdline"] or [])[1:] == [COMMAND] and p.cwd() == str(root)
        ]
        dropped = time.perf_counter()
        terminal.process.kill()
        while any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in walks):
            time.sleep(0.002)
        ours["dropped line to exit ms"] = (time.perf_counter() - dropped) * 1000

    results = {"gembawalk": ours}
    if options.peers:
        install_peers(options.peers)
        posting = [options.peers / "posting/bin/posting", "--collection", collection]
        focused = SSH | {"POSTING_FOCUS__ON_STARTUP": "collection"}
        results["Posting"] = {"first frame ms": first_frame(posting, "Collection", env=focused)}
        with Terminal(posting, env=focused) as terminal:
            terminal.wait_for("Collection")
            terminal.drain(1)
            terminal.send("j")
            results["Posting"] |= pressing(terminal) | at_rest(terminal)
        (scratch / "ssh").mkdir()
        os.environ |= focused
        with sshd(scratch / "ssh") as over_ssh, Terminal(over_ssh(posting, scratch)) as terminal:
            terminal.wait_for("Collection")
            terminal.drain(1)
            terminal.send("j")
            results["Posting"] |= {
                f"{name}, real ssh": value for name, value in pressing(terminal).items()
            }
        harlequin = [
            options.peers / "harlequin/bin/harlequin",
            "-a",
            "sqlite",
            "--no-download-tzdata",
        ]
        results["Harlequin"] = {"first frame ms": first_frame(harlequin, "Query Editor", scratch)}
    results["empty app"] = {
        "first frame ms": first_frame([sys.executable, "-c", EMPTY_APP], "ready")
    }
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=10_000)
    parser.add_argument("--commits", type=int, default=20_000)
    parser.add_argument("--waiting", type=int, default=2_000)
    parser.add_argument("--presses", type=int, default=96)
    parser.add_argument("--backlog", help="a Beads export to take the tickets' text from")
    parser.add_argument("--project", type=Path, help="a clone to take in place of a generated one")
    parser.add_argument("--peers", type=Path, default=Path(".tools/peers").resolve())
    parser.add_argument("--no-peers", dest="peers", action="store_const", const=None)
    options = parser.parse_args()
    scratch = Path(tempfile.mkdtemp(prefix="gembawalk-bench-"))
    # Every program runs from compiled bytecode, as an installed one does, with default settings.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ |= {f"XDG_{kind}_HOME": str(scratch / kind) for kind in ("CONFIG", "CACHE", "DATA")}
    try:
        results = measure(options, scratch)
    finally:
        shutil.rmtree(scratch)
    title = options.project.name if options.project else f"{options.items:,} items"
    print(f"| {title} | {' | '.join(results)} |\n|---|{'---|' * len(results)}")
    for figure in results["gembawalk"]:
        cells = (f"{each[figure]:,.1f}" if figure in each else "" for each in results.values())
        print(f"| {figure} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
