"""Keys for talking: with the Project Manager, or with one persona. Answers stream in as they come."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from gembawalk.core.models.gateway import OnText
from gembawalk.core.routing import lead_persona
from gembawalk.domain.base.errors import GembaError, required
from gembawalk.domain.personas.persona import PROJECT_MANAGER
from gembawalk.domain.routing.leads import NO_PERSONA
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.domain.walk.walk import Choice
from gembawalk.tui.keymap import Command
from gembawalk.tui.rows import Span
from gembawalk.tui.state.notes import Stream
from gembawalk.tui.state.view import Tab
from gembawalk.tui.walk.commands.context import Context, handlers

_REPAINT_SECONDS = 0.1


async def _idle_item(ui: Context) -> str:
    item = (await ui.current_brief()).case.item.id
    if item in ui.notes.streams:
        raise GembaError(f"an answer is still coming; {ui.keys[Command.BACK]} cancels it")
    return item


@handlers.on(Command.SAY)
async def say(ui: Context) -> None:
    from gembawalk.core.talk import conversation
    from gembawalk.tui.dialogs.prompt import Prompt

    item = await _idle_item(ui)

    def send(text: str) -> None:
        ui.view.open_tab(Tab.CONVERSATION)
        answer = partial(conversation.say, ui.session, item, text, speaker_context=ui.notes.context)
        _stream(ui, item, PROJECT_MANAGER, answer)

    parse, hint = partial(required, what="what you say"), "Ask, object, or say what you want"
    await ui.open(Prompt("Say to the Project Manager", parse, placeholder=hint), send)


@handlers.on(Command.CONSULT)
async def consult(ui: Context) -> None:
    from gembawalk.core.talk import consults
    from gembawalk.tui.dialogs.picker import Option, Picker
    from gembawalk.tui.dialogs.prompt import Prompt

    item, roster, personas = await _idle_item(ui), ui.session.roster, ui.board.likely_personas()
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

        async def answer(question: str, on_text: OnText) -> None:
            plan = await consults.plan(ui.session, who, question, item, skill)
            await consults.consult(ui.session, plan, on_text)

        def send(typed: str) -> None:
            ui.view.open_tab(Tab.CONVERSATION)
            _stream(ui, item, who, partial(answer, typed.strip() or usual))

        await ui.open(Prompt(f"Ask the {roster.role(who)}", str, placeholder=usual), send)

    await ui.open(Picker("Consult", options, prompt="a persona, or a skill"), chosen)


@handlers.on(Command.LEAD)
async def choose_lead(ui: Context) -> None:
    from gembawalk.core.routing import lead_status
    from gembawalk.tui.dialogs.picker import Option, Picker

    case = (await ui.current_brief()).case
    why = lead.why if (lead := ui.agenda.leads.get(ui.agenda.cursor)) else ""
    personas = [Option(persona.id, persona.role) for persona in ui.board.likely_personas()]
    options = [Option("", "Automatic"), *personas, Option(NO_PERSONA, "Nobody")]

    async def save(who: str) -> None:
        if who:
            await lead_persona.switch(ui.session, who, case)
        else:
            await lead_status.set_auto(ui.session, True)
        await ui.loader.reload()

    picker = Picker("Lead persona", options, prompt="a persona", about=lambda _: Span(why, "muted"))
    await ui.open(picker, lambda who: ui.save_in_background(save(who)))


def follow_up(ui: Context, choice: Choice, outcome: Outcome) -> None:
    from gembawalk.core.talk import consults

    async def answer(on_text: OnText) -> None:
        if cause := (await consults.follow_up(ui.session, choice, outcome, on_text)).cause:
            raise GembaError(cause)

    if consults.needs_follow_up(choice, outcome):
        _stream(ui, choice.item, choice.persona, answer)


def _stream(
    ui: Context, item: str, speaker: str, answer: Callable[[OnText], Awaitable[object]]
) -> None:
    loop, repaint_at = asyncio.get_running_loop(), 0.0

    def on_text(piece: str) -> None:
        nonlocal repaint_at
        stream.add(piece)
        if loop.time() >= repaint_at and ui.agenda.cursor == item:
            repaint_at = loop.time() + _REPAINT_SECONDS
            loop.call_at(repaint_at, ui.redraw)

    async def receive() -> None:
        role = ui.session.roster.role(speaker)
        try:
            await answer(on_text)
            if ui.agenda.cursor != item and ui.notes.context.with_model:
                ui.view.tell(f"The {role} has answered on {item}.", "muted")
        except GembaError as error:
            ui.view.tell(f"No answer from the {role}: {error}.", "yellow")
        stream.finish()
        await ui.loader.reload()

    ui.notes.follow(item, stream := Stream(speaker, ui.spawn(receive()), []))
    stream.task.add_done_callback(lambda _: ui.redraw())
