"""Find values that stand where a credential goes, in code, settings, markup, URLs and commands.

Every repeat in these patterns is bounded or is read only once, so time grows with the text alone.
They are matched against the text in lower case.
"""

import re
import string
from collections.abc import Iterator
from typing import NamedTuple

_MAX_NAME_LENGTH = 60
_MAX_VALUE_LENGTH = 400
_NAME_CHARACTERS = string.ascii_lowercase + string.digits + "_.-"

_KEYWORD = (
    r"(?P<keyword>pass(?:word|wd|phrase|code|)|pwd|secret|token|key|credentials?|auth)"
    r"(?:[_.-]?(?:access|key|value|base|production|prod|live|staging|dev|old|new|hex|b?\d{1,2})){0,3}"
    r"(?![a-z0-9_])"
)
# Any other name, such as `key` or `stripe_key`, marks a credential only if its value looks real.
_PLAIN_CREDENTIAL = (
    r"(?:pass(?:word|wd|phrase|code)|_pass|pwd|secret|token"
    r"|(?:api|access|private|signing|encryption|master|auth|hmac|jwt|license|account)[_.-]?key)$"
)

_GAP = r"[ \t]{0,80}+"
_NEXT_LINE = rf"{_GAP}\r?\n(?:[-+ ]?\d{{1,7}} |[-+])?{_GAP}"  # perhaps in a diff, perhaps numbered
_SPACE = rf"(?:{_NEXT_LINE}|{_GAP})"
_QUOTE = r"""\\?["'`]"""
_STRING = rf"(?:[bru@]|(?:secretstr|\[\]byte|buffer\.from|string::from)\()?(?={_QUOTE})"
_TYPE = r"[a-z_&][\w.\[\]<>&'?]{0,40}+"
_END_OF_NAME = r"""(?:\\?["'`])?(?:\[\d{0,4}\]|\]|\*\*)?"""

# What may stand between a name and its value, in the order in which they are tried.
_JOINS = {
    # api_key: str = "…"    var password string = "…"
    "typed": rf"(?:\??: ?{_TYPE}(?: ?\| ?{_TYPE}){{0,3}} |(?:: ?| )str(?:ing)? ?)={_SPACE}{_STRING}",
    # password = "…"    if token == "…"    getenv("TOKEN") or "…"
    "quoted": (
        rf"{_END_OF_NAME}\)?{_GAP}(?:[:?]?=|[=!]==?|=>|<-|\|\|=?|\?\?|or )"
        rf"(?:{_GAP}\((?={_NEXT_LINE}))?{_SPACE}{_STRING}"
    ),
    # setPassword("…")
    "setter": rf"\({_STRING}",
    # name: DB_PASSWORD, then value: …    key="ApiKey" value="…"    variable "x" { default = "…"
    "pair": (
        rf"(?:{_QUOTE})?(?:,| \{{)?{_SPACE}(?:{_QUOTE})?(?:value|default)(?:{_QUOTE})?"
        rf"{_GAP}[:=]{_GAP}"
    ),
    # getenv("DB_PASSWORD", "…")
    "argument": rf"{_QUOTE},{_SPACE}(?:default ?= ?)?{_STRING}",
    # <password>…</password>    <key>Token</key><string>…</string>
    "element": (
        rf"(?:</key>{_SPACE}<string|\"| [a-z]{{1,20}}=\"[^\"\n]{{0,40}}\")?>{_SPACE}"
        rf"(?:<!\[cdata\[)?(?=[^\s<]{{6,400}}+{_SPACE}</)"
    ),
    # password: >-, with the value on the next line
    "block": rf": [>|][-+]?{_NEXT_LINE}",
    # ${DB_PASSWORD:-…}
    "fallback": r":-(?=[^\s}]{6,400}+\})",
    "assigned": rf"{_END_OF_NAME}{_GAP}(?::=|\?=|=>|:\*\*(?= )|[:=]){_GAP}",
    # ENV API_TOKEN …    --password …    the password is …
    "spaced": r"(?: is:?)?[ \t]{1,80}+(?=[^\s]{6})",
}
_NAMED = _KEYWORD + "(?:" + "|".join(f"(?P<{name}>{join})" for name, join in _JOINS.items()) + ")"
# These joins are also common where nothing is assigned. What stands before the name tells which.
_BEFORE_NAME = {
    "argument": rf"\(\s*{_QUOTE}$",
    "spaced": r"\b(?:env|arg|setenv|define|with|login \S+|config set) +$",
}
_SETTER = r"(?:^|\.)(?:set|with)"

BY_ITS_NAME = "a hard-coded credential"
_BEARER = "a bearer token"
_IN_COMMAND = "a password in a command"
_OPTIONS = r"(?:[^\n]|(?<=\\)\n){0,200}?"
_PASSWORD = r"""["']?([^\s"'`]{3,400}+)"""
# A kind, the text that it starts with, and the rest, whose group is the value.
_URLS_AND_HEADERS = [
    ("a password in a URL", "://", r"[^\s:/@]{0,80}+:([^\s/@]{3,200}+)@"),
    (_BEARER, "bearer ", r"(?<!\wbearer )([\w.~+/=-]{16,})"),
    (_BEARER, "basic ", r"(?<!\wbasic )([\w.~+/=-]{16,})"),
]
_COMMANDS = [
    (
        _IN_COMMAND,
        "curl ",
        rf"{_OPTIONS}(?<=\s)(?:-[a-z]{{0,4}}u ?|--user[ =])[^\s:]{{0,80}}+:{_PASSWORD}",
    ),
    (_IN_COMMAND, "mysql", rf"(?:dump|admin)? {_OPTIONS}(?<= )-p(?!assword){_PASSWORD}"),
    (_IN_COMMAND, "login ", rf"{_OPTIONS}(?<= )-p {_PASSWORD}"),
    (_IN_COMMAND, "sshpass -p", rf" ?{_PASSWORD}"),
    (_IN_COMMAND, "identified by '", _PASSWORD),
]

