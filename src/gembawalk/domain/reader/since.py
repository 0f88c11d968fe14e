"""What was read when work was sent back, and what has changed since."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.secrets import hide_credentials
from gembawalk.domain.reader.combining import Patches, by_file, combined, fingerprint, withheld
from gembawalk.domain.reader.files import FileChange, FileKind, kind_of
from gembawalk.domain.reader.lines import DiffLine, Texts, tidied
from gembawalk.domain.reader.matching import matching
from gembawalk.domain.work.evidence import ADDED, GAP, KEPT, REMOVED, FileDiff
from gembawalk.domain.work.items import LineComment


class SeenFile(Struct, frozen=True):
    fingerprints: tuple[str, ...]
    patches: tuple[FileDiff, ...]
    """These outlive a rebase. They hold no credential, and no line of a file that is not read."""

    @property
    def has_lines(self) -> bool:
        return any(patch.lines for patch in self.patches)


class Round(Struct, frozen=True):
    """One sending back: the comments that went with it, and the change as it was then."""

    at: float
    comments: tuple[LineComment, ...]
    files: dict[str, SeenFile]


def seen(patches: Iterable[FileDiff]) -> dict[str, SeenFile]:
    def kept(patch: FileDiff, unread: bool) -> FileDiff:
        lines = () if unread else patch.lines
        texts = hide_credentials("\n".join(line.text for line in lines)).split("\n")
        safe = (replace(line, text=text) for line, text in zip(lines, texts, strict=False))
        return replace(patch, lines=tuple(safe))

    files = {}
    for path, own in by_file(patches).items():
        unread = bool(withheld(own)) or kind_of(own[-1]) is FileKind.GENERATED
        files[path] = SeenFile(tuple(map(fingerprint, own)), tuple(kept(p, unread) for p in own))
    return files


def changed_since(
    then: Mapping[str, SeenFile],
    patches: Mapping[str, Patches],
    files: Iterable[FileChange],
    texts: Texts,
) -> Iterator[FileChange]:
    """Yield what is new in each of `files`, and then the files that the work no longer touches."""
    untouched = dict(then)
    for file in files:
        own = patches[file.path]
        names = (name for each in reversed(own) for name in (each.path, each.old_path))
        before = next((untouched.pop(name) for name in names if name in untouched), None)
        if before is None:
            yield file
        elif tuple(map(fingerprint, own[: len(before.fingerprints)])) == before.fingerprints:
            if added := own[len(before.fingerprints) :]:
                new = file if file.withheld else combined(added, texts)
                yield replace(new, fingerprint=file.fingerprint)
        elif file.withheld or not before.has_lines:
            yield file
        else:
            new = _rewritten(combined(before.patches, texts), file)
            if new.blocks or file.path not in then:
                yield new
    for before in untouched.values():
        earlier = combined(before.patches, texts)
        now = replace(earlier, lines=[], whole=False, old_path="", deleted=earlier.created)
        caveat = "The work no longer touches this file."
        yield replace(_rewritten(earlier, now), caveat=caveat, fingerprint="")


def unchanged(file: FileChange) -> FileChange:
    """Show a file with no change marked, for the sake of the comments that were made on it."""
    lines = [
        DiffLine(GAP if line.sign == GAP else KEPT, line.new, line.new, line.text)
        for line in file.lines
        if line.sign != REMOVED
    ]
    caveat = "This file has not changed since it was sent back."
    return replace(file, lines=lines, created=False, caveat=caveat)


def _rewritten(earlier: FileChange, now: FileChange) -> FileChange:
    """Compare two forms of one change, as after an amended commit or a forced push."""
    old = [line for line in earlier.lines if line.sign != GAP]
    pairs = matching([line.text for line in old], [line.text for line in now.lines])
    same = {j: i for i, j in pairs if now.lines[j].sign != GAP}
    lines: list[DiffLine] = []
    passed = 0

    def withdraw(end: int) -> None:
        for line in old[passed:end]:
            if line.sign == ADDED:
                lines.append(DiffLine(REMOVED, line.new, 0, line.text))
            elif line.sign == REMOVED and not now.whole:
                lines.append(DiffLine(ADDED, 0, line.old, line.text))

    for at, line in enumerate(now.lines):
        if at not in same:
            lines.append(line)
            continue
        withdraw(same[at])
        was, passed = old[same[at]], same[at] + 1
        if line.sign == REMOVED:
            lines += [] if was.sign == REMOVED else [DiffLine(REMOVED, was.new, 0, line.text)]
        elif was.sign == REMOVED or (was.sign, line.sign) == (KEPT, ADDED):
            lines.append(DiffLine(ADDED, 0, line.new, line.text))
        else:
            lines.append(DiffLine(KEPT, was.new, line.new, line.text))
    withdraw(len(old))
    return replace(now, lines=list(tidied(lines)), created=False)
