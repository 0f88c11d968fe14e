"""The operator's comments on lines and marks on files, from typing them to sending them back."""

import asyncio
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.core.reader.changes import Change
from gembawalk.core.session import Session
from gembawalk.domain.reader import comments as rules
from gembawalk.domain.reader.since import Round, seen
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.items import LineComment
from gembawalk.store.review import reading


class Progress(Struct, frozen=True):
    """How far the operator has got with one item."""

    unsent: tuple[LineComment, ...] = ()
    earlier: tuple[LineComment, ...] = ()
    """The comments that went with each sending back."""
    sent_back_at: tuple[float, ...] = ()
    files_read: dict[str, str] = {}
    """The fingerprint that each file's change had when it was marked."""
    draft: LineComment | None = None


async def progress(session: Session, item: str) -> Progress:
    db = session.db
    rounds = await reading.sent(db, item)
    return Progress(
        unsent=tuple(await reading.unsent(db, item)),
        earlier=tuple(comment for _, comments in rounds for comment in comments),
        sent_back_at=tuple(at for at, _ in rounds),
        files_read=await reading.files_read(db, item),
        draft=await reading.draft(db, item),
    )


async def unsent(session: Session, item: str) -> list[LineComment]:
    """List the comments that wait to be sent back with the item, by file and line."""
    return await reading.unsent(session.db, item)


async def change_comment(
    session: Session, item: str, old: LineComment | None, new: LineComment | None
) -> None:
    """Add, edit or remove an unsent comment. The draft that it was typed in goes with that."""
    async with session.write_transaction():
        await reading.remove_unsent(session.db, item, [old] if old else [])
        await reading.add_unsent(session.db, item, [new] if new else [])
        await reading.set_draft(session.db, item, None)


async def keep_draft(session: Session, item: str, draft: LineComment | None) -> None:
    async with session.write_transaction():
        await reading.set_draft(session.db, item, draft)


async def mark_read(session: Session, item: str, path: str, fingerprint: str | None) -> None:
    """With no fingerprint, the mark is taken off."""
    async with session.write_transaction():
        await reading.set_read(session.db, item, path, fingerprint)


async def checked(
    session: Session, case: Case, comments: Sequence[LineComment]
) -> list[LineComment]:
    """Fill in each quote, or raise UsageError for a comment that is not on a line of the change.

    A comment that has a quote already follows its line, if that has moved. This runs git, so call
    it before the transaction.
    """
    if not comments:
        return []
    change = Change(session, case)
    await change.whole(only={each.path for each in comments} & change.patches.keys())
    return [rules.checked(change.files, list(change.patches), each) for each in comments]


async def mark_sent(session: Session, case: Case, comments: Sequence[LineComment]) -> None:
    """Keep `comments` as earlier ones, and remember the change as it is.

    Call it inside the transaction that sends the item back.
    """
    db, item, now = session.db, case.item.id, session.now()
    files = await asyncio.to_thread(seen, case.evidence.files)
    # A comment is known by its time, so no two get the same.
    signed = [
        replace(each, author=each.author or session.caller.actor, at=each.at or now + n / 1000)
        for n, each in enumerate(comments)
    ]
    async with session.write_transaction():
        times = {each.at for each in comments}
        waiting = await reading.unsent(db, item)
        await reading.remove_unsent(db, item, [each for each in waiting if each.at in times])
        await reading.add_round(db, item, Round(now, tuple(signed), files))


async def unmark_sent(session: Session, item: str) -> None:
    """Take back the last `mark_sent`, for an undo. All its comments are then unsent ones."""
    async with session.write_transaction():
        if last := await reading.last_round(session.db, item):
            await reading.add_unsent(session.db, item, last.comments)
            await reading.remove_last_round(session.db, item)
