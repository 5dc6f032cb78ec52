"""Each `Doubt` in words."""

from typing import NamedTuple

from pose_core.doubt import Doubt


class Cause(NamedTuple):
    text: str
    remedy: str
    """What to film differently."""


CAUSES = {
    Doubt.LOST: Cause("not tracked", "Keep the person in view and well lit."),
    Doubt.NO_LEGS: Cause(
        "no legs are seen, so they and the height above the floor are guesses",
        "If they matter, film from further away, with the feet in view.",
    ),
    Doubt.UNREADABLE: Cause(
        "the body is not recognised, so the pose is a guess",
        "Film from the side or from above, with the head and the trunk in view.",
    ),
    Doubt.ONE_VIEW: Cause(
        "only one camera has the person, so their place is unsure",
        "Stay where two cameras see the whole body.",
    ),
    Doubt.HIDDEN_LEGS: Cause(
        "a leg is hidden, so it is a guess",
        "Keep the legs and feet in view, or add a camera that sees them.",
    ),
    Doubt.HIDDEN_ARMS: Cause(
        "an arm is hidden, so it is a guess",
        "Face the camera with both arms in view, or add a camera on the other side.",
    ),
    Doubt.MISFIT: Cause(
        "the skeleton does not fit the pictures",
        "Use more light, closer clothes and a plain background, and calibrate again if a camera has moved.",
    ),
    Doubt.DEPTH: Cause(
        "the depth of a limb is unsure",
        "Add a camera at a right angle, or move across the picture and not towards the camera.",
    ),
    Doubt.CLOSE_UP: Cause("the wrists may be misplaced in this close view", "Track with --hands."),
    Doubt.MOVING_CAMERA: Cause(
        "the camera moves, so distances over the floor may be short", "Put the camera on a stand."
    ),
}
"""The gravest come first."""
