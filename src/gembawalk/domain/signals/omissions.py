"""Signals in what a change leaves out: its tests, and its docs."""

import re
from collections import Counter

from gembawalk.domain.base.text import count, listing, shorten
from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.signals.search import (
    at_line,
    inside_text,
    introduced,
    minor,
    names_in,
    says,
    sentence,
)
from gembawalk.domain.work import paths
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import ADDED, REMOVED, FileDiff, Line
from gembawalk.domain.work.public_names import is_product_code

_MIN_LINES_TO_TEST = 5
_MIN_LINES_FOR_A_NOTE = 40
_MIN_BRANCHES_FOR_A_NOTE = 4
"""More than the change takes away, since logic that is only reworded is still under its old tests."""
_IS_CODE = r"\s*(?!#|//|/?\*|import |from |\"\"\")\S"
_BRANCHES = r"\s*(\} *)?(if|elif|else if|for|while|match|switch|guard|except|catch|unless)\b"
_IS_VIEW = r"\.([jt]sx|vue|svelte)$|(View|Screen)\.(swift|kt)$"
_IS_TOOLING = (
    r"(^|/)(scripts?|tools|hack|deploy|infra|experiments?|\.\w+)/|\.sh$|[./]config\.[cm]?[jt]s$"
    r"|test[-_]?(helper|util)|(^|/)bench(marks?)?/"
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
)
_ASKS_FOR_TESTS = (
    r"(add|write|include|with|new)s? (\S+ ){0,3}tests?\b|(unit|regression|integration) tests?\b"
    r"(?! (still |all )?pass)|tests? (that |to )?(cover|verif)"
)
_ONLY_SHOWS = r"\b([pP]rint(f|ln)?|(log|logger|console)\.\w+)\("
_SET_BY_THE_SYSTEM = (
    r"PATH|HOME|USER(NAME|PROFILE)?|SHELL|(COLOR)?TERM\w*|LANG|EDITOR|VISUAL|PAGER|TMPDIR|NO_COLOR"
    r"|PORT|GOOGLE_CLOUD_PROJECT"
    r"|NODE_ENV|(LOCAL)?APPDATA|DISPLAY|TMUX\w*|COLUMNS|LINES|(XDG|GITHUB|GAE|LC|SSH|PYTEST)_\w+"
    r"|CLAUDE_(PROJECT|PLUGIN)_\w+|(RUNNER|VSCODE|CARGO|VITEST|JEST)_\w+"
)


@signal(61, "code changed, and no test did", "Commit a test that names the item.", reads_diff=True)
def code_without_tests(case: Case) -> Finding | None:
    if any(file.changes_tests for file in case.evidence.files):
        return None
    added, bug = _new_code(case), case.item.type == "bug"
    if len(added) < (1 if bug else _MIN_LINES_TO_TEST):
        return None
    tooling = {path for path in dict(added) if re.search(_IS_TOOLING, path)}
    shipped = [(path, line) for path, line in added if path not in tooling]
    branches = [(path, line) for path, line in shipped if _is_logic(path, line)]
    most = Counter(path for path, _ in shipped or added).most_common(1)[0][0]
    line = next(line for path, line in branches + added if path == most)
    is_asked = sentence(case.item.prose, _ASKS_FOR_TESTS)
    text = (
        f"The fix changes {most} and no test, so nothing new stops this bug coming back."
        if bug
        else f"{count(len(added), 'line')} of new code, most in {most}, and no test changed."
    )
    text += " The ticket asks for tests." if is_asked else ""
    removed = case.evidence.net(REMOVED, is_product_code)
    old_branches = [line for path, line in removed if _is_logic(path, line)]
    moved = {line.text.strip() for _, line in case.evidence.net(ADDED, is_product_code)}
    more_branches = len(branches) - sum(line.text.strip() not in moved for line in old_branches)
    is_sizeable = len(shipped) >= _MIN_LINES_FOR_A_NOTE
    is_sizeable = is_sizeable and more_branches >= _MIN_BRANCHES_FOR_A_NOTE
    has_logic = bool(branches) if bug else is_sizeable
    is_owed = is_asked and not says(case.item.title, KEEPS_BEHAVIOUR)
    is_worth_a_test = (
        is_owed or (case.auth and branches) or (has_logic and not _needs_no_new_test(case))
    )
    what = "fix" if case.item.type == "bug" else "new code"
    title = f"Add a test for the {what} in {shorten(most, 200)}"
    follow_up = Action(Kind.FOLLOW_UP, case.item.id, title, f"{text} See {most}:{line.number}.")
    found = Finding(text, line.text, f"{most}:{line.number}", follow_up)
    return minor(found, not shipped or not is_worth_a_test)


def _is_logic(path: str, line: Line) -> bool:
    """Whether it is a branch, other than one in a view or one that only passes an error on."""
    is_branch = re.match(_BRANCHES, line.text) and not line.text.endswith("err != nil {")
    return bool(is_branch and not re.search(_IS_VIEW, path))


def _new_code(case: Case) -> list[tuple[str, Line]]:
    moved = {line.text.strip() for _, line in case.evidence.net(REMOVED, FileDiff.is_code)}
    quoted = inside_text(case.evidence)
    return [
        (path, line)
        for path, line in case.evidence.net(ADDED, is_product_code)
        if re.match(_IS_CODE, line.text)
        and line.text.strip() not in moved
        and (path, line) not in quoted
    ]


def _needs_no_new_test(case: Case) -> bool:
    """No behaviour changes, by its title; its tests have their own ticket; or nothing has tests."""
    if case.item.type != "bug" and all(f.kind.before_any_tests for f in case.evidence.files):
        return True
    others = (*case.relations.blocks, *case.relations.children)
    has_own_ticket = any(says(other.title, r"tests?\b") for other in others)
    return has_own_ticket or says(case.item.title, f"{KEEPS_BEHAVIOUR}|{_IS_NOT_LOGIC}")


@signal(44, "a new option, and no docs changed", "Describe it in the docs.", reads_diff=True)
def undocumented_option(case: Case) -> Finding | None:
    if any(paths.is_doc(path) or paths.is_secret_template(path) for path in case.evidence.paths):
        return None
    pattern = (
        r"""(?:(?:add_argument|[oO]ption)\(["']|environ(?:\.get\(|\[)["']|[gG]etenv\(["']"""
        r"|process\.env\.)(--[a-z][\w-]+|[A-Z][A-Z_]{3,})"
    )
    hits = [
        hit
        for hit in introduced(case, pattern, is_product_code)
        if not re.fullmatch(_SET_BY_THE_SYSTEM, hit.match[1])
        and not re.search(_ONLY_SHOWS, hit.line.text[: hit.match.start()])
        and not re.match(r"""["']?\]? *=[^=]""", hit.line.text[hit.match.end() :])
    ]
    # A name on a line that the change removes was there already, however it was read then.
    old = "\n".join(n.text for _, n in case.evidence.net(REMOVED, FileDiff.is_code)) if hits else ""
    known = set(re.findall(r"[\w-]+", old))
    if not (hits := [hit for hit in hits if hit.match[1] not in known]):
        return None
    shipped = [hit for hit in hits if not re.search(_IS_TOOLING, hit.path)]
    hits = shipped or hits
    text = f"New code reads {listing(names_in(hits))}, but no page of the docs changed."
    found = at_line(text, hits[0].path, hits[0].line)
    return minor(found, not shipped or says(case.item.title, f"{KEEPS_BEHAVIOUR}|debugging"))
