"""The Anthropic SDK and its prices. Only `core.models.gateway` calls it."""
