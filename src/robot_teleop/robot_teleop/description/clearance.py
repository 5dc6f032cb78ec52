"""Collision avoidance: distances between links, to the table, and from tips to the workspace's bounds."""

from itertools import combinations, product

import mujoco
import numpy as np

from pose_core.arrays import Flags, Floats, Ints
from robot_teleop.description.maps import RobotMap
from robot_teleop.description.model import RobotModel

CUSHION = 0.002
"""Metres beyond the clearance for which the robot steers, so that it slides along and need not brake."""
SLACK = 0.001
"""Metres that shapes which start too near each other may still lose."""
_POINT = 1e-4
_TRIALS = 60


class Clearance:
    """Compiles the model again with the pairs of shapes to watch. Reads the kinematics as last moved."""

    def __init__(self, robot: RobotModel, robot_map: RobotMap, tips: Ints, jaws: Flags) -> None:
        """`jaws` are the coordinates of a gripper, whose fingers are meant to meet."""
        self._robot, self._clearance = robot, robot_map.clearance
        self.horizon = 2 * robot_map.clearance + 0.01
        """Metres. Shapes that are further apart are ignored."""
        shapes = [(geom, geom.parent.id - 1) for geom in robot.spec.geoms]
        moves, root, apart = robot.kinematics.moves, robot.spec.bodies[1], _apart(robot, jaws)
        pairs = [(first, second) for (first, a), (second, b) in combinations(shapes, 2) if apart[a, b]]
        between_links = len(pairs)
        if robot_map.table is not None:
            table = _add_plane(root, np.eye(3)[2], robot_map.table)
            pairs += [(table, geom) for geom, link in shapes if moves[link].any()]
        inner = len(pairs)
        pairs += product(self._add_walls(robot_map), [self._add_point(tip) for tip in tips])
        for number, geom in enumerate(robot.spec.geoms):
            geom.name = f"shape{number}"
        added = [
            robot.spec.add_pair(geomname1=a.name, geomname2=b.name, margin=self.horizon) for a, b in pairs
        ]
        self._compile()

        # Shapes that touch however the robot stands are built so, as is whatever is mounted on the table.
        touching = self._touching()
        for number, (pair, (a, b)) in enumerate(zip(added[:inner], pairs, strict=False)):
            if touching[self._pair_of[a.id, b.id]] > (0.5 if number < between_links else 0.99):
                robot.spec.delete(pair)
        self._compile()

    def start(self) -> None:
        """Accept how the robot stands: what is too near already is not pushed apart, and gets no nearer."""
        self._wanted = np.minimum(self.gaps(), self._clearance + CUSHION)

    def tighten(self) -> None:
        """Keep what room such shapes have won since."""
        if self._wanted.min(initial=np.inf) < self._clearance + CUSHION:
            self._wanted = self.gaps().clip(self._wanted, self._clearance + CUSHION)

    def gaps(self) -> Floats:
        """(pairs,) in metres, and at most `horizon`."""
        contacts = self._contacts()
        gaps = np.full(self._model.npair, self.horizon)
        np.minimum.at(gaps, self._pair_of[contacts.geom1, contacts.geom2], contacts.dist)
        return gaps

    def is_clear(self) -> bool:
        contacts = self._contacts()
        wanted = self._wanted[self._pair_of[contacts.geom1, contacts.geom2]]
        return bool((contacts.dist >= np.minimum(wanted - SLACK, self._clearance)).all())

    def inequalities(self) -> tuple[Floats, Floats] | None:
        """For shapes within the horizon: the Jacobian of their gaps, and the least change of each gap."""
        contacts = self._contacts()
        if not len(contacts):
            return None
        shapes = contacts.geom
        rows = self._robot.kinematics.parting_jacobian(
            self._link_of.take(shapes), contacts.pos, contacts.frame[:, :3]
        )
        return rows, self._wanted.take(self._pair_of[shapes[:, 0], shapes[:, 1]]) - contacts.dist

    def _contacts(self) -> mujoco.MjContact:
        mujoco.mj_collision(self._model, self._robot.kinematics.data)
        return self._robot.kinematics.data.contact

    def _compile(self) -> None:
        self._robot.kinematics = self._robot.compile()
        self._model = model = self._robot.kinematics.model
        model.geom_contype[:] = model.geom_conaffinity[:] = 0  # only the listed pairs collide
        model.body_contype[:] = model.body_conaffinity[:] = 0
        self._link_of = model.geom_bodyid - 1
        self._pair_of = np.zeros((model.ngeom, model.ngeom), int)
        self._pair_of[model.pair_geom1, model.pair_geom2] = np.arange(model.npair)
        self._pair_of += self._pair_of.T.copy()
        self._wanted = np.full(model.npair, self._clearance + CUSHION)

    def _touching(self) -> Floats:
        """(pairs,) the share of random postures in which each is too near."""
        robot, near = self._robot, []
        lower = np.maximum(robot.lower, robot.home - np.pi)
        upper = np.minimum(robot.upper, robot.home + np.pi)
        for x in np.random.default_rng(0).uniform(lower, upper, (_TRIALS, len(lower))):
            robot.kinematics.move(x)
            near.append(self.gaps() < self._clearance + CUSHION)
        return np.mean(near, 0)

    def _add_walls(self, robot_map: RobotMap) -> list[mujoco.MjsGeom]:
        """They stand back by the clearance, so that a tip can go up to the workspace's bounds."""
        root, back = self._robot.spec.bodies[1], self._clearance + _POINT
        return [
            _add_plane(root, sign * np.eye(3)["xyz".index(axis)], sign * bound - back)
            for axis, bounds in robot_map.workspace.items()
            for sign, bound in zip((1, -1), bounds, strict=True)
        ]

    def _add_point(self, link: int) -> mujoco.MjsGeom:
        body = self._robot.spec.bodies[link + 1]
        return body.add_geom(type=mujoco.mjtGeom.mjGEOM_SPHERE, size=[_POINT, 0, 0])


def _apart(robot: RobotModel, jaws: Flags) -> Flags:
    """(links, links) false where they are built to fit: about one pivot, or as a gripper's fingers."""
    robot.kinematics.move(robot.home)
    moves = robot.kinematics.moves
    pivots = robot.kinematics.positions[moves.argmax(0)]
    distinct = np.linalg.norm(pivots[:, None] - pivots, axis=2) > 1e-3
    between = moves[:, None] ^ moves
    grips = (moves & jaws).any(1)
    return ((between @ distinct) & between).any(2) & ~np.outer(grips, grips)


def _add_plane(root: mujoco.MjsBody, normal: Floats, height: float) -> mujoco.MjsGeom:
    return root.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], pos=height * normal, zaxis=normal)
