"""What a run asks of each of its outputs."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from pose_app.summary import Summary
from pose_core.frame import Frame
from pose_core.landmarks import Landmarks
from pose_core.pose import Poses
from pose_core.rig import Rig

if TYPE_CHECKING:
    from pose_estimation.fusion import Fusion


class Output(ABC):
    shows_views = False
    """Whether it wants the cameras' images."""
    epoch = 0
    """Set by the run: the nanoseconds that were taken off a bag's stamps, to begin them at zero."""
    origin: float | None = None
    """The stamp from which times count. Unless the run sets it, that is the first that is written."""
    summary: Summary
    """That of the run, if the output is one of its files. It is whole when the output is closed."""

    @abstractmethod
    def write(self, bodies: Poses) -> None:
        """The tracked people of each frame, in order."""

    def show_view(self, frame: Frame, landmarks: Landmarks) -> None:  # noqa: B027
        """What one camera sees. May be called from any thread."""

    def show_frame(self, frame: Frame) -> None:  # noqa: B027
        """Each frame of a live run, tracked or not, from its camera's thread."""

    def show_rig(self, rig: Rig | None) -> None:  # noqa: B027
        """The rig of the poses that follow."""

    def show_fusion(self, fusion: "Fusion") -> None:  # noqa: B027
        """The stage that makes the poses of a run on files."""

    def draw(self, now: float) -> bool:
        """Called for each image, from the thread that opened the output. False ends the run."""
        return True
