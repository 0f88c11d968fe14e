"""Check persona files, and merge their layers into a roster."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from gembawalk.config import rule_schema
from gembawalk.config.files import Table, merged
from gembawalk.config.schema_errors import explained
from gembawalk.config.settings import Settings
from gembawalk.config.workspace import Workspace
from gembawalk.domain.base.errors import GembaError, suggestion, unknown
from gembawalk.domain.base.patterns import path_matcher
from gembawalk.domain.gates.rule import GUARDS
from gembawalk.domain.notes import triggers
from gembawalk.domain.personas import persona as shapes
from gembawalk.domain.personas.persona import Authority, Check, Persona, Skill
from gembawalk.domain.personas.roster import Problem, Roster
from gembawalk.domain.signals import SIGNALS
from gembawalk.domain.work.rule import Rule, Rules, by_id

TEST_COMMAND = "{test_command}"
_PERSONA, _SKILL = TypeAdapter(Persona), TypeAdapter(Skill)
_TABLES = {field.name: field.type for field in fields(Persona) if is_dataclass(field.type)}
# The values of these keys are names, which mean the same in any letter case.
_NAMES = {"id", "aliases", "variety", "color", "category", "volunteer_mode", "cost_tier"}
_NAMES |= {"domain", "active_phases", "blocking_authority", "signal", "guards", "prune", "states"}
_NAMES |= {"language", "files"}
_CHECK_KEYS = [field.name for field in fields(Check) if field.name != "rules"]
_SPELLINGS = {"behaviors": "behaviours"}
_Files = Sequence[Path]


def build_roster(
    layers: Sequence[_Files],
    skill_files: _Files,
    rule_files: _Files,
    where: Workspace,
    settings: Settings,
) -> Roster:
    """A file with a fault is left out whole, so the layer under it stays in force."""
    tables: dict[str, Table] = {}
    personas: dict[str, Persona] = {}
    files: dict[str, list[str]] = {}
    skills, problems = _skills(skill_files, where)
    built_in = rule_schema.built_in(rule_files)
    # A check may name a rule from a file that is read after its own.
    teams = [name for layer in layers[1:] for path in layer for name in _rule_ids(path, where)]
    signals = [*SIGNALS, *built_in, *teams]
    for depth, layer in enumerate(layers):
        in_layer: dict[str, str] = {}
        for path in layer:
            name = _shown(path, where)
            try:
                table = _normalised(where.read_table(path))
                key = _persona_id(table, personas, in_layer)
                others = [each for each in personas.values() if each.id != key]
                own = rule_schema.checked(table.pop("rules", []), [*SIGNALS, *built_in], others)
                whole = merged(tables.get(key, {}), table) | {"id": key}
                persona = _with_rules(_checked(whole, table, signals), personas.get(key), own)
            except GembaError as error:
                problems += [Problem(name, line, broken=True) for line in error.args]
                continue
            tables[key], personas[key] = whole, _with_test_command(persona, settings)
            in_layer[key] = name
            files.setdefault(key, []).append(name if depth else "built-in")
            lacking = [skill for skill in table.get("skills", ()) if skill not in skills]
            warnings = list(_warnings(table, persona, signals))
            warnings += [f"skills: there is no '{skill}'" for skill in lacking]
            problems += [Problem(name, line, broken=False) for line in warnings]
    rules = by_id(rule for persona in personas.values() for rule in persona.rules)
    linked = (_with_rules_in_checks(persona, built_in, rules) for persona in personas.values())
    return Roster(tuple(linked), tuple(problems), files, skills, built_in | rules)


def _rule_ids(path: Path, where: Workspace) -> list[str]:
    try:
        return rule_schema.ids(_normalised(where.read_table(path)).get("rules"))
    except GembaError:
        return []  # it is reported when the file's turn comes


def _with_rules(persona: Persona, lower: Persona | None, own: Sequence[Rule]) -> Persona:
    """Rules merge by their ids. Each is a trigger of its persona, unless it is named as a cue."""
    rules, lens = by_id(lower.rules if lower else ()) | by_id(own), persona.perspective
    named = {name for text in (*lens.triggers, *lens.cues) for name in triggers.parse(text).names}
    lens = replace(lens, triggers=(*lens.triggers, *(name for name in rules if name not in named)))
    return replace(persona, perspective=lens, rules=tuple(chain(*rules.values())))


def _with_rules_in_checks(persona: Persona, built_in: Rules, rules: Rules) -> Persona:
    """A check is dropped if its rule is in a broken file, which holds every gate anyway."""
    if (purview := persona.purview) is None:
        return persona
    known = {"", *SIGNALS, *built_in, *rules}
    checks = (
        replace(c, rules=rules.get(c.signal, ())) for c in purview.checks if c.signal in known
    )
    return replace(persona, purview=replace(purview, checks=tuple(checks)))


def _shown(path: Path, where: Workspace) -> str:
    team = path.is_relative_to(where.team_dir)
    return path.relative_to(where.team_dir.parent).as_posix() if team else str(path)


def _skills(files: _Files, where: Workspace) -> tuple[dict[str, Skill], list[Problem]]:
    """A skill guards nothing, so a fault in one is only a warning."""
    skills, problems = {}, []
    for path in files:
        name = _shown(path, where)
        try:
            skill = _SKILL.validate_python({"id": path.stem} | where.read_table(path))
            skills[skill.id] = skill
        except GembaError as error:
            problems.append(Problem(name, str(error), broken=False))
        except ValidationError as error:
            problems += [Problem(name, explained(each), broken=False) for each in error.errors()]
    return skills, problems


def _normalised(value: Any, key: str = "", depth: int = 0) -> Any:
    if depth > 6:
        raise GembaError("is nested more deeply than any persona needs")
    if isinstance(value, dict):
        if key == "skills" and depth == 1:
            return value.get("opt_in", [])
        return {
            _SPELLINGS.get(name, name): _normalised(each, name, depth + 1)
            for name, each in value.items()
        }
    if isinstance(value, list):
        return [_normalised(each, key, depth + 1) for each in value]
    return value.strip().lower() if isinstance(value, str) and key in _NAMES else value


def _persona_id(table: Table, personas: dict[str, Persona], in_layer: dict[str, str]) -> str:
    key = table.get("id")
    if not isinstance(key, str) or not re.fullmatch(shapes.ID_PATTERN, key):
        raise GembaError('id: give one of letters, digits and hyphens, such as id = "data-steward"')
    if key not in personas:
        key = next((persona.id for persona in personas.values() if key in persona.aliases), key)
    if key in in_layer:
        raise GembaError(f"id: {in_layer[key]} also defines '{key}'; merge the two, or rename one")
    return key


def _keys(shape: Any) -> list[str]:
    return [field.name for field in fields(shape)]


def _checked(whole: Table, own: Table, signals: Sequence[str]) -> Persona:
    if faults := list(_misspelt_gates(own)):
        raise GembaError(*faults)
    try:
        persona = _PERSONA.validate_python(whole)
    except ValidationError as error:
        raise GembaError(*map(explained, error.errors())) from None
    if faults := list(_broken_rules(persona, signals)):
        raise GembaError(*faults)
    return persona


def _misspelt_gates(table: Table) -> Iterator[str]:
    """A slip anywhere near the purview is refused, since ignoring it could drop a gate."""
    purview_keys = _keys(shapes.Purview)
    for key, value in table.items():
        if key not in _keys(Persona) and suggestion(key, ["purview"], 0.7):
            yield f"{key}: unknown table; did you mean [purview]?"
        if (
            key not in _keys(Persona)
            and suggestion(key, ["rules"], 0.8)
            and isinstance(value, list)
        ):
            yield f"{key}: unknown table; did you mean [[rules]]?"
        inner = value if isinstance(value, dict) and key in _TABLES else ()
        for stray in (name for name in (key, *inner) if name in purview_keys):
            yield f"{stray}: belongs under [purview]; move it there"
    purview = table.get("purview")
    if isinstance(purview, dict):
        for key in (key for key in purview if key not in purview_keys):
            yield f"purview.{key}: {unknown('key', key, purview_keys)}"
        checks = purview.get("checks")
        for check in checks if isinstance(checks, list) else ():
            for key in check if isinstance(check, dict) else ():
                if key not in _CHECK_KEYS:
                    yield f"purview.checks.{key}: {unknown('key', key, _CHECK_KEYS)}"


def _broken_rules(persona: Persona, signals: Sequence[str]) -> Iterator[str]:
    for key in ("name", "role"):
        if not getattr(persona, key).strip():
            yield f"{key}: cannot be blank; fill it in"
    parsed = map(triggers.parse, (*persona.perspective.triggers, *persona.perspective.cues))
    for key, globs in (
        ("perspective.triggers", [trigger.value for trigger in parsed if trigger.kind == "path"]),
        ("context", [*persona.context.priority, *persona.context.exclude]),
        ("routing.paths", list(persona.routing.paths)),
    ):
        try:
            path_matcher(*globs)
        except ValueError as error:
            yield f"{key}: {error}; write paths as in .gitignore"
    for key, limit in vars(persona.budget_policy).items():
        if limit is not None and not limit >= 0:
            yield f"budget_policy.{key}: use a number of dollars, 0 or more"
    overlay = persona.context
    if not 0.1 <= overlay.share <= 0.9:
        yield "context.share: use a number from 0.1 to 0.9"
    if not all(-0.9 <= each <= 4 for each in (overlay.simple, overlay.complex, overlay.multi_file)):
        yield "context: simple, complex and multi_file are fractions from -0.9 to 4"
    if (purview := persona.purview) is None:
        return
    if shapes.PROJECT_MANAGER in (persona.id, persona.role.lower().replace(" ", "-")):
        yield "purview: a Project Manager coordinates and owns no domain; remove [purview]"
    if persona.variety == "coach" and purview.blocking_authority is Authority.BLOCKING:
        yield (
            "purview.blocking_authority: a coach cannot be blocking; "
            'use "strong", or set variety = "manager"'
        )
    if purview.wakes_on_auth_label and purview.domain != shapes.AUTH_DOMAIN:
        yield (
            f"purview.wakes_on_auth_label: only the {shapes.AUTH_DOMAIN} domain wakes by label; "
            "remove it, and list active_phases"
        )
    for check in purview.checks:
        if bool(check.signal) == bool(check.command.strip()):
            yield "purview.checks: give each check either a signal or a command"
        elif check.signal and check.signal not in signals:
            yield f"purview.checks.signal: {unknown('signal', check.signal, signals)}"
        if not check.guards:
            yield f"purview.checks.guards: name at least one of {', '.join(GUARDS)}"
        if check.timeout < 1:
            yield "purview.checks.timeout: use a number of seconds, 1 or more"
        for guard in (guard for guard in check.guards if guard not in GUARDS):
            yield f"purview.checks.guards: {unknown('transition', guard, GUARDS)}"


def _warnings(table: Table, persona: Persona, signals: Sequence[str]) -> Iterator[str]:
    known = {"": _keys(Persona)} | {f"{name}.": _keys(shape) for name, shape in _TABLES.items()}
    for prefix, keys in known.items():
        for key in table.get(prefix[:-1], {}) if prefix else table:
            if key not in keys:
                close = suggestion(key, keys, 0.8)
                hint = f"; did you mean '{close}'?" if close else ""
                yield f"{prefix}{key}: is not used{hint}"
    if "vendor" in table.get("model", {}) and persona.model.vendor.lower() != "anthropic":
        yield f"model.vendor: only anthropic is supported, not '{persona.model.vendor}'"
    for text in table.get("perspective", {}).get("triggers", ()):
        trigger = triggers.parse(text)
        phrase = "_" in text and trigger.kind == "word" and not set(trigger.names) & set(signals)
        if phrase and (close := suggestion(text, signals, 0.85)):
            yield f"perspective.triggers: '{text}' is read as a phrase; did you mean '{close}'?"


def _with_test_command(persona: Persona, settings: Settings) -> Persona:
    """Put the workspace's test command in its place, so that unsetting it shows as a lost check."""
    if (purview := persona.purview) is None:
        return persona
    tests: Table = {"command": settings.test_command.strip(), "timeout": settings.test_timeout}
    checks = (replace(c, **tests) if c.command == TEST_COMMAND else c for c in purview.checks)
    kept = tuple(check for check in checks if check.name)
    return replace(persona, purview=replace(purview, checks=kept))
