"""Commands that set gembawalk up in other tools."""

import typer

app = typer.Typer()
