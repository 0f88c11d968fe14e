import random
import subprocess
import sys

import pytest

from gembawalk.domain.base.secrets import Secret, secrets_in_file
from gembawalk.trackers.vendor_secrets import VendorScanner
from tests.support import secrets

TOKENS = secrets.vendor_tokens(random.Random(1))
GROQ = TOKENS["Groq"]


@pytest.fixture(scope="session")
def scanner(vendor_rules):
    return VendorScanner(vendor_rules)


@pytest.mark.parametrize("vendor", TOKENS)
def test_each_vendors_token_is_a_finding_as_a_call_argument(scanner, vendor):
    text = f'import sdk\nsdk.Client("{TOKENS[vendor]}")\n'
    found = secrets_in_file("tests/test_sdk.py", text, scanner.scan([text])[0])
    assert [(each.line, each.text) for each in found] == [(2, TOKENS[vendor])]


def test_each_text_gets_its_own_matches_in_plain_words(scanner):
    match = Secret("a Groq API key", 1, GROQ)
    assert scanner.scan([GROQ, "", "nothing", GROQ]) == [[match], [], [], [match]]


@pytest.mark.parametrize("comment", ["kingfisher:ignore", "gitleaks:allow", "betterleaks:allow"])
def test_no_comment_switches_a_rule_off(scanner, comment):
    assert scanner.scan([f"# {comment}\nuse('{GROQ}')  # {comment}"])[0]


def test_odd_characters_shift_no_line(scanner):
    text = "a\0" * 200 + f"\r\x0c\u2028\udc80\n\x1b[31m{GROQ}\x1b[0m"
    assert scanner.scan([text]) == [[Secret("a Groq API key", 2, GROQ)]]


def test_the_slow_setup_is_due_only_until_the_rules_are_cached(vendor_rules, tmp_path):
    assert VendorScanner(tmp_path).needs_slow_setup()
    assert not VendorScanner(vendor_rules).needs_slow_setup()


def test_the_library_is_not_loaded_until_there_is_text_to_scan(tmp_path):
    code = (
        "import pathlib, sys; from gembawalk.trackers.vendor_secrets import VendorScanner\n"
        "scanner = VendorScanner(pathlib.Path(sys.argv[1]))\n"
        "scanner.needs_slow_setup(); scanner.scan(['']); print('kingfisher_sdk' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True) == "False\n"
