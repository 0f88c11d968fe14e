"""Commands that run the HTTP and MCP servers."""

import typer

app = typer.Typer()
