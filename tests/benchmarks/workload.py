"""A large workspace, made from any Beads backlog or from generated text, or a real project's."""

import asyncio
import json
import random
import subprocess
import time
from pathlib import Path

from gembawalk.domain.base.dates import DAY, instant, iso
from gembawalk.store import values
from tests.support.project import Project

_VOCABULARY = """cache request handler retry index query session export invoice parser timeout schema
worker the of when should after before each with from queue report upload client server config"""
_WORDS = _VOCABULARY.split()


def _generated(rng):
    def words(least, most):
        return " ".join(rng.choices(_WORDS, k=rng.randint(least, most)))

    steps = "\n".join(
        f"- {words(5, 16)} `{rng.choice(_WORDS)}.py`" for _ in range(rng.randint(2, 12))
    )
    return {
        "title": words(4, 10).capitalize(),
        "description": f"## Why\n{words(30, 120)}.\n\n## What\n{steps}",
        "issue_type": rng.choice(["task", "task", "feature", "bug"]),
    }


def records(count, backlog=None, seed=1):
    """Four in ten are live, one in twenty is an epic, and a fifth have a blocker."""
    rng, now = random.Random(seed), time.time()
    lines = Path(backlog).read_text().splitlines() if backlog else []
    real = [each for each in map(json.loads, lines) if each.get("description")]
    for n in range(count):
        text = rng.choice(real) if real else _generated(rng)
        links = [] if n % 20 == 0 else [(f"big-{n - n % 20}", "parent-child")]
        links += [(f"big-{n - 1}", "blocks")] if n % 20 > 1 and rng.random() < 0.2 else []
        at = iso(now - rng.uniform(0, 400) * DAY)
        yield {
            **{
                key: text[key]
                for key in ("description", "acceptance_criteria", "notes")
                if key in text
            },
            "id": f"big-{n}",
            "title": f"{text['title']} {n}",
            "issue_type": "epic" if n % 20 == 0 else text["issue_type"].replace("epic", "task"),
            "status": rng.choices(["closed", "open", "in_progress"], [60, 39, 1])[0],
            "priority": rng.choices(range(5), [1, 9, 50, 30, 10])[0],
            "created_at": at,
            "updated_at": at,
            "dependencies": [{"depends_on_id": to, "type": how} for to, how in links],
        }


def _with_waiting(made, waiting):
    rng, now = random.Random(3), time.time()
    for record in made:
        if record["status"] == "closed" and waiting:
            waiting -= 1
            record["closed_at"] = record["updated_at"] = iso(now - rng.uniform(0.1, 5) * DAY)
        yield record


def make(root, items, commits, backlog=None, waiting=0, *, up_to_today=False):
    """`waiting` of the closed items were closed in the last five days."""
    (root / ".beads").mkdir(parents=True)
    with (root / ".beads" / "issues.jsonl").open("w") as file:
        file.writelines(
            json.dumps(record) + "\n" for record in _with_waiting(records(items, backlog), waiting)
        )
    age = commits * 600 + 3600 if up_to_today else 400 * DAY
    rng, start, stream = random.Random(2), int(time.time() - age), []
    for n in range(commits):
        message = f"Change {rng.choice(_WORDS)} (big-{rng.randrange(items)})"
        code = "".join(f"{rng.choice(_WORDS)}_{k} = {rng.choice(_WORDS)}({n})\n" for k in range(20))
        stream.append(
            f"commit refs/heads/main\ncommitter dev <dev@example.com> {start + n * 600} +0000\n"
            f"data {len(message)}\n{message}\nM 644 inline src/m{n % 30}/f{n % 499}.py\n"
            f"data {len(code)}\n{code}\n"
        )
    subprocess.run(["git", "init", "-q", "-b", "main"], cwd=root, check=True)
    subprocess.run(
        ["git", "fast-import", "--quiet"], cwd=root, input="".join(stream), text=True, check=True
    )
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=root, check=True)
    # Git rereads every file that is as young as its index. In a repository in use, few are.
    time.sleep(1.1)
    subprocess.run(["git", "update-index", "-q", "--refresh"], cwd=root, check=True)
    return root


def first_opened(root, at):
    """What was finished from a week before that time on is to wait. Nothing is read yet."""

    async def store():
        async with Project(root).session() as session:
            await values.FIRST_RUN.set(session.db, at)

    asyncio.run(store())
    return root


def copy_of(project, root):
    """A real project, in which the last week that had closings waits for review."""
    subprocess.run(["cp", "-a", project, root], check=True)
    subprocess.run(["git", "update-index", "-q", "--refresh"], cwd=root)
    # With its own remotes, the copy would have `gh` ask GitHub for the project's issues.
    for remote in subprocess.check_output(["git", "remote"], cwd=root, text=True).split():
        subprocess.run(
            ["git", "remote", "set-url", remote, Path(project).resolve()], cwd=root, check=True
        )
    lines = (root / ".beads" / "issues.jsonl").read_text().splitlines()
    return first_opened(root, max(instant(json.loads(line).get("closed_at")) for line in lines))
