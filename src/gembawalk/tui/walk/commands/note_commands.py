"""Keys for perspectives: asking for them, quieting them, and switching models on."""

from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from gembawalk.core.models import consent
from gembawalk.core.notes import noise
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.notes.note import MAX_CAP, Filter
from gembawalk.tui.rows import Span
from gembawalk.tui.walk.commands.group import Keys

_EVERYONE = ""


class Hushing(Keys):
    def _filter(self, wanted: Filter, store: Callable[[], Awaitable[object]]) -> None:
        """It shows at once, and is stored behind the screen, in the order of the keys."""
        board = self.board
        self.session.must_be_writable()
        board.speaker_context = replace(board.speaker_context, filter=wanted)
        board.filter_writes += 1

        async def keep() -> None:
            try:
                await store()
            finally:
                board.filter_writes -= 1

        self.save_in_background(keep())
        self.screen.redraw()

    def _mute(self, name: str, on: bool) -> None:
        wanted = noise.muted(self.board.speaker_context.filter, name, on)
        self._filter(wanted, lambda: noise.mute(self.session, name, on))

    def _hide(self, name: str, on: bool) -> None:
        old = self.board.speaker_context.filter
        wanted = replace(old, hidden_categories=noise.toggled(old.hidden_categories, name, on))
        self._filter(wanted, lambda: noise.hide(self.session, name, on))

    def _snooze(self, name: str, on: bool) -> None:
        speaker_context = self.board.speaker_context
        who = {persona.id for persona in speaker_context.personas} if name == _EVERYONE else {name}
        self.board.speaker_context = replace(
            speaker_context,
            snoozed=speaker_context.snoozed | who if on else speaker_context.snoozed - who,
        )
        self.screen.redraw()

    def do_unmute(self, name: str) -> None:
        self._mute(name, False)

    def do_unhide(self, name: str) -> None:
        self._hide(name, False)

    def do_wake(self, name: str = _EVERYONE) -> None:
        self._snooze(name, False)

    def _cap(self, by: int) -> None:
        old = self.board.speaker_context.filter
        cap = max(0, min(old.cap + by, MAX_CAP))
        self._filter(replace(old, cap=cap), lambda: noise.cap(self.session, cap))
        self.board.tell(f"At most {cap} may speak on an item.", "muted")

    def do_cap_up(self) -> None:
        self._cap(1)

    def do_cap_down(self) -> None:
        self._cap(-1)

    def _personas(self, quiet: tuple[str, ...] | frozenset[str]) -> dict[str, str]:
        """Those speaking now come first, then those already quiet: the likely ones to change."""
        board = self.board
        speaking = [note.persona for note in board.notes(board.brief)] if board.brief else []
        names = dict.fromkeys(
            [*speaking, *sorted(quiet), *(p.id for p in board.speaker_context.personas)]
        )
        return {name: self.session.roster.role(name) for name in names}

    async def _toggles(
        self,
        title: str,
        word: str,
        labels: dict[str, str],
        is_on: Callable[[str], bool],
        switch: Callable[[str, bool], None],
    ) -> None:
        from gembawalk.tui.dialogs.toggles import Toggles

        await self.open(Toggles(title, Span(word, "yellow"), labels, is_on, switch))

    async def do_mute(self) -> None:
        def quiet() -> tuple[str, ...]:
            return (
                self.board.speaker_context.filter.muted
                + self.board.speaker_context.filter.on_demand
            )

        labels = self._personas(quiet())
        await self._toggles(
            "Mute (gates still hold)",
            "muted",
            labels,
            lambda name: name in quiet(),
            self._mute,
        )

    async def do_filter(self) -> None:
        names = {
            *self.session.roster.categories,
            *self.board.speaker_context.filter.hidden_categories,
        }
        labels = {name: name for name in sorted(names)}
        await self._toggles(
            "Hide categories",
            "hidden",
            labels,
            lambda name: name in self.board.speaker_context.filter.hidden_categories,
            self._hide,
        )

    async def do_snooze(self) -> None:
        def snoozed(name: str) -> bool:
            speaker_context = self.board.speaker_context
            return all(
                p.id in speaker_context.snoozed
                for p in speaker_context.personas
                if name in (p.id, _EVERYONE)
            )

        labels = {_EVERYONE: "Everyone"} | self._personas(self.board.speaker_context.snoozed)
        await self._toggles("Snooze until you quit", "snoozed", labels, snoozed, self._snooze)

    async def _rate(self, useful: bool) -> None:
        self.session.must_be_writable()
        board, brief = self.board, await self.current()
        if board.narrow and board.pane != "sidebar":
            board.pane = "sidebar"  # nothing is rated unseen
            return
        if not (notes := board.notes(brief)):
            raise GembaError("there is no note here")
        note = notes[min(board.note_at, len(notes) - 1)]
        role = self.session.roster.role(note.persona)
        if not useful:
            board.speaker_context = replace(
                board.speaker_context,
                dismissed=board.speaker_context.dismissed
                | {(note.item, note.about), (note.item, note.persona)},
            )
            board.by_model.get(note.item, {}).pop(note.persona, None)
        board.tell(
            f"{role}'s note is marked {'useful' if useful else 'as noise, and stays gone'}.",
            "muted",
        )

        async def keep() -> None:
            if await noise.rate(self.session, note, useful):
                board.tell(
                    f"{role} now speaks only when asked. {board.keys['mute']} undoes that.",
                    "yellow",
                )
            await self.screen.loader.reload()

        self.save_in_background(keep())

    async def do_useful(self) -> None:
        await self._rate(True)

    async def do_noise(self) -> None:
        await self._rate(False)

    def do_pick_note(self, number: str) -> None:
        self.board.note_at, self.board.pane = int(number), "sidebar"

    async def do_ask(self) -> None:
        board = self.board
        brief = await self.current()
        if board.narrow and board.pane == "sidebar":
            board.pane = "agenda"
            return
        before = board.notes(brief)
        board.asked.add(board.cursor)
        if board.narrow or board.wide:
            board.pane = "sidebar"
        elif not board.speaker_context.with_model and len(board.notes(brief)) == len(before):
            board.tell("Nobody has more to say by rule.", "muted")
        self.screen.prefetcher.rest()

    async def do_models(self) -> None:
        """They go on only from the prompt that names the endpoint and what is sent."""
        board = self.board
        if board.models.usable:
            await self.switch_models(False)
        elif self.session.caller.offline:
            raise GembaError("this walk was started with --offline")
        elif not board.models.credentials:
            raise GembaError("there are no credentials: set ANTHROPIC_API_KEY, and start again")
        elif board.offer_seen:
            await self.switch_models(True)
        else:
            board.offering_models = True

    async def switch_models(self, on: bool) -> None:
        board = self.board
        board.offering_models = False
        board.models = await consent.switch(self.session, on)
        board.speaker_context = replace(board.speaker_context, with_model=board.models.usable)
        if board.models.on is not on:
            raise GembaError("GEMBAWALK_MODELS is set, and overrules this")
        board.tell(
            "Models are on."
            if on
            else f"Notes come from rules. {board.keys['models']} offers models again.",
            "muted",
        )

    async def do_back(self) -> None:
        board = self.board
        if board.preview:
            board.preview = None
        elif stream := board.streams.get(board.cursor):
            stream.task.cancel()
            board.tell("Cancelled. Nothing of the answer is kept.", "muted")
        elif board.pane != "agenda" or board.wide:
            board.pane, board.wide = "agenda", False
        elif board.offer_seen:
            await self.switch_models(False)
