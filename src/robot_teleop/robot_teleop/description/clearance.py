"""Collision avoidance: distances between links, to the table, and from tips to the workspace's bounds."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import TypeVar

import mujoco
import numpy as np

from pose_core.arrays import Flags, Floats, Ints
from robot_teleop.description.maps import RobotMap
from robot_teleop.description.model import RobotModel

CLEARANCE, CLEARANCE_SHARE = 0.02, 0.02
"""Where the map gives none: so many metres, or for a robot under a metre that share of its length."""
CUSHION = 0.002
"""Metres beyond the clearance for which the robot steers, so that it slides along and need not brake."""
SLACK = 0.001
"""Metres that shapes which start too near each other may still lose."""
FINGER_SCALE = 10.0
"""A finger's levers are a tenth of an arm's. Its gaps count so much more, or they would give way."""
_POINT = 1e-4
_TRIALS = 60

Metres = TypeVar("Metres", float, Floats)
Workspace = Mapping[str, Sequence[float]]
"""The lowest and the highest value of any of x, y and z."""


class Clearance:
    """Compiles the model again with the pairs of shapes to watch. Reads the kinematics as last moved."""

    def __init__(
        self, robot: RobotModel, robot_map: RobotMap, workspaces: Mapping[int, Workspace], jaws: Flags
    ) -> None:
        """`workspaces` are by tip. `jaws` (grippers, coordinates) move fingers that are meant to meet."""
        self._robot, given = robot, robot_map.clearance
        self.between_links = min(CLEARANCE, CLEARANCE_SHARE * robot.length) if given is None else given
        """The clearance in metres."""
        self.within_hand = 0.0 if robot_map.body or robot_map.has_arms else given or 0.0
        """That between the links of one hand, whose fingers lie side by side."""
        self.horizon = _horizon(self.between_links)
        """Metres. Shapes that are further apart are ignored."""
        self.refusal = ""
        """The limit for which `is_clear` last said no."""
        self._bounds: dict[str, str] = {}
        """What each plane stands for, by its name."""
        for number, geom in enumerate(robot.spec.geoms):
            geom.name = f"shape{number}"
        shapes = [(geom, geom.parent.id - 1) for geom in robot.spec.geoms]
        moves, apart = robot.kinematics.moves, _apart(robot, jaws)
        pairs = [(first, second) for (first, a), (second, b) in combinations(shapes, 2) if apart[a, b]]
        between_links = len(pairs)
        if robot_map.table is not None:
            table = self._add_plane(f"the table at z = {robot_map.table:g}", np.eye(3)[2], robot_map.table)
            pairs += [(table, geom) for geom, link in shapes if moves[link].any()]
        inner = len(pairs)
        for tip, workspace in workspaces.items():
            pairs += product(self._add_walls(workspace), [self._add_point(tip)])
        added = [robot.spec.add_pair(geomname1=a.name, geomname2=b.name) for a, b in pairs]
        self._compile()

        # Shapes that touch however the robot stands are built so, as is whatever is mounted on the table.
        # An open hand touches nothing of its own, so there the shapes are only too coarse.
        touching = self._touching(np.zeros(len(robot.names), bool), self._clearance)
        if robot.hands:
            touching = np.maximum(touching, self._touching(robot.fingers, self._clearance * ~self._in_hand))
        for number, (pair, (a, b)) in enumerate(zip(added[:inner], pairs, strict=False)):
            if touching[self._pair_of[a.id, b.id]] > (0.5 if number < between_links else 0.99):
                robot.spec.delete(pair)
        self._compile()

    def start(self) -> None:
        """Accept how the robot stands: what is too near already is not pushed apart, and gets no nearer."""
        self._wanted = np.minimum(self.gaps(), self._clearance + CUSHION)

    def tighten(self) -> None:
        """Keep what room such shapes have won since."""
        if (self._wanted < self._clearance + CUSHION).any():
            self._wanted = self.gaps().clip(self._wanted, self._clearance + CUSHION)

    def gaps(self) -> Floats:
        """(pairs,) in metres, and at most `horizon`."""
        contacts = self._contacts()
        gaps = self._model.pair_margin.copy()
        np.minimum.at(gaps, self._pair_of[contacts.geom1, contacts.geom2], contacts.dist)
        return gaps

    def is_clear(self, note_refusal: bool = True) -> bool:
        contacts = self._contacts()
        pairs = self._pair_of[contacts.geom1, contacts.geom2]
        spare = contacts.dist - np.minimum(self._wanted - SLACK, self._clearance)[pairs]
        if (is_crossed := bool((spare < 0).any())) and note_refusal:
            self.refusal = self._describe(contacts.geom[spare.argmin()])
        return not is_crossed

    def inequalities(self) -> tuple[Floats, Floats] | None:
        """For shapes within the horizon: the Jacobian of their gaps, and the least change of each gap."""
        contacts = self._contacts()
        if not len(contacts):
            return None
        shapes = contacts.geom
        rows = self._robot.kinematics.parting_jacobian(
            self._link_of.take(shapes), contacts.pos, contacts.frame[:, :3]
        )
        pairs = self._pair_of[shapes[:, 0], shapes[:, 1]]
        scales = self._scales.take(pairs)
        return rows * scales[:, None], (self._wanted.take(pairs) - contacts.dist) * scales

    def crossed(self) -> list[str]:
        """The limits that the robot is past, the worst first."""
        contacts = self._contacts()
        spare = contacts.dist - self._clearance[self._pair_of[contacts.geom1, contacts.geom2]]
        return list(
            dict.fromkeys(self._describe(contacts.geom[row]) for row in spare.argsort() if spare[row] < 0)
        )

    def pressed(self, step: Floats) -> Iterator[tuple[str, float]]:
        """Each limit that has been reached, and the metres by which this step would cross it."""
        return ((self._describe(shapes), metres) for shapes, metres in self._pressed(step))

    def pressed_links(self, step: Floats) -> list[int]:
        """Those that have reached a limit which this step would cross."""
        return [
            link for shapes, metres in self._pressed(step) if metres > 0 for link in self._link_of[shapes]
        ]

    def _pressed(self, step: Floats) -> Iterator[tuple[Ints, float]]:
        if inequalities := self.inequalities():
            for shapes, row, least in zip(self._contacts().geom.copy(), *inequalities, strict=True):
                scale = self._scales[self._pair_of[tuple(shapes)]]
                if least / scale > -CUSHION:
                    yield shapes, -row @ step / scale

    def _describe(self, shapes: Ints) -> str:
        first, second = (self._robot.links[link] for link in sorted(self._link_of[shapes]))
        if bound := self._bounds.get(self._model.geom(shapes[0]).name):  # MuJoCo puts a plane first
            return f"{bound} for {second}"
        gap = self._clearance[self._pair_of[tuple(shapes)]]
        return f"{f'the clearance of {1000 * gap:.3g} mm' if gap else 'contact'} between {first} and {second}"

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
        self._in_hand = np.zeros(model.npair, bool)
        for hand in self._robot.hands:
            own = hand.links[self._link_of] & (model.geom_type != mujoco.mjtGeom.mjGEOM_PLANE)
            self._in_hand |= own[model.pair_geom1] & own[model.pair_geom2]
        self._clearance = np.where(self._in_hand, self.within_hand, self.between_links)
        self._scales = np.where(self._in_hand, FINGER_SCALE, 1)
        model.pair_margin[:] = _horizon(self._clearance)
        self._wanted = self._clearance + CUSHION

    def _touching(self, flat: Flags, clearance: Floats) -> Floats:
        """(pairs,) the share of random postures in which each is too near. `flat` coordinates stay open."""
        robot, near = self._robot, []
        lower = np.where(flat, robot.t_pose, np.maximum(robot.lower, robot.home - np.pi))
        upper = np.where(flat, robot.t_pose, np.minimum(robot.upper, robot.home + np.pi))
        for x in np.random.default_rng(0).uniform(lower, upper, (_TRIALS, len(lower))):
            robot.kinematics.move(x)
            near.append(self.gaps() < clearance + CUSHION)
        return np.mean(near, 0)

    def _add_walls(self, workspace: Workspace) -> list[mujoco.MjsGeom]:
        """They stand back by the clearance, so that a tip can go up to the workspace's bounds."""
        return [
            self._add_plane(
                f"the workspace's bound {axis} = {bound:.3g}",
                sign * np.eye(3)["xyz".index(axis)],
                sign * bound - self.between_links - _POINT,
            )
            for axis, bounds in workspace.items()
            for sign, bound in zip((1, -1), bounds, strict=True)
        ]

    def _add_plane(self, meaning: str, normal: Floats, height: float) -> mujoco.MjsGeom:
        self._bounds[name := f"plane{len(self._bounds)}"] = meaning
        return self._robot.spec.bodies[1].add_geom(
            name=name, type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], pos=height * normal, zaxis=normal
        )

    def _add_point(self, link: int) -> mujoco.MjsGeom:
        body = self._robot.spec.bodies[link + 1]
        return body.add_geom(name=f"point{link}", type=mujoco.mjtGeom.mjGEOM_SPHERE, size=[_POINT, 0, 0])


def _horizon(clearance: Metres) -> Metres:
    return 2 * clearance + 0.01


def _apart(robot: RobotModel, jaws: Flags) -> Flags:
    """(links, links) false where they are built to fit: about one pivot, or as fingers that pinch."""
    robot.kinematics.move(robot.home)
    moves = robot.kinematics.moves
    pivots = robot.kinematics.positions[moves.argmax(0)]
    distinct = np.linalg.norm(pivots[:, None] - pivots, axis=2) > 1e-3
    between = moves[:, None] ^ moves
    apart = ((between @ distinct) & between).any(2)
    for grips in jaws @ moves.T:
        apart &= ~np.outer(grips, grips)
    for hand in robot.hands:
        has_thumb = hand.fingers[0] == "Thumb"
        in_a_plane = np.array([bends.all() for bends in hand.bends]) & (
            np.arange(len(hand.tips)) >= has_thumb
        )
        side_by_side = in_a_plane @ hand.limbs @ moves.T  # fingers that cannot spread are built to pass
        apart &= ~np.outer(side_by_side, side_by_side)
        if has_thumb:
            meet = np.outer(hand.pads[0], hand.pads.any(0))
            apart &= ~(meet | meet.T)
    return apart
