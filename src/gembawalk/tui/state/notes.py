"""What the personas say about each item, who may speak, and what models have answered."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.core.models.consent import Status
from gembawalk.domain.notes.choosing import Panel, SpeakerContext
from gembawalk.domain.notes.note import Filter, Note, Occasion
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.framing import Framing


class Stream(Struct):
    """An answer that is on its way."""

    speaker: str
    task: asyncio.Future[None]
    pieces: list[str]
    done: bool = False

    def add(self, piece: str) -> None:
        self.pieces.append(piece)

    def finish(self) -> None:
        self.done = True


class NotesState:
    def __init__(self, context: SpeakerContext, models: Status, now: Callable[[], float]) -> None:
        self.context, self.models, self.cost, self._now = context, models, "", now
        self.asked: set[str] = set()
        """The items on which the operator has asked for perspectives."""
        self.awaiting_model: set[str] = set()
        self.framings: dict[str, Framing] = {}
        self.streams: dict[str, Stream] = {}
        self.across_agenda: list[Note] = []
        self._by_model: dict[str, dict[str, Note | None]] = {}
        self._panels: dict[str, tuple[Brief, Panel]] = {}
        self._unsaved_filters = 0

    def _use(self, context: SpeakerContext) -> None:
        if context != self.context:
            self.context, self._panels = context, {}

    def refresh(self, stored: SpeakerContext) -> None:
        """Take over the stored context, but for what is newer here or is never stored."""
        own = self.context
        newest = own.filter if self._unsaved_filters else stored.filter
        self._use(replace(stored, filter=newest, snoozed=own.snoozed, said_once=own.said_once))

    def set_models(self, models: Status) -> None:
        self.models = models
        self._use(replace(self.context, with_model=models.usable))

    def set_cost(self, cost: str) -> None:
        self.cost = cost

    def set_filter(self, wanted: Filter) -> None:
        """The filter wins over the stored one until `filter_saved` is called."""
        self._use(replace(self.context, filter=wanted))
        self._unsaved_filters += 1

    def filter_saved(self) -> None:
        self._unsaved_filters -= 1

    def snooze(self, personas: set[str], on: bool) -> None:
        snoozed = self.context.snoozed
        self._use(replace(self.context, snoozed=snoozed | personas if on else snoozed - personas))

    def dismiss(self, note: Note) -> None:
        dismissed = self.context.dismissed | {(note.item, note.about), (note.item, note.persona)}
        self._use(replace(self.context, dismissed=dismissed))
        self.model_notes(note.item).pop(note.persona, None)

    def say_once(self, signals: Iterable[str]) -> None:
        self._use(replace(self.context, said_once=frozenset(signals)))

    def set_across_agenda(self, notes: list[Note]) -> None:
        self.across_agenda = notes

    def ask(self, item: str) -> None:
        self.asked.add(item)

    @contextmanager
    def asking_model(self, item: str) -> Iterator[None]:
        self.awaiting_model.add(item)
        try:
            yield
        finally:
            self.awaiting_model.discard(item)

    def model_notes(self, item: str) -> dict[str, Note | None]:
        """Answers are added to this, by persona. After `forget`, a late one goes nowhere."""
        return self._by_model.setdefault(item, {})

    def set_framing(self, item: str, framing: Framing) -> None:
        self.framings[item] = framing

    def forget(self, item: str) -> None:
        self._by_model.pop(item, None)
        self.framings.pop(item, None)

    def follow(self, item: str, stream: Stream) -> None:
        self.streams[item] = stream
        stream.task.add_done_callback(lambda _: self.streams.pop(item, None))

    def panel(self, brief: Brief) -> Panel:
        item = brief.case.item.id
        occasion = Occasion.ASKED if item in self.asked else Occasion.AGENDA
        known = self._panels.get(item)
        if not known or known[0] is not brief or known[1].occasion is not occasion:
            context = self.context
            if (
                item in self.asked
            ):  # personas then also say what is otherwise said once for the walk
                context = replace(context, said_once=frozenset())
            known = self._panels[item] = brief, brief.panel(context, occasion)
        return known[1]

    def about(self, brief: Brief | None) -> list[Note]:
        if brief is None:
            return []
        by_model = self.model_notes(brief.case.item.id) if self.context.with_model else {}
        return self.panel(brief).notes(self._now(), by_model)

    def framing(self, brief: Brief) -> Framing:
        worded = self.framings.get(brief.case.item.id) if self.context.with_model else None
        return worded if worded and worded.actions == brief.framing.actions else brief.framing
