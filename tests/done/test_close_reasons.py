"""What a close reason claims or admits, in many wordings."""

import pytest

from gembawalk.domain.signals.close_reasons import admission, claim_of_tests
from gembawalk.domain.work.items import Item

ADMITS = """Import works. Export hasn't been touched yet.
The parser is in; the CLI flag is not wired up.
Done for SQLite. Postgres support is still missing.
I couldn't get the Windows path to work.
Ran out of time before the migration.
Backend only, the UI will come in a later PR.
The retry limit is a placeholder.
Rate limits are TBD.
It still crashes on empty input.
Login fixed, logout remains.
Pagination is left for another day.
Mostly working, closing to unblock the release.
Only CSV for now.
Someone should add the index; I will get back to it.
What's left is the admin page.
Fixed the read path. The write path continues to leak handles."""
HINTS = """Converted 7 of the 12 handlers.
Three of five endpoints have the check.
The option is accepted but has no effect on the output.
Everything except the dark theme.
Large files still take a minute.
Handles ASCII only.
Worked around it with a sleep.
Nested lists don't work.
The endpoint returns canned numbers.
The other backends keep the old behaviour.
Skipped the cache invalidation.
Sorting works; haven't looked at paging.
Login needs a manual pass.
The real fix would need a schema change.
Implemented the main flow. Error handling could use some more love.
Fixed on Linux. Can't test on macOS, so it may or may not work there.
Reduced the flakiness, though it fails about one run in ten.
Got the first stage working and stopped there.
Done, apart from the docs and the Windows installer.
Export produces CSV. XLSX was dropped for lack of time.
Basic support added, the advanced options will be done separately.
Laid the groundwork; the actual sync has to be built on top.
Timeout is configurable; cancellation remains an open problem.
The dialog opens, saving from it is broken.
Didn't add the index.
Import side finished, export side outstanding.
Still working on the dark theme.
Deletion is disabled until the lock problem is sorted out.
Punting on the Safari bug.
Could not find the root cause, added logging.
Several call sites were missed and need updating.
Rename works, move doesn't.
Sync is one-way for the moment.
Blocked by the missing API key; only scaffolding landed.
Pushed what I have.
Config is parsed, nothing consumes it.
Encryption is sketched out only.
There are a couple of loose ends in the exporter.
Set aside the migration for another time.
Doesn't cover the websocket case.
Closing although the benchmark target was missed.
Added the hook, the handler is empty.
Not all pages use it.
Markdown renders; tables are broken and lists lose nesting.
Got most of the way; the last migration errors out.
Closing this now, although the flake shows up occasionally.
Good enough for the demo; concurrency is not safe.
Cleanup runs daily. I skipped the metrics requirement.
This only addresses the symptom.
Implemented with a fixed list rather than the lookup the ticket asks for.
Rollback is a manual step until someone writes the script.
Endpoints are in place minus authentication.
Mobile is unchanged and will need its own fix.
Several TODOs are left in the code.
Scheduling falls short of the spec: no jitter."""
ADMITS_NOTHING = """Won't implement: it is not supported upstream yet.
Decided not to implement, since there is not enough payoff for now.
Zero references to the old name remain.
No work is left to do.
Old configs still load, and all 12 of 12 tests pass.
Enabled the service (was not yet enabled).
Shows "Not implemented yet" for an unknown kind.
Export is still missing. Filed as a new ticket.
Export is still missing, see t-9.
Removed the branch that still crashed.
One test still fails, which is pre-existing.
Fixed by a direct, non-deferred call.
Does not crash when the file is missing.
Empty input no longer fails.
Renamed the account, since "cicd" is only 4 letters.
Cancelled the run (did not approve it myself).
The variable doesn't refer to that commit, so the name now comes from the event.
With the import in place, the bundler will emit a stylesheet.
Moved the backend, and 125/126 tests pass.
Missing files now give a clear error.
Invalid tokens are rejected and not stored.
Only admins can delete a feed.
Retries stop after three failures.
Done. No behaviour change.
Replaced the stub with a real implementation.
Pending jobs are flushed at shutdown.
Unsupported formats raise a clear error.
Nothing else was changed.
Did not need a migration.
The panel stays open after a reload.
The flag is off by default.
Secrets are never logged.
Deferred loading is in."""
CLAIMS = """Fixed, and there is now a regression test for it.
Locked in with two table-driven cases in parser_test.go.
CartTest now covers the empty cart.
The fix comes with its own spec for each branch.
Tests for both paths are included.
Edge cases are exercised by test_empty_cart.
All green, including the three new tests.
Added validation, logging and tests.
Backfilled unit tests.
Done test-first.
Coverage added for the retry path.
Fixed and added a smoke test.
Fix plus test.
Covered with tests.
Added a case to the existing table test.
Existing tests updated to match.
I also wrote two pytest cases.
A new test guards against this.
12 new tests, all passing.
Added an e2e scenario for the login flow.
Test coverage was extended to the error path.
Code, docs and tests all landed.
The behaviour is pinned by a golden test.
Added a doctest.
Strengthened the test to check the order.
Supplied a JUnit test.
New spec file covers it.
I made sure to add tests, no regressions.
Added a test that should catch this in future.
Added tests for manual refresh.
Property-based tests added using hypothesis.
Every branch is unit tested.
The repro is now part of the suite.
Implemented tests for the three modes.
Added a benchmark and a test.
Checked in a regression test.
Fixed w/ test.
Added a new test; the existing tests pass.
Tests were expanded.
Escapes the name; a spec asserts the output.
Two parametrized cases were added.
Wrote it TDD style.
New unit tests pass.
Test added in the same commit.
I turned the bug report into a test.
An integration test exercises the whole flow.
Shipped with snapshot tests."""
CLAIMS_NOTHING = """All 40 tests pass.
Covered by the existing tests.
Tested by hand; no tests added.
Verified with go test.
Updated to the latest version.
Added the coverage report to CI.
Ran the suite with the tests passing.
Tests will be added by the other team.
Replaced the hard-coded number with TEST_COUNT.
Added TEST_COUNT to the script.
Added a TEST_MODE variable.
Set TEST_DATABASE_URL in the workflow.
Added test_timeout to the config.
Verified with a manual test in the browser.
Did a quick test by hand.
Confirmed with a smoke test against staging.
Checked with a test request using curl.
Ran a load test on the staging server.
Verified with a live test.
Sent a test email and it arrived.
Added a Test connection button.
Added the tests to CI.
Created a test project in the console to check it.
Verified end-to-end with a test deploy."""


