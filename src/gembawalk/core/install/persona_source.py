"""Read the persona, routing and skill files that a folder or a git repository offers."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from gembawalk.config.files import MAX_FILE_BYTES, read_bytes, toml_files
from gembawalk.domain.base.errors import GembaError, UsageError
from gembawalk.trackers.git.commands import Git

MAX_FILES = 200
_PLACES = {"personas": "personas", "personas/routing": "personas/routing", "skills": "skills"}
_PLACES |= {"personas/skills": "skills", "routing": "personas/routing"}
_LAYOUTS = (
    {f".gemba/{place}": target for place, target in _PLACES.items()},
    _PLACES,
)
"""For each way to lay a source out, where each of its folders goes inside `.gemba`."""
_SAFE_PROTOCOLS = "https:http:ssh:git:file"


class Source(Struct, frozen=True):
    name: str
    """The folder's name, or the URL without any credentials."""
    commit: str | None
    files: dict[str, bytes]
    """The content of each file, by its path inside `.gemba`."""


async def read(where: str, ref: str | None) -> Source:
    """A folder is read as it is on disk, unless `ref` names a commit in it."""
    path, is_url = Path(where).expanduser(), re.match(r"\w+://|[\w.-]+@[\w.-]+:", where)
    if not is_url and not path.exists():
        raise GembaError(f"{where} is not a folder, a file or a git URL")
    if is_url:
        name = re.sub(r"(?<=://)[^/]*@|[?#].*", "", where)  # any of these may hold a credential
        source = Source(name, *await _from_git(where, ref))
    elif ref or (path / "HEAD").is_file():
        source = Source(path.resolve().name, *await _from_git(str(path.resolve()), ref))
    else:
        source = Source(path.resolve().name, None, _from_folder(path))
    if not source.files:
        raise GembaError(f"{source.name} has no .toml file in personas/, skills/ or at its top")
    return source


def _targets(paths: Iterable[str]) -> dict[str, str]:
    """Where each file goes, under the first layout that the source fits."""
    parts = [(path, *path.rpartition("/")[::2]) for path in sorted(paths)]
    parts = [each for each in parts if re.fullmatch(r"[\w-][\w.-]*\.toml", each[2], re.ASCII)]
    layouts = list(_LAYOUTS)
    if not any(folder == "personas" for _, folder, _ in parts):
        layouts[-1] = layouts[-1] | {"": "personas"}
    for layout in layouts:
        found = {
            path: f"{layout[folder]}/{name}" for path, folder, name in parts if folder in layout
        }
        if len(found) > MAX_FILES:
            raise GembaError(f"it has more than the limit of {MAX_FILES} files")
        if found:
            return found
    return {}


def _without_strays(targets: dict[str, str], contents: dict[str, bytes]) -> dict[str, bytes]:
    """A file at the top of a source that has no `id`, such as `pyproject.toml`, is no persona."""
    return {
        target: contents[path]
        for path, target in targets.items()
        if "/" in path or re.search(rb"(?im)^\W{0,8}id\W? *=", contents[path])
    }


def _from_folder(path: Path) -> dict[str, bytes]:
    root = path if path.is_dir() else path.parent
    folders = ["", *(folder for layout in _LAYOUTS for folder in layout)]
    found = (
        [file for each in folders for file in toml_files(root / each)] if path.is_dir() else [path]
    )
    targets, contents = _targets(file.relative_to(root).as_posix() for file in found), {}
    for name in targets:
        try:
            if not (root / name).resolve().is_relative_to(root.resolve()):
                raise GembaError("links to a file outside the folder")
            contents[name] = read_bytes(root / name)
        except GembaError as error:
            raise GembaError(f"{root / name} {error}") from None
    return _without_strays(targets, contents)


async def _from_git(url: str, ref: str | None) -> tuple[str, dict[str, bytes]]:
    """Nothing is checked out, so no hook, filter or link in the repository has any effect."""
    with tempfile.TemporaryDirectory() as folder:
        git = Git(Path(folder), env={"GIT_ALLOW_PROTOCOL": _SAFE_PROTOCOLS, "GIT_DIR": None})
        await git("clone", "--quiet", "--bare", *([] if ref else ["--depth=1"]), "--", url, ".")
        git, wanted = Git(Path(folder), env={"GIT_DIR": folder}), f"{ref or 'HEAD'}^{{commit}}"
        if not (commit := await git.maybe("rev-parse", "--verify", "--end-of-options", wanted)):
            raise UsageError(f"it has no commit, branch or tag '{ref or 'HEAD'}'")
        entries = (each.split("\t", 1) for each in await git.paths("ls-tree", "-rlz", commit))
        about = {path: facts.split() for facts, path in entries}
        targets = _targets(about)
        for path in targets:
            mode, _, _, size = about[path]
            if not mode.startswith("100") or int(size) > MAX_FILE_BYTES:
                raise GembaError(
                    f"{path} is not a regular file of at most {MAX_FILE_BYTES >> 20} MB"
                )
        blobs = {name: data async for name, data in git.blobs(about[p][2] for p in targets)}
    return commit, _without_strays(targets, {path: blobs[about[path][2]] for path in targets})
