"""A persona: how it speaks, what it looks for, and what it may stop.

These are dataclasses so that Pydantic can validate a file against them without being imported
by the programs that only read a roster which is already checked.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from gembawalk.domain.work.phases import Phase
from gembawalk.domain.work.rule import Rule

PROJECT_MANAGER = "project-manager"
AUTH_DOMAIN = "auth"
ID_PATTERN = r"[a-z0-9][a-z0-9_-]{0,63}"

Tier = Literal["haiku", "sonnet", "opus"]
Colour = Literal["blue", "cyan", "green", "yellow", "orange", "red", "magenta", "violet"]


class Authority(StrEnum):
    ADVISORY = "advisory"
    STRONG = "strong"
    BLOCKING = "blocking"

    @property
    def strength(self) -> int:
        return list(Authority).index(self)


@dataclass(frozen=True)
class Personality:
    """How a persona words things. No gate reads it."""

    id: str = "plain"
    description: str = ""
    examples: tuple[str, ...] = ()


@dataclass(frozen=True)
class Perspective:
    statement: str = ""
    category: str = "general"
    triggers: tuple[str, ...] = ()
    cues: tuple[str, ...] = ()
    """Cues are triggers too weak to say anything by rule: they only bring a model in."""
    minor_findings: bool = True
    """Whether it also says the findings that their signal takes to be seldom worth a note."""
    volunteer_mode: Literal["never", "on_demand", "on_trigger", "always"] = "on_trigger"
    cost_tier: Tier = "haiku"
    welcome: str = ""
    """What it says in a new workspace."""
    narrates: bool = False
    """Whether this persona writes the narrative in a walk's summary."""


@dataclass(frozen=True)
class Check:
    """A signal or a command, and the transitions that it guards."""

    guards: tuple[str, ...]
    signal: str = ""
    command: str = ""
    timeout: int = 600
    fix: str = ""
    rules: tuple[Rule, ...] = ()
    """A copy of the team's rule that `signal` names, so that no edit to it weakens the gate unseen."""

    @property
    def name(self) -> str:
        return self.signal or self.command


@dataclass(frozen=True)
class Purview:
    domain: str
    active_phases: tuple[Phase, ...] = ()
    blocking_authority: Authority = Authority.ADVISORY
    wakes_on_auth_label: bool = False
    checks: tuple[Check, ...] = ()

    @property
    def phases(self) -> tuple[Phase, ...]:
        """The phases in which it reviews all work. None named means all, unless auth work wakes it."""
        return self.active_phases or (() if self.wakes_on_auth_label else tuple(Phase))

    @property
    def when(self) -> str:
        if self.phases == tuple(Phase):
            return "in every phase"
        by_phase = [f"in {', '.join(self.phases)}"] if self.phases else []
        by_label = ["on auth work or a secret, in any phase"] if self.wakes_on_auth_label else []
        return "; ".join(by_phase + by_label)

    def has_check(self, name: str) -> bool:
        return any(check.name == name for check in self.checks)

    def active(self, phase: Phase, auth_work: bool) -> bool:
        return phase in self.phases or (auth_work and self.wakes_on_auth_label)


@dataclass(frozen=True)
class Overlay:
    """What this persona's view of an item keeps and leaves out, and how it works when it leads."""

    behaviours: tuple[str, ...] = ()
    focus: tuple[str, ...] = ()
    style: str = ""
    """How it reports when it leads. Without one, its personality stands in."""
    tools: tuple[str, ...] = ()
    """These are recommended to a coding agent, and never enforced."""
    keywords: tuple[str, ...] = ()
    priority: tuple[str, ...] = ()
    """Paths to send first."""
    exclude: tuple[str, ...] = ()
    prune: tuple[Literal["tests", "docs", "comments", "bodies"], ...] = ()
    share: float = 0.5
    """The part of a consult's tokens that goes to context. The rest is for the answer."""
    simple: float = -0.2
    complex: float = 0.3
    multi_file: float = 0.5
    """How a consult's tokens shrink or grow for each kind of task."""


@dataclass(frozen=True)
class Routing:
    """The tasks that this persona should lead. Long lists go in `routing/<id>.toml` instead."""

    enabled: bool = True
    keywords: tuple[str, ...] = ()
    """Words and phrases that are each enough to pick it."""
    examples: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()
    states: tuple[Literal["error_output", "merge_conflict"], ...] = ()


@dataclass(frozen=True)
class Model:
    vendor: str = "anthropic"
    model: str = ""
    max_tokens: int | None = None
    temperature: float | None = None
    """This is accepted because persona files have it, but it is never sent."""


@dataclass(frozen=True)
class BudgetPolicy:
    max_per_invocation_dollars: float | None = None
    max_per_day_dollars: float | None = None


@dataclass(frozen=True)
class Skill:
    """A way of going about a consult, which personas opt into."""

    id: str
    description: str
    instructions: str


@dataclass(frozen=True)
class Persona:
    id: str
    name: str
    role: str
    variety: Literal["coach", "manager"] = "coach"
    description: str = ""
    icon: str = ""
    color: Colour = "blue"
    aliases: tuple[str, ...] = ()
    system_prompt: str = ""
    skills: tuple[str, ...] = ()
    personality: Personality = Personality()
    perspective: Perspective = Perspective()
    purview: Purview | None = None
    rules: tuple[Rule, ...] = ()
    context: Overlay = Overlay()
    routing: Routing = Routing()
    model: Model = Model()
    budget_policy: BudgetPolicy = BudgetPolicy()


def check_commands(personas: Iterable[Persona]) -> set[str]:
    """The commands that their gates would run."""
    return {c.command for p in personas if p.purview for c in p.purview.checks if c.command}
