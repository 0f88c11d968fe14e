"""All that the reader holds about one item. It outlives the screen, so the place is kept."""

import re
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from typing import NamedTuple

from msgspec.structs import replace

from gembawalk.core.reader.changes import Change
from gembawalk.core.reader.comments import Progress
from gembawalk.core.session import Session
from gembawalk.domain.base.dates import ago
from gembawalk.domain.notes.note import Note
from gembawalk.domain.reader.comments import of_note
from gembawalk.domain.reader.files import CONTEXT_LINES, FileChange, FileKind
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.criteria import unchecked
from gembawalk.domain.work.items import LineComment
from gembawalk.tui.reader.code import Code
from gembawalk.tui.reader.field import Field
from gembawalk.tui.reader.page import Layout, Page, Remark, RemarkKind
from gembawalk.tui.rows import Row

MIN_WIDTH_FOR_FILES, MIN_WIDTH_TO_SPLIT = 110, 150


class Part(Enum):
    WHOLE = "whole"
    SINCE = "since"


Scope = Part | int
"""What is being read. A number stands for one of the item's commits."""


class Typing(NamedTuple):
    """A comment that is being typed under `line`, or with no `comment`, a search."""

    field: Field
    comment: LineComment | None = None
    line: int = 0
    replaces: LineComment | None = None


class Sheet:
    """Text, or a list to choose from, that takes the place of the code for a moment."""

    def __init__(
        self,
        title: str,
        rows: Callable[[int, int], Iterable[Row]],
        choose: Callable[[int], object] | None = None,
        choices: int = 0,
        at: int = 0,
        verb: str = "go there",
    ) -> None:
        """`rows` is given the width, and which of the choices the cursor is on."""
        self.title, self.rows, self.choose, self.choices = title, rows, choose, choices
        self.at, self.top, self.verb = at, 0, verb

    def move(self, by: int) -> None:
        if self.choose:
            self.at = max(0, min(self.at + by, self.choices - 1))
        else:
            self.top = max(0, self.top + by)


