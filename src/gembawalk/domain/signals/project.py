"""Signals about the project as a whole. Their notes are said once for a walk."""

from gembawalk.domain.base.text import count, listing
from gembawalk.domain.signals.registry import Finding, project_signal
from gembawalk.domain.work.case import Project


@project_signal(
    80, "open bugs at P0 or P1", "Close the bugs, or lower their priority.", counts_items=True
)
def open_critical_bugs(project: Project) -> Finding | None:
    if not (bugs := project.critical_bugs):
        return None
    names = [bug.id for bug in bugs]
    text = f"{count(len(bugs), 'P0 or P1 bug is', 'P0 or P1 bugs are')} open: {listing(names)}."
    basis = " ".join(sorted(f"{bug.id}:{bug.priority}" for bug in bugs))
    return Finding(text, str(bugs[0]), "backlog", basis=basis, items=tuple(names))


@project_signal(50, "uncommitted changes", "Commit or stash the changes.")
def dirty_tree(project: Project) -> Finding | None:
    if not (dirty := project.dirty):
        return None
    text = f"{count(len(dirty), 'file has', 'files have')} uncommitted changes: {listing(dirty)}."
    return Finding(text, dirty[0], "git status", basis=project.tree)


@project_signal(50, "no release notes since the last tag", "Commit an entry to the changelog.")
def release_notes_gap(project: Project) -> Finding | None:
    changed = project.changed_since_tag
    if not changed or project.release_notes.cover(changed):
        return None
    files = count(len(changed), "file has", "files have")
    text = f"{files} changed since {project.last_tag}, and the release notes have not."
    return Finding(text, project.last_tag, "last tag", basis=project.tree)
