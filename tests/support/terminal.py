"""A program on a real pty, and the screen that a person would see of it."""

import contextlib
import fcntl
import os
import select
import signal
import struct
import subprocess
import termios
import time

import pyte

_QUIET = 0.12


class Terminal:
    def __init__(self, command, cwd=None, size=(120, 40), env=None):
        self.screen = pyte.Screen(*size)
        self.raw, self.last_printed = bytearray(), 0.0
        self._stream, self._unread = pyte.ByteStream(self.screen), []
        self.fd, child = os.openpty()
        self._set_size(*size)
        usual = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            cwd=cwd,
            env={k: v for k, v in (os.environ | usual | (env or {})).items() if v is not None},
            stdin=child,
            stdout=child,
            stderr=child,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(child)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.hang_up()

    def hang_up(self):
        if self.fd is not None:
            os.close(self.fd)
        self.fd = None

    def _set_size(self, columns, rows):
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self._set_size(columns, rows)

    def _read(self, seconds):
        data = b""
        if select.select([self.fd], [], [], seconds)[0]:
            with contextlib.suppress(OSError):
                data = os.read(self.fd, 1 << 20)
        if data:
            self.raw += data
            self.last_printed = time.perf_counter()
            self._unread.append((self.last_printed, data))
        return bool(data)

    @property
    def text(self):
        while self._unread:
            self._stream.feed(self._unread.pop(0)[1])
        return "\n".join(self.screen.display)

    def wait_for(self, wanted, seconds=30, *, gone=False):
        """Seconds from the start until `wanted` was on screen, or no longer was."""
        deadline = time.perf_counter() + seconds
        if not self._unread and (wanted in self.text) != gone:
            return time.perf_counter() - self.started
        while time.perf_counter() < deadline:
            # Emulating is slow, so a burst is read first and replayed against its times.
            while self._read(0.03) and time.perf_counter() < deadline:
                pass
            ended = not self._unread and self.process.poll() is not None
            while self._unread:
                at, data = self._unread.pop(0)
                self._stream.feed(data)
                if (wanted in "\n".join(self.screen.display)) != gone:
                    return at - self.started
            if ended:
                break
        raise AssertionError(f"{wanted!r} never {'went' if gone else 'came'}:\n{self.text}")

    def send(self, keys, then=None):
        os.write(self.fd, keys.encode())
        if then:
            self.wait_for(then)

    def drain(self, seconds):
        """The bytes that it prints in that time."""
        before, deadline = len(self.raw), time.perf_counter() + seconds
        while (left := deadline - time.perf_counter()) > 0:
            self._read(min(left, 0.05))
        return len(self.raw) - before

    def timed(self, keys):
        """Seconds from `keys` to the end of the repaint that they cause, and its bytes."""
        before, sent = len(self.raw), time.perf_counter()
        self.send(keys)
        if not self._read(5):
            return float("inf"), 0
        while self._read(_QUIET) and time.perf_counter() < sent + 5:
            pass
        return self._unread[-1][0] - sent, len(self.raw) - before

    def exit_code(self, seconds=20):
        deadline = time.perf_counter() + seconds
        while (
            self.fd is not None and self.process.poll() is None and time.perf_counter() < deadline
        ):
            self._read(0.05)
        while self.fd is not None and self._read(0):
            pass
        return self.process.wait(max(0.1, deadline - time.perf_counter()))
