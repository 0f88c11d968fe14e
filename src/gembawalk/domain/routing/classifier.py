"""What routing learns from vocabulary and examples: a linear classifier over a title's features.

A few hundred examples cannot teach every word. So each listed term also fires a feature for its
whole list, and what the examples teach about some terms of a list carries over to the rest.
"""

from array import array
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import exp
from random import Random

from msgspec import Struct

from gembawalk.domain.routing.words import BREAKS, Title, Word, read, words_of

NOBODY = ""
"""The class of work that fits no persona."""
Weighed = list[tuple[str, list[float]]]
"""The words of each known feature of a title, and what it adds to each class's score."""

_MAX_TERM_WORDS = 4
_INITIAL_WEIGHTS = {
    "tags": {"tag": 5.5},
    "terms": {"tag": 1.5, "1": 2.4, "2": 1.5, "3": 1.5, "topic": 1.2, "early": 0.6},
    "hints": {"1": 0.6, "2": 0.6, "3": 0.6},
    "verbs": {"first": 4.5},
    "openers": {"first": 1.5},
    "topics": {"main": 1.5, "last": 0.7},
}
"""What a list's features weigh for their own persona before any example is seen, by where the
entry stands. 1, 2 and 3 are a title's first, second and later entries from that list."""
_ROUNDS, _RATE, _DROPOUT = 6, 0.1, 0.3
_ENOUGH_EXAMPLES = 40
_USUAL_FEATURES = 45
_SCALE = 1000  # weights are kept as whole numbers, which load faster


class TrainingText(Struct, frozen=True):
    """What one persona's work sounds like."""

    tags: tuple[str, ...] = ()
    """Prefixes, as in `[Bug]` or `docs(api):`."""
    terms: tuple[str, ...] = ()
    """Words and phrases that point to it wherever they stand."""
    hints: tuple[str, ...] = ()
    """Weaker terms."""
    verbs: tuple[str, ...] = ()
    """Words that count only as the opening of an order."""
    openers: tuple[str, ...] = ()
    """Weaker verbs."""
    topics: tuple[str, ...] = ()
    """Words that count only as what the title is about: the end of its first clause."""
    examples: tuple[str, ...] = ()


class Vocabulary(Struct, frozen=True):
    lists: dict[str, list[str]]
    """For each stemmed phrase, the lists that hold it, as `kind persona`."""
    verbs: frozenset[str]


class Model(Struct, frozen=True):
    classes: tuple[str, ...]
    vocabulary: Vocabulary
    weights: dict[str, bytes]
    """For each feature, one 16-bit number for each class."""

    def weigh(self, title: Title) -> Weighed:
        found = _features(title, self.vocabulary)
        # A long text has more features, not more certainty.
        scale = min(1.0, _USUAL_FEATURES / len(found)) ** 0.5 / _SCALE
        known = [(shown, row) for name, shown in found.items() if (row := self.weights.get(name))]
        return [(shown, [weight * scale for weight in array("h", row)]) for shown, row in known]

    def knows(self, word: Word) -> bool:
        return word.stem in self.weights or word.stem in self.vocabulary.lists


def softmax(scores: Sequence[float]) -> list[float]:
    top = max(scores)
    odds = [exp(score - top) for score in scores]
    total = sum(odds)
    return [each / total for each in odds]


def phrase(words: Sequence[Word]) -> str:
    return " ".join([word.stem for word in words])


def _matches(words: list[Word], vocabulary: Vocabulary) -> Iterator[tuple[int, int, list[str]]]:
    """Find listed phrases. A longer one hides those in it: "user profile" is no profiling."""
    stems, reach = [word.stem for word in words], 0
    for start in range(len(words)):
        for end in range(min(start + _MAX_TERM_WORDS, len(words)), max(start, reach), -1):
            if lists := vocabulary.lists.get(" ".join(stems[start:end])):
                yield start, end, lists
                reach = end
                break


def _as_written(words: Sequence[Word]) -> str:
    return " ".join(dict.fromkeys([word.text for word in words]))


def _features(title: Title, vocabulary: Vocabulary) -> dict[str, str]:
    """Map each feature to the words that it came from. A whole list's features start with `=`."""
    words, mood = title.words, title.mood
    found = {f"mood:{mood}": "", f"mood:{mood}:{title.negated}": ""}
    for word in title.tags:
        found[word.stem] = found[f"tag:{word.stem}"] = word.text
    for at, word in enumerate(words):
        if word.stem not in BREAKS:
            found[word.stem] = word.text
            if word.text.endswith(("ed", "s", "ing")):
                found[f"form:{word.text.lower()}"] = word.text
            if at:
                found[f"{words[at - 1].stem} {word.stem}"] = _as_written(words[at - 1 : at + 1])
    if words:
        found[f"first:{words[0].stem}:{mood == 'order'}"] = words[0].text
        found[f"topic:{words[title.clause - 1].stem}"] = words[title.clause - 1].text
    return found | dict(_list_features(title, vocabulary))


