"""Which files each commit changes. It is asked of git when first needed, and kept in the index."""

from gembawalk.domain.evidence.squashes import Files, paths_key
from gembawalk.domain.work.paths import is_bookkeeping
from gembawalk.store.database import Database, dump
from gembawalk.trackers.git.commands import Git

_COMMITS_AT_ONCE = 5000
_BLOB_DIGITS = 16


async def fill(db: Database, git: Git, where: str, *values: object) -> None:
    """Fill in `files` for the commits that the SQL condition `where` selects.

    A merge counts as changing nothing here, since only its diff can tell.
    """
    sql = (
        f"SELECT folder, group_concat(sha) FROM commits WHERE files IS NULL AND {where} GROUP BY 1"
    )
    for folder, listed in await db.rows(sql, *values):
        shas = listed.split(",")
        for start in range(0, len(shas), _COMMITS_AT_ONCE):
            found = await _read(git, folder, shas[start : start + _COMMITS_AT_ONCE])
            rows = [(dump(files), paths_key(files), sha) for sha, files in found.items()]
            async with db.transaction():
                await db.run_many("UPDATE commits SET files = ?, paths_key = ? WHERE sha = ?", rows)


async def _read(git: Git, folder: str, shas: list[str]) -> dict[str, Files]:
    words = ["diff-tree", "--stdin", "-r", "-z", "--root", "--no-renames", "--raw"]
    result = await Git(git.root / folder).checked(*words, stdin="".join(f"{s}\n" for s in shas))
    found: dict[str, Files] = {sha: {} for sha in shas}
    entries, sha = iter(result.out.decode(errors="backslashreplace").split("\0")), ""
    for entry in entries:
        if not entry.startswith(":"):
            sha = entry
        elif not is_bookkeeping(path := folder + next(entries)):
            old, new = (
                blob[:_BLOB_DIGITS] if blob.strip("0") else "" for blob in entry.split()[2:4]
            )
            found[sha][path] = old, new
    return found
