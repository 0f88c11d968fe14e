"""Keys that leave something on the change: comments on lines, and marks on files."""

import asyncio

from msgspec.structs import replace

from gembawalk.core.reader import comments
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.reader.comments import carried_over, comment_on, place
from gembawalk.domain.work.items import LineComment
from gembawalk.tui.keymap import Command
from gembawalk.tui.reader.context import Context, handlers
from gembawalk.tui.reader.field import Field
from gembawalk.tui.reader.move_commands import search_for
from gembawalk.tui.reader.page import TOP, Remark, RemarkKind
from gembawalk.tui.reader.state import Part, Typing

_DRAFT_SECONDS = 0.3
"""Typing is stored this often. A dropped line waits for longer than this."""


def _own_remark(ui: Context) -> Remark | None:
    remarks = reversed(ui.page.remarks_at(ui.page.at))
    return next((remark for remark in remarks if remark.kind is RemarkKind.UNSENT), None)


def _on_lines(ui: Context, first: int, last: int) -> LineComment:
    """Whatever is in view, a comment is numbered as the whole change is."""
    shown = ui.page.file
    if TOP in (first, last) or (whole := ui.reading.change.files.get(shown.path)) is None:
        raise GembaError("there is no line of the change here to comment on")
    ends = {at: carried_over(shown, whole, at) for at in {first, last}}
    return comment_on(whole, min(ends.values()), max(ends.values()))


@handlers.on(Command.READER_RANGE)
def begin_range(ui: Context) -> None:
    ui.reading.anchor = ui.page.line if ui.reading.anchor is None else None


@handlers.on(Command.READER_COMMENT)
def begin_comment(ui: Context) -> None:
    ui.session.must_be_writable()
    reading, page = ui.reading, ui.page
    own = _own_remark(ui) if reading.anchor is None else None
    first, last = (page.line,) * 2 if reading.anchor is None else page.selected(reading.anchor)
    comment = own.comment if own and own.exact else _on_lines(ui, first, last)
    old = own.comment if own else None
    reading.typing = Typing(Field(old.text if old else ""), comment, last, old)
    if reading.anchor is not None:
        page.go_to(last)
        reading.anchor = first


def resume_draft(ui: Context) -> None:
    """Open the comment that was being typed when the line dropped, as near its place as can be."""
    reading = ui.reading
    if not (draft := reading.progress.draft) or ui.session.caller.read_only or not reading.files:
        return
    reading.set_scope(Part.WHOLE)
    paths = [file.path for file in reading.files]
    reading.go_to_file(paths.index(draft.path) if draft.path in paths else 0)
    reading.unfolded.add(draft.path)
    found = place(ui.page.file, draft) if draft.path in paths else None
    ui.page.go_to(found.last if found else TOP)
    edited = (each for each in reading.progress.unsent if draft.at and each.at == draft.at)
    reading.typing = Typing(Field(draft.text), draft, ui.page.line, next(edited, None))


def type_in(ui: Context, typing: Typing, key: str, text: str) -> None:
    """Act on a key, or on a paste, while a comment or a search is being typed."""
    reading = ui.reading
    if key in ("enter", "escape", "ctrl+c"):
        reading.typing = None
        if typing.comment:
            _finish(ui, typing, typing.comment, keep=key == "enter")
        elif key == "enter":
            search_for(ui, typing.field.text.replace("\n", " "))
        return
    if text:
        typing.field.insert(text)
    else:
        typing.field.press(key)
    if typing.comment and not ui.draft_is_due:
        ui.draft_is_due = True
        ui.save(_keep_draft(ui))


async def _keep_draft(ui: Context) -> None:
    await asyncio.sleep(_DRAFT_SECONDS)
    ui.draft_is_due = False
    if (typing := ui.reading.typing) and typing.comment:
        at = typing.replaces.at if typing.replaces else 0.0
        draft = replace(typing.comment, text=typing.field.text, at=at)
        await comments.keep_draft(ui.session, ui.reading.item.id, draft if draft.text else None)


def _finish(ui: Context, typing: Typing, comment: LineComment, *, keep: bool) -> None:
    ui.reading.anchor, text, session = None, typing.field.text.strip(), ui.session
    if not keep:
        _change(ui, None, None)
    elif text:
        signed = replace(comment, text=text, author=session.caller.actor, at=session.now())
        _change(ui, typing.replaces, signed)
    else:
        _change(ui, typing.replaces, None)


def _change(ui: Context, old: LineComment | None, new: LineComment | None) -> None:
    reading = ui.reading
    reading.change_comment(old, new)
    ui.save(comments.change_comment(ui.session, reading.item.id, old, new))
    if old and not new:
        reading.last_removed = old
        reading.tell(f"The comment is removed. {ui.keys[Command.UNDO]} brings it back.")


@handlers.on(Command.READER_REMOVE)
def remove_comment(ui: Context) -> None:
    ui.session.must_be_writable()
    if (own := _own_remark(ui)) is None:
        raise GembaError("this line has no comment of yours that is still unsent")
    _change(ui, own.comment, None)


@handlers.on(Command.UNDO)
def restore_comment(ui: Context) -> None:
    if (removed := ui.reading.last_removed) is None:
        raise GembaError("no comment has been removed")
    ui.reading.last_removed = None
    _change(ui, None, removed)
    ui.reading.tell(f"The comment on {removed.where} is back.")


@handlers.on(Command.READER_MARK)
def mark_read(ui: Context) -> None:
    """Marking a file goes on to the next that is unread. A read-only walk's marks are not stored."""
    reading, file = ui.reading, ui.page.file
    whole = reading.change.files.get(file.path, file)
    if isinstance(reading.scope, int) and whole.fingerprint != file.fingerprint:
        key = ui.keys[Command.READER_WHOLE]
        raise GembaError(f"other commits change this file too; {key} shows its whole change")
    fingerprint = None if reading.is_read(file) else whole.fingerprint
    reading.set_read(file.path, fingerprint)
    if not ui.session.caller.read_only:
        ui.save(comments.mark_read(ui.session, reading.item.id, file.path, fingerprint))
    if fingerprint is None:
        return
    if (following := reading.next_unread(reading.number)) is not None:
        reading.go_to_file(following)
    else:
        rest = "" if all(map(reading.is_read, reading.files)) else ", but for the generated ones"
        reading.tell(f"Every file here is read{rest}.", "green")
