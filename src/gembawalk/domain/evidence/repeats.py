"""Count one change once, however it travelled."""

from collections import Counter
from collections.abc import Iterable, Sequence
from zlib import crc32

from gembawalk.domain.base.text import digest
from gembawalk.domain.work.evidence import ADDED, REMOVED, Commit

_Change = frozenset[tuple[str, int]]


def line_sum(lines: Iterable[bytes]) -> int:
    """A hash that adds up: a change is its added lines' sum less its removed lines' sum."""
    return sum(map(crc32, lines))


def _change(commit: Commit) -> _Change:
    """What a commit does to each file, whatever the line numbers. A revert has the opposite."""
    sums: Counter[str] = Counter()
    for file in commit.files:
        added, removed = (
            [line.text.encode() for line in file.lines if line.sign == sign]
            for sign in (ADDED, REMOVED)
        )
        if file.binary:  # GitHub shortens a blob's id
            added, removed = [file.new_blob[:7].encode()], [file.old_blob[:7].encode()]
        sums[file.path] += line_sum(added) - line_sum(removed)
    return frozenset(sums.items())


def without_repeats(commits: Sequence[Commit]) -> list[Commit]:
    """Of a commit and its cherry-pick or rebase, keep one, and prefer the main line's.

    A change that was reverted and then applied again is no repeat. The order is kept.
    """
    standing: dict[_Change, int] = {}
    kept: dict[int, Commit] = {}
    for number, commit in enumerate(commits):
        change = _change(commit)
        if not any(total for _, total in change):  # lines or files only moved
            change |= {(commit.subject, 0)}
        elif standing.pop(frozenset((path, -total) for path, total in change), None) is not None:
            kept[number] = commit
            continue
        first = standing.setdefault(change, number)
        if first != number and _builds_on(commit, kept[first]):
            first = standing[change] = number
        if first == number or (commit.on_main and not kept[first].on_main):
            kept[first] = commit
    return list(kept.values())


def _builds_on(commit: Commit, earlier: Commit) -> bool:
    """A commit that starts from another's result is a new change, even with the very same lines."""
    results = {(file.path, file.new_blob) for file in earlier.files if file.new_blob}
    return any((file.path, file.old_blob) in results for file in commit.files)


def outside_pulls(
    commits: Sequence[Commit], pulls: Sequence[Commit], inside: Sequence[Commit]
) -> list[Commit]:
    """The commits that are neither a pull request's squash nor among the commits `inside` it."""
    if not pulls:
        return list(commits)
    covered = {_change(commit) for commit in (*pulls, *inside)}
    numbers, shas = tuple(f"(#{pull.pull})" for pull in pulls), {each.sha for each in inside}
    commits = [commit for commit in commits if commit.sha not in shas]
    return [c for c in commits if not c.subject.endswith(numbers) and _change(c) not in covered]


def change_ids(commits: Sequence[Commit]) -> tuple[str, ...]:
    """A digest of each commit's change, and last of all of them together, as their squash has it."""
    changes, whole = [dict(_change(commit)) for commit in commits], Counter[str]()
    for commit, change in zip(commits, changes, strict=True):
        if not any(change.values()):  # lines or files only moved, which the sums do not show
            moved = [(f.old_path, f.path, [n.sign + n.text for n in f.lines]) for f in commit.files]
            change[digest(commit.subject, moved)] = 1
        whole.update(change)
    net = {path: total for path, total in whole.items() if total}
    return tuple(digest(each) for each in (*changes, net)) if commits else ()
