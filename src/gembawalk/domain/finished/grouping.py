"""Put finished work in its group. The reasons are stated rules, and no prediction."""

import re
from collections.abc import Iterator, Mapping

from gembawalk.domain.base.text import count, listing, shorten
from gembawalk.domain.evidence.tickets import closed_without_work
from gembawalk.domain.finished.queue import Finished, Group, Seen, Why
from gembawalk.domain.signals import Finding
from gembawalk.domain.work.auth import auth_label
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.doubts import DoubtKind
from gembawalk.domain.work.evidence import ADDED, REMOVED, FileDiff

VERY_LARGE = 2000
"""Changed lines of hand-written code, apart from tests."""
SIGNALS_THAT_MATTER = (
    "secret_in_diff",
    "secret_in_ticket",
    "proof_failed",
    "conflict_markers",
    "risky_call",
    "destructive_migration",
    *(kind.value for kind in DoubtKind),
    "unmet_criterion",
    "claims_missing_tests",
    "admits_unfinished",
    "no_source_change",
    "debug_leftover",
    "open_children",
    "unticked_boxes",
    "reverted",
)
_ASKS_FOR_A_PERSON = re.compile(
    r"(?:.*[:/])?(?:human|(?:needs|requires?|wants)[-_ ](?:an?[-_ ])?(?:human|review|sign[-_ ]?off).*"
    r"|(?:human|manual)[-_ ]review.*)"
)


def asks_for_a_person(label: str) -> bool:
    return _ASKS_FOR_A_PERSON.fullmatch(label.lower()[:100]) is not None


def signals_that_matter(case: Case) -> list[str]:
    """A team's own rules matter too, unless they say that they do not."""
    rules = (name for name, each in case.rules.items() if each[0].look)
    return [*SIGNALS_THAT_MATTER, *rules]


def assess(
    case: Case, findings: Mapping[str, Finding], version: str, shown: Seen, *, sent_back: bool
) -> Finished:
    item, evidence = case.item, case.evidence
    reasons = sorted(
        _reasons_to_look(case, findings, shown, sent_back), key=lambda why: -why.weight
    )
    group = Group.LOOK if reasons else Group.ROUTINE
    has_work = evidence.commits or (shown.commits and evidence.incomplete_reason)
    if not has_work and not case.relations.children:
        if closed_without_work(item):
            cause = shorten(item.close_reason or item.status, 120)
            reasons.append(
                Why("no_work_needed", f"Closed with no work, as: {cause}", label="no work needed")
            )
        else:
            because = evidence.incomplete_reason and f", but {evidence.incomplete_reason}"
            reasons.append(Why("no_work", f"No commit was found for it{because}."))
            group = Group.NO_WORK if group is Group.ROUTINE else group
    elif not has_work:
        text = "It has no commit, and its children are judged by themselves."
        reasons.append(Why("parent", text, label="see its children"))
    written = [file for file in evidence.files if not file.generated]
    epic = next(iter(case.relations.parents), item.ref if case.relations.children else None)
    return Finished(
        item.id,
        item.title,
        group,
        tuple(reasons),
        item.type,
        at=item.closed_at or item.touched_at,
        by=item.assignee or next((commit.author for commit in evidence.commits), ""),
        version=version,
        seen=shown,
        epic=epic.id if epic else "",
        epic_title=epic.title if epic else "",
        closed_as="" if evidence.commits else shorten(item.closed_as, 120),
        commits=len(evidence.commits),
        files=len(evidence.paths),
        added=sum(file.tally(ADDED) for file in written),
        removed=sum(file.tally(REMOVED) for file in written),
        has_tests=any(file.changes_tests for file in evidence.files),
        has_code=any(file.is_code() for file in evidence.files),
        unmerged=evidence.is_unmerged,
        shared=sum(bool(commit.shared_with or commit.child) for commit in evidence.commits),
        likely=evidence.inferred_links(item.id),
    )


def _code_lines(file: FileDiff) -> int:
    """A deleted file takes no reading."""
    return file.hand_written_lines if file.is_code() and not file.deleted else 0


def _why_auth(case: Case) -> str:
    if label := auth_label(case.item.labels):
        return f"it is labelled {label}"
    origin = case.relations.auth_through
    return f"{origin} has an auth label" if origin else "it was marked so"


def _reasons_to_look(
    case: Case, findings: Mapping[str, Finding], shown: Seen, sent_back: bool
) -> Iterator[Why]:
    item, own = case.item, case.evidence.own
    for name in signals_that_matter(case):
        if found := findings.get(name):
            yield Why(name, found.with_evidence(), found.weight, found.about)
    if sent_back:
        yield Why("sent_back", "You sent this back before.", 78, "back after rework")
    if labels := [label for label in item.labels if asks_for_a_person(label)]:
        text = f"It is labelled {listing(labels)}."
        yield Why("asks_for_a_person", text, 76, f"labelled {labels[0]}")
    # A parent with no commits of its own has been looked at in its children.
    if case.auth and own.commits:
        yield Why("auth", f"This is auth work: {_why_auth(case)}.", 70, "auth work")
    if (own.commits or shown.commits) and own.incomplete_reason:
        text = f"Not all of it could be read: {own.incomplete_reason}."
        yield Why("incomplete", text, 50, "partly unreadable")
    files = [file for commit in own.commits if not commit.raised_on for file in commit.files]
    if (lines := sum(map(_code_lines, files))) > VERY_LARGE:
        text = (
            f"It changes {lines:,} lines of code in {count(len({f.path for f in files}), 'file')}."
        )
        yield Why("very_large", text, 40, f"very large: {lines:,} lines")
