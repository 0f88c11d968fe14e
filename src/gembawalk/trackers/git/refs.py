"""Where a repository's lines of work end: its branches, worktrees, submodules and main line."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.programs import ProgramError

_USUAL_MAIN_LINES = ("main", "master", "trunk", "develop")
_MAIN_PLACES = ("refs/heads/", "refs/remotes/origin/", "refs/remotes/upstream/")
# These hold a tracker's data or a built site, and are never merged.
_NOT_WORK = ("/beads-sync", "/beads-metadata", "/gh-pages")
_MAX_SUBMODULE_DEPTH = 3


class Refs(Struct, frozen=True):
    tips: dict[str, str] = {}
    """The commit at HEAD, at each branch by its full ref, and in each other worktree."""
    shallow: str = ""
    """The commits at which a shallow clone's history is cut off."""
    submodules: dict[str, list[str]] = {}
    """The tips of each submodule that is checked out, by its folder, which ends in a slash."""
    in_worktrees: tuple[str, ...] = ()
    """The branches that are checked out, where there is more than one worktree."""

    def branches(self) -> Iterator[tuple[str, str]]:
        """Each branch's short name and tip, the local ones first."""
        for ref, tip in self.tips.items():
            if ref.startswith("refs/") and not ref.endswith("/HEAD"):
                yield ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1], tip


async def read(git: Git, git_dir: Path) -> Refs:
    """It runs at every start, so git is asked only about what the repository has."""
    tips, shallow = await _tips(git), git_dir / "shallow"
    listed = (
        await git("worktree", "list", "--porcelain") if (git_dir / "worktrees").is_dir() else ""
    )
    tips |= {f"worktree {sha}": sha for sha in re.findall(r"(?m)^HEAD (\w+)\ndetached", listed)}
    in_worktrees = tuple(re.findall(r"(?m)^branch (.+)", listed))
    cut_off = shallow.read_text() if shallow.is_file() else ""
    return Refs(tips, cut_off, await _submodules(git.root, ""), in_worktrees)


async def _tips(git: Git) -> dict[str, str]:
    result = await git.result("show-ref", "--head")
    if result.code > 1:
        raise ProgramError(f"git cannot read this repository: {result.complaint}")
    refs = (line.split(" ", 1) for line in result.text.splitlines())
    wanted = ("HEAD", "refs/heads/", "refs/remotes/")
    return {n: sha for sha, n in refs if n.startswith(wanted) and not n.endswith(_NOT_WORK)}


async def _submodules(root: Path, folder: str, depth: int = 0) -> dict[str, list[str]]:
    if depth == _MAX_SUBMODULE_DEPTH or not (root / folder / ".gitmodules").is_file():
        return {}
    question = ["config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"]
    found = {}
    for entry in filter(None, (await Git(root / folder).maybe(*question)).split("\0")):
        inner = folder + entry.partition("\n")[2].strip("/") + "/"
        place = (root / inner).resolve()
        if place.is_relative_to(root) and place != root and (place / ".git").exists():
            # A submodule that git cannot read is like one that is not checked out.
            found[inner] = sorted(
                set(
                    (await Git(place).maybe("rev-parse", "HEAD", "--branches", "--remotes")).split()
                )
            )
            found |= await _submodules(root, inner, depth + 1)
    return found


async def main_line(git: Git, refs: Refs, chosen: str) -> list[str]:
    """The refs on which work counts as merged. `chosen` is the `main_branch` setting."""

    def named(*names: str) -> list[str]:
        return [place + n for n in names for place in _MAIN_PLACES if place + n in refs.tips]

    if chosen:
        if not named(chosen):
            raise ProgramError(f"main_branch is set to '{chosen}', and there is no such branch")
        return named(chosen)
    default = ""
    if "refs/remotes/origin/HEAD" in refs.tips:
        default = await git.maybe("symbolic-ref", "refs/remotes/origin/HEAD")
    if found := named(default.removeprefix("refs/remotes/origin/"), *_USUAL_MAIN_LINES):
        return list(dict.fromkeys(found))
    # With no usual name to go by, it is the branch that this clone began on.
    left = re.findall(r"moving from (\S+) to", await git.maybe("log", "-g", "--format=%gs", "HEAD"))
    first = next((name for name in reversed(left) if named(name)), "")
    return named(first or await git.maybe("branch", "--show-current")) or ["HEAD"] * (
        "HEAD" in refs.tips
    )


async def project_names(git: Git, refs: Refs) -> set[str]:
    """What the project, its remotes and its submodules are called. An item may share such a name."""
    urls = re.findall(r"(?m)^\S+\t(\S+)", await git.maybe("remote", "-v"))
    places = (str(git.root), *urls, *refs.submodules)
    return {
        re.split("[/:]", place.rstrip("/"))[-1].removesuffix(".git").lower() for place in places
    }
