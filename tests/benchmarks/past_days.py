"""A real project as it was at the end of some of its working days."""

import subprocess

from gembawalk.domain.base.dates import day


def git(root, *words):
    return subprocess.run(
        ["git", *words], cwd=root, check=True, capture_output=True, text=True
    ).stdout.strip()


def changes(project, path=".beads"):
    """Give each commit that changed `path`, and its time, oldest first."""
    log = git(project, "log", "--first-parent", "--format=%H %ct", "--", *filter(None, [path]))
    return [(sha, int(at)) for sha, at in map(str.split, reversed(log.splitlines()))]


def _spread(commits, days, offset):
    last = {day(at): (sha, at) for sha, at in commits}
    every = [last[name] for name in sorted(last)]
    step = max(1, len(every) // days)
    return every[::-1][offset % step :: step][:days][::-1]


def working_days(project, days, offset):
    """Spread over the days on which the backlog changed, give the last commit of each and its time."""
    return _spread(changes(project), days, offset)


def days_with_commits(project, days, offset):
    """As `working_days`, with every day that has a commit since the project has had a backlog."""
    began = min(at for _, at in changes(project))
    return _spread([each for each in changes(project, "") if each[1] >= began], days, offset)


def replay(project, root, days, offset=0):
    """Make `root` a copy of the project on each of those days in turn, and yield that day's time."""
    return (at for _, at in check_out(project, root, working_days(project, days, offset)))


def check_out(project, root, commits):
    """Make `root` a copy of the project at each of `commits` in turn, and yield it."""
    git(project, "init", "-q", "-b", "main", str(root))
    objects = git(project, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (root / ".git/objects/info/alternates").write_text(objects)
    git(root, "sparse-checkout", "set", "--no-cone", "/.beads/", "/.git*")
    for sha, at in commits:
        git(root, "reset", "-q", "--hard", sha)
        yield sha, at
