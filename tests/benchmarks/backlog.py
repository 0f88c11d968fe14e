"""Typing a query on 100,000 items beside Posting's key time, and a batch of 200 through the real bd.

uv run python -m tests.benchmarks.backlog query [--items N] [--backlog FILE] [--peers DIR | --no-peers]
uv run python -m tests.benchmarks.backlog batch [--items N]
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from tests.benchmarks import peers, workload
from tests.support.beads import BeadsServer, in_front
from tests.support.project import COMMAND, Project, bead
from tests.support.terminal import Terminal

QUERIES = (
    "status:open type:bug,task priority:>=2 quiet:>90d",
    "session timeout -label:keep",
    "epic:big-400 is:blocked assignee:none",
    "retry zebra",
)


def percentiles(seconds):
    times = sorted(1000 * each for each in seconds)
    return statistics.median(times), times[int(0.95 * (len(times) - 1))], times[-1]


def type_queries(root):
    """A key is timed to the end of the last repaint that it causes, results and all."""
    with Terminal([COMMAND], root, env=peers.SSH) as terminal:
        terminal.wait_for("Agenda 1/", 600)
        terminal.wait_for("sorting", 600, gone=True)
        terminal.drain(2)
        process, opened = psutil.Process(terminal.process.pid), time.perf_counter()
        terminal.send("/")
        terminal.wait_for("matches", 120)
        print(f"The first search of a walk is ready after {time.perf_counter() - opened:.1f} s.")
        terminal.send("quiet:>1y")
        terminal.drain(1)
        terminal.wait_for("reading the commits", 300, gone=True)
        waits, busy = [], []
        for query in QUERIES:
            terminal.send("\x15")
            terminal.drain(1)
            for key in query:
                before = sum(process.cpu_times()[:2])
                waits.append(terminal.timed(key)[0])
                busy.append(sum(process.cpu_times()[:2]) - before)
        print(f"It then holds {process.memory_info().rss / 1e6:.0f} MB.\n")
    return {"gembawalk": waits, "gembawalk, CPU time": busy}


def posting_keys(root, scratch, folder):
    peers.install_peers(folder)
    command = [folder / "posting/bin/posting", "--collection"]
    command.append(peers.as_requests(root, scratch / "requests"))
    with Terminal(command, env=peers.SSH | {"POSTING_FOCUS__ON_STARTUP": "collection"}) as terminal:
        terminal.wait_for("Collection")
        terminal.drain(1)
        terminal.send("j")
        return peers.keys(terminal, 48, 25)


def query(options, scratch):
    size = options.items or 100_000
    root = workload.make(scratch / "big", size, size // 5, options.backlog)
    subprocess.run([COMMAND, "finished"], cwd=root, check=True, capture_output=True)
    figures = {name: percentiles(times) for name, times in type_queries(root).items()}
    print("| A key, in ms | p50 | p95 | Slowest |\n|---|---|---|---|")
    for name, each in figures.items():
        print(f"| {name} | {' | '.join(f'{ms:.0f}' for ms in each)} |")
    if options.peers:
        theirs = posting_keys(root, scratch, options.peers)
        print(f"| Posting | {theirs['key p50 ms']:.0f} | {theirs['key p95 ms']:.0f} | |")
        print(
            f"\nRatio at p95: {figures['gembawalk'][1] / theirs['key p95 ms']:.2f}; the goal is 0.25."
        )


def batch(options, scratch):
    size, server, project = (
        options.items or 200,
        BeadsServer(scratch),
        Project(scratch / "p").init(),
    )
    try:
        with pytest.MonkeyPatch.context() as patch:
            bd = server.track(project, patch)
            records = "".join(json.dumps(bead(f"t-{n}", age=100)) + "\n" for n in range(size))
            (scratch / "records.jsonl").write_text(records)
            bd("import", str(scratch / "records.jsonl"))
            project.confirmed("mode", "set", "supervised")
            in_front(
                patch, scratch / "bin", "bd", f'echo "$*" >> {scratch}/calls; exec "$REAL" "$@"'
            )
            words, began = ["--query", "quiet:>90d", "--action", "close Stale"], time.perf_counter()
            run = project.spawn("item", "change", *words, "--json")
            out, err = run.communicate()
            seconds, calls = (
                time.perf_counter() - began,
                (scratch / "calls").read_text().splitlines(),
            )
            left = len(json.loads(bd("list", "--json", "--limit=0")))
    finally:
        server.close()
    done = sum(each["outcome"] == "done" for each in json.loads(out)["items"])
    print(f"{done} of {size} closed in {seconds:.0f} s, and bd lists {left} as open.")
    print(
        f"{len(calls)} calls to bd, of which {sum(c.startswith('export') for c in calls)} exports."
    )
    print(f"{err.count(f' of {size}')} lines of progress.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["query", "batch"])
    parser.add_argument("--items", type=int)
    parser.add_argument("--backlog", help="a Beads export to take the tickets' text from")
    parser.add_argument("--peers", type=Path, default=Path(".tools/peers").resolve())
    parser.add_argument("--no-peers", dest="peers", action="store_const", const=None)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="gembawalk-bench-") as scratch:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ |= {
            f"XDG_{kind}_HOME": f"{scratch}/{kind}" for kind in ("CONFIG", "CACHE", "DATA")
        }
        {"query": query, "batch": batch}[options.what](options, Path(scratch))


if __name__ == "__main__":
    main()
