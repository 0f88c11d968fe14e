"""The `gembawalk` command."""

import gc
import sys
from pathlib import Path

from gembawalk import deferred_imports


def main() -> None:
    # Starting makes many objects and frees few. Whatever runs for long turns the collector on.
    gc.disable()
    if sys.argv[1:] == ["hook", "tool"]:
        from gembawalk.cli import tool_hook

        tool_hook.run()

    deferred_imports.switch_on()
    if len(sys.argv) == 1 and sys.stdin.isatty() and sys.stdout.isatty():
        # The everyday start needs no parser, so it loads none.
        from gembawalk.cli.launch import open_walk

        sys.exit(open_walk(Path()))

    if sys.argv[1:] in (["hook", "prompt"], ["hook", "commit"]):
        from gembawalk.cli import hooks

        hooks.run(sys.argv[2])

    from gembawalk.cli.app import run

    try:
        run(sys.argv[1:])
    finally:
        gc.freeze()  # or the interpreter's last act is to search all of it for garbage


if __name__ == "__main__":
    main()
