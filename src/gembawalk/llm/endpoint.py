"""Where requests would go, and whether there are credentials, without loading the SDK.

All of it comes from the user's own settings and environment. A repository has no say in it.
"""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from gembawalk.config.settings import Provider

_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
_PROFILES = ("ANTHROPIC_PROFILE", "ANTHROPIC_FEDERATION_RULE_ID")


class Service(NamedTuple):
    title: str
    url_variable: str
    how_to_sign_in: str
    price_list: str
    """What `genai-prices` calls it."""


SERVICES: dict[Provider, Service] = {
    "anthropic": Service(
        "api.anthropic.com",
        "ANTHROPIC_BASE_URL",
        "set ANTHROPIC_API_KEY, or run `ant auth login`",
        "anthropic",
    ),
    "bedrock": Service(
        "Amazon Bedrock",
        "ANTHROPIC_BEDROCK_BASE_URL",
        "check AWS_REGION and your AWS credentials",
        "aws",
    ),
    "vertex": Service(
        "Google Vertex AI",
        "ANTHROPIC_VERTEX_BASE_URL",
        "check CLOUD_ML_REGION, ANTHROPIC_VERTEX_PROJECT_ID and your Google credentials",
        "google",
    ),
    "foundry": Service(
        "Microsoft Foundry",
        "ANTHROPIC_FOUNDRY_BASE_URL",
        "set ANTHROPIC_FOUNDRY_API_KEY and ANTHROPIC_FOUNDRY_RESOURCE",
        "azure",
    ),
}


def _has_profile() -> bool:
    folder = Path(os.environ.get("ANTHROPIC_CONFIG_DIR") or Path.home() / ".config" / "anthropic")
    return any(map(os.environ.get, _PROFILES)) or any(folder.glob("configs/*.json"))


def has_key(provider: Provider) -> bool:
    """Whether the environment holds a key, which is then used in place of any sign-in."""
    others = {"bedrock": ["AWS_BEARER_TOKEN_BEDROCK"], "foundry": ["ANTHROPIC_FOUNDRY_API_KEY"]}
    return any(map(os.environ.get, _KEYS if provider == "anthropic" else others.get(provider, ())))


def has_credentials(provider: Provider) -> bool:
    """Only the libraries of AWS and Google can find theirs, so the first call has to tell."""
    if provider in ("bedrock", "vertex") or has_key(provider):
        return True
    return provider == "anthropic" and _has_profile()


def name(provider: Provider) -> str:
    """Return the service, or its host without any password that its URL holds."""
    service = SERVICES[provider]
    if url := os.environ.get(service.url_variable):
        return urlsplit(url).netloc.rpartition("@")[2] or f"the server in {service.url_variable}"
    if provider == "anthropic" and not has_key(provider) and _has_profile():
        return "the endpoint of your Anthropic profile"
    return service.title
