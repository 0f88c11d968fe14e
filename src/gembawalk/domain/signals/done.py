"""Signals that ask whether "done" is true. Those about code report what parsing it has found."""

import re
from itertools import pairwise

from gembawalk.domain.base.text import listing, shorten
from gembawalk.domain.evidence.tickets import closed_without_work
from gembawalk.domain.signals.announcements import (
    is_announced,
    is_the_point,
    without_removed_features,
)
from gembawalk.domain.signals.close_reasons import admission, claim_of_tests
from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.signals.search import at_line, first_added, says
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.criteria import Standing
from gembawalk.domain.work.doubts import DoubtKind
from gembawalk.domain.work.evidence import ADDED, GAP, REMOVED, FileDiff
from gembawalk.domain.work.items import Item
from gembawalk.domain.work.paths import is_doc, is_program

CLOSE_REASON = "close reason"
_PROSE = re.compile(
    r"(?i)\.(?:md|rst|adoc)$|^docs?/.*\.(?:mdx|txt|png|jpe?g|gif|svg|webp|pdf|html|json|ya?ml|csv)$"
    r"|/docs?/.*\.(?:mdx|txt|png|jpe?g|gif)$|(?:^|/)\.env\.(?:\w+\.)?(?:example|sample|template)$"
    r"|(?:^|/)(?:readme|change-?log|changes|news|history|\w*notes|todo|plan|licen[cs]e|notice|authors)"
    r"(?:\.txt)?$|docs?(?:[.-][\w.-]*)?\.txt$"
)
_SOURCE_IF_ASKED_FOR = {
    "docs": (
        re.compile(
            r"(?i)(?:^|/)(?:\.claude|agents|skills|commands|prompts|templates|content|src)/.*\.md$"
        ),
        re.compile(
            r"(?i)\b(?:skill|prompt|agent|slash|template|instruct|page|post|article|wording)|(?<!\S)/\w"
        ),
    ),
    "dependencies and settings": (
        re.compile(
            r"(?i)(?:^|/)(?:go\.(?:mod|sum)|package\.json|(?:cargo|pyproject)\.toml|pom\.xml"
            r"|requirements[\w.-]*\.txt|[\w-]+(?:\.lock|-lock\.\w+)|\.\w*(?:ignore|attributes)"
            r"|\.editorconfig|\.prettierrc\S*|version)$|^\.github/"
        ),
        re.compile(
            r"(?i)\b(?:dep(?:s|end\w*)\b|up(?:grad|dat)|bump|pin|version|cve|vuln|audit|librar|build|compil"
            r"|packag|install|releas|publish|deploy|ci\b|workflow|action|pipeline|lint|script|config|git"
            r"|ignor|npm|cargo|crate|modul|import|test)"
        ),
    ),
}
"""Files that do an item's work only if its ticket speaks of such things, or of what is in them."""
_ASKS_FOR_PROSE = re.compile(
    r"(?i)\b(?:docs?|documentation|readme|guide|adr|rfc(?! ?\d{3})|typos?|changelog|spike|runbook"
    r"|roadmap|\w+\.md|docstrings?|javadoc|research|decision|proposal|design|spec|plan)\b"
    r"|(?:^|: )(?:document|investigat|evaluat|decid|defin|specify|propos|audit|review|describ)\w* "
)
_ASKS_FOR_TESTS = re.compile(
    r"(?i)_tests?\b|(?-i:[a-z]Tests?\b)|\b(?:(?:py|vi)?test|flak|ci\b|e2e|specs?\b|coverage|lint|fixture|mock(?:s|ed|ing)?\b|scenario|smoke)"
)
_IS_PRUNING = re.compile(
    r"(?i)(?:[\w()-]+: )?(?:remov|delet|drop|prun)\w* (?:(?!and )\S+ ){0,5}(?:tests|assertions)\b"
)
"""A title that asks for tests to go."""
_REMARK = re.compile(
    r'''(?m)(?:(?<=:\n)|\A)\s*"""(?s:.*?)(?:"""|\0|\Z)|^[ \t]*(?:/\*|<!--|\*(?:[ /]|$)).*'''
    r"""|^[ \t]*(?://(?!go:)|#(?= |$)).*| (?://|#) [^"'`\n]*$"""
)
"""A docstring or a comment. A NUL stands for the lines that a diff leaves out."""


def _doubt(case: Case, kind: DoubtKind) -> Finding | None:
    title, doubts = case.item.title, case.evidence.doubts.found
    found = [each for each in doubts if each.kind is kind and not is_the_point(title, each)]
    if not (found := without_removed_features(case, found)):
        return None
    unexplained = [each for each in found if not each.minor and not is_announced(title, each)]
    first, *others = unexplained or found
    more = f" ({len(others)} more like it)" if others else ""
    where, text = f"{first.path}:{first.line}", first.text + more
    if kind is DoubtKind.DELETED and (beside := sum(each.path == first.path for each in others)):
        text = f"{beside + 1} tests go from {first.path.rpartition('/')[2]}. {first.text}"
        text += f" ({len(others) - beside} more in other files)" if len(others) > beside else ""
    files = tuple(each.path for each in (first, *others))
    return Finding(text, first.quote, where, minor=not unexplained, names=files)


