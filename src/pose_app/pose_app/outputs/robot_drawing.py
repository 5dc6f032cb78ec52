"""Draws a map on its robot, in orthographic views of the shapes that collide. It needs no graphics driver."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import cv2
import mujoco
import numpy as np

from pose_core.arrays import Bytes, Flags, Floats
from pose_core.geometry.vectors import spherical, unit
from robot_teleop.checking.trials import Trial
from robot_teleop.description.maps import RobotMap
from robot_teleop.retargeting.hand import HandTask
from robot_teleop.robot import Robot

WIDTH, COLUMNS, MARGIN = 1500, 5, 32
_Colour = tuple[int, int, int]
_PAPER, _INK, _IDLE, _BOUND = (250, 250, 250), (40, 44, 52), (205, 208, 214), (120, 150, 190)
_LIMBS = ((240, 130, 110), (245, 195, 80), (120, 205, 130), (105, 175, 240), (190, 145, 235), (90, 205, 205))
_VERDICTS = {True: ("ok", (30, 130, 60)), None: ("note", (190, 125, 0)), False: ("mend", (205, 35, 35))}
_VIEWS = {
    "front (from +X)": [(0, 1, 0), (0, 0, 1), (1, 0, 0)],
    "side (from -Y)": [(1, 0, 0), (0, 0, 1), (0, -1, 0)],
    "top (X is up)": [(0, -1, 0), (1, 0, 0), (0, 0, 1)],
}
"""Each view's axes: right, up, and towards the reader."""
_CUBE = np.array(list(product((-1, 1), repeat=3)))
_BALL = np.array([spherical(a, e) for a in np.arange(16) * np.pi / 8 for e in np.linspace(-1.5, 1.5, 9)])


def draw_robot(robot: Robot, robot_map: RobotMap, trials: Sequence[Trial]) -> Bytes:
    """An RGB image: three views of the robot at home with a legend, and then each trial's posture."""
    painter, model = _Painter(robot), robot.model
    model.kinematics.move(model.home)
    overviews = [painter.overview(title, np.array(axes), robot_map.table) for title, axes in _VIEWS.items()]
    worst_last = sorted(trials, key=lambda trial: (True, None, False).index(trial.is_fine))
    worst = {(trial.title, trial.task): trial for trial in worst_last}
    shown = dict.fromkeys((trial.title, trial.task) for trial in trials if trial.title != "home")
    panels = [painter.posture(worst[key], [each for each in trials if each.task is key[1]]) for key in shown]
    panels += [np.full_like(panels[0], _PAPER)] * (-len(panels) % COLUMNS)
    rows = [np.hstack(panels[first : first + COLUMNS]) for first in range(0, len(panels), COLUMNS)]
    return np.vstack([painter.legend(), np.hstack(overviews), *rows])


class _Panel:
    """A square picture in which all these points (n, 3) fit."""

    def __init__(self, side: int, axes: Floats, points: Floats) -> None:
        self.image, self.axes = np.full((side, side, 3), _PAPER, np.uint8), axes
        flat = points @ axes[:2].T
        self._centre = (flat.min(0) + flat.max(0)) / 2
        self._zoom = (side - 2 * MARGIN) / max(np.ptp(flat, axis=0).max(), 1e-3)
        cv2.rectangle(self.image, (0, 0), (side, side), _IDLE)

    def pixels(self, points: Floats) -> Floats:
        return (points @ self.axes[:2].T - self._centre) * (self._zoom, -self._zoom) + len(self.image) / 2

    def hull(self, points: Floats, outline: _Colour, fill: _Colour | None = None) -> None:
        corners = cv2.convexHull(self.pixels(points).round().astype(np.int32))
        if fill:
            cv2.fillConvexPoly(self.image, corners, fill, cv2.LINE_AA)
        cv2.polylines(self.image, [corners], True, outline, 1, cv2.LINE_AA)

    def dot(self, point: Floats) -> None:
        cv2.circle(self.image, self.pixels(point).round().astype(int).tolist(), 3, _INK, -1, cv2.LINE_AA)


