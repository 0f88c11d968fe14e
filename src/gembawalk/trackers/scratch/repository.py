"""A scratch repository that reads the real one's objects, and shares nothing else with it."""

import asyncio
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from gembawalk.trackers.git.commands import Git

NO_OTHER_REPOSITORY: dict[str, str | None] = dict.fromkeys(
    f"GIT_{name}"
    for name in ("DIR", "COMMON_DIR", "WORK_TREE", "INDEX_FILE", "OBJECT_DIRECTORY", "PREFIX")
)
"""A git hook sets these variables, and they would turn a command in the copy on the real one."""

_SUBMODULE = "160000"
_SETTINGS = """
[core]
    hooksPath = /dev/null
    fsmonitor = false
    sparseCheckout = false
[gc]
    auto = 0
[submodule]
    recurse = false
[filter "lfs"]
    process =
    smudge =
    clean =
    required = false
"""


class Entry(NamedTuple):
    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


Tree = dict[str, Entry]
"""Every file of one version, by its path."""


class Scratch:
    def __init__(self, root: Path) -> None:
        self.root, self.git = root, Git(root, env=NO_OTHER_REPOSITORY)

    @classmethod
    async def create(cls, source: Path, root: Path, commit: str) -> "Scratch":
        """It has the source's tags, for tools that take a version from them, and no remote."""
        real, made = Git(source), cls(root)
        questions = ["--show-object-format", "--git-path", "objects", "--git-path", "shallow"]
        hashes, objects, shallow = (await real("rev-parse", *questions)).splitlines()
        root.mkdir(parents=True, exist_ok=True)
        await made.git("init", "-q", "--template=", f"--object-format={hashes}")
        own = root / ".git"
        (own / "objects/info/alternates").write_bytes(bytes((source / objects).resolve()) + b"\n")
        (own / "config").write_text((own / "config").read_text() + _SETTINGS)
        if (source / shallow).is_file():
            (own / "shallow").write_bytes((source / shallow).read_bytes())
        tags = await real.checked("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
        (own / "packed-refs").write_bytes(tags.out)
        await made.git("update-ref", "--no-deref", "HEAD", commit)
        return made

    async def tree(self, commit: str) -> Tree:
        listed = (entry.split("\t", 1) for entry in await self.git.paths("ls-tree", "-rz", commit))
        entries = ((path, Entry(*about.split()[::2])) for about, path in listed)
        return await asyncio.to_thread(dict, entries)

    async def lacking(self, tree: Tree) -> list[str]:
        """The paths whose content git does not have, as in a clone that leaves out large files."""
        files = {path: entry.blob for path, entry in tree.items() if entry.mode != _SUBMODULE}
        said = await self.git("cat-file", "--batch-check", stdin="\n".join(files.values()))
        answers = zip(files, said.splitlines(), strict=True)
        return [path for path, answer in answers if answer.endswith(" missing")]

    async def read(self, entry: Entry) -> bytes:
        return (await self.git.checked("cat-file", "blob", entry.blob)).out

    async def store(self, content: bytes) -> str:
        command = ("hash-object", "-w", "--no-filters", "--stdin")
        return (await self.git(*command, stdin=os.fsdecode(content))).strip()

    async def check_out(self, tree: Tree, keep: Collection[str] = ()) -> None:
        """Make the folder hold `tree` and the folders in `keep`, and nothing that a run has left."""
        index = self.root / ".git" / "next-index"
        index.unlink(missing_ok=True)
        building = Git(self.root, env={**NO_OTHER_REPOSITORY, "GIT_INDEX_FILE": str(index)})
        lines = (f"{each.mode} {each.blob}\t{path}\0" for path, each in tree.items())
        entries = await asyncio.to_thread("".join, lines)
        await building("update-index", "-z", "--index-info", stdin=entries)
        await self.git("read-tree", "--reset", "-u", (await building("write-tree")).strip())
        await self.git("clean", "-ffdxq", *(f"--exclude=/{folder}" for folder in keep))

    async def add_submodules(self, source: Path, tree: Mapping[str, Entry]) -> None:
        """Copy each submodule that is checked out, and has the commit that `tree` names."""
        for path, entry in tree.items():
            if entry.mode != _SUBMODULE or not (source / path / ".git").exists():
                continue
            if await Git(source / path).maybe("cat-file", "-t", entry.blob):
                inner = await Scratch.create(source / path, self.root / path, entry.blob)
                await inner.check_out(its := await inner.tree(entry.blob))
                await inner.add_submodules(source / path, its)
