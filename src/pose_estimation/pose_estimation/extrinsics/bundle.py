"""Bundle adjustment of cameras and people's points, by Levenberg-Marquardt with the Schur complement.

The residuals are the reprojection errors, the segments' constant lengths, the depths that the learned prior
gives each segment, and Gaussian priors on cameras and lengths. The first three have Cauchy's loss.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.geometry.quaternions import cross, from_matrix, from_vector, to_matrix, to_vector
from pose_core.geometry.vectors import lengths, rigid
from pose_estimation.detection.keypoint_model import KeypointModel
from pose_estimation.extrinsics import segments
from pose_estimation.extrinsics.matching import Matches, triangulate
from pose_estimation.extrinsics.segments import KIND, KINDS, ROWS, STRETCH

CAMERA = 8
"""A camera's parameters: rotation vector and translation in the world's axes, log focal length, and k1."""
FIXED, FREE = 1e-5, 1e3
"""Standard deviations for `CameraPrior`."""
PEOPLE = 6
"""So many people's lengths are estimated. The others give only their rays."""
PROPORTIONS, SIZES = 0.08, 0.15
"""The standard deviation among people of a segment's log length: by itself, and with all others."""
OUTLIER = 1.0
"""Standard deviations at which Cauchy's loss halves a residual's weight."""
DEPTH_WEIGHT = 0.05
"""What the prior's depths count for. Their errors are alike in all of a clip's frames."""
RAY_NOISE, BIAS = 0.7, 0.5
"""As shares of a keypoint's noise: what varies from frame to frame, and what one camera repeats in all.
These four were chosen on renders and on pose2sim, where halving or doubling any of them changes little."""

_ENDS = segments.vectors(np.eye(len(ROWS)))  # (segments, points): -1 at the start and 1 at the end
_PAIRS = np.einsum("sp,sq->pqs", _ENDS, _ENDS).reshape(-1, len(KIND))


@dataclass(frozen=True, eq=False)
class CameraPrior:
    """A camera, and the standard deviations around it."""

    camera: Camera
    angle: float = FIXED
    position: float = FIXED
    focal: float = FIXED
    """Of the logarithm."""
    distortion: float = FIXED


@dataclass(frozen=True, eq=False)
class Solution:
    cameras: list[Camera]
    lengths: Floats
    """(people, kinds) in metres."""
    covariance: Floats
    """(cameras, CAMERA, cameras, CAMERA)."""


@dataclass(frozen=True, eq=False)
class _State:
    rotations: Floats
    origins: Floats
    lenses: Floats
    """(cameras, 2) the change of log focal length and of k1 from the lens that gave the rays."""
    biases: Floats
    """(cameras, points, 2) metres across the image by which each camera misses each point in all samples."""
    log_lengths: Floats
    """(people, kinds) over the typical lengths."""
    positions: Floats

    def moved(self, step: Floats, shifts: Floats) -> "_State":
        cameras, biases, log_lengths = np.split(
            step, np.cumsum([CAMERA * len(self.origins), self.biases.size])
        )
        cameras = cameras.reshape(-1, CAMERA)
        return _State(
            to_matrix(from_vector(cameras[:, :3])) @ self.rotations,
            self.origins + cameras[:, 3:6],
            self.lenses + cameras[:, 6:],
            self.biases + biases.reshape(self.biases.shape),
            self.log_lengths + log_lengths.reshape(self.log_lengths.shape),
            self.positions + shifts.reshape(self.positions.shape),
        )


class _Equations:
    """Normal equations in blocks: each sample's points, the parameters that all share, and their coupling."""

    def __init__(self, samples: int, shared: int) -> None:
        self.cost, size = 0.0, 3 * len(ROWS)
        self.own, self.own_gradient = np.zeros((samples, size, size)), np.zeros((samples, size))
        self.coupling = np.zeros((samples, size, shared))
        self.shared, self.shared_gradient = np.zeros((shared, shared)), np.zeros(shared)

    def robust(self, squares: Floats, weights: Floats) -> Floats:
        """Adds the cost of these squared, whitened residuals, and returns their weights under the loss."""
        self.cost += float((weights * np.log1p(squares / OUTLIER**2)).sum()) * OUTLIER**2
        return weights / (1 + squares / OUTLIER**2)

    def solve(self, damping: float) -> tuple[Floats, Floats, Floats]:
        """The step of the shared parameters, that of the points, and the Schur complement."""
        diagonal = np.einsum("nii->ni", self.own)
        floor = 1e-2 + damping * (diagonal + diagonal.mean(1, keepdims=True))
        right = np.concatenate([self.coupling, self.own_gradient[..., None]], 2)
        solved = np.linalg.solve(self.own + floor[..., None] * np.eye(floor.shape[1]), right)
        removed = self.coupling.reshape(floor.size, -1).T @ solved.reshape(floor.size, -1)
        reduced = self.shared + damping * np.diag(self.shared.diagonal()) - removed[:, :-1]
        step = np.linalg.solve(reduced, removed[:, -1] - self.shared_gradient)
        return step, -solved[..., -1] - solved[..., :-1] @ step, reduced


