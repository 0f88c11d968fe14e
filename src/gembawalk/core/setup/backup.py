"""Copy the state database, safely, while others may be writing to it."""

from datetime import datetime
from pathlib import Path

from gembawalk.config.files import private_folder
from gembawalk.config.workspace import backup_folder
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError


async def backup(session: Session, target: Path | None = None) -> Path:
    """`target` is a new file, or a folder to put one in."""
    if (integrity := await session.db.value("PRAGMA integrity_check")) != "ok":
        database = session.workspace.database
        raise GembaError(f"{database} is damaged ({integrity}), so it was not copied")
    target = target or private_folder(backup_folder(session.workspace))
    if target.is_dir():
        target /= datetime.fromtimestamp(session.now()).strftime("state-%Y%m%d-%H%M%S-%f.db")
    try:
        target.touch(0o600, exist_ok=False)
    except FileExistsError:
        raise GembaError(f"{target} already exists") from None
    try:
        await session.db.copy_to(target)
    except BaseException:
        target.unlink()
        raise
    return target
