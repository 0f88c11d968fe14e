"""`.gemba/record.toml`: what gates remember, in a form that can be committed."""

from collections.abc import Container
from hashlib import file_digest

import msgspec
from msgspec import Struct

from gembawalk.config.files import read_toml, replace_file
from gembawalk.config.workspace import Workspace
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.secrets import redact_all
from gembawalk.domain.gates.rule import Objection, Override
from gembawalk.domain.work.case import Review
from gembawalk.domain.work.evidence import KeptLink
from gembawalk.domain.work.items import Item
from gembawalk.domain.work.paths import RECORD_FILE
from gembawalk.domain.work.phases import Phase
from gembawalk.domain.work.secrets import SecretRuling

FORMAT = 2
"""Version 0.1 refuses this. It would pass over `trackers`, `secrets` and `links`, and clear a gate."""
_MAX_BYTES = 64 << 20
_HEADER = "# Written by `gembawalk share`, and read by `gembawalk gate check` in a fresh clone.\n"


class Record(Struct, frozen=True):
    phase: Phase
    format: int = FORMAT
    trackers: list[str] = []
    """The trackers in use. A gate holds wherever one of them cannot be read."""
    auth_work: list[str] = []
    not_auth: dict[str, str] = {}
    reviews: list[Review] = []
    overrides: list[Override] = []
    secrets: list[SecretRuling] = []
    verdicts: dict[str, Objection] = {}
    links: list[KeptLink] = []
    items: list[Item] = []
    """The built-in tracker's items, which a clone has no other way to know."""


def stamp(workspace: Workspace) -> str:
    """The stamp changes with the file's content, and is empty when there is no file."""
    path = workspace.team_dir / "record.toml"
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def read(workspace: Workspace) -> Record:
    try:
        table = read_toml(workspace.team_dir / "record.toml", _MAX_BYTES)
        if table.get("format", 1) not in (1, FORMAT):
            raise GembaError("was written by a newer gembawalk; upgrade this one")
        return msgspec.convert(table, Record)
    except GembaError as error:
        raise GembaError(f"{RECORD_FILE} {error}") from None
    except msgspec.ValidationError as error:
        raise GembaError(f"{RECORD_FILE}: {error}") from None


def write(workspace: Workspace, record: Record, keep: Container[str]) -> None:
    """`keep` holds the commit hashes and ids that redaction leaves alone."""
    import tomli_w

    if not workspace.holds(workspace.team_dir):
        raise GembaError(".gemba leads outside the workspace, so the record was not written")
    table = redact_all(msgspec.to_builtins(record), keep)
    for verdict in table["verdicts"].values():
        if verdict["item"] is None:  # TOML has no null
            del verdict["item"]
    replace_file(workspace.team_dir / "record.toml", (_HEADER + tomli_w.dumps(table)).encode())
