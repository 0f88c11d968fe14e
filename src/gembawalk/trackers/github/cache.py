"""What is kept of one GitHub repository on disk. Losing any of it only costs a fetch."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from gembawalk.config.files import private_folder, replace_file
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest
from gembawalk.trackers.github.remote import Repo

T = TypeVar("T")

_LAYOUT = 1


class Cache:
    def __init__(self, cache_dir: Path, repo: Repo) -> None:
        self._folder = cache_dir / f"github-{digest(_LAYOUT, repo)}"

    def load(self, name: str, shape: type[T]) -> T | None:
        try:
            return msgspec.json.decode((self._folder / name).read_bytes(), type=shape)
        except (OSError, msgspec.MsgspecError, UnicodeDecodeError):
            return None

    def save(self, name: str, value: object) -> None:
        try:
            private_folder(self._folder.parent)
            replace_file(private_folder(self._folder) / name, msgspec.json.encode(value))
        except OSError as error:
            raise GembaError(f"{self._folder} cannot be written: {error.strerror}") from None

    def trim(self, pattern: str, max_bytes: int) -> None:
        """Drop the oldest of these files until the rest fit in `max_bytes` bytes."""
        with suppress(OSError):  # another process is trimming too
            files = [(path.stat(), path) for path in self._folder.glob(pattern)]
            for stat, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
                max_bytes -= stat.st_size
                if max_bytes < 0:
                    path.unlink()
