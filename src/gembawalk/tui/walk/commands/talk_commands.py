"""Keys for talking: with the Project Manager, or with one persona. Answers stream in as they come."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from gembawalk.domain.base.errors import GembaError, required
from gembawalk.domain.personas.persona import PROJECT_MANAGER
from gembawalk.domain.routing.leads import NO_PERSONA
from gembawalk.domain.walk.walk import Choice
from gembawalk.tui.board import Stream
from gembawalk.tui.rows import Span, paragraph
from gembawalk.tui.walk.commands.group import Keys

_REPAINT_SECONDS = 0.1
Speech = Callable[[Callable[[str], None]], Awaitable[object]]


class Talking(Keys):
    async def _quiet_item(self) -> str:
        item = (await self.current()).case.item.id
        if item in self.board.streams:
            raise GembaError(f"an answer is still coming; {self.board.keys['back']} cancels it")
        return item

    async def do_say(self) -> None:
        from gembawalk.core.talk import conversation
        from gembawalk.tui.dialogs.prompt import Prompt

        item = await self._quiet_item()

        def say(text: str) -> None:
            self.board.tab = "Conversation"
            self._stream(
                item,
                PROJECT_MANAGER,
                partial(
                    conversation.say,
                    self.session,
                    item,
                    text,
                    speaker_context=self.board.speaker_context,
                ),
            )

        parse = partial(required, what="what you say")
        await self.open(
            Prompt(
                "Say to the Project Manager", parse, placeholder="Ask, object, or say what you want"
            ),
            say,
        )

    async def do_consult(self) -> None:
        from gembawalk.core.talk import consults
        from gembawalk.tui.dialogs.picker import Option, Picker
        from gembawalk.tui.dialogs.prompt import Prompt

        item, roster = await self._quiet_item(), self.session.roster
        personas = self.board.likely_personas()
        options: list[Option[tuple[str, str | None]]] = [
            Option((p.id, None), p.role, [Span(p.perspective.category, "muted")]) for p in personas
        ]
        options += [
            Option((p.id, name), f"{p.role}: {roster.skills[name].description}")
            for p in personas
            for name in p.skills
            if name in roster.skills
        ]

        async def chosen(pick: tuple[str, str | None]) -> None:
            who, skill = pick
            usual = f"{roster.skills[skill].description}." if skill else "What do you make of this?"

            def ask(typed: str) -> None:
                async def speech(on_text: Callable[[str], None]) -> None:
                    plan = await consults.plan(
                        self.session, who, typed.strip() or usual, item, skill
                    )
                    await consults.consult(self.session, plan, on_text)

                self.board.tab = "Conversation"
                self._stream(item, who, speech)

            await self.open(Prompt(f"Ask the {roster.role(who)}", str, placeholder=usual), ask)

        await self.open(Picker("Consult", options, prompt="a persona, or a skill"), chosen)

    async def do_lead(self) -> None:
        from gembawalk.core.routing import lead_persona, lead_status
        from gembawalk.tui.dialogs.picker import Option, Picker

        board, case = self.board, (await self.current()).case
        why = lead.why if (lead := board.leads.get(board.cursor)) else ""
        options = [
            Option("", "Automatic"),
            *(Option(p.id, p.role) for p in board.likely_personas()),
            Option(NO_PERSONA, "Nobody"),
        ]

        async def choose(who: str) -> None:
            await (
                lead_persona.switch(self.session, who, case)
                if who
                else lead_status.set_auto(self.session, True)
            )
            await self.screen.loader.reload()

        picker = Picker(
            "Lead persona",
            options,
            prompt="a persona",
            detail=lambda _, width: paragraph(why, width, "muted"),
        )
        await self.open(picker, lambda who: self.save_in_background(choose(who)))

    def hand_over(self, choice: Choice) -> None:
        from gembawalk.core.talk import consults

        self._stream(choice.item, choice.persona, partial(consults.hand_over, self.session, choice))

    def _stream(self, item: str, speaker: str, speech: Speech) -> None:
        board, loop, due = self.board, asyncio.get_running_loop(), False

        def repaint() -> None:
            nonlocal due
            due = False
            self.screen.redraw()

        def on_text(piece: str) -> None:
            nonlocal due
            stream.pieces.append(piece)
            if not due and board.cursor == item:
                due = True
                loop.call_later(_REPAINT_SECONDS, repaint)

        async def listen() -> None:
            role = self.session.roster.role(speaker)
            try:
                await speech(on_text)
                if board.cursor != item and board.speaker_context.with_model:
                    board.tell(f"The {role} has answered on {item}.", "muted")
            except GembaError as error:
                board.tell(f"No answer from the {role}: {error}.", "yellow")
            stream.done = True
            await self.screen.loader.reload()

        def ended(_: object) -> None:
            board.streams.pop(item, None)
            self.screen.redraw()

        stream = board.streams[item] = Stream(speaker, self.screen.spawn(listen()))
        stream.task.add_done_callback(ended)
