"""Up and the floor from people, by robust least squares over planted feet, balance and free fall."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.cameras.up_direction import level_frame
from pose_core.geometry.vectors import unit
from pose_estimation.extrinsics.matching import Matches
from pose_estimation.prior.body_points import PARTS, POINTS, RADII, SOLES, points

GRAVITY = 9.81
ROLL_NOISE, PITCH_NOISE, BALANCE_NOISE, HORIZON_NOISE = np.radians([3.5, 8.0, 2.0, 3.0])
"""How far up usually is from one view's mean of the learned prior, across its sight and along it; from the
mean line between the feet and the centre of mass; and from square to a camera's horizon.
They were measured on renders and on pose2sim."""
CONTACT_NOISE, FOOTPRINT = 0.018, 0.15
"""Metres by which a planted foot misses the floor, and within which it repeats that error."""
LIFTED = 0.06
"""Metres above the lowest part from which another is in the air, whatever the prior says."""
MASS_NOISE = 0.015
"""Metres by which the centre of mass is off in one frame."""
LEAST_CONTACTS = 5

_MASSES = {
    "ear": 0.04,
    "shoulder": 0.125,
    "elbow": 0.022,
    "wrist": 0.014,
    "hip": 0.19,
    "knee": 0.07,
    "ankle": 0.039,
}
"""Each point's share of the body's mass, after Dempster's table, with each segment split between its ends."""
_MASS = np.zeros(len(POINTS))
_MASS[points(*_MASSES)] = np.repeat(list(_MASSES.values()), 2)
_ANKLES = points("ankle")
_ANKLE_HEIGHT, _LEG = 0.09, 0.9


@dataclass(frozen=True, eq=False)
class Floor:
    up: Floats
    """(3,) a unit vector."""
    deviation: float
    """The standard deviation of `up` in radians, in its least sure direction."""
    origin: Floats
    """(3,) a point of the floor, under the middle of the people's path."""
    is_seen: bool
    """Whether anybody was seen to touch it. If not, it lies a leg's length under the hips."""


def find_floor(positions: Floats, matches: Matches, times: Floats, cameras: Sequence[Camera]) -> Floor:
    """Takes the samples' points (samples, points, 3) in metres, and their times (samples,)."""
    views = matches.views
    rotations = np.array([camera.rotation for camera in cameras])
    trust = views.confidence.sum(2) * matches.weight[:, None]
    ups, sights = (
        np.einsum("cij,ncj,nc->ci", rotations, each, trust)
        for each in (views.directions[:, :, -1], views.sight)
    )
    prior_up, rights = unit(ups.sum(0)), unit(np.cross(sights, ups))
    # These should all be level: each view's axes across and along its sight, by the prior, and horizons.
    level = np.vstack([rights, unit(np.cross(ups, rights)), rotations[:, :, 0]])
    alike = np.sqrt(len(cameras) / 2)  # A person who leans misleads the prior in all views.
    level_noise = np.repeat([alike * ROLL_NOISE, alike * PITCH_NOISE, HORIZON_NOISE], len(cameras))
    seen = (views.confidence > 0).sum(1) > 1
    touching = np.einsum("ncp,nc->np", views.touching, trust) / trust.sum(1, keepdims=True)
    # A network with no points on the feet gives the ankles, which touch whenever their soles do.
    parts, radii = np.append(PARTS, _ANKLES), np.append(RADII, [_ANKLE_HEIGHT] * 2)
    touching = np.hstack([touching, touching[:, SOLES].reshape(-1, 2, 2).max(1) * ~seen[:, PARTS[:2]]])
    touching *= seen[:, parts] & seen[:, _ANKLES].any(1, keepdims=True)
    heights = positions[:, parts] @ prior_up - radii
    lowest_height = np.where(touching > 0, heights, np.inf).min(1, keepdims=True)
    touching *= heights < lowest_height + LIFTED
    middle = np.median(positions[:, points("hip")].mean(1), axis=0)
    mass = _MASS @ positions

    directions = []
    feet = touching * (np.isin(parts, PARTS[SOLES]) | np.isin(parts, _ANKLES))
    leans = mass - np.einsum("np,npi->ni", feet, positions[:, parts]) / (feet.sum(1, keepdims=True) + 1e-9)
    standing = (feet.max(1) > 0.5) & ((touching - feet).max(1) < 0.5) & (unit(leans) @ prior_up > 0.9)
    if standing.sum() >= LEAST_CONTACTS:
        directions.append((unit(leans[standing].sum(0)), BALANCE_NOISE))
    flying = (matches.person == 0) & seen[:, _ANKLES].all(1) & (touching.max(1) < 0.5)
    directions += _free_falls(mass[flying], times[flying], prior_up)

    up, height, rows = prior_up, 0.0, np.flatnonzero(touching.max(1) > 0.5)
    is_seen = len(rows) >= max(LEAST_CONTACTS, 0.1 * len(touching))
    rows = rows if is_seen else rows[:0]
    for step in range(8):
        axes = level_frame(up, middle, rotations[0, :, 2])[:3, :3]
        # The unknowns are up's change along the two level axes, and the floor's height.
        jacobian = [np.eye(2, 3)] * len(directions) + [level @ axes.T * (1, 1, 0)]
        errors = [-axes[:2] @ direction for direction, _ in directions] + [level @ up]
        noise = [[each] * 2 for _, each in directions] + [level_noise.tolist()]
        shares = np.ones(sum(map(len, errors)))
        if is_seen:
            local = (positions[rows][:, parts] - middle) @ axes.T - radii[:, None] * (0, 0, 1)
            lowest = local[
                np.arange(len(rows)), np.where(touching[rows] > 0, local[..., 2], np.inf).argmin(1)
            ]
            height = height if step else float(np.median(lowest[:, 2]))
            apart = np.linalg.norm(lowest[:, None] - lowest, axis=2)
            shares = np.append(shares, 1 / np.exp(-((apart / FOOTPRINT) ** 2) / 2).sum(1))
            jacobian.append(np.column_stack([lowest[:, :2], -np.ones(len(rows))]))
            errors.append(lowest[:, 2] - height)
            noise.append([CONTACT_NOISE] * len(rows))
        matrix, error, sigma = np.vstack(jacobian), np.concatenate(errors), np.concatenate(noise)
        weighted = matrix.T * shares / (sigma**2 + (error / 2) ** 2)  # Cauchy's loss
        covariance = np.linalg.inv(weighted @ matrix + 1e-9 * np.eye(3))
        change = -covariance @ weighted @ error
        up, height = unit(up + change[:2] @ axes[:2]), height + change[2]
    deviation = float(np.sqrt(np.linalg.eigvalsh(covariance[:2, :2])[-1]))
    return Floor(up, deviation, middle + up * (height if is_seen else -_LEG), is_seen)


def _free_falls(mass: Floats, times: Floats, up: Floats) -> Iterator[tuple[Floats, float]]:
    """Fits a parabola to the centre of mass (n, 3) in each jump. Yields up, and its noise in radians."""
    order = np.argsort(times)
    for jump in np.split(order, np.flatnonzero(np.diff(times[order]) > 0.15) + 1):
        if len(np.unique(times[jump])) >= 5:
            inverse = np.linalg.pinv(np.vander(times[jump] - times[jump].mean(), 3))
            pull = -2 * inverse[0] @ mass[jump] / GRAVITY
            if np.linalg.norm(pull - up) < 0.25:
                yield unit(pull), 2 * MASS_NOISE * float(np.linalg.norm(inverse[0])) / GRAVITY
