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
    r"(?:added|plus|with) (?:\w+ )?coverage (?:for|of)",
    rf"(?:extended|expanded|grew) (?:the )?{_KIND}{{0,2}}suite",
    r"test_?[a-z]\w{7,} \(new\b",
    rf"(?:add(?:ed|s)?|wrote|new|(?:covered|guarded|pinned) by|see) {_KIND}{{0,3}}"
    r"`?(?:#\[test\]|@test|test_?[a-z]\w{7,}|[\w/-]*[._](?:test|spec)\.\w+)",
    rf"(?:an?|\d+) {_KIND}{{0,2}}{_TESTS} (?:now )?(?:cover|guard|pin|prove|reproduce|lock|assert)",
    r"(?:unit|regression)[- ]tested|tests: \d+ new",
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
    r"stop-?gap|band-?aid|first (?:pass|cut)\b|(?:temporary|interim|quick) (?:fix|hack|workaround)",
    r"^\W*(?:partial|incomplete|unfinished)\b|(?:is|are) (?:incomplete|outstanding|pending|to come)",
    r"remains?\W*$|(?:is|are|remains?|left) (?:un(?:tested|verified|handled|touched)|open)\W*$",
    r"(?:the rest|the remainder|the others?|remaining \w+) (?:\w+ ){0,4}(?:will|needs?|still|later)\b",
    r"^\W*(?:skipped|left out|gave up)\b|(?:i|we) (?:skipped|left|gave up)|(?:was|were) left out",
    r"(?:no|had|have|enough) time (?:for|to)\b|another (?:day|time)\b|(?:can|will have to) wait\b",
    r"(?:will|can|may) still (?:break|fail|crash|happen|leak|hang|occur)",
    r"still (?:breaks|leaks|hangs|possible|wrong|ignore|errors|throws|panics|red|slow|has no|lacks)",
    r"(?:but|though) nothing \w+s\b|(?:nothing|no) [^.;]{1,50}(?:yet|at this point|so far)\b",
    rf"(?:but|though) [^.;]{{0,60}}(?:{_NOT} {_DONE}|{_NOT} (?:work|do)\b|has no effect|is missing)",
    r"only [^.;]{0,60}(?:so far|at this point)|(?:for now|for the time being)(?:\W*$|[,;])|^\W*for now",
    r"known (?:issue|gap|bug|failure)s?\b(?!-)|(?:never|did(?: not|n't)) (?:got|get) to",
    rf"(?:{_DONE}|works?) (?:for|on|in) [^.;]{{1,40}} only\b|\d+ of (?:the )?\d+ (?:\w+ ){{1,2}}{_DONE}",
    rf"{_NOT} (?:been )?(?:tested|verified|wired|implemented|finished|done|handled)(?:\W*$|[,;])",
    r"(?:needs?|requires?) more work|(?:someone|somebody) (?:should|needs|will)|revisit|later\W*$",
    r"(?:tests?|checks?|build|ci) (?:is|are) (?:now )?(?:failing|red|broken)|(?<=[-*] )\[ \] \w",
    r"(?:left|with) a todo|(?:could(?: not|n't)|unable to) (?:work out|figure out|find the cause)",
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
