"""Run another program, with limits on its time and its output."""

import asyncio
import fcntl
import os
import signal
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from msgspec import Struct

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import shorten

MAX_OUTPUT_BYTES = 1 << 30
MAX_TAIL_BYTES = 1 << 16
_LOCK_SECONDS = 180
_lock: ContextVar[tuple[int, ...]] = ContextVar("lock", default=())


class ProgramError(GembaError):
    """A program could not be run to its end."""


class ProgramTimeoutError(ProgramError):
    """A program was stopped, since it had not ended in time."""


class Result(Struct, frozen=True):
    code: int
    out: bytes
    err: bytes

    @property
    def text(self) -> str:
        return self.out.decode(errors="replace")

    @property
    def complaint(self) -> str:
        said = (self.err or self.out).decode(errors="replace")
        return shorten(said, 300) or f"exit status {self.code}"


@asynccontextmanager
async def exclusively(path: Path) -> AsyncIterator[None]:
    """Hold a file lock. If we are killed, a program that we were running keeps holding it."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    held = _lock.set((descriptor,))
    try:
        for _ in range(_LOCK_SECONDS * 50):
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            await asyncio.sleep(0.02)
        else:
            raise ProgramError(f"another process has held {path} for three minutes")
        yield
    finally:
        _lock.reset(held)
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # also for a server that a program has left running
        os.close(descriptor)


async def run(
    command: Sequence[str],
    cwd: Path,
    *,
    stdin: bytes = b"",
    env: Mapping[str, str | None] = {},
    seconds: float = 120,
    limit: int | None = MAX_OUTPUT_BYTES,
) -> Result:
    """With no `limit`, only the end of the output is kept. A timeout kills its children too.

    A variable that is None in `env` is unset.
    """
    name, pipe = Path(command[0]).name, asyncio.subprocess.PIPE
    try:
        process = await asyncio.create_subprocess_exec(
            *command,
            cwd=cwd,
            env={key: value for key, value in {**os.environ, **env}.items() if value is not None},
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
            pass_fds=_lock.get(),
        )
    except FileNotFoundError:
        raise ProgramError(f"{name} is not installed, or not on the PATH") from None
    except OSError as error:
        raise ProgramError(f"{name} could not be started: {error.strerror}") from None

    async def read(stream: asyncio.StreamReader | None, most: int | None) -> bytes:
        data = bytearray()
        while stream and (chunk := await stream.read(1 << 20)):
            data += chunk
            if most is None:
                del data[:-MAX_TAIL_BYTES]
            elif len(data) > most:
                raise ProgramError(f"{name} printed more than the limit of {most >> 20} MB")
        return bytes(data)

    assert process.stdin
    process.stdin.write(stdin)
    process.stdin.close()
    try:
        async with asyncio.timeout(seconds):
            out, err = await asyncio.gather(read(process.stdout, limit), read(process.stderr, None))
            return Result(await process.wait(), out, err)
    except BaseException as error:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        with suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), 0.5)
        if isinstance(error, TimeoutError):
            raise ProgramTimeoutError(f"{name} did not finish within {seconds:g} s") from None
        raise
