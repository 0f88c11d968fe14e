"""What the operator leaves on a change: comments, marks on files, and each sending back."""

from collections.abc import Iterable

from gembawalk.domain.base.text import digest
from gembawalk.domain.reader.since import Round
from gembawalk.domain.work.items import LineComment
from gembawalk.store.database import Database, Exact, dump

_LAST_ROUND = "id = (SELECT max(id) FROM review_rounds WHERE item = ?)"


def _key(comment: LineComment) -> str:
    """The text is no part of it, since what is read back may have been redacted."""
    return digest(comment.line, float(comment.at))


async def unsent(db: Database, item: str) -> list[LineComment]:
    found = await db.structs(LineComment, "SELECT body FROM unsent_comments WHERE item = ?", item)
    return sorted(found, key=lambda comment: (comment.path, comment.line, comment.at))


async def unsent_counts(db: Database) -> dict[str, int]:
    return dict(await db.rows("SELECT item, count(*) FROM unsent_comments GROUP BY item"))


async def add_unsent(db: Database, item: str, comments: Iterable[LineComment]) -> None:
    """They are on their way to a tracker, so they stay as typed until they are sent."""
    await db.insert("unsent_comments", [(item, _key(each), Exact(dump(each))) for each in comments])


async def remove_unsent(db: Database, item: str, comments: Iterable[LineComment]) -> None:
    rows = [(item, _key(each)) for each in comments]
    await db.run_many("DELETE FROM unsent_comments WHERE item = ? AND digest = ?", rows)


async def draft(db: Database, item: str) -> LineComment | None:
    return await db.struct(LineComment, "SELECT body FROM comment_drafts WHERE item = ?", item)


async def set_draft(db: Database, item: str, comment: LineComment | None) -> None:
    if comment:
        await db.insert("comment_drafts", [(item, dump(comment))])
    else:
        await db.run("DELETE FROM comment_drafts WHERE item = ?", item)


async def files_read(db: Database, item: str) -> dict[str, str]:
    return dict(await db.rows("SELECT path, fingerprint FROM files_read WHERE item = ?", item))


async def set_read(db: Database, item: str, path: str, fingerprint: str | None) -> None:
    if fingerprint is None:
        await db.run("DELETE FROM files_read WHERE item = ? AND path = ?", item, path)
    else:
        await db.insert("files_read", [(item, path, fingerprint)])


async def add_round(db: Database, item: str, sent: Round) -> None:
    await db.insert("review_rounds", [(None, item, dump(sent))])


async def last_round(db: Database, item: str) -> Round | None:
    return await db.struct(Round, f"SELECT body FROM review_rounds WHERE {_LAST_ROUND}", item)


async def remove_last_round(db: Database, item: str) -> None:
    await db.run(f"DELETE FROM review_rounds WHERE {_LAST_ROUND}", item)


async def sent(db: Database, item: str) -> list[tuple[float, list[LineComment]]]:
    """List the time and the comments of each sending back, oldest first."""
    pair = "json_array(json_extract(body, '$.at'), json_extract(body, '$.comments'))"
    sql = f"SELECT {pair} FROM review_rounds WHERE item = ? ORDER BY id"
    return await db.structs(tuple[float, list[LineComment]], sql, item)
