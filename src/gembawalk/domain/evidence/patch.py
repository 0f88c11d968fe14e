"""Parse what `git diff` and `git log -p` print."""

import codecs
import re

from gembawalk.domain.work.evidence import ADDED, GAP, KEPT, REMOVED, FileDiff, Line
from gembawalk.domain.work.paths import is_bookkeeping

_HUNK = re.compile(r"(@@+) -(\d+)[-\d, ]* \+(\d+)\S* @@+ ?(.*)")
_INDEX = re.compile(r"(?m)^index (\w+)[\w,]*\.\.(\w+)")


def parse_patch(patch: str, folder: str = "") -> tuple[FileDiff, ...]:
    """The files of a diff, leaving out bookkeeping. `folder` goes before each path.

    Of a merge's combined diff, only the lines that differ from every parent count as changed.
    """
    parts = re.split(r"(?m)^diff --(git|cc) ", patch)[1:]
    files = []
    for kind, section in zip(parts[::2], parts[1::2], strict=True):
        file = _parse_file(section, folder, combined=kind == "cc")
        changes = kind == "git" or file.binary or file.tally(ADDED) or file.tally(REMOVED)
        files += [file] if changes and not is_bookkeeping(file.path) else []
    return tuple(files)


def _parse_file(section: str, folder: str, *, combined: bool) -> FileDiff:
    header, _, hunks = section.partition("\n@@")
    names, blobs = header.partition("\n")[0], _INDEX.search(header)
    renamed = re.search(r"(?m)^rename from (.*)\nrename to (.*)$", header)
    if renamed or combined:
        path = _unquoted(renamed[2] if renamed else names)
    else:  # `a/PATH b/PATH`, where PATH may hold spaces
        path = _unquoted(names[len(names) // 2 + 1 :]).removeprefix("b/")
    return FileDiff(
        folder + path,
        _parse_lines(f"@@{hunks}") if hunks else (),
        created="\nnew file mode" in header,
        deleted="\ndeleted file mode" in header,
        binary=re.search(r"\n(?:Binary files |GIT binary patch)", header) is not None,
        old_path=folder + _unquoted(renamed[1]) if renamed else "",
        old_blob=blobs[1] if blobs and blobs[1].strip("0") else "",
        new_blob=blobs[2] if blobs and blobs[2].strip("0") else "",
    )


def _parse_lines(hunks: str) -> tuple[Line, ...]:
    lines: list[Line] = []
    old = new = 0
    parents = 1
    for raw in hunks.split("\n"):
        sign, text = raw[:parents], raw[parents:].removesuffix("\r")
        if raw[:1] == GAP and (hunk := _HUNK.match(raw)):
            parents, old, new = len(hunk[1]) - 1, int(hunk[2]), int(hunk[3])
            lines.append(Line(GAP, new, hunk[4]))
        elif raw[:1] in (ADDED, REMOVED, KEPT):
            if REMOVED not in sign:
                lines.append(Line(KEPT if KEPT in sign else ADDED, new, text))
                old, new = old + (sign[0] == KEPT), new + 1
            else:
                lines += [] if KEPT in sign else [Line(REMOVED, old, text)]
                old += sign[0] == REMOVED
    return tuple(lines)


def _unquoted(path: str) -> str:
    """Git quotes an unusual path as C would. A byte that is not UTF-8 is shown as `\\xff`."""
    if not path.startswith('"'):
        return path
    return codecs.escape_decode(path[1:-1].encode())[0].decode(errors="backslashreplace")
