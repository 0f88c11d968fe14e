"""What the HTTP and MCP servers offer, and who may call it."""
