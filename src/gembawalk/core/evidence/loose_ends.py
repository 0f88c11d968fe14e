"""Bear out, or not, that a change leaves code unused or leaves the docs naming what is gone."""

import asyncio
import re
from posixpath import basename

from msgspec.structs import replace

from gembawalk.core.evidence.repository_search import files, grep
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import count
from gembawalk.domain.signals import Finding
from gembawalk.domain.signals.loose_ends import (
    about_unused,
    declarations,
    is_kept_current,
    module_name,
    new_modules,
)
from gembawalk.domain.work import paths
from gembawalk.domain.work.case import Case
from gembawalk.trackers.git.commands import Git

_MAX_MODULES, _MAX_NAMES = 10, 100
_MAX_LEAD_IN = 80
_PAGES = ("*.md", "*.mdx", "*.rst", "*.adoc")


async def unused_module(git: Git, tips: list[str], case: Case, found: Finding) -> Finding:
    modules = (await asyncio.to_thread(new_modules, case))[:_MAX_MODULES]
    offers = {file.path: {module_name(file.path), *declarations(file)} for file in modules}
    places = await grep(git, set[str]().union(*offers.values()), tips)
    for file in modules:
        users = {place.path for place in places if place.text in offers[file.path]}
        if file.path not in users:
            continue  # it is gone again
        tests = set(filter(paths.is_test, users))
        if all(_is_a_page(path) for path in users - tests - {file.path}):
            who = "only tests refer to it" if tests else "no other code refers to it"
            new = about_unused(file, f"This adds {basename(file.path)}, but {who}.").presentable()
            return replace(found, text=new.text, quote=new.quote, where=new.where, minor=False)
    return found


async def stale_reference(git: Git, tips: list[str], _: Case, found: Finding) -> Finding:
    names = found.names[:_MAX_NAMES]
    places = await grep(git, names, tips, _PAGES, "-wF")
    # A file that was moved into a folder still has its old path at the end of its new one.
    naming = re.compile(
        rf"(?<![\w/.-])(?:\./)?({'|'.join(map(re.escape, names))})(?![\w-]|\.\w)"
    ).search
    current = (place for place in places if is_kept_current(place.path, place.text))
    if not (named := [(hit[1], place) for place in current if (hit := naming(place.text[:400]))]):
        return found
    wanted = {name for name, _ in named}
    words = {name for name in wanted if re.fullmatch(r"[\w-]+", name)}
    users = await grep(git, words, tips)
    there = {p.text for p in users if not _is_a_page(p.path) and not paths.is_test(p.path)}
    for tip in tips:
        listed = await files(git, tip)
        there |= {
            name for name in wanted if any(f"/{path}".endswith(f"/{name}") for path in listed)
        }
    if not (stale := [(name, place) for name, place in named if name not in there]):
        return found
    name, first = min(stale, key=lambda each: each[1].path.count("/"))
    more = len({place[:2] for _, place in stale}) - 1
    others = f" ({count(more, 'more place')} like it)" if more else ""
    text = f"This removes {name}, but {first.path} still tells of it{others}."
    # A long line is quoted from shortly before the name.
    line = redact(first.text)  # before the cut, which could take away what marks a secret
    start = line.find(name) - _MAX_LEAD_IN
    quote = (line[start:].split(" ", 1)[-1] if start > 0 else line).strip()
    where = f"{first.path}:{first.number}"
    return replace(found, text=text, quote=quote, where=where, minor=False).presentable()


def _is_a_page(path: str) -> bool:
    return paths.is_doc(path) and not paths.is_program(path)


CHECKS = {"unused_module": unused_module, "stale_reference": stale_reference}
