"""A project with a fault in it, and a test runner that starts in a few milliseconds."""

import json
import sys

RUNNER = f'for test in {{tests}}; do PYTHONPATH=. {sys.executable} -S "$test" || exit 1; done'
FAULTY = "def total(prices):\n    return sum(prices[1:])\n"
FIXED = "def total(prices):\n    return sum(prices)\n"
CATCHES_IT = "from cart import total\nassert total([1, 2]) == 3\n"
MISSES_IT = "from cart import total\nassert total([]) == 0\n"


class Shop:
    def __init__(self, project):
        self.project = project
        self.runs(RUNNER)
        project.commit("Start", {"cart.py": FAULTY}, age=60)
        self.item = project.add("Count the first price")

    def runs(self, command, more=""):
        self.project.settings(f"prove_command = {json.dumps(command)}\n{more}")
        self.project.json("trust")

    def commit(self, files):
        return self.project.commit(f"Count the first price ({self.item})", files)

    def fix(self, test=CATCHES_IT):
        return self.commit({"cart.py": FIXED, "tests/test_cart.py": test})

    def prove(self, *flags, code=0):
        return self.project.json("item", "prove", self.item, *flags, code=code)

    @property
    def kept(self):
        return self.project.item(self.item)["proof"]
