"""The helper process that sorts finished work, so that the walk's keys do not wait for it."""

import asyncio
import os
import sys
from pathlib import Path

from gembawalk.config.workspace import discover
from gembawalk.core.finished import sorting
from gembawalk.core.session import Caller, connect
from gembawalk.domain.base.errors import GembaError


async def _sort() -> None:
    async with connect(discover(Path.cwd()), Caller()) as session:
        await sorting.catch_up(session)


if __name__ == "__main__":
    os.nice(5)
    try:
        asyncio.run(_sort())
    except GembaError as error:
        sys.exit(str(error))
