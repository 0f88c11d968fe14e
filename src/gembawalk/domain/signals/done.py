"""Signals that ask whether "done" is true. Those about code report what parsing it has found."""

import re

from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import listing, shorten
from gembawalk.domain.evidence.tickets import closed_without_work
from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.signals.search import at_line, first_added, sentence
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.criteria import Standing
from gembawalk.domain.work.doubts import DoubtKind
from gembawalk.domain.work.evidence import ADDED, REMOVED, FileDiff

CLOSE_REASON = "close reason"
_TESTS = (
    r"(?:tests?|test (?:cases?|coverage|suite)|specs)\b(?![-/.]\w| (?:script|target|job|step|run))"
)
_KINDS = r"(?:(?:an?|\d+|new|more|the|some|full|and|unit|integration|regression|e2e|[\w-]+-\w+),? )"
_CLAIMS_TESTS = (
    rf"(?:add(?:ed|s|ing)?|wrote|written|created|includ(?:es|ing)|extended|updated) {_KINDS}{{0,5}}{_TESTS}"
    rf"|(?:with|plus) (?!the ){_KINDS}{{0,4}}{_TESTS}(?! (?:all |still )?(?:pass|green))"
    rf"|covered (?:by|with|in) (?!the ){_KINDS}{{0,4}}{_TESTS}"
    rf"|{_TESTS} (?:(?:were|was|are|is|have been|has been) )?(?:added|written|included|updated)"
    rf"|(?:new|regression) {_KINDS}{{0,2}}{_TESTS} (?:cover|for|in|verif|prov|guard|assert|pass)"
    rf"|added [^.;\n]{{1,80}}? and {_KINDS}{{0,3}}{_TESTS}(?! (?:all |still )?pass)"
)
_DONE = (
    r"(?:implemented|done|finished|completed?|wired|handled|supported|tested|covered|fixed|hooked"
    r"|working|written|addressed|enforced|migrated)"
)
_ADMITS = (
    rf"(?:not|\w+n't) (?:yet |been |fully |actually )+(?:\w+-)?{_DONE}\b"
    rf"|(?:not|\w+n't) {_DONE}\b(?: \w+){{0,2}} yet"
    r"|(?:is|are|isn't|aren't) (?:not |still )?(?:unimplemented|(?<=not )implemented|(?<=n't )implemented)"
    r"|still (?:needs?|needed|required|missing|to (?:do|be|come)|todo|fail|broken|pending"
    r"|outstanding|stubbed|hard-?coded|un(?:done|tested|handled|finished)|(?:an? )(?:stub|todo|placeholder)"
    r"|(?:does|do)(?: not|n't)|has to|have to)"
    r"|(?:remains?|remaining|left|yet) to (?:be|do)\b"
    r"|remains? (?:un(?:implemented|tested|done|fixed|handled)"
    r"|(?:an? )?(?:stub|todo|flaky|broken|outstanding))"
    r"|left (?:\w+ ){0,6}(?:for (?:later|now|(?:an? )?(?:follow|future|later|another))"
    r"|as (?:an? )?(?:todo|stub|follow)|undone|unfinished)"
    r"|(?:stubbed|hard-?coded|skipped|disabled|mocked|commented out|a stub|a placeholder|faked)\b"
    r"[^.;\n]{0,60}(?:for now|for the moment|until)"
    r"|(?:is|are) (?:only |just )?(?:stubbed|an? (?:stub|placeholder|todo))\b"
    r"|(?:partial(?:ly)?|partly|mostly|half) (?:implement\w+|done|fix(?:ed)?|complete|working|works)\b"
    r"|only the (?:\w+ ){1,3}(?:is|are) (?:done|implemented|handled)"
    r"|happy path only|only (?:\w+ )?the happy path"
    r"|(?:will|to) (?:be )?(?:\w+ ){1,5}(?:later\b(?! \w)|in a (?:later|future|follow-?up|separate))"
    r"|(?:did(?: not|n't)|have(?: not|n't)|never) (?:get|got|have time|had time|finish)\w* (?:a?round )?to"
    r"|(?:could(?: not|n't)|unable to|(?:not|n't) able to) (?:get|finish|fix|make|implement|complete)"
    r"|(?:ran |run )out of (?:time|context)|todo:|wip:|work in progress|good enough for now"
)
_ABOUT_THE_PAST = re.compile(
    r"(?i)\b(?:was|were|previously|used to|before|removed?|replaced?|no longer)\b.*\b(?:now|instead)\b"
    r"|\b(?:was|were|previously) (?:still |not |only )"
)
_PROSE = re.compile(
    r"(?i)^[^/]*\.(?:md|rst|txt|adoc)$|(?:^|/)(?:readme|change-?log|notes|todo)[\w.-]*$"
    r"|(?:^|/)(?:docs?|\.changeset)/.*\.(?:mdx?|rst|txt|adoc)$"
)
_ASKS_FOR_PROSE = re.compile(
    r"(?i)\b(?:doc|readme|guide|adr|rfc|design|spec|plan|research|investigat|evaluat|decid|decision"
    r"|defin|propos|audit|review|write|typo|comment|changelog|spike|runbook|polic|\w+\.md)"
)
_ASKS_FOR_TESTS = re.compile(r"(?i)test|flak|\b(?:ci|e2e|spec|coverage|lint|fixture|mock|scenario)")
_NO_EFFECT = re.compile(r"\s*(?:$|//|/\*|\*(?:\s|/|$)|#(?:\s|$))")


