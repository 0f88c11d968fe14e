"""`removed_public_api` counts a name only if others could use it, and it is gone."""

import pytest

from gembawalk.core.backlog import work
from gembawalk.core.sync.sync import sync
from gembawalk.domain.signals import examine

BODY = "".join(f"  step({n});\n" for n in range(20))
OLD = f"export function total() {{\n{BODY}  return 1;\n}}\n"
RENAMED = OLD.replace("total", "sum").replace("return 1", "return 2")
PUBLIC = {"package.json": "{}", "src/index.ts": "export * from './cart';\n"}
CASES = {
    "gone": (PUBLIC, {"src/cart.ts": RENAMED}, True),
    "in a private package": (PUBLIC | {"package.json": '{"private": true}'}, {}, False),
    "never left its package": (PUBLIC | {"src/index.ts": "\n"}, {}, False),
    "moved": (PUBLIC, {"src/other.ts": OLD}, False),
    "still declared elsewhere": (PUBLIC | {"src/other.ts": OLD}, {}, False),
}


@pytest.mark.parametrize("name", CASES)
async def test_what_counts_as_removed(project, name):
    before, after, counts = CASES[name]
    project.commit("Start", {"src/cart.ts": OLD} | before)
    item = project.add("Rename it")
    project.commit(f"Rename ({item})", {"src/cart.ts": RENAMED} | after)
    async with project.session() as session:
        await sync(session)
        case = await work.case(session, await work.find(session, item), infer=False)
    assert bool(examine(case, ["removed_public_api"])) is counts
