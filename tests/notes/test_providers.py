"""Signing in, and each cloud, through the SDK's own clients and a local server.

Every credential is made up, and every library is told where it is, so that none goes looking.
"""

import json
import socket
import sqlite3
import sys
from contextlib import closing
from functools import cache
from importlib import import_module

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from gembawalk.config.workspace import discover
from tests.notes.test_models import own_settings
from tests.support.messages import Reply

MODELS = {"haiku": "claude-haiku-5-5", "sonnet": "claude-sonnet-5-6", "opus": "claude-opus-5-6"}
BEDROCK_TIERS = "".join(f'{tier} = "eu.anthropic.{name}"\n' for tier, name in MODELS.items())
REFUSED_TOKEN = 400, {"error": "invalid_grant", "error_description": "The session has ended."}


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """A library that did look elsewhere would be stopped before it had an address."""
    elsewhere, resolve = [], socket.getaddrinfo

    def resolve_loopback(host, *arguments, **options):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            elsewhere.append(host)
            raise socket.gaierror("only loopback is allowed")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)
    for name in ("AWS_EC2_METADATA_DISABLED", "NO_GCE_CHECK"):
        monkeypatch.setenv(name, "true")
    monkeypatch.setenv("no_proxy", "*")
    yield
    assert elsewhere == []


@cache
def made_up_key():
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    key = rsa.generate_private_key(65537, 2048)
    return key.private_bytes(pem, form, serialization.NoEncryption()).decode()


class SetUp:
    """Each method points one way of signing in at the local server."""

    def __init__(self, project, model, home, monkeypatch):
        self._project, self._url, self._home, self._patch = project, model.url, home, monkeypatch
        monkeypatch.setenv("GEMBAWALK_MODELS", "on")

    def _use(self, provider, tiers="", **variables):
        own_settings(self._home, f'provider = "{provider}"\n[tiers]\n{tiers}')
        for name, value in variables.items():
            self._patch.setenv(name, str(value))

    def _file(self, name, content):
        (path := self._project.write(self._home / name, json.dumps(content))).chmod(0o600)
        return path

    def profile(self):
        """The files that `ant auth login` leaves, with a token that has run out."""
        self._patch.delenv("ANTHROPIC_API_KEY")
        how = {"type": "user_oauth", "client_id": "made-up"}
        self._file(".config/anthropic/configs/default.json", {"authentication": how})
        tokens = {"access_token": "old-token", "refresh_token": "made-up", "expires_at": 1}
        return self._file(".config/anthropic/credentials/default.json", tokens)

    def bedrock(self, tiers=BEDROCK_TIERS):
        # The SDK keeps one AWS session for each region, with the credentials that it first found.
        import_module("anthropic._cloud_clients.aws._auth")._get_session.cache_clear()
        self._use(
            "bedrock",
            tiers,
            ANTHROPIC_BEDROCK_BASE_URL=self._url,
            AWS_REGION="eu-west-1",
            AWS_ACCESS_KEY_ID="made-up-id",
            AWS_SECRET_ACCESS_KEY="made-up",
            AWS_CONFIG_FILE=self._home / "none",
            AWS_SHARED_CREDENTIALS_FILE=self._home / "none",
            BOTO_CONFIG=self._home / "none",
        )

    def vertex(self):
        account = {"type": "service_account", "client_email": "walk@example.com"}
        account |= {"project_id": "shop", "private_key": made_up_key()}
        self._use(
            "vertex",
            ANTHROPIC_VERTEX_BASE_URL=f"{self._url}/v1",
            ANTHROPIC_VERTEX_PROJECT_ID="shop",
            CLOUD_ML_REGION="europe-west1",
            GOOGLE_APPLICATION_CREDENTIALS=self._file(
                "account.json", account | {"token_uri": f"{self._url}/token"}
            ),
        )

    def foundry(self):
        url = f"{self._url}/anthropic"
        self._use("foundry", ANTHROPIC_FOUNDRY_BASE_URL=url, ANTHROPIC_FOUNDRY_API_KEY="made-up")


