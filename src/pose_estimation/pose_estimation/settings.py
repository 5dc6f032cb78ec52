"""Settings of the estimation stages."""

from collections.abc import Sequence
from dataclasses import dataclass

from pose_core.errors import PoseError
from pose_core.settings import Settings, setting
from pose_core.values import checked, parsed, refusal

MAX_PEOPLE = 8
NO_DEPTH = (
    "A heatmap network gives no depth, so it needs two cameras or more, and their rig. "
    "For one camera, use the backend litert."
)


@dataclass(frozen=True, kw_only=True)
class PeopleSettings(Settings):
    """What the views and the fit must agree on."""

    people: int = setting(1, f"The most people to track at once, up to {MAX_PEOPLE}.", within=(1, MAX_PEOPLE))


@dataclass(frozen=True)
class LandmarkSettings(PeopleSettings):
    model: str = setting(
        "full",
        "The pose network: lite (fastest), full, heavy (slowest), a .tflite file, or heatmap's .onnx file.",
    )
    backend: str = setting(
        "litert",
        "What runs the network; mediapipe is Google's slower runtime, "
        "and heatmap is for networks like ViTPose.",
        choices=("litert", "mediapipe", "heatmap"),
    )
    every_frame: bool = setting(False, "Run the network on every frame, even where optical flow would do.")
    hands: bool = setting(False, "Track the fingers too, and hands that are seen with no body.")
    face: bool = setting(False, "Track the expression, the gaze and the head's turn too, also with no body.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.backend == "mediapipe" and self.people > 1:
            raise PoseError("The mediapipe backend follows one person. For more, use the backend litert.")
        is_onnx = self.model.lower().endswith(".onnx")
        if self.backend == "heatmap" and not is_onnx:
            raise PoseError(
                f"The heatmap backend cannot run {self.model}. Give it a model that ends in .onnx."
            )
        if self.backend != "heatmap" and is_onnx:
            raise PoseError(f"The {self.backend} backend cannot run {self.model}. Use the backend heatmap.")
        if self.backend == "heatmap" and (self.hands or self.face):
            raise PoseError(
                "A heatmap network's 17 joints do not show the hands or the face. Use the backend litert."
            )

    def check_cameras(self, count: int) -> None:
        """Refuse too few cameras for poses in 3D."""
        if self.backend == "heatmap" and count < 2:
            raise PoseError(NO_DEPTH)


@dataclass(frozen=True)
class ClipSettings(Settings):
    smooth: bool = setting(False, "Fit each pose to the whole clip, forwards and backwards.")


@dataclass(frozen=True)
class SyncSettings(Settings):
    offset: tuple[str, ...] = setting(
        (),
        "CAMERA=SECONDS: how much later than the first video that camera's started, or with a minus, how "
        "much earlier. By default it is found from the motion and the sound.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.offsets()

    def offsets(self) -> dict[str, float]:
        """Seconds by camera."""
        offsets: dict[str, float] = {}
        for text in self.offset:
            name, _, seconds = (part.strip() for part in text.rpartition("="))
            if not name or name in offsets:
                raise refusal("offset", text, "give each camera once as CAMERA=SECONDS, such as phone2=-1.5")
            offsets[name] = checked(f"The offset of {name}", parsed(seconds, float), float)
        return offsets


@dataclass(frozen=True)
class SceneSettings(PeopleSettings):
    """What both the fit and self-calibration are told of the people and the cameras."""

    height: float = setting(
        0.0,
        "The person's height in metres. It sets the scale with no rig, and checks a rig's. 0 if unknown.",
        within=(0, 2.5),
    )
    mirror: tuple[str, ...] = setting((), "Cameras whose pictures are mirrored, as a selfie preview is.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.height < 0.5:
            raise PoseError(f"height is {self.height}; give it in metres, such as 1.75.")

    def check_mirror(self, cameras: Sequence[str]) -> None:
        """Refuse a `mirror` that names none of these cameras."""
        if unknown := set(self.mirror) - set(cameras):
            choices = ", ".join(cameras)
            raise PoseError(f"There is no camera {min(unknown)} to mirror; choose from: {choices}.")


@dataclass(frozen=True)
class FusionSettings(SceneSettings):
    rotate: int = setting(
        -1,
        "Degrees clockwise that set one camera's footage upright: 0, 90, 180 or 270. "
        "-1 finds them from the person.",
    )
    first_person: int = setting(0, "The id that the first person gets.", within=(0, 2**31 - 2**16))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rotate != -1 and self.rotate % 90:
            raise PoseError(f"rotate is {self.rotate}; give 0, 90, 180 or 270 degrees clockwise.")

    @property
    def quarter_turns(self) -> int | None:
        """Clockwise, or None if they are to be found."""
        return None if self.rotate == -1 else self.rotate // 90 % 4
