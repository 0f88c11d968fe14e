"""The helper process that reads sources into the index. Give it NAME STAMP pairs, or a job."""

import asyncio
import gc
import os
import sys
from pathlib import Path

from gembawalk.config.workspace import discover
from gembawalk.core.evidence import inference, scanning
from gembawalk.core.session import Caller, connect
from gembawalk.core.sources import sources
from gembawalk.domain.base.errors import GembaError
from gembawalk.trackers.index import importer
from gembawalk.trackers.tracker import Tracker


async def _pull(arguments: list[str]) -> None:
    async with connect(discover(Path.cwd()), Caller()) as session:
        if arguments == [inference.JOB]:
            await inference.catch_up(session)
            return
        if arguments == [scanning.JOB]:
            gc.enable()  # one commit's diff is garbage by the next
            await scanning.do_job(session, sys.stdin.buffer.read().decode())
            return
        index, present = await session.index(), await sources.present(session)
        for name, stamp in zip(arguments[::2], arguments[1::2], strict=True):
            if isinstance(tracker := present.get(name), Tracker):
                tracker.take_over(stamp)
            if name in present:
                await importer.pull(index, present[name], stamp, session.now())
            else:  # its old items must not pass for a new reading
                gone = GembaError("it has been uninstalled or removed; start gembawalk again")
                await importer.note_failure(index, name, gone, session.now())


if __name__ == "__main__":
    gc.disable()  # short-lived, and nearly everything that it makes is in use until it ends
    os.nice(5)
    try:
        asyncio.run(_pull(sys.argv[1:]))
    except GembaError as error:
        sys.exit(str(error))