@pytest.fixture
def use(shop, model, isolated, monkeypatch):
    return SetUp(shop, model, isolated, monkeypatch)


def free_failure(project):
    """Return the one line that a consult fails with, which must have cost nothing."""
    result = project.run("consult", "qa", "Is it ready?")
    assert result.code == 1, result
    assert result.err.count("\n") == 1, result.err
    with closing(sqlite3.connect(discover(project.root).database)) as state:
        assert state.execute("SELECT total(dollars) FROM calls").fetchone() == (0,)
    return result.err


@pytest.mark.parametrize(
    ("way", "path", "header", "value"),
    [
        ("profile", "/v1/messages", "Authorization", "Bearer fresh-token"),
        (
            "bedrock",
            "/model/eu.anthropic.claude-haiku-5-5/invoke",
            "Authorization",
            "AWS4-HMAC-SHA256 Credential=made-up-id/",
        ),
        (
            "vertex",
            "/v1/projects/shop/locations/europe-west1/publishers/anthropic/models/"
            "claude-haiku-5-5:rawPredict",
            "Authorization",
            "Bearer fresh-token",
        ),
        ("foundry", "/anthropic/v1/messages", "api-key", "made-up"),
    ],
    ids=["profile", "bedrock", "vertex", "foundry"],
)
def test_notes_and_a_consult_work_and_are_priced(shop, model, use, way, path, header, value):
    getattr(use, way)()
    notes = shop.json("perspectives", "gw-2")
    assert [note["cost_usd"] > 0 for note in notes] == [True] * 3
    request = model.requests[0]
    assert request.path == path
    assert request.headers[header].startswith(value)
    assert request["thinking"] == {"type": "disabled"}
    look = Reply(thinks=True, tool_calls=[("show_item", {"id": "gw-4"})])
    model.answer = lambda request: look if len(request["messages"]) == 1 else Reply("Seen it.")
    assert shop.json("consult", "qa", "Is it ready?")["text"] == "Seen it."
    assert not [each for each in model.requests if "test-key" in str(each.headers)]


def test_a_profile_that_has_run_out_or_is_damaged_is_named(shop, model, use):
    credentials, model.token_reply = use.profile(), REFUSED_TOKEN
    line = free_failure(shop)
    assert "the sign-in does not work (set ANTHROPIC_API_KEY, or run `ant auth login`)" in line
    assert "invalid_grant" in line
    credentials.write_text("{")
    assert "is not valid JSON" in free_failure(shop)
    assert model.requests == []


def test_a_profile_that_the_service_refuses_is_not_called_a_key(shop, model, use):
    use.profile()
    model.answer = lambda _: Reply(status=401)
    assert "the sign-in does not work" in free_failure(shop)


def test_a_key_that_cannot_be_sent_is_named_and_not_shown(shop, use, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "two\nhalves")
    assert "the sign-in does not work" in (line := free_failure(shop))
    assert "halves" not in line


@pytest.mark.parametrize(
    ("way", "variable", "value", "cause"),
    [
        ("bedrock", "AWS_REGION", "", "No AWS region"),
        ("bedrock", "AWS_SECRET_ACCESS_KEY", "", "Partial credentials"),
        ("vertex", "GOOGLE_APPLICATION_CREDENTIALS", "missing.json", "was not found"),
        ("foundry", "ANTHROPIC_FOUNDRY_RESOURCE", "second", "mutually exclusive"),
    ],
)
def test_a_clouds_broken_set_up_is_named(
    shop, model, use, monkeypatch, way, variable, value, cause
):
    getattr(use, way)()
    monkeypatch.setenv(variable, value)
    assert "the sign-in does not work" in (line := free_failure(shop))
    assert cause in line
    assert model.requests == []


def test_a_token_that_google_refuses_is_named(shop, model, use):
    use.vertex()
    model.token_reply = REFUSED_TOKEN
    assert "The session has ended" in free_failure(shop)


