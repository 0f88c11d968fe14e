"""The project's phase, and how much the workspace asks before it acts."""

from enum import StrEnum


class Phase(StrEnum):
    IDEATION = "ideation"
    DESIGN = "design"
    BUILDING = "building"
    VALIDATING = "validating"
    SHIPPING = "shipping"
    COMMERCIALIZATION = "commercialization"


class Mode(StrEnum):
    MANAGED = "managed"
    SUPERVISED = "supervised"
    UNSUPERVISED = "unsupervised"


PHASES = tuple(Phase)
FIRST_PHASE, FIRST_MODE = Phase.BUILDING, Mode.MANAGED

PURPOSE = {
    Phase.IDEATION: "finding out what is worth making",
    Phase.DESIGN: "settling structure, contracts and screens",
    Phase.BUILDING: "writing the code and its tests",
    Phase.VALIDATING: "proving that it is ready",
    Phase.SHIPPING: "releasing it and watching it run",
    Phase.COMMERCIALIZATION: "pricing it and taking it to market",
}
ASKS = {
    Mode.MANAGED: "previews each tracker write; a phase change needs each purview approved",
    Mode.SUPERVISED: "writes on the decision key; a phase change needs one confirmation",
    Mode.UNSUPERVISED: "writes and changes phase without asking; gates still hold",
}


def entered(current: Phase, target: Phase) -> tuple[Phase, ...]:
    """The phases that a move reaches or jumps over; none when it goes back."""
    return PHASES[PHASES.index(current) + 1 : PHASES.index(target) + 1]
