"""Combine an item's commits into one change for each file.

The commits need not be consecutive. Whatever others did to a file in between is taken for context,
on both sides of the change, so it is never shown as the item's.
"""

from collections.abc import Iterable, Sequence

from gembawalk.domain.base.text import count, digest
from gembawalk.domain.reader.files import FileChange, FileKind, kind_of, without_keys
from gembawalk.domain.reader.lines import DiffLine, Texts, numbered, of_patch, tidied, whole
from gembawalk.domain.reader.matching import matching
from gembawalk.domain.work.evidence import ADDED, KEPT, REMOVED, FileDiff

Patches = Sequence[FileDiff]
"""What each of an item's commits did to one file, oldest first."""


def by_file(patches: Iterable[FileDiff]) -> dict[str, list[FileDiff]]:
    """Group patches under the last name of their file."""
    files: dict[str, list[FileDiff]] = {}
    for patch in patches:
        before_renaming = files.pop(patch.old_path, [])
        files.setdefault(patch.path, []).extend([*before_renaming, patch])
    return files


def fingerprint(patch: FileDiff) -> str:
    changed = [line.sign + line.text for line in patch.lines if line.sign in (ADDED, REMOVED)]
    return digest(patch.path, patch.old_path, patch.new_blob if patch.binary else "", changed)


def withheld(patches: Patches) -> str:
    """Say why a file's lines are not shown, if they are not."""
    if any(each.withheld for each in patches):
        return "a secret file, which is never shown or sent"
    return "a binary file" if any(each.binary for each in patches) else ""


def blobs_wanted(patches: Patches) -> list[str]:
    """Name the blobs that would give the rest of the file. A generated one is not worth them."""
    if withheld(patches) or (len(patches) == 1 and kind_of(patches[0]) is FileKind.GENERATED):
        return []
    edits = (each for each in patches if not (each.created or each.deleted))
    return [blob for each in edits for blob in (each.new_blob, each.old_blob) if blob]


def combined(patches: Patches, texts: Texts) -> FileChange:
    """Line numbers are those of the last version, unless the change's `caveat` says otherwise."""
    first, last, reason = patches[0], patches[-1], withheld(patches)
    lines, caveat = (None, "") if reason else _woven(patches, texts)
    is_whole = lines is not None
    if lines is None:
        edits = [] if reason else [each for each in patches if each.lines]
        lines = [line for each in edits for line in of_patch(each)]
        if len(edits) > 1:
            caveat = (
                f"The whole file cannot be read, so its {len(edits)} commits follow one another, "
                "each with its own line numbers."
            )
    if [line.sign for line in lines[-2:]] == [REMOVED, ADDED] and lines[-2].text == lines[-1].text:
        caveat = caveat or "In its last line, only the line break at the end differs."
    old_path = first.old_path or first.path
    return FileChange(
        path=last.path,
        kind=kind_of(last),
        fingerprint=digest([fingerprint(each) for each in patches]),
        lines=without_keys(lines),
        whole=is_whole,
        old_path="" if first.created or old_path == last.path else old_path,
        created=first.created and not last.deleted,
        deleted=last.deleted,
        withheld=reason,
        caveat=caveat,
    )


def _woven(patches: Patches, texts: Texts) -> tuple[list[DiffLine] | None, str]:
    edits = [each for each in patches if each.lines]
    lines, lost = None, 0
    for patch in edits:
        if (later := whole(patch, texts)) is None:
            return None, ""
        lines, overwritten = (later, 0) if lines is None else _followed_by(lines, later)
        lost += overwritten
    if lines is not None and len(edits) > 1:
        lines = numbered(tidied(lines))
    caveat = f"Other work has replaced {count(lost, 'line')} of this item's. Its commits show them."
    return lines, caveat if lost else ""


def _followed_by(earlier: list[DiffLine], later: list[DiffLine]) -> tuple[list[DiffLine], int]:
    """Return both changes as one, and how many lines of the first were gone before the second."""
    after = [at for at, line in enumerate(earlier) if line.sign != REMOVED]
    before = [at for at, line in enumerate(later) if line.sign != ADDED]
    pairs = matching([earlier[at].text for at in after], [later[at].text for at in before])
    same = {before[j]: after[i] for i, j in pairs}
    lines: list[DiffLine] = []
    passed = lost = 0

    def pass_to(end: int) -> None:
        nonlocal lost
        lines.extend(line for line in earlier[passed:end] if line.sign == REMOVED)
        lost += sum(line.sign == ADDED for line in earlier[passed:end])

    for at, line in enumerate(later):
        if (was := same.get(at)) is None:
            lines.append(line)
            continue
        if was > passed:
            pass_to(was)
        passed = was + 1
        if line.sign == KEPT:
            lines.append(earlier[was])
        elif earlier[was].sign == KEPT:
            lines.append(line)
    pass_to(len(earlier))
    return lines, lost
