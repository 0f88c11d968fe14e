"""Which names a source file offers to other people's code."""

import re

from gembawalk.domain.work.evidence import GAP, REMOVED, FileDiff

DECLARATION = (
    r"^(?:(?:async )?def|class|export (?:default )?(?:async )?(?:function|class|const|interface)"
    r"|pub (?:async )?(?:fn|struct|enum|trait)|func(?= [A-Z])) +([A-Za-z]\w*)"
)
_INTERNAL_PATH = re.compile(
    r"(^|/)(internal|private|cmd|bin|scripts?|tools|migrations|_(?!_init__\.)[^/]*)(/|\.py$)"
    r"|(^|/)(main\.(go|rs|py)|build\.rs)$"
)
_SAMPLE_PATH = re.compile(
    r"(^|/)(docs?|examples?|demos?|bench(es|marks)|mocks?|fixtures)/|\.stories\.\w+$"
)


def is_sample(path: str) -> bool:
    return _SAMPLE_PATH.search(path) is not None


def is_product_code(file: FileDiff) -> bool:
    """Whether it is code that ships, as against an example, a story or a mock."""
    return file.is_code() and not is_sample(file.path)


def can_be_imported(file: FileDiff) -> bool:
    """Whether other projects could import it, as far as its path tells."""
    return is_product_code(file) and not _INTERNAL_PATH.search(file.path)


def removed_names(file: FileDiff) -> set[str]:
    """The public names whose declarations the change removes, and does not write again."""
    if not can_be_imported(file):
        return set()
    # The heading of a hunk repeats a line of the old file.
    declared = [
        (line.sign, re.match(DECLARATION, line.text)) for line in file.lines if line.sign != GAP
    ]
    removed = {found[1] for sign, found in declared if found and sign == REMOVED}
    return removed - {found[1] for sign, found in declared if found and sign != REMOVED}
