"""How long a proof is kept, and where it shows: the item, the groups, a gate and the servers."""

from tests.proof.shop import CATCHES_IT, FIXED, MISSES_IT, RUNNER
from tests.support.servers import Server, call, mcp_client

GATE = """
id = "prover"
name = "Prover"
role = "Prover"
variety = "manager"

[purview]
domain = "proof"
blocking_authority = "blocking"
active_phases = ["ideation", "design", "building"]
checks = [{ signal = "not_proved", guards = ["close"] }]
"""


def started(cart):
    return len(cart.project.events("proof.started"))


def test_it_runs_only_when_asked_and_then_once(cart):
    cart.fix()
    assert cart.kept is None
    assert cart.prove() == cart.prove() == cart.kept
    assert started(cart) == 1
    assert "Proof (proved)" in cart.project.run("item", "show", cart.item).out


def test_it_runs_again_on_request_or_with_another_command(cart):
    cart.fix()
    cart.prove()
    cart.prove("--again")
    cart.runs(f"true; {RUNNER}")
    cart.prove()
    assert started(cart) == 3


def test_it_survives_a_squash_and_lapses_when_the_diff_changes(cart):
    cart.commit({"cart.py": FIXED})
    cart.commit({"tests/test_cart.py": CATCHES_IT})
    cart.prove()
    cart.project.git("reset", "-q", "--soft", "HEAD~2")
    cart.commit({})
    assert cart.kept["outcome"] == "proved"
    cart.commit({"tests/test_cart.py": MISSES_IT})
    assert cart.kept is None


def reasons(cart):
    (waiting,) = cart.project.json("finished")
    return waiting["group"], [reason["rule"] for reason in waiting["reasons"]]


def test_tests_that_do_not_prove_it_are_a_reason_to_look(cart):
    cart.fix(MISSES_IT)
    cart.project.confirmed("item", "close", cart.item)
    assert reasons(cart) == ("routine", [])
    cart.prove()
    assert reasons(cart) == ("look", ["proof_failed"])
    cart.runs("no-such-runner")
    cart.prove(code=1)
    assert reasons(cart) == ("routine", [])


def test_work_that_only_adds_tests_needs_no_look(cart):
    cart.commit({"tests/test_cart.py": MISSES_IT})
    cart.project.confirmed("item", "close", cart.item)
    assert "nothing to take out" in cart.prove()["text"]
    assert reasons(cart) == ("routine", [])


def test_a_persona_can_require_a_proof_at_a_gate(cart):
    def holds():
        checked = cart.project.run("gate", "check", cart.item, "--json").json
        return [each["reason"] for each in checked["violations"]]

    cart.project.persona("prover", GATE)
    cart.project.json("trust")
    cart.project.commit("Add the gate")
    cart.fix(MISSES_IT)
    assert holds() == ["No proof has been run on the change as it is now."]
    assert started(cart) == 0
    cart.prove()
    assert "do not test it" in holds()[0]
    cart.commit({"tests/test_cart.py": CATCHES_IT})
    cart.prove()
    assert holds() == []


def test_over_http_the_operator_runs_it_and_an_agent_reads_it(cart):
    cart.project.git("switch", "-qc", "side")
    cart.fix()
    with Server(cart.project) as server:
        server.agent("POST", path := f"items/{cart.item}/prove", status=403)
        nonce = server.operator("POST", path, status=428)["nonce"]
        proof = server.operator("POST", path, nonce=nonce)
        assert server.agent("GET", f"items/{cart.item}")["proof"] == proof
    assert proof["outcome"] == "proved"


async def test_over_mcp_an_agent_reads_it(cart):
    cart.fix()
    async with mcp_client(cart.project) as client:
        assert await call(client, "get_proof", item=cart.item) == {"proof": None}
        proof = cart.prove()
        assert await call(client, "get_proof", item=cart.item) == {"proof": proof}
