"""A real sshd on loopback, with throw-away keys."""

import os
import shlex
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.beads import free_port, wait_for_port
from tests.support.project import needs

_PASSED_ON = ("PATH", "HOME", "XDG_", "GEMBAWALK_", "ANTHROPIC_", "POSTING_", "COLORTERM")


@contextmanager
def sshd(folder):
    """Gives a function that turns a command and a folder into the `ssh` command that runs it there."""
    server, port = needs("sshd"), free_port()
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # its privilege-separation folder
    for name in ("host", "user"):
        subprocess.run(
            [needs("ssh-keygen"), "-q", "-N", "", "-t", "ed25519", "-f", folder / name], check=True
        )
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\n"
        "StrictModes no\nUsePAM no\nPidFile none\nPasswordAuthentication no\n"
    )
    options = [
        "StrictHostKeyChecking=no",
        "UserKnownHostsFile=/dev/null",
        "LogLevel=ERROR",
        "IdentitiesOnly=yes",
    ]
    client = ["ssh", "-tt", "-F", "/dev/null", "-p", str(port), "-i", str(folder / "user")]
    client += [word for option in options for word in ("-o", option)]

    def over_ssh(command, cwd, before=":"):
        env = [
            f"{name}={value}" for name, value in os.environ.items() if name.startswith(_PASSED_ON)
        ]
        remote = shlex.join(["env", "LANG=C.UTF-8", *env, *map(str, command)])
        return [*client, "127.0.0.1", f"{before}; cd {shlex.quote(str(cwd))} && exec {remote}"]

    with subprocess.Popen(
        [server, "-D", "-e", "-f", folder / "sshd_config"], stderr=subprocess.DEVNULL
    ) as process:
        try:
            wait_for_port(port, 10)
            yield over_ssh
        finally:
            process.kill()
