"""Robust bundle adjustment of cameras, lenses and targets together, by Levenberg-Marquardt.

Real paper curls, floors are uneven and lenses differ from their model. The size of these errors is estimated
from the residuals as the model noise, in pixels. It lowers the weight of the observations and of the floor.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.linalg import cho_factor, cho_solve

from pose_capture.calibration.adjustment.lens_prior import (
    PARAMETERS,
    LensPrior,
    lens_parameters,
    with_lens_parameters,
)
from pose_capture.calibration.adjustment.scene import Observation, Scene, Target
from pose_core.arrays import Floats, Ints

CAMERA = 6 + len(PARAMETERS)
"""A camera's parameters: a rotation about its centre and a translation, both in world axes, then its lens."""
CENTRE = [6 + PARAMETERS.index("cx"), 6 + PARAMETERS.index("cy")]
MODEL_NOISES = 0.004 * 1.3 ** np.arange(28)
"""The candidates for the model noise, up to 5 pixels."""
OUTLIER = 9.0
"""The mean square of whitened residuals at which the Cauchy loss halves an observation's weight."""

_CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).swapaxes(1, 2)  # tensordot(v, _CROSS, 1) @ w is v x w


@dataclass(frozen=True, eq=False)
class ResidualBlock:
    """Whitened residuals (m,), and their Jacobian (m, k) by the parameters at `columns` (k,)."""

    columns: Ints
    residuals: Floats
    jacobian: Floats
    robust: bool = True

    @property
    def weight(self) -> float:
        return 1 / (1 + self.residuals @ self.residuals / self._scale) if self.robust else 1.0

    @property
    def cost(self) -> float:
        return float(-self._scale * np.log(self.weight) if self.robust else self.residuals @ self.residuals)

    @property
    def _scale(self) -> float:
        return OUTLIER * len(self.residuals)


