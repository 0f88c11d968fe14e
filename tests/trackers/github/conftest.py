import pytest

from tests.support.github import (
    serving,
)
from tests.support.github_adapter import adapter


@pytest.fixture
def hub(monkeypatch, project):
    with serving(monkeypatch, project) as server:
        yield server


@pytest.fixture
async def github(hub, project):
    return await adapter(project)
