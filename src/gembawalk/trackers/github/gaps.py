"""What GitHub withheld from a reading, in words, and what that means for gates and writes."""

from collections.abc import Iterable, Mapping

from gembawalk.domain.base.text import listing
from gembawalk.trackers.github.api import NO_ANSWER
from gembawalk.trackers.github.records import Record

ISSUES, PULLS = "some issues", "some pull requests"
_CHECKS, _LINKS, _REVIEWS = "checks", "links between items", "reviews"
_WORDS = {
    "statusCheckRollup": _CHECKS,
    **dict.fromkeys(("closedBy", "closes", "blockedBy", "parent"), _LINKS),
    **dict.fromkeys(("reviews", "allReviews", "reviewDecision", "threads"), _REVIEWS),
    "issueType": "issue types",
    "author": "authors",
}
_HARMLESS = {_CHECKS, "authors"}
"""No gate looks at these."""
_ONLY_COUNTS = {*_HARMLESS, PULLS, _LINKS, _REVIEWS}
"""Without these, an issue that was read can still be judged."""
_NEEDED_TO_WRITE = ("labels", "assignees", "comments", "allReviews", "threads")


class Gaps:
    def __init__(self, records: Iterable[Record], lost: Mapping[str, str]) -> None:
        """`lost` has the cause for ISSUES or PULLS, if whole records were withheld."""
        lacking = (pair for record in records for pair in record.missing.items())
        self._causes = {**lost, **{_WORDS.get(field, field): cause for field, cause in lacking}}

    @property
    def hide_work(self) -> bool:
        return bool(self._causes.keys() - _HARMLESS)

    @property
    def hold_every_gate(self) -> bool:
        return bool(self._causes.keys() - _ONLY_COUNTS)

    def __str__(self) -> str:
        if not self._causes:
            return ""
        cause = next(iter(self._causes.values())).removeprefix(NO_ANSWER)
        return f"GitHub did not give {listing([*self._causes], 5)}: {cause}"


def unfit_to_write(record: Record) -> str:
    """Say why a write to `record` could not be checked afterwards, or return ""."""
    unfit = any(field in record.missing for field in _NEEDED_TO_WRITE)
    return str(Gaps([record], {})) if unfit else ""
