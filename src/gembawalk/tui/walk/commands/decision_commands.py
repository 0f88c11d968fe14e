"""Keys that decide. The walk moves on at once, and the decision shows as saving until it is kept."""

import asyncio
from collections.abc import Sequence
from functools import partial

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import capital, listing
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.outcome import Answer, Attempt, Outcome
from gembawalk.domain.walk.walk import Choice, Verb, Write, WriteState
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.phases import Mode
from gembawalk.tui.board import Preview
from gembawalk.tui.rows import Span
from gembawalk.tui.walk.commands.group import Keys

_UNREAD_SECONDS = 2


class Deciding(Keys):
    async def _undecided(self) -> Brief:
        self.session.must_be_writable()
        brief = await self.current()
        if choice := self.board.choice(self.board.cursor):
            raise GembaError(f"this is already {choice}; {self.board.keys['undo']} undoes that")
        return brief

    def _preview(self, about: str, action: Action) -> str:
        from gembawalk.core.writes import outbox

        found = self.board.works.get(action.item) or self.board.related.get(action.item)
        return outbox.preview(self.session, action, found.item if found else None, about)

    async def do_ratify(self) -> None:
        brief = await self._undecided()
        if brief.to_answer:
            await self.do_modify()  # a question has no answer to ratify, so one is asked for
            return
        await self._decide(brief, brief.choose(Verb.RATIFY, self.session.now()), previewed=False)

    async def do_reject(self) -> None:
        brief = await self._undecided()
        await self._decide(brief, brief.choose(Verb.REJECT, self.session.now()))

    async def do_modify(self) -> None:
        from gembawalk.tui.dialogs.modify import Modify

        brief = await self._undecided()
        await self.open(
            Modify(brief, self.session.now, partial(self._preview, brief.case.item.id)),
            partial(self._decide, brief),
        )

    async def do_defer(self) -> None:
        from gembawalk.tui.dialogs.prompt import Prompt

        brief = await self._undecided()

        def parse(text: str) -> Choice:
            return brief.choose(Verb.DEFER, self.session.now(), until=text.strip())

        def effect(choice: Choice) -> str:
            written = "".join(
                f" {self._preview(choice.item, action)}." for action in choice.actions
            )
            return f"It comes back on {choice.until}, or when it changes.{written}"

        prompt = Prompt(
            "Defer until", parse, placeholder="1w, or tomorrow, fri, 3d, 2027-03-01", effect=effect
        )
        await self.open(prompt, partial(self._decide, brief))

    async def do_hand_off(self) -> None:
        from gembawalk.tui.dialogs.picker import Option, Picker

        brief = await self._undecided()
        personas = self.board.likely_personas()
        options = [Option(p.id, p.role, [Span(p.perspective.category, "muted")]) for p in personas]

        async def hand_to(persona: str) -> None:
            await self._decide(
                brief, brief.choose(Verb.HANDOFF, self.session.now(), persona=persona)
            )

        await self.open(Picker("Hand off to", options, prompt="a persona"), hand_to)

    async def _decide(self, brief: Brief, choice: Choice, *, previewed: bool = True) -> None:
        from gembawalk.core.changes import decisions

        attempt = partial(decisions.decide, self.session, choice, seen=brief.version)
        await self._submit(
            choice.item, choice, attempt, choice.actions, () if previewed else ("Will be written",)
        )

    async def do_undo(self) -> None:
        """The item in view if it is decided, and otherwise the last one that was."""
        from gembawalk.core.changes import decisions

        board = self.board
        last = (
            board.cursor if board.choice(board.cursor) else next(reversed(board.decided_here), None)
        )
        await self.saved()
        order = sorted(board.settled.values(), key=lambda made: (made.choice.item == last, made.id))
        if not order:
            raise GembaError("there is nothing to undo")
        decision = order[-1]
        board.cursor = item = decision.choice.item
        attempt = partial(decisions.undo, self.session, item=item)
        inverse, left = decision.undoing(board.related | board.works, board.speaker_context.phase)
        await self._submit(item, None, attempt, inverse, ("Undo", *left))

    async def _submit(
        self,
        item: str,
        choice: Choice | None,
        attempt: Attempt,
        actions: Sequence[Action],
        preview: Sequence[str],
    ) -> None:
        """`preview` is a title and further lines, where the operator has not yet seen the writes."""
        board = self.board

        async def proceed() -> None:
            board.preview, board.saving[item] = None, choice
            if choice:
                board.decided_here.append(item)
                board.changes.pop(item, None)
                board.cursor = board.next_undecided() or item
            self.save_in_background(self._save(item, choice, attempt))

        if any(action.kind is Kind.PHASE for action in actions):
            await self.through_gate(attempt, item)
        elif preview and self._needs_a_look(item, actions):
            lines = [*(self._preview(item, action) for action in actions), *preview[1:]]
            board.preview = Preview(preview[0], lines, proceed)
            board.pane = (
                "item" if board.pane == "sidebar" or self.screen.has_class("single") else board.pane
            )
        else:
            await proceed()

    def _needs_a_look(self, item: str, actions: Sequence[Action]) -> bool:
        """In any mode, a proposal that has only just changed is not what the key was meant for."""
        board = self.board
        just_changed = self.session.now() - board.proposal_changed_at.get(item, 0) < _UNREAD_SECONDS
        writes = any(action.kind is not Kind.ANSWER for action in actions)
        return writes and (board.mode is Mode.MANAGED or just_changed)

    async def _save(self, item: str, choice: Choice | None, attempt: Attempt) -> None:
        board = self.board
        try:
            outcome = await attempt(Answer())
            if outcome.outcome == "confirm":
                outcome = await attempt(Answer(outcome.nonce))
            if outcome.outcome == "held":
                board.held[item] = attempt
            elif choice and choice.verb is Verb.HANDOFF:
                self.screen.talking.hand_over(choice)
            self._report(item, choice, outcome)
        except GembaError as error:
            board.tell(f"{item} was not {choice or 'undone'}: {error}", "red")
        finally:
            await self.screen.loader.reload(saved=item)

    def _report(self, item: str, choice: Choice | None, outcome: Outcome) -> None:
        board, role = self.board, self.session.roster.role
        if outcome.violations:
            who = listing(list(dict.fromkeys(role(each.persona) for each in outcome.violations)))
            ways = f"{board.keys['escalations']} shows the ways out."
            board.tell(f"{item} is held by {who}. {outcome.violations[0].reason} {ways}", "red")
        elif outcome.objections:
            first = outcome.objections[0]
            board.tell(
                f"{item} {choice or 'undone'}, over {role(first.persona)}'s objection: {first.reason}",
                "yellow",
            )
        elif waiting := [write for write in outcome.writes if write.outstanding]:
            first_write, keys = waiting[0], board.keys
            said = (
                f"{item} is {first_write.state}: {first_write.detail}. {keys['writes']} lists it."
            )
            board.tell(said, "red" if first_write.state is WriteState.FAILED else "yellow")
        elif choice is None:
            board.tell(
                " ".join(
                    [
                        f"The decision on {item} is undone.",
                        *(f"{line}." for line in outcome.summary[1:]),
                    ]
                ),
                "muted",
            )
        elif choice.verb is Verb.HANDOFF and not board.speaker_context.with_model:
            board.tell(f"{item} is handed off. With no model, only its rules can answer.", "muted")

    async def saved(self) -> None:
        """Wait for the decisions that are still being saved."""
        if self.board.saves:
            await asyncio.wait(self.board.saves)

    async def do_confirm(self) -> None:
        if self.board.preview:
            await self.board.preview.proceed()

    async def do_writes(self) -> None:
        from gembawalk.core.writes import outbox, retry
        from gembawalk.tui.dialogs.writes import Writes

        async def act(write: Write, again: bool) -> None:
            await (retry.retry if again else retry.drop)(self.session, write.id)
            await self.screen.loader.refresh()
            self.board.tell(capital((await outbox.latest(self.session, write)).describe()), "muted")
            self.screen.redraw()

        await self.open(
            Writes(self.board.writes), lambda picked: self.save_in_background(act(*picked))
        )
