"""How many tokens a consult gets, and how they are shared between context and answer."""

from msgspec import Struct

from gembawalk.domain.personas.persona import Overlay
from gembawalk.domain.work.case import Case

BASE_TOKENS = 14_000
_SHORT_QUESTION, _LONG_QUESTION = 15, 60
_LONG_DIFF = 400


class Allowance(Struct, frozen=True):
    context: int
    answer: int
    adjustments: dict[str, float]


def allowance(overlay: Overlay, question: str, case: Case | None, *, with_skill: bool) -> Allowance:
    words, files = len(question.split()), case.evidence.files if case else []
    long_diff = sum(len(file.lines) for file in files) > _LONG_DIFF
    adjustments = {}
    if with_skill or long_diff or words > _LONG_QUESTION or (case and case.item.type == "epic"):
        adjustments["complex"] = overlay.complex
    elif words <= _SHORT_QUESTION and not files:
        adjustments["simple"] = overlay.simple
    if len({file.path for file in files}) > 1:
        adjustments["multi_file"] = overlay.multi_file
    total = BASE_TOKENS * max(0.1, 1 + sum(adjustments.values()))
    return Allowance(round(total * overlay.share), round(total * (1 - overlay.share)), adjustments)
