"""Tell a commit that only tidies up from one that does some of an item's work.

Agents put an item's id on whatever they commit meanwhile. Code, tests, dependencies and the
settings of checks are never housekeeping.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from posixpath import basename, splitext

from gembawalk.domain.evidence.inference.terms import terms_of
from gembawalk.domain.work import paths
from gembawalk.domain.work.evidence import ADDED, GAP, REMOVED, Commit, FileDiff

_LIST = (
    r"(?i)\.(git(attributes|ignore)|editorconfig|mailmap)"
    r"|\.?(cspell(-?(words|dictionary))?|(project|spelling)-words)\.(json|txt|ya?ml)"
)
"""The names of the files that only set up git, an editor or a spelling checker."""
_PROSE = r"(?i).*\.(md|rst|adoc)"
_DATA = r"(?i).*\.(json|txt|ya?ml|toml)"
_STAMP = (
    r'(?im)^(\s*"[^"\n]*(?:\.\w+|sha\d*|hash|checksum)": )"[0-9a-f]{32,}"'
    r'|^(\s*"(?:made|generated|updated|recorded)_?at": )"[\dTZ:.-]+"'
)
"""A file's checksum in JSON, or the time at which the JSON was written."""
_RELEASE = (
    r"(?i)(?:chore\(release\)!?:|(?:chore: )?(?:release|prepare|bump(?: version)?(?: to)?))"
    r" v?\d+\.\d"
)
_VERSION = r"""\s*["']?_*version_*["']?\s*[:=]\s*["']?v?\d[\w.+-]*["']?,?\s*$"""
_MORE_THAN_A_LIST = r"[<>]{7} |.*\b(linguist-|filter=)|.*\s(-diff|binary)\b"
"""A conflict that was left in, or an attribute that hides a file's changes or runs a program."""


def may_be_housekeeping(message: str, changed: Iterable[str]) -> bool:
    """Going by the message and the paths alone, which spares reading most diffs."""
    return bool(re.match(_RELEASE, message)) or all(map(_may_be_tidied, changed))


@lru_cache(1 << 14)
def _may_be_tidied(path: str) -> bool:
    if any(re.fullmatch(kind, basename(path)) for kind in (_LIST, _PROSE)):
        return True
    checks = (paths.is_pipeline(path) and not path.endswith(".json")) or "golden" in path
    matters = (paths.is_test, paths.is_manifest, paths.is_generated, paths.is_secret_file)
    return bool(re.fullmatch(_DATA, path)) and not checks and not any(it(path) for it in matters)


def is_housekeeping(commit: Commit) -> bool:
    """Whether it changes only such lists, checksums, times and layout, or makes a release."""
    return all(map(_only_tidied, commit.files)) or _is_a_release(commit)


def _is_a_release(commit: Commit) -> bool:
    """It raises the version, and tells in the docs of work that other commits did."""

    def does_no_more(file: FileDiff) -> bool:
        changed = (line.text for line in file.lines if line.sign in (ADDED, REMOVED))
        is_prose = re.fullmatch(_PROSE, file.path) is not None
        return is_prose or (bool(file.lines) and all(re.match(_VERSION, text) for text in changed))

    return bool(re.match(_RELEASE, commit.subject)) and all(map(does_no_more, commit.files))


def is_asked_for(commit: Commit, title: str) -> bool:
    """Housekeeping is an item's work if the title asks for the release, or names one of the files."""
    if _is_a_release(commit):
        return re.search(r"(?i)releas|version|changelog|readme|\bv\d", title) is not None
    names = (terms_of(splitext(basename(file.path))[0]) for file in commit.files)
    return any(name and name <= terms_of(title) for name in names)


def _only_tidied(file: FileDiff) -> bool:
    if file.binary or file.deleted or file.old_path or not _may_be_tidied(file.path):
        return False
    if re.fullmatch(_LIST, basename(file.path)):
        return not any(re.match(_MORE_THAN_A_LIST, n.text) for n in file.lines if n.sign == ADDED)
    return not file.created and _substance(file, ADDED) == _substance(file, REMOVED)


def _substance(file: FileDiff, left_out: str) -> str:
    """One side of the diff, without layout. The unchanged lines show if something has moved."""
    text = "\n".join("@" if n.sign == GAP else n.text for n in file.lines if n.sign != left_out)
    if re.fullmatch(_PROSE, file.path):
        return re.sub(r"[\s|*_\\-]", "", text)
    if file.path.endswith(".json"):
        return " ".join(re.findall(r'"(?:[^"\\\n]|\\.)*"?|[^\s,"]', re.sub(_STAMP, r"\1\2", text)))
    return re.sub(r"(?<=\S) +", " ", re.sub(r"['\"]", "", text))
