"""The commits behind an item, and the lines that they add and remove."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct, field

from gembawalk.domain.base.text import digest
from gembawalk.domain.work.paths import is_bookkeeping

ADDED, REMOVED, KEPT, GAP = "+", "-", " ", "@"


class Line(Struct, frozen=True, array_like=True, gc=False):
    sign: str
    number: int
    text: str


class FileDiff(Struct, frozen=True):
    path: str
    lines: tuple[Line, ...] = ()
    created: bool = False
    deleted: bool = False
    blob: str = ""
    """The new blob's hash, for a file that git calls binary. `lines` then has only secrets."""

    def tally(self, sign: str) -> int:
        return sum(line.sign == sign for line in self.lines)


class Commit(Struct, frozen=True):
    sha: str
    author: str
    at: float
    subject: str
    files: tuple[FileDiff, ...] = ()


class Evidence(Struct, frozen=True):
    commits: tuple[Commit, ...] = ()
    """Oldest first."""
    incomplete_reason: str = field(default="", name="gap")
    """Why this is not the whole diff, if it is not."""
    ignored: tuple[str, ...] = ()
    """Files that were committed though git is told to ignore them. They are sent nowhere."""

    @property
    def files(self) -> list[FileDiff]:
        return [file for commit in self.commits for file in commit.files]

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(file.path for file in self.files))

    @property
    def fingerprint(self) -> str:
        """A digest of the changed lines alone, so that a rebase does not alter it."""
        return digest(
            [
                (
                    file.path,
                    file.blob,
                    [n.sign + n.text for n in file.lines if n.sign in (ADDED, REMOVED)],
                )
                for file in self.files
            ]
        )

    def lines(self, sign: str, where: Callable[[str], bool]) -> Iterator[tuple[str, Line]]:
        for file in self.files:
            if where(file.path):
                yield from ((file.path, line) for line in file.lines if line.sign == sign)

    def net(self, sign: str, where: Callable[[str], bool]) -> list[tuple[str, Line]]:
        """Lines added (or removed) that no later commit took back, and that did not just move."""
        standing: dict[tuple[str, str], list[Line]] = {}
        for file in self.files:
            if where(file.path):
                for line in file.lines:
                    if line.sign in (ADDED, REMOVED):
                        same = standing.setdefault((file.path, line.text.strip()), [])
                        if same and same[-1].sign != line.sign:
                            same.pop()
                        else:
                            same.append(line)
        return [(path, n) for (path, _), same in standing.items() for n in same if n.sign == sign]


def named_ids(message: str) -> set[str]:
    """Everything in a commit message that could be an item's id, whole and in lower case.

    GitHub's `#12` is the item `gh-12`.
    """
    words = re.findall(r"\w+(?:[-.]\w+)*", message.lower())
    numbers = re.findall(r"(?<![\w/])#(\d+)\b", message)
    return {word for word in words if "-" in word} | {f"gh-{number}" for number in numbers}


def parse_patch(patch: str) -> tuple[FileDiff, ...]:
    """The files of a `git diff`, leaving out bookkeeping."""
    sections = re.split(r"(?m)^diff --git ", patch)[1:]
    return tuple(file for file in map(_parse_file, sections) if not is_bookkeeping(file.path))


def _parse_file(section: str) -> FileDiff:
    header, _, hunks = section.partition("\n@@ ")
    lines: list[Line] = []
    old = new = 0
    for raw in f"@@ {hunks}".split("\n") if hunks else ():
        sign, text = raw[:1], raw[1:].removesuffix("\r")
        if sign == GAP and (hunk := re.match(r"@@ -(\d+)\S* \+(\d+)\S* @@ ?(.*)", raw)):
            old, new = int(hunk[1]), int(hunk[2])
            lines.append(Line(GAP, new, hunk[3]))
        elif sign in (ADDED, REMOVED, KEPT):
            lines.append(Line(sign, old if sign == REMOVED else new, text))
            old += sign != ADDED
            new += sign != REMOVED
    return FileDiff(
        _path(header),
        tuple(lines),
        created="\nnew file mode" in header,
        deleted="\ndeleted file mode" in header,
        blob=binary[1] if (binary := re.search(r"\.\.(\w+).*\nBinary files ", header)) else "",
    )


def _path(header: str) -> str:
    if renamed := re.search(r"(?m)^rename to (.*)$", header):
        return renamed[1].strip('"')
    both = header.partition("\n")[0]  # `a/PATH b/PATH`, where PATH may hold spaces
    return both[len(both) // 2 + 1 :].strip('"').removeprefix("b/")
