"""Signals in the lines that an item's commits add and remove."""

import re
from collections import Counter

from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import count, listing, shorten
from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.signals.search import (
    Hit,
    added_code,
    at_line,
    changed,
    first_added,
    first_of,
    inside_text,
    with_line_before,
)
from gembawalk.domain.work import paths
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import ADDED, REMOVED, FileDiff, Where
from gembawalk.domain.work.public_names import DECLARATION, can_be_imported, is_product_code
from gembawalk.domain.work.source_text import code_only

_LARGE_COMMIT = 800
_MIN_LINES_TO_TEST = 5
_CLEANS_UP = r"(?i)\b(local|session)Storage\b|\b(a?close|kill|terminate|cancel|unlink|rm)(Sync)?\("
_SET_BY_THE_SYSTEM = (
    r"PATH|HOME|USER|SHELL|TERM|LANG|EDITOR|TMPDIR|NO_COLOR|NODE_ENV|(XDG|GITHUB)_\w+"
)


def _is_own_test(file: FileDiff) -> bool:
    return file.is_test() and not file.generated


def _is_manifest(file: FileDiff) -> bool:
    return paths.is_manifest(file.path) and not file.generated


def _names(hits: list[Hit]) -> list[str]:
    """The names that a pattern's first group caught, each once."""
    return list(dict.fromkeys(hit.match[1] for hit in hits))


def _introduced(case: Case, pattern: str, where: Where) -> list[Hit]:
    """The added lines that declare a name which no removed line declared."""
    old = set(_names(changed(case.evidence, pattern, where, REMOVED)))
    return [hit for hit in changed(case.evidence, pattern, where) if hit.match[1] not in old]


@signal(61, "code changed, and no test did", "Commit a test that names the item.", reads_diff=True)
def code_without_tests(case: Case) -> Finding | None:
    if any(file.changes_tests for file in case.evidence.files):
        return None
    moved = {line.text.strip() for _, line in case.evidence.net(REMOVED, FileDiff.is_code)}
    quoted = inside_text(case.evidence)
    added = [
        (path, line)
        for path, line in case.evidence.net(ADDED, is_product_code)
        if re.match(r"\s*(?!#|//|/?\*|import |from |\"\"\")\S", line.text)
        and line.text.strip() not in moved
        and (path, line) not in quoted
    ]
    bug = case.item.type == "bug"
    if len(added) < (1 if bug else _MIN_LINES_TO_TEST):
        return None
    most = Counter(path for path, _ in added).most_common(1)[0][0]
    there = [line for path, line in added if path == most]
    line = next((line for line in there if re.match(r"\s*(if|for|while)\b", line.text)), there[0])
    text = (
        f"The fix changes {most} and no test, so nothing stops this bug coming back."
        if bug
        else f"{count(len(added), 'line')} of new code, most in {most}, and no test changed."
    )
    follow_up = Action(
        Kind.FOLLOW_UP, case.item.id, f"Test: {shorten(redact(case.item.title), 80)}"
    )
    return Finding(text, line.text, f"{most}:{line.number}", follow_up)


@signal(34, "introduces a public type", "Check that it belongs where it is.", reads_diff=True)
def new_type(case: Case) -> Finding | None:
    declared = r"^(?:export |pub |public )?(?:class|interface|struct|enum|trait|type) +([A-Z]\w*)"
    if not (new := _introduced(case, declared, FileDiff.is_code)):
        return None
    names = _names(new)
    verb = "is a new public type" if len(names) == 1 else "are new public types"
    advice = "Names and fields are cheapest to change before others use them."
    return at_line(f"{listing(names)} {verb}. {advice}", new[0].path, new[0].line)


