"""Whether a true finding in a diff has so little to do with its item that it is not worth a note."""

import re

from gembawalk.domain.signals import Finding
from gembawalk.domain.signals.search import says
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import REMOVED, Commit

_LOOSE_ENDS = ("stub_left", "todo_added", "swallowed_error", "inaccessible_markup")
_IS_A_TRIAL = re.compile(r"(?i)(?:^|/)(?:experiments?|poc|prototypes?|spikes?|playground)\b.*/")
_IS_AN_IMPORT = (
    r"initial (?:commit|import)|^(?:\S+: )?(?:import|vendor)\b|baseline (?:import|snapshot)"
)
_FILES_OF_AN_IMPORT = 150
_LINES_OF_A_REWORK, _LINES_OF_A_CHANGE = 100, 10
"""When so many lines of code go, several tests mostly go with them, or else one."""
_TELLS_OF_LOOSENING = (
    r"non-?blocking|ignor|exclud|exempt|disabl|suppress|silenc|quarantin|warnings?\b"
)
_CHECKS = r"\w*(?:lint|check)|ci\b|tests?\b|coverage|types?\b|compiler|dead[- ]code|mypy|clippy"


def is_beside_the_point(case: Case, found: Finding) -> bool:
    if not (path := found.where.rpartition(":")[0]):
        return False
    commits = case.evidence.commits_at(found.where)
    if all(commit.shared_with for commit in commits) and not _names(case, path):
        return True  # It may be in another ticket's part of the commit.
    if found.signal == "loosened_checks":
        return all(commit.likely_because for commit in commits) or _is_told(case)
    if found.signal in _LOOSE_ENDS:
        return bool(_IS_A_TRIAL.search(path)) or all(map(_brings_in_old_code, commits))
    if found.signal == "deleted_test" and not says(case.item.title, r"test|coverage|ci\b"):
        least = _LINES_OF_A_REWORK if found.names[1:] else _LINES_OF_A_CHANGE
        return all(_reworks_code_around(commit, path, least) for commit in commits)
    return False


def _is_told(case: Case) -> bool:
    """Whether a sentence of the ticket says openly that a check is let off."""
    sentences = re.split(r"[.!?] |\n", f"{case.item.prose}\n{case.item.close_reason}")
    return any(says(each, _TELLS_OF_LOOSENING) and says(each, _CHECKS) for each in sentences)


def _names(case: Case, path: str) -> bool:
    """Whether the ticket names the file, or what the file tests, however the words are joined."""
    stem = re.sub(r"^test_|_test$|Tests?$", "", path.rpartition("/")[2].lstrip(".").split(".")[0])
    name, prose = (re.sub(r"[\W_]", "", text.lower()) for text in (stem, case.item.prose))
    return name in prose


def _brings_in_old_code(commit: Commit) -> bool:
    created = sum(file.created for file in commit.files)
    return created >= _FILES_OF_AN_IMPORT or says(commit.subject, _IS_AN_IMPORT)


def _reworks_code_around(commit: Commit, path: str, least: int) -> bool:
    """Whether the file of tests stays while much code goes. A few tests then mostly go with it."""
    stays = not any(file.deleted for file in commit.files if file.path == path)
    removed = sum(file.tally(REMOVED) for file in commit.files if file.is_code())
    return stays and removed >= least
