"""Which changed files can give a doubt. This is asked before any parser is loaded."""

import re

from gembawalk.domain.done.source import family_of
from gembawalk.domain.work import paths
from gembawalk.domain.work.evidence import FileDiff

_SETTINGS_FILES = (
    r"pyproject\.toml|setup\.cfg|(?:tox|pytest|\.?mypy)\.ini|\.?ruff\.toml|\.flake8|noxfile\.py",
    r"\.coveragerc|\.?pylintrc|pyrightconfig\.json",
    r"package\.json|[tj]sconfig[\w.-]*\.json|\.eslint(?:rc[\w.]*|ignore)|biome\.jsonc?",
    r"\.(?:nyc|c8|mocha|oxlint)rc[\w.]*|bunfig\.toml|deno\.jsonc?|pre-(?:commit|push)",
    r"(?:eslint|jest|vite|vitest|playwright|stryker|next|karma)[\w.-]*\.conf\w*\.\w+",
    r"\.golangci\.\w+|\.testcoverage\.ya?ml|staticcheck\.conf|\.importlinter|\.dependency-cruiser\.\w+",
    r"cargo\.toml|\.?(?:clippy|tarpaulin|deny|nextest)\.toml|\.cargo/config[\w.]*",
    r"pom\.xml|[\w.-]+\.gradle(?:\.kts)?|gradle\.properties|(?:checkstyle|spotbugs|pmd)[\w-]*\.xml",
    r"(?:\.pre-commit-config|\.?codecov|taskfile|lefthook|\.travis|azure-pipelines)\.ya?ml",
    r"cloudbuild[\w-]*\.ya?ml|sonar-project\.properties|makefile|justfile|\.husky/[\w-]+",
    r"[\w-]*(?:test|lint|check|ci|coverage)[\w-]*\.sh|scripts?/(?:test|lint|check|ci|coverage)\w*",
)


def is_settings(path: str) -> bool:
    """Whether the file says which checks run, or how strict they are."""
    if re.search(r"(?i)fixtures?/|testdata/|dockerfile$|\.(?:tf|md)$", path):
        return False
    named = re.search(rf"(?i)(?:^|/)(?:{'|'.join(_SETTINGS_FILES)})$", path)
    return bool(named) or paths.is_pipeline(path)


def is_wanted(file: FileDiff) -> bool:
    is_program = family_of(file.path) or family_of(file.old_path)
    return bool(is_program or is_settings(file.path)) and not file.generated and not file.binary
