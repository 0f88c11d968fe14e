"""Put an item's change together for reading: whole, by commit, or since it was sent back."""

import asyncio
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile

from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.reader.combining import Patches, blobs_wanted, by_file, combined
from gembawalk.domain.reader.files import FileChange, in_reading_order
from gembawalk.domain.reader.since import changed_since, unchanged
from gembawalk.domain.work.case import Case
from gembawalk.store.review import reading
from gembawalk.trackers.git.commands import Git

MAX_TEXT_BYTES = 64 << 20
"""Past this much of whole files, the rest are shown from their patches alone."""


class Change:
    """Each method that returns files does its work in a thread, and stops if it is cancelled."""

    def __init__(self, session: Session, case: Case) -> None:
        self._session, self._item, self.commits = session, case.item.id, case.evidence.commits
        self.patches = by_file(case.evidence.files)
        self.files: dict[str, FileChange] = {}
        """The whole change by path, once `whole` has returned."""
        self._texts: dict[str, str] = {}

    async def whole(self, only: Iterable[str] | None = None) -> list[FileChange]:
        wanted = [self.patches[path] for path in (self.patches if only is None else only)]
        await self._read_texts(wanted)
        files = await _prepared(combined(each, self._texts) for each in wanted)
        self.files = {file.path: file for file in files}
        return files

    async def of_commit(self, number: int) -> list[FileChange]:
        def files() -> Iterator[FileChange]:
            for patch in self.commits[number].files:
                only_one = self.patches.get(patch.path) == [patch]
                yield self.files[patch.path] if only_one else combined([patch], self._texts)

        return await _prepared(files())

    async def since_sent_back(self) -> list[FileChange]:
        """List the files that have changed since and, if any has, those that were commented on."""
        if (last := await reading.last_round(self._session.db, self._item)) is None:
            return []
        await self._read_texts(file.patches for file in last.files.values())

        def files() -> Iterator[FileChange]:
            changed = set()
            for file in changed_since(last.files, self.patches, self.files.values(), self._texts):
                changed.add(file.path)
                yield file
            commented = {each.path for each in last.comments} & self.files.keys()
            yield from (unchanged(self.files[path]) for path in commented - changed if changed)

        return await _prepared(files())

    async def _read_texts(self, files: Iterable[Patches]) -> None:
        """What git does not have, such as a pull request's blobs or a submodule's, is left out."""
        wanted = [blob for each in files for blob in blobs_wanted(each) if blob not in self._texts]
        room = MAX_TEXT_BYTES - sum(map(len, self._texts.values()))
        with suppress(GembaError):
            async for blob, content in Git(self._session.workspace.root).blobs(wanted):
                if (room := room - len(content)) < 0:
                    break
                self._texts[blob] = content.decode(errors="replace")


async def _prepared(files: Iterator[FileChange]) -> list[FileChange]:
    cancelled = threading.Event()

    def prepare() -> list[FileChange]:
        made = in_reading_order(takewhile(lambda _: not cancelled.is_set(), files))
        for file in made:
            _ = file.size, file.opposite  # each is kept, so that no key has to work it out
        return made

    try:
        return await asyncio.to_thread(prepare)
    finally:
        cancelled.set()