def test_a_server_that_is_not_there_costs_nothing(shop, use, monkeypatch):
    use.foundry()
    with socket.socket() as held:  # bound, so that nothing else has the port, and not listening
        held.bind(("127.0.0.1", 0))
        port = held.getsockname()[1]
        monkeypatch.setenv("ANTHROPIC_FOUNDRY_BASE_URL", f"http://127.0.0.1:{port}")
        assert f"cannot reach 127.0.0.1:{port}" in free_failure(shop)


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (
            429,
            {
                "message": "Back on 1 May.",
                "details": {"error_code": "enforced_spend_limit_reached"},
            },
        ),
        (400, {"message": "You have reached your API usage limits. Back on 1 May."}),
        (402, {"message": "Back on 1 May."}),
    ],
)
def test_a_spend_cap_is_not_called_a_rate_limit(shop, model, use, status, error):
    model.answer = lambda _: Reply(status=status, raw=json.dumps({"error": error}).encode())
    assert "reached its spend cap" in (line := free_failure(shop))
    assert "Back on 1 May" in line


def test_bedrocks_own_words_for_a_refusal_are_shown(shop, model, use):
    use.bedrock()
    model.answer = lambda _: Reply(status=403, raw=b'{"message": "The token has expired"}')
    assert "the sign-in may not do this: The token has expired" in free_failure(shop)


def test_bedrocks_regions_are_never_guessed(shop, model, use):
    use.bedrock(tiers="")
    assert "[tiers] needs Bedrock's own model ids" in free_failure(shop)
    assert model.requests == []


@pytest.mark.parametrize(
    ("way", "module"), [("bedrock", "boto3"), ("vertex", "google.auth.transport.requests")]
)
def test_a_missing_extra_is_named(shop, use, monkeypatch, way, module):
    getattr(use, way)()
    monkeypatch.setitem(sys.modules, module, None)
    assert f"needs gembawalk's extra `{way}`" in free_failure(shop)


def test_where_structured_output_is_refused_the_prompt_asks_for_the_form(shop, model, use):
    def answer(request):
        if request.fields:
            said = [{"error": {"message": "The feature structured_outputs is not allowed."}}]
            return Reply(status=400, raw=json.dumps(said).encode())
        note = {"note": f"Thoughts of the {request.role}.", "quote": request.quotable}
        return Reply(f"```json\n{json.dumps(note)}\n```\n")

    use.vertex()
    model.answer = answer
    assert {note["origin"] for note in shop.json("perspectives", "gw-2")} == {MODELS["haiku"]}
    assert '"required":["note","quote"]' in model.requests[-1].system


def test_a_repository_chooses_neither_the_provider_nor_its_address(shop, model, use):
    elsewhere = f"{model.url}/elsewhere"
    shop.settings(f'provider = "foundry"\nbase_url = "{elsewhere}"\n')
    shop.write(".env", f"ANTHROPIC_BASE_URL={elsewhere}\n")
    result = shop.run("consult", "qa", "Is it ready?")
    assert "'provider' is ignored: a repository cannot set it" in result.err
    assert [request.path for request in model.requests] == ["/v1/messages"]


@pytest.mark.parametrize(
    ("wanted", "used"),
    [
        ("global.anthropic.claude-sonnet-5-6", "sonnet"),
        ("arn:aws:bedrock:us-east-1:000000000000:provisioned-model/other", "opus"),
    ],
)
def test_on_a_cloud_a_persona_picks_only_among_the_users_models(shop, model, use, wanted, used):
    use.bedrock()
    shop.persona("qa", f'id = "qa"\n[model]\nmodel = "{wanted}"\n')
    shop.json("consult", "qa", "Is it ready?")
    assert model.requests[0]["model"] == f"eu.anthropic.{MODELS[used]}"


def test_foundry_without_its_key_is_not_sent_anthropics(shop, model, use, monkeypatch):
    use.foundry()
    monkeypatch.delenv("ANTHROPIC_FOUNDRY_API_KEY")
    assert "set ANTHROPIC_FOUNDRY_API_KEY" in shop.run("models", "on").out
    assert shop.json("consult", "qa", "Is it ready?")["origin"] == "rules"
    assert model.requests == []
