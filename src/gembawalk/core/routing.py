"""Which persona fits a task."""

import asyncio

from gembawalk.config import routing
from gembawalk.core.session import Session
from gembawalk.domain.routing import Detection, Task


async def detect(session: Session, task: Task) -> Detection:
    router = await asyncio.to_thread(routing.load, session.workspace, session.roster)
    return router.detect(task)