def closed(reason, title="Export"):
    return Item("t-1", title=title, source="beads", status="closed", close_reason=reason)


@pytest.mark.parametrize("reason", ADMITS.split("\n"))
def test_an_admission_is_plain(reason):
    assert admission(closed(reason)).is_plain


@pytest.mark.parametrize("reason", HINTS.split("\n"))
def test_a_reservation_is_only_a_hint(reason):
    assert not admission(closed(reason)).is_plain


@pytest.mark.parametrize("reason", ADMITS_NOTHING.split("\n"))
def test_what_is_declined_denied_past_or_filed_is_no_admission(reason):
    assert admission(closed(reason)) is None


def test_what_the_ticket_planned_to_defer_is_only_a_hint():
    assert not admission(closed("CSV is in, XML deferred.", "Export, and defer XML")).is_plain


def test_an_admission_in_a_long_report_is_only_a_hint():
    report = "The importer reads each column and checks it. " * 8
    assert not admission(closed(f"{report}XML is not implemented.")).is_plain


def test_a_long_sentence_is_quoted_from_near_the_admission():
    reason = f"Changed {'this and that, ' * 20}and the export is still missing."
    assert "still missing" in admission(closed(reason)).quote[:160]


@pytest.mark.parametrize("reason", ["CartTest has a new case for it.", "- +3 unit tests (cart)"])
def test_a_gain_of_tests_is_a_claim(reason):
    assert claim_of_tests(closed(reason))


def test_what_is_said_of_the_remaining_work_does_not_take_it_back():
    assert admission(closed("Remaining: the stop call, which is hard-coded as before.")).is_plain


def test_the_tests_that_a_study_counts_are_not_its_own():
    assert claim_of_tests(closed("All six modules have tests.", "Audit the exporters")) is None
    assert claim_of_tests(closed("All six modules have tests.", "Mend the exporters"))


def test_what_a_study_finds_undone_is_not_its_own_work():
    assert admission(closed("No exporter exists yet.", "Audit the exporters")) is None


@pytest.mark.parametrize("reason", CLAIMS.split("\n"))
def test_a_claim_of_tests_is_quoted(reason):
    assert claim_of_tests(closed(f"Done. {reason}")) == reason


@pytest.mark.parametrize("reason", CLAIMS_NOTHING.split("\n"))
def test_running_tests_is_no_claim_to_have_written_them(reason):
    assert claim_of_tests(closed(reason)) is None
