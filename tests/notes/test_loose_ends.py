"""Code that nothing uses, and docs that name what is gone, are notes once the repository shows it."""

import pytest

from tests.notes.test_hindsight import notes
from tests.notes.test_signals import MODULE
from tests.support.project import bead

VAT = {"shop/vat.py": MODULE}
USES_IT = "from shop.vat import vat_rate\n"


@pytest.mark.parametrize(
    ("work", "later", "said"),
    [
        (VAT, {}, "This adds vat.py, but no other code refers to it."),
        (
            VAT,
            {"README.md": "Call vat_rate.\n"},
            "This adds vat.py, but no other code refers to it.",
        ),
        (
            VAT | {"tests/test_vat.py": USES_IT},
            {},
            "This adds vat.py, but only tests refer to it.",
        ),
        (VAT | {"shop/cart.py": USES_IT}, {}, None),
        (VAT, {"shop/cart.py": USES_IT}, None),
        (VAT, {"pyproject.toml": 'vat = "shop.vat:vat_rate"\n'}, None),
        (VAT, {"shop/docs/views.py": USES_IT}, None),
        (VAT, {"shop/vat.py": None}, None),
        ({"shop/vat.py": f"{MODULE}if __name__ == '__main__':\n    vat_rate(1)\n"}, {}, None),
        ({"shop/vat.py": f"@app.get('/vat')\n{MODULE}"}, {}, None),
        ({"scripts/vat.py": MODULE}, {}, None),
    ],
)
def test_a_new_module_that_no_code_uses(project, work, later, said):
    assert notes(project, work=work, later=later).get("unused_module") == said


def test_a_part_of_an_open_epic_may_be_wired_in_later(project):
    project.beads(bead("p-1", status="closed", parent="p-2"), bead("p-2", issue_type="epic"))
    project.commit("Add the rates (p-1)", VAT)
    assert "unused_module" not in [n["signal"] for n in project.json("perspectives", "p-1")]


READS_FAST = {"cart.py": 'fast = os.getenv("CART_FAST")\n'}
STOPS_READING = {"cart.py": "fast = True\n"}


def test_a_page_that_still_names_a_removed_option_is_quoted(project):
    before = READS_FAST | {"README.md": "# Shop\nSet CART_FAST to hurry.\n"}
    said = notes(project, before=before, work=STOPS_READING)
    assert said["stale_reference"] == "This removes CART_FAST, but README.md still tells of it."
    quotes = [(note["where"], note["evidence"]) for note in project.json("perspectives", "p-1")]
    assert ("README.md:2", "Set CART_FAST to hurry.") in quotes


def test_a_long_line_is_quoted_from_near_the_name(project):
    before = READS_FAST | {"README.md": "The shop is slow. " * 12 + "Set CART_FAST.\n"}
    notes(project, before=before, work=STOPS_READING)
    assert "Set CART_FAST." in project.json("perspectives", "p-1")[0]["evidence"]


def test_a_secret_in_a_long_line_stays_out_of_the_quote(project):
    line = 'Log in with password: "Tr0ub4dor-h0rse!" ' + "and so on, " * 5 + "and set CART_FAST.\n"
    notes(project, before=READS_FAST | {"README.md": line}, work=STOPS_READING)
    said = project.run("perspectives", "p-1", "--json").out
    assert "set CART_FAST" in said
    assert "Tr0ub4dor" not in said


def test_a_file_that_is_only_taken_out_of_git_is_not_stale(project):
    project.commit("Begin", {"local.cfg": "a\n", "README.md": "Edit local.cfg first.\n"}, age=5)
    project.beads(bead("p-1", status="closed"))
    project.git("rm", "-q", "local.cfg")
    project.commit("Untrack it (p-1)", {".gitignore": "*.cfg\n"})
    assert "stale_reference" not in [n["signal"] for n in project.json("perspectives", "p-1")]


@pytest.mark.parametrize(
    ("before", "later"),
    [
        ({"CHANGELOG.md": "New: CART_FAST.\n"}, {}),
        ({"docs/adr/1.md": "We add CART_FAST.\n"}, {}),
        ({"README.md": "CART_FAST was removed.\n"}, {}),
        ({"README.md": "Set CART_FASTER.\n"}, {}),
        ({"README.md": "Set CART_FAST.\n"}, {"README.md": "It is fast.\n"}),
        ({"README.md": "Set CART_FAST.\n", "shop.py": 'os.getenv("CART_FAST")\n'}, {}),
    ],
)
def test_a_record_of_the_past_or_a_name_that_lives_on_is_not_stale(project, before, later):
    said = notes(project, before=READS_FAST | before, work=STOPS_READING, later=later)
    assert "stale_reference" not in said


@pytest.mark.parametrize(
    ("to", "is_said"), [("tools/deploy.sh", True), ("ops/bin/deploy.sh", False)]
)
def test_a_moved_file_is_stale_unless_its_old_path_ends_its_new_one(project, to, is_said):
    project.commit(
        "Begin", {"bin/deploy.sh": "make\n", "README.md": "Run ./bin/deploy.sh\n"}, age=5
    )
    project.beads(bead("p-1", status="closed"))
    project.git("rm", "-q", "bin/deploy.sh")
    project.commit("Move it (p-1)", {to: "make\n"})
    said = [note["signal"] for note in project.json("perspectives", "p-1")]
    assert ("stale_reference" in said) == is_said
