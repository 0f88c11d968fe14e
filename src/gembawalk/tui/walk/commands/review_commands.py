"""Record a review, or say that a secret is rotated or is no secret."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from gembawalk.domain.base.errors import GembaError, required
from gembawalk.domain.base.text import count
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.work.secrets import SECRET_CHECK, CommittedSecret, How, in_history
from gembawalk.tui.keymap import Command
from gembawalk.tui.rows import Span
from gembawalk.tui.walk.commands.context import Context, handlers

Next = Callable[[], Awaitable[None]]
_QUESTIONS = {"rotated": "What replaced it, and when?", "dismissed": "Why is it no secret?"}


@handlers.on(Command.REVIEW)
async def review(ui: Context) -> None:
    from gembawalk.tui.dialogs.picker import Option

    brief = await ui.current_brief()
    item, secrets = brief.case.item, brief.case.scan.secrets
    holding = {held.persona for held in brief.holds}
    purviews = ui.board.overview.purviews if item.tracked else ()
    options = []
    for each in sorted(purviews, key=lambda each: each.persona.id not in holding):
        persona, reviewed = each.persona, partial(_review, ui, brief, each.persona.id)
        aside = [Span("would hold it" if persona.id in holding else "", "red")]
        options.append(Option[Next](reviewed, persona.role, aside))
        if in_history(secrets) and each.purview.has_check(SECRET_CHECK):
            label = f"{persona.role}, and its secrets are rotated"
            options.append(Option(partial(reviewed, rotated=in_history(secrets)), label))
    if not options and not secrets:
        raise GembaError(f"{item.id} is not an item of work in a tracker")

    from gembawalk.tui.dialogs.secrets import SecretsPicker

    picker = SecretsPicker(
        f"Record a review of {item.id} for", secrets, partial(_rule, ui, None), options
    )
    await ui.open(picker, lambda go_on: go_on())


async def settle_secrets(ui: Context, secrets: Sequence[CommittedSecret], then: Next) -> None:
    """Ask about the secrets that hold a gate. `then` is called once an answer is saved."""
    from gembawalk.tui.dialogs.secrets import SecretsPicker

    await ui.open(
        SecretsPicker("Secrets", secrets, partial(_rule, ui, then)), lambda go_on: go_on()
    )


async def _review(
    ui: Context, brief: Brief, persona: str, rotated: Sequence[CommittedSecret] = ()
) -> None:
    from gembawalk.core.changes import items
    from gembawalk.tui.dialogs.prompt import Prompt

    item, seen = brief.case.item.id, brief.case.evidence.version
    shown = [each.fingerprint for each in rotated]

    async def save(note: str) -> None:
        await items.review(
            ui.session, item, persona, note, rotated=bool(shown), seen=seen, shown=shown
        )
        ui.view.tell(f"Your review of {item} is recorded. It lapses if the diff changes.", "green")
        await ui.loader.reload()

    parse = partial(required, what="a review's note")
    about = "\n".join(f"Rotated: {each}" for each in rotated)
    prompt = Prompt(
        f"Review of {item}", parse, placeholder="What did you look at, and find?", about=about
    )
    await ui.open(prompt, lambda note: ui.save_in_background(save(note)))


async def _rule(
    ui: Context, then: Next | None, how: How, secrets: Sequence[CommittedSecret]
) -> None:
    from gembawalk.core.changes.secrets import rule_on
    from gembawalk.tui.dialogs.prompt import Prompt

    async def save(reason: str) -> None:
        await rule_on(ui.session, [each.id for each in secrets], how, reason)
        ui.view.tell(f"Recorded {count(len(secrets), 'secret')} as {how}.", "green")
        ui.spawn(ui.loader.reload())
        if then and not ui.view.in_dialog:
            await then()

    title = "Rotated" if how == "rotated" else "Not a secret"
    about = "\n".join(each.in_full for each in secrets)
    prompt = Prompt(
        title, partial(required, what="the reason"), placeholder=_QUESTIONS[how], about=about
    )
    await ui.open(prompt, lambda reason: ui.save_in_background(save(reason)))
