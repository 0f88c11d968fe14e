"""Find secrets, and blank them out of anything that leaves the machine or is kept."""

import re
from collections.abc import Iterator
from typing import Any

from gembawalk.domain.base.text import without_escapes

REDACTED = "[redacted]"

_KEY_HEADER = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# The secret is the last group of each pattern.
_SHAPES = {
    "a private key": f"({_KEY_HEADER})",
    "an AWS access key": r"((?:AKIA|ASIA)[0-9A-Z]{16})",
    "a GitHub token": r"(gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})",
    "a GitLab token": r"(glpat-[\w-]{20,})",
    "an API key": r"(?:\b|(?<=\\[nrt]))(sk-(?:ant-[\w-]{12,}|(?:proj-)[\w-]{20,}|[A-Za-z0-9]{20,}))",
    "a Stripe key": r"([sr]k_(?:live|test)_[A-Za-z0-9]{12,}|whsec_[A-Za-z0-9]{16,})",
    "a Slack token": r"(xox[abeprs]-[\w-]{10,}|hooks\.slack\.com/services/[\w/]{20,})",
    "a Google API key": r"(AIza[\w-]{30,})",
    "a package token": r"(npm_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}|hf_[A-Za-z0-9]{30,})",
    "a signed token": r"(?:(?<![\w-])|(?<=\\[nrt]))(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})",
}
_IN_URL = r"://[^\s:/@]{0,80}:([^\s/@]{3,200})@"
_IN_HEADER = r"(?i:\b(?:bearer|basic)) ([\w.~+/=-]{16,})"
_ASSIGNED = (
    r"(?i:pass(?:word|wd|phrase)|_pass\b|pwd|secret|token|(?:api|access|private|signing)[_-]?key)"
    r"(?i:[_-]?(?:access[_-]?)?(?:key|value|base))?"
    r"""\\?["']? {0,3}(?::=|=>|[:=]) {0,3}\\?(["'`]?)"""
    r"""((?<=["'`])[^\n"'`\\]{6,400}(?=\\?["'`])|[^\s"'`,;\\]{6,})"""
)
# A key's body may be set in quotes, in a numbered diff, or on one line with its breaks spelt out.
_BETWEEN = r"""(?:\\[nr]|\n[-+ ]?\d{1,7} |[\s"'`,+>#])++"""
_PEM_FIELD = r"(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*+"
_KEY_BODY = (
    rf"{_KEY_HEADER}(?:{_BETWEEN}"
    rf"(?:{_PEM_FIELD}|[A-Za-z0-9+/=]{{16,}}+|[A-Za-z0-9+/=]++(?={_BETWEEN}-----END)))*+"
)
# One line of a key's body, seen without its header, as in a search result or part of a diff.
_KEY_LINE = r"(?m)(?<![\w+/])(?![0-9a-f]+$)[A-Za-z0-9+/]{64,76}={0,2}$"
_HINT = (
    r"-----begin|akia|asia|gh[pousr]_|github_pat|glpat|sk[-_]|rk_|whsec|xox|slack\.com|aiza|npm_"
    r"|pypi-|hf_|eyj|://|bearer |basic |pass|pwd|secret|token|key"
)
_STAND_IN = (
    r"(?i)^[$<{%\[(]|example|change[-_]?me|your[-_]|placeholder|dummy|fake|xxx|\*\*\*|\.\.\."
)


def _candidates(text: str) -> Iterator[tuple[str, re.Match[str], bool]]:
    """What might be a secret, and whether it is sure enough to raise as a finding."""
    if not re.search(_HINT, text.lower()):
        return
    for kind, shape in _SHAPES.items():
        for found in re.finditer(shape, text):
            yield kind, found, True
    for kind, shape in (("a password in a URL", _IN_URL), ("a bearer token", _IN_HEADER)):
        for found in re.finditer(shape, text):
            if kind == "a password in a URL" or re.search(r"[\d=]", found[1]):
                yield kind, found, _looks_random(found[1])
    for found in re.finditer(_ASSIGNED, text):
        quote, value = found.groups()
        expression = re.search(r"[(\[]|^[A-Za-z_.]+[).:]*$|^[A-Za-z_]\w*(\.[A-Za-z_]\w*)+$", value)
        shouted = found[0][:4].isupper() and "=" + value in found[0] and "(" not in value
        passphrase = "pass" in found[0][:5].lower() and re.fullmatch(r"[a-z]{12,}", value)
        if value != REDACTED and (quote or shouted or passphrase or not expression):
            yield "a hard-coded credential", found, _looks_random(value) and " " not in value


def _looks_random(value: str) -> bool:
    mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return bool(mixed) and len(set(value)) >= 8 and not re.search(_STAND_IN, value)


def find_secrets(text: str) -> list[tuple[str, str]]:
    """Each secret in `text`: what kind it is, and the secret itself."""
    found: dict[str, str] = {}
    for kind, match, sure in _candidates(without_escapes(text)):
        if sure:
            found.setdefault(match.groups()[-1], kind)
    return [(kind, secret) for secret, kind in found.items()]


def opens_a_key(line: str) -> bool:
    return "PRIVATE KEY" in line and re.search(_KEY_HEADER, line) is not None


def could_be_in_a_key(line: str) -> bool:
    """Whether a line after a key's header is still its body."""
    bare = line.strip("\t \"'`,;+").removesuffix("\\n")
    return re.fullmatch(rf"[A-Za-z0-9+/=]*|{_PEM_FIELD}", bare) is not None


def redact(text: str) -> str:
    """`text` without its secrets. It errs towards blanking, where `find_secrets` errs away."""
    text = without_escapes(text)
    if "PRIVATE KEY" in text:
        text = re.sub(_KEY_BODY, REDACTED, text)
    text = re.sub(_KEY_LINE, REDACTED, text)
    pieces, done = [], 0
    for start, end in sorted(found.span(found.re.groups) for _, found, _ in _candidates(text)):
        if start >= done:
            pieces += [text[done:start], REDACTED]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def redact_all(value: Any) -> Any:
    """Every string in a nest of lists and dicts."""
    if isinstance(value, dict):
        return {key: redact_all(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [redact_all(each) for each in value]
    return redact(value) if isinstance(value, str) else value
