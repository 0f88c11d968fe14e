"""The commits behind an item, and the lines that they add and remove."""

from collections.abc import Callable, Iterator
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.text import digest, listing
from gembawalk.domain.work import paths
from gembawalk.domain.work.doubts import Doubts
from gembawalk.domain.work.releases import ReleaseNotes

ADDED, REMOVED, KEPT, GAP = "+", "-", " ", "@"


class Line(Struct, frozen=True, array_like=True, gc=False):
    sign: str
    number: int
    text: str


class Link(StrEnum):
    """How a commit is known to be an item's work, surest first."""

    MANUAL = "manual"
    NAMED = "named"
    CITED = "cited"
    BRANCH = "branch"
    INFERRED = "inferred"
    CHILD = "child"


CLAIMS = (Link.NAMED, Link.CITED, Link.BRANCH)
"""The links that a commit or a ticket states, and that are therefore checked against the work."""


class KeptLink(Struct, frozen=True, omit_defaults=True):
    """A link that the operator made or removed, or an inferred one that a decision rests on."""

    item: str
    sha: str
    link: Link | None = None
    """None for a link that was removed."""
    reason: str = ""


class FileKind(Struct, frozen=True, omit_defaults=True):
    """What the project says about a changed file, beyond what its name suggests."""

    generated: bool | None = None
    """Whether its attributes or its header call it generated or vendored. None if neither says."""
    removed_tests: frozenset[int] = frozenset()
    added_tests: frozenset[int] = frozenset()
    """The numbers of the changed lines that belong to tests inside a source file."""
    added_text: frozenset[int] = frozenset()
    """The numbers of the added lines that lie inside a longer string or comment."""
    harmless_removals: frozenset[str] = frozenset()
    """The removed names that were internal to their package, or that it still has."""
    before_any_tests: bool = False
    """The project had no tests at all when this file was changed."""
    only_tests: bool = False
    """This is the part of a source file that holds its tests."""


class FileDiff(Struct, frozen=True, omit_defaults=True):
    path: str
    lines: tuple[Line, ...] = ()
    created: bool = False
    deleted: bool = False
    binary: bool = False
    """Git calls the file binary. `lines` then has only the added lines that hold a secret."""
    old_path: str = ""
    """Where a renamed file was."""
    old_blob: str = ""
    new_blob: str = ""
    kind: FileKind = FileKind()
    replaces_secret_file: bool = False
    """It is the template that took a secret file's place, and may still have had its values."""

    @property
    def withheld(self) -> bool:
        """Whether its lines are never shown or sent, because it is or was a secret file."""
        names = (self.path, self.old_path)
        return self.replaces_secret_file or any(map(paths.is_secret_file, names))

    def tally(self, sign: str) -> int:
        return [line.sign for line in self.lines].count(sign)

    @property
    def generated(self) -> bool:
        """A tool wrote it, or it was copied in from another project."""
        said = self.kind.generated
        return paths.is_generated(self.path) if said is None else said

    def is_source(self) -> bool:
        """Whether it is program text written by hand, tests included."""
        return paths.is_program(self.path) and not self.generated

    def is_test(self) -> bool:
        return self.kind.only_tests or paths.is_test(self.path)

    def is_code(self) -> bool:
        return self.is_source() and not self.is_test()

    @property
    def parts(self) -> list["FileDiff"]:
        """The file, with the changes to any tests inside it split off as a test file of their own."""
        numbers = {ADDED: self.kind.added_tests, REMOVED: self.kind.removed_tests}
        if not any(numbers.values()):
            return [self]
        code, tests = list[Line](), list[Line]()
        for line in self.lines:
            (tests if line.number in numbers.get(line.sign, ()) else code).append(line)
        as_tests = replace(self.kind, only_tests=True)
        return [replace(self, lines=tuple(code)), replace(self, lines=tuple(tests), kind=as_tests)]

    @property
    def changes_tests(self) -> bool:
        """It is a test file, or tests inside it changed. A vendored project's tests do not count."""
        return not self.kind.generated and any(part.is_test() for part in self.parts)

    @property
    def hand_written_lines(self) -> int:
        """How many lines were added or removed, leaving out tests and whatever is generated."""
        parts = [] if self.generated else [part for part in self.parts if not part.is_test()]
        return sum(part.tally(ADDED) + part.tally(REMOVED) for part in parts)


Where = Callable[[FileDiff], bool]
"""Chooses the files to search. It is asked about each of a file's `parts`."""


class Commit(Struct, frozen=True, omit_defaults=True):
    sha: str
    author: str
    at: float
    subject: str
    files: tuple[FileDiff, ...] = ()
    on_main: bool = False
    pull: int = 0
    """The number of the pull request whose whole diff this stands for, if it is not a commit."""
    link: Link = Link.NAMED
    child: str = ""
    """For a `child` link, the item whose work it is."""
    likely_because: str = ""
    """Why it is taken to be the item's work, or the child's, where that is only inferred."""
    shared_with: tuple[str, ...] = ()
    """The other items whose work it is too, apart from its own epics and children."""
    uncommitted: bool = False
    """It stands for changes that are only in a worktree."""
    raised_on: str = ""
    """The other item on which notes about it are raised, so that they are raised once."""
    set_aside: str = ""
    """Why it is not the item's work though it claims to be, where another commit does that work."""

    @property
    def how_linked(self) -> str:
        """In words, where there is more to say than that its message names the item."""
        parts = {
            Link.MANUAL: ["linked by hand"],
            Link.CITED: ["cited in the ticket"],
            Link.BRANCH: ["came on the item's branch"],
            Link.CHILD: [f"the work of {self.child}"],
        }.get(self.link, [])
        parts += [f"likely: {self.likely_because}"] if self.likely_because else []
        parts += [f"shared with {listing(self.shared_with)}"] if self.shared_with else []
        return "; ".join(parts)


