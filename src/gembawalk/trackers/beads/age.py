"""How recent an export file's data is. A clone or a checkout resets the file's own time."""

from pathlib import Path

from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.programs import ProgramError


async def exported_at(path: Path, newest_record: float) -> float:
    """Return the latest time at which the file is known to have matched the tracker."""
    path = path.resolve()
    git, only_export = Git(path.parent), ("--", f":(literal){path.name}")
    try:
        commit = await git.maybe("log", "-1", "--format=%at %ct %P", *only_export)
        as_committed = commit and not await git.maybe("status", "--porcelain", *only_export)
    except ProgramError:
        as_committed = False
    if not as_committed:  # git did not put this content here, so an export did
        return max(newest_record, path.stat().st_mtime)
    authored, committed, *parents = commit.split()
    # A shallow clone's first commit seems to add every file, however old.
    cut_off = not parents and await git.maybe("rev-parse", "--is-shallow-repository") == "true"
    if cut_off and newest_record:
        return newest_record
    return max(newest_record, min(float(authored), float(committed)))  # a rebase moves the second
