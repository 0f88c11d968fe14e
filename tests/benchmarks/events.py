"""100 readers on loopback follow 2,000 events that four processes write.

python -m tests.benchmarks.events [--rate EVENTS_A_SECOND]
"""

import argparse
import asyncio
import contextlib
import multiprocessing
import os
import re
import statistics
import tempfile
import time
from pathlib import Path

from gembawalk.domain.base.events import EventType
from tests.support.project import Project
from tests.support.servers import Server

READERS, WRITERS, EVENTS = 100, 4, 2000
TARGET_MS, MAX_SECONDS = 250, 120
_EVENT = re.compile(rb'^data: {"id": (\d+),.*"sent": ([\d.]+)}}$', re.MULTILINE)


@contextlib.contextmanager
def scratch_folder():
    """Tokens and caches go there too, and no model is switched on."""
    with tempfile.TemporaryDirectory() as name:
        os.environ.update({f"XDG_{k}_HOME": f"{name}/{k}" for k in ("DATA", "CACHE", "CONFIG")})
        for variable in ("GEMBAWALK_TOKEN", "GEMBAWALK_MODELS"):
            os.environ.pop(variable, None)
        yield Path(name)


def write(root, together, rate):
    """A transaction for each event, stamped once the write lock is held and before the commit."""

    async def main():
        async with Project(root).session() as session:
            together.wait(MAX_SECONDS)
            start = time.time()
            for number in range(EVENTS // WRITERS):
                if rate:
                    await asyncio.sleep(start + number * WRITERS / rate - time.time())
                async with session.db.transaction():
                    await session.log(EventType.WALK_TURN, sent=time.time())

    asyncio.run(main())


async def subscribe(client):
    reader, writer = await asyncio.open_connection(*client.address.split(":"))
    # HTTP/1.0 gets the stream without chunk headers.
    head = f"GET /api/v1/events HTTP/1.0\r\nAuthorization: Bearer {client.token}\r\n\r\n"
    writer.write(head.encode())
    await reader.readuntil(b": connected\n\n")
    return reader, writer


async def read(reader):
    """Each event's id and its delay in milliseconds."""
    got, rest = [], b""
    while len(got) < EVENTS and (data := await reader.read(1 << 20)):
        now = time.time()
        whole, _, rest = (rest + data).rpartition(b"\n\n")
        got += [(int(id), (now - float(sent)) * 1000) for id, sent in _EVENT.findall(whole)]
    return got


async def measure(project, server, rate):
    streams = [await subscribe(server.agent) for _ in range(READERS)]
    spawn = multiprocessing.get_context("spawn")
    together = spawn.Barrier(WRITERS + 1)
    arguments = {"target": write, "args": (project.root, together, rate), "daemon": True}
    for _ in range(WRITERS):
        spawn.Process(**arguments).start()
    together.wait(MAX_SECONDS)
    start = time.time()
    async with asyncio.timeout(MAX_SECONDS):
        return await asyncio.gather(*(read(each) for each, _ in streams)), time.time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rate", type=float, default=0, help="in all; by default, flat out")
    rate = parser.parse_args().rate
    with scratch_folder() as folder:
        project = Project(folder / "project").init()
        with Server(project) as server:
            results, seconds = asyncio.run(measure(project, server, rate))
        logged = [event["id"] for event in project.events(EventType.WALK_TURN)]
    whole = sum(len(logged) == EVENTS and [id for id, _ in got] == logged for got in results)
    delays = [delay for got in results for _, delay in got]
    cuts = statistics.quantiles(delays, n=100)
    print(f"{whole} of {READERS} readers got all {EVENTS:,} events once and in order")
    print(f"{EVENTS / seconds:.0f} events a second from {WRITERS} processes")
    print(f"delay: p50 {cuts[49]:.0f} ms, p95 {cuts[94]:.0f} ms, max {max(delays):.0f} ms")
    raise SystemExit(whole < READERS or cuts[94] >= TARGET_MS)


if __name__ == "__main__":
    main()
