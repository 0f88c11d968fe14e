"""Where requests would go, and whether there are credentials, without loading the SDK."""

import os
from pathlib import Path
from urllib.parse import urlsplit

_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
_PROFILES = ("ANTHROPIC_PROFILE", "ANTHROPIC_FEDERATION_RULE_ID")


def _has_profile() -> bool:
    folder = Path(os.environ.get("ANTHROPIC_CONFIG_DIR") or Path.home() / ".config" / "anthropic")
    return any(map(os.environ.get, _PROFILES)) or any(folder.glob("configs/*.json"))


def has_credentials() -> bool:
    return any(map(os.environ.get, _KEYS)) or _has_profile()


def name() -> str:
    """The host, without any password that its URL holds."""
    if url := os.environ.get("ANTHROPIC_BASE_URL"):
        return urlsplit(url).netloc.rpartition("@")[2] or "the server in ANTHROPIC_BASE_URL"
    if not any(map(os.environ.get, _KEYS)) and _has_profile():
        return "the endpoint of your Anthropic profile"
    return "api.anthropic.com"
