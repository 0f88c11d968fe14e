"""Say which version to run next, and what the runs so far mean."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from gembawalk.domain.base.text import listing, shorten
from gembawalk.domain.proof import files
from gembawalk.domain.proof.failures import own_name
from gembawalk.domain.work.proof import Proof, ProofOutcome, TestRun, Version

_CANNOT_START = (126, 127)
_KILLED = (-9, -15, 137, 143)
_FOUND_NO_TESTS = re.compile(
    r"No test files found|No tests found|Ran 0 tests|(?<!\w)no tests ran|^=* ?\d+ deselected in",
    re.M,
)
_NO_RUNNER = re.compile(r"No module named pytest|Failed to spawn: |npx canceled due to missing")
_LOAD_FAILURE = re.compile(
    r"ModuleNotFoundError|ImportError|errors? during collection|Cannot find (?:module|package)"
    r"|Failed to (?:load url|resolve import)|does not provide an export|\[(?:build|setup) failed\]"
    r"|could not compile|COMPILATION ERROR|cannot load such file"
)
_NO_SUCH_NAME = re.compile(r"module '[\w.]+' has no attribute|\(0 ?, [\w.$]+\) is not a function")


class OldTests(NamedTuple):
    """What is known of the item's test files as they were before it."""

    exist: bool
    untouched: frozenset[str]
    """The names of the tests in them that it left as they were."""


def conclude(runs: Sequence[TestRun], taken_out: Sequence[str], old: OldTests) -> Proof | Version:
    """Return the proof, or else the version that has to be run first."""
    ran = {run.version: run for run in runs}
    if killed := next((run for run in runs if run.exit_code in _KILLED), None):
        return Proof(ProofOutcome.ERROR, f"The run {killed.version.label} was killed.")
    if not (first := ran.get(Version.WITH)):
        return Version.WITH
    if not first.passed:
        return _failed(ran, old, bool(taken_out))
    if not taken_out:
        text = "Its tests pass, and it changes nothing else, so there is nothing to take out."
        return Proof(ProofOutcome.PASSES_WITHOUT, text)
    if not (without := ran.get(Version.WITHOUT)):
        return Version.WITHOUT
    if not without.passed:
        weak = "Without it they miss a name or a module, which shows less than a failed assertion."
        caveats = (
            (weak,)
            if _LOAD_FAILURE.search(without.output) or _NO_SUCH_NAME.search(without.output)
            else ()
        )
        text = "Its tests pass with the change, and fail without it."
        return Proof(ProofOutcome.PROVED, text, caveats=caveats)
    return _passed_both(ran.get(Version.UNLOADABLE), taken_out)


def _failed(ran: Mapping[Version, TestRun], old: OldTests, has_change: bool) -> Proof | Version:
    first, before = ran[Version.WITH], ran.get(Version.BEFORE)
    if first.exit_code in _CANNOT_START or _NO_RUNNER.search(first.output):
        return Proof(ProofOutcome.ERROR, "The prove_command could not be started in the copy.")
    if not _LOAD_FAILURE.search(first.output) and _FOUND_NO_TESTS.search(first.output):
        return Proof(ProofOutcome.NO_TESTS, "The prove_command found no test in its test files.")
    if old.exist and before is None:
        return Version.BEFORE
    if before and has_change and _failed_already(first, before, old):
        return _despite_old_failures(first, ran.get(Version.WITHOUT))
    if before and before.failures and (new := set(first.failures) - set(before.failures)):
        return _fails(f"Not failing before it: {_names(new)}.")
    if before and not before.passed:
        return _fails("The same files failed before it too, so the cause may lie elsewhere.")
    if _LOAD_FAILURE.search(first.output):
        return _fails("Something could not be loaded. It may be uncommitted, or not installed.")
    return _fails()


def _fails(*caveats: str) -> Proof:
    text = "Its tests fail with the change."
    return Proof(ProofOutcome.FAILS, text, caveats=caveats, points_at_work=True)


def _names(failed: Iterable[str]) -> str:
    return listing(sorted({f"'{shorten(own_name(each), 80)}'" for each in failed}))


def _failed_already(first: TestRun, before: TestRun, old: OldTests) -> bool:
    """Whether all that fails is tests which the item did not touch, and which failed before it."""
    is_old = (
        each in before.failures and own_name(each) in old.untouched for each in first.failures
    )
    return bool(first.failures) and all(is_old) and not _LOAD_FAILURE.search(first.output)


def _despite_old_failures(first: TestRun, without: TestRun | None) -> Proof | Version:
    """Only more failures prove anything, since a runner may have stopped at the first."""
    if without is None:
        return Version.WITHOUT
    old = f"Untouched, and failing before it too: {_names(first.failures)}."
    if set(without.failures) > set(first.failures):
        text = "Apart from old failures, its tests pass with the change, and fail without it."
        return Proof(ProofOutcome.PROVED, text, caveats=(old,))
    same = without.failures == first.failures
    return _fails(old, *["No other test fails without the change."] * same)


def _passed_both(unloadable: TestRun | None, taken_out: Sequence[str]) -> Proof | Version:
    programs = files.to_make_unloadable(taken_out)
    if programs and unloadable is None:
        return Version.UNLOADABLE
    if unloadable and unloadable.passed:
        text = (
            f"Its tests pass even with {listing(programs)} made unloadable: they never load the "
            "change, or they load another copy of it."
        )
        return Proof(ProofOutcome.NOT_LOADED, text, points_at_work=True)
    text = "Its tests pass with the change taken out, so they do not test it."
    return Proof(ProofOutcome.PASSES_WITHOUT, text, points_at_work=files.needs_proof(taken_out))
