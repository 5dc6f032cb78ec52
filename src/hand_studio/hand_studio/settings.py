"""The settings of the hand and of a recording."""

import re
from dataclasses import dataclass

from pose_core.errors import PoseError
from pose_core.settings import Settings, setting, width_height

CAMERAS = (
    *(
        f"{height} {side} {end}"
        for end in ("front", "back")
        for height in ("upper", "lower")
        for side in ("left", "right")
    ),
    "orbit",
)
"""By number: the eight corners of a cube, then the camera that moves."""
ORBIT = CAMERAS.index("orbit")
STYLES = ("shaded", "wireframe", "overlay", "hidden-line", "points", "voxels")
PIXELS = (16, 4096)
MAX_FRAMES = 1_000_000
HAND_SIZES = (0.5, 1.5)
ZOOMS = (0.25, 16)


@dataclass(frozen=True)
class HandSettings(Settings):
    side: str = setting("right", "Which hand.", choices=("left", "right"))
    hand_size: float = setting(1.0, "The hand's size, where 1 is 20 cm long.", within=HAND_SIZES)
    coupling: bool = setting(True, "Bend each finger's last joint by two thirds of its middle joint.")


@dataclass(frozen=True)
class RecordSettings(Settings):
    cameras: str = setting("all", "Cameras by number, such as 0,1 or 0-7. Camera 8 orbits.")
    size: str = setting("320x240", "Width and height of the pictures.")
    fps: float = setting(30.0, "Frames a second.", within=(0.1, 1000))
    seed: int = setting(0, "Decides all that is random.", within=(0, 2**31 - 1))
    from_rest: bool = setting(False, "Start from the rest pose, and take half a second to join the motion.")
    lighting: str = setting(
        "camera",
        "Light from beside each camera, or from one place.",
        choices=("camera", "fixed", "random", "off"),
    )
    skin: str = setting("natural", "The hand's colour.", choices=("natural", "parts", "random"))
    background: str = setting("dark", "What is behind the hand.", choices=("dark", "light", "random"))
    look_every: int = setting(
        30, "Frames after which a random light, skin or background changes.", within=(1, MAX_FRAMES)
    )
    style: str = setting("shaded", "How the hand is drawn.", choices=STYLES)
    zoom: float = setting(1.0, "Lengthens every camera's lens.", within=ZOOMS)
    orbit: float = setting(30.0, "Degrees a second by which camera 8 circles the hand.", within=(-720, 720))
    format: str = setting("png", "The pictures' format; rgb is SGI's.", choices=("png", "rgb"))
    masks: bool = setting(False, "Also write which part each pixel shows.")
    depth: bool = setting(False, "Also write each pixel's depth.")
    movies: bool = setting(True, "Also write an MP4 for each camera.")
    overwrite: bool = setting(False, "Replace an earlier recording of the same name.")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.camera_numbers()
        self.image_size()

    def camera_numbers(self) -> tuple[int, ...]:
        numbers: set[int] = set()
        for item in self.cameras.lower().replace("all", f"0-{ORBIT}").replace(",", " ").split() or [""]:
            span = re.fullmatch(rf"0*([0-{ORBIT}])(?:-0*([0-{ORBIT}]))?", item)
            if not span or span[1] > (span[2] or span[1]):
                raise PoseError(
                    f"cameras is {self.cameras!r}; give numbers from 0 to {ORBIT}, such as 0,1 or 0-7."
                )
            numbers.update(range(int(span[1]), int(span[2] or span[1]) + 1))
        return tuple(sorted(numbers))

    def image_size(self) -> tuple[int, int]:
        return width_height(self.size, *PIXELS)
