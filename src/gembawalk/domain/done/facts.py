"""What one commit does to tests, stubs and checks. It is worked out once, and kept."""

from enum import IntEnum, StrEnum

from msgspec import Struct

from gembawalk.domain.work.doubts import Doubt, Doubts
from gembawalk.domain.work.evidence import Commit


class Strength(IntEnum):
    """How much an assertion pins down."""

    NOTHING = 0
    """It cannot fail."""
    IMPLIED = 1
    """It is no assertion, but fails the test if something goes wrong, as `unwrap()` does."""
    PRESENT = 2
    """There is a value, or an error, of whatever kind."""
    EITHER = 3
    """One of several things is so."""
    PARTIAL = 4
    """A part of the value is pinned down: a bound, its length, or something that it contains."""
    EXACT = 5


class Hindrance(StrEnum):
    """What stands between an assertion and a failed test."""

    NONE = ""
    CONDITION = "condition"
    UNREACHABLE = "unreachable"
    CAUGHT = "caught"
    NOT_AWAITED = "not_awaited"


class Place(Struct, frozen=True, array_like=True):
    line: int
    quote: str


class Assertion(Struct, frozen=True, omit_defaults=True):
    text: str
    """What it requires, without its message or its layout."""
    subject: str
    """The part of `text` that says which value it is about."""
    strength: Strength
    at: Place
    delegated: bool = False
    """It is a call to a helper, which may assert any number of things."""
    hindrance: Hindrance = Hindrance.NONE
    hindered_at: Place | None = None
    is_changed: bool = False
    in_loop: bool = False
    """It may stand for any number of assertions."""
    is_assumed: bool = False
    """It is no known assertion, and only its place in the test suggests that it is one."""


class Test(Struct, frozen=True, omit_defaults=True):
    """A test, or a helper beside it, as it is on one side of a change."""

    path: str
    name: str
    suite: str
    at: Place
    assertions: tuple[Assertion, ...]
    words: frozenset[str]
    """The names, numbers and words of strings in it."""
    common: frozenset[str] = frozenset()
    """Those of its words that the file's unchanged tests use too."""
    follows: str = ""
    """The nearest unchanged test above it. A test that is rewritten in place keeps this."""
    cases: tuple[tuple[str, Place], ...] = ()
    """The rows of its table of cases, each without its layout."""
    is_helper: bool = False
    is_subtest: bool = False
    """It is a named part of a Go test, and what it asserts counts for that test too."""
    excused: bool = False
    """It need not assert anything: it says that it only must not crash, or it is switched off."""
    discards: bool = False
    """It works out a value, and throws it away or only prints it. Or it swallows every error."""
    inputs: frozenset[str] = frozenset()
    """Its strings that nothing unchanged in the file has."""
    is_redundant: bool = False
    """An unchanged test in the file has the same body, or its whole suite is switched off."""
    still_there: str = ""
    """How its text remains in the file, if it is no longer a test but was not deleted."""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.path, self.suite, self.name

    @property
    def file_name(self) -> str:
        """It stays the same when the file moves to another folder."""
        return self.path.rpartition("/")[2]


class Switch(Struct, frozen=True, omit_defaults=True):
    """A mark or a call that keeps tests from running, or from counting."""

    owner: str
    """The name of the test or the suite that it applies to. It is empty for a whole file."""
    mark: str
    doubt: Doubt
    excused: bool = False
    is_a_condition: bool = False
    """The test still runs, in some places or at some times."""


class Stub(Struct, frozen=True):
    header: str
    """The function's first line."""
    doubt: Doubt
    is_silent: bool
    """No word of it says that it is a stub, so any later change to its body may have mended it."""


class Facts(Struct, omit_defaults=True):
    before: list[Test] = []
    after: list[Test] = []
    """The tests that the commit changes, as they were and as they are."""
    switches_before: list[Switch] = []
    switches_after: list[Switch] = []
    stubs_after: list[Stub] = []
    loosened: list[Doubt] = []
    vanished: set[str] = set()
    """The words that it removes from the code, and that no file which it changes still has."""
    retired: set[str] = set()
    """Those of `vanished` that are surely names, and not just words."""
    dropped: set[str] = set()
    """The words on the lines of code that it removes, and on none that it adds."""
    declared: set[str] = set()
    """The words, of `dropped` or of its old tests, that code which it changes still declares."""
    written: set[str] = set()
    """The words of its old tests that are new on the lines of code that it adds."""
    rephrased: set[str] = set()
    """The pairs of words that its old tests expect, on lines of code that it changes."""
    arrived: set[str] = set()
    """The words on the lines that it adds to tests."""
    parsed: set[str] = set()
    changes_code: bool = False
    """It changes something besides tests, which they may have had to follow."""
    complete: bool = True
    """Every file that matters could be read whole."""


class Question(Struct, frozen=True):
    """All that is needed to find the doubts about a change, in a form that another process can take."""

    commits: tuple[Commit, ...]
    facts: tuple[str, ...]
    """Each commit's facts as JSON, or nothing if they are yet to be worked out."""
    blobs: dict[str, str]
    only_facts: bool = False
    """The commits are not one change, so no doubts are wanted."""


class Answer(Struct, frozen=True):
    doubts: Doubts
    facts: tuple[str, ...]
    """Each commit's facts as JSON, or nothing if one of its files could not be read."""
