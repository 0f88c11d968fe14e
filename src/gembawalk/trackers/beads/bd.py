"""The `bd` program: running it, and the arguments for each action."""

import asyncio
import csv
import io
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, assert_never

import msgspec

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import shorten
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.items import Comment, Item, Stage
from gembawalk.trackers import programs
from gembawalk.trackers.beads import jsonl

T = TypeVar("T")
SECONDS = 60
_LOCK_PAUSES = (0.1, 0.3, 0.6, 1, 2, 3, 0)
_ASIDE = re.compile(r"\s|\W*(warning|note|notice|hint|tip|info)\b", re.IGNORECASE)
_NO_TELEMETRY = {"BD_DISABLE_METRICS": "1"}
# After any command, bd 1.x may rewrite and stage the export file, make a backup, or push.
_READING = _NO_TELEMETRY | dict.fromkeys(
    ("BD_EXPORT_AUTO", "BD_EXPORT_GIT_ADD", "BD_BACKUP_ENABLED", "BD_DOLT_AUTO_PUSH"), "false"
)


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
        case Kind.CLOSE | Kind.DUPLICATE:
            return ["close", *([f"--reason={action.close_reason}"] if value else []), "--", item]
        case Kind.BLOCKED_BY | Kind.UNBLOCK:
            return ["dep", "add" if action.kind is Kind.BLOCKED_BY else "remove", "--", item, value]
        case Kind.PARENT:
            return ["update", f"--parent={value}", "--", item]
        case Kind.TITLE:
            return ["update", f"--title={value}", "--", item]
        case Kind.STATUS if action.stage is Stage.DONE and not action.category:
            # Beads has no status for cancelled work.
            return ["close", f"--reason={value.capitalize()}", "--", item]
        case Kind.STATUS | Kind.DEFER:
            return ["update", f"--status={value or 'open'}", "--defer=", "--", item]
        case Kind.FOLLOW_UP | Kind.PHASE | Kind.ANSWER | Kind.APPROVE | Kind.REQUEST_CHANGES:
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


def _cause(result: programs.Result) -> str:
    """Errors come as JSON or as text, on either stream, and often after warnings."""
    for stream in (result.out, result.err):
        start = re.search(rb"(?m)^\{", stream)
        said = _json(stream[start.start() :]) if start else None
        if isinstance(said, dict) and said.get("error"):
            return str(said["error"])
    text = result.err.decode(errors="replace").partition("\nUsage:")[0]
    lines = [line for line in text.splitlines() if line.strip() and not _ASIDE.match(line)]
    errors = [line for line in lines if line.lower().startswith(("error", "cannot", "fatal"))]
    if causes := errors or lines:
        return causes[0].removeprefix("Error: ")
    return result.text.strip() or text.strip() or f"exit status {result.code}"


def _failure(verb: str, result: programs.Result) -> GembaError:
    return GembaError(f"bd {verb} failed: {shorten(_cause(result), 500)}")


async def _run(
    root: Path, words: Sequence[str], env: Mapping[str, str], stdin: str = ""
) -> programs.Result:
    """bd 1.0.0 fails, before it has done anything, while an agent's bd holds the one lock."""
    for pause in _LOCK_PAUSES:
        result = await programs.run(
            ["bd", *words], root, stdin=stdin.encode(), env=env, seconds=SECONDS
        )
        if not result.code or "holds the exclusive lock" not in _cause(result):
            break
        await asyncio.sleep(pause)
    return result


async def export(root: Path) -> bytes:
    result = await _run(root, ["export", "--all"], _READING)
    if result.code:
        raise _failure("export", result)
    return result.out


async def _read(root: Path, words: Sequence[str], shape: type[T]) -> T:
    result = await _run(root, ["--json", *words], _READING)
    with suppress(msgspec.ValidationError):
        if not result.code:
            return msgspec.convert(_json(result.out), shape)
    raise _failure(words[0], result)


async def listed(root: Path, item: str) -> list[dict[str, Any]]:
    """`show` is never used, since it changes the item that an agent's bare `bd close` acts on."""
    return await _read(root, ["list", "--all", "--limit=0", f"--id={item}"], list[dict[str, Any]])


async def comments(root: Path, item: str) -> tuple[Comment, ...]:
    return jsonl.comments(await _read(root, ["comments", "--", item], list[jsonl.CommentRecord]))


class _Status(msgspec.Struct):
    name: str
    category: str = ""


class _Statuses(msgspec.Struct):
    custom_statuses: list[_Status] | None = None


async def categories(root: Path) -> dict[str, str]:
    """Return the category of each of the team's own statuses. Before 0.62 they had none."""
    try:
        statuses = await _read(root, ["statuses"], _Statuses)
    except GembaError as error:
        if "unknown command" in str(error):
            return {}
        raise
    return {status.name: status.category for status in statuses.custom_statuses or ()}


async def version(root: Path) -> tuple[int, ...]:
    result = await _run(root, ["version"], _READING)
    found = re.search(r"(\d+)\.(\d+)", result.text)
    return tuple(map(int, found.groups())) if found else ()


async def write(root: Path, words: Sequence[str], stdin: str = "") -> list[dict[str, Any]]:
    """Return the records that bd prints. Some failures exit 0, so no record is a failure too."""
    result = await _run(root, ["--json", *words], _NO_TELEMETRY, stdin)
    value = _json(result.out)
    printed = value if isinstance(value, list) else [value]
    records = [each for each in printed if isinstance(each, dict)]
    if result.code or not records or "error" in records[0]:
        raise _failure(words[0], result)
    return records
