"""The gembawalk commands that an agent may run. Any other is the operator's, a new one included."""

from collections.abc import Iterator

from gembawalk.domain.hook import arguments
from gembawalk.domain.hook.moves import CLOSED, STARTED, Move
from gembawalk.domain.hook.shell import UNKNOWN, Call

_CONFIRMING = ("--confirm", "--approve", "--override", "--consensus")
ALLOWED: dict[str, tuple[str, ...]] = {
    "agenda": (),
    "briefing": (),
    "doctor": ("--live",),
    "escalate": (),
    "escalations": (),
    "finished": (),
    "gate check": ("--trust",),
    "item add": (),
    "item close": _CONFIRMING,
    "item show": (),
    "item start": _CONFIRMING,
    "items": (),
    "log": (),
    "persona auto": (),
    "persona check": (),
    "persona corrections": ("--forget",),
    "persona detect": (),
    "persona list": (),
    "persona prompt": (),
    "persona report": (),
    "persona show": (),
    "persona signals": (),
    "persona status": (),
    "persona switch": (),
    "perspectives": (),
    "purviews": (),
    "rule try": (),
    "walk list": (),
    "walk show": (),
}
"""Each command, with those of its options that are still the operator's."""
ALLOWED_BARE = ("", "actions", "mode", "models", "phase", "secrets")
"""These only show something, as long as no subcommand follows."""
_WITH_VALUES = ("-C", "--item", "--reason", "--to", "--phase", "--from")
_STATUSES = {"item close": CLOSED, "item start": STARTED}


def operators_part(call: Call) -> str:
    """Name what makes the command the operator's, or return nothing if an agent may run it."""
    given = arguments.split(call.words[1:], _WITH_VALUES)
    # After another option, `--help` could be that option's value.
    only_help = call.words[1:] in ((*given.plain, "--help"), (*given.plain, "-h"))
    if (only_help and UNKNOWN not in "".join(given.plain)) or " ".join(given.plain) in ALLOWED_BARE:
        return ""
    names = (" ".join(given.plain[:length]) for length in (1, 2))
    if (name := next((name for name in names if name in ALLOWED), None)) is None:
        return " ".join(given.plain[:2]).replace(UNKNOWN, "…")
    if ALLOWED[name] and any(word.startswith(UNKNOWN) for word in given.plain):
        return f"{name} with an argument that is not written out"
    reserved = (
        option for option, _ in given.options if option in ALLOWED[name] or UNKNOWN in option
    )
    return next((f"{name} {option}".replace(UNKNOWN, "…") for option in reserved), "")


def moves(call: Call) -> Iterator[Move]:
    """These meet the gate in any case, but only here with the uncommitted changes."""
    given = arguments.split(call.words[1:], _WITH_VALUES)
    status = _STATUSES.get(" ".join(given.plain[:2]))
    if status and not given.has("-h", "--help"):
        folders = (*call.folders, *filter(None, [given.value("-C")]))
        yield from (Move("gembawalk", item, status, folders) for item in given.plain[2:3])
