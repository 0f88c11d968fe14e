"""Find the last release among a repository's tags."""

import re

from gembawalk.domain.work.releases import release_tags
from gembawalk.trackers.git.commands import WORK_ONLY, Git


async def last_release(git: Git) -> tuple[str, list[str]]:
    """The latest release tag behind HEAD, and the paths that have changed since."""
    if not release_tags((await git("tag", "--list", "--no-column")).split()):
        return "", []
    log = ["log", "--date-order", "--simplify-by-decoration", "--decorate-refs=refs/tags"]
    tagged = await git.maybe(*log, "--decorate=short", "--no-color", "--format=%D", "HEAD", "--")
    if not (tags := release_tags(re.findall(r"(?m)tag: (\S+?)(?:, |$)", tagged))):
        return "", []
    changed = await git("diff", "--name-only", "-z", f"refs/tags/{tags[0]}", "HEAD", *WORK_ONLY)
    return tags[0], [path for path in changed.split("\0") if path]
