"""Take the README's screenshot of the demo: `uv run python -m tests.support.screenshot`."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from gembawalk.demo import sample_project
from tests.support.project import Project
from tests.support.screen import walking


async def take(shop):
    async with walking(shop, (120, 34), offline=True) as walk:
        await walk.press("x", "j")
        return walk.app.export_screenshot()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {f"XDG_{kind}_HOME": scratch for kind in ("CONFIG", "CACHE", "DATA")}
        os.environ |= {"COLORTERM": "truecolor"}
        svg = asyncio.run(take(Project(sample_project(Path(scratch) / "shop"))))
    # With no web font to fetch, it shows the same wherever it is embedded.
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code, monospace", "DejaVu Sans Mono, Menlo, Consolas, monospace")
    (Path(__file__).parents[2] / "docs" / "screenshot.svg").write_text(svg)
