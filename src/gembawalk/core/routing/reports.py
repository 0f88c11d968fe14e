"""The persona report for the last day, week or month."""

import asyncio

from msgspec.structs import replace

from gembawalk.core.routing import metrics
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import choice
from gembawalk.domain.routing import report
from gembawalk.domain.signals import all_signals
from gembawalk.store.routing import report_data


async def personas(session: Session, period: str) -> report.Figures:
    period = choice("range", period, report.RANGES)
    await metrics.observe(session)
    now = session.now()
    seen = await report_data.since(session.db, now - report.RANGES[period].seconds)
    seen = replace(seen, faults=report.faults_among(all_signals(session.roster.rules)))
    return await asyncio.to_thread(report.build, seen, period, now)