def _doubt(case: Case, kind: DoubtKind) -> Finding | None:
    if not (found := [each for each in case.evidence.doubts.found if each.kind is kind]):
        return None
    first, more = found[0], f" ({len(found) - 1} more like it)" if len(found) > 1 else ""
    return Finding(first.text + more, first.quote, f"{first.path}:{first.line}")


@signal(74, "deletes a test", "Bring the test back, or say why it can go.", reads_diff=True)
def deleted_test(case: Case) -> Finding | None:
    return _doubt(case, DoubtKind.DELETED)


@signal(72, "switches a test off", "Mend the test, or file its return.", reads_diff=True)
def skipped_test(case: Case) -> Finding | None:
    def is_unparsed_test(file: FileDiff) -> bool:
        return (
            file.is_test() and not file.generated and file.path not in case.evidence.doubts.parsed
        )

    pattern = (
        r"^\s*(@(pytest\.mark\.(skip|xfail)|unittest\.skip|Disabled|Ignore)\b|#\[ignore"
        r"|(it|test|describe)\.(skip|only)\(|x(it|describe)\()"
    )
    text = "A test is switched off, so a green run proves less than it did."
    return _doubt(case, DoubtKind.SKIPPED) or first_added(case, pattern, is_unparsed_test, text)


@signal(73, "makes a test weaker", "Restore what the test required.", reads_diff=True)
def weakened_test(case: Case) -> Finding | None:
    return _doubt(case, DoubtKind.WEAKENED)


@signal(71, "a test that cannot fail", "Make it assert the result.", reads_diff=True)
def empty_test(case: Case) -> Finding | None:
    return _doubt(case, DoubtKind.EMPTY)


@signal(75, "leaves a stub", "Write it, or file what is left.", reads_diff=True)
def stub_left(case: Case) -> Finding | None:
    return _doubt(case, DoubtKind.STUB)


@signal(69, "loosens a check", "Restore the check, and mend what fails it.", reads_diff=True)
def loosened_checks(case: Case) -> Finding | None:
    return _doubt(case, DoubtKind.LOOSENED)


@signal(76, "a criterion is not met", "Meet it, or change the ticket.")
def unmet_criterion(case: Case) -> Finding | None:
    """This only reads what a model has said. It never asks one."""
    judged = case.checklist
    if not judged or not (unmet := [c for c in judged.criteria if c.status is Standing.UNMET]):
        return None
    first, more = unmet[0], f" ({len(unmet) - 1} more like it)" if len(unmet) > 1 else ""
    text = f'{judged.origin} finds "{shorten(first.text, 100)}" unmet: {first.reason}{more}'
    return Finding(text, first.quote or first.text, first.where or "ticket")


def _is_all_there(case: Case) -> bool:
    """Whether the item was closed as done, and its own commits are the whole of its work."""
    evidence = case.evidence
    is_done = not case.item.live and not closed_without_work(case.item)
    is_whole = evidence.commits and not evidence.incomplete_reason and not case.relations.children
    return bool(is_done and is_whole)


@signal(77, "claims tests, but none changed", "Commit the tests.", reads_diff=True)
def claims_missing_tests(case: Case) -> Finding | None:
    if not _is_all_there(case) or not (quote := sentence(case.item.close_reason, _CLAIMS_TESTS)):
        return None
    if any(file.changes_tests or "test" in file.path.lower() for file in case.evidence.files):
        return None
    text = "The close reason claims tests, but no test changed in the commits found for it."
    return Finding(text, quote, CLOSE_REASON)


@signal(67, "closed with work left to do", "Finish it, or file what is left.")
def admits_unfinished(case: Case) -> Finding | None:
    item = case.item
    if item.live or not item.close_reason or closed_without_work(item):
        return None
    # What is left and has a ticket of its own is not lost.
    has_ticket = re.compile(rf"(?i)\b{re.escape(item.id.rpartition('-')[0] or item.id)}-\w|#\d")
    for part in re.split(r"(?<=[.!?])\s+|\n", redact(item.close_reason[:10_000])):
        quote = sentence(part, _ADMITS)
        if quote and not _ABOUT_THE_PAST.search(part) and not has_ticket.search(part):
            return Finding(
                "It is closed, but its close reason says that work is left.", quote, CLOSE_REASON
            )
    return None


def _has_no_effect(file: FileDiff) -> bool:
    """Whether only comments, blank lines or the space at the ends of lines change."""
    added, removed = (
        [n.text.rstrip() for n in file.lines if n.sign == sign and not _NO_EFFECT.match(n.text)]
        for sign in (ADDED, REMOVED)
    )
    return file.is_source() and bool(file.lines) and added == removed


@signal(58, "changes no source", "Link the commit that does the work.", reads_diff=True)
def no_source_change(case: Case) -> Finding | None:
    item = case.item
    if item.type not in ("bug", "feature") or not _is_all_there(case):
        return None
    kinds = dict[str, FileDiff]()
    for part in (part for file in case.evidence.files for part in file.parts):
        if part.is_test():
            kinds.setdefault("tests", part)
        elif _PROSE.search(part.path):
            kinds.setdefault("docs", part)
        elif _has_no_effect(part):
            kinds.setdefault("comments", part)
        else:
            return None
    asked = " ".join([item.title, *item.labels])
    if not kinds or (_ASKS_FOR_TESTS if "tests" in kinds else _ASKS_FOR_PROSE).search(asked):
        return None
    text = f"This {item.type} is closed, but the commits found for it change only {listing(list(kinds))}."
    file = next(iter(kinds.values()))
    line = next((n for n in file.lines if n.sign in (ADDED, REMOVED) and n.text.strip()), None)
    return at_line(text, file.path, line) if line else Finding(text, file.path, "diff")
