"""The `bd` program: running it, and the arguments for each action."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import shorten
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.items import Item, Stage
from gembawalk.trackers import programs

SECONDS = 60


def arguments(action: Action) -> list[str]:
    """Values follow `=` or `--`, so that text which starts with a dash stays text."""
    item, value = action.item, action.value
    match action.kind:
        case Kind.PRIORITY:
            return ["update", f"--priority={value}", "--", item]
        case Kind.ASSIGN:
            return ["update", f"--assignee={value}", "--", item]
        case Kind.LABEL | Kind.UNLABEL:
            return ["label", "add" if action.kind is Kind.LABEL else "remove", "--", item, value]
        case Kind.COMMENT:
            return ["comments", "add", "--", item, value]
        case Kind.DEFER if value:
            return ["defer", f"--until={value}", "--", item]
        case Kind.CLOSE:
            return ["close", *([f"--reason={value}"] if value else []), "--", item]
        case Kind.STATUS if action.stage is Stage.DONE:  # Beads has no status for cancelled work
            return ["close", f"--reason={value.capitalize()}", "--", item]
        case Kind.STATUS | Kind.DEFER:
            return ["update", f"--status={value or 'open'}", "--defer=", "--", item]
    raise GembaError(f"Beads cannot take the action {action.kind}")


def creation(draft: Item) -> list[str]:
    """The description goes on standard input."""
    labels = io.StringIO()
    csv.writer(labels, lineterminator="").writerow(draft.labels)  # bd reads this flag as CSV
    return [
        *(
            "create",
            f"--title={draft.title}",
            f"--type={draft.type}",
            f"--priority={draft.priority}",
        ),
        *(["--description=-"] if draft.description else []),
        *([f"--labels={labels.getvalue()}"] if draft.labels else []),
        *(f"--parent={parent}" for parent in draft.parents[:1]),
    ]


def _json(output: bytes) -> Any:
    try:
        value = msgspec.json.decode(output)
    except (msgspec.MsgspecError, UnicodeDecodeError):
        return None
    return (
        value["data"]
        if isinstance(value, dict) and {"schema_version", "data"} <= value.keys()
        else value
    )


def _failure(verb: str, result: programs.Result) -> GembaError:
    """Errors come as JSON or as text, on either stream."""
    said = (
        each.get("error") for each in map(_json, (result.out, result.err)) if isinstance(each, dict)
    )
    first_line = result.err.decode(errors="replace").strip().partition("\n")[0]
    cause = next(filter(None, said), None) or first_line.removeprefix("Error: ") or result.complaint
    return GembaError(f"bd {verb} failed: {shorten(str(cause), 300)}")


async def export(root: Path) -> bytes:
    result = await programs.run(["bd", "export", "--all"], root, seconds=SECONDS)
    if result.code:
        raise _failure("export", result)
    return result.out


async def call(root: Path, words: Sequence[str], stdin: str = "") -> list[dict[str, Any]]:
    """The records that it prints. Some failures exit 0, so printing none is a failure too."""
    result = await programs.run(
        ["bd", "--json", *words], root, stdin=stdin.encode(), seconds=SECONDS
    )
    value = _json(result.out)
    records = [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)
    ]
    if result.code or not records or "error" in records[0]:
        raise _failure(words[0], result)
    return records
