"""Decide what a shell command means for the gates, without opening the workspace."""

import re
from typing import NamedTuple

from gembawalk.domain.hook import moves, rights, shell
from gembawalk.domain.hook.moves import Move
from gembawalk.domain.hook.shell import UNKNOWN, Call

HOW_TO_ASK = (
    "To ask the operator, use gembawalk's MCP tool `escalate` or `propose`, or run: "
    'gembawalk escalate "YOUR QUESTION" --item ID'
)
_TRACKERS = {"bd": moves.of_bd, "beads": moves.of_bd, "gh": moves.of_gh}
_PROGRAMS = (*_TRACKERS, "gembawalk")
_TAKE_TEXT = ("echo", "printf", "grep", "rg", "git", "man", "which", "type", *_PROGRAMS)
"""These never run their arguments. Any other program may, as `find -exec` does."""
_WRITE_OUT = "Run that command on its own, with each id and status written out in full."


class Ruling(NamedTuple):
    refusal: str = ""
    """Why the command is denied, if it is."""
    remark: str = ""
    """What the agent is told in any case."""

    def joined(self, other: "Ruling") -> "Ruling":
        return Ruling(*("\n\n".join(filter(None, pair)) for pair in zip(self, other, strict=True)))


def _unquoted(command: str) -> str:
    return re.sub(r"""\\\n|["'\\]""", "", command)


def may_be_guarded(command: str) -> bool:
    """Say from its words alone whether a command that cannot be parsed might need stopping."""
    text = _unquoted(command)
    closing = r"\b(closed?|supersede|duplicates?|refile|batch|orphans)\b"
    in_place = r"\b(bd|beads)\s[^;&|\n]*\b(done|move|respond|dismiss|status|s)\b"
    by_tracker = re.search(r"(?<![\w.])(bd|beads|gh)(?![\w/-])", text) and (
        re.search(closing, text) or re.search(in_place, text[:10_000])
    )
    return bool(by_tracker or re.search(r"\bgembawalk(;|[ \t]+[a-z$-])", text))


def _innermost(call: Call) -> Call:
    if call.program not in _TAKE_TEXT:
        for at, word in enumerate(call.words):
            if shell.program_name(word) in _TRACKERS:
                return call._replace(words=call.words[at:])
    return call


def read(command: str) -> tuple[tuple[Move, ...], Ruling]:
    """Return the moves that have to be put to the gate, and what can be said without it."""
    text = _unquoted(command)
    if not any(name in text for name in _PROGRAMS):
        return (), Ruling()
    found: list[Move] = []
    for call in map(_innermost, shell.calls(command, _PROGRAMS)):
        if call.program in _TRACKERS:
            found += _TRACKERS[call.program](call)
        elif call.program == "gembawalk":
            if part := rights.operators_part(call):
                refusal = f"Only the operator may run `gembawalk {part}`, so nothing was run."
                return (), Ruling(refusal=f"{refusal} {HOW_TO_ASK}")
            found += rights.moves(call)
        elif UNKNOWN in call.program and may_be_guarded(command):
            return (), Ruling(
                refusal="gembawalk cannot tell all that this command would run, and it may close an "
                f"item or make one of the operator's moves, so nothing was run. {_WRITE_OUT}"
            )
    unnamed = [move for move in found if UNKNOWN in move.item + move.status + move.repository]
    if any(move.may_close for move in unnamed):
        return (), Ruling(
            refusal="This command may close an item that it does not name, so gembawalk cannot "
            f"check the gate, and nothing was run. {_WRITE_OUT}"
        )
    remark = "gembawalk did not check the gate for starting an item that the command does not name."
    named = tuple(dict.fromkeys(move for move in found if move not in unnamed))
    return named, Ruling(remark=remark if unnamed else "")