class Bundle:
    """Its `scene` is the best so far. With `fixed_targets`, only cameras move."""

    def __init__(
        self,
        scene: Scene,
        observations: Sequence[Observation],
        priors: Mapping[str, LensPrior],
        fixed_targets: bool = False,
    ) -> None:
        self.scene, self.observations, self.priors = scene, observations, priors
        self.model_noise = {True: 1.0, False: 1.0}
        """In pixels, for tags (True) and for the board (False)."""
        self._camera_at = {name: CAMERA * i + np.arange(CAMERA) for i, name in enumerate(scene.cameras)}
        first = CAMERA * len(scene.cameras)
        self._target_at = {key: first + 6 * i + np.arange(6) for i, key in enumerate(scene.targets)}
        self._free = np.full(first + 6 * len(scene.targets), not fixed_targets)
        for name, columns in self._camera_at.items():
            self._free[columns] = [True] * 6 + list(priors[name].sigmas > 0)
        self._eigensystems = [np.linalg.eigh(observation.covariance) for observation in observations]

    def adjust(self, rounds: int = 4) -> Scene:
        """Minimise the cost and estimate the model noise, in turns."""
        for pixels in (20.0, 3.0, 0.5):  # at first nothing is an outlier, since the guess may be far off
            self.model_noise = {True: pixels, False: pixels}
            self.minimise()
        for _ in range(rounds):
            before, self.model_noise = self.model_noise, self._estimate_model_noise()
            if before == self.model_noise:
                break
            self.minimise()
        return self.scene

    def covariances(self, model_noise: Mapping[bool, float] | None = None) -> dict[str, Floats]:
        """Of each camera's parameters (CAMERA, CAMERA), relative to the targets as a whole."""
        blocks = self._blocks(self.scene, self.model_noise)
        if model_noise:  # what if there were that much? The same observations would be outliers
            others = self._blocks(self.scene, model_noise)
            blocks = [replace(b, jacobian=other.jacobian) for b, other in zip(blocks, others, strict=True)]
        covariance = self._covariance(blocks)
        return {name: covariance[np.ix_(at, at)] for name, at in self._camera_at.items()}

    def minimise(self) -> float:
        """Levenberg-Marquardt at the present model noise. Returns the final cost."""
        blocks, damping = self._blocks(self.scene, self.model_noise), 1e-6
        cost = sum(block.cost for block in blocks)
        for _ in range(60):
            normal, gradient = self._normal_equations(blocks)
            step = np.zeros(len(self._free))
            step[self._free] = -_solve(normal, gradient, damping)
            if -gradient @ step[self._free] < 0.02 + 1e-5 * cost and damping <= 1e-6:
                break
            trial = self._updated_scene(step)
            trial_blocks = self._blocks(trial, self.model_noise)
            trial_cost = sum(block.cost for block in trial_blocks)
            if trial_cost < cost:
                self.scene, blocks, cost, damping = trial, trial_blocks, trial_cost, damping / 10
            elif (damping := max(damping * 10, 1e-8)) > 100:
                break
        return cost

    def _estimate_model_noise(self) -> dict[bool, float]:
        """The least model noise at which the median observation has a reduced chi-square of at most one."""
        blocks = self._blocks(self.scene, self.model_noise)
        covariance = self._covariance(blocks)
        ratios: dict[bool, list[Floats]] = {True: [], False: []}
        for observation, block, (variances, _) in zip(
            self.observations, blocks, self._eigensystems, strict=False
        ):
            absorbed = np.sum(
                block.jacobian @ covariance[np.ix_(block.columns, block.columns)] * block.jacobian
            )
            if (spare := len(block.residuals) - absorbed * block.weight) > 0.5:
                squares = block.residuals**2 * (variances + self.model_noise[observation.of_tag] ** 2)
                ratios[observation.of_tag].append(
                    squares @ (1 / (variances[:, None] + MODEL_NOISES**2)) / spare
                )
        return {
            kind: float(MODEL_NOISES[np.sum(np.median(rows, axis=0)[:-1] > 1)]) if rows else 0.1
            for kind, rows in ratios.items()
        }

    def _blocks(self, scene: Scene, model_noise: Mapping[bool, float]) -> list[ResidualBlock]:
        """One for each observation, in their order, and then the priors."""
        blocks = []
        for observation, (variances, axes) in zip(self.observations, self._eigensystems, strict=True):
            whiten = axes.T / np.sqrt(variances + model_noise[observation.of_tag] ** 2)[:, None]
            residuals, jacobian = reprojection(scene, observation)
            columns = np.concatenate(
                [self._camera_at[observation.camera], self._target_at[observation.target]]
            )
            blocks.append(ResidualBlock(columns, whiten @ residuals, whiten @ jacobian))
        for name, camera in scene.cameras.items():
            prior = self.priors[name]
            weights = 1 / np.where(prior.sigmas > 0, prior.sigmas, np.inf)
            residuals = weights * (lens_parameters(camera) - lens_parameters(prior.camera))
            blocks.append(ResidualBlock(self._camera_at[name][6:], residuals, np.diag(weights), robust=False))
        # A pixel of model noise goes with a tag that is 4 degrees off level, or 10 mm off the floor.
        weights = 1 / (model_noise[True] * np.array([0.07, 0.07, 0.01]))
        for target in scene.floor:
            normal, height = scene.targets[target][:3, 2], scene.targets[target][2, 3]
            jacobian = np.zeros((3, 6))
            jacobian[:2, :3], jacobian[2, 5] = -np.tensordot(normal, _CROSS, 1)[:2], 1
            residuals = weights * (normal[0], normal[1], height)
            blocks.append(ResidualBlock(self._target_at[target], residuals, weights[:, None] * jacobian))
        return [*blocks, self._gauge(scene)]

    def _gauge(self, scene: Scene) -> ResidualBlock:
        """Gauge fixing: holds the tags, or else the boards, still on average, so the world cannot drift."""
        anchors: list[Target] = [t for t in scene.targets if isinstance(t, int)] or list(scene.targets)
        centres = np.array([scene.targets[target][:3, 3] for target in anchors])
        jacobian = np.zeros((6, len(anchors), 6))
        jacobian[:3, :, :3] = 0.01 * np.eye(3)[:, None]
        jacobian[:3, :, 3:] = np.tensordot(centres - centres.mean(axis=0), _CROSS, 1).swapaxes(0, 1)
        jacobian[3:, :, 3:] = np.eye(3)[:, None]
        rows = 1e5 * jacobian.reshape(6, -1)[[2, 3, 4] if scene.floor else slice(None)]
        return ResidualBlock(
            np.concatenate([self._target_at[t] for t in anchors]), np.zeros(len(rows)), rows, False
        )

    def _normal_equations(self, blocks: Sequence[ResidualBlock]) -> tuple[Floats, Floats]:
        normal, gradient = np.zeros((len(self._free),) * 2), np.zeros(len(self._free))
        for block in blocks:
            weighted = block.weight * block.jacobian.T
            normal[block.columns[:, None], block.columns] += weighted @ block.jacobian
            gradient[block.columns] += weighted @ block.residuals
        return normal[np.ix_(self._free, self._free)], gradient[self._free]

    def _covariance(self, blocks: Sequence[ResidualBlock]) -> Floats:
        normal = self._normal_equations(blocks)[0]
        covariance = np.zeros((len(self._free),) * 2)
        covariance[np.ix_(self._free, self._free)] = _solve(normal, np.eye(len(normal)), 0)
        return covariance

    def _updated_scene(self, step: Floats) -> Scene:
        cameras = {}
        for name, camera in self.scene.cameras.items():
            change = step[self._camera_at[name]]
            change[6] = change[6].clip(-0.3 * camera.matrix[0, 0], 0.5 * camera.matrix[0, 0])
            camera = replace(camera, world_from_camera=_perturbed(camera.world_from_camera, change[:6]))
            cameras[name] = with_lens_parameters(camera, lens_parameters(camera) + change[6:])
        targets = {
            key: _perturbed(pose, step[self._target_at[key]]) for key, pose in self.scene.targets.items()
        }
        return replace(self.scene, cameras=cameras, targets=targets)


