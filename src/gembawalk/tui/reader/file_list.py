"""The list of a change's files, by kind, with their sizes."""

from collections.abc import Iterable

from gembawalk.domain.base.text import count
from gembawalk.domain.reader.files import FileChange, FileKind
from gembawalk.tui.handlers import ClickCommand
from gembawalk.tui.reader.state import Reading
from gembawalk.tui.rows import BLANK, Row, Span, clip, path_spans, spread, width_of

PICK_FILE = ClickCommand[int]()
_Entry = int | FileKind | str | None
"""A row of the list: a file's number, a heading, a folder, or a blank."""


def size_of(files: Iterable[FileChange]) -> list[Span]:
    sizes = [file.size for file in files]
    added, removed = sum(size[0] for size in sizes), sum(size[1] for size in sizes)
    spans = [Span(f" +{added:,}", "added")] if added else []
    return spans + ([Span(f" −{removed:,}", "removed")] if removed else [])


def _file_row(reading: Reading, number: int, width: int, here: bool) -> Row:
    file = reading.files[number]
    read, remarks = reading.is_read(file), reading.remarks.get(file.path)
    mark = Span("✓ ", "green") if read else Span("  ")
    size = [Span(" binary" if "binary" in file.withheld else " secret", "muted")]
    right = [*(size if file.withheld else size_of([file])), Span(" ")]
    right = [Span(" •", remarks[-1].kind.value), *right] if remarks else right
    role = "title" if here else "muted" if read else ""
    name = path_spans(file.path.rpartition("/")[2], width - 4 - width_of(right), role)
    left = [Span("▌" if here else " ", "accent"), mark, *name]
    return spread(left, right, width, "selected" if here else "", PICK_FILE(number))


def rows(reading: Reading, width: int, height: int, at: int, *, fold: bool) -> list[Row]:
    """Draw the part of the list that has file `at`. With `fold`, generated files take one row."""
    files = reading.files
    entries: list[_Entry] = []
    folded = fold and files[at].kind is not FileKind.GENERATED
    kind, folder = None, ""
    for number, file in enumerate(files):
        if file.kind is not kind:
            entries += [None, file.kind] if number else [file.kind]
            kind, folder = file.kind, ""
        if folded and kind is FileKind.GENERATED:
            break
        if (own_folder := file.path[: file.path.rfind("/") + 1]) != folder:
            entries.append((folder := own_folder) or "./")
        entries.append(number)
    place = next(n for n, each in enumerate(entries) if type(each) is int and each == at)
    half = max(1, height // 2)
    top = max(0, min((place - half // 2) // half * half, len(entries) - height))

    def row(entry: _Entry) -> Row:
        if entry is None:
            return BLANK
        if isinstance(entry, str):
            return [
                Span(" "),
                *clip(path_spans(entry[:-1], width - 3, "muted"), width - 3),
                Span("/", "muted"),
            ]
        if not isinstance(entry, FileKind):
            return _file_row(reading, entry, width, entry == at)
        own = [file for file in files if file.kind is entry]
        if folded and entry is FileKind.GENERATED:
            label = [Span(f" ▸ {count(len(own), 'generated file')}", "muted")]
            return spread(label, [], width, click=PICK_FILE(len(files) - len(own)))
        return [Span(f" {entry.name.capitalize()}", "heading"), Span(f" {len(own)}", "muted")]

    return [row(entry) for entry in entries[top : top + height]]
