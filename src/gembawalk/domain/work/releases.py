"""Which tags are releases, and where a project writes its release notes."""

import re
from collections.abc import Sequence

from msgspec import Struct

_DOTTED = re.compile(r"(?P<name>.*?)v?(?<![\d.])\d+(?:[._]\d+)+(?P<rest>[^/@]*)")
_NUMBERED = re.compile(
    r"(?:(?:.*[-_/])?(?:releases?|rel|version)[-_/]?[vr]?|(?P<name>.+)(?:@v?|[-_/]v)|[vr]?)"
    r"\d+(?:-\d+)*(?P<rest>[-.]?(?:rc|alpha|beta)[-.]?\d*)?"
)
_UNRELEASED = {"nightly", "daily", "weekly", "canary", "snapshot", "edge", "dev", "latest"}
_DEPLOYMENTS = {"staging", "stage", "prod", "production", "preview", "qa", "uat", "test", "live"}
_BOOKMARKS = {"deploy", "deployed", "build", "ci", "backup", "checkpoint", "before", "pre", "wip"}
_NOTES_FILE = (
    r"(^|/)(change-?log|changes|history|news|release[-_ ]?notes|releases)(\.(md|rst|txt|adoc))?$"
)
_NOTES_FOLDER = r"(^|/)(\.changeset|changelogs?(\.d)?|newsfragments|release[-_]?notes)/"
_NOT_AN_ENTRY = r"(^|/)(\.[^/]*|readme[^/]*|config\.\w+|scriv\.ini|[^/]*\.(j2|jinja2?|tpl\.md))$"


def _names_a_version(tag: str) -> bool:
    found = _NUMBERED.fullmatch(tag) or _DOTTED.fullmatch(tag)
    if not found:
        return False
    name, rest = (set(re.findall(r"[a-z]+", found[part] or "")) for part in ("name", "rest"))
    # `build-tools-1.2` is a package's release, while `deploy-prod-1.2` only marks a commit.
    only_marks = name and name <= _UNRELEASED | _DEPLOYMENTS | _BOOKMARKS and "@" not in tag
    return not (only_marks or "nightly" in name or rest & (_UNRELEASED | {"staging"}))


def is_changelog(path: str) -> bool:
    return re.search(_NOTES_FILE, path, re.IGNORECASE) is not None


def release_tags(tags: Sequence[str]) -> list[str]:
    """Those of `tags` that mark a release, in their order. `v1` beside `v1.2.0` only floats."""
    versions = [tag for tag in tags if _names_a_version(tag.lower())]
    floating = set()
    for tag in versions:
        while (parts := tag.rpartition("."))[2].isdigit() and (tag := parts[0]):
            floating.add(tag)
    return [tag for tag in versions if tag not in floating]


class ReleaseNotes(Struct, frozen=True, omit_defaults=True):
    """How a project is set up to write its release notes."""

    places: tuple[str, ...] = ()
    """The files and folders that its tools are configured to use, besides the usual ones."""
    from_commits: bool = False
    """A tool writes the notes from commits or pull requests, so nobody adds an entry."""
    files: tuple[str, ...] = ()
    """The changelogs at the top of the project."""

    def cover(self, changed_paths: Sequence[str]) -> bool:
        """Whether a change to these paths will be mentioned in the release notes."""
        return self.from_commits or any(map(self._is_entry, changed_paths))

    def _is_entry(self, path: str) -> bool:
        if path in self.places or is_changelog(path):
            return True
        configured = any(path.startswith(f"{place}/") for place in self.places)
        in_folder = configured or re.search(_NOTES_FOLDER, path, re.IGNORECASE)
        return bool(in_folder) and not re.search(_NOT_AN_ENTRY, path, re.IGNORECASE)
