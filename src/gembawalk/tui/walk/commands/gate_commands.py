"""Keys for phases, purviews, escalations and reviews."""

from functools import partial

from gembawalk.core.backlog import inbox
from gembawalk.domain.base.errors import GembaError, required
from gembawalk.domain.base.text import capital
from gembawalk.domain.walk.escalations import Escalation, EscalationKind
from gembawalk.domain.walk.outcome import Attempt
from gembawalk.domain.work.phases import ASKS, Mode, Phase
from gembawalk.tui.rows import Span, paragraph
from gembawalk.tui.walk.commands.group import Keys


class Gating(Keys):
    async def do_purviews(self) -> None:
        from gembawalk.tui.dialogs.purviews import Purviews

        await self.open(Purviews(self.board))

    async def do_phase(self) -> None:
        from gembawalk.core.changes import transitions
        from gembawalk.tui.dialogs.phases import Phases

        async def move(target: Phase) -> None:
            if target is not self.board.speaker_context.phase:
                await self.through_gate(partial(transitions.set_phase, self.session, target))

        await self.open(Phases(self.board, partial(transitions.preview_phase, self.session)), move)

    async def do_mode(self) -> None:
        from gembawalk.core.changes import transitions
        from gembawalk.tui.dialogs.picker import Option, Picker

        options = [
            Option(mode, mode, [Span("now" if mode is self.board.mode else "", "green")])
            for mode in Mode
        ]
        picker = Picker(
            "Mode", options, detail=lambda mode, width: paragraph(capital(ASKS[mode]) + ".", width)
        )
        await self.open(
            picker,
            lambda mode: self.through_gate(partial(transitions.set_mode, self.session, mode)),
        )

    async def do_escalations(self) -> None:
        from gembawalk.tui.dialogs.inbox import Inbox

        await self.screen.deciding.saved()
        await self.open(
            Inbox(self.board, lambda raised: self.save_in_background(self._withdraw(raised))),
            self._resolve,
        )

    async def _withdraw(self, raised: Escalation) -> None:
        from gembawalk.core.gates import violations

        self.board.tell(
            f"Withdrawn: {await violations.withdraw(self.session, raised.id)}.", "muted"
        )
        await self.screen.loader.reload()

    async def _resolve(self, raised: Escalation) -> None:
        from gembawalk.tui.dialogs.prompt import Prompt

        if raised.kind not in (EscalationKind.QUESTION, EscalationKind.BYPASS):
            return await self.through_gate(await self._attempt_for(raised), raised.item or "")

        async def answer(text: str) -> None:
            await inbox.answer(self.session, raised.id, text)
            self.screen.spawn(self.screen.loader.reload())

        title = "Answer" if raised.kind is EscalationKind.QUESTION else "Acknowledge"
        parse = partial(required, what="the answer")
        return await self.open(Prompt(title, parse, about=raised.with_options), answer)

    async def _attempt_for(self, raised: Escalation) -> Attempt:
        from gembawalk.core.changes import transitions
        from gembawalk.core.gates import violations

        if raised.kind is EscalationKind.ROSTER:
            return partial(transitions.accept_roster, self.session)
        if raised.kind is EscalationKind.RECORD:
            return partial(transitions.take_record, self.session)
        if (held := (await violations.open_violations(self.session)).get(raised.id)) is None:
            raise GembaError("that has been released")
        # The decision that was held goes through whole, where this walk still has it.
        if held.item and held.item in self.board.held and not self.board.choice(held.item):
            return self.board.held[held.item]
        return partial(transitions.retry, self.session, held.transition)

    async def do_review(self) -> None:
        from gembawalk.core.changes import items
        from gembawalk.tui.dialogs.picker import Option, Picker
        from gembawalk.tui.dialogs.prompt import Prompt

        brief = await self.current()
        item, holding = brief.case.item.id, {held.persona for held in brief.holds}
        personas = sorted(
            (each.persona for each in self.board.purviews), key=lambda p: p.id not in holding
        )
        options = [
            Option((p.id, False), p.role, [Span("would hold it" if p.id in holding else "", "red")])
            for p in personas
        ]
        if "secret_in_diff" in brief.findings and personas:
            options.insert(
                1,
                Option((personas[0].id, True), f"{personas[0].role}, and its secrets are rotated"),
            )

        async def chosen(who: tuple[str, bool]) -> None:
            async def keep(note: str) -> None:
                await items.review(
                    self.session,
                    item,
                    who[0],
                    note,
                    rotated=who[1],
                    seen=brief.case.evidence.fingerprint,
                )
                self.board.tell(
                    f"Your review of {item} is recorded. It lapses if the diff changes.", "green"
                )
                await self.screen.loader.reload()

            parse = partial(required, what="a review's note")
            prompt = Prompt(
                f"Review of {item}", parse, placeholder="What did you look at, and find?"
            )
            await self.open(prompt, lambda note: self.save_in_background(keep(note)))

        await self.open(Picker(f"Record a review of {item} for", options), chosen)
