"""Read a query, such as `status:open type:bug,task -label:keep free text`, into its terms."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from gembawalk.domain.base.dates import DAY
from gembawalk.domain.base.errors import UsageError, choice, unknown
from gembawalk.domain.base.text import fold
from gembawalk.domain.work.actions import bounded

MAX_QUERY_LENGTH, MAX_VALUES = 2000, 50
NONE, ME = "none", "me"
STATES = ("blocked", "ready", "underway", "live", "done")
TOKEN = re.compile(r'(?:"[^"]*"?|[^\s"])+')
HEAD = re.compile(r"(-(?=[^-]))?(?:([A-Za-z]+):(?!//))?")
"""What comes before a term's values: a minus sign and a field, if it has them."""
_VALUE = re.compile(r'(?:"[^"]*"?|[^,"])+')
_SIGNS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "": operator.eq,
}
_UNITS = {"h": 3600, "d": DAY, "w": 7 * DAY, "m": 30 * DAY, "y": 365 * DAY}


class Field(StrEnum):
    STATUS = "status"
    TYPE = "type"
    PRIORITY = "priority"
    QUIET = "quiet"
    LABEL = "label"
    EPIC = "epic"
    ASSIGNEE = "assignee"
    IS = "is"
    AGE = "age"
    SAVED = "saved"


class Span(NamedTuple):
    """More than so many seconds, or else fewer."""

    more: bool
    seconds: float


class Term(NamedTuple):
    """A term matches where any of its values does. With no field, they are text to look for."""

    field: Field | None
    values: tuple[str, ...] = ()
    negated: bool = False
    spans: tuple[Span, ...] = ()
    queries: tuple["Query", ...] = ()
    heading_only: bool = False
    """Its text is looked for only in the id, title, labels and assignee."""


class Query(NamedTuple):
    terms: tuple[Term, ...] = ()

    def walk(self) -> Iterator[Term]:
        """Every term, with those of the saved queries that it names."""
        for term in self.terms:
            yield term
            for query in term.queries:
                yield from query.walk()

    @property
    def reaches_done(self) -> bool:
        """A query is about live work, unless it asks for a status or for what is done."""
        for term in self.terms:
            if term.field is Field.IS and ("live" if term.negated else "done") in term.values:
                return True
            asks = term.field is Field.STATUS or any(each.reaches_done for each in term.queries)
            if asks and not term.negated:
                return True
        return False

    @property
    def needs_commits(self) -> bool:
        return any(term.field is Field.QUIET for term in self.walk())

    @property
    def is_only_text(self) -> bool:
        return bool(self.terms) and all(term.field is None for term in self.terms)


def parse(text: str, saved: Mapping[str, str] = {}, within: tuple[str, ...] = ()) -> Query:
    """`saved` has the saved queries by name, and `within` those that are being read."""
    terms = []
    for token in TOKEN.findall(bounded(text, "the query", MAX_QUERY_LENGTH)):
        try:
            terms += [_term(token, saved, within)] if token.strip('",') else []
        except UsageError as error:
            raise UsageError(f"in '{token}': {error}") from None
    query = Query(tuple(terms))
    if sum(len(term.values) for term in query.walk()) > MAX_VALUES:
        raise UsageError(f"a query can have at most {MAX_VALUES} words and values")
    return query


def _term(token: str, saved: Mapping[str, str], within: tuple[str, ...]) -> Term:
    head = HEAD.match(token)
    assert head  # every part of it is optional
    negated, name = bool(head[1]), (head[2] or "").lower()
    unquoted = (each.replace('"', "") for each in _VALUE.findall(token[head.end() :]))
    values = tuple(dict.fromkeys(fold(each) for each in unquoted if each))
    if not name:
        return Term(None, values, negated) if values else Term(None, (token,))
    if name not in tuple(Field):
        raise UsageError(f"{unknown('field', name, Field)} (put text in double quotes)")
    if not values:
        raise UsageError(f"{name} needs a value")
    match field := Field(name):
        case Field.PRIORITY:
            values = tuple(sorted({str(level) for each in values for level in _levels(each)}))
        case Field.QUIET | Field.AGE:
            return Term(field, values, negated, spans=tuple(map(_span, values)))
        case Field.IS:
            values = tuple(choice("state", each, STATES) for each in values)
        case Field.STATUS:
            values = tuple(map(status_key, values))
        case Field.ASSIGNEE:
            values = tuple(each.removeprefix("@") for each in values)
        case Field.SAVED:
            queries = tuple(_saved(each, saved, within) for each in values)
            return Term(field, values, negated, queries=queries)
    return Term(field, values, negated)


def status_key(status: str) -> str:
    return status.replace("-", "_").replace(" ", "_")


def _levels(text: str) -> list[int]:
    if not (found := re.fullmatch(r"([<>]=?|)p?([0-4])", text)):
        raise UsageError(f"'{text}' is not a priority; use 0 (most urgent) to 4, or such as >=2")
    return [level for level in range(5) if _SIGNS[found[1]](level, int(found[2]))]


def _span(text: str) -> Span:
    if not (found := re.fullmatch(r"([<>]?)=?([0-9]{1,5})([hdwmy])", text)):
        raise UsageError(f"'{text}' is not a length of time; try >90d, <2w, >6m or >1y")
    return Span(found[1] != "<", int(found[2]) * _UNITS[found[3]])


def _saved(name: str, saved: Mapping[str, str], within: tuple[str, ...]) -> Query:
    texts = {fold(key): text for key, text in saved.items()}
    if not texts:
        raise UsageError("no query is saved; add one under [queries] in the settings")
    if name not in texts:
        raise UsageError(unknown("saved query", name, texts))
    if name in within:
        raise UsageError(f"the saved query '{name}' names itself")
    return parse(texts[name], saved, (*within, name))
