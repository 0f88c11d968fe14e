"""Everything that a rule may look at when it judges an item or the project."""

from msgspec import Struct

from gembawalk.domain.base.text import digest
from gembawalk.domain.work.criteria import Checklist, unchecked
from gembawalk.domain.work.evidence import Evidence
from gembawalk.domain.work.items import Item, Ref, Relations
from gembawalk.domain.work.proof import Proof
from gembawalk.domain.work.releases import ReleaseNotes
from gembawalk.domain.work.rule import Matches, Rules
from gembawalk.domain.work.secrets import Scan


class Review(Struct, frozen=True):
    """A person's recorded look at an item's diff, on behalf of one purview."""

    item: str
    persona: str
    note: str
    by: str
    at: float
    diff: str
    """The diff's fingerprint at the time. The review lapses when the diff changes."""
    rotated: tuple[str, ...] = ()
    """Fingerprints of the committed secrets that have been replaced."""


class Case(Struct, frozen=True):
    item: Item
    now: float
    relations: Relations = Relations()
    evidence: Evidence = Evidence()
    same_title: tuple[Ref, ...] = ()
    """Other live items with the same title."""
    mentioned: tuple[Item, ...] = ()
    """The items that its text names."""
    auth: bool = False
    not_auth: bool = False
    """The operator has said that this is not auth work."""
    reviews: tuple[Review, ...] = ()
    proof: Proof | None = None
    """The last proof, if it was run on this very change."""
    checklist: Checklist | None = None
    """What a model made of its criteria, if it judged these very criteria against this change."""
    scan: Scan = Scan()
    net_change: tuple[str, ...] = ()
    """The fingerprints of what its commits change in all, once a gate or a review has needed them."""
    rules: Rules = {}
    """The workspace's rules, the built-in ones included."""
    matches: dict[str, Matches] = {}
    """Where their ast-grep patterns match in the changed files."""

    @property
    def fingerprints(self) -> tuple[str, ...]:
        """Each fingerprint under which this very change may be on record. The first is stored."""
        by_lines = self.evidence.fingerprint
        return (*(self.net_change or (by_lines, by_lines)), by_lines)

    @property
    def wakes_security(self) -> bool:
        """Auth work does, and so does any work that holds a secret or was not scanned in full."""
        unscanned = self.scan.incomplete_reason or self.evidence.incomplete_reason
        return bool(self.auth or self.scan.secrets or unscanned)

    @property
    def criteria_fingerprint(self) -> str:
        return digest(unchecked(self.item), self.evidence.fingerprint)

    @property
    def idle_seconds(self) -> float:
        """Seconds since the ticket or its commits last moved; 0 if the tracker gives no dates."""
        last = max([self.item.touched_at, *(commit.at for commit in self.evidence.commits)])
        return max(0.0, self.now - last) if last else 0.0


class Project(Struct, frozen=True):
    critical_bugs: tuple[Ref, ...] = ()
    dirty: tuple[str, ...] = ()
    """Paths with uncommitted changes."""
    tree: str = ""
    """A fingerprint of every file's content, committed or not."""
    last_tag: str = ""
    """The last release. A tag that moves, or that marks a deployment, is none."""
    changed_since_tag: tuple[str, ...] = ()
    tracked_tree: str = ""
    """The same fingerprint as `tree`, but without the untracked files."""
    release_notes: ReleaseNotes = ReleaseNotes()


class Unreleased(Struct, frozen=True):
    """The commits since the last release, whether they are an item's work or not."""

    commits: int = 0
    scan: Scan = Scan()
    owners: dict[str, list[str]] = {}
    """For each commit that has a secret, the items whose work it is."""
