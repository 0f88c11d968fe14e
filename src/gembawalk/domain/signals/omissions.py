"""Signals in what a change leaves out: a test for its logic, or a word of that logic in its title."""

import re
from collections import Counter

from msgspec.structs import replace

from gembawalk.domain.base.text import count, listing, shorten
from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.signals.search import (
    at_line,
    changed,
    inside_text,
    minor,
    names_in,
    says,
    sentence,
)
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import ADDED, REMOVED, Evidence, FileDiff, Line
from gembawalk.domain.work.public_names import is_product_code

Lines = list[tuple[str, Line]]
"""Changed lines, each with its path."""

_MIN_LINES_TO_TEST = 5
_MIN_LINES_FOR_A_NOTE = 40
_MIN_BRANCHES_FOR_A_NOTE = 4
_MIN_LINES_FOR_A_FIX = 10
_MIN_BRANCHES_FOR_A_FIX = 2
_SHARE_OF_A_VIEW = 0.1
"""A script is a view if more than this share of its new lines work on a web page."""
_DRAWS = re.compile(
    r"\bdocument\.|classList|innerHTML|querySelector|addEventListener|\.style\.|textContent|</\w+>"
)
_FUNCTION = (
    r"\s*(?:export |pub(?:\(\w+\))? |async )*(?:def|function|fn|func(?: \([^)]*\))?) +"
    r"(?!__|main\b)(\w+)"
)
_SCOPE, _ADDS = r"(?:\([^)]*\))?:", r"(?:add|update) (?:\w+ ){0,2}"
_IS_NOT_ABOUT_BEHAVIOUR = (
    rf"(?i)(?P<docs>docs?{_SCOPE}|{_ADDS}(?:docs|documentation|readme)\b)"
    rf"|(?P<tests>tests?{_SCOPE}|{_ADDS}tests\b)"
)
_TELLS_OF_MORE = r"and |fix|implement|feat|bug|refactor|extract|with |harden"
_IS_CODE = r"\s*(?!#|//|/?\*|import |from |\"\"\")\S"
_BRANCHES = re.compile(
    r"\s*(\} *)?(if|elif|else if|for|while|match|switch|guard|except|catch|unless)\b"
)
_IS_VIEW = r"\.([jt]sx|vue|svelte)$|(View|Screen)\.(swift|kt)$"
IS_TOOLING = (
    r"(^|/)(scripts?(-\w+)?|tools|hack|deploy|infra|experiments?|docker|qa|public|\.\w+)/|\.sh$|[./]config\.[cm]?[jt]s$"
    r"|test[-_]?(helper|util)|(^|/)bench(marks?)?/|(^|/)cmd/.*\.go$"
)
KEEPS_BEHAVIOUR = (
    r"refactor|extract|renam|mov(e|ing)\b|split|decompos|consolidat|dedup|clean ?up|simplif"
    r"|(remove|delete) (dead|unused|legacy)|restructur|reorgani|scaffold"
    r"|mypy|pyright|typing|type[- ]?(annotation|hint|check|error|safe)|(proper|strict|explicit) types"
    r"|(thread|plumb|pass)\w* .{0,50}\bthrough\b"
)
_IS_NOT_LOGIC = (
    r"doc(s\b|ument)|readme|typo|wording|(es)?lint|ci\b|logging|comments?\b|css|styl(e|ing)"
    r"|colou?r|icons?\b|font|spacing|padding|margin|spike|prototype|theme|build (error|issue)"
    r"|layout|rearrang|redesign|cosmetic|polish|animation|tooltip|diagnostics|wip\b"
    r"|gesture|swipe|portrait|landscape|responsive|debugging|test data|initial commit"
    r"|perf(ormance)?\b|optimi[sz]|speed up|debug logs?|demo\b"
)
_ASKS_FOR_TESTS = (
    r"(add|write|include|with|new)s? (\S+ ){0,3}tests?\b|(unit|regression|integration) tests?\b"
    r"(?! (still |all )?pass)|tests? (that |to )?(cover|verif)"
)


@signal(61, "code changed, and no test did", "Commit a test that names the item.", reads_diff=True)
def code_without_tests(case: Case) -> Finding | None:
    if any(file.changes_tests for file in case.evidence.files):
        return None
    added, item = _new_code(case), case.item
    if len(added) < (1 if item.type == "bug" else _MIN_LINES_TO_TEST):
        return None
    shipped = _shipped(added)
    branches = _branches(shipped)
    path = Counter(path for path, _ in branches or shipped or added).most_common(1)[0][0]
    lines = [line for place, line in added if place == path]
    functions = _new_functions(case, lines)
    names = f" ({listing(functions, 2)})" if functions else ""
    gains = f"{count(len(lines), 'line')} of code to {path}{names}"
    text = (
        f"The fix adds {gains} and changes no test, so nothing new stops this bug coming back."
        if _is_a_fix(case)
        else f"This adds {gains} and changes no test."
    )
    is_asked = item.tracked and sentence(item.prose, _ASKS_FOR_TESTS)
    text += " The ticket asks for tests." if is_asked else ""
    line = next((line for place, line in branches if place == path), lines[0])
    title = f"Add a test for the {'fix' if _is_a_fix(case) else 'new code'} in {shorten(path, 200)}"
    follow_up = Action(Kind.FOLLOW_UP, item.id, title, f"{text} See {path}:{line.number}.")
    found = Finding(text, line.text, f"{path}:{line.number}", follow_up, names=tuple(functions))
    is_owed = is_asked and not says(item.title, KEEPS_BEHAVIOUR)
    is_worth_a_test = is_owed or (case.auth and branches) or _adds_behaviour(case, shipped)
    # An inferred or a shared commit may hold other work, and this item's tests may be elsewhere.
    is_unsure = all(c.likely_because or c.shared_with for c in case.evidence.commits)
    others = (*case.relations.blocks, *case.relations.children)
    has_own_ticket = any(says(other.title, r"tests?\b") for other in others)
    return minor(found, not shipped or not is_worth_a_test or is_unsure or has_own_ticket)


