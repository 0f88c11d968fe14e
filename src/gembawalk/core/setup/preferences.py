"""How the screen looks, and whether the workspace is new enough for a welcome."""

from gembawalk.config import settings
from gembawalk.config.files import Table, bundled, read_toml
from gembawalk.core.session import Session
from gembawalk.domain.base.events import EventType
from gembawalk.store import events

STYLES = bundled("styles")


def themes() -> Table:
    return read_toml(STYLES / "themes.toml")


def theme(session: Session) -> str:
    return session.settings.theme or settings.chosen_theme()


def choose_theme(name: str) -> None:
    settings.choose_theme(name)


async def is_new(session: Session) -> bool:
    return not await events.latest(session.db, 1, EventType.WALK_DECIDED)
