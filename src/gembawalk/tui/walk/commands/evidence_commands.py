"""Keys that correct an item's evidence."""

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import capital
from gembawalk.domain.work.evidence import Commit
from gembawalk.tui.keymap import Command
from gembawalk.tui.rows import Span
from gembawalk.tui.walk.commands.context import Context, handlers


@handlers.on(Command.UNLINK)
async def unlink(ui: Context) -> None:
    """An item's one likely commit goes at once. Of any others, the operator picks."""
    from gembawalk.core.changes import manual_links
    from gembawalk.tui.dialogs.picker import Option, Picker

    ui.session.must_be_writable()
    case = (await ui.current_brief()).case
    item, commits = case.item.id, [each for each in case.evidence.commits if not each.pull]
    if not case.item.tracked or not commits:
        raise GembaError("this has no commit to remove")

    async def remove(commit: Commit) -> None:
        await manual_links.unlink(ui.session, item, commit.sha)
        undo = f"{ui.keys[Command.UNDO]} takes that back."
        ui.view.tell(f"{commit.sha[:7]} is no longer {item}'s work. {undo}", "muted")
        await ui.loader.reload()

    def begin(commit: Commit) -> None:
        ui.saves.remember_unlink(item, commit, ui.agenda.settled)
        ui.save_in_background(remove(commit))

    likely = [each for each in commits if each.likely_because and not each.child]
    if len(likely) == 1:
        return begin(likely[0])
    options = [
        Option(
            each,
            each.subject,
            [Span("likely " if each.likely_because else "", "yellow"), Span(each.sha[:7], "muted")],
        )
        for each in sorted(commits, key=lambda each: (not each.likely_because, -each.at))
    ]
    picker = Picker(
        f"Remove a commit from {item}",
        options,
        about=lambda each: Span(capital(each.how_linked or "named in its message"), "muted"),
    )
    return await ui.open(picker, begin)


def put_back(ui: Context) -> None:
    """Undo the last removal, which has to be stored by now."""
    from gembawalk.core.changes import manual_links

    item, commit, _ = ui.saves.take_last_unlink()

    async def link() -> None:
        await manual_links.put_back(ui.session, item, commit)
        ui.view.tell(f"{commit.sha[:7]} is {item}'s work again.", "muted")
        await ui.loader.reload()

    ui.save_in_background(link())
