"""The helper process that parses a change. The parser holds the interpreter lock, so keys would lag."""

import os
import sys

import msgspec

from gembawalk.domain.done.doubts import answer
from gembawalk.domain.done.facts import Question

if __name__ == "__main__":
    os.nice(5)
    found = answer(msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Question))
    sys.stdout.buffer.write(msgspec.msgpack.encode(found))
