"""Signals in the lines that an item's commits add and remove."""

import re

from gembawalk.domain.base.text import count, listing
from gembawalk.domain.signals.omissions import IS_TOOLING, KEEPS_BEHAVIOUR
from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.signals.search import (
    Hit,
    added_code,
    at_line,
    changed,
    first_of,
    introduced,
    lines_above,
    minor,
    names_in,
    says,
    with_line_before,
)
from gembawalk.domain.work import paths
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import ADDED, REMOVED, FileDiff, Where
from gembawalk.domain.work.public_names import DECLARATION, can_be_imported, is_product_code
from gembawalk.domain.work.source_text import code_only

_LARGE_COMMIT = 800
_LINES_TO_LOOK_BACK = 8
_SHUTS_DOWN = r"(?i)finally:|def \w*(close|stop|clean|shutdown|del__|exit)|socket\.send|\bws\.send"
_WRITES_OR_CHECKS = (
    r"(?i)(save|write|commit|persist|store|insert|update|upload|send|post"
    r"|verif|validat|authori)\w*\("
)
_CLEANS_UP = r"(?i)\b(local|session)Storage\b|\b(a?close|kill|terminate|cancel|unlink|rm)(Sync)?\("


@signal(34, "introduces a public type", "Check that it belongs where it is.", reads_diff=True)
def new_type(case: Case) -> Finding | None:
    declared = r"^(?:export |pub |public )?(?:class|interface|struct|enum|trait|type) +([A-Z]\w*)"
    if not (new := introduced(case, declared, FileDiff.is_code)):
        return None
    names = names_in(new)
    verb = "is a new public type" if len(names) == 1 else "are new public types"
    advice = "Names and fields are cheapest to change before others use them."
    return at_line(f"{listing(names)} {verb}. {advice}", new[0].path, new[0].line)


@signal(50, "removes a public name", "Keep the name, or note it in the changelog.", reads_diff=True)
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
    text = f"This removes {listing(names_in(gone))}, with no changelog entry for whoever used that."
    # A project that keeps no changelog has no users to tell, and a removal that was asked for is no news.
    has_users = evidence.release_notes.files or evidence.release_notes.places
    is_asked = says(
        case.item.title, rf"remov|delet|drop|retir|replac|dead |unused|rewrit|{KEEPS_BEHAVIOUR}"
    )
    return minor(at_line(text, gone[0].path, gone[0].line), is_asked or not has_users)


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
    text = "Every error here is swallowed. When it fails, nothing will say so."
    in_earnest = [hit for hit in careless if _has_something_to_lose(case, hit)]
    # A handler that only moves to another file is not new.
    removed = case.evidence.net(REMOVED, is_product_code) if in_earnest else []
    moved = {line.text.strip() for _, line in removed}
    in_earnest = [hit for hit in in_earnest if not _is_among(moved, case, hit)]
    return first_of(in_earnest, text) or minor(first_of(careless, text))


def _is_among(texts: set[str], case: Case, hit: Hit) -> bool:
    """Whether a handler and the line that it guards are both among these lines."""
    lines = [hit.line, *lines_above(case.evidence, hit)[:1]]
    return all(line.text.strip() in texts for line in lines)


def _has_something_to_lose(case: Case, hit: Hit) -> bool:
    """Whether the lines above a handler write or check something, and do not just shut it down."""
    above = "\n".join(line.text for line in lines_above(case.evidence, hit)[:_LINES_TO_LOOK_BACK])
    is_ending = re.search(_CLEANS_UP, above) or re.search(_SHUTS_DOWN, above)
    return not is_ending and bool(re.search(_WRITES_OR_CHECKS, f"{above}\n{hit.line.text}"))


@signal(55, "one query or request per element", "Fetch them in one call.", reads_diff=True)
def query_in_loop(case: Case) -> Finding | None:
    query = r"\.(execute|query|fetchone|findOne)\(|\b(requests|httpx)\.(get|post)\(|await fetch\("
    text = "This loop makes one round trip per element, so its time grows with the list."
    hits = _following(case, r"^\s*for\b|\.forEach\(", query, is_product_code)
    # A loop over statements runs a script, and cannot be made into one call.
    hits = [hit for hit in hits if not re.search(r"(?i)statement|stmt|sql|migrat", hit.line.text)]
    # A call that is neither awaited nor over HTTP is often to a database in the same process.
    lines = (
        {(path, n.number): n.text for path, n in case.evidence.lines(ADDED, is_product_code)}
        if hits
        else {}
    )
    remote = [
        hit
        for hit in hits
        if re.search(r"await|requests|httpx", lines.get((hit.path, hit.line.number + 1), ""))
        and not re.search(IS_TOOLING, hit.path)
    ]
    return first_of(remote[:1], text) or minor(first_of(hits[:1], text))


@signal(56, "a commit was reverted", "Say in the ticket what went wrong.", reads_diff=True)
def reverted(case: Case) -> Finding | None:
    commits = case.evidence.commits
    if not (revert := next((c for c in reversed(commits) if c.subject.startswith("Revert")), None)):
        return None
    is_last = revert is commits[-1]
    text = f"{revert.sha[:7]} reverts part of this" + (
        ", and no later commit was found for it." if is_last else ", and more work followed."
    )
    # A commit's own title says as much, and so does a ticket that asks for the revert.
    is_plain = says(case.item.title, r"revert|roll(ed)? ?back")
    return Finding(text, revert.subject, revert.sha[:7], minor=is_plain or not is_last)
