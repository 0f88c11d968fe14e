"""Look in the repository for reasons why nobody will miss a name that a commit removes."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from gembawalk.domain.work.evidence import Commit, FileDiff
from gembawalk.domain.work.public_names import DECLARATION, removed_names
from gembawalk.domain.work.source_text import code_only
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.git.repository import WORKTREE

MAX_FILES = 50
"""Of a commit's files that lose a name, those beyond this many are judged by the diff alone."""

_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_MANIFESTS = {".rs": "Cargo.toml", ".go": "go.mod", ".py": "pyproject.toml"}
_UNPUBLISHED = r'"private"\s*:\s*true|(?m:^publish\s*=\s*false)|Private :: Do Not Upload'
_OFFERED_AGAIN = r"^(?:export|pub use|from \S+ import|var|type)\b.*\b{0}\b|^{0}\b *[:=]"


async def harmless(git: Git, commit: Commit) -> dict[str, frozenset[str]]:
    """By path, the removed names that were internal to their package, or that it still has."""
    losing = [(file, names) for file in commit.files if (names := removed_names(file))]
    return {
        file.path: frozenset(await _harmless_in(git, commit.sha, file, names))
        for file, names in losing[:MAX_FILES]
    }


async def _harmless_in(git: Git, sha: str, file: FileDiff, names: set[str]) -> set[str]:
    before, after = ("HEAD", "") if sha == WORKTREE else (f"{sha}^", sha)
    path = PurePosixPath(file.old_path or file.path)
    folder, manifest = await _package(git, before, path)
    if re.search(_UNPUBLISHED, manifest):
        return names
    is_javascript, public = path.suffix in _JAVASCRIPT, names
    if is_javascript and manifest:
        public = await _exported(git, before, folder, manifest, path, names)
    sources = [f"{folder}*{suffix}" for suffix in (_JAVASCRIPT if is_javascript else [path.suffix])]
    present = set()
    for place, line in await _grep(git, after, public, sources):
        if (declared := re.match(DECLARATION, line)) and FileDiff(place).is_code():
            present.add(declared[1])
        elif place == file.path:
            code = code_only(place, line)
            present |= {name for name in public if re.match(_OFFERED_AGAIN.format(name), code)}
    return names - (public - present)


async def _package(git: Git, revision: str, path: PurePosixPath) -> tuple[str, str]:
    """The folder of the nearest manifest above `path`, ready to go before a name, and its text."""
    name = "package.json" if path.suffix in _JAVASCRIPT else _MANIFESTS.get(path.suffix)
    if name and "\n" not in str(path):
        places = [
            f"{revision}:{folder / name}" for folder in path.parents if ".." not in path.parts
        ]
        for place, content in [each async for each in git.blobs(places)]:
            return place.partition(":")[2].removesuffix(name), content.decode(errors="replace")
    return "", ""


async def _exported(
    git: Git, revision: str, folder: str, manifest: str, path: PurePosixPath, names: set[str]
) -> set[str]:
    """In JavaScript `export` only leaves the file. The manifest or an index lets it out further."""
    whole_file = rf"/{re.escape(path.stem)}(\.[\w.]+)?[\"']"
    if path.stem == "index" or re.search(rf'{whole_file}|"\./[^"]*\*[^"]*"\s*:', manifest):
        return names
    indexes = [f"{folder}{within}index.*" for within in ("", "*/")]
    lines = [line for _, line in await _grep(git, revision, {*names, path.stem}, indexes)]
    if any(re.match(rf"export \*.*{whole_file}", line) for line in lines):
        return names
    listed = (line for line in lines if re.match(r"export\b|\s*(type )?\w+( as \w+)?,?$", line))
    return names & set(re.findall(r"\w+", " ".join(listed)))


async def _grep(
    git: Git, revision: str, words: Collection[str], globs: list[str]
) -> list[tuple[str, str]]:
    """Each path and line that has one of the words. With no `revision`, the files on disk are read."""
    if not words:
        return []
    options = ["-zIwF", "--no-color", "--no-line-number", "--no-column", "-f", "-"]
    where = [revision] if revision else []
    found = await git.result("grep", *options, *where, "--", *globs, stdin="\n".join(words))
    hits = (line.partition("\0") for line in found.text.split("\n") if line)
    return [(place.removeprefix(f"{revision}:"), line.rstrip()) for place, _, line in hits]
