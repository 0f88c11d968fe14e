"""Read and write the TOML files that people edit."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

from gembawalk.domain.base.errors import GembaError

MAX_FILE_BYTES = 1 << 20

Table = dict[str, Any]


def bundled(name: str) -> Path:
    """The folder of `personas` or `styles`, wherever the package was installed."""
    return Path(import_module(f"gembawalk.{name}").__path__[0])


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    if not path.is_file():
        raise GembaError("is not a regular file")
    if path.stat().st_size > limit:
        raise GembaError(f"is larger than the limit of {limit >> 20} MB")
    return path.read_bytes()


def read_toml(path: Path, limit: int = MAX_FILE_BYTES) -> Table:
    """Raises GembaError with the cause, for the caller to put the file's name to."""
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
    """Keys as people type them, `Active-Phases`, in the one spelling that the schemas use."""
    if depth and isinstance(value, dict):
        return {k.lower().replace("-", "_"): lower_keys(v, depth - 1) for k, v in value.items()}
    if depth and isinstance(value, list):
        return [lower_keys(each, depth) if isinstance(each, dict) else each for each in value]
    return value


def merged(lower: Table, upper: Table) -> Table:
    """Field by field: tables merge, and anything else in `upper` replaces."""
    return lower | {
        key: merged(lower[key], value)
        if isinstance(value, dict) and isinstance(lower.get(key), dict)
        else value
        for key, value in upper.items()
    }


def replace_file(path: Path, data: bytes) -> None:
    """A reader sees the old content or the new, never half."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def private_folder(folder: Path) -> Path:
    """For copies of a project's text that lie outside it, on a host that others may share."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
