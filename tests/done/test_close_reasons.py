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
The real fix would need a schema change."""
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
Moved the backend, and 125/126 tests pass."""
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
Coverage added for the retry path."""
CLAIMS_NOTHING = """All 40 tests pass.
Covered by the existing tests.
Tested by hand; no tests added.
Verified with go test.
Updated to the latest version.
Added the coverage report to CI.
Ran the suite with the tests passing.
Tests will be added by the other team."""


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


def test_what_a_study_finds_undone_is_not_its_own_work():
    assert admission(closed("No exporter exists yet.", "Audit the exporters")) is None


@pytest.mark.parametrize("reason", CLAIMS.split("\n"))
def test_a_claim_of_tests_is_quoted(reason):
    assert claim_of_tests(closed(f"Done. {reason}")) == reason


@pytest.mark.parametrize("reason", CLAIMS_NOTHING.split("\n"))
def test_running_tests_is_no_claim_to_have_written_them(reason):
    assert claim_of_tests(closed(reason)) is None
