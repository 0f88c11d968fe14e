"""The persona report for the last day, week or month."""

import asyncio

from gembawalk.core import metrics
from gembawalk.core.session import Session
from gembawalk.domain import report
from gembawalk.domain.errors import choice
from gembawalk.store import observed


async def personas(session: Session, period: str) -> report.Figures:
    period = choice("range", period, report.RANGES)
    await metrics.observe(session)
    now = session.now()
    seen = await observed.since(session.db, now - report.RANGES[period].seconds)
    return await asyncio.to_thread(report.build, seen, period, now)
