"""A pull request's diff is no commit, so a proof has to find the commits behind it."""

import pytest

from tests.proof.shop import CATCHES_IT, FIXED
from tests.support.github import serving


@pytest.fixture
def pull(cart, monkeypatch):
    project = cart.project
    project.git("switch", "-qc", "side")
    project.commit("Count it", {"cart.py": FIXED})
    project.commit("Test it", {"tests/test_cart.py": CATCHES_IT})
    project.git("switch", "-q", "main")
    with serving(monkeypatch, project) as hub:
        made = hub.pull_from(project, "side", "Count the first price")
        cart.item = made.id
        yield made


def forget_the_branch(project):
    project.git("branch", "-qD", "side")
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("prune")


def test_an_open_one_is_confirmed_and_taken_out_whole(cart, pull):
    proof = cart.prove("--confirm", cart.prove(code=4)["nonce"])
    assert proof["outcome"] == "proved"
    assert proof["sha"] == pull.head


def test_one_that_was_never_fetched_says_so(cart, pull):
    forget_the_branch(cart.project)
    assert "Fetch it" in cart.prove(code=1)["text"]


def test_a_squashed_one_is_run_from_the_main_line(cart, pull):
    cart.project.git("merge", "-q", "--squash", "side")
    squash = cart.project.commit(f"Count the first price (#{pull.number})")
    forget_the_branch(cart.project)
    pull.touch(state="MERGED", closed=pull.updated)
    proof = cart.prove()
    assert proof["outcome"] == "proved"
    assert proof["sha"] == squash
