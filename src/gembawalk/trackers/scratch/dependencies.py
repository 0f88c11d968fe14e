"""Lend the checkout's installed dependencies to a scratch copy, so that its tests run at once.

A link to a whole folder would not do. The project's own packages would load from the checkout, and
a tool that installs or caches would write there. So the copy gets thin folders of its own.
"""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

_MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "requirements.txt")
_NODE_CACHES = re.compile(r"\.(cache|tmp|vite.*|package-lock\.json|modules\.yaml|yarn-.*)")
_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH")
_MAX_SCRIPT_BYTES = 1 << 20


class Loan(NamedTuple):
    folders: list[str]
    """The folders that were made in the copy, relative to it."""
    env: dict[str, str | None]


def lend(source: Path, copy: Path, tracked: Iterable[str], spare: Path) -> Loan:
    """Look beside each manifest among the `tracked` paths. `spare` is a folder outside the copy."""
    beside = {Path(path).parent for path in tracked if path.rpartition("/")[2] in _MANIFESTS}
    folders, venvs = list[str](), list[Path]()
    for folder in sorted({Path(), *beside}):
        modules = folder / "node_modules"
        if (source / modules).is_dir() and not os.path.lexists(copy / modules):
            _lend_modules(source / modules, copy / modules, source, copy)
            folders.append(modules.as_posix())
        for venv in _venvs(source / folder):
            if not os.path.lexists(own := copy / folder / venv.name):
                _lend_venv(venv, own, source, copy)
                folders.append((folder / venv.name).as_posix())
                venvs += [own] if folder == Path() else []
    active = Path(os.environ.get("VIRTUAL_ENV") or os.devnull)
    if not venvs and (active / "pyvenv.cfg").is_file():
        _lend_venv(active, own := spare / "venv", source, copy)
        venvs.append(own)
    # Cargo builds outside the copy, so that one run's build serves the next.
    build = {"CARGO_TARGET_DIR": str(spare / "target")}
    return Loan(folders, _environment(source, copy, next(iter(venvs), None)) | build)


def _environment(source: Path, copy: Path, venv: Path | None) -> dict[str, str | None]:
    def in_copy(place: str) -> str:
        inside = Path(place).is_relative_to(source) and copy / Path(place).relative_to(source)
        return str(inside) if inside and inside.exists() else place

    env: dict[str, str | None] = {
        name: os.pathsep.join(map(in_copy, os.environ[name].split(os.pathsep)))
        for name in _SEARCH_PATHS
        if name in os.environ
    }
    place = str(venv) if venv else None
    programs = [*([venv / "bin"] if venv else []), copy / "node_modules" / ".bin"]
    return env | {
        "PATH": os.pathsep.join([*map(str, programs), env.get("PATH") or os.defpath]),
        "PWD": str(copy),
        "GEMBAWALK_CHECKOUT": str(source),
        # Python would reuse the bytecode of a file of the same size and the same second.
        "PYTHONDONTWRITEBYTECODE": "1",
        "VIRTUAL_ENV": place,
        "UV_PROJECT": None,
        "UV_PROJECT_ENVIRONMENT": place,
        "UV_NO_SYNC": place and "1",
    }


def _lend_modules(real: Path, own: Path, source: Path, copy: Path) -> None:
    """Link each package. One that is the project's own, as in a workspace, leads into the copy."""
    own.mkdir()
    for entry in real.iterdir():
        if entry.is_dir() and (entry.name.startswith("@") or entry.name == ".bin"):
            _lend_modules(entry, own / entry.name, source, copy)
        elif not _NODE_CACHES.fullmatch(entry.name):
            target = entry.resolve()
            if target.is_relative_to(source):
                relative = target.relative_to(source)
                target = target if "node_modules" in relative.parts else copy / relative
            (own / entry.name).symlink_to(target)


def _venvs(folder: Path) -> Iterator[Path]:
    found = (marker.parent for marker in folder.glob("*/pyvenv.cfg"))
    yield from sorted(found, key=lambda venv: (venv.name != ".venv", venv.name))


def _lend_venv(real: Path, own: Path, source: Path, copy: Path) -> None:
    """Make an empty environment that reads the real one's packages, and edits the copy's."""
    moves = {bytes(source): bytes(copy), bytes(real): bytes(own), bytes(real.resolve()): bytes(own)}
    places = b"|".join(map(re.escape, sorted(moves, key=len, reverse=True)))
    moved = re.compile(b"(?:" + places + rb""")(?![^/\s'"])""")

    def copy_moved(file: Path, folder: Path) -> None:
        to = folder / file.name
        content = b"\0"
        if file.is_file() and not file.is_symlink() and file.stat().st_size < _MAX_SCRIPT_BYTES:
            content = file.read_bytes()
        if b"\0" in content:
            to.symlink_to(file.resolve())
        else:
            to.write_bytes(moved.sub(lambda found: moves[found[0]], content))
            to.chmod(file.stat().st_mode)

    (own / "bin").mkdir(parents=True)
    (own / "pyvenv.cfg").write_bytes((real / "pyvenv.cfg").read_bytes())
    for script in real.glob("bin/*"):
        copy_moved(script, own / "bin")
    for packages in real.glob("lib/*/site-packages"):
        (thin := own / packages.relative_to(real)).mkdir(parents=True)
        # Python reads these in order, and the others may import from the real packages.
        (thin / "0.pth").write_bytes(bytes(packages) + b"\n")
        for hook in {*packages.glob("*.pth"), *packages.glob("_*.py")}:
            copy_moved(hook, thin)
