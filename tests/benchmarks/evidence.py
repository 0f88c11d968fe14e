"""How well gembawalk finds each closed item's commits, on real projects with a Beads backlog.

uv run python -m tests.benchmarks.evidence PROJECTS.tsv CLONES... [--use tune] [--links FILE]

The table has the columns `repository`, `commit` and `use`. A clone is a folder with the repository's
name, in any of CLONES. docs/evidence.md says what each figure means.
"""

import argparse
import asyncio
import csv
import os
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from gembawalk.core.backlog import work
from gembawalk.core.evidence import evidence, inference
from gembawalk.core.session import Caller
from gembawalk.core.sources import sources
from gembawalk.core.startup import open_session
from gembawalk.domain.base.dates import DAY, iso
from gembawalk.domain.base.text import digest
from gembawalk.domain.work.evidence import Link
from tests.benchmarks.evidence_copies import Original, seconds, without_citations, write_export

HOUR = 3600
DECOY_ROUNDS, MAX_DECOYS_IN_A_ROUND = 4, 30
SAMPLE_SIZE, SEED = 100, 1
MAX_FILES, MAX_LINES = 4, 8


def found(root, ids):
    """The evidence of each item, as `item show` would gather it."""

    async def gather():
        async with open_session(root, Caller(offline=True)) as session:
            await sources.refresh(session)
            if trouble := await sources.unreadable(session, git=True):
                raise SystemExit(trouble)
            await inference.catch_up(session)
            works = await work.get(session, ids)
            return dict(zip(works, await evidence.gather(session, [*works.values()]), strict=True))

    return asyncio.run(gather())


def share(part, whole):
    return f"{part}/{whole} = {part / whole:.1%}" if whole else "none"


def link_id(item, commit):
    return digest(item, commit.sha)[:8]


def against_named(project, items, labels):
    """Judge the links of the closed items that a commit named before the ids were wiped.

    A link is right if its commit had named the item, unless `labels` has a reader's word on it.
    """
    with_right = right = inferred = 0
    for id, each in items.items():
        good = [c for c in each.commits if labels.get(link_id(id, c), project.had_named(id, c.sha))]
        with_right += bool(good)
        inferred += sum(c.link is Link.INFERRED for c in each.commits)
        right += sum(c.link is Link.INFERRED for c in good)
    return f"found {share(with_right, len(items))}, inferred links right {share(right, inferred)}"


def disputed(project, items):
    """The inferred links that no id bears out, and as many that one does, so as not to lead a reader."""
    links = [
        (id, c) for id, e in sorted(items.items()) for c in e.commits if c.link is Link.INFERRED
    ]
    borne_out = [(id, c) for id, c in links if project.had_named(id, c.sha)]
    others = [each for each in links if each not in borne_out]
    return others + random.Random(SEED).sample(borne_out, min(len(borne_out), len(others)))


def read_labels(path):
    rows = (line.split("\t") for line in path.read_text().splitlines())
    return {row[0]: row[1] == "good" for row in rows if row[1:]}


def write_links(path, links, total):
    """`links` has the project, the item and the commit of each."""
    text = "".join(f"{link_id(*link[1:])}\n{laid_out(*link)}\n\n" for link in links)
    path.write_text(f"{len(links)} of {total} links\n\n{text}", errors="replace")


def closed_later(records, most_hours):
    """As if the tracker were brought up to date some hours after the work."""
    rng = random.Random(SEED)
    for each in records:
        at = seconds(each.get("closed_at"))
        late = iso(at + rng.uniform(1, most_hours) * HOUR)
        yield each | {"closed_at": late} if at else each


def decoys(project, root, together=1):
    """Close tickets that nobody worked on, `together` at a time, a minute after a random commit."""
    parents = {
        link["depends_on_id"]
        for each in project.records.values()
        for link in each.get("dependencies") or ()
        if link["type"].startswith("parent")
    }
    worked_on = parents | project.named.keys() | project.closed_on_a_branch
    unworked = [
        each
        for id, each in project.records.items()
        if each.get("status") in ("open", "deferred") and id not in worked_on
    ]
    hosts = [commit for commit in project.commits.values() if commit.paths]
    with_work = total = 0
    for seed in range(DECOY_ROUNDS if unworked else 0):
        rng, fakes = random.Random(seed), {}
        for n, each in enumerate(rng.sample(unworked, min(len(unworked), MAX_DECOYS_IN_A_ROUND))):
            if n % together == 0:
                at = rng.choice(hosts).authored_at + 60
            times = {"created_at": iso(at - 5 * DAY), "closed_at": iso(at), "updated_at": iso(at)}
            fakes[each["id"]] = each | times | {"status": "closed"}
        write_export(root, (project.records | fakes).values())
        with_work += sum(bool(each.commits) for each in found(root, fakes).values())
        total += len(fakes)
    return share(with_work, total)


def coverage(items):
    """Each item counts under the surest kind of link that it has."""
    kinds = [min((c.link for c in e.commits), key=[*Link].index) for e in items if e.commits]
    by_kind = ", ".join(f"{kind} {count}" for kind, count in Counter(kinds).most_common())
    return f"{share(len(kinds), len(items))} ({by_kind})"


