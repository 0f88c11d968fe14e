"""Signals in what goes out with a change: its dependencies, and its migrations."""

import re

from gembawalk.domain.base.text import listing
from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.signals.search import (
    Hit,
    at_line,
    changed,
    first_of,
    inside_text,
    introduced,
    lines_above,
    minor,
    names_in,
)
from gembawalk.domain.work import paths
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import FileDiff
from gembawalk.domain.work.public_names import is_sample

_MAX_HITS_JUDGED = 200
_PINNED = (
    r"""^\s*(?:gem |require )?["']?(?!(?:python|node|npm|bun|name|edition|go|toolchain)["' =]"""
    r"""|[\w-]*[vV]ersion["' =]|requires|line-length)([A-Za-z@][\w@/.-]*)(?:\[[\w,]+\])?"""
    r"""(?: ?[=~>]= ?\d|": "[~^]?\d| v\d| = (?:\{ *version = )?"[~^]?\d+[."]|["'], ["']~>)"""
)
_IS_NOT_FETCHED = r"// indirect|=>|\b(path|workspace) *="
_OPENS_A_SECTION = (
    r"""\s*(?:"([\w-]+)": *\{\s*$|\[+([^\]]+)\]+\s*$|([\w-]+) *= *\[|(\w+) \($|group (.*) do)"""
)
_HOLDS_NO_DEPENDENCIES = (
    r"(?i)^(engines|overrides|resolutions|peer\w+|build-system|package|exclude)$"
)
_IS_FOR_DEVELOPMENT = r"(?i)dev|test|lint|docs|dependency-groups"
_IS_A_TOOL = (
    r"(?i)types?\b|test|lint|prettier|storybook|playwright|jsdom|mypy|ruff|coverage|babel|^vite"
    r"|^esbuild|^typescript$|^tsx$"
)
_DROPS = r"""(?i)\b(?:drop[ _](?:table|column)\b|truncate table\b)(?: if exists)?[ ("'`]*([\w.]*)"""
_GOES_DOWN = r"down(grade|_?sql)?|rollback|revert|reverse(_sql)?|backwards?|undo|reset"
_DIRECTION = rf"(?i)(?<![a-z])(?:(?P<down>{_GOES_DOWN})|up(grade|_?sql)?|forwards?|change)(?![a-z])"


def _is_manifest(file: FileDiff) -> bool:
    return paths.is_manifest(file.path) and not file.generated


@signal(50, "adds a dependency", "Say why it is needed.", reads_diff=True)
def new_dependency(case: Case) -> Finding | None:
    """The project's own modules are none, and nor is what another dependency brings with it."""
    declared = changed(
        case.evidence, r"""^\s*(?:"?name"?\s*[:=]\s*"|module )([^"\s]+)""", _is_manifest
    )
    own = (*names_in(declared), *_own_modules(case))
    new = [
        hit
        for hit in introduced(case, _PINNED, _is_manifest)[:_MAX_HITS_JUDGED]
        if not re.search(_IS_NOT_FETCHED, hit.line.text)
        and not any(f"{hit.match[1]}/".startswith(f"{name}/") for name in own)
        and not re.search(_HOLDS_NO_DEPENDENCIES, _section(case, hit))
    ]
    if not new:
        return None
    unasked = [hit for hit in new if case.item.tracked and not _is_expected(case, hit)]
    first, names = (unasked or new)[0], listing(names_in(unasked or new))
    text = f"This adds a dependency on {names}" + (
        ", which the ticket does not name." if unasked else "."
    )
    return minor(at_line(text, first.path, first.line), not unasked)


def _own_modules(case: Case) -> list[str]:
    """The Go modules that the diff shows to be in this repository."""
    pattern = r"module (\S+)|\s*(?:replace )?(\S+) (?:v\S+ )?=> \."
    lines = (line for file in case.evidence.parts(_is_manifest) for line in file.lines)
    return [found[1] or found[2] for line in lines if (found := re.match(pattern, line.text))]


def _section(case: Case, hit: Hit) -> str:
    """The name of the table or list that holds the line, if the diff shows it."""
    for line in lines_above(case.evidence, hit):
        if opened := re.match(_OPENS_A_SECTION, line.text):
            return opened[opened.lastindex or 0]
    return ""


def _is_expected(case: Case, hit: Hit) -> bool:
    """Whether the ticket names it, it does not ship, or it comes with a whole new package."""
    name, item = hit.match[1].lower(), case.item
    words = [name, *re.findall(r"[a-z]{4,}", re.sub(r"^\w+\.\w+/", "", name))]
    subjects = set(re.findall(r"[a-z]{3,}|[a-z]\d", item.title.lower())) - {"the", "and", "for"}
    told = re.sub(r"[\s_-]", "", f"{item.prose} {item.close_reason}".lower())
    is_new_package = any(file.created and file.path == hit.path for file in case.evidence.files)
    return bool(
        any(re.sub(r"[_-]", "", word) in told for word in words)
        or any(subject in name for subject in subjects)
        or is_new_package
        or is_sample(hit.path)
        or re.search(_IS_A_TOOL, name)
        or re.search(_IS_FOR_DEVELOPMENT, f"{_section(case, hit)} {hit.path}")
    )


def _is_migration(file: FileDiff) -> bool:
    is_prose = paths.is_doc(file.path)
    way = re.search(_DIRECTION, file.path.rpartition("/")[2])
    is_way_back = (way and way["down"] and way["down"].lower() != "reset") or "/down/" in file.path
    return "migrat" in file.path.lower() and not (file.is_test() or is_prose or is_way_back)


@signal(68, "drops stored data", "Keep the data for one more release.", reads_diff=True)
def destructive_migration(case: Case) -> Finding | None:
    """The step that takes a migration back is meant to drop, and a rebuilt table loses nothing."""
    if not (hits := changed(case.evidence, _DROPS, _is_migration)):
        return None
    made = (
        r"""(?i)\b(?:create[ _](?:temp\w* )?table(?: if not exists)?|rename to)[ ("'`]+([\w.]+)"""
    )
    rebuilt = set(names_in(changed(case.evidence, made, _is_migration)))
    in_text = inside_text(case.evidence)
    real = [
        hit
        for number, hit in enumerate(hits)
        if hit.match[1] not in rebuilt or "column" in hit.match[0].lower()
        if not _is_a_remark(hit, in_text=(hit.path, hit.line) in in_text)
        if number >= _MAX_HITS_JUDGED or not _is_in_a_down_step(case, hit)
    ]
    return first_of(
        real, "This migration drops data. Rolling the release back will not bring it back."
    )


def _is_a_remark(hit: Hit, *, in_text: bool) -> bool:
    """SQL is often inside a string, but there it starts its line, as a sentence about it does not."""
    before = hit.line.text[: hit.match.start()]
    is_comment = re.search(r"""^[^"'`]*(--|#|//|/\*)|^\s*\*""", before)
    return bool(is_comment or (in_text and not re.match(r"(?i)\s*($|alter )|.*;", before)))


def _is_in_a_down_step(case: Case, hit: Hit) -> bool:
    """The nearest heading above it decides: a function, a key, or a tool's marking comment."""
    heading = re.compile(r"[({\[:=]\s*$|^\s*(def |--)|^\s*\w+ *[:=]").search
    texts = [hit.line.text[: hit.match.start()], *(n.text for n in lines_above(case.evidence, hit))]
    ways = (re.search(_DIRECTION, text[:200]) for text in texts if heading(text[:200]))
    return bool((nearest := next(filter(None, ways), None)) and nearest["down"])
