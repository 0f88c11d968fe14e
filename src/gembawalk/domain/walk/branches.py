"""Stale branches, as one entry on the agenda."""

import shlex
from collections.abc import Mapping, Sequence

from gembawalk.domain.base.dates import DAY, day
from gembawalk.domain.base.text import count, listing
from gembawalk.domain.work.items import GIT, Item

STALE_BRANCHES = "git:branches"
STALE_BRANCH_AFTER = 14 * DAY
_MAX_LISTED = 200


def stale_branches(unmerged: Sequence[Item], merged: Mapping[str, str]) -> Item:
    """`merged` has each local branch whose work has landed, with the flag that deletes it."""
    lines = []
    for flag in ("-d", "-D"):
        if names := [name for name in merged if merged[name] == flag][:_MAX_LISTED]:
            how = "merged" if flag == "-d" else "squashed or rebased onto the main line"
            command = shlex.join(["git", "branch", flag, "--", *names])
            lines += [f"These were {how}. To delete them:", "", f"    {command}", ""]
    lines += ["These never reached the main line:", ""] if unmerged else []
    lines += [
        f"- {each.title.removeprefix('Branch ')} ({each.assignee}, {day(each.updated_at)})"
        for each in unmerged[:_MAX_LISTED]
    ]
    sizes = ((len(merged), "merged"), (len(unmerged), "unmerged"))
    tally = " and ".join(f"{size:,} {words}" for size, words in sizes if size)
    title = f"{count(len(merged) + len(unmerged), 'stale branch', 'stale branches')}: {tally}"
    title += f" ({listing([each.id for each in unmerged])})" if unmerged else ""
    return Item(STALE_BRANCHES, title, GIT, type="branches", description="\n".join(lines).strip())
