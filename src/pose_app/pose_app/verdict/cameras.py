"""What a run found out about its cameras."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import degrees
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pose_core.cameras.camera import Camera
    from pose_core.rig import Rig
    from pose_estimation.camera_monitor.monitor import ViewHealth
    from pose_estimation.fusion import Fusion

NOTICEABLE = 0.005
"""Seconds. A smaller offset or delay would read as 0.00."""


@dataclass(frozen=True)
class CameraFindings:
    rig: "Rig | None" = None
    """In the poses' world."""
    lone: "Camera | None" = None
    """With no rig: the camera, where the person shows it to be."""
    health: Mapping[str, "ViewHealth"] = field(default_factory=dict)
    assumed_height: float = 0.0
    """The person's height in metres, where the scale rests on it."""

    @classmethod
    def of(cls, fusion: "Fusion") -> "CameraFindings":
        rig = fusion.cameras.rig and fusion.anchor.rig_in_recording(fusion.cameras.rig)
        return cls(rig, fusion.camera, fusion.health, fusion.assumed_height)

    @property
    def cameras(self) -> tuple["Camera", ...]:
        return self.rig.cameras if self.rig else (self.lone,) if self.lone else ()

    def sentences(self, offsets: Mapping[str, float]) -> Iterator[str]:
        """`offsets` are those of a `Summary`."""
        if self.assumed_height:
            yield f"One camera, so sizes rest on a height of {self.assumed_height:.2f} m (--height)."
        elif rig := self.rig:
            source = f", placed from {'the ' * (rig.method != 'people')}{rig.method}" if rig.method else ""
            accuracy = f" to {degrees(rig.uncertainty):.2f} deg" if source and rig.uncertainty else ""
            scale = f"; the scale is from {rig.scale_from}" if rig.scale_from else ""
            count = len(rig.cameras)
            yield f"The rig has {count} camera{'s' * (count > 1)}{source}{accuracy}{scale}."
        for name, offset in offsets.items():
            if abs(offset) >= NOTICEABLE:
                yield f"Camera {name} started {abs(offset):.2f} s {'later' if offset > 0 else 'earlier'}."
        for name, health in self.health.items():
            if abs(health.delay) >= NOTICEABLE:
                yield f"Camera {name} is {abs(health.delay):.2f} s {'late' if health.delay > 0 else 'early'}."
            if health.mirrored:
                yield f"Camera {name} is mirrored."
            if health.bumped:
                yield f"Camera {name} has moved and is left out: calibrate again."
