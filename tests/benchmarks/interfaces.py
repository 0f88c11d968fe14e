"""Time the same work through the command line, HTTP and MCP, on small and large workspaces.

python -m tests.benchmarks.interfaces [CLONE]...

A change is timed up to its preview, except for accepting, which has none. That needs a project
with more than a dozen items closed in its last week.
"""

import asyncio
import subprocess
import sys
from functools import partial
from pathlib import Path
from urllib.parse import quote

from gembawalk.demo import sample_project
from tests.benchmarks import workload
from tests.benchmarks.events import scratch_folder
from tests.benchmarks.servers import median_ms
from tests.support.project import COMMAND, Project
from tests.support.servers import Server, call, mcp_client

RUNS = 5
QUERY = "status:open priority:>=2 the"


def commands(item, live):
    """Each name has the words of its command, its request, and its tool's call, if it has them."""
    closing = {"items": live, "actions": [{"kind": "close", "value": "Stale"}]}
    return {
        "phase": (["phase"], ("GET", "project/phase"), ("get_phase", {})),
        "finished": (["finished"], ("GET", "finished"), None),
        "briefing": (["briefing"], ("GET", "briefing"), None),
        "item show": (["item", "show", item], ("GET", f"items/{item}"), None),
        "item send-back": (
            ["item", "send-back", item, "--note", "Why?"],
            ("POST", f"items/{item}/send-back", {"note": "Why?"}),
            None,
        ),
        "feedback": (None, ("GET", "feedback"), ("get_feedback", {})),
        "items --query": (
            ["items", "--query", QUERY],
            ("GET", f"items?query={quote(QUERY)}"),
            ("find_items", {"query": QUERY}),
        ),
        "item change, up to 40": (
            ["item", "change", *live, "--action", "close Stale"],
            ("POST", "items:change", closing),
            None,
        ),
        "item criteria": (["item", "criteria", item], None, None),
        "proof": (None, None, ("get_proof", {"item": item})),
        "secrets": (["secrets"], ("GET", "secrets"), None),
        "rule try": (["rule", "try", "code_without_tests"], None, None),
        "mute --rule": (
            ["mute", "--rule", "no_description"],
            ("PATCH", "perspectives/filter", {"mute_rules": ["no_description"]}),
            None,
        ),
        "persona export": (["persona", "export", "--dry-run"], None, None),
    }


async def measure(project):
    waiting = [each["id"] for each in project.json("finished") if ":" not in each["id"]]
    live = [each["id"] for each in project.json("items") if each["status"] == "open"][:40]
    item, times = waiting.pop(0), {}

    def run(words):
        done = subprocess.run(
            [COMMAND, *words], cwd=project.root, stdin=subprocess.DEVNULL, capture_output=True
        )
        assert done.returncode in (0, 3, 4), done

    def timed(action, *arguments):
        return median_ms(partial(asyncio.to_thread, action, *arguments), RUNS)

    with Server(project) as server:

        def send(*request):
            assert "error" not in (reply := server.operator.send(*request)).json, reply

        async with mcp_client(project) as client:
            for name, (words, request, tool) in commands(item, live).items():
                times[name] = [
                    words and await timed(run, words),
                    request and await timed(send, *request),
                    tool and await median_ms(partial(call, client, tool[0], **tool[1]), RUNS),
                ]
        times["item accept"] = [
            await timed(lambda: run(["item", "accept", waiting.pop()])),
            await timed(lambda: send("POST", "finished:accept", {"items": [waiting.pop()]})),
            None,
        ]
    return times


def main(*clones):
    with scratch_folder() as folder:
        roots = [
            sample_project(folder / "demo"),
            *(workload.copy_of(clone, folder / Path(clone).name) for clone in clones),
            workload.make(folder / "10,000 items", 10_000, 2000, waiting=500),
        ]
        results = [asyncio.run(measure(Project(root))) for root in roots]
    print(f"| CLI, HTTP, MCP, in ms | {' | '.join(root.name for root in roots)} |")
    for name in results[0]:
        cells = (" / ".join(f"{t:,.0f}" if t else "-" for t in each[name]) for each in results)
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
