"""Read and write the TOML files that people edit."""

import os
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from gembawalk.domain.base.errors import GembaError

MAX_FILE_BYTES = 1 << 20

T = TypeVar("T")
Table = dict[str, Any]


def bundled(name: str) -> Path:
    """The folder of `personas` or `styles`, wherever the package was installed."""
    return Path(import_module(f"gembawalk.{name}").__path__[0])


def toml_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.[tT][oO][mM][lL]") if path.name[0] != ".")


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    if not path.is_file():
        raise GembaError("is not a regular file")
    if path.stat().st_size > limit:
        raise GembaError(f"is larger than the limit of {limit >> 20} MB")
    return path.read_bytes()


def content_or_empty(path: Path) -> bytes:
    """Return what a fingerprint of the file is made from. An unreadable file counts as empty."""
    try:
        return read_bytes(path)
    except (OSError, GembaError):
        return b""


def read_toml(path: Path, limit: int = MAX_FILE_BYTES) -> Table:
    """An error gives only the cause, and the caller puts the file's name before it."""
    import tomli

    try:
        return tomli.loads(read_bytes(path, limit).decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise GembaError("is not UTF-8 text; save it as UTF-8") from None
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise GembaError(f"is not valid TOML: {error}") from None
    except OSError as error:
        raise GembaError(f"cannot be read: {error.strerror}") from None


def lower_keys(value: Any, depth: int = 3) -> Any:
    """Respell keys such as `Active-Phases` in the one way that the schemas use."""
    if depth and isinstance(value, dict):
        return {k.lower().replace("-", "_"): lower_keys(v, depth - 1) for k, v in value.items()}
    if depth and isinstance(value, list):
        return [lower_keys(each, depth) if isinstance(each, dict) else each for each in value]
    return value


def merged(lower: Table, upper: Table) -> Table:
    """Merge tables field by field. Any other value in `upper` replaces the one in `lower`."""
    return lower | {
        key: merged(lower[key], value)
        if isinstance(value, dict) and isinstance(lower.get(key), dict)
        else value
        for key, value in upper.items()
    }


def replace_file(path: Path, data: bytes, mode: int | None = None) -> None:
    """Write a file so that a reader sees the old content or the new, never half.

    With `mode`, a new file gets those permissions, and an existing file keeps its own.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        if mode is not None:  # before the content is written, since it may hold secrets
            draft.touch(mode, exist_ok=False)
            if path.exists():
                draft.chmod(path.stat().st_mode)
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def create_file(path: Path, text: str) -> None:
    """Write a file that must not exist yet. If that fails, as on a full disk, none is left behind."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(exist_ok=False)
    try:
        path.write_text(text, encoding="utf-8")
    except BaseException:
        path.unlink()
        raise


def private_folder(folder: Path) -> Path:
    """Make a folder that only the user can read, since others may share the host."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def cached(path: Path, key: str, shape: type[T], make: Callable[[], T]) -> T:
    """Return what `path` keeps under `key`, or else make it and keep it there."""
    with suppress(OSError, ValueError):
        kept_key, kept = msgspec.msgpack.decode(path.read_bytes(), type=tuple[str, msgspec.Raw])
        if kept_key == key:
            return msgspec.msgpack.decode(kept, type=shape)
    value = make()
    with suppress(OSError, OverflowError):  # it is only a cache
        private_folder(path.parent)
        replace_file(path, msgspec.msgpack.encode((key, value)))
    return value