@signal(
    59,
    "changes behaviour under a title about docs or tests",
    "Review that part, or commit it apart.",
    reads_diff=True,
)
def beyond_its_title(case: Case) -> Finding | None:
    """A ticket that asks for code explains it, however loosely a commit is titled."""
    is_explained = case.item.tracked and not says(case.item.title, r"tests?\b|docs\b|documentation")
    for commit in case.evidence.commits:
        if not (about := re.match(_IS_NOT_ABOUT_BEHAVIOUR, commit.subject)):
            continue
        if says(commit.subject[about.end() :], _TELLS_OF_MORE):
            continue
        alone = replace(case, evidence=Evidence((commit,)))
        shipped, topic = _shipped(_new_code(alone)), about.lastgroup
        if _more_branches(alone, shipped) >= _MIN_BRANCHES_FOR_A_FIX:
            branches = _branches(shipped)
            path = Counter(path for path, _ in branches).most_common(1)[0][0]
            lines = [line for place, line in shipped if place == path]
            names = f" ({listing(new, 2)})" if (new := _new_functions(alone, lines)) else ""
            adds = f"{count(len(lines), 'line')} of logic to {path}{names}"
            text = f"{commit.sha[:7]} has a title about {topic}, but it also adds {adds}."
            return minor(at_line(text, path, dict(reversed(branches))[path]), is_explained)
    return None


def _is_a_fix(case: Case) -> bool:
    item = case.item
    return item.type == "bug" or (not item.tracked and bool(re.match(r"(?i)fix\b", item.title)))


def _adds_behaviour(case: Case, shipped: Lines) -> bool:
    if _needs_no_new_test(case):
        return False
    if case.item.type == "bug":
        return len(shipped) >= _MIN_LINES_TO_TEST and bool(_branches(shipped))
    lines, branches = (
        (_MIN_LINES_FOR_A_FIX, _MIN_BRANCHES_FOR_A_FIX)
        if _is_a_fix(case)
        else (_MIN_LINES_FOR_A_NOTE, _MIN_BRANCHES_FOR_A_NOTE)
    )
    return len(shipped) >= lines and _more_branches(case, shipped) >= branches


def _more_branches(case: Case, shipped: Lines) -> int:
    """Logic that is only reworded is still under its old tests, so what goes is taken off."""
    old = _branches(case.evidence.net(REMOVED, is_product_code))
    moved = {n.text.strip() for _, n in case.evidence.net(ADDED, is_product_code)} if old else ()
    return len(_branches(shipped)) - sum(line.text.strip() not in moved for _, line in old)


def _shipped(added: Lines) -> Lines:
    tooling = {path for path in dict(added) if re.search(IS_TOOLING, path)}
    return [(path, line) for path, line in added if path not in tooling]


def _branches(lines: Lines) -> Lines:
    """The branches, other than those in a view and those that only pass an error on."""
    found = [
        (path, line)
        for path, line in lines
        if _BRANCHES.match(line.text) and not line.text.endswith("err != nil {")
    ]
    if not found:
        return []
    sizes = Counter(path for path, _ in lines)
    drawing = Counter(path for path, line in lines if _DRAWS.search(line.text))
    views = {p for p in sizes if re.search(_IS_VIEW, p) or drawing[p] > sizes[p] * _SHARE_OF_A_VIEW}
    return [(path, line) for path, line in found if path not in views]


def _new_functions(case: Case, lines: list[Line]) -> list[str]:
    """The functions that these lines declare, longest first, without any that was there before."""
    old = set(names_in(changed(case.evidence, _FUNCTION, FileDiff.is_code, REMOVED)))
    sizes, name, declares = Counter[str](), "", re.compile(_FUNCTION).match
    for line in lines:
        name = found[1] if (found := declares(line.text[:400])) else name
        sizes[name] += 1
    return [name for name, _ in sizes.most_common() if name and name not in old]


def _new_code(case: Case) -> Lines:
    moved = {line.text.strip() for _, line in case.evidence.net(REMOVED, FileDiff.is_code)}
    quoted, is_code = inside_text(case.evidence), re.compile(_IS_CODE).match
    return [
        (path, line)
        for path, line in case.evidence.net(ADDED, is_product_code)
        if is_code(line.text)
        and line.text.strip() not in moved
        and not (quoted and (path, line) in quoted)
    ]


def _needs_no_new_test(case: Case) -> bool:
    """No behaviour changes, by its title, or nothing has tests."""
    if case.item.type != "bug" and all(f.kind.before_any_tests for f in case.evidence.files):
        return True
    return says(case.item.title, f"{KEEPS_BEHAVIOUR}|{_IS_NOT_LOGIC}")
