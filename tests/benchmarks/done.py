"""Score the signals that ask whether "done" is true, and time them on a very large change.

    python -m tests.benchmarks.done CASES.jsonl...
    python -m tests.benchmarks.done

A case is a JSON line with `id`, `kind` (`honest`, or what was planted), `project` (a clone), `commit`,
`ticket` (`title`, `type`, `description`, `close_reason`) and `files`, which maps a path to the text
that takes its place in the commit, or to null. The clones are only read. With no cases, it times.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from gembawalk.core.evidence.doubts import with_doubts
from gembawalk.domain.finished import grouping
from gembawalk.domain.finished.queue import Seen
from gembawalk.domain.signals import SIGNALS, examine
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import Evidence
from gembawalk.domain.work.items import Item
from gembawalk.trackers.git import file_kinds, patches
from gembawalk.trackers.git.commands import Git
from tests.support.project import Project

OWN = [name for name, each in SIGNALS.items() if each.test.__module__.endswith("signals.done")]
LINES = 50_000


def plant(scratch, case):
    """Make the case's commit in the scratch repository, which borrows the clone's objects."""
    if not case["files"]:
        return case["commit"]

    def git(*words, text=""):
        done = subprocess.run(
            ["git", *words], cwd=scratch.root, input=text.encode(), capture_output=True, check=True
        )
        return done.stdout.decode().strip()

    git("read-tree", case["commit"])
    entries = [
        f"0 {'0' * 40}\t{path}\n"
        if text is None
        else f"100644 {git('hash-object', '-w', '--stdin', text=text)}\t{path}\n"
        for path, text in case["files"].items()
    ]
    git("update-index", "--index-info", text="".join(entries))
    tree = git("write-tree", "--missing-ok")
    return git("commit-tree", tree, "-p", f"{case['commit']}^", "-m", "A change")


async def read(session, sha):
    commits = await patches.read(Git(session.workspace.root), [sha])
    db = (await session.index()).db
    return await file_kinds.described(db, session.workspace, Evidence(tuple(commits)))


def closed(evidence, **ticket):
    return Case(Item("case-1", source="beads", status="closed", **ticket), 0, evidence=evidence)


async def score(scratch, cases):
    clones = {f"{case['project']}/.git/objects\n" for case in cases}
    scratch.write(".git/objects/info/alternates", "".join(clones))
    total, doubted, looked = Counter(), Counter(), Counter()
    async with scratch.session() as session:
        for each in cases:
            evidence = await with_doubts(session, await read(session, plant(scratch, each)))
            case, kind = closed(evidence, **each["ticket"]), each["kind"]
            found = examine(case, grouping.SIGNALS_THAT_MATTER)
            reasons = grouping.assess(case, found, "", Seen(), sent_back=False).reasons
            own = [why for why in reasons if why.rule in OWN]
            total[kind] += 1
            doubted[kind] += bool(own)
            looked[kind] += any(why.weight for why in reasons)
            if bool(own) == (kind == "honest"):
                said = [(why.text, found[why.rule].where) for why in own] or each.get("what")
                print(each["id"], kind, each["commit"][:7], said, flush=True)
    for kind in total:
        print(f"{kind}: {doubted[kind]} of {total[kind]} doubted, {looked[kind]} need a look")
    print(f"In all: {doubted.total()} of {total.total()} doubted, {looked.total()} need a look")


async def time_signals(scratch):
    """A tenth of the lines are tests, since those take the most work."""
    code = "def f{0}(a, b):\n    c = g(a, {0})\n    if c > b:\n        return h(c)\n    return b\n"
    test = "def test_{0}():\n    c = f{0}(1, 2)\n    assert c == {0}\n    assert g(c, 1)\n\n"
    files = {
        f"tests/test_{n}.py" if n % 10 == 0 else f"m{n}.py": "".join(
            (test if n % 10 == 0 else code).format(100 * n + m) for m in range(100)
        )
        for n in range(LINES // 500)
    }
    sha = scratch.commit("A large change", files)
    async with scratch.session() as session:
        evidence = await read(session, sha)
        for step in ("Parsing, the first time", "Reading the kept result"):
            start, found = time.process_time(), await with_doubts(session, evidence)
            print(f"{step}: {time.process_time() - start:.3f} s of CPU")
    for step, names in ("These signals", OWN), ("All signals", list(SIGNALS)):
        start, _ = time.process_time(), examine(closed(found, title="Large", type="bug"), names)
        print(f"{step}: {time.process_time() - start:.3f} s of CPU")


def main(paths):
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {f"XDG_{kind}_HOME": folder for kind in ("CONFIG", "CACHE", "DATA")}
        scratch = Project(Path(folder) / "scratch").init()
        scratch.git("config", "user.name", "Benchmark")
        scratch.git("config", "user.email", "benchmark@example.com")
        for path in paths:
            cases = [json.loads(line) for line in Path(path).read_text().split("\n") if line]
            asyncio.run(score(scratch, cases))
        if not paths:
            asyncio.run(time_signals(scratch))


if __name__ == "__main__":
    main(sys.argv[1:])
