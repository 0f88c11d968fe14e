"""The `bd` program: running it, and the arguments for each action."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any, assert_never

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
        case Kind.FOLLOW_UP | Kind.PHASE | Kind.ANSWER:
            raise GembaError(f"Beads cannot take the action {action.kind}")
        case _:
            assert_never(action.kind)


def creation(draft: Item) -> list[str]:
    """Return the arguments that file `draft`. Its description goes on standard input."""
    labels = io.StringIO()
    csv.writer(labels, lineterminator="").writerow(draft.labels)  # bd reads this flag as CSV
    words = ["create", f"--title={draft.title}", f"--type={draft.type}"]
    words += [f"--priority={draft.priority}"]
    words += ["--description=-"] if draft.description else []
    words += [f"--labels={labels.getvalue()}"] if draft.labels else []
    return words + [f"--parent={parent}" for parent in draft.parents[:1]]


def _json(output: bytes) -> Any:
    try:
        value = msgspec.json.decode(output)
    except (msgspec.MsgspecError, UnicodeDecodeError):
        return None
    wrapped = isinstance(value, dict) and {"schema_version", "data"} <= value.keys()
    return value["data"] if wrapped else value


def _failure(verb: str, result: programs.Result) -> GembaError:
    """Errors come as JSON or as text, on either stream."""
    printed = (_json(result.out), _json(result.err))
    said = (each.get("error") for each in printed if isinstance(each, dict))
    first_line = result.err.decode(errors="replace").strip().partition("\n")[0]
    cause = next(filter(None, said), None) or first_line.removeprefix("Error: ") or result.complaint
    return GembaError(f"bd {verb} failed: {shorten(str(cause), 300)}")


async def export(root: Path) -> bytes:
    result = await programs.run(["bd", "export", "--all"], root, seconds=SECONDS)
    if result.code:
        raise _failure("export", result)
    return result.out


async def call(root: Path, words: Sequence[str], stdin: str = "") -> list[dict[str, Any]]:
    """Return the records that bd prints. Some failures exit 0, so no record is a failure too."""
    command = ["bd", "--json", *words]
    result = await programs.run(command, root, stdin=stdin.encode(), seconds=SECONDS)
    value = _json(result.out)
    printed = value if isinstance(value, list) else [value]
    records = [each for each in printed if isinstance(each, dict)]
    if result.code or not records or "error" in records[0]:
        raise _failure(words[0], result)
    return records