class Mention(Struct, frozen=True):
    """A commit that refers to an item, and is not its work."""

    sha: str
    subject: str
    reason: str = ""
    """Why it was set aside, if it claims to be the item's work."""


class Evidence(Struct, frozen=True):
    commits: tuple[Commit, ...] = ()
    """Each change once, oldest first."""
    incomplete_reason: str = ""
    """Why this is not the whole diff, if it is not."""
    ignored: tuple[str, ...] = ()
    """Files that were committed though git is told to ignore them. They are sent nowhere."""
    replaced: tuple[Commit, ...] = ()
    """Commits that a squash or a pull request's diff stands for. A secret in one is still out."""
    mentions: tuple[Mention, ...] = ()
    release_notes: ReleaseNotes = ReleaseNotes()
    doubts: Doubts = Doubts()
    """What parsing its own commits has found, about tests, stubs and checks."""
    with_set_aside: tuple[Commit, ...] = ()
    """`commits`, and among them those that were set aside, if any were."""

    @property
    def claimed(self) -> tuple[Commit, ...]:
        """What is scanned for secrets, and what a review is tied to: a squash would hold it all."""
        return self.with_set_aside or self.commits

    def without_set_aside(self) -> "Evidence":
        """With each commit that is set aside listed as a mention."""
        if not (aside := [commit for commit in self.commits if commit.set_aside]):
            return self
        mentions = (Mention(c.sha, c.subject, c.set_aside) for c in aside if not c.child)
        return replace(
            self,
            commits=tuple(commit for commit in self.commits if not commit.set_aside),
            mentions=(*self.mentions, *mentions),
            with_set_aside=self.commits,
        )

    @property
    def own(self) -> "Evidence":
        """Without its children's commits, which are judged on the children."""
        commits, claimed = (
            tuple(commit for commit in some if commit.link is not Link.CHILD)
            for some in (self.commits, self.with_set_aside)
        )
        return replace(self, commits=commits, with_set_aside=claimed)

    @property
    def is_unmerged(self) -> bool:
        """It has commits, and each is only on a branch."""
        landed = (each.on_main or each.pull or each.uncommitted for each in self.commits)
        return bool(self.commits) and not any(landed)

    def inferred_links(self, item: str) -> tuple[KeptLink, ...]:
        """The links to `item`, or to its children, that are only likely."""
        return tuple(
            KeptLink(commit.child or item, commit.sha, Link.INFERRED, commit.likely_because)
            for commit in self.commits
            if commit.likely_because
        )

    def commits_at(self, where: str) -> list[Commit]:
        """The commits that a finding's `where` points into: all of them, if it names none."""
        path = where.rpartition(":")[0]
        found = [
            commit
            for commit in self.commits
            if commit.sha[:7] == where or any(file.path == path for file in commit.files)
        ]
        return found or list(self.commits)

    @property
    def files(self) -> list[FileDiff]:
        return [file for commit in self.commits for file in commit.files]

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(file.path for file in self.files))

    @property
    def version(self) -> str:
        """A digest of exactly these commits, which any amend, rebase or squash alters."""
        return digest(
            [(c.sha, [(f.path, f.old_blob, f.new_blob) for f in c.files]) for c in self.claimed]
        )

    @property
    def fingerprint(self) -> str:
        """A digest of each commit's changed lines, wherever they are. Version 0.1 stored this.

        A squash alters it and a moved line may not, so gates go by `Case.fingerprints`.
        """
        return digest(
            [
                (
                    file.path,
                    file.new_blob if file.binary else "",
                    [n.sign + n.text for n in file.lines if n.sign in (ADDED, REMOVED)],
                )
                for commit in self.claimed
                for file in commit.files
            ]
        )

    def parts(self, where: Where) -> Iterator[FileDiff]:
        return (part for file in self.files for part in file.parts if where(part))

    def lines(self, sign: str, where: Where) -> Iterator[tuple[str, Line]]:
        for file in self.parts(where):
            yield from ((file.path, line) for line in file.lines if line.sign == sign)

    def net(self, sign: str, where: Where) -> list[tuple[str, Line]]:
        """Lines added (or removed) that no later commit took back, and that did not just move."""
        if not any(self.lines(sign, where)):
            return []
        standing: dict[tuple[str, str], list[Line]] = {}
        for file in self.parts(where):
            for line in file.lines:
                if line.sign in (ADDED, REMOVED):
                    same = standing.setdefault((file.path, line.text.strip()), [])
                    if same and same[-1].sign != line.sign:
                        same.pop()
                    else:
                        same.append(line)
        return [(path, n) for (path, _), same in standing.items() for n in same if n.sign == sign]
