"""Put the routes together behind the guard."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from gembawalk.api import (
    answers,
    errors,
    escalations,
    events,
    finished,
    gates,
    items,
    perspectives,
    proof,
    walks,
)
from gembawalk.api.guard import Guard
from gembawalk.core.agents.access import Access, Role, Tokens
from gembawalk.core.agents.event_feed import Feed

PREFIX = "/api/v1"


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        # FastAPI has described the requests. An enum that answers use too is the same in both.
        document["components"]["schemas"] = answers.COMPONENTS | document["components"]["schemas"]
        return document


def build(tokens: Tokens, accesses: Mapping[Role, Access], feed: Feed) -> FastAPI:
    app = _App(
        title="gembawalk",
        version=version("gembawalk"),
        # The browsable pages would load scripts from another site, and could send no token.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.feed = feed
    for routes in (gates, perspectives, finished, proof, items, walks, escalations, events):
        app.include_router(routes.router, prefix=PREFIX, responses=errors.DOCUMENTED)
    errors.install(app)
    app.add_middleware(Guard, tokens=tokens, accesses=accesses)
    return app
