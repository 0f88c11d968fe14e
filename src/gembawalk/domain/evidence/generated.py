"""Recognise the header with which a tool marks a file that it wrote."""

import re

MAX_HEADER_LENGTH = 4000

_TEMPLATE = r"\.(tmpl|gotmpl|tpl|template|in|j2|jinja2?|erb|ejs|hbs|mustache|tt)(\.\w+)?$"
_BEFORE_THE_CODE = re.compile(
    r"""\s+|/\*.*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)|r?(\"\"\"|''').*?(?:\1|\Z)"""
    r"""|(?://|#|--|;|%|<\?)[^\n]*|["']use strict["'];?""",
    re.DOTALL,
)
# The sentence has to be about this very file. "Writes generated code" is about another.
_IS_GENERATED = re.compile(
    r"(?:^|[.!:-] )[^\w\n\"'`]{0,80}(?:do not (?:edit|modify)\W{1,5})?"
    r"(?:(?:this|the following) (?:\w+ ){0,2}(?:is|was|has been) (?:an? )?|code |file )?"
    r"(?:auto|automatically|machine)?[- ]?generated"
    r"(?: (?:by|from|with|using|via|on|at|automatically|file|code|do)\b|\W{0,3}$|[.,;:!]| [-—])",
    re.MULTILINE,
)
_HANDS_OFF = (
    r"(do not|don't|never|(should|must) not( be)?) (\w+[ -])?(edit|modif|change|make (\w+ )?changes)"
    r"|will be (overwritten|lost)"
)
_MARKER = r"(?m)^\W{0,80}(@generated\b|<auto-?generated\b)"


def has_generated_header(path: str, text: str) -> bool:
    """Only comments before the first line of code count, so a generator's own strings do not."""
    start, end = text[:MAX_HEADER_LENGTH].lower().removeprefix("\ufeff"), 0
    if "generated" not in start or re.search(_TEMPLATE, path):
        return False
    while found := _BEFORE_THE_CODE.match(start, end):
        end = found.end()
    header = re.sub("\"\"\"|'''|\r", "", start[:end])
    if re.search(_MARKER, header):
        return True
    return bool(_IS_GENERATED.search(header) and re.search(_HANDS_OFF, header))
