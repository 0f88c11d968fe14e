"""What the agenda proposes on real projects, as each of them was on some of its working days.

uv run python -m tests.benchmarks.proposals PROJECT... [--days N] [--sample FILE] [--labels FILE]

`--left` also takes the proposals that each backlog would have if it were left alone for so many days.
`--sample` writes random proposals with their tickets and commits, and no word of the rules, for
someone to label. `--labels` reads their answers: a line of NUMBER, a tab, and yes or no.
"""

import argparse
import asyncio
import os
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

from gembawalk.core.backlog import work
from gembawalk.core.session import Caller
from gembawalk.core.startup import open_session
from gembawalk.core.sync.sync import sync
from gembawalk.core.walk import agenda, briefs, triage
from gembawalk.domain.base.dates import DAY, day
from gembawalk.domain.base.text import shorten
from gembawalk.domain.walk.agenda import Section
from gembawalk.domain.work.actions import LINKS
from tests.benchmarks.past_days import replay

QUESTION = """You lead this project. For each numbered proposal, would you ratify it as it is, without
editing it? Say no if it is wrong, premature, or not worth a write. Answer with a line for each:
the number, a tab, yes or no, a tab, and a short reason.
"""


def ticket(item, limit):
    yield f"{item.id}: {item.title}"
    yield (
        f"  P{item.priority} {item.type}, {item.status}, assignee {item.assignee or 'none'}, "
        f"filed {day(item.created_at)}, updated {day(item.updated_at)}, labels {list(item.labels)}"
    )
    texts = {"Description": item.description, "Criteria": item.acceptance, "Notes": item.notes}
    texts |= {f"Comment of {day(each.at)}": each.text for each in item.comments[-3:]}
    for name, text in texts.items():
        ends = text if len(text) <= limit else f"{text[: limit // 2]} […] {text[-limit // 2 :]}"
        yield from [f"  {name}: {shorten(ends, limit + 10)}"] if text else ()


async def described(session, brief):
    case, actions = brief.case, brief.framing.actions
    lines = [f"Today is {day(case.now)}.", *ticket(case.item, 1400)]
    related = {
        "Parent": case.relations.parents,
        "Child": case.relations.children,
        "Blocked by": (*case.relations.blockers, *case.relations.cleared),
        "Blocks": case.relations.blocks,
    }
    lines += [f"  {name}: {ref}" for name, refs in related.items() for ref in refs[:12]]
    for commit in case.evidence.commits[-6:]:
        where = "on the main line" if commit.on_main else "on a branch"
        paths = ", ".join(file.path for file in commit.files[:8])
        lines.append(
            f"  Commit {commit.sha[:7]}, {day(commit.at)}, {where}: {commit.subject} [{paths}]"
        )
    for other in (await work.get(session, [a.value for a in actions if a.kind in LINKS])).values():
        lines += ["The other item is", *ticket(other.item, 700)]
    return "\n".join(
        [*lines, f"SAID: {brief.framing.text}", f"PROPOSED: {brief.framing.proposal(case.item.id)}"]
    )


async def walk(root, now, proposals, *, counted=True):
    """Return how many backlog entries the agenda has, and how many of them propose nothing."""
    async with open_session(root, Caller(offline=True), lambda: now) as session:
        await sync(session)
        entries = (await agenda.build(session)).entries
        names = [entry.id for entry in entries if entry.kind.section is Section.BACKLOG]
        idle = 0
        if not counted:  # only what may be a new proposal is worth reading
            proposed = (await triage.kept(session)).reasons
            known = {key[1] for key in proposals if key[0] == root.name}
            names = [name for name in names if name not in known and name in proposed]
        for found in (await work.get(session, names)).values():
            brief = await briefs.brief(session, found, infer=False)
            idle += not brief.framing.actions
            key = root.name, found.item.id, *(action.kind for action in brief.framing.actions)
            if brief.framing.actions and key not in proposals:
                proposals[key] = await described(session, brief)
    return len(names), idle


def measure(options, scratch):
    proposals = {}
    print("| Project | Agendas | Backlog entries | Propose nothing | Agendas within a quarter |")
    print("|---|---|---|---|---|")
    for project in options.projects:
        root, sizes = scratch / project.name, []
        for at in replay(project, root, options.days, options.offset):
            sizes.append(asyncio.run(walk(root, at + DAY / 2, proposals)))
            for days in options.left:
                asyncio.run(walk(root, at + days * DAY, proposals, counted=False))
        total, idle = map(sum, zip(*sizes, strict=True))
        within = sum(4 * nothing <= size for size, nothing in sizes)
        print(f"| {project.name} | {len(sizes)} | {total} | {idle} | {within} |", flush=True)
        total, idle = asyncio.run(walk(root, time.time(), proposals))
        print(
            f"| {project.name}, left until today | 1 | {total} | {idle} | {int(4 * idle <= total)} |"
        )
    return proposals


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", type=lambda name: Path(name).resolve())
    parser.add_argument("--days", type=int, default=8, help="how many working days of each")
    parser.add_argument("--offset", type=int, default=0, help="take other days")
    parser.add_argument("--left", type=int, nargs="*", default=(), help="days to leave each alone")
    parser.add_argument("--sample", type=Path)
    parser.add_argument("--size", type=int, default=60)
    parser.add_argument("--labels", type=Path)
    options = parser.parse_args()
    if options.labels:
        answers = Counter(line.split("\t")[1] for line in options.labels.read_text().splitlines())
        print(f"{answers['yes']} of {answers.total()} are worth ratifying as they are")
        return
    with tempfile.TemporaryDirectory(prefix="gembawalk-bench-") as scratch:
        os.environ |= {
            f"XDG_{kind}_HOME": f"{scratch}/{kind}" for kind in ("CONFIG", "CACHE", "DATA")
        }
        proposals = measure(options, Path(scratch))
    kinds = Counter(" and ".join(key[2:]) for key in proposals)
    print(f"\n{len(proposals)} distinct proposals: {dict(kinds)}")
    if options.sample:
        drawn = random.Random(1).sample(sorted(proposals), min(options.size, len(proposals)))
        parts = (f"=== {n} ({key[0]})\n{proposals[key]}\n" for n, key in enumerate(drawn, 1))
        options.sample.write_text("\n".join([QUESTION, *parts]))


if __name__ == "__main__":
    main()
