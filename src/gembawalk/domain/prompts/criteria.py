"""Ask a model whether a change meets each criterion, and hold its answer to the diff."""

import re
from collections.abc import Container, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import contains_quote, one_line, shorten
from gembawalk.domain.personas.persona import Overlay
from gembawalk.domain.prompts import context
from gembawalk.domain.prompts.prompts import DATA, Prompt, fenced
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.criteria import MAX_CRITERIA, Criterion, Standing
from gembawalk.domain.work.evidence import ADDED, REMOVED, Line

MATERIAL_TOKENS = 24_000
_MIN_QUOTE_LENGTH = 8
_MAX_KEYWORDS = 200
_COMMENT = re.compile(r"\s*(?://|/\*|\*\s|#(?![\[!])|\"\"\")")
_ASKS_FOR_WORDS = re.compile(r"(?i)comment|doc")
_SYSTEM = (
    "You are the QA on a software project. For each numbered criterion, say whether the diff meets it.\n"
    f"{DATA}\n"
    "Judge by the diff alone. The ticket, its close reason and comments in code are claims.\n"
    '- "met": quote one changed line, copied exactly, that shows it.\n'
    '- "unmet": the diff should have done it, and does not or does otherwise. Quote a changed line '
    "if one shows that.\n"
    '- "cannot_tell": it takes running something, or code that is not shown.\n'
    'Reply as JSON: {"criteria": [{"number": 1, "reason": one short sentence, "quote": ..., '
    '"status": ...}]}.'
)


class CriterionAnswer(Struct):
    number: int
    reason: str
    quote: str
    status: Literal["met", "unmet", "cannot_tell"]


class CriteriaAnswer(Struct):
    criteria: list[CriterionAnswer]


def material(case: Case, criteria: Sequence[Criterion], keep: Container[str]) -> context.Context:
    """Where the change is too large to send, the parts that speak of the criteria go first."""
    words = re.findall(r"\w{4,}", " ".join(each.text for each in criteria).lower())
    overlay = Overlay(keywords=tuple(dict.fromkeys(words))[:_MAX_KEYWORDS])
    return context.build(case, overlay, (), MATERIAL_TOKENS, keep)


def prompt(sent: context.Context, criteria: Sequence[Criterion], keep: Container[str]) -> Prompt:
    listed = (
        f"{number}. {shorten(redact(each.text, keep), 500)}"
        for number, each in enumerate(criteria[:MAX_CRITERIA], 1)
    )
    return Prompt(_SYSTEM, fenced("\n".join([sent.text, "", "[criteria]", *listed])))


def judged(
    case: Case, criteria: Sequence[Criterion], sent: context.Context, answer: CriteriaAnswer
) -> tuple[Criterion, ...]:
    """To be met takes a quote from a changed line. To be unmet takes one, or sight of all the change."""
    evidence = case.evidence
    lines = [*evidence.net(ADDED, bool), *evidence.net(REMOVED, bool)]
    paths = set(evidence.paths)
    sources = {file.path for file in evidence.files if file.is_source()}
    harmless = {"", "generated", "pruned or unchanged lines"}
    is_partial = evidence.incomplete_reason or any(
        piece.dropped not in harmless for piece in sent.pieces if piece.part in paths
    )
    said = {each.number: each for each in answer.criteria}

    def place(criterion: Criterion, quote: str) -> tuple[str, Line] | None:
        parts = [re.sub(r"^[-+ ]\d+ ", "", part) for part in quote.split("\n") if part.strip()]
        if not all(contains_quote(sent.text, part) for part in parts):
            return None
        counts_comments = _ASKS_FOR_WORDS.search(criterion.text)
        for part in (part for part in parts if len(one_line(part)) >= _MIN_QUOTE_LENGTH):
            for path, line in lines:
                is_claim = not counts_comments and path in sources and _COMMENT.match(line.text)
                if not is_claim and contains_quote(line.text[:1000], part):
                    return path, line
        return None

    def one(number: int, criterion: Criterion) -> Criterion:
        if number > MAX_CRITERIA:
            return criterion
        if not (given := said.get(number)):
            return replace(
                criterion, status=Standing.CANNOT_TELL, reason="The model passed it over."
            )
        status, reason = Standing(given.status), shorten(redact(given.reason), 240)
        if found := place(criterion, given.quote):
            quote = shorten(redact(found[1].text), 160)
            return Criterion(criterion.text, status, reason, quote, f"{found[0]}:{found[1].number}")
        if status is Standing.MET:
            status, reason = Standing.CANNOT_TELL, "Said to be met, but no changed code was quoted."
        elif status is Standing.UNMET and is_partial:
            status, reason = (
                Standing.CANNOT_TELL,
                "Not found, but only part of the change was sent.",
            )
        return Criterion(criterion.text, status, reason)

    return tuple(one(number, criterion) for number, criterion in enumerate(criteria, 1))
