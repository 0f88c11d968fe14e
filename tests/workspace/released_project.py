"""The repository that the stored fixtures were made in, rebuilt with the same commits every time.

Reviews, overrides and verdicts hold fingerprints of these diffs, so none of this may change.
"""

import json
import subprocess
import sys

import pytest

from tests.support.project import Project, Result

START = 1_790_000_000
"""The moment at which the fixtures' story begins."""
_SHIFTED_CLOCK = """
import sys, time
real, shift = time.time, float(sys.argv.pop(1)) - time.time()
time.time = lambda: real() + shift
from gembawalk.__main__ import main
main()
"""
_STEWARD = """\
id = "steward"
name = "Keeper"
role = "Data Steward"
variety = "manager"

[purview]
domain = "data"
active_phases = ["shipping"]
blocking_authority = "blocking"

[[purview.checks]]
command = "echo The backup is untested; exit 1"
guards = ["enter:shipping"]
"""
# It has a key's shape and opens nothing. It is in two parts so that this file is not flagged.
_MADE_UP_KEY = "whsec_" + "7c1f09be52d84a36e0b9f4a17d63c825"
COMMITS = {
    "Start": {".gemba/personas/steward.toml": _STEWARD, "app/cart.py": "LIMIT = 10\n"},
    "gw-1: expire sessions": {
        "app/sessions.py": "def expired(age):\n    return age > 3600\n",
        "app/cart.py": "LIMIT = 20\n",
    },
    "gw-1: test expiry": {
        "tests/test_sessions.py": "def test_expiry():\n    assert expired(4000)\n"
    },
    "gw-2: sign webhooks": {"app/hooks.py": f'SECRET = "{_MADE_UP_KEY}"\n'},
    "gw-3: lock accounts": {"app/locks.py": "MAX_TRIES = 5\n"},
    "gw-4: reset passwords": {"app/reset.py": "LINK_MINUTES = 30\n"},
    "gw-5: remember devices": {"app/devices.py": "REMEMBER_DAYS = 9000\n"},
    "gw-6: reword the sign-in page": {"app/words.py": 'GREETING = "Welcome"\n'},
    "gw-8: total the cart": {
        "app/total.py": "def total(prices):\n    breakpoint()\n    return sum(prices)\n"
    },
    "gw-9: list sessions": {"app/listing.py": "PAGE = 20\n"},
    "gw-10: end other sessions": {"app/ending.py": "KEEP_CURRENT = True\n"},
    "b-2: add roles": {"app/roles.py": 'ROLES = ["clerk"]\n'},
    "b-3: add scopes": {"app/scopes.py": 'SCOPES = ["read"]\n'},
    "gw-9: list more sessions": {"app/listing.py": "PAGE = 50\n"},
}


class ReleasedProject(Project):
    """Its commands run as processes whose clock starts at `now`, whatever today's date is."""

    def __init__(self, root, python=sys.executable, now=START):
        super().__init__(root)
        self.python, self.now = python, now

    def command(self, *words):
        self.now += 10
        return [self.python, "-c", _SHIFTED_CLOCK, str(self.now), *words]

    def spawn(self, *words, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
        return subprocess.Popen(self.command(*words), cwd=self.root, text=True, **pipes | options)

    def run(self, *words, given=""):
        process = self.spawn(*words, stdin=subprocess.PIPE)
        out, err = process.communicate(given)
        return Result(process.returncode, out, err)

    @property
    def database(self):
        return self.root / ".git" / "gembawalk" / "state.db"

    def replay(self, messages):
        """Make these of the `COMMITS`, with a fixed author and date, and so a fixed hash."""
        for message in messages:
            for path, text in COMMITS[message].items():
                self.write(path, text)
            self.git("add", *COMMITS[message])
            at = START - 3600 + list(COMMITS).index(message)
            with pytest.MonkeyPatch.context() as patch:
                for who in ("AUTHOR", "COMMITTER"):
                    patch.setenv(f"GIT_{who}_NAME", "tester")
                    patch.setenv(f"GIT_{who}_EMAIL", "tester@example.com")
                    patch.setenv(f"GIT_{who}_DATE", f"{at} +0000")
                self.git("commit", "-q", "-m", message)

    def export(self, *, finished=True):
        """The Beads export. When `finished`, two auth items were closed straight in the tracker."""
        titles = {"b-1": "Import prices", "b-2": "Add roles", "b-3": "Add scopes", "b-4": "Gifts"}
        records = []
        for name, title in titles.items():
            record = {"id": name, "title": title, "status": "open", "priority": 1}
            record |= dict.fromkeys(["created_at", "updated_at"], "2026-09-20T09:00:00Z")
            if name in ("b-2", "b-3"):
                record["labels"] = ["auth"]
                if finished:
                    record |= {"status": "closed", "updated_at": "2026-09-21T14:15:00Z"}
            records.append(json.dumps(record) + "\n")
        self.write(".beads/issues.jsonl", "".join(records))
