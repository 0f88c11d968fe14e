"""All that the operator is shown about one item, and the choices that can be made from it."""

from collections.abc import Container, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.dates import future_day
from gembawalk.domain.base.errors import UsageError
from gembawalk.domain.base.events import Event
from gembawalk.domain.base.text import shorten
from gembawalk.domain.gates.rule import Objection
from gembawalk.domain.gates.scope import CheckResult
from gembawalk.domain.notes.choosing import Panel, SpeakerContext, choose, signals_named
from gembawalk.domain.notes.note import Occasion
from gembawalk.domain.personas.persona import Persona
from gembawalk.domain.prompts.context import Context, build
from gembawalk.domain.signals import Finding
from gembawalk.domain.walk.escalations import Escalation, EscalationKind
from gembawalk.domain.walk.framing import Framing
from gembawalk.domain.walk.transcript import Turn
from gembawalk.domain.walk.walk import Choice, Decision, Verb
from gembawalk.domain.work.actions import (
    MAX_TEXT_LENGTH,
    OFF_TRACKER,
    REVIEWS,
    Action,
    Kind,
    bounded,
)
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.items import PULL_REQUEST


class Brief(Struct, frozen=True):
    case: Case
    version: str
    findings: dict[str, Finding]
    framing: Framing
    escalations: tuple[Escalation, ...] = ()
    holds: tuple[Objection, ...] = ()
    """What would hold it, by rule, if it were closed now."""
    checks: tuple[CheckResult, ...] = ()
    """What that gate would look at."""
    decisions: tuple[Decision, ...] = ()
    events: tuple[Event, ...] = ()
    lifecycle: str = ""
    """An epic's recent `epic.create`, `epic.start` or `epic.end`."""
    turns: tuple[Turn, ...] = ()
    changes: tuple[str, ...] = ()
    """What is new since the operator last saw it."""

    @property
    def question(self) -> Escalation | None:
        return next((e for e in self.escalations if e.kind is EscalationKind.QUESTION), None)

    @property
    def to_answer(self) -> Escalation | None:
        """The question that is all there is to decide, since nothing is proposed."""
        return None if self.framing.actions else self.question

    def findings_of(self, persona: Persona) -> list[Finding]:
        return [self.findings[name] for name in signals_named(persona) if name in self.findings]

    def material(self, persona: Persona, tokens: int, keep: Container[str]) -> Context:
        """The item as `persona` is shown it."""
        return build(self.case, persona.context, self.findings_of(persona), tokens, keep)

    def panel(self, speaker_context: SpeakerContext, occasion: Occasion) -> Panel:
        return choose(speaker_context, self.case, self.findings, occasion, self.lifecycle)

    def kinds(self) -> list[Kind]:
        """The kinds of action that make sense for this item."""
        answerable = any(escalation.answerable for escalation in self.escalations)
        kinds = list(Kind) if self.case.item.tracked else OFF_TRACKER
        if self.case.item.type != PULL_REQUEST:
            kinds = [kind for kind in kinds if kind not in REVIEWS]
        return [kind for kind in kinds if answerable or kind is not Kind.ANSWER]

    def with_target(self, action: Action) -> Action:
        """An answer goes to the item's first open escalation, unless it names one.

        An answer that is an option's number is given in that option's words.
        """
        item = self.case.item
        if action.item != item.id:
            return action
        if action.kind in REVIEWS and action.kind not in self.kinds():
            raise UsageError(f"'{action.kind}' cannot apply to {item.id}: it is not a pull request")
        if action.kind not in self.kinds():
            lack = "no open question" if action.kind is Kind.ANSWER else "no tracker to write to"
            raise UsageError(f"'{action.kind}' cannot apply to {item.id}: it has {lack}")
        if action.kind is Kind.ANSWER:
            asked = next(each for each in self.escalations if each.answerable)
            option = asked.meaning(action.value)
            # An option that is itself a number would be taken for another one when it is stored.
            value = option if asked.meaning(option) == option else action.value
            return replace(action, item=asked.id, value=value)
        return action

    def choose(
        self,
        verb: Verb,
        now: float,
        *,
        actions: Sequence[Action] = (),
        note: str = "",
        until: str = "",
        persona: str = "",
    ) -> Choice:
        item, note = self.case.item, bounded(note.strip(), "the note")
        if verb is Verb.RATIFY:
            return Choice(item.id, verb, self.framing.actions, note, accepts=self.framing.accepts)
        if verb is Verb.REJECT and (question := self.to_answer):
            declined = shorten(f"Declined to answer. {note}".strip(), MAX_TEXT_LENGTH)
            return Choice(item.id, verb, (Action(Kind.ANSWER, question.id, declined),), note)
        if verb in (Verb.MODIFY, Verb.REJECT):
            chosen = self.framing.instead(tuple(map(self.with_target, actions)), note)
            if verb is Verb.REJECT:
                return Choice(item.id, verb, chosen, note, proposal=self.framing.proposal(item.id))
            # Finished work is accepted along with a follow-up or a label, unless it is reopened.
            accepts = self.framing.accepts and not any(action.stage for action in chosen)
            return Choice(item.id, verb, chosen, note, accepts=accepts)
        if verb is Verb.DEFER:
            day = future_day(until or "1w", now)
            write = (Action(Kind.DEFER, item.id, day),) if item.tracked and item.live else ()
            return Choice(item.id, verb, write, note, until=day)
        return Choice(item.id, verb, note=note, persona=persona)
