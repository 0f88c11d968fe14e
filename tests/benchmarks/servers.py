"""Time the main routes and MCP tools, on the demo and on a workspace of 10,000 items.

python -m tests.benchmarks.servers
"""

import asyncio
import statistics
import time
from functools import partial

from gembawalk.demo import sample_project
from tests.benchmarks import workload
from tests.benchmarks.events import scratch_folder
from tests.support.project import COMMAND, Project
from tests.support.servers import Server, call, mcp_client
from tests.support.terminal import Terminal

RUNS = 15
TASK = "Fix the crash on empty input"


async def median_ms(action, runs=RUNS):
    """After one run that is not counted."""
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        await action()
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times[1:])


async def measure(project):
    item = next(each["id"] for each in project.json("items") if each["status"] == "in_progress")
    project.write("draft.py", "class Draft:\n    pass\n")
    times = {}
    with Server(project) as server:
        for method, path, body in [
            ("GET", "project/phase", None),
            ("PATCH", "project/phase", {"phase": "validating"}),
            ("GET", "purviews", None),
            ("GET", "perspectives:recent", None),
            ("GET", f"perspectives?item={item}", None),
            ("GET", "agenda", None),
            ("GET", "items", None),
            ("POST", "gates:check", {"item": item}),
            ("POST", "escalations", {"text": "Which?", "item": item}),
        ]:
            assert "error" not in server.operator.send(method, path, body).json
            send = partial(asyncio.to_thread, server.operator.send, method, path, body)
            times[f"{method} {path.partition('?')[0]}"] = await median_ms(send)
    start = time.perf_counter()
    async with mcp_client(project) as client:
        times["mcp: start, once"] = (time.perf_counter() - start) * 1000
        for tool, arguments in [
            ("get_phase", {}),
            ("check_gate", {"item": item}),
            ("get_perspectives", {}),
            ("detect_persona", {"text": TASK}),
            ("escalate", {"text": "Which?"}),
            ("get_answer", {"id": "esc-1"}),
        ]:
            times[f"mcp: {tool}"] = await median_ms(partial(call, client, tool, **arguments))
        times["mcp: escalate, to on screen"] = await until_shown(project, client)
    return times


async def until_shown(project, client):
    """From an agent's call until an open walk, on a pty, counts the new escalation."""
    times, waiting = [], len(project.json("escalations"))
    with Terminal([COMMAND], project.root) as terminal:
        terminal.wait_for("Proposed")
        for number in range(1, RUNS + 1):
            terminal.drain(0.3 + number / 50)  # so that calls fall all over the walk's polling
            start = time.perf_counter() - terminal.started
            await call(client, "escalate", text=f"Question {number}")
            times.append((terminal.wait_for(f"{waiting + number} escalations") - start) * 1000)
    return statistics.median(times)


def main():
    with scratch_folder() as folder:
        roots = sample_project(folder / "shop"), workload.make(folder / "big", 10_000, 2000)
        small, large = (asyncio.run(measure(Project(root))) for root in roots)
    print(f"{f'median of {RUNS}, ms':28}{'demo':>8}{'10,000 items':>14}")
    for name in small:
        print(f"{name:28}{small[name]:8.0f}{large[name]:14.0f}")


if __name__ == "__main__":
    main()