@signal(63, "removes a public name", "Keep the name, or note it in the changelog.", reads_diff=True)
def removed_public_api(case: Case) -> Finding | None:
    evidence = case.evidence
    if evidence.release_notes.cover(evidence.paths):
        return None
    if not (gone := changed(evidence, DECLARATION, can_be_imported, REMOVED)):
        return None
    added = evidence.net(ADDED, lambda file: paths.is_program(file.path) and not file.is_test())
    moved = set(re.findall(r"\w+", " ".join(code_only(path, line.text) for path, line in added)))
    harmless = {(f.path, name) for f in evidence.files for name in f.kind.harmless_removals}
    gone = [h for h in gone if h.match[1] not in moved and (h.path, h.match[1]) not in harmless]
    if not gone:
        return None
    text = f"This removes {listing(_names(gone))}, with no changelog entry for whoever used that."
    return at_line(text, gone[0].path, gone[0].line)


@signal(50, "adds a dependency", "Say why it is needed.", reads_diff=True)
def new_dependency(case: Case) -> Finding | None:
    pinned = (
        r"""^\s*(?:gem )?["']?(?!version|python|node|name|requires|edition|go |line-length)"""
        r"""([A-Za-z@][\w@/.-]*)(?:\[\w+\])?(?:[=~>]=\d|": "[~^]?\d| v\d| = "[~^]?\d+\.|["'], ["']~>)"""
    )
    if not (new := _introduced(case, pinned, _is_manifest)):
        return None
    names = listing([hit.match[1] for hit in new])
    text = f"The project now depends on {names}. Who keeps that up to date?"
    return at_line(text, new[0].path, new[0].line)


@signal(43, f"over {_LARGE_COMMIT} changed lines in one commit", "Split it up.", reads_diff=True)
def large_diff(case: Case) -> Finding | None:
    for commit in case.evidence.commits:
        files = [file for file in commit.files if file.is_code() and file.hand_written_lines]
        size = sum(file.hand_written_lines for file in files)
        if size > _LARGE_COMMIT:
            amount = f"{size:,} lines of code in {count(len(files), 'file')}"
            text = f"One commit changes {amount}, more than a review can take in."
            return Finding(text, commit.subject, commit.sha[:7])
    return None


@signal(85, "conflict markers were committed", "Finish the merge.", reads_diff=True)
def conflict_markers(case: Case) -> Finding | None:
    hits = changed(case.evidence, r"^<{7} \S", lambda file: not paths.is_test(file.path))
    # A page that explains conflicts shows the markers in a code block.
    real = [
        hit
        for above, hit in with_line_before(case.evidence, hits)
        if not (paths.is_doc(hit.path) and above and above.text.startswith(("```", "~~~")))
    ]
    return first_of(real, "A merge was committed half done.")


@signal(60, "debugging code was left in", "Remove it.", reads_diff=True)
def debug_leftover(case: Case) -> Finding | None:
    pattern = (
        r"^\s*(breakpoint\(\)|debugger;?$|binding\.pry|(import i?pdb; ?)?i?pdb\.set_trace\(|dbg!\("
        r"""|(print|console\.log)\(f?["'`](DEBUG|XXX|HERE|here)\b)"""
    )
    hits = added_code(case.evidence, pattern, is_product_code)
    # Behind a condition such as `if options.debug:`, it is a feature.
    left_in = [
        hit
        for above, hit in with_line_before(case.evidence, hits)
        if not (above and re.match(r"(?i)\s*if\b.*(debug|verbose|pdb)", above.text))
    ]
    return first_of(left_in, "Debugging code was left in.")


@signal(37, "leaves a TODO with no ticket", "File it, or do it.", reads_diff=True)
def todo_added(case: Case) -> Finding | None:
    pattern = r"(#|//|/\*) *(TODO|FIXME|HACK|XXX)\b(?!.*(#\d|\(\w+-\w+\)))"
    text = "Work is put off in a comment that no ticket tracks."
    return first_added(case, pattern, FileDiff.is_source, text)


@signal(45, "a test waits by sleeping", "Wait for the condition itself.", reads_diff=True)
def sleep_in_test(case: Case) -> Finding | None:
    pattern = r"^\s*(await )?(\w+\.)?([sS]leep|waitForTimeout)\((?!0\))\d"
    text = "This test sleeps for a fixed time, and will fail on a busy machine."
    return first_added(case, pattern, _is_own_test, text)


