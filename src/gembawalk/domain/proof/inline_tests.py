"""Take a change out of a source file that holds its own tests, as Rust's do, and keep the tests.

Examples in documentation are not such tests, since they cannot stand apart from their code.
"""

from gembawalk.domain.evidence.inline_tests import inline_test_lines
from gembawalk.domain.work.evidence import ADDED, FileDiff


def _is_example(path: str, line: str) -> bool:
    return path.endswith(".py") or line.lstrip().startswith(("///", "//!"))


def adds_tests(file: FileDiff) -> bool:
    numbers = file.kind.added_tests
    added = (line for line in file.lines if line.sign == ADDED and line.number in numbers)
    return any(not _is_example(file.path, line.text) for line in added)


def old_code_with_new_tests(path: str, old: str, new: str) -> str:
    return _split(path, old)[0] + _split(path, new)[1]


def _split(path: str, text: str) -> tuple[str, str]:
    """The file's code, and its tests."""
    numbers, code, tests = inline_test_lines(path, text), list[str](), list[str]()
    for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
        (tests if number in numbers and not _is_example(path, line) else code).append(f"{line}\n")
    return "".join(code), "".join(tests)
