"""The words of a commit's diff, for comparing with a ticket's."""

from collections.abc import Sequence

from msgspec import Struct

from gembawalk.domain.evidence.inference.terms import terms_of_all
from gembawalk.domain.work.evidence import ADDED, REMOVED, Commit, FileDiff
from gembawalk.domain.work.paths import is_doc

_MAX_LINES_OF_A_FILE = 2000


class DiffWords(Struct, frozen=True, array_like=True):
    """The terms in a commit's paths and in the lines of its diff."""

    outside_docs: frozenset[str]
    in_docs: frozenset[str]
    changed_lines: int

    @property
    def terms(self) -> frozenset[str]:
        return self.outside_docs | self.in_docs


def words_of(commit: Commit) -> DiffWords:
    return DiffWords(
        _terms([file for file in commit.files if not is_doc(file.path)]),
        _terms([file for file in commit.files if is_doc(file.path)]),
        sum(file.tally(ADDED) + file.tally(REMOVED) for file in commit.files),
    )


def _terms(files: Sequence[FileDiff]) -> frozenset[str]:
    read = (file for file in files if not (file.generated or file.withheld))
    texts = {line.text for file in read for line in file.lines[:_MAX_LINES_OF_A_FILE]}
    return frozenset(terms_of_all(texts | {file.path for file in files}))
