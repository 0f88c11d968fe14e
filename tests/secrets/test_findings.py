import base64
import random
import string

import pytest

from gembawalk.domain.base.secrets import Secret, find_secrets, hide_credentials, secrets_in_file
from tests.support import secrets
from tests.support.secrets import SHORT_SECRET, draw, written

TOKENS = secrets.vendor_tokens(random.Random(1))
KEY = secrets.private_key(random.Random(1))
HEADER, FOOTER = KEY.split("\n")[0], KEY.split("\n")[-1]
NOISE = base64.b64encode(random.Random(2).randbytes(96)).decode()


def found(text, path="app.py", vendor_matches=()):
    return [each.text for each in secrets_in_file(path, text, vendor_matches)]


@pytest.mark.parametrize(("path", "template"), secrets.SYNTAXES)
def test_a_random_value_is_a_finding_in_every_syntax(path, template):
    rng = random.Random(template)
    for secret in [SHORT_SECRET, *(secrets.random_secret(rng) for _ in range(10))]:
        assert found(written(template, secret), path) == [secret]


@pytest.mark.parametrize(
    "value",
    [
        "page-2-token",
        "value123",
        "postgres15-credentials",
        "oauth2-proxy-users",
        "test-secret-key-32-bytes-long",
        "your-api-key-here",
        "${DB_PASSWORD}",
        "$DB_PASSWORD_2",
        string.ascii_lowercase + string.digits,
        base64.b64encode(b"admin:password123").decode(),
    ],
)
def test_a_name_a_fixture_or_a_reference_is_no_finding_in_any_syntax(value):
    flagged = [each for path, each in secrets.SYNTAXES if found(written(each, value), path)]
    assert flagged == []


def test_a_finding_has_its_kind_and_the_line_of_its_value():
    text = f"env:\n- name: DB_PASSWORD\n  value: {SHORT_SECRET}\n# {TOKENS['GitHub']}"
    assert secrets_in_file("tests/pod.yaml", text) == [
        Secret("a hard-coded credential", 3, SHORT_SECRET),
        Secret("a GitHub token", 4, TOKENS["GitHub"]),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "AK" + "IAIOSFODNN7EXAMPLE",
        "sk" + "_test_" + "x" * 24,
        "sk" + "_live_1234567890abcdef",
        "gh" + "p_" + string.ascii_letters[:36],
        "sk-" + "ant-test-key-for-the-suite",
        secrets.signed_token({"sub": "1234567890", "name": "John Doe"}, SHORT_SECRET * 2),
        f'src="data:image/png;base64,{NOISE}{TOKENS["AWS"]}{NOISE}"',
        f"{NOISE[:64]}\n{NOISE[:20]}{TOKENS['AWS']}{NOISE[20:44]}\n{NOISE[64:]}",
        f'"mappings":"{"CAAC,SAAS;IAAI,GAAG," * 5}{TOKENS["AWS"]},{"OAAO,EAAE;QAAQ," * 5}"',
        f'"js-token": "sha512-{NOISE[:86]}=="',
        "auth: 'tBHItJI5" + "svbpez7KI4CCXg',",
        f'public_key = "{NOISE[:44]}"',
        f'deploy_key = "ssh-ed25519 {NOISE[:68]}"',
        f'<input type="hidden" name="timestamp_secret" value="{SHORT_SECRET}" />',
        f'cache_key = "{SHORT_SECRET}"',
        f'"nextPageToken": "{SHORT_SECRET}"',
        f'commit = "{draw(random.Random(1), secrets.HEX, 40)}"',
        "token = session.oauth2Token4Jwks",
        f'HEADER = "{HEADER}"',
        f"{HEADER}\nMIIEvQIBADANBgkqhkiG9w0B...\n{FOOTER}",
        f"{HEADER}\n{'X' * 64}\n{FOOTER}",
    ],
)
def test_examples_encoded_data_and_public_values_are_no_findings(text):
    assert found(text) == []


@pytest.mark.parametrize("text", [KEY, KEY.replace("\n", "\\n"), KEY.replace("\n", '\\n" +\n  "')])
def test_a_private_key_is_one_finding_at_its_header(text):
    assert secrets_in_file("a.js", text) == [Secret("a private key", 1, HEADER)]


def test_a_header_is_enough_in_a_line_seen_by_itself():
    assert find_secrets(HEADER) == [("a private key", HEADER)]


def test_a_chosen_password_is_a_finding_only_in_live_settings():
    paths = [".env", "deploy/.env-prod", ".env.example", "tests/test_login.py"]
    assert [path for path in paths if found("DB_PASSWORD=Harbour2031!", path)] == paths[:2]


def test_another_scanners_matches_pass_through_the_same_filters():
    real, fake = TOKENS["Groq"], "gs" + "k_" + "x" * 52
    matches = [Secret("a Groq API key", 1, fake), Secret("a Groq API key", 2, real)]
    assert secrets_in_file("a.py", f"use({fake!r})\nuse({real!r})", matches) == matches[1:]


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        (f"GET /?key=1&token={SHORT_SECRET}&page=2", f"{SHORT_SECRET}&page=2"),
        (f"login(token={SHORT_SECRET})", f"{SHORT_SECRET})"),
        (f'password = "{SHORT_SECRET}\'s"', SHORT_SECRET),
        (f"Authorization: Bearer {SHORT_SECRET}.", f"{SHORT_SECRET}."),
    ],
)
def test_a_secret_has_the_exact_text_that_recorded_rotations_were_made_from(text, secret):
    assert found(text) == [secret]


def test_another_scanner_does_not_change_the_text_of_a_secret():
    hook = "hooks.slack" + f".com/services/T0{SHORT_SECRET[:7]}/B0{SHORT_SECRET[7:]}/{SHORT_SECRET}"
    url = f"https://{hook}"
    assert found(url, vendor_matches=[Secret("a Slack webhook URL", 1, url)]) == [hook]


@pytest.mark.parametrize("template", [template for _, template in secrets.SYNTAXES])
def test_a_finding_is_hidden_on_the_screen(template):
    assert SHORT_SECRET not in hide_credentials(written(template, SHORT_SECRET))
