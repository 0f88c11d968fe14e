"""Finding the sentence or the changed line that a signal quotes."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from gembawalk.domain.base.secrets import redact
from gembawalk.domain.signals.registry import Finding
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import ADDED, GAP, REMOVED, Evidence, Line, Where
from gembawalk.domain.work.source_text import code_only

_MAX_LINE_LENGTH = 400  # longer ones are data or minified, not something a person wrote
_MAX_LOOK_BACK = 90
_DENIAL = r"\b(no|not|never|without|nor|non)\b[^.,;:]{0,24}$"


class Hit(NamedTuple):
    """A changed line that matches a pattern."""

    path: str
    line: Line
    match: re.Match[str]


@lru_cache(maxsize=4)
def _redacted(text: str) -> str:
    """Secrets go before any cut is made, since half a secret is no longer recognised."""
    return redact(text)


def _with_line_breaks(text: str) -> str:
    """Agents often file a whole ticket as one line, with its breaks spelt out."""
    return text.replace("\\n", "\n")


def says(text: str, pattern: str) -> bool:
    """Whether `text` has the lower-case `pattern` at the start of a word."""
    return re.search(rf"(?<!\w)(?:{pattern})", _with_line_breaks(text).lower()) is not None


def readable(text: str) -> str:
    """A ticket's text as it may be quoted."""
    return _with_line_breaks(_redacted(text))


def sentence(text: str, pattern: str, *, denied_too: bool = False) -> str | None:
    """The first sentence that has `pattern` at the start of a word, and does not deny it."""
    if not says(text, pattern):
        return None
    found = re.finditer(rf"(?<!\w)(?:{pattern})", text := readable(text), re.IGNORECASE)
    quotes = (sentence_at(text, *each.span(), denied_too=denied_too) for each in found)
    return next(filter(None, quotes), None)


def sentence_at(text: str, start: int, end: int, *, denied_too: bool = False) -> str | None:
    """The sentence around these characters, unless it denies them."""
    first = max(0, start - _MAX_LOOK_BACK)
    parts = re.split(r"[.!?] |\n", text[first:start])
    before = parts[-1] if len(parts) > 1 or not first else parts[-1].partition(" ")[2]
    if not denied_too and re.search(_DENIAL, before, re.IGNORECASE):
        return None
    after = re.split(r"(?<=[.!?]) |\n", text[end : end + 400])[0]
    return re.sub(r"^\s*(?:[-*#]+|\d+[.)])\s+", "", before + text[start:end] + after).strip()


def changed(evidence: Evidence, pattern: str, where: Where, sign: str = ADDED) -> list[Hit]:
    """The lines that match `pattern` and that the diff, taken as a whole, adds or removes."""
    search = re.compile(pattern).search
    if not any(search(line.text[:_MAX_LINE_LENGTH]) for _, line in evidence.lines(sign, where)):
        return []
    lines = ((path, n) for path, n in evidence.net(sign, where) if len(n.text) <= _MAX_LINE_LENGTH)
    return [Hit(path, line, found) for path, line in lines if (found := search(line.text))]


def at_line(text: str, path: str, line: Line) -> Finding:
    return Finding(text, line.text, f"{path}:{line.number}")


def added_code(evidence: Evidence, pattern: str, where: Where) -> list[Hit]:
    """As `changed`, without the matches that start inside a comment or a string."""
    hits = changed(evidence, pattern, where)
    quoted = inside_text(evidence) if hits else set()

    def is_code(hit: Hit) -> bool:
        start = hit.match.end() - len(hit.match[0].lstrip())
        code = code_only(hit.path, hit.line.text)
        return (hit.path, hit.line) not in quoted and bool(code[start : start + 1].strip())

    return list(filter(is_code, hits))


def inside_text(evidence: Evidence) -> set[tuple[str, Line]]:
    """The added lines that lie inside a longer string or comment, each with its path."""
    return {
        (file.path, line)
        for file in evidence.files
        for line in (file.lines if file.kind.added_text else ())
        if line.sign == ADDED and line.number in file.kind.added_text
    }


def with_line_before(evidence: Evidence, hits: list[Hit]) -> list[tuple[Line | None, Hit]]:
    """Each added line, after the one above it in the new file, where the diff shows that."""
    paths, above = {hit.path for hit in hits}, dict[int, Line]()
    for file in evidence.files:
        if file.path in paths:
            pairs = pairwise(line for line in file.lines if line.sign != REMOVED)
            above |= {id(two): one for one, two in pairs if one.sign != GAP}
    return [(above.get(id(hit.line)), hit) for hit in hits]


def first_of(hits: list[Hit], text: str) -> Finding | None:
    """A finding at the first of the lines, saying how many more there are."""
    places = f" ({len(hits)} places)" if len(hits) > 1 else ""
    return at_line(text + places, hits[0].path, hits[0].line) if hits else None


def first_added(case: Case, pattern: str, where: Where, text: str) -> Finding | None:
    return first_of(changed(case.evidence, pattern, where), text)


def names_in(hits: list[Hit]) -> list[str]:
    """The names that a pattern's first group caught, each once."""
    return list(dict.fromkeys(hit.match[1] for hit in hits))


def introduced(case: Case, pattern: str, where: Where) -> list[Hit]:
    """The added lines that declare a name which no removed line declared."""
    old = set(names_in(changed(case.evidence, pattern, where, REMOVED)))
    return [hit for hit in changed(case.evidence, pattern, where) if hit.match[1] not in old]


def lines_above(evidence: Evidence, hit: Hit) -> list[Line]:
    """What the diff shows above a line, nearest first, as far as the heading of its hunk."""
    above: list[Line] = []
    for line in (line for file in evidence.files if file.path == hit.path for line in file.lines):
        if line is hit.line:
            return above[::-1]
        if line.sign == GAP:
            above.clear()
        if line.sign != REMOVED:
            above.append(line)
    return []


def minor(found: Finding | None, when: object = True) -> Finding | None:
    """The finding, marked as seldom worth a note if `when` is true."""
    return found and replace(found, minor=bool(when))
