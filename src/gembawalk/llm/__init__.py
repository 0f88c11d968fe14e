"""The Anthropic SDK and its prices. Only `core.gateway` calls it."""
