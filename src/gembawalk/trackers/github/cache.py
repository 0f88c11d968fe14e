"""What is kept about GitHub on disk. Losing any of it only costs a fetch."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from gembawalk.config.files import private_folder, replace_file
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest

T = TypeVar("T")

_LAYOUT = 1


class Cache:
    def __init__(self, cache_dir: Path, about: object) -> None:
        """`about` is the repository, or whatever else the files belong to."""
        self._folder = cache_dir / f"github-{digest(_LAYOUT, about)}"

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

    def remove(self, name: str) -> None:
        with suppress(OSError):
            (self._folder / name).unlink()

    def trim(self, pattern: str, max_bytes: int) -> None:
        """Drop the oldest of these files until the rest fit in `max_bytes` bytes."""
        with suppress(OSError):  # another process is trimming too
            files = [(path.stat(), path) for path in self._folder.glob(pattern)]
            for stat, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
                max_bytes -= stat.st_size
                if max_bytes < 0:
                    path.unlink()
