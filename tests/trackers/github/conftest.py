from contextlib import AsyncExitStack

import pytest

from gembawalk.core.sources import sources
from tests.support.github import serving


@pytest.fixture
def hub(request, monkeypatch, project):
    with serving(monkeypatch, project) as server:
        if request.node.get_closest_marker("without_gh"):
            server.spare_gh(monkeypatch)
        yield server


@pytest.fixture
async def adapter(project):
    """Find the project's GitHub tracker as a new process would. Its session lasts for the test."""
    async with AsyncExitStack() as sessions:

        async def find():
            session = await sessions.enter_async_context(project.session())
            return (await sources.present(session)).get("github")

        yield find


@pytest.fixture
async def github(hub, adapter):
    return await adapter()
