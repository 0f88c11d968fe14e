"""The JSON that other programs rely on. Fields may be added here, but never renamed or removed."""

from typing import Any

import msgspec

from gembawalk.domain.base.dates import iso
from gembawalk.domain.base.events import Event
from gembawalk.domain.gates.rule import Objection
from gembawalk.domain.personas.persona import Persona, Purview
from gembawalk.domain.walk.agenda import Entry
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.escalations import Escalation
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.domain.walk.transcript import Turn
from gembawalk.domain.walk.walk import Decision, Walk, Write
from gembawalk.domain.work.items import Work

Json = dict[str, Any]


def plain(value: object) -> Json:
    """A struct's fields, with its instants as ISO 8601 text."""
    fields: Json = msgspec.to_builtins(value)
    for key, at in fields.items():
        if key == "at" or key.endswith("_at"):
            fields[key] = iso(at) if at else None
    return fields


def work(found: Work) -> Json:
    item = found.item
    return {
        "id": item.id,
        "title": item.title,
        "status": item.status,
        "type": item.type,
        "priority": item.priority,
        "labels": list(item.labels),
        "source": item.source,
        "assignee": item.assignee or None,
        "blocked": found.relations.blocked,
    }


def brief(found: Work, seen: Brief) -> Json:
    commits = seen.case.evidence.commits
    return work(found) | {
        "version": seen.version,
        "description": found.item.description,
        "auth": seen.case.auth,
        "comments": [*map(plain, found.item.comments)],
        "commits": [{"sha": commit.sha, "subject": commit.subject} for commit in commits],
        "framing": seen.framing.text,
        "proposal": [*map(plain, seen.framing.actions)],
        "changes": seen.changes,
        "conversation": [*map(turn, seen.turns)],
        "decisions": [*map(decision, seen.decisions)],
    }


def entry(line: Entry) -> Json:
    return {
        "id": line.id,
        "title": line.title,
        "reason": line.reason,
        "kind": line.kind.name.lower(),
    }


def purview(persona: Persona, domain: Purview, active: bool) -> Json:
    return {
        "persona": persona.id,
        "domain": domain.domain,
        "authority": domain.blocking_authority,
        "active_phases": list(domain.phases),
        "active": active,
        "wakes_on_auth_label": domain.wakes_on_auth_label,
        "checks": [{"name": check.name, "guards": list(check.guards)} for check in domain.checks],
    }


def objection(said: Objection) -> Json:
    fields = plain(said)
    del fields["inputs"]
    return {"id": said.id, **fields}


def write(made: Write) -> Json:
    return {"id": made.id, **plain(made.action), "state": made.state, "detail": made.detail}


def outcome(result: Outcome) -> Json:
    return plain(result) | {
        "violations": [objection(each) for each in result.violations],
        "objections": [objection(each) for each in result.objections],
        "writes": [write(each) for each in result.writes],
        "notes": [plain(each) for each in result.notes],
    }


def escalation(raised: Escalation) -> Json:
    """Its text says how to clear it, for a reader that shows nothing else."""
    fields = plain(raised)
    del fields["about_closed_work"]
    picked = raised.options.index(raised.answer) + 1 if raised.answer in raised.options else None
    return fields | {"text": f"{raised.text} {raised.fix}".strip(), "option": picked}


def decision(made: Decision) -> Json:
    choice = made.choice
    return {
        "id": made.id,
        "item": choice.item,
        "title": made.title,
        "kind": choice.verb,
        "note": choice.note,
        "until": choice.until or None,
        "persona": choice.persona or None,
        "at": iso(made.at),
        "by": made.by,
        "undone": made.undone,
        "actions": [write(each) for each in made.writes],
    }


def walk(one: Walk, *, whole: bool = True) -> Json:
    head = plain(msgspec.structs.replace(one, entries=(), decisions=()))
    del head["entries"], head["decisions"]
    head |= {"items": len(one.entries), "decided": len(one.settled)}
    if not whole:
        return head
    return head | {
        "agenda": [*map(entry, one.entries)],
        "decisions": [*map(decision, one.decisions)],
    }


def turn(said: Turn) -> Json:
    fields = plain(said)
    del fields["version"]
    return {"persona": None if said.kind == "operator" else said.speaker, **fields}


def offered(event: Event) -> Json:
    """The note in a `perspective.offered` event."""
    return event.data | {"at": iso(event.at)}
