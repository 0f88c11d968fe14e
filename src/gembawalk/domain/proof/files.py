"""Sort an item's files into the tests to run, what stays with them, and the change to take out."""

import re
from collections.abc import Collection, Sequence

from gembawalk.domain.proof.inline_tests import adds_tests
from gembawalk.domain.work import paths
from gembawalk.domain.work.evidence import FileDiff

_HELPERS = re.compile(
    r"(?i)(^|/)(__(mocks|fixtures|snapshots)__/|(test[-_]?(utils?|helpers?|support)|setuptests)[/.])"
)
_RUNNER_SETTINGS = re.compile(
    r"(^|/)((vitest|jest|playwright|karma)\.[\w.]+|\.mocharc\.\w+|(pytest|tox)\.ini|go\.sum"
    r"|[\w.-]+\.lock|[\w-]+-lock\.(json|yaml))$"
)
_BUILD_SCRIPTS = re.compile(r"(^|/)(setup\.py|build\.rs|(vite|babel|webpack)\.config\.\w+)$")
_NAMED_AS_TEST = re.compile(
    r"(?i:(^|/)(test_[^/]*|tests?|[^/]*[._-](test|spec)s?))\.\w+$|Tests?\.\w+$"
)
_ONLY_BY_NAME = (".py", ".go", ".rb", ".java", ".kt")
"""The runners of these languages take a file for a test only if its name says so."""
_NEVER_RUN = re.compile(r"(?i)(^|/)(testdata|_*fixtures_*)/")
_SUPPORT = re.compile(
    r"(?i)(^|/)\w*(helper|support|setup|util|common|mock|factor)[^/]*(/|$)|\.d\.ts$"
)


def belongs_to_tests(path: str) -> bool:
    return paths.is_test(path) or _HELPERS.search(path) is not None


def is_runnable(path: str) -> bool:
    """Whether it holds tests, as opposed to their fixtures, helpers or set-up."""
    if not paths.is_test(path) or not paths.is_program(path) or _NEVER_RUN.search(path):
        return False
    if _NAMED_AS_TEST.search(path):
        return True
    return not path.endswith(_ONLY_BY_NAME) and not _SUPPORT.search(path)


def changed_tests(files: Sequence[FileDiff]) -> list[str]:
    """The files whose tests were added or changed, under their last names. A move is no change."""
    found: dict[str, None] = {}
    for file in files:
        changed = bool(file.lines) or file.old_path in found
        found.pop(file.old_path, None)
        if file.deleted:
            found.pop(file.path, None)
        elif changed and (is_runnable(file.path) or adds_tests(file)):
            found[file.path] = None
    return sorted(found)


def to_take_out(files: Sequence[FileDiff]) -> list[str]:
    """The paths of the change itself.

    Manifests and the runner's settings stay, unless they are the whole change: without them, the
    tests could fail for a reason that has nothing to do with the code.
    """
    changed = (f for f in files if not adds_tests(f) or f.hand_written_lines)
    named = {path for file in changed for path in (file.path, file.old_path) if path}
    work = [path for path in sorted(named) if not belongs_to_tests(path)]
    proper = [p for p in work if not paths.is_manifest(p) and not _RUNNER_SETTINGS.search(p)]
    return proper if needs_proof(proper) else work


def needs_proof(taken_out: Collection[str]) -> bool:
    """A change to tests and docs alone does not."""
    return any(paths.is_program(path) or not paths.is_doc(path) for path in taken_out)


def to_make_unloadable(taken_out: Collection[str]) -> list[str]:
    """The programs among them, but none that the runner itself would stumble over."""
    return [p for p in taken_out if paths.is_program(p) and not _BUILD_SCRIPTS.search(p)]
