"""The escalations inbox."""

from gembawalk.domain.gates.rule import Objection
from gembawalk.domain.walk.escalations import Escalation, EscalationKind
from gembawalk.store.database import Database, dump


async def next_id(db: Database) -> str:
    sql = "SELECT count(*) + 1 FROM escalations WHERE kind = ?"
    return f"esc-{await db.value(sql, EscalationKind.QUESTION.value)}"


async def save(db: Database, escalation: Escalation, objection: Objection | None = None) -> None:
    sql = (
        "INSERT INTO escalations VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET"
        " state = excluded.state, body = excluded.body,"
        " objection = coalesce(excluded.objection, objection)"
    )
    body, cause = dump(escalation), objection and dump(objection)
    await db.run(sql, escalation.id, escalation.kind.value, escalation.state, body, cause)


async def get(db: Database, escalation_id: str) -> Escalation | None:
    return await db.struct(Escalation, "SELECT body FROM escalations WHERE id = ?", escalation_id)


async def listed(db: Database, *, resolved_too: bool = False) -> list[Escalation]:
    where = "" if resolved_too else "WHERE state = 'open'"
    return await db.structs(Escalation, f"SELECT body FROM escalations {where} ORDER BY rowid")


async def open_objections(db: Database, kind: EscalationKind) -> dict[str, Objection]:
    """Return the objection that caused each open violation or bypass, by the escalation's id."""
    where = "WHERE state = 'open' AND kind = ? ORDER BY rowid"
    sql = f"SELECT json_array(id, json(objection)) FROM escalations {where}"
    return dict(await db.structs(tuple[str, Objection], sql, kind.value))
