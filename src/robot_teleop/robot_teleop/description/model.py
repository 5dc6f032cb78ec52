"""A robot's links and limits. Its coordinates are the joints that mimic no other, in the URDF's order."""

from collections.abc import Mapping, Sequence

import mujoco
import numpy as np

from pose_core.arrays import Flags, Floats, Ints
from pose_core.errors import PoseError
from pose_core.geometry.vectors import rigid
from pose_core.humanoid import FINGERS
from pose_core.io.suggestions import find
from pose_core.model.kinematics import Mechanism
from robot_teleop.description.collision_shapes import PREFIX, chain_length, robot_spec
from robot_teleop.description.maps import RobotMap
from robot_teleop.description.urdf import Urdf

SPEED_SHARE, ACCELERATION, TIP_SPEED = (0.25, 0.9), (8.0, 20.0), (0.5, 1.0)
"""Where the map gives none: for arms and bodies, and for fingers, which are light and must catch a pinch."""
PARALLEL = 0.8
"""A joint bends a finger if the cosine between its axis and that of the finger's last joint is above this."""


class RobotModel:
    def __init__(self, urdf: Urdf, robot_map: RobotMap) -> None:
        self.joints = tuple(urdf.joints)
        """Every joint that moves."""
        self.names = tuple(name for name, joint in urdf.joints.items() if joint.leader == name)
        """The names of the coordinates."""
        self.coupling = np.array(
            [[joint.factor * (joint.leader == name) for name in self.names] for joint in urdf.joints.values()]
        )
        self._offsets = np.array([joint.offset for joint in urdf.joints.values()])
        self._joint_limits = np.array([(joint.lower, joint.upper) for joint in urdf.joints.values()]).T
        self.lower, self.upper, self.speed = np.transpose([_limits(name, urdf) for name in self.names]).copy()
        self.slides = np.array([urdf.joints[name].slides for name in self.names])
        self.home = self.coordinates(robot_map.home, "home")
        self.t_pose = self.coordinates(robot_map.t_pose, "t_pose")
        try:
            self.spec = robot_spec(urdf, robot_map)
            self.kinematics = self.compile()
        except ValueError as error:
            raise PoseError(f"The URDF cannot be loaded: {' '.join(str(error).split())}. Mend it.") from None
        self.links = tuple(body.name.removeprefix(PREFIX) for body in self.spec.bodies[1:])
        """In the order of the kinematics' rows. The first is the root, whose frame is the world."""
        self.length = chain_length(self.spec.bodies[1])
        """Metres along the longest chain of links."""
        self.hands = [RobotHand(self, part.hand) for part in robot_map.manipulators if part.hand]
        self.fingers: Flags = np.zeros(len(self.names), bool)
        """The coordinates of all its hands."""
        for hand in self.hands:
            self.fingers |= hand.limbs.any(0)
        kinds = self.fingers.astype(int)
        self.speed_share = robot_map.speed or np.take(SPEED_SHARE, kinds)
        self.acceleration = robot_map.acceleration or np.take(ACCELERATION, kinds)
        self.tip_speed = robot_map.tip_speed or TIP_SPEED[not (robot_map.body or robot_map.has_arms)]

    def compile(self) -> Mechanism:
        """Kinematics for `spec` as it now is."""
        model = self.spec.compile()
        rows = [self.joints.index(model.joint(joint).name) for joint in range(model.njnt)]
        model.qpos0[:] = -self._offsets[rows]  # a joint turns by qpos - qpos0
        model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_MULTICCD)
        return Mechanism(model, self.coupling[rows], np.arange(1, model.nbody))

    def link_indices(self, names: Sequence[str]) -> Ints:
        return np.array([find(name, self.links, "link", "The URDF") for name in names], int)

    def leading(self, positions: Floats) -> Floats:
        """The coordinates among the positions of all the `joints`."""
        return positions[[self.joints.index(name) for name in self.names]]

    def root_from_link(self, link: str, positions: Floats) -> Floats:
        """(4, 4) where a link is when all the `joints` are at these positions. It moves the kinematics."""
        self.kinematics.move(self.leading(positions))
        row = self.link_indices([link])
        return rigid(self.kinematics.orientations(row)[0], self.kinematics.positions[row])

    def coordinates(self, values: Mapping[str, float], purpose: str) -> Floats:
        """These positions from the map, and elsewhere the nearest to zero that the limits allow."""
        x = np.zeros(len(self.names))
        for joint, position in values.items():
            index = find(joint, self.names, "leading joint", f"For {purpose}, the URDF")
            x[index], low, high = position, self.lower[index], self.upper[index]
            if not low - 1e-3 <= position <= high + 1e-3:
                raise PoseError(f"{purpose} puts {joint} at {position:g}. Keep it from {low:g} to {high:g}.")
        return x.clip(self.lower, self.upper)

    def positions(self, x: Floats) -> Floats:
        """(..., joints) of every joint. The clip mends only rounding."""
        return (x @ self.coupling.T + self._offsets).clip(*self._joint_limits)


