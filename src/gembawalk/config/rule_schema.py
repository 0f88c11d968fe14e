"""Check the `[[rules]]` of a persona file. Any slip is refused, since a gate may rest on the rule."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import msgspec
from pydantic import TypeAdapter, ValidationError

from gembawalk.config.files import Table, read_toml
from gembawalk.config.schema_errors import explained
from gembawalk.domain.base.errors import GembaError, unknown
from gembawalk.domain.notes import triggers
from gembawalk.domain.personas.persona import Persona
from gembawalk.domain.signals.rule_faults import MAX_RULES, faults
from gembawalk.domain.work.rule import Rule, Rules, by_id

_RULE = TypeAdapter(Rule)
_KEYS = [field.name for field in fields(Rule)]


def built_in(files: Sequence[Path]) -> Rules:
    """Their examples are left to the tests. Which of them ask for a look is said in `grouping`."""
    tables = (table | {"look": False} for path in files for table in read_toml(path)["rules"])
    return by_id(msgspec.convert(table, Rule) for table in tables)


def ids(tables: Any) -> list[str]:
    listed = tables if isinstance(tables, list) else ()
    return [t["id"] for t in listed if isinstance(t, dict) and isinstance(t.get("id"), str)]


def checked(tables: Any, reserved: Collection[str], others: Sequence[Persona]) -> list[Rule]:
    """A file's rules. They may not take an id that is built in, or that one of `others` has."""
    if not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
        raise GembaError("rules: start each rule with [[rules]], in two pairs of brackets")
    if len(tables) + sum(len(persona.rules) for persona in others) > MAX_RULES:
        raise GembaError(f"rules: a workspace may have {MAX_RULES} at most")
    owners = dict.fromkeys(reserved, "a built-in signal")
    owners |= {rule.id: f"a rule of {persona.id}" for persona in others for rule in persona.rules}
    rules, found = list[Rule](), list[str]()
    for number, table in enumerate(tables, 1):
        name = next(iter(ids([table])), "")[:64] or number
        try:
            rule = _validated(table)
        except GembaError as error:
            found += [f"rules.{name}.{fault}" for fault in error.args]
            continue
        found += [f"rules.{name}.{f}" for f in [*_clashes(rule, owners, rules), *faults(rule)]]
        rules.append(rule)
    if found:
        raise GembaError(*found)
    return rules


def _validated(table: Table) -> Rule:
    if strays := [f"{key}: {unknown('key', key, _KEYS)}" for key in table if key not in _KEYS]:
        raise GembaError(*strays)
    try:
        return _RULE.validate_python(table)
    except ValidationError as error:
        raise GembaError(*map(explained, error.errors())) from None


def _clashes(rule: Rule, owners: dict[str, str], earlier: Sequence[Rule]) -> Iterator[str]:
    trigger = triggers.parse(rule.id)
    if owner := next((owners[name] for name in trigger.names if name in owners), None):
        yield f"id: is taken by {owner}; choose another"
    elif trigger.kind == "event":
        yield "id: is taken by an event; choose another"
    if any(each.id == rule.id and each.reads_diff != rule.reads_diff for each in earlier):
        yield "id: rules that share an id must all read the diff, or none of them"
