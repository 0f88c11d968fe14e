"""Which GitHub repository a clone belongs to."""

import os
import re
from pathlib import Path

from msgspec import Struct

from gembawalk.config.workspace import Workspace
from gembawalk.domain.work.items import GITHUB
from gembawalk.store.database import Database
from gembawalk.store.values import OBSERVED_SOURCES, Value
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.github.ssh_aliases import real_hosts
from gembawalk.trackers.programs import ProgramError

_PUBLIC = "github.com"
_ALIASES = {"www.github.com": _PUBLIC, "ssh.github.com": _PUBLIC}
_PREFERRED = ("upstream", "github", "origin")  # as gh orders them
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


class Remote(Struct, frozen=True):
    name: str
    repo: Repo


_IN_USE = Value[Remote | None]("github_remote", Remote | None, None)
"""Where the workspace's items came from. Its decisions and reviews name them by number alone."""


class Choice(Struct, frozen=True):
    remote: Remote
    warning: str = ""

    async def remember(self, db: Database) -> None:
        if await _IN_USE.get(db) != self.remote:
            async with db.transaction():
                await _IN_USE.set(db, self.remote)


async def find(workspace: Workspace, db: Database) -> Choice | None:
    """Choose as gh does, except that only `gh repo set-default` moves a workspace that is in use."""
    git, hosts = Git(workspace.root), _own_hosts()
    try:
        urls = dict(re.findall(r"(?m)^(\S+)\t(\S+) \(fetch\)", await git.maybe("remote", "-v")))
        unknown = {_ssh_host(url) for url in urls.values() if not _parse(url, hosts, {})} - {""}
        aliases = await real_hosts(unknown, workspace.cache_dir)
        repos = {name: repo for name, url in urls.items() if (repo := _parse(url, hosts, aliases))}
        if not repos:
            return None
        chosen = await git.maybe("config", "--get-regexp", r"^remote\..*\.gh-resolved$")
    except ProgramError:
        return None
    for name, value in re.findall(r"(?m)^remote\.(\S+)\.gh-resolved (\S+)$", chosen):
        if repo := repos.get(name):
            # `base` means the remote itself. Anything else names a repository on the remote's host.
            named = _PATH.fullmatch("/".join(value.split("/")[-2:]))
            return Choice(Remote(name, Repo(repo.host, named[1], named[2]) if named else repo))
    usual = next(name for name in (*_PREFERRED, *repos) if name in repos)
    if len(set(repos.values())) > 1:
        plain = [name for name in repos if _parse(urls[name], hosts, {})]
        if (used := await _used_so_far(db, repos, plain)) and repos[used] != repos[usual]:
            warning = (
                f"github: {repos[used]} is read, as before, though gh would take {repos[usual]}; "
                "choose with `gh repo set-default`"
            )
            return Choice(Remote(used, repos[used]), warning)
    return Choice(Remote(usual, repos[usual]))


async def _used_so_far(db: Database, repos: dict[str, Repo], plain: list[str]) -> str | None:
    """The remote may have been renamed since, or its repository."""
    if used := await _IN_USE.get(db):
        same_repo = (name for name, repo in repos.items() if repo == used.repo)
        return next(same_repo, used.name if used.name in repos else None)
    if GITHUB in await OBSERVED_SOURCES.get(db):
        # Earlier versions kept no note. They took `origin`, else the first, and knew no aliases.
        return "origin" if "origin" in plain else next(iter(plain), None)
    return None


def _own_hosts() -> set[str]:
    """gh sends a token to whatever host it is given, so only the user can add to these."""
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "gh"
    try:
        listed = Path(os.environ.get("GH_CONFIG_DIR") or config, "hosts.yml").read_text()
    except (OSError, UnicodeDecodeError):
        listed = ""
    logged_in = re.findall(r"""(?m)^["']?([\w.-]+(?::\d+)?)["']?:(?:\s|$)""", listed)
    return {host.lower() for host in (_PUBLIC, os.environ.get("GH_HOST", ""), *logged_in) if host}


def _ssh_host(url: str) -> str:
    found = _URL.fullmatch(url) or _SCP.fullmatch(url)
    by_ssh = (
        found and not url.startswith(("http:", "https:", "git:")) and _PATH.fullmatch(found["path"])
    )
    return found["host"] if found and by_ssh else ""


def _parse(url: str, hosts: set[str], aliases: dict[str, str]) -> Repo | None:
    found = _URL.fullmatch(url) or _SCP.fullmatch(url)
    if not found or not (path := _PATH.fullmatch(found["path"])):
        return None
    name, parts = aliases.get(_ssh_host(url), found["host"].lower()), found.groupdict()
    name = _ALIASES.get(name, name)
    # The port of an ssh URL says nothing about where the API is.
    candidates = (name + (parts["port"] or ""), name) if parts.get("web") else (name,)
    return next((Repo(host, path[1], path[2]) for host in candidates if host in hosts), None)
