"""A change to the roster may strengthen a gate at once, and weaken one only when confirmed."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from gembawalk.domain.personas.persona import Authority, Persona, Purview
from gembawalk.domain.work.phases import Phase
from gembawalk.domain.work.rule import Rule, by_id

RETIRED_CHECKS = (
    ("architect", "removed_public_api"),
    ("code-reviewer", "code_without_tests"),
    ("code-reviewer", "swallowed_error"),
    ("documentarian", "undocumented_option"),
    ("technical-writer", "weak_doc_copy"),
    ("ux-expert", "vague_error_copy"),
)
"""Each persona and check that an earlier version had built in. To lose one is nobody's edit.

Add to the end only: a workspace remembers how many of them it has dropped.
"""


def without_checks(
    personas: Sequence[Persona], checks: Collection[tuple[str, str]]
) -> tuple[Persona, ...]:
    def trimmed(persona: Persona) -> Persona:
        if not persona.purview:
            return persona
        kept = tuple(c for c in persona.purview.checks if (persona.id, c.name) not in checks)
        return replace(persona, purview=replace(persona.purview, checks=kept))

    return tuple(map(trimmed, personas))


def _guarded(purview: Purview) -> list[tuple[str, str]]:
    """Each pair of a check's name and a transition that it guards, once."""
    return list(dict.fromkeys((c.name, guard) for c in purview.checks for guard in c.guards))


def _losses(old: Purview, new: Purview | None) -> Iterator[str]:
    if new is None:
        yield "loses its purview"
        return
    if new.blocking_authority.strength < old.blocking_authority.strength:
        yield f"goes from {old.blocking_authority} to {new.blocking_authority}"
    if inactive := [phase for phase in old.phases if phase not in new.phases]:
        yield f"is no longer active in {', '.join(inactive)}"
    if old.wakes_on_auth_label and not new.wakes_on_auth_label:
        yield "no longer wakes on auth work"
    for name, guard in _guarded(old):
        if (name, guard) not in _guarded(new):
            yield f"no longer checks {name} on {guard}"
    for name in dict.fromkeys(rule.id for rule in _lost_rules(old, new)):
        if new.has_check(name):
            yield f"changes what the rule {name} finds"


def _lost_rules(old: Purview, new: Purview) -> list[Rule]:
    """Nothing can tell whether an edited rule finds more or less, so any edit counts as a loss."""
    kept = {rule.conditions for check in new.checks for rule in check.rules}
    rules = (rule for check in old.checks for rule in check.rules)
    return list(dict.fromkeys(rule for rule in rules if rule.conditions not in kept))


def weakenings(accepted: Sequence[Persona], current: Sequence[Persona]) -> list[str]:
    """Each way in which `current` holds less than the roster that was last accepted."""
    now = {persona.id: persona.purview for persona in current}
    return [
        f"{persona.id} {loss}"
        for persona in accepted
        if persona.purview
        for loss in _losses(persona.purview, now.get(persona.id))
    ]


def in_force(accepted: Sequence[Persona], current: Sequence[Persona]) -> tuple[Persona, ...]:
    """The current roster, with whatever its purviews have lost put back."""
    personas = {persona.id: persona for persona in current}
    for old in accepted:
        if old.purview:
            new = personas.get(old.id, old)
            purview = _strongest(old.purview, new.purview)
            blocking = purview.blocking_authority is Authority.BLOCKING
            variety = "manager" if blocking else new.variety
            personas[old.id] = replace(new, purview=purview, variety=variety)
    return tuple(personas.values())


def _strongest(old: Purview, new: Purview | None) -> Purview:
    if new is None:
        return old
    if not any(_losses(old, new)):
        return new
    kept = _guarded(new)
    lost = (
        replace(check, guards=tuple(g for g in check.guards if (check.name, g) not in kept))
        for check in old.checks
    )
    checks = new.checks + tuple(check for check in lost if check.guards)
    rules = by_id([*dict.fromkeys(r for c in new.checks for r in c.rules), *_lost_rules(old, new)])
    authorities = (old.blocking_authority, new.blocking_authority)
    return replace(
        new,
        active_phases=tuple(phase for phase in Phase if phase in old.phases + new.phases),
        blocking_authority=max(authorities, key=lambda each: each.strength),
        wakes_on_auth_label=old.wakes_on_auth_label or new.wakes_on_auth_label,
        checks=tuple(replace(check, rules=rules.get(check.signal, ())) for check in checks),
    )
