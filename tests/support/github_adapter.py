"""What the tests of the GitHub adapter share."""

from msgspec.structs import replace

from gembawalk.config.workspace import discover
from gembawalk.domain.work.evidence import ADDED

AWKWARD = "--help 'a' \"b\"\n@notes.txt {owner}/:repo $(true) `id` ; \\n \\u001b 100% ✓ 🐛\n-x"


def patch(*lines):
    head = "diff --git a/cart.py b/cart.py\n--- a/cart.py\n+++ b/cart.py\n"
    return f"{head}@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)


async def read(github):
    return {item.id: item for item in (await github.read()).items}


def lasting(item):
    """Without what no undo can put back."""
    return replace(item, updated_at=0, closed_at=0, comments=())


def added(evidence):
    return [line.text for _, line in evidence.lines(ADDED, lambda _: True)]


def cached(project):
    return {path: path.read_bytes() for path in discover(project.root).cache_dir.rglob("*.json")}
