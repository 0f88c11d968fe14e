"""Signals in what people see of a change: its messages, its markup and its docs."""

import re

from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.signals.search import changed, first_added, first_of, with_line_before
from gembawalk.domain.work import paths
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import FileDiff

_COMMENT = r"\s*(#|//|\{?/\*|\*|<!--)"
_FALLS_BACK = (
    r"(\|\||\?\?|\?:|\bor|\belse|\?.*:|^\s*:|\b(get|getattr)\(.*,|\b(unwrap_or\w*|orElse)\((\|\w*\|)?"
    r"|[=!]=|\bdefault:( return)?|\b_ =>)\s*$"
)
_ATTRIBUTES = r"(?:=>|[^>])*+"


def _is_markup(file: FileDiff) -> bool:
    return paths.is_markup(file.path) and not file.generated and not file.is_test()


@signal(46, "an error message with no cause", "Say what failed and what to do.", reads_diff=True)
def vague_error_copy(case: Case) -> Finding | None:
    """A fallback for when there is no real message is fine, and so is a heading above one."""
    pattern = (
        r"""(?i)["'>](oops\W*)?(something went wrong|an? (unknown |unexpected )?error (has )?occurred"""
        r"""|unknown error|invalid input)[.!]?["'<]"""
    )
    hits = changed(case.evidence, pattern, lambda file: file.is_code() or _is_markup(file))
    vague = []
    for above, hit in with_line_before(case.evidence, hits):
        before = hit.line.text[: hit.match.start()]
        before = before if before.strip() or not above else above.text[-400:]
        is_heading = re.search(r"(?i)(<h\d\b[^<>]*|title\b[^<>,]*)$", before)
        if not (is_heading or re.search(_FALLS_BACK, before) or re.match(_COMMENT, hit.line.text)):
            vague.append(hit)
    return first_of(vague, "This message tells people neither what failed nor what to do next.")


@signal(47, "markup that shuts some people out", "Use a button, or add alt text.", reads_diff=True)
def inaccessible_markup(case: Case) -> Finding | None:
    """Only a tag that ends on its line is judged, and none that is handed more attributes."""
    excused = rf"(?!{_COMMENT})(?!.*(\brole=|aria-hidden|\{{ *\.\.\.|v-bind=))"
    image = rf"^{excused}.*<img\s(?!.*\b(alt|aria-label)\b){_ATTRIBUTES}>"
    text = "An image with no alt text is a blank to a screen reader."
    if found := first_added(case, image, _is_markup, text):
        return found
    # A backdrop closes what Escape closes too, and a handler that stops a click offers nothing.
    no_control = r"(?!.*(stopPropagation|backdrop|overlay|inset-0|onkey))"
    clickable = rf"(?i)^{excused}{no_control}.*<(div|span)\b[^>]*\bonclick={_ATTRIBUTES}>"
    text = "This can be clicked, but not reached by keyboard."
    return first_added(case, clickable, _is_markup, text)


@signal(32, "docs that talk down or point nowhere", "Reword the sentence.", reads_diff=True)
def weak_doc_copy(case: Case) -> Finding | None:
    pattern = (
        r"(?i)\[(click )?here\]\(|(^\W*|[.,:] |\b(or|can) )(simply|obviously,?) (?!because)\w"
        r"|lorem ipsum|(?<![\"'`])coming soon"
    )
    text = "This wording will not help a reader who is stuck."
    return first_added(case, pattern, lambda f: paths.is_doc(f.path) and not f.generated, text)
