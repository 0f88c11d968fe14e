"""Commands that run the HTTP and MCP servers."""

import gc
import sys
from typing import Annotated

import typer

from gembawalk.cli import output
from gembawalk.cli.command import Invocation, command
from gembawalk.core.agents.access import TOKEN_VARIABLE, Role, Tokens
from gembawalk.domain.base.errors import choice

app = typer.Typer()

_MIN_SAFE_LENGTH = 16


@command(app.command("serve"))
async def serve(
    cli: Invocation,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 7465,
    host: Annotated[str, typer.Option(metavar="ADDRESS")] = "127.0.0.1",
    beyond_loopback: Annotated[
        bool, typer.Option("--beyond-loopback", help="Allow a host that other machines can reach.")
    ] = False,
    print_token: Annotated[
        str | None, typer.Option(metavar="ROLE", help="Print operator's or agent's, and exit.")
    ] = None,
) -> None:
    """Serve the HTTP API and live events, until interrupted."""
    tokens = Tokens(cli.session)
    if print_token is not None:
        token = tokens.reveal(Role(choice("role", print_token, Role)))
        return cli.show({"token": token}, [token])
    if len(tokens.reveal(Role.OPERATOR)) < _MIN_SAFE_LENGTH:
        output.say(f"warning: a token of under {_MIN_SAFE_LENGTH} characters is easily guessed")

    from gembawalk.api import server

    gc.enable()
    with server.listen(host, port, beyond_loopback=beyond_loopback) as listener:

        def ready() -> None:
            url, files = server.url(listener), {r: str(file) for r, file in tokens.files.items()}
            where = (f"The {role} token is in {files.get(role, TOKEN_VARIABLE)}" for role in Role)
            cli.show({"url": url, "token_files": files}, [f"Serving on {url}", *where])
            sys.stdout.flush()

        return await server.serve(cli.session, tokens, listener, ready)


@command(app.command("mcp"))
async def mcp(cli: Invocation) -> None:
    """Serve a coding agent over MCP, on stdin and stdout."""
    from gembawalk.mcp import server

    gc.enable()
    await server.build(cli.session).run_stdio_async()
