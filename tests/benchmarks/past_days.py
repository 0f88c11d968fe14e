"""A real project as it was at the end of some of its working days."""

import subprocess

from gembawalk.domain.base.dates import day


def git(root, *words):
    return subprocess.run(
        ["git", *words], cwd=root, check=True, capture_output=True, text=True
    ).stdout.strip()


def working_days(project, days, offset):
    """Spread over the days on which the backlog changed, give the last commit of each and its time."""
    log = git(project, "log", "--first-parent", "--format=%H %ct", "--", ".beads").splitlines()
    last = {day(int(at)): (sha, int(at)) for sha, at in map(str.split, reversed(log))}
    every = [last[name] for name in sorted(last)]
    step = max(1, len(every) // days)
    return every[::-1][offset % step :: step][:days][::-1]


def replay(project, root, days, offset=0):
    """Make `root` a copy of the project on each of those days in turn, and yield that day's time."""
    git(project, "init", "-q", "-b", "main", str(root))
    objects = git(project, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (root / ".git/objects/info/alternates").write_text(objects)
    git(root, "sparse-checkout", "set", "--no-cone", "/.beads/", "/.git*")
    for sha, at in working_days(project, days, offset):
        git(root, "reset", "-q", "--hard", sha)
        yield at
