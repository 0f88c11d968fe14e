"""Time the gate's hook beside `gembawalk phase`: python -m tests.benchmarks.hook PROJECT ITEM

Give it a copy of a project, and one of its live items. Each figure is the median CPU time of a whole
process and its children, after one run to warm up.
"""

import json
import resource
import statistics
import subprocess
import sys

from tests.support.project import COMMAND

RUNS = 9


def cpu_seconds():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def timed(folder, command):
    words = ["hook", "tool"] if command else ["phase"]
    sent = json.dumps({"cwd": folder, "tool_name": "Bash", "tool_input": {"command": command}})
    before = cpu_seconds()
    subprocess.run(
        [COMMAND, *words], input=sent.encode(), cwd=folder, capture_output=True, check=True
    )
    return cpu_seconds() - before


def main(folder, item):
    for command in ("", "ls -l", "bd list --json | jq length", f"bd close {item}"):
        _, *times = (timed(folder, command) for _ in range(RUNS + 1))
        print(f"{statistics.median(times) * 1000:5.0f} ms  {command or 'gembawalk phase'}")


if __name__ == "__main__":
    main(*sys.argv[1:])