class Bundle:
    """The `matches` must have been lifted through the lenses of `cameras`, which are also the first guess."""

    def __init__(
        self, matches: Matches, cameras: Sequence[Camera], priors: Sequence[CameraPrior], model: KeypointModel
    ) -> None:
        self._matches, self._cameras, self._priors = matches, cameras, priors
        self._typical = segments.typical_lengths(model)
        views, weight = matches.views, matches.weight[:, None]
        self._people = min(matches.person.max() + 1, PEOPLE)
        self._ray_noise = RAY_NOISE * model.deviations[ROWS] / views.distance[..., None]
        self._ray_weights = weight[..., None] * views.confidence**2
        stereo = segments.weakest_end(np.sort(views.confidence, axis=1)[:, -2])
        self._length_weights = weight * stereo * (matches.person < PEOPLE)[:, None]
        self._depth_weights = (DEPTH_WEIGHT * weight * stereo * ~matches.exchanged[:, None])[:, None]
        self._depth_weights = self._depth_weights * segments.weakest_end(views.confidence)
        self._depths = (views.directions[:, :, :-1] * views.sight[:, :, None]).sum(3)
        columns = matches.person[:, None] * len(KINDS) + KIND
        self._length_columns = (columns[..., None] == np.arange(self._people * len(KINDS))).astype(float)
        of_camera = np.arange(CAMERA * len(cameras)).reshape(-1, 1, CAMERA).repeat(len(ROWS), 1)
        of_bias = of_camera.max() + 1 + np.arange(len(cameras) * len(ROWS) * 2).reshape(len(cameras), -1, 2)
        self._ray_columns = np.concatenate([of_camera, of_bias], 2)
        """(cameras, points, CAMERA + 2) the shared parameters on which each ray depends."""
        self._bias_spreads = np.tile(BIAS * model.deviations[ROWS].repeat(2), len(cameras))

    def adjust(self, iterations: int) -> Solution:
        cameras = self._cameras
        positions = triangulate(self._matches.views, cameras)[0]
        ratios = np.log(lengths(segments.vectors(positions))[..., 0] / self._typical[KIND] + 1e-9)
        state = _State(
            np.array([camera.rotation for camera in cameras]),
            np.array([camera.position for camera in cameras]),
            np.zeros((len(cameras), 2)),
            np.zeros((len(cameras), len(ROWS), 2)),
            np.full((self._people, len(KINDS)), np.average(ratios, weights=self._length_weights + 1e-9)),
            positions,
        )
        equations, damping = self._linearised(state), 1e-3
        for _ in range(iterations):
            trial = state.moved(*equations.solve(damping)[:2])
            trial_equations = self._linearised(trial)
            if (gain := equations.cost - trial_equations.cost) > 0:
                state, equations, damping = trial, trial_equations, damping / 10
                if gain < 3e-4 * equations.cost and damping < 1e-5:
                    break
            else:
                damping = max(20 * damping, 1e-5)
        count = CAMERA * len(cameras)
        covariance = np.linalg.inv(equations.solve(0)[2])[:count, :count].reshape((len(cameras), CAMERA) * 2)
        found = []
        for camera, rotation, origin, (zoom, k1) in zip(
            cameras, state.rotations, state.origins, state.lenses, strict=True
        ):
            matrix, distortions = camera.matrix * (np.exp(zoom), np.exp(zoom), 1), camera.distortions.copy()
            distortions[0] += k1
            pose = rigid(rotation, origin)
            found.append(replace(camera, matrix=matrix, distortions=distortions, world_from_camera=pose))
        return Solution(found, self._typical * np.exp(state.log_lengths), covariance)

    def _linearised(self, state: _State) -> _Equations:
        shared = CAMERA * len(self._cameras) + state.biases.size + state.log_lengths.size
        equations = _Equations(len(self._matches), shared)
        self._add_segments(equations, state)
        self._add_rays(equations, state)
        self._add_priors(equations, state)
        return equations

    def _add_rays(self, equations: _Equations, state: _State) -> None:
        offsets = state.positions[:, None] - state.origins[:, None]
        local = offsets @ state.rotations
        depth = np.maximum(local[..., 2:], 0.1)
        plane = local[..., :2] / depth
        radius = np.minimum((plane * plane).sum(3, keepdims=True), 2)
        zoom, k1 = np.exp(state.lenses[:, 0, None, None]), state.lenses[:, 1, None, None]
        gain = zoom * (1 + k1 * radius)
        views = self._matches.views
        nearness = 1 / views.distance[..., None, None]
        errors = plane * gain + state.biases * nearness - views.rays[..., :2]
        weights = equations.robust((errors * errors).sum(3) / self._ray_noise**2, self._ray_weights)
        axes = state.rotations.swapaxes(1, 2)[:, None]
        by_point = (axes[..., :2, :] - plane[..., None] * axes[..., 2:, :]) * (gain / depth)[..., None]
        by_turn, by_lens = (
            cross(by_point, offsets[..., None, :]),
            np.stack([plane * gain, plane * zoom * radius], -1),
        )
        by_bias = np.broadcast_to(nearness[..., None] * np.eye(2), by_lens.shape)
        rows = np.concatenate([by_point, by_turn, -by_point, by_lens, by_bias, errors[..., None]], -1)
        rows *= (np.sqrt(weights) / self._ray_noise)[..., None, None]
        # Each row holds the Jacobians by the point, the camera and the bias, and last the residual.
        by_point = rows[..., :3].swapaxes(-1, -2) @ rows
        samples, cameras, points = weights.shape
        each, columns = np.arange(points), self._ray_columns
        own = equations.own.reshape(samples, points, 3, points, 3)
        own[:, each, :, each] += by_point[..., :3].sum(1).swapaxes(0, 1)
        equations.own_gradient += by_point[..., -1].sum(1).reshape(samples, -1)
        coupling = equations.coupling.reshape(samples, points, 3, -1)
        coupling[:, each[:, None], :, columns] += by_point[..., 3:-1].transpose(1, 2, 4, 0, 3)
        rows = rows[..., 3:].transpose(1, 2, 0, 3, 4).reshape(cameras, points, 2 * samples, -1)
        products = rows[..., :-1].swapaxes(2, 3) @ rows
        np.add.at(equations.shared, (columns[..., None], columns[..., None, :]), products[..., :-1])
        np.add.at(equations.shared_gradient, columns, products[..., -1])

    def _add_segments(self, equations: _Equations, state: _State) -> None:
        """Each segment's log length, and its slope along each camera's line of sight."""
        views, vectors = self._matches.views, segments.vectors(state.positions)
        length = np.maximum(lengths(vectors), 0.02)
        along, typical = vectors / length, self._typical[KIND]
        stretch = np.log(length[..., 0] / typical) - self._length_columns @ state.log_lengths.ravel()
        sight = state.rotations @ views.sight[..., None]
        slopes = (along[:, None] @ sight)[..., 0]
        errors = np.concatenate([slopes - self._depths, stretch[:, None]], 1)
        noise = np.concatenate(
            [views.deviations[..., :-1] + 0.05, 0 * stretch[:, None] + STRETCH / typical], 1
        )
        weights = np.concatenate([self._depth_weights, self._length_weights[:, None]], 1)
        weights = equations.robust((errors / noise) ** 2, weights) / noise**2
        sight = sight.swapaxes(2, 3)
        by_vector = np.concatenate([sight - slopes[..., None] * along[:, None], along[:, None]], 1)
        by_vector /= length[:, None]
        weighted, samples = by_vector * weights[..., None], len(vectors)

        blocks = (weighted.transpose(0, 2, 3, 1) @ by_vector.swapaxes(1, 2)).reshape(samples, -1, 9)
        blocks = (_PAIRS @ blocks).reshape(samples, len(ROWS), len(ROWS), 3, 3)
        equations.own += blocks.swapaxes(2, 3).reshape(equations.own.shape)
        equations.own_gradient += (_ENDS.T @ (weighted * errors[..., None]).sum(1)).reshape(samples, -1)
        by_shared = [*cross(sight, along[:, None]).swapaxes(0, 1), -self._length_columns]
        for index, jacobian in enumerate(by_shared):
            count = jacobian.shape[2]
            at = (
                slice(CAMERA * index, CAMERA * index + count)
                if index < len(state.origins)
                else slice(-count, None)
            )
            coupling = (weighted[:, index, ..., None] * jacobian[:, :, None]).reshape(samples, len(KIND), -1)
            equations.coupling[..., at] += (_ENDS.T @ coupling).reshape(samples, -1, count)
            flat = (jacobian * weights[:, index, :, None]).reshape(-1, count).T
            equations.shared[at, at] += flat @ jacobian.reshape(-1, count)
            equations.shared_gradient[at] += flat @ errors[:, index].ravel()

    def _add_priors(self, equations: _Equations, state: _State) -> None:
        errors, sigmas = [], []
        for index, (camera, prior) in enumerate(zip(self._cameras, self._priors, strict=True)):
            mean = prior.camera
            lens = (
                np.log(camera.matrix[0, 0] / mean.matrix[0, 0]),
                camera.distortions[0] - mean.distortions[0],
            )
            turn = to_vector(from_matrix(state.rotations[index] @ mean.rotation.T))
            errors += [turn, state.origins[index] - mean.position, state.lenses[index] + lens]
            sigmas += [prior.angle] * 3 + [prior.position] * 3 + [prior.focal, prior.distortion]
        sigmas += self._bias_spreads.tolist()
        error = np.concatenate([*errors, state.biases.ravel(), state.log_lengths.ravel()])
        precision = np.diag(np.pad(np.power(sigmas, -2.0), (0, state.log_lengths.size)))
        person = np.linalg.inv(PROPORTIONS**2 * np.eye(len(KINDS)) + SIZES**2)
        precision[len(sigmas) :, len(sigmas) :] = np.kron(np.eye(self._people), person)
        equations.shared += precision
        equations.shared_gradient += precision @ error
        equations.cost += float(error @ precision @ error)
