"""Find what could be an item's id in text, as people write ids.

Every result is a *name* in lower case. An item answers to its id, and one on GitHub also to
`owner/repo#1` and to its URL, so a reference to another repository matches nothing.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

# Thai, Lao, Korean, Japanese and Chinese put no space between an id and the next word.
_UNSPACED = (
    r"[\u0e00-\u0eff\u1100-\u11ff\u2e80-\u9fff\ua960-\ua97f\uac00-\ud7ff\uf900-\ufaff"
    r"\U00020000-\U0003ffff]"
)
# Patterns that are slow to compile stay as text until first used, since every start imports this.
_REFERENCE = r"""(?x)
    https?://(?:www\.)?(?P<site>[\w.:-]{1,100}/[\w.-]{1,100}/[\w.-]{1,100})
        /(?:issues|pull)/(?P<page>\d{1,9})(?!\w)[\w/\#?=&-]*
    | https?://[!-~]{1,200}?/(?:browse|issue)/(?P<key>[a-z]{1,20}-\d{1,9})\b
    | (?:[a-z]{2,8}://|[\w.@-]{1,60}\.[a-z]{2,6}:(?=[\w-]{1,60}/))[!-'*-~]*
    | (?<![/&.-])(?<!\w)(?P<repo>\w[a-z0-9_-]{0,60}(?:/[a-z0-9_.-]{1,100})?)?
        \#(?P<number>\d{1,9})(?!\w)
    | (?<=\d/)\#(?P<next_number>\d{1,9})(?!\w)
    | (?P<word>\w++(?:[-.]\w++)*+)
"""
_COULD_HOLD_AN_ID = re.compile(r"\w-\w|#\d|://")
SHORT_HASH = 7
"""A ticket cites a commit by at least this much of its hash."""
_MAX_ID_PARTS = 8
_NOT_OWNERS = ("pr", "issue", "bug", "fix", "fixes", "closes")


class Found(NamedTuple):
    name: str
    start: int
    end: int


def normalised(text: str) -> str:
    """In lower case, with full-width brackets, digits and `#` as their ordinary forms."""
    return (text if text.isascii() else unicodedata.normalize("NFKC", text)).lower()


def find_ids(text: str) -> Iterator[Found]:
    """Each name in `normalised` text. A word inside a URL is none."""
    if not _COULD_HOLD_AN_ID.search(text):
        return
    # The letters of unspaced scripts become punctuation, so that an id ends where they begin.
    for found in re.finditer(_REFERENCE, text if text.isascii() else re.sub(_UNSPACED, "、", text)):
        if word := found["word"] or found["key"]:
            name = word if "-" in word else ""
        elif number := found["number"] or found["next_number"]:
            repo = found["repo"]
            name = f"{repo}#{number}" if repo and repo not in _NOT_OWNERS else f"gh-{number}"
        else:
            name = found["site"] and f"{found['site']}#{found['page']}"
        if name:
            yield Found(name, found.start(), found.end())


def named_ids(text: str) -> set[str]:
    return {found.name for found in find_ids(normalised(text))}


def url_names(url: str) -> list[str]:
    """The names, besides `gh-N`, by which GitHub knows the issue or pull request at `url`."""
    found = re.fullmatch(_REFERENCE, url.lower())
    if not found or not found["site"]:
        return []
    _, owner, repo = found["site"].split("/")
    return [f"{place}#{found['page']}" for place in (found["site"], f"{owner}/{repo}", owner)]


def prefixes(word: str) -> list[str]:
    """The ids that could start `word`: `gw-1` and `gw-1-login` for `gw-1-login`."""
    ends = [found.start() for found in re.finditer(r"[-_]|$", word)][:_MAX_ID_PARTS]
    return [word[:end] for end in ends if "-" in word[:end]]


def in_branch_name(branch: str) -> Iterator[tuple[str, str]]:
    """Each id that a branch could be named for, with the longest word that starts there."""
    for part in normalised(branch).split("/"):
        # `gh issue develop` names a branch `12-fix-login`.
        if number := re.match(r"(?:issue[-_]?(\d+)(?:[-_]|$)|(\d+)-[a-z])", part):
            yield f"gh-{number[1] or number[2]}", ""
        for found in find_ids(part):
            starts = [0, *(each.end() for each in re.finditer(r"[-_]", found.name))]
            for word in (found.name[start:] for start in starts[:_MAX_ID_PARTS]):
                yield from ((name, word) for name in prefixes(word))
