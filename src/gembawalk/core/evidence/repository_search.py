"""Search the repository as it stands at some commits."""

from collections.abc import Collection
from typing import NamedTuple

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.work import paths
from gembawalk.trackers.git.commands import Git


class Place(NamedTuple):
    path: str
    number: str
    text: str


async def files(git: Git, revision: str, *within: str) -> list[str]:
    literally = (f":(literal){path}" for path in within)
    return await git.paths("ls-tree", "-rz", "--name-only", revision, "--", *literally)


async def grep(
    git: Git,
    texts: Collection[str],
    revisions: list[str],
    globs: Collection[str] = (),
    how: str = "-owF",
) -> list[Place]:
    """Each place that has one of the texts as a word, with that text. Without `-o`, with its line."""
    if not texts or not revisions:
        return []
    flags = ["-zIn", how, "--no-color", "--no-column", "-f", "-"]
    result = await git.result("grep", *flags, *revisions, "--", *globs, stdin="\n".join(texts))
    if result.code > 1:
        raise GembaError(f"git grep failed: {result.complaint}")
    hits = (line.split("\0", 2) for line in result.text.split("\n") if line.count("\0") > 1)
    places = (Place(where.partition(":")[2], number, text) for where, number, text in hits)
    return [place for place in places if not paths.is_bookkeeping(place.path)]
