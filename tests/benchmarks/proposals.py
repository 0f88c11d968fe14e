"""What the agenda proposes on real projects, as each of them was on some of its working days.

uv run python -m tests.benchmarks.proposals PROJECT... [--days N] [--sample FILE [--seen FILE]]
uv run python -m tests.benchmarks.proposals --labels FILE

`--left` also takes the proposals that each backlog would have if it were left alone for so many days.
`--sample` writes random proposals with their tickets and commits, and no word of the rules, for
someone to label. No kind of action takes more than a third of it while others are left, and what is in
the earlier sample `--seen` comes last. `--labels` reads their answers: a line of NUMBER, a tab, and
yes or no.
"""

import argparse
import asyncio
import os
import random
import re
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
from gembawalk.domain.evidence.inference.terms import terms_of
from gembawalk.domain.walk.agenda import Reason, Section
from gembawalk.domain.work.actions import LINKS
from tests.benchmarks.past_days import changes, check_out, days_with_commits, git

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


def later_commits(root, item):
    """Give the commits since it was filed that share most words with its title, for a labeller to weigh."""
    wanted = terms_of(item.title) | terms_of(item.id.partition("-")[2])
    since, form = f"--since=@{item.created_at:.0f}", "--format=%x00%h, %cs: %s%x01%b%x01"
    log = git(root, "log", since, form, "--name-only", "--no-renames", "--", ".", ":!.beads")
    commits = [each.split("\x01") for each in log.split("\0")[1:]]
    scored = [(2 * len(wanted & terms_of(c[0])) + len(wanted & terms_of(c[1])), c) for c in commits]
    for score, (head, body, paths) in sorted(scored, key=lambda each: -each[0])[:4]:
        if score > 2:
            yield f"  Like it: {head} ({shorten(body, 240)}) [{', '.join(paths.split()[:6])}]"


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
    lines += later_commits(session.workspace.root, case.item)
    for other in (await work.get(session, [a.value for a in actions if a.kind in LINKS])).values():
        lines += ["The other item is", *ticket(other.item, 700)]
        lines += [f"  Blocked by: {ref}" for ref in other.relations.blockers[:12]]
    return "\n".join(
        [*lines, f"SAID: {brief.framing.text}", f"PROPOSED: {brief.framing.proposal(case.item.id)}"]
    )


async def walk(root, now, proposals, *, counted=True):
    """Add the new proposals. Count the backlog entries, and by kind those that propose nothing."""
    async with open_session(root, Caller(offline=True), lambda: now) as session:
        await sync(session)
        entries = (await agenda.build(session)).entries
        kinds = {e.id: e.kind.name.lower() for e in entries if e.kind.section is Section.BACKLOG}
        kinds = kinds if counted else {}
        known, idle = {key[1] for key in proposals if key[0] == root.name}, Counter()
        # One with no reason of its own is shown only if something else brings it to the agenda.
        shown = {name for name, why in (await triage.kept(session)).reasons.items() if why}
        unseen = (shown | {e.id for e in entries if e.kind is Reason.STALE}) - known
        for name, found in (await work.get(session, {*kinds, *unseen})).items():
            brief = await briefs.brief(session, found, infer=False)
            key = root.name, name, *(action.kind for action in brief.framing.actions)
            if not brief.framing.actions:
                idle.update([kinds[name]] if name in kinds else ())
            elif key not in proposals:
                proposals[key] = await described(session, brief)
    return len(kinds), idle


def row(name, agendas):
    total, idle = sum(size for size, _ in agendas), sum((each for _, each in agendas), Counter())
    within = sum(4 * each.total() <= size for size, each in agendas)
    print(
        f"| {name} | {len(agendas)} | {total} | {idle.total()}: {dict(idle)} | {within} |",
        flush=True,
    )


def draw(proposals, size, seen):
    """Draw at random, first within a third for each kind. `seen` has an earlier sample's items."""
    keys, taken, drawn = random.Random(1).sample(sorted(proposals), len(proposals)), Counter(), []
    for key in sorted(keys, key=lambda key: key[1] in seen):
        if len(drawn) < size and taken[key[2]] < size / 3:
            taken[key[2]] += 1
            drawn.append(key)
    drawn += [key for key in keys if key not in drawn][: size - len(drawn)]
    print(f"Drawn: {dict(Counter(' and '.join(key[2:]) for key in drawn))}")
    print(f"{len(drawn)} in all, of which {sum(key[1] in seen for key in drawn)} were seen before")
    return random.Random(2).sample(drawn, len(drawn))


def measure(options, scratch):
    proposals = {}
    print("| Project | Agendas | Backlog entries | Propose nothing | Agendas within a quarter |")
    print("|---|---|---|---|---|")
    for project in options.projects:
        root, sizes = scratch / project.name, []
        counted = days_with_commits(project, options.days, options.offset)
        others = changes(project) if options.every_change else []
        for sha, at in check_out(project, root, sorted({*counted, *others}, key=lambda c: c[::-1])):
            if (sha, at) in counted:
                sizes.append(asyncio.run(walk(root, at + DAY / 2, proposals)))
            for days in options.left:
                asyncio.run(walk(root, at + days * DAY, proposals, counted=False))
        row(project.name, sizes)
        row(f"{project.name}, left until today", [asyncio.run(walk(root, time.time(), proposals))])
    return proposals


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", type=lambda name: Path(name).resolve())
    parser.add_argument("--days", type=int, default=8, help="how many working days of each")
    parser.add_argument("--offset", type=int, default=0, help="take other days")
    parser.add_argument("--left", type=int, nargs="*", default=(), help="days to leave each alone")
    parser.add_argument(
        "--every-change", action="store_true", help="leave it after each change too"
    )
    parser.add_argument("--sample", type=Path)
    parser.add_argument("--seen", type=Path, help="an earlier sample")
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
        earlier = options.seen.read_text() if options.seen else ""
        drawn = draw(proposals, options.size, set(re.findall(r"Today is .*\n(\S+): ", earlier)))
        parts = (f"=== {n} ({key[0]})\n{proposals[key]}\n" for n, key in enumerate(drawn, 1))
        options.sample.write_text("\n".join([QUESTION, *parts]))


if __name__ == "__main__":
    main()
