import pytest

from tests.finished.week import Week, finish


@pytest.fixture
def week(project):
    return Week(project)


@pytest.fixture
def done(project):
    """A closed item of the built-in tracker, with one commit."""
    finish(project, name := project.add("Total the cart"))
    return name
