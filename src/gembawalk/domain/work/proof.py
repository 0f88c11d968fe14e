"""What came of running an item's tests with its change, and with the change taken out."""

from enum import StrEnum

from msgspec import Struct


class ProofOutcome(StrEnum):
    PROVED = "proved"
    PASSES_WITHOUT = "passes_without"
    FAILS = "fails"
    NOT_LOADED = "not_loaded"
    NO_TESTS = "no_tests"
    ERROR = "error"

    @property
    def label(self) -> str:
        return {
            ProofOutcome.PROVED: "proved by its tests",
            ProofOutcome.PASSES_WITHOUT: "its tests pass without it",
            ProofOutcome.FAILS: "its tests fail",
            ProofOutcome.NOT_LOADED: "its tests never load it",
            ProofOutcome.NO_TESTS: "no tests to run",
            ProofOutcome.ERROR: "the proof could not be completed",
        }[self]


class Version(StrEnum):
    """What the scratch copy holds for one run."""

    WITH = "with"
    WITHOUT = "without"
    UNLOADABLE = "unloadable"
    BEFORE = "before"
    """Neither the change nor its tests. It is run only to explain a failure."""

    @property
    def label(self) -> str:
        return {
            Version.WITH: "with the change",
            Version.WITHOUT: "without the change",
            Version.UNLOADABLE: "with the changed files unloadable",
            Version.BEFORE: "as they were before",
        }[self]


class TestRun(Struct, frozen=True):
    version: Version
    exit_code: int
    seconds: float
    output: str
    """Its last lines."""
    failures: tuple[str, ...] = ()
    """The tests that failed, where the output names them all."""

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def summary(self) -> str:
        result = "passed" if self.passed else f"failed with exit status {self.exit_code}"
        return f"{self.version.label}: {result}, in {self.seconds:.1f} s"


class Proof(Struct, frozen=True):
    outcome: ProofOutcome
    text: str
    """The outcome in a sentence or two."""
    tests: tuple[str, ...] = ()
    taken_out: tuple[str, ...] = ()
    """The files whose change was taken out."""
    caveats: tuple[str, ...] = ()
    runs: tuple[TestRun, ...] = ()
    points_at_work: bool = False
    """The outcome is a reason to look at the work."""
    item: str = ""
    sha: str = ""
    """The commit that was copied."""
    at: float = 0.0
    by: str = ""
    inputs: str = ""
    """A digest of the commands. With others, the proof is run again when it is asked for."""

    @property
    def failed_run(self) -> TestRun | None:
        """The run whose output explains the outcome, if one does."""
        version = Version.WITHOUT if self.outcome is ProofOutcome.PROVED else Version.WITH
        return next((run for run in self.runs if run.version is version and not run.passed), None)
