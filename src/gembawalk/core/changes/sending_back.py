"""Send finished work back, with a note and comments on its lines."""

from collections.abc import Sequence

from gembawalk.core.backlog import work
from gembawalk.core.changes import decisions
from gembawalk.core.finished import sorting
from gembawalk.core.reader import comments as line_comments
from gembawalk.core.session import Session
from gembawalk.core.sync.sync import sync
from gembawalk.domain.finished import feedback
from gembawalk.domain.walk.outcome import Answer, Outcome
from gembawalk.domain.walk.walk import Choice, Verb
from gembawalk.domain.work.actions import bounded
from gembawalk.domain.work.items import Item, LineComment


def choose(item: Item, note: str, comments: Sequence[LineComment]) -> Choice:
    """The choice that sends `item` back. Each comment has its quote already."""
    note = bounded(note.strip(), "the note")
    actions = feedback.actions(item, note, comments)
    return Choice(item.id, Verb.REJECT, actions, note, sends_back=True, comments=tuple(comments))


async def send_back(
    session: Session, item: str, note: str, comments: Sequence[LineComment], answer: Answer
) -> Outcome:
    """The comments that were left in the reader go along with `comments`."""
    session.must_be_writable()
    await sync(session)
    await sorting.catch_up(session)
    found = await work.find(session, item)
    wanted = [*await line_comments.unsent(session, found.item.id), *comments]
    feedback.actions(found.item, note, wanted)  # work that has moved on is refused as that
    quoted = await line_comments.checked(session, await work.case(session, found), wanted)
    return await decisions.decide(session, choose(found.item, note, quoted), answer, found.version)