@signal(74, "deletes a test", "Bring the test back, or say why it can go.", reads_diff=True)
def deleted_test(case: Case) -> Finding | None:
    return None if _IS_PRUNING.match(case.item.title) else _doubt(case, DoubtKind.DELETED)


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
    return None if _IS_PRUNING.match(case.item.title) else _doubt(case, DoubtKind.WEAKENED)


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
    """Whether the item was closed as done, and its own commits are the whole of its work.

    Where every link is only inferred, the real work may be in a commit that was not found.
    """
    evidence = case.evidence
    is_done = not case.item.live and not closed_without_work(case.item)
    is_sure = any(not commit.likely_because for commit in evidence.commits)
    is_whole = is_sure and not evidence.incomplete_reason and not case.relations.children
    return bool(is_done and is_whole)


def _serves_tests(path: str, claim: str) -> bool:
    """Settings hold no tests, unless the claim is about the place where tests run."""
    *folders, name = path.replace("_", " ").split("/")
    is_a_script = is_program(path) and ".config." not in name
    may_hold_them = is_a_script or says(claim, r"ci\b|workflow|pipeline|job|step|make|script|smoke")
    is_named = may_hold_them and _ASKS_FOR_TESTS.search(name)
    return bool(is_named or any(map(_ASKS_FOR_TESTS.match, folders)))


@signal(77, "claims tests, but none changed", "Commit the tests.", reads_diff=True)
def claims_missing_tests(case: Case) -> Finding | None:
    if not _is_all_there(case) or not (quote := claim_of_tests(case.item)):
        return None
    # A "spec" may be a document.
    is_spec = re.search(r"(?i)\bspecs?\b", quote) and "test" not in quote.lower()
    files = [file for file in case.evidence.files if not is_doc(file.path)]
    if is_spec and len(files) < len(case.evidence.files):
        return None
    tests = (file for file in files if file.changes_tests or _serves_tests(file.path, quote))
    if not all(map(_has_no_effect, tests)):
        return None
    text = "The close reason claims tests, but no test changed in the commits found for it."
    return Finding(text, quote, CLOSE_REASON)


@signal(67, "closed with work left to do", "Finish it, or file what is left.")
def admits_unfinished(case: Case) -> Finding | None:
    item = case.item
    if item.live or not item.close_reason or closed_without_work(item):
        return None
    if not (found := admission(item)):
        return None
    how = "says that work is left" if found.is_plain else "may hold a reservation"
    text = f"It is closed, but its close reason {how}."
    return Finding(text, found.quote, CLOSE_REASON, minor=not found.is_plain)


def _has_no_effect(file: FileDiff) -> bool:
    """Whether only comments, docstrings, blank lines or the space at the ends of lines change."""

    def code(without: str) -> list[str]:
        lines = ("\0" if n.sign == GAP else n.text for n in file.lines if n.sign != without)
        text = _REMARK.sub("", "\n".join(lines).lstrip("\0"))
        return [line.rstrip() for line in text.split("\n") if line.strip(" \t\0")]

    has_comments = file.is_source() or file.path.endswith((".yml", ".yaml", ".toml", ".html"))
    # Code that stays as it was is switched on or off by a comment's opening above it.
    opens = any(a.text.strip() == "/*" and a.sign != b.sign for a, b in pairwise(file.lines))
    return has_comments and bool(file.lines) and not opens and code(ADDED) == code(REMOVED)


def _only_its_mode_changes(file: FileDiff) -> bool:
    is_edited = file.lines or file.binary or file.old_blob != file.new_blob
    return not (is_edited or file.old_path or file.created or file.deleted)


def _other_than_source(file: FileDiff, item: Item) -> str:
    """What kind of thing the file's change is, or nothing if it may do the item's work."""
    if file.is_test():
        return "tests"
    for kind, (paths, subject) in _SOURCE_IF_ASKED_FOR.items():
        if paths.search(file.path):
            changed = (n.text for n in file.lines if n.sign in (ADDED, REMOVED) and kind != "docs")
            names = re.findall(r"[a-z]{4,}", " ".join([file.path, *changed]).lower())
            is_named = not set(names).isdisjoint(re.findall(r"[a-z]+", item.title.lower()))
            return "" if is_named or subject.search(item.title) or _names(item, file) else kind
    return "docs" if _PROSE.search(file.path) else "comments" if _has_no_effect(file) else ""


def _names(item: Item, file: FileDiff) -> bool:
    told = f"{item.prose} {item.close_reason}"
    return file.path.rpartition("/")[2] in told or says(told, r"upgrad|bump|pinned|dependenc")


@signal(58, "changes no source", "Link the commit that does the work.", reads_diff=True)
def no_source_change(case: Case) -> Finding | None:
    item = case.item
    if item.type not in ("bug", "feature") or not _is_all_there(case):
        return None
    kinds = dict[str, FileDiff]()
    for part in (part for file in case.evidence.files for part in file.parts):
        if _only_its_mode_changes(part):
            continue
        if part.generated and not part.path.endswith((".lock", ".sum", "-lock.json", ".svg")):
            continue
        if not (kind := _other_than_source(part, item)):
            return None
        kinds.setdefault(kind, part)
    asked = " ".join([item.title, *item.labels])
    if not kinds or (_ASKS_FOR_TESTS if "tests" in kinds else _ASKS_FOR_PROSE).search(asked):
        return None
    text = f"This {item.type} is closed, but the commits found for it change only {listing(list(kinds))}."
    file = next(iter(kinds.values()))
    line = next((n for n in file.lines if n.sign in (ADDED, REMOVED) and n.text.strip()), None)
    return at_line(text, file.path, line) if line else Finding(text, file.path, "diff")
