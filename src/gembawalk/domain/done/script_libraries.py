"""Read the assertions of JavaScript's libraries other than `expect` and `assert`."""

import re
from collections.abc import Iterator

from gembawalk.domain.done.facts import Strength
from gembawalk.domain.done.strength import Claim, of_matcher, plain, split

_ON_THE_TEST = re.compile(
    r"(?i)is|not|pass|assert|(?:not|doesNot)?(?:(?:deep|strict|loose)*(?:equals?|same)|ok|true|false"
    r"|truthy|falsy|regex|match\w*|has\w*|like|type|snapshot|throws?(?:Async)?|rejects|resolves)"
)
"""AVA, tap and tape make these methods of `t`."""
_KEEPS_IT_GOING = re.compile(r"t\.(?:plan|error|ifErr(?:or)?)|(?:t\.)?assert\.ifError")
_EXPECTS = re.compile(r"expect\((.*)\)", re.DOTALL)


def claims_of(path: str, call: str, callee: str, values: list[str]) -> list[Claim]:
    """`call` is the text of the whole call, and `values` are its arguments."""
    owner, _, name = callee.rpartition(".")
    subject, is_should, chain = callee.rpartition(".should.")
    if _KEEPS_IT_GOING.fullmatch(callee):
        return [Claim(text := plain(call), text, Strength.IMPLIED)]
    if owner == "t" and _ON_THE_TEST.fullmatch(name):
        return [*of_matcher(path, *(("true", ["true"]) if name == "pass" else (name, values)))]
    if is_should and "(" not in chain:
        return [*of_matcher(path, name, [subject, *values], "not" not in chain.split("."))]
    if name == "expect" and owner.rstrip().endswith(")"):
        return [*_of_a_request(path, call)]
    return []


def _of_a_request(path: str, call: str) -> Iterator[Claim]:
    """Read Supertest's `request(app).get("/").expect("Vary", "Accept").expect(200, "Hi", done)`."""
    for link in filter(None, map(_EXPECTS.fullmatch, split(path, call, r"\.")[::2])):
        values = [each for each in split(path, link[1], ",")[::2] if each not in ("", "done", "cb")]
        if values[1:] and values[0][0] in "'\"":
            pairs = [(values[0].strip("'\""), values[1])]
        else:
            pairs = [("status" if value.isdigit() else "body", value) for value in values]
        for subject, value in pairs:
            yield from of_matcher(path, "match" if value[0] == "/" else "equal", [subject, value])
