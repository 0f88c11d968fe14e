"""Run a command line that a person wrote, so that nothing which it starts outlives it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import clean
from gembawalk.trackers import programs

# The first part ends the command, and removes its scratch folder, if gembawalk itself is killed.
# The last ends any process that the command left running, since that would keep its output open.
_WRAPPER = """
script=$1 scratch=$2; shift 2
(
    while kill -0 $PPID; do sleep 1; done
    trap "" TERM; kill 0; sleep 1; [ -z "$scratch" ] || rm -rf -- "$scratch"; kill -KILL 0
) >/dev/null 2>&1 &
sh -c "$script" sh "$@" 2>&1; code=$?
trap "" TERM; kill 0; exit $code
"""
_HIDDEN_VARIABLES = (
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_IDENTITY_TOKEN",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
    "GEMBAWALK_TOKEN",
)
_MAX_LINE_LENGTH = 300


async def run(
    script: str,
    cwd: Path,
    arguments: Sequence[str] = (),
    *,
    seconds: float,
    env: Mapping[str, str | None] = {},
    scratch: Path | None = None,
) -> programs.Result:
    """`arguments` are the script's "$@". Only the end of its output is kept."""
    return await programs.run(
        ["sh", "-c", _WRAPPER, "sh", script, str(scratch or ""), *arguments],
        cwd,
        env={**env, **dict.fromkeys(_HIDDEN_VARIABLES, "")},
        seconds=seconds,
        limit=None,
    )


def last_lines(output: str, most: int) -> str:
    """The end of the output, with no secrets and nothing that a terminal would obey."""
    lines = clean(redact(output)).strip().split("\n")[-most:]
    return "\n".join(line[:_MAX_LINE_LENGTH] for line in lines)
