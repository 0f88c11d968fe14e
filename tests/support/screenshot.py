"""Take the README's screenshots of the demo: `uv run python -m tests.support.screenshot`."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from gembawalk.demo import sample_project
from tests.reader.work import settled
from tests.support.project import Project
from tests.support.screen import walking


async def take(shop):
    async with walking(shop, (120, 34), offline=True) as walk:
        await walk.press("l", "j", "j", "space")
        yield "screenshot", walk.app.export_screenshot()
        await walk.go_to("gw-41")
        await walk.press("D")
        await settled(walk)
        await walk.press("/", *"PERCENT.get", "enter", "escape")
        await walk.press(
            "c", *"A country with no rate should be refused, not sold tax-free.", "enter"
        )
        yield "reader", walk.app.export_screenshot()


async def main(shop):
    async for name, svg in take(shop):
        # With no web font to fetch, it shows the same wherever it is embedded.
        svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
        svg = svg.replace("Fira Code, monospace", "DejaVu Sans Mono, Menlo, Consolas, monospace")
        (Path(__file__).parents[2] / "docs" / f"{name}.svg").write_text(svg)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {f"XDG_{kind}_HOME": scratch for kind in ("CONFIG", "CACHE", "DATA")}
        os.environ |= {"COLORTERM": "truecolor"}
        asyncio.run(main(Project(sample_project(Path(scratch) / "shop"))))
