"""The personas of a workspace, and what was wrong with their files."""

from msgspec import Struct

from gembawalk.domain.base.errors import GembaError, unknown
from gembawalk.domain.personas.persona import Persona, Skill
from gembawalk.domain.work.rule import Rules


class Problem(Struct, frozen=True):
    file: str
    message: str
    broken: bool
    """The file was left out, as against loaded with a warning."""

    def __str__(self) -> str:
        return f"{self.file}: {self.message}"


class Roster(Struct, frozen=True):
    personas: tuple[Persona, ...]
    problems: tuple[Problem, ...] = ()
    files: dict[str, list[str]] = {}
    """The files that make up each persona, lowest layer first."""
    skills: dict[str, Skill] = {}
    rules: Rules = {}
    """The built-in rules, and every persona's."""

    @property
    def broken(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.broken]

    @property
    def categories(self) -> list[str]:
        return sorted({persona.perspective.category for persona in self.personas})

    def find(self, name: str) -> Persona | None:
        wanted = name.strip().lower()
        by_id = (persona for persona in self.personas if persona.id == wanted)
        by_alias = (persona for persona in self.personas if wanted in persona.aliases)
        return next(by_id, None) or next(by_alias, None)

    def get(self, name: str) -> Persona:
        if persona := self.find(name):
            return persona
        raise GembaError(unknown("persona", name, (persona.id for persona in self.personas)))

    def role(self, name: str) -> str:
        """What to call a persona, also one that has since left the roster."""
        persona = self.find(name)
        return persona.role if persona else name