_BARE_VALUE = r"""[^\s"'`,;\\]{6,}"""
_QUOTED_VALUE = r"""[^\n"'`\\]{6,400}+(?=\\?["'`])"""
_WHOLE_STRING = r"""(["'`])((?:\\(?!\1)|(?!\1)[^\n\\]){6,400}+)\\?\1"""
_ENCLOSED_VALUES = {"element": r"[^\s<\]]{6,400}", "fallback": r"[^\s}]{6,400}"}
_DOUBTFUL_VALUE = r"""[^\s"'`,;&\\]{6,400}"""
_EXPRESSION = (
    r"[(\[]|^[A-Za-z_.]++[).:]*+$|^[A-Za-z_]\w*+(?:\??\.[A-Za-z_]\w*+)++[)}!]*+$|^[A-Za-z]++<"
)
_REFERENCE = r"\$\{|\$\(|\{\{|\$(?:env:)?[A-Z_][A-Z0-9_]*+[)}]?$|%\w++%$|\[redacted\]$"


class Assignment(NamedTuple):
    kind: str
    name: str
    """In lower case, and empty in a URL, a header or a command."""
    start: int
    end: int
    """Where the secret ends. Recorded rotations hold fingerprints of exactly this much."""
    string_end: int
    """Where its quotes close, which is later if it holds another kind of quote or a backslash."""
    literal: bool
    """Whether it is the value itself, and no code that gives one."""
    certain: bool
    """Whether its place alone marks it as a credential, however weak it looks."""


def assignments(text: str) -> list[Assignment]:
    """Where two overlap, the earlier in the list is the better reading of the secret."""
    # Unlike text.lower(), this keeps every offset.
    lower = text.encode("ascii", "replace").lower().decode()
    found = [
        each
        for each in [
            *_after(_URLS_AND_HEADERS, lower),
            *_named(text, lower),
            *_after(_COMMANDS, lower),
        ]
        if not re.match(_REFERENCE, text[each.start : each.end])
    ]
    return sorted(found, key=lambda each: not each.certain)


def _after(places: list[tuple[str, str, str]], lower: str) -> Iterator[Assignment]:
    for kind, prefix, rest in places:
        for found in re.finditer(prefix + rest, lower) if prefix in lower else ():
            start, end = found.span(1)
            worded = kind == _BEARER and not re.search(r"[\d=]", found[1])
            yield Assignment(kind, "", start, end, end, literal=True, certain=not worded)


def _named(text: str, lower: str) -> Iterator[Assignment]:
    named, at = re.compile(_NAMED), 0
    while join := named.search(lower, at):
        at = join.end("keyword")
        if each := _read_value(text, lower, join):
            yield each
            # A value may hold another name, as in token=read(password="…"), so it is searched too.
            # Of a very long one only the end is, or it would be read again for each name in it.
            if each.end - each.start > _MAX_VALUE_LENGTH:
                at = each.end - _MAX_NAME_LENGTH


def _read_value(text: str, lower: str, join: re.Match[str]) -> Assignment | None:
    how, start = join.lastgroup or "", join.end()
    before = lower[max(0, join.start() - _MAX_NAME_LENGTH) : join.start()]
    lead = before.rstrip(_NAME_CHARACTERS)
    name = before[len(lead) :] + join["keyword"]
    flag = name.startswith("--")
    placed = how not in _BEFORE_NAME or flag or bool(re.search(_BEFORE_NAME[how], lead))
    if (how == "argument" and not placed) or (how == "setter" and not re.search(_SETTER, name)):
        return None
    certain = placed and bool(re.search(_PLAIN_CREDENTIAL, name))

    value = whole = None
    if quote := re.compile(_QUOTE).match(text, start):
        start = quote.end()
        value = re.compile(_QUOTED_VALUE).match(text, start)
        whole = re.compile(_WHOLE_STRING).match(text, start - 1)
    bare = _ENCLOSED_VALUES.get(how, _BARE_VALUE if certain else _DOUBTFUL_VALUE)
    value = value or re.compile(bare).match(text, start)
    string_end = whole.end(2) if whole else start
    end = value.end() if value else string_end
    if end == start:
        return None

    name_and_join = text[join.start() : join.end()]
    if how == "spaced" and not quote and text[start:end].rstrip(".:)").isalpha():
        certain = certain and (flag or name_and_join.isupper())  # else a sentence, most likely
    literal = bool(quote) or _is_literal(how, name_and_join, text[start:end])
    return Assignment(BY_ITS_NAME, name, start, end, max(end, string_end), literal, certain)


def _is_literal(how: str, name_and_join: str, value: str) -> bool:
    """Whether a value without quotes is no variable, call or type."""
    if how in ("element", "block", "fallback", "pair", "spaced"):
        return not re.match(r"[\w.]*+[(\[]|-", value)
    in_environment = name_and_join.isupper() and name_and_join.endswith("=") and "(" not in value
    passphrase = name_and_join[:4].lower() == "pass" and re.fullmatch(r"[a-z]{12,}", value)
    return bool(in_environment or passphrase or not re.search(_EXPRESSION, value))
