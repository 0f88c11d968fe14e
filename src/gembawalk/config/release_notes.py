"""Read how a project is set up to write its release notes, from its tools' own files."""

import posixpath
import re
from functools import lru_cache
from pathlib import Path

from gembawalk.config.files import content_or_empty
from gembawalk.domain.work.releases import ReleaseNotes, is_changelog

_GENERATOR_FILES = (
    r"release-please-config\.json|\.release-please-manifest\.json|\.?cliff\.toml"
    r"|\.releaserc(\.\w+)?|release\.config\.[cm]?[jt]s"
    r"|\.github/(release|release-drafter|release-please)\.ya?ml"
)
_GENERATOR_SETTINGS = {
    "pyproject.toml": r"(?m)^\[tool\.(semantic_release|git-cliff)\b",
    "Cargo.toml": r"(?m)^\[\w+\.metadata\.git-cliff\b",
    "package.json": r'"semantic-release"\s*:',
}
_GENERATOR_ACTIONS = r"(?m)^[ -]*uses: *\S*(release-please|release-drafter|git-cliff|semantic-rel)"
_GORELEASER_WITHOUT_NOTES = r"(?m)^changelog:.*(\n([ #].*)?)*?\n +(disable|skip): *[\"']?true"


def _text(path: Path) -> str:
    return content_or_empty(path).decode(errors="replace").replace("\r", "")


def _value(settings: str, key: str, default: str = "") -> str:
    """TOML, INI and YAML write a path in much the same way, and only paths are read here."""
    found = re.search(rf"""(?m)^ *{key} *[=:] *(?:"(.*?)"|'(.*?)'|([^\s#]+))""", settings)
    return "".join(found.groups("")) if found else default


def _section(root: Path, tool: str, *files: str) -> str | None:
    """A tool's section, from the first of the TOML or INI files that has one."""
    heading = rf"(?ms)^\[(?:tool\.)?{tool}\](.*?)(?=^ *\[|\Z)"
    found = (re.search(heading, _text(root / name)) for name in files)
    return next((each[1] for each in found if each), None)


def _entry_places(root: Path) -> list[str]:
    """Where the tools that collect hand-written entries keep them, and what they collect them in."""
    places = [".changeset"] if _text(root / ".changeset/config.json") else []
    if (towncrier := _section(root, "towncrier", "towncrier.toml", "pyproject.toml")) is not None:
        places += [_value(towncrier, "directory"), _value(towncrier, "filename", "NEWS.rst")]
    scriv_files = ["changelog.d/scriv.ini", "pyproject.toml", "setup.cfg", "tox.ini"]
    if (scriv := _section(root, "scriv", *scriv_files)) is not None:
        places += [_value(scriv, "fragment_directory", "changelog.d")]
        places += [_value(scriv, "(?:changelog|output_file)")]
    if reno := _text(root / "releasenotes/config.yaml") or _text(root / "reno.yaml"):
        places += [f"releasenotes/{_value(reno, 'notesdir', 'notes')}"]
    if changie := _text(root / ".changie.yaml") or _text(root / ".changie.yml"):
        places += [_value(changie, "changesDir", ".changes"), _value(changie, "changelogPath")]
    return [posixpath.normpath(place) for place in places if place]


def _has_generator(root: Path) -> bool:
    names = [path.name for path in root.glob("*")]
    names += [f".github/{path.name}" for path in root.glob(".github/*")]
    goreleaser = [_text(root / n) for n in names if re.fullmatch(r"\.?goreleaser\.ya?ml", n)]
    workflows = root.glob(".github/workflows/*.y*ml")
    return (
        any(re.fullmatch(_GENERATOR_FILES, name) for name in names)
        or any(re.search(key, _text(root / name)) for name, key in _GENERATOR_SETTINGS.items())
        or any(not re.search(_GORELEASER_WITHOUT_NOTES, text) for text in goreleaser)
        or any(_runs_a_generator(content_or_empty(path)) for path in workflows)
    )


@lru_cache(64)
def _runs_a_generator(workflow: bytes) -> bool:
    """It is asked again for each item, and workflows are long."""
    return re.search(_GENERATOR_ACTIONS, workflow.decode(errors="replace")) is not None


def read(root: Path) -> ReleaseNotes:
    """A project that collects hand-written entries expects them, whatever else it generates."""
    places = _entry_places(root)
    files = tuple(sorted(path.name for path in root.glob("*") if is_changelog(path.name)))
    return ReleaseNotes(tuple(places), not places and _has_generator(root), files)