def _following(case: Case, first: str, second: str, where: Where) -> list[Hit]:
    """The lines that match `first`, and are followed at once by added code that matches `second`."""
    seconds = with_line_before(case.evidence, added_code(case.evidence, second, where))
    return [
        Hit(hit.path, above, found)
        for above, hit in seconds
        if above and (found := re.search(first, above.text[:400]))
    ]


@signal(62, "swallows every error", "Catch only what is expected, or log it.", reads_diff=True)
def swallowed_error(case: Case) -> Finding | None:
    """A handler with a comment, or around a clean-up, is taken to be meant."""
    catch_all = r"^\s*except( (Base)?Exception)?( as \w+)?:\s*$"
    hits = _following(case, catch_all, r"^\s*(pass|continue)\s*$", is_product_code)
    empty = r"\bcatch *(\(\w*\))? *\{ *\}(?!\s*/[/*])"
    hits += added_code(case.evidence, empty, is_product_code)
    careless = [
        hit
        for above, hit in with_line_before(case.evidence, hits)
        if not re.search(_CLEANS_UP, hit.line.text + (above.text if above else ""))
    ]
    return first_of(careless, "Every error here is swallowed. When it fails, nothing will say so.")


@signal(55, "one query or request per element", "Fetch them in one call.", reads_diff=True)
def query_in_loop(case: Case) -> Finding | None:
    query = r"\.(execute|query|fetchone|findOne)\(|\b(requests|httpx)\.(get|post)\(|await fetch\("
    text = "This loop makes one round trip per element, so its time grows with the list."
    return first_of(_following(case, r"^\s*for\b|\.forEach\(", query, FileDiff.is_code)[:1], text)


@signal(52, "a request with no time limit", "Pass a timeout.", reads_diff=True)
def request_without_timeout(case: Case) -> Finding | None:
    pattern = r"\b(requests\.(get|post|put|patch|delete)|urlopen)\((?!.*timeout).*\)\s*$"
    text = "This request has no timeout: one slow server can hold the caller for ever."
    return first_added(case, pattern, FileDiff.is_code, text)


@signal(68, "drops stored data", "Keep the data for one more release.", reads_diff=True)
def destructive_migration(case: Case) -> Finding | None:
    return first_added(
        case,
        r"(?i)\bdrop[ _](table|column)\b|\btruncate table\b",
        lambda f: "migrat" in f.path.lower() and not f.is_test() and "down" not in f.path,
        "This migration drops data. Rolling the release back will not bring it back.",
    )


@signal(40, "changes how the project is built or shipped", "Try it first.", reads_diff=True)
def pipeline_changed(case: Case) -> Finding | None:
    for path, line in case.evidence.net(ADDED, lambda file: paths.is_pipeline(file.path)):
        if re.match(r"\s*[^\s#]", line.text):
            return at_line(f"{path} changed. Has the pipeline run with it yet?", path, line)
    return None


@signal(44, "a new option, and no docs changed", "Describe it in the docs.", reads_diff=True)
def undocumented_option(case: Case) -> Finding | None:
    if any(map(paths.is_doc, case.evidence.paths)):
        return None
    pattern = (
        r"""(?:(?:add_argument|[oO]ption)\(["']|environ(?:\.get\(|\[)["']|[gG]etenv\(["']"""
        r"|process\.env\.)(--[a-z][\w-]+|[A-Z][A-Z_]{3,})"
    )
    new = _introduced(case, pattern, is_product_code)
    if not (hits := [hit for hit in new if not re.fullmatch(_SET_BY_THE_SYSTEM, hit.match[1])]):
        return None
    text = f"{listing(_names(hits))} can now be set, but no page of the docs changed."
    return at_line(text, hits[0].path, hits[0].line)


@signal(56, "a commit was reverted", "Say in the ticket what went wrong.", reads_diff=True)
def reverted(case: Case) -> Finding | None:
    for commit in reversed(case.evidence.commits):
        if commit.subject.startswith("Revert"):
            text = "Part of this was reverted. Is it known why the first attempt failed?"
            return Finding(text, commit.subject, commit.sha[:7])
    return None
