"""The words of a commit's diff, for comparing with a ticket's."""

from msgspec import Struct

from gembawalk.domain.evidence.inference.terms import terms_of_all
from gembawalk.domain.work.evidence import Commit

_MAX_LINES_OF_A_FILE = 2000


class DiffWords(Struct, frozen=True, array_like=True):
    """The terms in a commit's paths and in the lines of its diff, and how many lines those are."""

    terms: frozenset[str]
    lines: int


def words_of(commit: Commit) -> DiffWords:
    read = (file for file in commit.files if not (file.generated or file.withheld))
    texts = {line.text for file in read for line in file.lines[:_MAX_LINES_OF_A_FILE]}
    texts |= {file.path for file in commit.files}
    return DiffWords(frozenset(terms_of_all(texts)), sum(len(file.lines) for file in commit.files))
