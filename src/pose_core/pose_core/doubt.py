"""Why a tracked pose is not to be trusted."""

from enum import IntFlag


class Doubt(IntFlag):
    """A set of causes, which is empty for a sound pose. Messages and bags hold these numbers."""

    LOST = 1
    """The person is missing between two of their poses. No pose has this: a verdict finds it from the gap."""
    UNREADABLE = 2
    """The network cannot read the body, so even the trunk is a guess."""
    HIDDEN_LEGS = 4
    HIDDEN_ARMS = 8
    MISFIT = 16
    """No posture of the skeleton agrees with the landmarks, or the cameras disagree."""
    DEPTH = 32
    """The cameras do not show how far away a limb is."""
    CLOSE_UP = 64
    """The hands are too near the camera for the body's network to place them."""
    MOVING_CAMERA = 128
    """The camera travels, so distances over the floor are guessed."""
    ONE_VIEW = 256
    """Only one of a rig's cameras has the person, so their distance from it is guessed."""
    NO_LEGS = 512
    """Neither leg is seen, as at a desk, so they are put at rest."""


NO_DOUBT = Doubt(0)
