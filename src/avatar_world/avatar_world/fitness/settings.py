"""What a user chooses for the fitness game before it starts."""

from dataclasses import dataclass

from pose_core.settings import Settings, setting


@dataclass(frozen=True)
class FitnessSettings(Settings):
    repetitions: int = setting(8, "Of each exercise in the fitness game, on each side.", within=(1, 49))
