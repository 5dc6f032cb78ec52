"""All that one moment says of one person, whatever came before or after it."""

from dataclasses import dataclass

from pose_core.arrays import Floats
from pose_core.solver import NormalEquations
from pose_estimation.fit.context import FitContext
from pose_estimation.fit.gravity import add_gravity
from pose_estimation.fit.model import LINKS, SKELETON
from pose_estimation.fit.ray_residuals import RayResiduals

_SIZE = SKELETON.index["size"]


@dataclass(frozen=True, eq=False)
class FrameResiduals:
    room: FitContext
    stamp: float
    rays: RayResiduals
    targets: Floats
    """(coordinates,) where springs pull the skeleton: to rest, or to what is known."""
    stiffness: Floats
    alone: bool
    """Whether only one camera has the person in view."""
    legless: bool
    aloft: float
    """Seconds since a sole was last on the floor."""

    def linearise(
        self, equations: NormalEquations, x: Floats, speeds: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Add the residuals at `x`, to which the solver's kinematics have been moved.

        Returns the points' positions and Jacobian in the world, and their velocities in the views' frame.
        """
        room, kinematics = self.room, self.room.solver.kinematics
        positions, jacobian = kinematics.positions.take(LINKS, 0), kinematics.jacobian(LINKS)
        if self.alone:
            jacobian[..., _SIZE] = 0  # one view cannot tell a small person from a distant one
        equations.add_prior(self.targets - x, self.stiffness)
        if room.lone_camera or (room.has_floor and self.alone and not self.legless):
            add_gravity(equations, positions, jacobian, self.aloft)
        seen = room.lone_camera.differentiate(x, positions, jacobian) if room.lone_camera else jacobian
        velocities = seen @ speeds
        self.rays.add(equations, x, room.locate(x), seen, velocities)
        return positions, jacobian, velocities
