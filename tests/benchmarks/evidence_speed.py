"""What linking costs: on 10,000 items and 20,000 commits, and with ten times the branches or commits.

uv run python -m tests.benchmarks.evidence_speed [--beside ANOTHER_GEMBAWALK] [--only usual]

Times are seconds of CPU, git's included, since those vary least on a busy machine.
"""

import argparse
import json
import math
import os
import re
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from gembawalk.domain.base.dates import DAY, iso
from tests.benchmarks import workload
from tests.benchmarks.evidence_copies import EXPORT, git, write_export
from tests.support.project import COMMAND
from tests.support.terminal import Terminal

ITEMS, COMMITS = 10_000, 20_000
REPEATS = 3


def _home(root):
    return {f"XDG_{each}_HOME": f"{root}-home/{each}" for each in ("CACHE", "CONFIG", "DATA")}


def cpu(command, root, *words):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    subprocess.run(
        [command, *words], cwd=root, env=os.environ | _home(root), check=True, capture_output=True
    )
    return used() - before


def sort(command, root):
    """A version that has no finished work to sort gives NaN."""
    try:
        return cpu(command, root, "finished")
    except subprocess.CalledProcessError:
        if command == COMMAND:
            raise
        return math.nan


def walk(command, root, presses=0):
    """The CPU used until the agenda shows. Then, for a key, the mean wait and the mean CPU."""
    with Terminal([command], root, env=_home(root)) as terminal:
        process = psutil.Process(terminal.process.pid)
        deadline, waits, keys = time.monotonic() + 120, [], []
        while True:
            printed, to_agenda = terminal.drain(0.005), sum(process.cpu_times()[:4])
            if printed and re.search("QUEUED|BACKLOG|Agenda 1/", terminal.text):
                break
            if time.monotonic() > deadline:
                raise SystemExit(terminal.text)
        terminal.drain(10 if presses else 0)
        for _ in range(presses):
            before = sum(process.cpu_times()[:2])
            waits.append(terminal.timed("j")[0])
            keys.append(sum(process.cpu_times()[:2]) - before)
            terminal.drain(0.3)
        return to_agenda, statistics.mean(waits or [0]), statistics.mean(keys or [0])


def walk_timings(command, root):
    found = {"the first agenda": walk(command, root)[0]}
    cpu(command, root, "agenda")
    sort(command, root)
    cpu(command, root, "item", "show", _closed_item(root))
    found["a warm start"] = statistics.median(walk(command, root)[0] for _ in range(REPEATS))
    _, found["the wait for a key"], found["a key and what follows"] = walk(
        command, root, presses=20
    )
    return found


def _closed_item(root):
    records = map(json.loads, (root / EXPORT).read_text().splitlines())
    return next(r["id"] for r in records if r["status"] == "closed" and r["issue_type"] != "epic")


def _commit(branch, parent, parent_at, message, path):
    """A commit for `git fast-import`, made a minute after its parent."""
    code = f"# {message}, after {parent}\n"
    return (
        f"commit refs/heads/{branch}\ncommitter dev <dev@example.com> {parent_at + 60} +0000\n"
        f"data {len(message)}\n{message}\nfrom {parent}\nM 644 inline {path}\n"
        f"data {len(code)}\n{code}\n"
    )


def add_commit(root, message):
    """It is dated just after the last one, among the items that inference then looks at again."""
    sha, at = git(root, "log", "-1", "--format=%H %at").split()
    commit = _commit("main", sha, int(at), message, "notes.py")
    git(root, "fast-import", "--quiet", stdin=commit)
    git(root, "checkout", "-q", "HEAD", "--", "notes.py")


def add_branches(root, count):
    """Each has one commit of its own, and forks from some point of the main line."""
    forks = git(root, "log", "--format=%H %ct").splitlines()
    stream = []
    for n in range(count):
        sha, at = forks[n * len(forks) // count].split()
        stream.append(_commit(f"idea-{n}", sha, int(at), f"Try idea {n}", f"ideas/i{n}.py"))
    git(root, "fast-import", "--quiet", stdin="".join(stream))
    git(root, "pack-refs", "--all")


def timings(command, root):
    """The first `item show` of a closed item is the one that waits for inference."""
    closed = _closed_item(root)

    def show():
        return cpu(command, root, "item", "show", closed)

    def after_a_commit():
        add_commit(root, "Tidy the notes")
        return cpu(command, root, "agenda"), show()

    found = {"the first agenda": cpu(command, root, "agenda"), "the first item show": show()}
    found["the first sort"] = sort(command, root)
    found["a warm agenda"] = statistics.median(cpu(command, root, "agenda") for _ in range(REPEATS))
    found["a warm item show"] = statistics.median(show() for _ in range(REPEATS))
    agendas, shows = zip(*(after_a_commit() for _ in range(REPEATS)), strict=True)
    found["agenda after a commit"] = statistics.median(agendas)
    found["item show after that"] = statistics.median(shows)
    return found


def workspace(root, items, commits, branches=0):
    """Each closed item is closed while the commits are made, so that inference has work to do."""
    workload.make(root, items, commits, up_to_today=True)
    times = [int(at) for at in git(root, "log", "--format=%at").split()]
    records = [*map(json.loads, (root / EXPORT).read_text().splitlines())]
    for n, each in enumerate(records):
        if each["status"] == "closed":
            at = times[n * len(times) // len(records)] + 60
            each |= {"created_at": iso(at - DAY), "closed_at": iso(at), "updated_at": iso(at)}
    write_export(root, records)
    if branches:
        add_branches(root, branches)
    return root


def compare(title, first, second):
    print(f"\n{title}")
    for what in first:
        ratio = second[what] / first[what]
        print(f"  {what:<24}{first[what]:8.3f}{second[what]:8.3f}{ratio:7.1f} times", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", help="another version's command, to compare with")
    parser.add_argument("--only", choices=["walk", "usual", "branches", "commits"])
    options = parser.parse_args()

    def measured(command=COMMAND, items=ITEMS, commits=COMMITS, branches=0, how=timings):
        with tempfile.TemporaryDirectory() as scratch:
            return how(command, workspace(Path(scratch, "big"), items, commits, branches))

    if options.beside and options.only in (None, "walk"):
        theirs, ours = (measured(each, how=walk_timings) for each in (options.beside, COMMAND))
        compare("The walk: the other version, then this one", theirs, ours)
    usual = measured() if options.only not in ("walk", "branches") else {}
    if options.beside and options.only in (None, "usual"):
        compare("Commands: the other version, then this one", measured(options.beside), usual)
    if options.only in (None, "branches"):
        few, many = (measured(items=100, commits=2000, branches=n) for n in (2000, 20_000))
        compare("2,000 unmerged branches, then 20,000", few, many)
    if options.only in (None, "commits"):
        tenth = measured(items=ITEMS // 10, commits=COMMITS // 10)
        compare("1,000 items and 2,000 commits, then ten times as many", tenth, usual)


if __name__ == "__main__":
    main()
