"""The proofs that this walk is running in the background."""

import asyncio
from typing import NamedTuple


class Running(NamedTuple):
    task: asyncio.Future[None]
    since: float
    step: str = "starting"


class Proofs:
    def __init__(self) -> None:
        self.running: dict[str, Running] = {}

    def begin(self, item: str, task: asyncio.Future[None], now: float) -> None:
        self.running[item] = Running(task, now)
        task.add_done_callback(lambda _: self.running.pop(item, None))

    def set_step(self, item: str, step: str) -> None:
        self.running[item] = self.running[item]._replace(step=step)