class Reading:
    def __init__(self, session: Session, case: Case) -> None:
        self.session, self.case, self.item = session, case, case.item
        self.change, self.progress = Change(session, case), Progress()
        self.scopes: dict[Scope, list[FileChange]] = {}
        self.scope: Scope = Part.WHOLE
        self.number = 0
        """Which of the scope's files is in view."""
        self.context, self.hide_whitespace = CONTEXT_LINES, False
        self.split: bool | None = None
        """None leaves it to the terminal's width and to the file."""
        self.width, self.height = 80, 24
        self.unfolded: set[str] = set()
        self.search: re.Pattern[str] | None = None
        self.anchor: int | None = None
        """Where the range that is being selected began."""
        self.typing: Typing | None = None
        self.sheet: Sheet | None = None
        self.checklist = case.checklist or unchecked(case.item)
        self.ticked: set[str] = set()
        self.criteria_status = ""
        """What is to be said while a model is checking the criteria, or after it failed to."""
        self.last_removed: LineComment | None = None
        self.message = ("", "")
        self.remarks: dict[str, tuple[Remark, ...]] = {}
        self._on_lines: list[tuple[Note, LineComment]] = []
        self._codes: dict[FileChange, Code] = {}
        self._pages: dict[tuple[Scope, str], Page] = {}

    def tell(self, text: str, role: str = "muted") -> None:
        """Show a line in place of the footer, until the next key."""
        self.message = (text, role)

    @property
    def files(self) -> list[FileChange]:
        return self.scopes.get(self.scope, [])

    @property
    def list_width(self) -> int:
        """The width of the files and the criteria, with their rule. One file needs no list."""
        shown = self.width >= MIN_WIDTH_FOR_FILES and bool(
            len(self.change.patches) > 1 or self.checklist.criteria
        )
        return min(40, self.width // 4 + 2) if shown else 0

    @property
    def code_width(self) -> int:
        return self.width - self.list_width

    @property
    def page(self) -> Page:
        return self.page_of(self.number)

    def code_of(self, file: FileChange) -> Code:
        if file not in self._codes:
            self._codes[file] = Code(file)
        return self._codes[file]

    def page_of(self, number: int) -> Page:
        """A file is laid out again only when something that bears on it has changed."""
        file = self.files[number]
        file = file.without_whitespace if self.hide_whitespace else file
        # Where most lines have none opposite, half of the width would be blank.
        suits = self.code_width >= MIN_WIDTH_TO_SPLIT and 2 * len(file.opposite) > sum(file.size)
        folded = file.kind is FileKind.GENERATED and file.path not in self.unfolded
        layout = Layout(self.context, suits if self.split is None else self.split, folded)
        made_from = (self.code_of(file), self.remarks_on(number), layout)
        old = self._pages.get(key := (self.scope, file.path))
        if old is None or old.made_from != made_from:
            self._pages[key] = Page(*made_from, whole=self.scope is Part.WHOLE)
            if old and not old.layout.folded:
                self._pages[key].take_place_of(old)
        return self._pages[key]

    def remarks_on(self, number: int) -> tuple[Remark, ...]:
        """The first file also takes the comments on files that have left the change."""
        strays = self.remarks.get("", ()) if number == 0 and self.scope is Part.WHOLE else ()
        return self.remarks.get(self.files[number].path, ()) + strays

    def go_to_file(self, number: int) -> None:
        self.number, self.anchor, self.sheet = number, None, None

    def set_scope(self, scope: Scope) -> None:
        """Stay on the same file, if the other scope has it."""
        path = self.files[self.number].path if self.number < len(self.files) else ""
        self.scope = scope
        self.go_to_file(next((n for n, file in enumerate(self.files) if file.path == path), 0))

    def is_read(self, file: FileChange) -> bool:
        whole = self.change.files.get(file.path, file)
        return self.progress.files_read.get(file.path) == whole.fingerprint

    def next_unread(self, start: int) -> int | None:
        around = [*range(start, len(self.files)), *range(start)]
        waiting = (n for n in around if not self.is_read(self.files[n]))
        return next((n for n in waiting if self.files[n].kind is not FileKind.GENERATED), None)

    def set_read(self, path: str, fingerprint: str | None) -> None:
        marks = {name: mark for name, mark in self.progress.files_read.items() if name != path}
        marks |= {} if fingerprint is None else {path: fingerprint}
        self.progress = replace(self.progress, files_read=marks)

    def change_comment(self, old: LineComment | None, new: LineComment | None) -> None:
        unsent = [each for each in self.progress.unsent if each != old] + ([new] if new else [])
        self.set_progress(replace(self.progress, unsent=tuple(unsent), draft=None))

    def set_progress(self, progress: Progress) -> None:
        self.progress = progress
        self._gather_remarks()

    def set_notes(self, case: Case, notes: Sequence[Note]) -> None:
        """Take what may have changed about the item while its commits stayed the same."""
        if case.checklist or case.item != self.item:
            self.checklist = case.checklist or unchecked(case.item)
        self.case, self.item = case, case.item
        found = ((note, of_note(note, self.change.patches)) for note in notes)
        self._on_lines = [(note, comment) for note, comment in found if comment]
        self._gather_remarks()

    def _gather_remarks(self) -> None:
        now, role, progress = self.case.now, self.session.roster.role, self.progress
        remarks = [
            Remark(RemarkKind.NOTE, c, role(n.persona), n.provenance) for n, c in self._on_lines
        ]
        sent = {(each.path, each.text) for each in progress.earlier}
        remarks += [
            Remark(RemarkKind.REVIEW, each, each.author or "A reviewer", ago(each.at, now))
            for each in self.item.line_comments
            if (each.path, each.text) not in sent
        ]
        remarks += [
            Remark(RemarkKind.EARLIER, each, each.author, f"sent back {ago(each.at, now)}")
            for each in progress.earlier
        ]
        remarks += [Remark(RemarkKind.UNSENT, c, "You", "not sent yet") for c in progress.unsent]
        names = {each.old_path: name for name, own in self.change.patches.items() for each in own}
        names |= {name: name for name in self.change.patches}
        self.remarks = {}
        for remark in remarks:
            name = names.get(remark.comment.path, "")
            self.remarks[name] = (*self.remarks.get(name, ()), remark)
