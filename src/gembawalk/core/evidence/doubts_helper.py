"""The helper process that parses a change. The parser holds the interpreter lock, so keys would lag."""

import gc
import os
import sys

import msgspec

from gembawalk.domain.done.doubts import answer
from gembawalk.domain.done.facts import Question

if __name__ == "__main__":
    gc.disable()  # it makes many objects, and soon ends
    question = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Question)
    if not question.only_facts:  # a sort's helpers keep the priority of the sort
        os.nice(5)
    sys.stdout.buffer.write(msgspec.msgpack.encode(answer(question)))
