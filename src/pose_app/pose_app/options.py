"""Which stages' settings each run takes: as keyword arguments in Python, as options on the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from avatar_retarget.settings import VmcSettings
from avatar_viz.settings import PerformerSettings, PlayerSettings, ViewerSettings
from avatar_world.controls.settings import ControllerSettings
from avatar_world.fitness.settings import FitnessSettings
from avatar_world.settings import WorldSettings
from pose_capture.calibration.settings import CalibrationSettings
from pose_capture.settings import FrameRateSettings, SourceSettings
from pose_core.errors import PoseError
from pose_core.settings import Settings, setting
from pose_core.time_range import RangeSettings
from pose_estimation.settings import (
    ClipSettings,
    FusionSettings,
    LandmarkSettings,
    SceneSettings,
    SyncSettings,
)
from pose_ros.settings import AvatarSettings, RecordSettings

S = TypeVar("S", bound=Settings)
Stages = Sequence[type[Settings]]


@dataclass(frozen=True)
class WorldChoice(Settings):
    world: bool = setting(
        False,
        "Play in the world: a ball, a bag, boxes, a companion and a fitness game. Shared rooms need ROS.",
    )


WORLD: Stages = (WorldChoice, WorldSettings, ControllerSettings, FitnessSettings)
PLAY: Stages = (AvatarSettings, ViewerSettings, VmcSettings)
PLAY_TAKE: Stages = (RangeSettings, PlayerSettings, *PLAY)
DEMO: Stages = (PerformerSettings, LandmarkSettings, *PLAY, *WORLD)
TRACK: Stages = (
    RangeSettings,
    FusionSettings,
    ClipSettings,
    SyncSettings,
    FrameRateSettings,
    LandmarkSettings,
    *PLAY,
    CalibrationSettings,
)
CALIBRATE: Stages = (CalibrationSettings, SceneSettings, SyncSettings, SourceSettings)
LIVE: Stages = (
    FusionSettings,
    LandmarkSettings,
    *PLAY,
    *WORLD,
    RecordSettings,
    CalibrationSettings,
    SourceSettings,
)


class Options:
    """Values for the settings of some stages, all checked before any work starts."""

    def __init__(self, stages: Stages, values: Mapping[str, Any]) -> None:
        known = dict.fromkeys(name for stage in stages for name, _, _ in stage.describe())
        for name in values:
            if name not in known:
                raise PoseError(f"There is no setting {name}; choose from: {', '.join(known)}.")
        self._values = dict(values)
        for stage in stages:  # the checked values are kept, since an iterator can be read only once
            self._values |= {name: value for name, value in vars(self.of(stage)).items() if name in values}
        if WorldChoice in stages and not self.of(WorldChoice).world:
            for stage in WORLD:
                for name, default, _ in stage.describe():
                    if getattr(self.of(stage), name) != default:
                        raise PoseError(f"{name} is a setting of the world. Add --world, or leave it out.")

    def of(self, stage: type[S]) -> S:
        """That stage's settings, with defaults for what was not given."""
        return stage(**{name: self._values[name] for name, _, _ in stage.describe() if name in self._values})
