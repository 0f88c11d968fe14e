"""A real workspace on disk, and the command line run against it."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest

from gembawalk.cli.app import run
from gembawalk.core.session import Caller
from gembawalk.core.startup import open_session
from gembawalk.domain.base.dates import DAY, iso

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
COMMAND = str(Path(sys.executable).with_name("gembawalk"))


def needs(program):
    """The program's path. Without it the test is skipped, except in CI, which installs them all."""
    if found := shutil.which(program):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def days_ago(days):
    return iso(time.time() - days * DAY)


def bead(id, title=None, *, age=30, parent=None, blocked_by=(), **fields):
    """One record of a Beads export, last touched `age` days ago."""
    links = [(parent, "parent-child")] if parent else []
    links += [(blocker, "blocks") for blocker in blocked_by]
    return {
        "id": id,
        "title": title or f"Item {id}",
        "status": "open",
        "priority": 2,
        "issue_type": "task",
        "created_at": days_ago(age),
        "updated_at": days_ago(age),
        "dependencies": [{"issue_id": id, "depends_on_id": to, "type": how} for to, how in links],
        **fields,
    }


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Project:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def init(self):
        needs("git")
        self.git("init", "-q", "-b", "main")
        return self

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, path, text):
        (file := self.root / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    def commit(self, message, files=None, *, age=None):
        """Commit everything, with `files` written first."""
        for path, text in (files or {}).items():
            self.write(path, text)
        self.git("add", "-A")
        with pytest.MonkeyPatch.context() as patch:
            if age is not None:
                patch.setenv("GIT_COMMITTER_DATE", days_ago(age))
            self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def clone(self, root, *options):
        self.git("clone", "-q", *options, f"file://{self.root}", str(root))
        return Project(root)

    def beads(self, *records):
        self.write(".beads/issues.jsonl", "".join(json.dumps(record) + "\n" for record in records))

    def persona(self, name, text):
        return self.write(f".gemba/personas/{name}.toml", text)

    def settings(self, text):
        return self.write(".gemba/gembawalk.toml", text)

    def session(self, now=time.time, **caller):
        return open_session(self.root, Caller(**caller), now)

    def run(self, *words):
        """The command line, in this process. Its own thread lets an async test call it too."""
        out, err = io.StringIO(), io.StringIO()

        def main():
            with pytest.raises(SystemExit) as exit:
                run(["-C", str(self.root), *words])
            return exit.value.code

        with (
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
            ThreadPoolExecutor(1) as pool,
        ):
            code = pool.submit(main).result()
        return Result(code, out.getvalue(), err.getvalue())

    def spawn(self, *words, **options):
        """The installed command, as a process of its own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
        return subprocess.Popen([COMMAND, *words], cwd=self.root, text=True, **pipes | options)

    def json(self, *words, code=0):
        result = self.run(*words, "--json")
        assert result.code == code, result
        return result.json

    def confirmed(self, *words, override=None):
        """Run a change, and give it whatever approvals and confirmation it asks for."""
        first = self.run(*words, "--json")
        assert first.code in (0, 4, *([3] if override else [])), first
        if first.code == 0:
            return first.json
        flags = [word for name in first.json["approvals"] for word in ("--approve", name)]
        flags += ["--override", override] if override else []
        return self.json(*words, "--confirm", first.json["nonce"], *flags)

    def add(self, title, *flags):
        return self.json("item", "add", title, *flags)["id"]

    def ids(self, *words):
        return [each["id"] for each in self.json(*words)]

    def events(self, kind=""):
        return self.json("log", "--type", kind)

    def item(self, id):
        return self.json("item", "show", id)
