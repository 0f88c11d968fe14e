"""Signals for what was committed by mistake: a machine's own files, and code left as a comment."""

import re

from gembawalk.domain.base.text import count, listing
from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.signals.search import at_line, changed, minor, says
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import REMOVED
from gembawalk.domain.work.public_names import is_product_code, is_sample

_IS_STRAY = re.compile(
    r"(?:^|/)(?:node_modules|__pycache__|\.?venv|\.(?:pytest|mypy|ruff)_cache|playwright-report"
    r"|test-results|htmlcov|\.nyc_output)/"
    r"|(?:\.(?:orig|rej|bak|backup|sw[op]|pyc|pid|tsbuildinfo)|~)$"
    r"|(?:^|/)(?:\.DS_Store|Thumbs\.db|nohup\.out|coverage\.out|\.coverage|[\w-]*debug\.log)$"
)
_IS_TEST_DATA = r"(^|/)(testdata|test[-_]data|__fixtures__|__snapshots__)/"
_DOES_SOMETHING = r"(?!import |from |use |#|//|/?\*).*\w\("
_ONLY_LOGS = r"(?i)(print\w*|(\w+\.)?(log\w*|console)(\.\w+)?|fmt\.\w+)!?\("


@signal(
    63, "commits a backup, a cache or a tool's output", "Remove it, and ignore it.", reads_diff=True
)
def stray_files(case: Case) -> Finding | None:
    standing: dict[str, str] = {}
    for file in case.evidence.files:
        if file.deleted:
            standing.pop(file.path, None)
        elif file.created and (found := _IS_STRAY.search(file.path)):
            place = file.path[: found.end()]
            is_data = is_sample(place) or re.search(_IS_TEST_DATA, place)
            standing |= {} if is_data else {file.path: place}
    if not standing:
        return None
    places, first = list(dict.fromkeys(standing.values())), next(iter(standing))
    size = f" ({len(standing):,} files)" if len(standing) > len(places) else ""
    text = f"This commits {listing(places, 2)}{size}, which a tool or an editor left behind."
    return Finding(text, first, "diff", names=(first,))


@signal(57, "switches code off with comments", "Delete it, or bring it back.", reads_diff=True)
def commented_out_code(case: Case) -> Finding | None:
    """Only a call that the change removes, and writes again as a comment, counts."""
    if not (comments := changed(case.evidence, r"^\s*(?:#|//) *(\S.*?)\s*$", is_product_code)):
        return None
    removed = {(path, n.text.strip()) for path, n in case.evidence.net(REMOVED, is_product_code)}
    hits = [hit for hit in comments if (hit.path, hit.match[1]) in removed]
    calls = [
        hit
        for hit in hits
        if re.match(_DOES_SOMETHING, hit.match[1]) and not re.match(_ONLY_LOGS, hit.match[1])
    ]
    if not calls:
        return None
    path, line, _ = calls[0]
    lines = count(sum(hit.path == path for hit in hits), "line")
    found = at_line(f"This turns {lines} of code in {path} into comments.", path, line)
    return minor(found, says(case.item.title, r"disabl|comment|(turn|switch)\w* off"))