def laid_out(project, id, link):
    """What a reader needs to judge a link. The rule that made it is left out, so as not to lead."""

    def flat(text, most):
        return " ".join((text or "").split())[:most]

    record, commit = project.records[id], project.commits[link.sha]
    ticket = project.records.get(link.child, record)
    fields = ("description", "close_reason", "notes")
    closed_at = seconds(ticket.get("closed_at"))
    rows = {
        "item": f"{project.root.name} {id} {flat(record['title'], 200)}",
        "its child": link.child and f"{link.child} {flat(ticket['title'], 200)}",
        **{key: flat(ticket.get(key), 400) for key in fields},
        "commit": f"{link.sha[:10]} {flat(' | '.join(filter(None, commit.message.splitlines())), 1500)}",
        "files": f"{len(link.files)}: {' '.join(file.path for file in link.files[:40])}",
        "made": closed_at
        and f"{(commit.authored_at - closed_at) / HOUR:+.1f} hours from the closing",
    }
    head = [f"  {key}: {text}" for key, text in rows.items() if text]
    return "\n".join([*head, *excerpts(link.files, ticket["title"])])


def excerpts(files, title):
    """Some changed lines of a few files. In a large commit, those with most of the title's words."""
    words = set(re.findall(r"\w{4,}", title.lower()))
    changed = {
        file.path: [f"{n.sign}{n.text.strip()[:140]}" for n in file.lines if n.sign in "+-"]
        for file in files
        if not file.withheld and (not file.generated or not files[1:])
    }

    def shared(text):
        return sum(word in text.lower() for word in words)

    for path in sorted(changed, key=lambda path: (-shared(path), -len(changed[path])))[:MAX_FILES]:
        lines = [line for line in changed[path] if line[1:]]
        best = sorted(range(len(lines)), key=lambda at: -shared(lines[at]))[:MAX_LINES]
        yield f"  --- {path} ({len(changed[path])} lines changed)"
        yield from (f"    {lines[at]}" for at in sorted(best))


def measure(project, scratch, options):
    """Print one project's figures. Return its links with the ids left in, and the disputed ones."""

    def copy(name, records, *, wipe=True, with_history=True):
        root = project.copy(scratch / name / project.root.name, wipe=wipe)
        write_export(root, records, with_history=with_history)
        return root

    def say(what, figures):
        print(f"  {what:<44}{figures}", flush=True)

    print(project.root.name)
    records = [*project.records.values()]
    uncited = [*map(without_citations, records)]
    as_it_is = copy("as-it-is", records, wipe=False)
    items = found(as_it_is, project.closed)
    say("ids left in: closed items with evidence", coverage(items.values()))
    links = [(project, id, c) for id, each in sorted(items.items()) for c in each.commits]
    if options.only_links:
        return links, []
    named = [id for id in project.closed if project.named.get(id)]
    wiped = copy("wiped", records)
    say("ids wiped: by any link", against_named(project, found(wiped, named), {}))
    write_export(wiped, uncited)
    inferred = found(wiped, named)
    say("ids wiped: by inference alone", against_named(project, inferred, {}))
    if options.labels:
        say("and with the labels", against_named(project, inferred, read_labels(options.labels)))
    late = copy("late", closed_later(uncited, 24), with_history=False)
    say("and closed 1-24 h late, no export history", against_named(project, found(late, named), {}))
    say("decoys that get work: ids left in", decoys(project, as_it_is))
    say("decoys that get work: ids wiped", decoys(project, wiped))
    say("and closed five at a time", decoys(project, wiped, together=5))
    return links, [(project, *link) for link in disputed(project, inferred)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--use", default="", help="only the rows whose `use` starts with this")
    parser.add_argument("--links", type=Path, help="write a random sample of the links here")
    parser.add_argument("--only-links", action="store_true", help="leave out the other figures")
    parser.add_argument("--seed", type=int, default=SEED, help="of the sample")
    parser.add_argument("--size", type=int, default=SAMPLE_SIZE, help="of the sample")
    parser.add_argument("--disputed", type=Path, help="write the inferred links to label here")
    parser.add_argument("--labels", type=Path, help="for those: lines of id, a tab, good or bad")
    options = parser.parse_args()
    links, to_label = [], []
    for row in csv.DictReader(options.table.read_text().splitlines(), delimiter="\t"):
        if not row["use"].startswith(options.use):
            continue
        name = row["repository"].rpartition("/")[2]
        clones = [folder / name for folder in options.clones if (folder / name).is_dir()]
        if not clones:
            parser.error(f"there is no clone of {row['repository']}")
        with tempfile.TemporaryDirectory() as scratch:
            for place in ("CACHE", "CONFIG", "DATA"):
                os.environ[f"XDG_{place}_HOME"] = f"{scratch}/{place}"
            project = Original(clones[0].resolve(), row["commit"])
            its_links, its_disputed = measure(project, Path(scratch), options)
            links, to_label = links + its_links, to_label + its_disputed
    draw = random.Random(options.seed).sample
    if options.links:
        write_links(options.links, draw(links, min(len(links), options.size)), len(links))
    if options.disputed:
        write_links(options.disputed, draw(to_label, len(to_label)), len(to_label))


if __name__ == "__main__":
    main()
