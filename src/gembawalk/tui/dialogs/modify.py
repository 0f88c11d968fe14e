"""Change a proposal: add, edit and remove its actions. What is listed is what will be written."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, assert_never

from msgspec.structs import replace

from gembawalk.core.changes import item_links
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError, UsageError
from gembawalk.domain.base.text import capital
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.walk import Choice, Verb
from gembawalk.domain.work.actions import LINKS, REVIEWS, Action, Kind, make_action
from gembawalk.domain.work.items import STATUSES
from gembawalk.tui.dialogs.dialog import PRESS, Dialog
from gembawalk.tui.rows import BLANK, Row, Span, hints, paragraph, paragraphs, spread


class Editor(NamedTuple):
    key: str
    """The key that adds an action of this kind, if one does."""
    title: str
    hint: str
    repeatable: bool = False
    """An item has one priority and one status, but may get several comments."""


def editor(kind: Kind) -> Editor:
    match kind:
        case Kind.PRIORITY:
            return Editor("p", "Set the priority", "0 (most urgent) to 4")
        case Kind.STATUS:
            return Editor("s", "Set the status", ", ".join(STATUSES))
        case Kind.ASSIGN:
            return Editor("a", "Assign", "A name, or nothing to unassign")
        case Kind.LABEL:
            return Editor("l", "Label", "A label to add", repeatable=True)
        case Kind.UNLABEL:
            return Editor("L", "Take a label off", "A label to remove", repeatable=True)
        case Kind.COMMENT:
            return Editor("c", "Comment", "Your comment", repeatable=True)
        case Kind.CLOSE:
            return Editor("x", "Close", "A reason, or nothing")
        case Kind.DEFER:
            return Editor("", "Defer", "Until fri, 2w or 2027-03-01")
        case Kind.BLOCKED_BY:
            return Editor(
                "b",
                "Link as blocked by",
                "The id of the item that has to come first",
                repeatable=True,
            )
        case Kind.UNBLOCK:
            return Editor(
                "B", "Unlink a blocker", "The id of the blocker to unlink", repeatable=True
            )
        case Kind.DUPLICATE:
            return Editor("D", "Close as a duplicate", "The id of the item that stays")
        case Kind.PARENT:
            return Editor("u", "Set the parent", "The id of the parent, or nothing for none")
        case Kind.TITLE:
            return Editor("t", "Retitle", "The new title")
        case Kind.FOLLOW_UP:
            return Editor("f", "File a follow-up", "The follow-up's title", repeatable=True)
        case Kind.PHASE:
            return Editor("P", "Change the phase", "The phase to move the project to")
        case Kind.ANSWER:
            return Editor("A", "Answer", "Your answer")
        case Kind.APPROVE:
            return Editor("v", "Approve", "A note with your approval, or nothing")
        case Kind.REQUEST_CHANGES:
            return Editor("r", "Request changes", "What has to change")
        case _:
            assert_never(kind)


class Modify(Dialog[Choice]):
    def __init__(
        self,
        brief: Brief,
        session: Session,
        preview: Callable[[Action], str],
        warning: Callable[[Sequence[Action]], str],
    ) -> None:
        title = "Answer the question on" if brief.to_answer else "Modify the proposal for"
        super().__init__(f"{title} {brief.case.item.id}")
        self._brief, self._session, self._item = brief, session, brief.case.item.id
        self._actions, self._at = list(brief.framing.actions), 0
        self._kinds = {key: kind for kind in brief.kinds() if (key := editor(kind).key)}
        self._editing = Action(Kind.COMMENT, self._item)
        self._refusal, self._preview, self._warning = "", preview, warning
        self._wants_more = False
        if question := brief.to_answer:
            self._editing, self.typing = Action(Kind.ANSWER, self._item), True
            by_number = ", or an option's number" if question.options else ""
            self.field.placeholder = f"Your answer{by_number}"

    def draft(self) -> tuple[str, tuple[Action, ...]]:
        if self.typing:
            return self.field.value, (*self._actions, self._editing)
        changed = tuple(self._actions) != self._brief.framing.actions
        return "", (*self._actions, self._editing) if changed else ()

    def resume(self, text: str, actions: tuple[Action, ...]) -> None:
        super().resume(text, actions)
        *self._actions, self._editing = actions
        self.typing = bool(text)

    def rows(self, width: int) -> Iterator[Row]:
        if self._refusal:
            yield from paragraph(capital(self._refusal), width, "red")
        if question := self._brief.question:
            yield from (*paragraphs(question.with_options, width, "muted"), BLANK)
        yield [Span("Will be written", "bold muted")]
        actions = self._actions
        if self.typing and self.field.value.strip() and not self._refusal:
            with suppress(UsageError):
                actions = self._with_typed()
        for n, action in enumerate(actions):
            here = n == self._at and not self.typing
            prefix = [Span("▌ " if here else "• ", "accent")]
            yield from paragraph(self._describe(action), width, "title" if here else "", prefix)
        written = self._brief.framing.instead(tuple(actions))
        for action in (each for each in written if each not in actions):
            yield from paragraph(self._preview(action), width, "muted", [Span("• ", "accent")])
        yield from [[Span("  Nothing yet.", "faded")]] if not written else ()
        if warning := self._warning(written):
            yield from paragraph(warning, width, "yellow", [Span("  ")])
        if self.typing or self._only_confirms:
            return
        yield BLANK
        size = max(len(f" k {kind}  ") for kind in self._kinds.values())
        buttons = [
            spread(hints((key, kind)), [], size, click=PRESS(key))
            for key, kind in self._kinds.items()
        ]
        across = max(1, width // size)
        for start in range(0, len(buttons), across):
            yield [span for button in buttons[start : start + across] for span in button]

    def _describe(self, action: Action) -> str:
        question = self._brief.question
        answers = question and (action.kind, action.item) == (Kind.ANSWER, question.id)
        if question and answers and (meant := question.meaning(action.value)) in question.options:
            return f'Answer with option {question.options.index(meant) + 1}: "{meant}"'
        return self._preview(action)

    @property
    def _only_confirms(self) -> bool:
        """A plain answer needs no menu of other actions, until that is asked for."""
        is_answer = [action.kind for action in self._actions] == [Kind.ANSWER]
        return is_answer and bool(self._brief.to_answer) and not self._wants_more

    def keys(self) -> list[tuple[str, str]]:
        if self.typing:
            answers = self._editing.kind is Kind.ANSWER
            return [("Enter", "next" if answers else f"add {self._editing.kind}"), ("Esc", "back")]
        if self._only_confirms:
            return [("Enter", "confirm"), ("e", "edit"), ("Tab", "more actions"), ("Esc", "cancel")]
        editing = [("e", "edit"), ("d", "remove")] if self._actions else []
        return [("Enter", "confirm"), *editing, ("Esc", "cancel")]

    async def press(self, key: str) -> bool:
        self._refusal = ""
        if self.typing:
            return self._typed(key)
        actions = self._actions
        if key == "enter":
            await self.finish(self._brief.choose(Verb.MODIFY, self._session.now(), actions=actions))
        elif key == "tab":
            self._wants_more = True
        elif key in self._kinds:
            kind, title = self._kinds[key], self._brief.case.item.title
            self._edit(Action(kind, self._item, title if kind is Kind.TITLE else ""))
        elif key == "e" and actions:
            self._edit(actions[self._at])
        elif key in ("d", "backspace", "delete") and actions:
            del actions[self._at]
            self._actions = self._kept(actions)
            self._at = max(0, min(self._at, len(self._actions)) - 1)
        elif key in ("j", "down", "k", "up"):
            self._at = (self._at + (1 if key in ("j", "down") else -1)) % max(1, len(actions))
        else:
            return await super().press(key)
        return True

    def _kept(self, actions: list[Action]) -> list[Action]:
        """Once a proposal is changed, its asker is no longer told that it was ratified."""
        written = self._brief.framing.instead(tuple(actions))
        return [action for action in actions if action in written]

    def _edit(self, action: Action) -> None:
        self._editing, self.typing = action, True
        self.field.value = action.value
        self.field.cursor_position = len(action.value)
        self.field.placeholder = editor(action.kind).hint

    def _with_typed(self) -> list[Action]:
        """Give the actions as they would be with what is being typed."""
        old = self._editing
        typed = make_action(old.kind, old.item, self.field.value, self._session.now())
        new = self._brief.with_target(replace(typed, comments=old.comments))
        return self._kept([*(a for a in self._actions if a != old and not _replaces(new, a)), new])

    def _typed(self, key: str) -> bool:
        if key == "enter":
            try:
                self._actions = self._with_typed()
            except UsageError as error:
                self._refusal = str(error)
                return True
            self._at = max(0, len(self._actions) - 1)
            self.start(self._check_links, "links")
        self.typing = key not in ("enter", "escape", "ctrl+c")
        return not self.typing

    async def _check_links(self) -> None:
        """Show each target's whole id, or why it is refused. Saving checks them again."""
        for typed in [each for each in self._actions if each.kind in LINKS]:
            try:
                [checked] = await item_links.checked(self._session, [typed])
            except GembaError as error:
                self._refusal = str(error)
                if typed in self._actions and not self.typing:
                    self._actions.remove(typed)
                    self._at = max(0, len(self._actions) - 1)
                    self._edit(typed)
            else:
                self._actions = [checked if each == typed else each for each in self._actions]
            self.redraw()


def _replaces(new: Action, old: Action) -> bool:
    same_field = new.kind is old.kind or bool(new.stage and (old.stage or old.kind is Kind.DEFER))
    same_field |= new.kind in REVIEWS and old.kind in REVIEWS
    return new == old or (new.item == old.item and same_field and not editor(new.kind).repeatable)
