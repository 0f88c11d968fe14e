"""Signals in what people see of a change."""

import re

from gembawalk.domain.signals.omissions import IS_TOOLING
from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.signals.search import changed, first_of, with_line_before
from gembawalk.domain.work import paths
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import FileDiff

_COMMENT = r"\s*(#|//|\{?/\*|\*|<!--)"
_FALLS_BACK = (
    r"(\|\||\?\?|\?:|\bor|\belse|\?.*:|^\s*:|\b(get|getattr)\(.*,|\b(unwrap_or\w*|orElse)\((\|\w*\|)?"
    r"|\b(includes|contains|startsWith)\(|\bif\b.*\breturn|[=!]=|\bdefault:( return)?|\b_ =>)\s*$"
)


def _is_markup(file: FileDiff) -> bool:
    return paths.is_markup(file.path) and not file.generated and not file.is_test()


def _is_shown(file: FileDiff) -> bool:
    return (file.is_code() or _is_markup(file)) and not re.search(IS_TOOLING, file.path)


@signal(46, "an error message with no cause", "Say what failed and what to do.", reads_diff=True)
def vague_error_copy(case: Case) -> Finding | None:
    """A fallback for when there is no real message is fine, and so is a heading above one."""
    pattern = (
        r"""(?i)["'>](oops\W*)?(something went wrong|an? (unknown |unexpected )?error (has )?occurred"""
        r"""|unknown error|invalid input)[.!]?["'<]"""
    )
    hits = changed(case.evidence, pattern, _is_shown)
    vague = []
    for above, hit in with_line_before(case.evidence, hits):
        before = hit.line.text[: hit.match.start()]
        before = before if before.strip() or not above else above.text[-400:]
        is_heading = re.search(r"(?i)(<h\d\b[^<>]*|title\b[^<>,]*)$", before)
        if not (is_heading or re.search(_FALLS_BACK, before) or re.match(_COMMENT, hit.line.text)):
            vague.append(hit)
    return first_of(vague, "This message tells people neither what failed nor what to do next.")
