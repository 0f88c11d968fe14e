"""Which tag is the last release, and what counts as an entry in the release notes."""

import pytest

from gembawalk.config import release_notes
from gembawalk.domain.work.releases import release_tags
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.git.releases import last_release
from tests.support.project import bead

RELEASES = (
    "v1.2.3 1.2 pkg@1.2.3 @scope/test@1.2.3 release-42 release/1.4 2026.01.15 2026-01-15 20260115"
    " v2.0.0-rc.1 1.0b2 tools/cli/v0.3.0 build-tools-1.2.0 REL_16_1 go1.21.0 v7 r25 v1.0.0+build.5"
)
OTHER_TAGS = (
    "nightly latest stable nightly-20260101 nightly-2026.01.01 staging-abc1234 staging-1234567"
    " deploy/prod/2026-01-01 prod-v1.2.3 v1.3.0-nightly.20260101 v1-latest build-512 release"
    " release-abc1234 before-rewrite sprint-12 1.0-SNAPSHOT"
)


@pytest.mark.parametrize("tag", RELEASES.split())
def test_a_release_tag(tag):
    assert release_tags([tag]) == [tag]


@pytest.mark.parametrize("tag", OTHER_TAGS.split())
def test_a_tag_that_is_no_release(tag):
    assert release_tags([tag]) == []


async def test_the_last_release_lies_behind_moving_tags(project):
    for tag in ["v1.1.0", "v1.2.0", "v1", "v1.2", "nightly"]:
        project.commit(tag, {f"{tag}.txt": "x"})
        project.git("tag", "-am", tag, tag)
    project.git("switch", "-qc", "later")
    project.commit("Elsewhere", {"b.txt": "x"})
    project.git("tag", "v2.0.0")
    project.git("switch", "-q", "main")
    changed = ["nightly.txt", "v1.2.txt", "v1.txt"]
    assert await last_release(Git(project.root)) == ("v1.2.0", changed)


@pytest.mark.parametrize(
    ("path", "settings", "entry"),
    [
        ("pyproject.toml", '[tool.towncrier]\ndirectory = "./upcoming/"', "upcoming/7.fix.md"),
        ("towncrier.toml", "[tool.towncrier]\nfilename = 'docs/new.rst'", "docs/new.rst"),
        ("setup.cfg", "[scriv]\nfragment_directory = pending", "pending/a.rst"),
        ("pyproject.toml", '[tool.scriv]\noutput_file = "LOG.md"', "LOG.md"),
        ("reno.yaml", "notesdir: ../notes", "notes/a.yaml"),
        (".changie.yaml", "changesDir: .log # here", ".log/unreleased/a.yaml"),
        (".changeset/config.json", "{}", ".changeset/calm-owls.md"),
    ],
)
def test_an_entry_goes_where_the_tool_is_set_to_look(project, path, settings, entry):
    project.write(path, settings)
    project.write(".github/release.yml", "changelog: {}")
    notes = release_notes.read(project.root)
    assert notes.cover(["a.py", entry])
    assert not notes.cover(["a.py", path])


@pytest.mark.parametrize(
    ("path", "settings", "generated"),
    [
        ("release-please-config.json", "{}", True),
        (".releaserc.yml", "branches: [main]", True),
        ("package.json", '{"devDependencies": {"semantic-release": "24"}}', True),
        ("package.json", '{"scripts": {"release": "npm publish"}}', False),
        ("pyproject.toml", "[tool.semantic_release]", True),
        ("cliff.toml", "[git]", True),
        ("Cargo.toml", "[workspace.metadata.git-cliff.git]", True),
        (".goreleaser.yaml", "changelog:\n  sort: asc\nrelease:\n  disable: true", True),
        (".goreleaser.yaml", "changelog:\n  sort: asc\n  disable: true", False),
        (".github/release.yml", "changelog: {}", True),
        (".github/release-drafter.yml", "template: x", True),
        (".github/workflows/a.yml", "  - uses: googleapis/release-please-action@v4", True),
        (".github/workflows/release.yml", "  - run: make", False),
        ("pyproject.toml", b"\xff[tool", False),
    ],
)
def test_notes_that_are_generated_need_no_entry(project, path, settings, generated):
    project.write(path, settings)
    assert release_notes.read(project.root).cover(["a.py"]) is generated


def test_the_set_up_reaches_the_shipping_gate(project):
    project.commit("Start", {"a.py": "a = 1\n"})
    project.git("tag", "v1.0.0")
    project.commit("More", {"a.py": "a = 2\n"})
    project.git("tag", "nightly")
    assert "since v1.0.0" in project.run("gate", "check", "--to", "shipping").out
    project.commit("Generate the notes", {"cliff.toml": "[git]\n"})
    assert project.run("gate", "check", "--to", "shipping").code == 0


def test_the_set_up_reaches_the_note_on_a_removed_name(project):
    project.beads(bead("bd-1"))
    project.commit("Start", {"a.py": "def pay():\n    pass\n", "NEWS": "Started."})
    project.commit("Stop paying (bd-1)", {"a.py": "", "upcoming/1.removal": "No more paying."})
    assert "This removes pay" in project.run("perspectives", "bd-1").out
    project.commit("Collect", {"towncrier.toml": '[tool.towncrier]\ndirectory = "upcoming"\n'})
    assert "This removes pay" not in project.run("perspectives", "bd-1").out
