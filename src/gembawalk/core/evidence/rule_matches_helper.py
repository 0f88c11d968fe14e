"""The helper process that searches files with ast-grep patterns."""

import os
import sys

import msgspec

from gembawalk.domain.base.syntax_patterns import Search

if __name__ == "__main__":
    os.nice(5)
    asked = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=dict[str, tuple[Search, str]])
    try:
        found = {key: search.lines(text) for key, (search, text) in asked.items()}
    except ValueError as error:
        sys.exit(str(error))
    sys.stdout.buffer.write(msgspec.msgpack.encode(found))
