"""The real `bd`, on MariaDB in place of Dolt. History and sync are therefore not covered."""

import asyncio
import contextlib
import getpass
import itertools
import json
import os
import re
import socket
import subprocess
import threading
import time
from pathlib import Path

from tests.support.project import needs

# bd needs Dolt itself only for these two procedures. The relay turns each into a no-op of the
# same length, so that the packet's header stays true.
_DOLT_CALL = re.compile(rb"^([\x03\x16])CALL DOLT_(ADD|COMMIT)\(")
_DOLT_TABLES = """
CREATE DATABASE {name} CHARACTER SET utf8mb4 COLLATE utf8mb4_bin; USE {name};
CREATE TABLE dolt_ignore (pattern VARCHAR(255) PRIMARY KEY, ignored BOOL);
CREATE TABLE dolt_status (table_name VARCHAR(255), staged BOOL, status VARCHAR(32));
CREATE TABLE dolt_remotes (name VARCHAR(255), url TEXT);
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for_port(port, seconds=60):
    deadline = time.monotonic() + seconds
    while True:
        try:
            return socket.create_connection(("127.0.0.1", port)).close()
        except OSError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


async def _pump(reader, writer):
    with contextlib.suppress(asyncio.IncompleteReadError, OSError):
        while True:
            header = await reader.readexactly(4)
            body = await reader.readexactly(int.from_bytes(header[:3], "little"))
            writer.write(
                header + _DOLT_CALL.sub(lambda m: (m[1] + b"DO CONCAT(").ljust(len(m[0])), body)
            )
    writer.close()


class BeadsServer:
    def __init__(self, folder):
        self._numbers, self._db_port, self.port = itertools.count(), free_port(), free_port()
        needs("bd")
        options = ["--no-defaults", f"--datadir={folder}/db", f"--user={getpass.getuser()}"]
        options += ["--skip-name-resolve", "--innodb-flush-log-at-trx-commit=0"]
        install = [
            needs("mariadb-install-db"),
            *options,
            "--auth-root-authentication-method=normal",
        ]
        subprocess.run(install, check=True, capture_output=True)
        listen = [
            f"--socket={folder}/socket",
            "--bind-address=127.0.0.1",
            f"--port={self._db_port}",
        ]
        self._process = subprocess.Popen(
            [needs("mariadbd"), *options, *listen], stderr=subprocess.DEVNULL
        )
        threading.Thread(target=lambda: asyncio.run(self._relay()), daemon=True).start()
        for port in (self._db_port, self.port):
            wait_for_port(port)

    async def _relay(self):
        async def serve(reader, writer):
            from_db, to_db = await asyncio.open_connection("127.0.0.1", self._db_port)
            await asyncio.gather(_pump(reader, to_db), _pump(from_db, writer))

        await (await asyncio.start_server(serve, "127.0.0.1", self.port)).serve_forever()

    def track(self, project, monkeypatch):
        """Run `bd init` in `project`, with a database of its own. Returns a way to run bd there."""
        name = f"tracker{next(self._numbers)}"
        client = ["mariadb", "--no-defaults", "-h127.0.0.1", f"-P{self._db_port}", "-uroot"]
        subprocess.run([*client, "-e", _DOLT_TABLES.format(name=name)], check=True)
        for key, value in (
            ("DOLT_AUTO_START", 0),
            ("DOLT_SERVER_PORT", self.port),
            ("ACTOR", "tester"),
        ):
            monkeypatch.setenv(f"BEADS_{key}", str(value))
        program = needs("bd")

        def bd(*words):
            done = subprocess.run(
                [program, *words],
                cwd=project.root,
                capture_output=True,
                text=True,
                stdin=subprocess.DEVNULL,
            )
            assert done.returncode == 0, done.stderr
            return done.stdout.strip()

        bd(
            "init",
            "-q",
            "-p",
            "t",
            "--database",
            name,
            "--server-port",
            str(self.port),
            "--skip-hooks",
            "--skip-agents",
        )
        return bd

    def close(self):
        self._process.kill()
        self._process.wait()


def in_front(monkeypatch, folder, name, script):
    """Put a shell script on the PATH under a program's name. `$REAL` is the program itself."""
    real = needs(name)
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\nREAL='{real}'\n{script}\n")
    (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return folder / name


class NewerBd:
    """bd 1.x on the PATH, for a project that the real bd tracks.

    `mode` is `embedded`, `server`, or `remote` for a server whose files are on another machine.
    """

    def __init__(self, project, monkeypatch, folder, mode="embedded"):
        self._project, self.folder = project, folder
        script = Path(__file__).with_name("bd_1x.sh").read_text()
        self._program = in_front(monkeypatch, folder, "bd", script)
        (folder / "calls").touch()
        path = project.root / ".beads/metadata.json"
        metadata = json.loads(path.read_text())
        if mode == "embedded":
            path.write_text(json.dumps(metadata | {"dolt_mode": mode}))
        if data := {"embedded": "embeddeddolt", "server": "dolt"}.get(mode):
            project.write(f".beads/{data}/{metadata['dolt_database']}/.dolt/noms/manifest", "5")

    def __call__(self, *words):
        """Run it as an agent does."""
        done = subprocess.run(
            [self._program, *words], cwd=self._project.root, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def calls(self):
        """Return the verbs that have been run since this was last asked."""
        made = (self.folder / "calls").read_text().splitlines()
        (self.folder / "calls").write_text("")
        return made
