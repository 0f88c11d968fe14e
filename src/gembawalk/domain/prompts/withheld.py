"""Which files no model is shown, whatever redaction would make of them."""

import re

from gembawalk.domain.work import paths
from gembawalk.domain.work.evidence import Evidence


def may_hold_secrets(path: str) -> bool:
    """An example such as `.env.example` often began as a copy of the real file."""
    original = re.sub(r"(?i)[._-](example|sample|template|dist)\b", "", path)
    return paths.is_secret_file(path) or paths.is_secret_file(original)


def withheld_files(evidence: Evidence) -> dict[str, str]:
    """Why each such file of the diff is not sent, by its path. That goes for every commit."""
    reasons = dict.fromkeys(evidence.ignored, "an ignored file")
    # Git no longer reports a file as ignored once it is untracked, which a diff shows as deleted.
    changes_ignoring = any(path.endswith(".gitignore") for path in evidence.paths)
    for file in evidence.files:
        if may_hold_secrets(file.path) or may_hold_secrets(file.old_path):
            reasons[file.path] = "a secret file"
        elif file.old_path in reasons:
            reasons[file.path] = reasons[file.old_path]
        elif file.deleted and (changes_ignoring or not _is_for_reading(file.path)):
            reasons[file.path] = "a deleted file that may have held settings"
    return reasons


def _is_for_reading(path: str) -> bool:
    return paths.is_program(path) or paths.is_doc(path) or paths.is_markup(path)
