"""Which GitHub repository a clone belongs to."""

import os
import re
from pathlib import Path

from msgspec import Struct

from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.programs import ProgramError

_PUBLIC = "github.com"
_ALIASES = {"www.github.com": _PUBLIC, "ssh.github.com": _PUBLIC}
_URL = re.compile(
    r"(?:(?P<web>https?)|ssh|git|git\+ssh)://(?:[^/]*@)?(?P<host>[\w.-]+)(?P<port>:\d+)?/(?P<path>.+)"
)
_SCP = re.compile(r"(?:[^/:]*@)?(?P<host>[\w.-]+):/?(?P<path>.+)")
_PATH = re.compile(r"(\w[\w-]*)/(?!\.{1,2}(?:\.git)?/?$)([\w.-]+?)(?:\.git)?/?", re.ASCII)


class Repo(Struct, frozen=True):
    host: str
    owner: str
    name: str

    def __str__(self) -> str:
        return f"{self.owner}/{self.name}"


async def find(root: Path) -> Repo | None:
    """The one chosen with `gh repo set-default`, else `origin`, else any remote on GitHub."""
    git, hosts = Git(root), _own_hosts()
    try:
        urls = re.findall(r"(?m)^(\S+)\t(\S+) \(fetch\)", await git.maybe("remote", "-v"))
        repos = {remote: repo for remote, url in urls if (repo := _parse(url, hosts))}
        if not repos:
            return None
        chosen = await git.maybe("config", "--get-regexp", r"^remote\..*\.gh-resolved$")
    except ProgramError:
        return None
    for remote, value in re.findall(r"(?m)^remote\.(\S+)\.gh-resolved (\S+)$", chosen):
        if repo := repos.get(remote):
            # `base` means the remote itself. Anything else names a repository on the remote's host.
            named = _PATH.fullmatch("/".join(value.split("/")[-2:]))
            return Repo(repo.host, named[1], named[2]) if named else repo
    return repos.get("origin") or next(iter(repos.values()))


def _own_hosts() -> set[str]:
    """gh sends a token to whatever host it is given, so only the user can add to these."""
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "gh"
    try:
        listed = Path(os.environ.get("GH_CONFIG_DIR") or config, "hosts.yml").read_text()
    except (OSError, UnicodeDecodeError):
        listed = ""
    logged_in = re.findall(r"""(?m)^["']?([\w.-]+(?::\d+)?)["']?:(?:\s|$)""", listed)
    return {host.lower() for host in (_PUBLIC, os.environ.get("GH_HOST", ""), *logged_in) if host}


def _parse(url: str, hosts: set[str]) -> Repo | None:
    found = _URL.fullmatch(url) or _SCP.fullmatch(url)
    if not found or not (path := _PATH.fullmatch(found["path"])):
        return None
    name, parts = found["host"].lower(), found.groupdict()
    name = _ALIASES.get(name, name)
    # The port of an ssh URL says nothing about where the API is.
    candidates = (name + (parts["port"] or ""), name) if parts.get("web") else (name,)
    return next((Repo(host, path[1], path[2]) for host in candidates if host in hosts), None)
