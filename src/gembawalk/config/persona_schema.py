"""Check persona files, and merge their layers into a roster."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from gembawalk.config.files import Table, merged
from gembawalk.config.settings import Settings
from gembawalk.config.workspace import Workspace
from gembawalk.domain.base.errors import GembaError, suggestion, unknown
from gembawalk.domain.gates.rule import GUARDS
from gembawalk.domain.notes import triggers
from gembawalk.domain.personas import persona as shapes
from gembawalk.domain.personas.persona import Authority, Check, Persona, Skill
from gembawalk.domain.personas.roster import Problem, Roster
from gembawalk.domain.signals import SIGNALS

TEST_COMMAND = "{test_command}"
_PERSONA, _SKILL = TypeAdapter(Persona), TypeAdapter(Skill)
_TABLES = {field.name: field.type for field in fields(Persona) if is_dataclass(field.type)}
# The values of these keys are names, which mean the same in any letter case.
_NAMES = {"id", "aliases", "variety", "color", "category", "volunteer_mode", "cost_tier"}
_NAMES |= {"domain", "active_phases", "blocking_authority", "signal", "guards", "prune", "states"}
_SPELLINGS = {"behaviors": "behaviours"}
_Files = Sequence[Path]


def build_roster(
    layers: Sequence[_Files], skill_files: _Files, where: Workspace, settings: Settings
) -> Roster:
    """A file with a fault is left out whole, so the layer under it stays in force."""
    tables: dict[str, Table] = {}
    personas: dict[str, Persona] = {}
    files: dict[str, list[str]] = {}
    skills, problems = _skills(skill_files, where)
    for depth, layer in enumerate(layers):
        in_layer: dict[str, str] = {}
        for path in layer:
            name = _shown(path, where)
            try:
                table = _normalised(where.read_table(path))
                key = _persona_id(table, personas, in_layer)
                whole = merged(tables.get(key, {}), table) | {"id": key}
                persona = _checked(whole, table)
            except GembaError as error:
                problems += [Problem(name, line, broken=True) for line in error.args]
                continue
            tables[key], personas[key] = whole, _with_test_command(persona, settings)
            in_layer[key] = name
            files.setdefault(key, []).append(name if depth else "built-in")
            lacking = [skill for skill in table.get("skills", ()) if skill not in skills]
            warnings = list(_warnings(table, persona))
            warnings += [f"skills: there is no '{skill}'" for skill in lacking]
            problems += [Problem(name, line, broken=False) for line in warnings]
    return Roster(tuple(personas.values()), tuple(problems), files, skills)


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
            problems += [Problem(name, _explained(each), broken=False) for each in error.errors()]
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


def _checked(whole: Table, own: Table) -> Persona:
    if faults := list(_misspelt_gates(own)):
        raise GembaError(*faults)
    try:
        persona = _PERSONA.validate_python(whole)
    except ValidationError as error:
        raise GembaError(*map(_explained, error.errors())) from None
    if faults := list(_broken_rules(persona)):
        raise GembaError(*faults)
    return persona


def _explained(error: ErrorDetails) -> str:
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in error["loc"])
    if error["type"] == "missing":
        return f"{key}: is required; add it"
    wanted = {"tuple_type": "write a list, in [square brackets]", "dataclass_type": "write a table"}
    fix = wanted.get(error["type"], error["msg"].replace("Input should be", "use"))
    return f"{key}: {error['input']!r:.60} will not do; {fix}"


def _misspelt_gates(table: Table) -> Iterator[str]:
    """A slip anywhere near the purview is refused, since ignoring it could drop a gate."""
    purview_keys = _keys(shapes.Purview)
    for key, value in table.items():
        if key not in _keys(Persona) and suggestion(key, ["purview"], 0.7):
            yield f"{key}: unknown table; did you mean [purview]?"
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
                if key not in _keys(Check):
                    yield f"purview.checks.{key}: {unknown('key', key, _keys(Check))}"


def _broken_rules(persona: Persona) -> Iterator[str]:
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
            triggers.path_matcher(*globs)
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
        elif check.signal and check.signal not in SIGNALS:
            yield f"purview.checks.signal: {unknown('signal', check.signal, SIGNALS)}"
        if not check.guards:
            yield f"purview.checks.guards: name at least one of {', '.join(GUARDS)}"
        if check.timeout < 1:
            yield "purview.checks.timeout: use a number of seconds, 1 or more"
        for guard in (guard for guard in check.guards if guard not in GUARDS):
            yield f"purview.checks.guards: {unknown('transition', guard, GUARDS)}"


def _warnings(table: Table, persona: Persona) -> Iterator[str]:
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
        phrase = "_" in text and triggers.parse(text).kind == "word"
        if phrase and (close := suggestion(text, SIGNALS, 0.85)):
            yield f"perspective.triggers: '{text}' is read as a phrase; did you mean '{close}'?"


def _with_test_command(persona: Persona, settings: Settings) -> Persona:
    """Put the workspace's test command in its place, so that unsetting it shows as a lost check."""
    if (purview := persona.purview) is None:
        return persona
    tests: Table = {"command": settings.test_command.strip(), "timeout": settings.test_timeout}
    checks = (replace(c, **tests) if c.command == TEST_COMMAND else c for c in purview.checks)
    kept = tuple(check for check in checks if check.name)
    return replace(persona, purview=replace(purview, checks=kept))
