"""Tell a program's code from its comments and strings, in time that grows with its length."""

import re
from functools import cache

# No pattern needs its closing mark, so that one left open is not searched for again and again.
_DOUBLE = r'"(?:[^"\\\n]++|\\.)*+"?'
_SINGLE = r"'(?:[^'\\\n]++|\\.)*+'?"
_TRIPLE = r'"""(?:\\.|[^"\\]|"(?!""))*+(?:""")?'
_CHARACTER = r"'(?:\\.[^'\n]{0,8}|[^'\\\n])'"
_SLASH_COMMENTS = [r"//[^\n]*", r"/\*.*?(?:\*/|\Z)"]
# Each starts with its opening mark, which lets the search skip the code in between.
_JAVASCRIPT = [
    *_SLASH_COMMENTS,
    _DOUBLE,
    r"'(?<!\w')(?:[^'\\\n]++|\\.)*+'?",  # after a letter it is an apostrophe in JSX
    r"`(?:[^`\\]++|\\.)*+`?",
    r"/(?:(?<=[(=,:!]/)|(?<=[=,:&|] /))(?:\\.|[^/\\\n]){1,200}+/",
]
_NOT_CODE = {
    r"pyi?": [r"#[^\n]*", _TRIPLE, _TRIPLE.replace('"', "'"), _DOUBLE, _SINGLE],
    r"[cm]?[jt]sx?|vue|svelte": _JAVASCRIPT,
    r"rs": [*_SLASH_COMMENTS, r'\b[bc]?r(#*)".*?(?:"\1|\Z)', r'"(?:\\.|[^"\\])*+"?', _CHARACTER],
    r"go": [*_SLASH_COMMENTS, r"`[^`]*+`?", _DOUBLE, _CHARACTER],
    r"zig": [r"//[^\n]*", r"\\\\[^\n]*", _DOUBLE, _CHARACTER],
    r"java|kt|swift|cs|scala|c|cc|cpp|h|hpp": [*_SLASH_COMMENTS, _TRIPLE, _DOUBLE, _CHARACTER],
    r"php": [*_SLASH_COMMENTS, _DOUBLE, _SINGLE],
    r"rb|exs?|sh": [r"(?<!\S)#[^\n]*", _TRIPLE, _DOUBLE, _SINGLE],
}


@cache
def _not_code(suffix: str) -> re.Pattern[str] | None:
    for suffixes, patterns in _NOT_CODE.items():
        if re.fullmatch(suffixes, suffix):
            return re.compile("|".join(patterns), re.DOTALL)
    return None


def code_only(path: str, text: str) -> str:
    """`text` with spaces in place of its comments and strings. Every position stays the same."""

    def blank(found: re.Match[str]) -> str:
        if "\n" not in (part := found[0]):
            return " " * len(part)
        return "\n".join([" " * len(line) for line in part.split("\n")])

    pattern = _not_code(path.rpartition(".")[2].lower())
    return pattern.sub(blank, text) if pattern else text
