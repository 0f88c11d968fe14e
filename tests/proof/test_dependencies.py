"""What a scratch copy borrows from the checkout, so that a real project's tests run in it."""

import venv

from tests.proof.shop import FAULTY, FIXED
from tests.proof.test_safety import contents
from tests.support.project import Project, needs


def test_an_editable_install_loads_the_copy_and_the_environment_is_untouched(cart):
    project, env = cart.project, cart.project.root / ".venv"
    cart.runs("runner {tests}")
    project.commit("Move it", {"src/basket.py": FAULTY, ".gitignore": ".venv\n"})
    venv.create(env, symlinks=True)
    (packages,) = env.glob("lib/*/site-packages")
    (packages / "shop.pth").write_text(f"{project.root}/src\n")
    (packages / "installed.py").write_text("THREE = 3\n")
    runner = f"#!{env}/bin/python\nimport runpy, sys\nrunpy.run_path(sys.argv[1])\n"
    project.write(".venv/bin/runner", runner).chmod(0o755)
    test = (
        "import basket, installed, site\n"
        "open(site.getsitepackages()[0] + '/newly_installed.py', 'w')\n"
        "assert basket.total([1, 2]) == installed.THREE\n"
    )
    cart.commit({"src/basket.py": FIXED, "tests/test_basket.py": test})
    before = contents(env)
    assert cart.prove()["outcome"] == "proved"
    assert contents(env) == before


def test_a_workspaces_own_package_loads_from_the_copy(cart):
    project, modules = cart.project, cart.project.root / "node_modules"
    cart.runs(f"{needs('node')} {{tests}}")
    start = {"packages/cart/index.js": "exports.total = 2\n", ".gitignore": "node_modules\n"}
    project.commit("Begin", start)
    project.write("node_modules/three/index.js", "module.exports = 3\n")
    project.write("node_modules/.cache/old", "")
    (modules / "@shop").mkdir()
    (modules / "@shop" / "cart").symlink_to("../../packages/cart")
    test = (
        "require('fs').mkdirSync('node_modules/.cache/new', {recursive: true})\n"
        "require('assert').equal(require('@shop/cart').total, require('three'))\n"
    )
    cart.commit({"packages/cart/index.js": "exports.total = 3\n", "cart.test.js": test})
    before = contents(modules)
    assert cart.prove()["outcome"] == "proved"
    assert contents(modules) == before


def test_the_copy_has_the_submodules_and_the_tags(cart, tmp_path):
    library = Project(tmp_path / "library").init()
    library.commit("Start", {"three.txt": "3"})
    add = ("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "lib")
    cart.project.git(*add)
    cart.project.commit("Add the library")
    cart.project.git("tag", "-am", "One", "v1")
    cart.runs("git describe --abbrev=0; cat lib/three.txt")
    cart.fix()
    assert {run["output"] for run in cart.prove()["runs"]} == {"v1\n3"}
