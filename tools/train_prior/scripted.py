"""Scripted motion: random walks through `POSTURES`, kept on the floor by inverse kinematics."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.geometry.easing import smoothstep
from pose_core.humanoid import SIDES
from pose_core.model.skeleton import Skeleton
from pose_core.person import person_links
from pose_core.solver import NormalEquations, Solver
from pose_estimation.prior.body_points import PARTS, POINTS, RADII, points
from train_prior.corpus import RATE, Clip
from train_prior.postures import GESTURES, POSTURES, Angles

SKELETON = Skeleton(person_links())
_LINKS = np.array([SKELETON.link_index[point] for point in POINTS])
_FLOOR, _GRIP = 3e3, 1e4  # weights per square metre, beside 1 for each square radian
_STIFFNESS = np.array(
    [1e-2 if name in "xyz" else 1e6 if name in SKELETON.sizes else 1.0 for name in SKELETON.names]
)
_VARIETY = np.radians(
    [0 if name not in SKELETON.angles else 3 if "hips" in name else 9 for name in SKELETON.names]
)
_STARTS = [*POSTURES, *["chair", "lean", "stand", "half_squat"] * 2]  # desks and squats are filmed most
_NEXT = {
    name: [
        *posture.leads_to.split(),
        *(other for other in POSTURES if name in POSTURES[other].leads_to.split()),
    ]
    for name, posture in POSTURES.items()
}


def scripted_clips(count: int, random: np.random.Generator, moves: int = 5) -> Iterator[Clip]:
    """Clips that start from every posture in turn."""
    solver = Solver(SKELETON)
    for index in range(count):
        names = [_STARTS[index % len(_STARTS)]]
        for _ in range(moves):
            repeats = len(names) > 1 and random.random() < 0.35
            names.append(names[-2] if repeats else random.choice(_NEXT[names[-1]]))
        yield Clip(f"scripted-{index}", np.array(list(_perform(solver, names, random))))


def _coordinates(angles: Angles, sides: tuple[str, ...] = SIDES) -> dict[int, float]:
    return {
        SKELETON.index[full]: np.radians(value)
        for name, value in sorted(angles.items(), key=lambda item: item[0].startswith(SIDES))
        for full in ([name] if name in SKELETON.index else [f"{side}_{name}" for side in sides])
    }


def keyframe(name: str, random: np.random.Generator) -> tuple[Floats, Flags]:
    """A posture's coordinates, varied, and (parts,) which parts rest."""
    posture, x = POSTURES[name], np.zeros(len(SKELETON.names))
    values = _coordinates(GESTURES[0]) | _coordinates(posture.angles)
    if posture.free_arms:
        left, right = random.integers(len(GESTURES), size=2)
        for side, gesture in zip(SIDES, (left, random.choice([left, right, 0])), strict=True):
            values |= _coordinates(GESTURES[gesture], (side,))
    x[list(values)] = list(values.values())
    x[SKELETON.index["neck_twist"]] = random.normal(0, 0.3)
    x += _VARIETY * random.normal(size=len(x)) * random.uniform(0.3, 1.6)
    return x, np.isin(PARTS, points(*posture.resting.split()))


def _perform(solver: Solver, names: list[str], random: np.random.Generator) -> Iterator[Floats]:
    """Each frame's points (points, 3)."""
    start, rested = keyframe(names[0], random)
    x = solver.solve(
        start + SKELETON.coordinates({"z": 1}), partial(_settle, solver, start, rested * 1.0, None), 15
    )
    for name in names[1:]:
        end, rests = keyframe(name, random)
        moving, holding = random.uniform(0.5, 2.2), random.exponential(0.5)
        for time in np.arange(0, moving + holding, 1 / RATE):
            share = smoothstep(min(time / moving, 1))
            resting = np.where(rested & rests, 1, rested * (1 - share) ** 12 + rests * share**12)
            places = solver.kinematics.positions[_LINKS[PARTS]]
            posture = np.concatenate([x[:3], (start + share * (end - start))[3:]])
            x = solver.solve(x, partial(_settle, solver, posture, resting, places), 2, small=0.02)
            yield solver.kinematics.positions[_LINKS]
        start, rested = end, rests


def _settle(
    solver: Solver, posture: Floats, resting: Floats, places: Floats | None, x: Floats
) -> NormalEquations:
    """Keep near the posture, with nothing under the floor, and the resting parts on it where they were."""
    positions, jacobian = (
        solver.kinematics.positions[_LINKS[PARTS]],
        solver.kinematics.jacobian(_LINKS[PARTS]),
    )
    equations = NormalEquations(np.diag(_STIFFNESS + 3), _STIFFNESS * (posture - x))
    gaps = positions[:, 2] - RADII
    equations.add_rows(jacobian[:, 2], -gaps, _FLOOR * np.maximum(resting, gaps <= max(gaps.min(), 0)))
    if places is not None:
        slips = (places - positions)[:, :2].ravel()
        equations.add_rows(jacobian[:, :2].reshape(len(slips), -1), slips, _GRIP * resting.repeat(2) ** 2)
    return equations