class RobotHand:
    """The links of a map's hand, as rows of the kinematics. Its fingers are in the order of `FINGERS`."""

    def __init__(self, robot: RobotModel, parts: Mapping[str, Sequence[str]]) -> None:
        model, moves = robot.kinematics.model, robot.kinematics.moves
        self.fingers = [finger for finger in FINGERS if finger.lower() in parts]
        self.palm = robot.link_indices(parts["palm"])
        ends = [robot.spec.body(PREFIX + parts[finger.lower()][-1]) for finger in self.fingers]
        self.tips = robot.link_indices([_fingertip(end).name.removeprefix(PREFIX) for end in ends])
        self.limbs = moves[self.tips] & ~moves[self.palm]
        """(fingers, coordinates)."""
        if still := [finger for finger, limb in zip(self.fingers, self.limbs, strict=True) if not limb.any()]:
            raise PoseError(f"No joint lies between the palm and the tip of {still[0].lower()}. Name others.")
        pieces = model.body_weldid[1:]
        self.links: Flags = (moves & self.limbs.any(0)).any(1) | (pieces == pieces[self.palm])
        """Those of the fingers, and all that is fixed to the palm."""
        self.pads: Flags = pieces[self.tips, None] == pieces
        """(fingers, links) those beyond each finger's last joint."""
        robot.kinematics.move(robot.t_pose)
        self.joints = [_jointed_links(model, self.palm[0], tip) for tip in self.tips]
        """For each finger, the links that begin at its joints."""
        self.axes = [robot.kinematics.data.xaxis[model.body_jntadr[links + 1]] for links in self.joints]
        """For each finger, (joints, 3) in the world at the T-pose."""
        self.bends = [np.abs(axes @ axes[-1]) > PARALLEL for axes in self.axes]
        """For each finger, which of its joints bend it. The others spread or twist it."""


def _jointed_links(model: mujoco.MjModel, palm: int, tip: int) -> Ints:
    links, body = [], model.body_weldid[tip + 1]
    while body and body != model.body_weldid[palm + 1]:
        links.append(body - 1)
        body = model.body_weldid[model.body_parentid[body]]
    return np.array(links[::-1])


def _fingertip(body: mujoco.MjsBody) -> mujoco.MjsBody:
    """A link that begins at a joint has its tip further on."""
    if body.joints and body.bodies:
        return _fingertip(max(body.bodies, key=lambda child: np.linalg.norm(child.pos) + chain_length(child)))
    return body


def _limits(name: str, urdf: Urdf) -> tuple[float, float, float]:
    """The range and speed of a coordinate, within which every joint that mimics it keeps to its own."""
    joints = [joint for joint in urdf.joints.values() if joint.leader == name and joint.factor]
    ranges = np.sort([(np.array([j.lower, j.upper]) - j.offset) / j.factor for j in joints])
    lower, upper = ranges[:, 0].max(), ranges[:, 1].min()
    if lower > upper:
        raise PoseError(f"No position of {name} keeps its mimics within their limits. Mend the URDF.")
    return lower, upper, min(joint.speed / abs(joint.factor) for joint in joints)
