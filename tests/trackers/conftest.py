import pytest

from tests.support.beads import BeadsServer


@pytest.fixture(scope="session")
def beads_server(tmp_path_factory):
    server = BeadsServer(tmp_path_factory.mktemp("beads"))
    yield server
    server.close()


@pytest.fixture
def bd(beads_server, project, monkeypatch):
    return beads_server.track(project, monkeypatch)