class _Painter:
    """Each limb and each gripper has a colour. Links that nothing drives are grey."""

    def __init__(self, robot: Robot) -> None:
        self._solver, self._model, self._kinematics = robot.solver, robot.model, robot.model.kinematics
        moves, tasks = self._kinematics.moves, robot.solver.tasks
        parts = {
            name: (moves & limb).any(1) & (moves <= moves[tip]).all(1)
            for task in tasks
            for name, limb, tip in zip(task.names, task.limbs, task.tips, strict=True)
        }
        parts |= {
            f"{each.side} gripper": moves @ each.jaws for each in robot.solver.drivers if each.jaws.any()
        }
        self._names, self._colours = list(parts), [_IDLE] * len(moves)
        for number, links in enumerate(parts.values()):
            for link in np.flatnonzero(links):
                self._colours[link] = _LIMBS[number % len(_LIMBS)]
        self._all = np.ones(len(self._colours), bool)

    def legend(self) -> Bytes:
        image = np.full((22 * math.ceil(len(self._names) / COLUMNS) + 12, WIDTH, 3), _PAPER, np.uint8)
        for number, name in enumerate(self._names):
            x, y = 8 + number % COLUMNS * WIDTH // COLUMNS, 22 * (number // COLUMNS + 1)
            cv2.rectangle(image, (x, y - 12), (x + 14, y + 2), _LIMBS[number % len(_LIMBS)], -1)
            _write(image, name, x + 20, y)
        return image

    def overview(self, title: str, axes: Floats, table: float | None) -> Bytes:
        points = np.vstack([points for _, points in self._shapes(self._all)])
        extent = dict(zip("xyz", zip(points.min(0), points.max(0), strict=True), strict=True))
        boxes = [
            np.array(list(product(*(extent | dict(each)).values())))
            for each in self._solver.workspaces.values()
            if each
        ]
        panel = _Panel(WIDTH // len(_VIEWS), axes, np.vstack([points, *boxes]))
        for box in boxes:
            panel.hull(box, _BOUND)
        if table is not None and not axes[2, 2]:
            panel.hull(np.array([(-9, -9, table), (9, 9, table)]), _INK)
        self._paint(panel, self._all)
        _write(panel.image, title + ", with the workspace" * bool(boxes))
        return panel.image

    def posture(self, trial: Trial, alike: Sequence[Trial]) -> Bytes:
        """Trials that are `alike` get the same view. A hand is shown by itself, from its thumb's side."""
        links, axes = self._all, _oblique(np.eye(3)[0], -np.eye(3)[1], np.eye(3)[2])
        if isinstance(trial.task, HandTask):
            self._kinematics.move(trial.coordinates)
            links, (palm,) = trial.task.hand.links, self._kinematics.orientations(trial.task.hand.palm)
            side, along, back = trial.task.axes @ palm.T
            axes = _oblique(-back, side, along)
        points = []
        for each in (*alike, trial):
            self._kinematics.move(each.coordinates)
            points += [shape for _, shape in self._shapes(links)]
        panel = _Panel(WIDTH // COLUMNS, axes, np.vstack(points))
        self._paint(panel, links)
        verdict, colour = _VERDICTS[trial.is_fine]
        _write(panel.image, f"{trial.title}: {verdict}", colour=colour)
        return panel.image

    def _paint(self, panel: _Panel, links: Flags) -> None:
        """The painter's algorithm: what is furthest comes first."""
        for link, points in sorted(self._shapes(links), key=lambda shape: shape[1].mean(0) @ panel.axes[2]):
            panel.hull(points, _INK, self._colours[link])
        for tip in (tip for task in self._solver.tasks for tip in task.tips if links[tip]):
            panel.dot(self._kinematics.positions[tip])

    def _shapes(self, links: Flags) -> Iterator[tuple[int, Floats]]:
        """For each shape of these links: its link, and points (n, 3) whose convex hull it is."""
        model, data, kinds = self._kinematics.model, self._kinematics.data, mujoco.mjtGeom
        for geom in (model.geom(index) for index in range(model.ngeom)):
            radius, half = geom.size[:2]
            ends = np.array([(0, 0, -half), (0, 0, half)])[:, None]
            match kinds(geom.type[0]):
                case kinds.mjGEOM_PLANE:
                    continue
                case kinds.mjGEOM_BOX:
                    points = _CUBE * geom.size
                case kinds.mjGEOM_MESH:
                    mesh = model.mesh(geom.dataid[0])
                    points = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
                case kinds.mjGEOM_CYLINDER:
                    points = radius * unit(_BALL * (1, 1, 0)) + ends
                case _:  # a sphere is a capsule of no length
                    points = radius * _BALL + ends
            if links[link := geom.bodyid[0] - 1]:
                turn = data.geom_xmat[geom.id].reshape(3, 3)
                yield link, points.reshape(-1, 3) @ turn.T + data.geom_xpos[geom.id]


def _write(image: Bytes, text: str, x: int = 8, y: int = 20, colour: _Colour = _INK) -> None:
    cv2.putText(image, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.45, colour, 1, cv2.LINE_AA)


def _oblique(front: Floats, side: Floats, up: Floats) -> Floats:
    """The axes of a view from between the front and that side, and a little from above."""
    towards = unit(front + side + 0.4 * up)
    right = unit(np.cross(up, towards))
    return np.array([right, np.cross(towards, right), towards])
