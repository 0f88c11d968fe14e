import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gembawalk.domain.base.secrets import (
    REDACTED,
    hide_credentials,
    redact,
    redact_all,
)
from tests.support import secrets
from tests.support.secrets import SHORT_SECRET, WEAK_PASSWORD, draw, leaks, written

HASH = draw(random.Random(1), secrets.HEX, 40)
TEMPLATES = [template for _, template in secrets.SYNTAXES]


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_weak_password_is_blanked_by_its_place_and_nothing_else_is(template):
    assert redact(written(template, WEAK_PASSWORD)) == written(template, REDACTED)


@pytest.mark.parametrize("place", secrets.BARE_PLACES)
def test_a_short_secret_is_blanked_where_nothing_marks_it(place):
    assert redact(written(place, SHORT_SECRET)) == written(place, REDACTED)


@pytest.mark.parametrize("seed", range(5))
def test_no_generated_secret_survives_in_any_place(seed):
    rng = random.Random(seed)
    for template in [*TEMPLATES, *secrets.BARE_PLACES]:
        for secret in [secrets.random_secret(rng), *secrets.vendor_tokens(rng).values()]:
            assert not leaks(secret[-20:], redact(written(template, secret)), 12)


@pytest.mark.parametrize("name", secrets.ALPHABETS)
def test_nearly_every_secret_of_32_characters_is_blanked_whatever_its_alphabet(name):
    rng = random.Random(name)
    drawn = [draw(rng, secrets.ALPHABETS[name], 32) for _ in range(300)]
    allowed = 9 if name == "any printable" else 2
    assert sum(leaks(secret, redact(f"try {secret} now")) for secret in drawn) <= allowed


@pytest.mark.parametrize(
    ("templates", "allowed"), [(["try <V> now"] * 50, 0.13), (TEMPLATES, 0.04)]
)
def test_few_short_passwords_of_any_printable_characters_are_missed(templates, allowed):
    rng = random.Random(1)
    drawn = [(each, draw(rng, secrets.ALPHABETS["any printable"], 16)) for each in templates * 20]
    missed = sum(leaks(secret, redact(written(template, secret))) for template, secret in drawn)
    assert missed <= allowed * len(drawn)


@pytest.mark.parametrize(
    "text",
    [
        "parseHTML5Document test_utf8_bom_v2 OAuth2ClientCredentials XMLHttpRequest",
        "SHOP_JWKS_URI getS3BucketByID x86_64-unknown-linux-gnu ISO8601DateFormatter",
        "src/api/v2/jwks_cache.tsx C:\\Users\\dev\\AppData ../k8s/rbac/cfg.yml",
        "https://docs.python.org/3/library/re.html?highlight=fullmatch#re.Pattern",
        "v1.22.3-rc1+build.45 apps/v1alpha1 2026-03-01T12:30:45.123Z 20260301T123045Z",
        "1772368245123456789 %Y-%m-%dT%H:%M:%SZ ^[A-Za-z0-9_-]{8,}$",
        "claude-sonnet-4-5-20250929 Qwen2.5-7B-Instruct gpt-4o-mini-2024-07-18",
        f"{HASH[:7]} {HASH[:12]} {HASH[:7]}..{HASH[7:14]}",
        "prompt-language-72a5.6 bd-a1b2 v-1a2b3c4d shop-xkq7/shop-zzvq/shop-9jw2",
        "The password is required, and the token expires.",
        "token: ${{ secrets.DEPLOY_TOKEN }}",
        'password = os.environ["DB_PASSWORD"]',
        'fields = ["password", "username"]',
        "def login(password: str, token: Optional[str] = None):",
        "tokenizer = 'wordpiece'",
        "Map<String,List<Item>> rows[i].Name!=null&&ok (*T).Close() Result<(),Error>{",
    ],
)
def test_ordinary_text_survives(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "place", ["<V>", "(<V>).", "https://git.internal/commit/<V>", "at-<V>", "PR#1(<V>)"]
)
def test_a_hash_stays_if_it_is_known(place):
    text = written(place, HASH)
    assert HASH not in redact(text)
    assert redact(text, keep={HASH}) == text


def test_an_id_that_looks_random_can_be_kept():
    item = "shop-x7kq2zp9xw4l.2"
    assert redact(item) != item
    assert redact(f"{item} {SHORT_SECRET}", keep={item}) == f"{item} {REDACTED}"


def test_a_kept_hash_shelters_no_secret_beside_it():
    assert redact(f"{HASH}/{SHORT_SECRET}", keep={HASH}) == f"{HASH}/{REDACTED}"


def test_a_quoted_password_is_blanked_up_to_its_own_closing_quote():
    assert redact("""password = "summer's\\end" # old""") == f'password = "{REDACTED}" # old'


def test_a_key_in_a_numbered_diff_keeps_its_line_numbers():
    rows = secrets.private_key(random.Random(1)).split("\n")
    shown = redact("\n".join(f"+{number} {row}" for number, row in enumerate(rows, 1)))
    assert shown.split("\n")[:-1] == [f"+{number} {REDACTED}" for number in range(1, len(rows))]


FRAGMENTS = [SHORT_SECRET, HASH, REDACTED, "token", "password", "Bearer ", "\x1b[m", "\x1b", "İ"]
FRAGMENTS += [*"=:\"'\n /-@!(<>\\", "://", "abcdef", "x9Q", secrets.private_key(random.Random(1))]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=20).map("".join))
def test_redacting_twice_changes_nothing_and_no_line_is_lost(text):
    once = redact(text)
    assert redact(once) == once
    assert once.count("\n") == text.count("\n")


def test_fields_that_hold_ids_keep_them_in_a_nest():
    nest = {"reviews": [{"diff": HASH[:20], "rotated": (HASH[20:],), "note": HASH, "at": 1.5}]}
    assert redact_all(nest) == {
        "reviews": [{"diff": HASH[:20], "rotated": [HASH[20:]], "note": REDACTED, "at": 1.5}]
    }


def test_a_field_for_ids_is_no_hiding_place():
    token = secrets.vendor_tokens(random.Random(1))["GitHub"]
    nest = {"id": token, "diff": f"+ use {SHORT_SECRET}"}
    assert redact_all(nest) == {"id": REDACTED, "diff": f"+ use {REDACTED}"}


def test_the_screen_hides_credentials_and_shows_other_random_data():
    line = f'fetch("{HASH}", "{SHORT_SECRET}", password="<V>")'
    assert hide_credentials(written(line, WEAK_PASSWORD)) == written(line, REDACTED)


def test_the_screen_hides_what_a_scan_of_the_file_found():
    assert hide_credentials(f"value: {SHORT_SECRET}", [SHORT_SECRET]) == f"value: {REDACTED}"


@pytest.mark.parametrize("unit", [".", "token=", "${a:-", "token:-aaaaaa}", "-eyJ", "a-", " "])
def test_a_huge_line_of_repeats_is_read_to_its_end(unit):
    text = "token=" + unit * (300_000 // len(unit)) + f" {SHORT_SECRET}"
    assert redact(text).endswith(REDACTED)
