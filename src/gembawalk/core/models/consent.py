"""Whether models may be called. A key in the environment is not consent."""

import os

from msgspec import Struct

from gembawalk.core.session import Session
from gembawalk.domain.base.events import EventType
from gembawalk.llm import endpoint
from gembawalk.store import calls, values, walks

SENT = "ticket text, comments, commit messages and diffs, with secrets redacted"


class Status(Struct, frozen=True):
    on: bool
    asked: bool
    credentials: bool
    endpoint: str

    @property
    def usable(self) -> bool:
        return self.on and self.credentials


async def status(session: Session) -> Status:
    stored = await values.MODELS.get(session.db)
    forced = {"on": True, "off": False}.get(os.environ.get("GEMBAWALK_MODELS", "").lower())
    chosen = False if session.caller.offline else stored if forced is None else forced
    provider = session.settings.provider
    where = endpoint.name(provider)
    return Status(bool(chosen), chosen is not None, endpoint.has_credentials(provider), where)


def how_to_sign_in(session: Session) -> str:
    return endpoint.SERVICES[session.settings.provider].how_to_sign_in


async def usable(session: Session) -> bool:
    return (await status(session)).usable


async def switch(session: Session, on: bool) -> Status:
    async with session.write_transaction():
        if await values.MODELS.get(session.db) is not on:
            await values.MODELS.set(session.db, on)
            where = endpoint.name(session.settings.provider)
            await session.log(EventType.MODELS_SWITCHED, on=on, endpoint=where)
    return await status(session)


async def cost(session: Session, walk: int | None = None) -> str:
    """Return what a walk, by default the open one, has spent so far."""
    return str(await calls.spend(session.db, walk or await walks.open_id(session.db) or 0))
