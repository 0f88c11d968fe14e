"""The commands of `bd` and `gh` that start or close an item."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from gembawalk.domain.hook import arguments
from gembawalk.domain.hook.shell import UNKNOWN, Call

CLOSED, STARTED = "closed", "in_progress"

_BD_OPTIONS = """
    -C --directory --actor --db --dolt-auto-commit -r --reason --reason-file -m --message --comment
    --resolution --session --of --with --to --response --acceptance --add-label --append-notes
    -a --assignee --await-id --body-file --defer -d --description --design --design-file --due
    -e --estimate --external-ref --metadata --notes --parent -p --priority --remove-label
    --set-labels --set-metadata --spec-id -s --status --title -t --type --unset-metadata
"""
BD_OPTIONS = frozenset(_BD_OPTIONS.split())
"""The options that take a value, of the commands that can start or close an item."""
GH_OPTIONS = frozenset(("-c", "--comment", "--duplicate-of", "-r", "--reason", "-R", "--repo"))


class Move(NamedTuple):
    """A change of status that a command asks for."""

    program: Literal["bd", "gh", "gembawalk"]
    item: str
    """The id as it was typed. It holds UNKNOWN where the command does not say which item."""
    status: str
    folders: tuple[str, ...] = ()
    repository: str = ""
    """The repository that `gh` was told to use, if any."""

    @property
    def may_close(self) -> bool:
        """A team's own status may be one that counts as done."""
        return self.status not in (STARTED, "hooked")


def of_bd(call: Call) -> Iterator[Move]:
    given = arguments.split(call.words[1:], BD_OPTIONS)
    if given.has("-h", "--help"):
        return
    folders = (*call.folders, *filter(None, [given.value("-C", "--directory")]))
    items: list[str] = []
    status = CLOSED
    match given.plain:
        case ["close" | "done", *ids] | ["todo", "done", *ids]:
            items = ids or [UNKNOWN]  # with no id, it takes the item that was last touched
        case ["duplicate" | "supersede", item, *_] | ["human", "respond" | "dismiss", item, *_]:
            items = [item]
        case ["move" | "refile", item, *_] if not given.has("--keep-open"):
            items = [item]
        case ["update", *ids]:
            status = given.value("-s", "--status").lower() or STARTED * given.has("--claim")
            waits = status in ("", "open", "blocked", "deferred", "pinned")
            items = [] if waits else ids or [UNKNOWN]
        case ["epic", "close-eligible"] | ["batch", *_] if not given.has("--dry-run"):
            items = [UNKNOWN]
        case ["orphans"] if given.has("-f", "--fix"):
            items = [UNKNOWN]
        case ["duplicates"] if given.has("--auto-merge") and not given.has("--dry-run"):
            items = [UNKNOWN]
        case ["ready", *_] if given.has("--claim"):
            items, status = [UNKNOWN], STARTED
        case [verb, *_] if UNKNOWN in verb:
            items = [UNKNOWN]
    yield from (Move("bd", item, status, folders) for item in items)
    if given.has("--claim-next") or (given.has("--continue") and not given.has("--no-auto")):
        yield Move("bd", UNKNOWN, STARTED, folders)


def of_gh(call: Call) -> Iterator[Move]:
    given = arguments.split(call.words[1:], GH_OPTIONS)
    if given.plain[:1] != ["issue"] or len(given.plain) < 2 or given.has("--help"):
        return
    _, verb, *issues = given.plain
    if verb == "close" or UNKNOWN in verb:
        for issue in issues:
            address, _, number = issue.rpartition("/issues/")
            number = number.removeprefix("#").partition("#")[0].partition("?")[0].strip("/")
            item = f"gh-{number.lstrip('0')}" if verb == "close" else UNKNOWN
            yield Move("gh", item, CLOSED, call.folders, address or given.value("-R", "--repo"))
