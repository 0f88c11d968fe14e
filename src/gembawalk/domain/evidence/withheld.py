"""Which files are withheld, whatever redaction would make of them.

`FileDiff.withheld` keeps a file off the screen. A model is sent none of those, and fewer besides.
"""

from msgspec.structs import replace

from gembawalk.domain.work import paths
from gembawalk.domain.work.evidence import Commit, Evidence


def with_templates_marked(evidence: Evidence) -> Evidence:
    """Git sees no rename when most values are blanked, or are blanked in a later commit."""
    if not any((file.deleted or file.old_path) and file.withheld for file in evidence.files):
        return evidence

    def marked(commit: Commit) -> Commit:
        files = (
            replace(file, replaces_secret_file=paths.is_secret_template(file.path))
            for file in commit.files
        )
        return replace(commit, files=tuple(files))

    return replace(evidence, commits=tuple(map(marked, evidence.commits)))


def may_hold_secrets(path: str) -> bool:
    """A template such as `.env.example` often began as a copy of the real file."""
    return paths.is_secret_file(path) or paths.is_secret_template(path)


def from_models(evidence: Evidence) -> dict[str, str]:
    """Say why each such file of the diff is not sent, by its path. That goes for every commit."""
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