def _list_features(title: Title, vocabulary: Vocabulary) -> Iterator[tuple[str, str]]:
    seen: Counter[str] = Counter()
    for start, end, lists in _matches(title.tags, vocabulary):
        for name in lists:
            yield f"={name} tag", _as_written(title.tags[start:end])
    for start, end, lists in _matches(title.words, vocabulary):
        shown = _as_written(title.words[start:end])
        opens = start == 0 and title.mood == "order"
        topic = end in (title.clause, len(title.words)) and not opens
        for name in lists:
            if name.startswith(("verbs", "openers")):
                if opens:
                    yield f"={name} first", shown
            elif name.startswith("topics"):
                if topic:
                    yield f"={name} {'main' if end == title.clause else 'last'}", shown
            elif not name.startswith("tags"):
                seen[name] += 1
                yield f"={name} {min(seen[name], 3)}", shown
                yield f"={name} {title.mood}", shown
                yield f"={name} {'early' if start < title.clause else 'late'}", shown
                if start == 0:  # in a report, this is only the part that misbehaves
                    yield f"={name} opens {title.mood}", shown
                if topic:
                    yield f"={name} topic", shown


def _vocabulary(texts: Mapping[str, TrainingText]) -> Vocabulary:
    lists: dict[str, list[str]] = {}
    verbs = set()
    for persona, text in texts.items():
        for kind in _INITIAL_WEIGHTS:
            for key in dict.fromkeys(phrase(words_of(term)) for term in getattr(text, kind)):
                lists.setdefault(key, []).append(f"{kind} {persona}")
                if kind in ("verbs", "openers"):
                    verbs.add(key.partition(" ")[0])
    return Vocabulary(lists, frozenset(verbs))


def _repeated(examples: tuple[str, ...]) -> tuple[str, ...]:
    """A handful of examples is repeated, or the hundreds of others would drown it."""
    return examples * max(1, _ENOUGH_EXAMPLES // (len(examples) or 1))


def _with_noise(example: str, hints: Sequence[str], rng: Random) -> str:
    """Real titles are less tidy than examples, and hold telling words by accident."""
    words = example.split()
    for hint in rng.choices(hints, k=2) if hints and words else ():
        words.insert(rng.randint(1, len(words)), hint)
    return " ".join(words)


def train(texts: Mapping[str, TrainingText]) -> Model:
    """Fit a logistic regression by stochastic descent. The same texts give the same model."""
    classes, vocabulary = tuple(texts), _vocabulary(texts)
    weights = {
        f"={kind} {persona} {place}": [weight * (persona == other) for other in classes]
        for persona in classes
        for kind, places in _INITIAL_WEIGHTS.items()
        for place, weight in places.items()
    }
    rng = Random(0)
    hints = [hint for each in texts.values() for hint in each.hints]
    samples = [
        (label, list(_features(read(text, vocabulary.verbs), vocabulary)))
        for label, each in enumerate(texts.values())
        for example in _repeated(each.examples)
        for text in (example, _with_noise(example, hints, rng))
    ]
    counts = Counter(feature for _, features in samples for feature in features)
    rows = []
    for label, features in samples:
        kept = [feature for feature in features if counts[feature] > 2 or feature.isalpha()]
        rows.append((label, [weights.setdefault(name, [0.0] * len(classes)) for name in kept]))
    _descend(rows, rng)
    packed = {
        feature: array("h", [round(max(-30, min(30, each)) * _SCALE) for each in row]).tobytes()
        for feature, row in weights.items()
    }
    return Model(classes, vocabulary, packed)


def _descend(samples: list[tuple[int, list[list[float]]]], rng: Random) -> None:
    """Train the rows in place. Hiding features at random keeps any one from deciding alone."""
    for turn in range(_ROUNDS):
        rng.shuffle(samples)
        rate = _RATE * (1 - turn / _ROUNDS)
        for label, rows in samples:
            kept = [row for row in rows if rng.random() > _DROPOUT] or rows
            if not kept:
                continue
            for index, share in enumerate(softmax(list(map(sum, zip(*kept, strict=True))))):
                error = (index == label) - share
                if abs(error) > 0.01:
                    step = rate * error
                    for row in kept:
                        row[index] += step
