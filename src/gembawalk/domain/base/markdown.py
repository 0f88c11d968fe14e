"""Put other people's text in Markdown, where it stays text."""

import re

from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import one_line


def plain(text: object) -> str:
    """Redact and escape someone's text, as one line that Markdown shows as typed."""
    line = one_line(redact(str(text)))
    return re.sub(r"[\\`*\[\]<>|~&$]|(?<!\w)_|_(?!\w)|^[#+=-]", r"\\\g<0>", line)