def reprojection(scene: Scene, observation: Observation) -> tuple[Floats, Floats]:
    """Residuals (2n,) in pixels, and their Jacobian by the camera's parameters and then the target's six."""
    camera = scene.cameras[observation.camera]
    world = scene.corners(observation.target, observation.points)
    local = (world - camera.position) @ camera.rotation
    local[:, 2] = local[:, 2].clip(0.01)
    pixels, slopes = cv2.projectPoints(local, np.zeros(3), np.zeros(3), camera.matrix, camera.distortions)
    by_point = slopes[:, 3:6].reshape(-1, 2, 3) @ camera.rotation.T
    jacobian = np.zeros((len(world), 2, CAMERA + 6))
    jacobian[..., :3] = by_point @ np.tensordot(world - camera.position, _CROSS, 1)
    jacobian[..., 3:6] = -by_point
    jacobian[..., 6:15] = slopes[:, 6:15].reshape(-1, 2, 9)
    jacobian[..., 6] += jacobian[..., 7]
    jacobian[..., 15] = -observation.velocity
    jacobian[..., 16:19] = -by_point @ np.tensordot(
        world - scene.targets[observation.target][:3, 3], _CROSS, 1
    )
    jacobian[..., 19:] = by_point
    residuals = pixels.reshape(-1, 2) - observation.pixels - observation.velocity * camera.delay
    return residuals.ravel(), jacobian.reshape(-1, CAMERA + 6)


def _perturbed(pose: Floats, change: Floats) -> Floats:
    perturbed = pose.copy()
    perturbed[:3, :3] = cv2.Rodrigues(change[:3])[0] @ pose[:3, :3]
    perturbed[:3, 3] += change[3:]
    return perturbed


def _solve(normal: Floats, right: Floats, damping: float) -> Floats:
    """A trace of damping is always there, so that what nothing determines comes out as very uncertain."""
    damped = normal + np.diag((damping + 1e-12) * normal.diagonal() + 1e-6)
    return cho_solve(cho_factor(damped, check_finite=False), right, check_finite=False)
