"""Listen, serve, and stop cleanly."""

import asyncio
import ipaddress
import logging
import os
import socket
from collections.abc import Callable
from types import FrameType

import uvicorn
from msgspec.structs import replace

from gembawalk.api import app, events
from gembawalk.core.agents.access import Access, Role, Tokens
from gembawalk.core.agents.event_feed import Feed
from gembawalk.core.session import Session
from gembawalk.core.startup import open_session
from gembawalk.domain.base.errors import GembaError, UsageError

_TRACKER_POLL_SECONDS = 5
_GRACE_SECONDS = 10
_DROP_STALLED_SECONDS = 0.5


def listen(host: str, port: int, *, beyond_loopback: bool) -> socket.socket:
    try:
        address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        raise UsageError(f"--host takes an IP address, not '{host}'") from None
    if not (address.is_loopback or beyond_loopback):
        raise UsageError(
            f"other machines can reach {host}, and tokens would travel unencrypted. "
            "Use ssh -L, or add --beyond-loopback"
        )
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        listener = socket.create_server((str(address), port), family=family, backlog=1024)
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise GembaError(f"cannot listen on {host}, port {port}: {cause}") from None
    # Connections inherit it. Without it, a reply's body waits 40 ms for its headers' ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _Server(uvicorn.Server):
    def __init__(
        self, config: uvicorn.Config, feed: Feed, accesses: list[Access], ready: Callable[[], None]
    ) -> None:
        super().__init__(config)
        self._feed, self._accesses, self._ready = feed, accesses, ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._ready()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Uvicorn would raise the signal again afterwards, before the databases are closed."""
        self.force_exit, self.should_exit = self.should_exit, True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Streams and waits end first, since uvicorn waits for every response."""
        self._feed.close()
        for access in self._accesses:
            access.stopping.set()
        asyncio.get_running_loop().call_later(_DROP_STALLED_SECONDS, self._drop_stalled)
        await super().shutdown(sockets)

    def _drop_stalled(self) -> None:
        for connection in list(self.server_state.connections):
            if connection.transport.get_write_buffer_size():
                connection.transport.abort()


async def _poll_trackers(operator: Access, feed: Feed) -> None:
    """A change made straight in a tracker becomes an event only when some process looks."""
    last_error = ""
    while True:
        await asyncio.sleep(_TRACKER_POLL_SECONDS)
        try:
            if feed.readers:
                await operator.catch_up()
            last_error = ""
        except (GembaError, OSError) as error:
            if str(error) != last_error:
                last_error = str(error)
                logging.getLogger(__name__).warning("warning: %s", error)


async def serve(
    session: Session, tokens: Tokens, listener: socket.socket, ready: Callable[[], None]
) -> None:
    """Serve until SIGINT or SIGTERM."""
    # Importing a large tracker in this process would stall every stream.
    session = replace(session, caller=replace(session.caller, interactive=True))
    async with (
        open_session(session.workspace, session.caller, session.now) as for_agents,
        open_session(session.workspace) as for_events,
    ):
        operator, feed = Access(session, Role.OPERATOR), Feed(for_events, events.frame)
        accesses = {Role.OPERATOR: operator, Role.AGENT: Access(for_agents, Role.AGENT)}
        config = uvicorn.Config(
            app.build(tokens, accesses, feed),
            lifespan="off",
            ws="none",
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        async with asyncio.TaskGroup() as group:
            feeding = group.create_task(feed.run())
            polling = group.create_task(_poll_trackers(operator, feed))
            await _Server(config, feed, [*accesses.values()], ready).serve([listener])
            feeding.cancel()
            polling.cancel()
