"""The escalations inbox."""

from gembawalk.domain.gates.rule import Objection
from gembawalk.domain.walk.escalations import Escalation, EscalationKind
from gembawalk.store.database import Database, dump


async def next_id(db: Database) -> str:
    sql = "SELECT count(*) + 1 FROM escalations WHERE kind = ?"
    return f"esc-{await db.value(sql, EscalationKind.QUESTION.value)}"


async def save(db: Database, escalation: Escalation, objection: Objection | None = None) -> None:
    await db.run(
        "INSERT INTO escalations VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET"
        " state = excluded.state, body = excluded.body,"
        " objection = coalesce(excluded.objection, objection)",
        *(escalation.id, escalation.kind.value, escalation.state, dump(escalation)),
        objection and dump(objection),
    )


async def get(db: Database, escalation_id: str) -> Escalation | None:
    sql = "SELECT body FROM escalations WHERE id = ?"
    return next(iter(await db.structs(Escalation, sql, escalation_id)), None)


async def listed(db: Database, *, resolved_too: bool = False) -> list[Escalation]:
    where = "" if resolved_too else "WHERE state = 'open'"
    return await db.structs(Escalation, f"SELECT body FROM escalations {where} ORDER BY rowid")


async def open_objections(db: Database, kind: EscalationKind) -> dict[str, Objection]:
    """What lies behind each open violation or bypass, by the escalation's id."""
    sql = (
        "SELECT json_array(id, json(objection)) FROM escalations WHERE state = 'open' AND kind = ?"
    )
    return dict(await db.structs(tuple[str, Objection], sql + " ORDER BY rowid", kind.value))
