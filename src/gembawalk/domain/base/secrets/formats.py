"""The commonest secrets that can be told by their own form: vendors' tokens and private keys.

Diffs are also scanned for hundreds of other formats, by `trackers.vendor_secrets`. These few are
for ticket text and the screen, which cannot wait for that. Recorded rotations hold fingerprints of
exactly the text that they match, so a match must never grow or shrink.
"""

import re
from collections.abc import Iterator

from gembawalk.domain.base.secrets.randomness import Span, is_mostly_random

PRIVATE_KEY = "a private key"

# A kind, the text that its tokens start with, and the rest. Looking for that text first, and
# looking behind it only once it is found, is several times as quick.
_TOKENS = [
    ("an AWS access key", "AKIA", r"[0-9A-Z]{16}"),
    ("an AWS access key", "ASIA", r"[0-9A-Z]{16}"),
    ("a GitHub token", "gh", r"[pousr]_[A-Za-z0-9]{20,}"),
    ("a GitHub token", "github_pat_", r"\w{20,}"),
    ("a GitLab token", "glpat-", r"[\w-]{20,}"),
    (
        "an API key",
        "sk-",
        r"(?:(?<!\wsk-)|(?<=\\[nrt]sk-))(?:ant-[\w-]{12,}|proj-[\w-]{20,}|[A-Za-z0-9]{20,})",
    ),
    ("a Stripe key", "sk_", r"(?:live|test)_[A-Za-z0-9]{12,}"),
    ("a Stripe key", "rk_", r"(?:live|test)_[A-Za-z0-9]{12,}"),
    ("a Stripe key", "whsec_", r"[A-Za-z0-9]{16,}"),
    ("a Slack token", "xox", r"[abeprs]-[\w-]{10,}"),
    ("a Slack token", "hooks.slack.com/services/", r"[\w/]{20,}"),
    ("a Google API key", "AIza", r"[\w-]{30,}"),
    ("a package token", "npm_", r"[A-Za-z0-9]{30,}"),
    ("a package token", "pypi-", r"[\w-]{40,}"),
    ("a package token", "hf_", r"[A-Za-z0-9]{30,}"),
    (
        "a signed token",
        "eyJ",
        r"(?:(?<![\w-]eyJ)|(?<=\\[nrt]eyJ))[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",
    ),
]

_KEY_HEADER = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# A key's body may be set in quotes, in a numbered diff, or on one line with its breaks spelt out.
_BETWEEN = r"""(?:\\{1,2}[nr]|\n[-+ ]?\d{1,7} |\n-(?!-)|[\s"'`,+>#])*+"""
_PEM_FIELD = r"(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,200}+"
_KEY_ROW = (
    rf"{_BETWEEN}(?:({_PEM_FIELD})"
    rf"|([A-Za-z0-9+/=]{{16,}}+|[A-Za-z0-9+/=]++(?={_BETWEEN}(?:=\w{{4}}{_BETWEEN})?-----END)))"
)
_LONE_KEY_ROW = r"(?<![\w+/])(?![0-9a-f]++$)[A-Za-z0-9+/]{64,76}+={0,2}$"


def vendor_tokens(text: str) -> Iterator[tuple[str, Span]]:
    for kind, prefix, rest in _TOKENS:
        if prefix in text:
            for found in re.finditer(re.escape(prefix) + rest, text):
                yield kind, found.span()


def private_keys(text: str) -> Iterator[tuple[Span, list[re.Match[str]]]]:
    """Each key's header, and the rows after it. Group 1 of a row is a field, and group 2 is body."""
    if "PRIVATE KEY" not in text:
        return
    end = 0
    while header := re.compile(_KEY_HEADER).search(text, end):
        rows, end = [], header.end()
        while row := re.compile(_KEY_ROW).match(text, end):
            rows.append(row)
            end = row.end()
        yield header.span(), rows


def lone_key_rows(text: str) -> Iterator[Span]:
    """Lines of a key's body that are seen without its header, as in part of a diff."""
    end = -1
    for line in text.split("\n"):
        end += len(line) + 1
        if len(line) >= 64 and " " not in line[-64:]:
            found = re.compile(_LONE_KEY_ROW).search(text, end - min(len(line), 78), end)
            if found and is_mostly_random(found[0]):
                yield found.span()


def opens_a_key(line: str) -> bool:
    return "PRIVATE KEY" in line and re.search(_KEY_HEADER, line) is not None


def could_be_in_a_key(line: str) -> bool:
    """Whether a line after a key's header is still its body."""
    bare = line.strip("\t \"'`,;+").removesuffix("\\n")
    return re.fullmatch(rf"[A-Za-z0-9+/=]*|{_PEM_FIELD}", bare) is not None
