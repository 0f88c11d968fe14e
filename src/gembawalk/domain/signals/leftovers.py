"""The signal for a machine's own files that were committed by mistake."""

import re

from gembawalk.domain.base.text import listing
from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.public_names import is_sample

_IS_STRAY = re.compile(
    r"(?:^|/)(?:node_modules|__pycache__|\.?venv|\.(?:pytest|mypy|ruff)_cache|playwright-report"
    r"|test-results|htmlcov|\.nyc_output)/"
    r"|(?:\.(?:orig|rej|bak|backup|sw[op]|pyc|pid|tsbuildinfo)|~)$"
    r"|(?:^|/)(?:\.DS_Store|Thumbs\.db|nohup\.out|coverage\.out|\.coverage|[\w-]*debug\.log)$"
)
_IS_TEST_DATA = r"(^|/)(testdata|test[-_]data|__fixtures__|__snapshots__)/"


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
