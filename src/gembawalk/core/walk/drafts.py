"""Half-typed text, kept so that a dropped connection loses none of it."""

from msgspec import Struct

from gembawalk.core.session import Session
from gembawalk.domain.work.actions import Action
from gembawalk.store.values import Value


class Draft(Struct, frozen=True):
    command: str
    """The key that began it."""
    item: str
    dialog: str
    text: str
    actions: tuple[Action, ...] = ()
    """The actions of a proposal that is being modified. `text` belongs to the last of them."""


def _stored(session: Session) -> Value[Draft | None]:
    return Value(f"draft of {session.caller.actor}", Draft | None, None)


async def recall(session: Session) -> Draft | None:
    return await _stored(session).get(session.db)


async def keep(session: Session, draft: Draft | None) -> None:
    if not session.caller.read_only and draft != await recall(session):
        await _stored(session).set(session.db, draft)
