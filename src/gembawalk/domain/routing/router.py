"""Pick the persona that fits a task, or nobody, and say why."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import log

from msgspec import Struct

from gembawalk.domain.base.text import capital, listing, shorten
from gembawalk.domain.personas.persona import Persona, Routing
from gembawalk.domain.routing.classifier import NOBODY, Model, Weighed, softmax
from gembawalk.domain.routing.facts import MAX_CORRECTIONS, Fact, Memory, Rules, Task
from gembawalk.domain.routing.leads import Correction
from gembawalk.domain.routing.words import BREAKS, FILLERS, Title, read, sounds_foreign

__all__ = ["Detection", "Router", "Task"]

_MIN_CHANCE = 0.005
"""The least chance that wording leaves any persona, so that facts can still outweigh it."""
_CLOSE_CALL = 0.5
"""A runner-up with this share of the winner's chance makes a close call."""
_MAX_TRUSTED_LENGTH = 4000
_LOW_TRUST = 0.35
_USUAL_KNOWN_SHARE = 0.55


class Detection(Struct, frozen=True):
    persona: str | None
    confidence: float
    """How likely it is that the first of the ranking fits, so low when `persona` is None."""
    ranking: tuple[str, ...]
    why: str
    between: tuple[str | None, ...] = ()
    """In a close call, the contenders, best first. None stands for nobody."""

    @property
    def close(self) -> bool:
        return bool(self.between)


class Router:
    def __init__(
        self, personas: Sequence[Persona], model: Model, corrections: Iterable[Correction] = ()
    ) -> None:
        """`corrections` come oldest first, and may name a persona that is otherwise not routed to."""
        self._model = model
        enabled = {each.id: each.routing for each in personas if each.routing.enabled}
        kept = [(text, who) for text, who in corrections if who is None or who in enabled]
        latest = kept[-MAX_CORRECTIONS:]
        self._memory = Memory(latest, model.vocabulary.verbs)
        self._rules = [Rules(id, routing) for id, routing in enabled.items()]
        taught = {*model.classes, *(who for _, who in latest)}
        self.routable = tuple(id for id in enabled if id in taught or enabled[id] != Routing())

    def detect(self, task: Task) -> Detection:
        title = read(task.text, self._model.vocabulary.verbs)
        words = [*title.tags, *title.words]
        facts = [fact for rules in self._rules for fact in rules.facts(task, words)]
        facts += task.plain_work_facts()
        facts += self._memory.facts(task.text, self._worded_for)
        familiar = self._familiarity(title)
        weighed = self._model.weigh(title) if familiar else []
        chances = self._chances(weighed, facts)

        order = sorted(chances, key=lambda id: -chances[id])
        ranking, best = tuple(id for id in order if id != NOBODY), order[0]
        own = sorted((fact for fact in facts if fact.persona == best), key=lambda f: -f.weight)
        trust = 1.0 if own else familiar
        if len(task.text) > _MAX_TRUSTED_LENGTH:  # only its start was read
            trust = min(trust, _LOW_TRUST)
        reasons = [fact.reason for fact in own[:3]] + self._wording(weighed, best, title)
        if best == NOBODY and not own:
            plain = "it reads as plain work" if familiar else "it has no words that routing knows"
            reasons = [f"no specialist fits: {plain}", *reasons]
        near = [id or None for id in order[:3] if chances[id] >= _CLOSE_CALL * chances[best]]
        return Detection(
            persona=best or None,
            confidence=round(chances[ranking[0]] * trust, 2) if ranking else 0.0,
            ranking=ranking,
            why=capital("; ".join(reasons) or "it is worded like this persona's work") + ".",
            between=tuple(near) if len(near) > 1 else (),
        )

    def _worded_for(self, text: str) -> str:
        """Who would be picked by the wording alone."""
        chances = self._chances(self._model.weigh(read(text, self._model.vocabulary.verbs)), [])
        return max(chances, key=lambda id: chances[id])

    def _familiarity(self, title: Title) -> float:
        """Rate how well the words are known, from 0 to 1. Another language always rates low."""
        words = [word for word in (*title.tags, *title.words) if word.stem not in BREAKS]
        telling = [word for word in words if len(word.text) > 2 and word.stem[0] != "<"]
        known = sum(map(self._model.knows, telling)) / (len(telling) or 1)
        return min(_LOW_TRUST if sounds_foreign(words) else 1.0, (known / _USUAL_KNOWN_SHARE) ** 2)

    def _chances(self, weighed: Weighed, facts: list[Fact]) -> dict[str, float]:
        totals = [sum(column) for column in zip(*(row for _, row in weighed), strict=True)]
        # With no wording to go by, one fact should be enough to decide.
        by_wording = {NOBODY: 0.04}
        if totals:
            by_wording = dict(zip(self._model.classes, softmax(totals), strict=True))
        scores = {id: log(by_wording.get(id, 0) + _MIN_CHANCE) for id in (NOBODY, *self.routable)}
        for fact in facts:
            scores[fact.persona] += fact.weight
        return dict(zip(scores, softmax(list(scores.values())), strict=True))

    def _wording(self, weighed: Weighed, best: str, title: Title) -> list[str]:
        """The words that did most for `best`."""
        if best not in self._model.classes:
            return []
        index = self._model.classes.index(best)
        gains: defaultdict[str, float] = defaultdict(float)
        for phrase, row in weighed:
            gains[phrase] += row[index]
        reports = gains.pop("", 0) > 0.3 and title.mood == "report" and best != NOBODY
        telling: list[str] = []
        for phrase in sorted(gains, key=lambda phrase: -gains[phrase]):
            repeats = any(phrase in other or other in phrase for other in telling)
            if gains[phrase] > 0.5 and not repeats and phrase.lower() not in FILLERS:
                telling.append(phrase)
        quoted = [f'"{shorten(phrase, 40)}"' for phrase in telling[:3]]
        reasons = [f"it says {listing(quoted)}"] if quoted else []
        return [*reasons, "it reports how something behaves"] if reports else reasons
