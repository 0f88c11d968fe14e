"""Read a close reason: does it claim new tests, or admit that work is left?"""

import re

from gembawalk.domain.base.secrets import redact
from gembawalk.domain.signals.search import says, sentence
from gembawalk.domain.work.items import Item

_MAX_LENGTH = 10_000
_TESTS = (
    r"(?:tests?|test (?:cases?|coverage|suite)|specs|(?:pytest|jest|junit) cases?)\b"
    r"(?![-/.]\w| (?:script|target|job|step|run|command|plan|data|mode|env|user|account|config))"
)
_NOT_JUST_RUN = r"(?! (?:all |still |are |now )?(?:pass|green))"
_KIND = r"(?:(?!(?:to|in|for|from|so|that|existing|current|all|no|the|manual|smoke)\b)[\w/+-]+,? )"
_CLAIMS = (
    rf"(?:add(?:ed|s|ing)?|wrote|written|created|includ(?:es|ing)|extended|updated) (?:the )?{_KIND}{{0,5}}"
    rf"{_TESTS}{_NOT_JUST_RUN}",
    rf"(?:with|plus|(?:covered|guarded|pinned|backed) (?:by|in)) {_KIND}{{0,3}}{_TESTS}{_NOT_JUST_RUN}",
    rf"{_TESTS} (?:(?:were|was|are|is|have been|has been) )?(?:added|written|included|updated)",
    rf"(?:new|regression) {_KIND}{{0,2}}{_TESTS} (?:cover|for|in|verif|prov|guard|assert|pin)",
    rf"(?:\d+|two|three|four|five|an?) new {_KIND}{{0,2}}{_TESTS}",
    rf"new {_KIND}{{0,2}}{_TESTS} (?:all )?pass",
    rf"(?<!existing ){_TESTS} (?:now )?cover(?:s|ing)? (?:the new|both|all|each|every)",
    rf"added [^.;\n]{{1,80}}? (?:and|\+) {_KIND}{{0,3}}{_TESTS}{_NOT_JUST_RUN}",
    r"added (?:\w+ )?coverage (?:for|of)",
)
_DONE = (
    r"(?:implemented|done|finished|completed?|wired|handled|supported|tested|covered|fixed|hooked"
    r"|working|written|addressed|enforced|migrated|ported|converted|updated|started)"
)
_NOT = r"(?:not|\w+n't)"
_LATER = (
    r"(?:later\b(?! \w)|next (?:sprint|week|time)"
    r"|(?:an? )?(?:follow[- ]?up|future|later|another|separate))"
)
_ADMISSIONS = (
    rf"{_NOT} (?:yet |been |fully |actually )+(?:\w+-)?{_DONE}\b",
    rf"{_NOT} (?:[\w-]+ ){{1,7}}yet\b",
    r"(?:(?:is|are) not|(?:is|are)n't) (?:implemented|done|finished|wired)",
    r"(?:is|are) un(?:implemented|finished)",
    r"still (?:needs?|needed|required|missing|to (?:do|be|come)|todo|fail|broken|pending|outstanding"
    r"|stubbed|hard-?coded|open\b|un(?:done|tested|handled|finished)|an? (?:stub|todo|placeholder|no-?op)"
    r"|(?:does|do)(?: not|n't)|(?:has|have) to|not\b|flaky|crash|returns? (?:an? )?(?:dummy|fake|hard))",
    r"(?:remains?|remaining|left|yet) to (?:be|do)\b|remaining(?: work)?:",
    r"remains? (?:un(?:implemented|tested|done|fixed|handled)"
    r"|(?:an? )?(?:stub|todo|flaky|broken|outstanding))",
    rf"(?:left|leaving|leave) (?:[\w-]+ ){{0,7}}(?:for (?:now|{_LATER})|as (?:an? )?(?:todo|stub|follow)"
    r"|undone|unfinished|unimplemented)",
    r"(?:stubbed|hard-?coded|skipped|disabled|mocked|commented out|a stub|a placeholder|faked|ignored)\b"
    r"[^.;\n]{0,60}(?:for now|for the moment|until (?:we|someone|the \w+ (?:is|lands)))",
    r"(?:is|are) (?:only |just )?(?:stubbed|an? (?:stub|placeholder|todo))\b",
    r"(?:partial(?:ly)?|partly|mostly|half)[ -](?:implement\w+|done|fix(?:ed)?|complete|working|works)\b",
    r"only (?:the )?(?:\w+ ){1,3}(?:is|are) (?:done|implemented|handled)|happy path only",
    r"only (?:\w+ )?the happy path|(?:done|complete|implemented),? (?:except|apart from|but not)",
    rf"(?:will|to|can) (?:be )?(?:[\w-]+ ){{1,6}}(?:later\b(?! \w)|in {_LATER})",
    rf"(?:deferred|postponed|punted)(?:\W*$| (?:to|for|until) {_LATER}| on\b)",
    r"(?:did|have|has)(?: not|n't) (?:(?:get|got|gotten) (?:a?round )?to|ha(?:ve|d) time|finish|implement)",
    r"(?:could(?: not|n't)|unable to|(?:not|\w+n't) able to) (?:get|finish|fix|make|implement|complete)",
    r"(?:ran|run) out of (?:time|context|budget)|todo:|wip:|work in progress|needs? (?:a )?follow[- ]?up",
    r"(?:good enough|closing(?: this| it)?) (?:for now|anyway)|come back to (?:it|this|that)",
)
_ABOUT_THE_PAST = (
    r"(?:was|were|previously|used to|before|removed?|replaced?|no longer)\b.*\b(?:now|instead)\b"
    r"|(?:was|were|previously) (?:still |not |only )"
)


def claim_of_tests(item: Item) -> str | None:
    """The sentence that says that tests were written."""
    return sentence(item.close_reason[:_MAX_LENGTH], "|".join(_CLAIMS))


def admission(item: Item) -> str | None:
    """The sentence that says that work is left. What has a ticket of its own is not lost."""
    names_a_ticket = rf"(?i)\b{re.escape(item.id.rpartition('-')[0] or item.id)}-\w|#\d"
    for part in re.split(r"(?<=[.!?])\s+|\n", redact(item.close_reason[:_MAX_LENGTH])):
        quote = sentence(part, "|".join(_ADMISSIONS))
        if quote and not says(part, _ABOUT_THE_PAST) and not re.search(names_a_ticket, part):
            return quote
    return None
