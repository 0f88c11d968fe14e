"""A Beads project in which work gets finished."""

from tests.support.project import bead, days_ago

CART = "def total(items):\n    price = sum(items)\n    return price\n"


def finish(project, item, text=CART):
    project.commit(f"Total the cart ({item})", {"cart.py": text})
    project.confirmed("item", "close", item)


class Week:
    def __init__(self, project):
        self.project, self.beads = project, {}
        project.commit("Start", {"README.md": "A shop\n"}, age=60)

    def file(self, id, title=None, **fields):
        self.beads[id] = bead(id, title, **fields)
        self.project.beads(*self.beads.values())

    def close(self, id, title=None, *, ago=1, **fields):
        closing = {"status": "closed", "closed_at": days_ago(ago), "updated_at": days_ago(ago)}
        self.file(id, title, **closing | fields)

    def finish(self, id, files=None, *, ago=1, **fields):
        """Close an item, with one commit that names it."""
        self.close(id, ago=ago, **fields)
        files = files or {f"{id}.py": f"name = '{id}'\n"}
        return self.project.commit(f"Do it ({id})", files, age=ago)

    def groups(self, *flags):
        return {each["id"]: each["group"] for each in self.project.json("finished", *flags)}

    def reasons(self, id):
        (found,) = [each for each in self.project.json("finished") if each["id"] == id]
        return [reason["rule"] for reason in found["reasons"]]

    def accept(self, *words):
        return self.project.json("item", "accept", *words)["accepted"]
