"""Choose what a model sees of an item: a shared base, then what the persona's overlay ranks first."""

import re
from collections.abc import Collection, Container, Iterator
from itertools import groupby

from msgspec import Struct

from gembawalk.domain.base.patterns import path_matcher
from gembawalk.domain.base.secrets import could_be_in_a_key, opens_a_key, redact
from gembawalk.domain.base.text import clean, shorten
from gembawalk.domain.evidence.withheld import from_models
from gembawalk.domain.personas.persona import Overlay
from gembawalk.domain.signals import Finding
from gembawalk.domain.signals.done import CLOSE_REASON
from gembawalk.domain.work import paths
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import ADDED, GAP, KEPT, REMOVED, FileDiff, Line

BYTES_PER_TOKEN = 3
"""This is on the low side for English and code, so that a count of tokens errs high."""
_LINES_PER_PIECE = 8
_MAX_LINE_LENGTH = 240
_MAX_PARAGRAPH_LENGTH = 600
_QUOTED_BONUS = 1000
_COMMENT = r"\s*(#|//|/\*|\*|--\s|\"\"\")"
_DECLARATION = r"\S|\s*(def|class|func|fn|pub|public|export|interface|type|async)\b"


def tokens(text: str) -> int:
    return -(-len(text.encode()) // BYTES_PER_TOKEN)


class Piece(Struct):
    part: str
    """`ticket`, `comments`, or the path of a changed file."""
    text: str
    score: float
    dropped: str = ""
    """Why the piece is not sent; empty when it is."""


class Context(Struct, frozen=True):
    text: str
    pieces: tuple[Piece, ...] = ()

    @property
    def pruned(self) -> int:
        """The tokens that were left out."""
        return sum(tokens(piece.text) for piece in self.pieces if piece.dropped)


def outline(case: Case, keep: Container[str]) -> str:
    """The base that every persona gets: the item's fields, and its place among the others."""
    item, relations = case.item, case.relations
    lines = [
        f"{item.id}: {shorten(redact(clean(item.title), keep), 300)}",
        f"type: {item.type}; status: {item.status}; priority: P{item.priority}",
        f"labels: {', '.join(item.labels[:12])}" if item.labels else "",
    ]
    for name, refs in (
        ("parent", relations.parents),
        ("blocked by", relations.blockers),
        ("blocked through", [relations.blocked_through] if relations.blocked_through else []),
        ("was blocked by", relations.cleared[::-1]),
        ("blocks", relations.blocks),
        ("open child", relations.open_children),
        ("same title", case.same_title),
    ):
        lines += [f"{name}: {shorten(redact(clean(str(ref)), keep), 110)}" for ref in refs[:2]]
        lines.append(f"{name}: {len(refs) - 2} more" if len(refs) > 2 else "")
    commits = case.evidence.commits
    lines += [
        f"commit: {shorten(redact(clean(commit.subject), keep), 90)}" for commit in commits[-3:]
    ]
    lines.append("" if commits else "commits: none found")
    return redact(clean("\n".join(filter(None, lines))), keep)


def build(
    case: Case,
    overlay: Overlay,
    findings: Collection[Finding],
    budget: int,
    keep: Container[str] = (),
) -> Context:
    """Fill at most `budget` tokens. Whatever the `findings` point at goes in first.

    All text is redacted before it is cut, apart from the commit hashes and ids in `keep`.
    """
    base = outline(case, keep)[: budget * BYTES_PER_TOKEN // 2]
    pieces = [*_ticket(case, findings, keep), *_diff(case, overlay, findings, keep)]
    if keywords := "|".join(map(re.escape, map(str.lower, overlay.keywords))):
        for piece in pieces:
            piece.score += 8 * min(4, len(set(re.findall(keywords, piece.text.lower()))))

    left, headed = budget - tokens(base), set()
    for piece in sorted((p for p in pieces if not p.dropped), key=lambda p: -p.score):
        cost = tokens(piece.text) + 1 + (0 if piece.part in headed else tokens(piece.part) + 3)
        if cost <= left:
            left -= cost
            headed.add(piece.part)
        else:
            piece.dropped = "over the budget"
    by_part = sorted((p for p in pieces if not p.dropped), key=lambda p: _order(p.part))
    sections = [
        f"[{part}]\n" + "\n".join(piece.text for piece in group)
        for part, group in groupby(by_part, key=lambda piece: piece.part)
    ]
    return Context("\n\n".join([base, *sections]), tuple(pieces))


def _order(part: str) -> tuple[bool, bool, str]:
    return part != "ticket", part != "comments", part


def _paragraphs(text: str, keep: Container[str]) -> Iterator[str]:
    chunk = rf"(?s).{{1,{_MAX_PARAGRAPH_LENGTH}}}(?:\s|$)|\S{{1,200}}"
    for paragraph in re.split(r"\n\s*\n", redact(clean(text), keep)):
        yield from filter(None, map(str.strip, re.findall(chunk, paragraph)))


def _ticket(case: Case, findings: Collection[Finding], keep: Container[str]) -> Iterator[Piece]:
    item = case.item
    quotes = [found.quote[:40] for found in findings if found.where in ("ticket", CLOSE_REASON)]
    acceptance = item.acceptance and f"Acceptance: {item.acceptance}"
    closed = item.close_reason and f"Closed as: {item.close_reason}"
    for start, text in ((60, item.description), (45, acceptance), (40, closed), (25, item.notes)):
        for index, paragraph in enumerate(_paragraphs(text, keep)):
            pointed = any(quote in paragraph for quote in quotes)
            yield Piece("ticket", paragraph, _QUOTED_BONUS * pointed + start / (1 + index))
    for index, comment in enumerate(item.comments):
        recency = 30 / (len(item.comments) - index)
        for paragraph in _paragraphs(f"{comment.author}: {comment.text}", keep):
            yield Piece("comments", paragraph, recency)


def _exclusion_reason(file: FileDiff, overlay: Overlay) -> str:
    path = file.path
    if file.generated:
        return "generated"
    if overlay.exclude and path_matcher(*overlay.exclude)(path):
        return "excluded"
    if "tests" in overlay.prune and paths.is_test(path):
        return "tests are pruned"
    return "docs are pruned" if "docs" in overlay.prune and paths.is_doc(path) else ""


def _without_keys(file: FileDiff) -> Iterator[Line]:
    """A key's body spans lines that look like nothing by themselves, so it is followed here."""
    in_key = False
    for line in file.lines:
        in_key = in_key and could_be_in_a_key(line.text)
        if not in_key:
            yield line
        in_key = in_key or opens_a_key(line.text)


def _redacted_lines(file: FileDiff, keep: Container[str]) -> list[Line]:
    """The file is redacted as a whole, since a name on one line can mark a secret on the next.

    An old and a new value may follow the same name, so each side of the diff is read by itself.
    """
    lines = [line for line in _without_keys(file) if line.sign != GAP and line.text.strip()]
    if not lines:
        return []
    texts = [clean(line.text).replace("\n", " ") for line in lines]
    for sign in sorted({line.sign for line in lines} - {KEPT}) or [KEPT]:
        side = [at for at, line in enumerate(lines) if line.sign in (sign, KEPT)]
        blanked = redact("\n".join(texts[at] for at in side), keep).split("\n")
        for at, text in zip(side, blanked, strict=True):
            texts[at] = text
    return [Line(line.sign, line.number, text) for line, text in zip(lines, texts, strict=True)]


def _diff(
    case: Case, overlay: Overlay, findings: Collection[Finding], keep: Container[str]
) -> Iterator[Piece]:
    pointed, withheld = {found.where for found in findings}, from_models(case.evidence)
    for file in case.evidence.files:
        if file.path in withheld:
            yield Piece(file.path, "", 0, withheld[file.path])
            continue
        reason = _exclusion_reason(file, overlay)
        first = bool(overlay.priority) and path_matcher(*overlay.priority)(file.path)
        base = 30 * first + 10 * file.is_code()
        lines = _redacted_lines(file, keep)
        for start in range(0, len(lines), _LINES_PER_PIECE):
            run = lines[start : start + _LINES_PER_PIECE]
            wanted = any(n.sign != KEPT and f"{file.path}:{n.number}" in pointed for n in run)
            kept = run if wanted else [n for n in run if not _pruned(n, file, overlay)]
            changes = sum(line.sign in (ADDED, REMOVED) for line in kept)
            text = "\n".join(f"{n.sign}{n.number} {n.text}"[:_MAX_LINE_LENGTH] for n in kept or run)
            why = "" if wanted else reason or ("" if changes else "pruned or unchanged lines")
            yield Piece(file.path, text, _QUOTED_BONUS * wanted + base + changes, why)


def _pruned(line: Line, file: FileDiff, overlay: Overlay) -> bool:
    if not file.is_source():
        return False
    if "comments" in overlay.prune and re.match(_COMMENT, line.text):
        return True
    return "bodies" in overlay.prune and not re.match(_DECLARATION, line.text)
