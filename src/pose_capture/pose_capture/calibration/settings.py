"""What users can choose about calibration and about the printed pages."""

from dataclasses import dataclass

from pose_core.errors import PoseError
from pose_core.settings import Settings, setting

TAG_SIZE = 0.16
_TAG_SIZE_HELP = "Edge of a tag's black square, in metres."


def check_metres(name: str, length: float, low: float, high: float) -> None:
    """Refuse a length outside its range, and say so if it looks like another unit."""
    if low <= length <= high:
        return
    unit, factor = ("centimetres", 100) if length < 30 else ("millimetres", 1000)
    advice = f"from {low:g} to {high:g}"
    if low <= length / factor <= high:
        advice = f"such as {length / factor:g} if you measured {length:g} {unit}"
    raise PoseError(f"{name} is {length:g}; give it in metres, {advice}.")


@dataclass(frozen=True)
class CalibrationSettings(Settings):
    tag_size: float = setting(TAG_SIZE, _TAG_SIZE_HELP)
    board: str = setting(
        "",
        "A board to wave: 'printed' for the one from `pose tags`, a Caliscope charuco.toml, "
        "or a chessboard's inner corners and square in metres, as in 4x7:0.06.",
    )
    intrinsics: tuple[str, ...] = setting(
        (),
        "Known lenses: a rig file, ROS's or OpenCV's YAML, or a folder of one camera's photos of the board.",
    )
    tolerance: float = setting(
        0.0,
        "How far off, in metres, a camera's position may be. 0 asks for 0.002 where tags are seen through "
        "known lenses, and otherwise for 0.03.",
        within=(0, 0.5),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_metres("The tag size", self.tag_size, 0.02, 1.5)


@dataclass(frozen=True)
class PrintSettings(Settings):
    paper: str = setting("a4", "The printer's paper.", choices=("a4", "letter", "a3", "tabloid"))
    tag_size: float = setting(TAG_SIZE, _TAG_SIZE_HELP)
    count: int = setting(4, "How many tags, one to a page.", within=(1, 50))

    def __post_init__(self) -> None:
        super().__post_init__()
        check_metres("The tag size", self.tag_size, 0.02, 1.5)
