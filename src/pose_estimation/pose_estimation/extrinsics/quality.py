"""How sure a self-calibration is, and its refusal where it is not."""

import numpy as np

from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_estimation.extrinsics.bundle import Solution
from pose_estimation.extrinsics.scene import Scene
from pose_estimation.prior.body_points import points

OVERCONFIDENCE = 1.3
"""For two cameras, the true error over the one that the covariance predicts, on renders and on pose2sim.
It grows with the root of the number of cameras, since a network's errors in different views are alike."""
MOST_DEVIATION = np.radians(5.5)
"""The largest standard deviation of a camera's rotation that is accepted. Pose2Sim's clips of 1.7 s reach
4.4 degrees, and their joints are still about as good as with the laboratory's rig."""
ROUGH = np.radians(2)
"""From this standard deviation on, the report says how to do better."""
LEAST_POSES = 5
"""The fewest distinct poses that each camera must share. Somebody who stands still gives one or two."""
MOST_ERROR = 0.045
"""Metres by which keypoints may be off, as their rays' misses show. In sound rigs it is 16 to 37 mm."""
LEAST_MATCHED = 0.6
"""Of the moments at which a camera and another both show somebody, the share that must match."""

NO_MATCH = (
    "{} and the other cameras do not show one person in the same motion for long enough, so the cameras "
    "cannot be placed. Keep the cameras still, step back until all see your whole body, and walk a circle."
)


def angle_deviations(solution: Solution) -> Floats:
    """(cameras,) the standard deviation of each one's rotation from the others, in radians."""
    traces = np.einsum("aibi->ab", solution.covariance[:, :3, :, :3])
    relative = traces.diagonal() + traces.diagonal()[:, None] - 2 * traces
    return OVERCONFIDENCE * np.sqrt(relative.sum(1) / (len(traces) - 1) * len(traces) / 2)


def most_miss(scene: Scene) -> float:
    """Metres by which rays may miss. Triangulation absorbs three of n rays' 2n degrees of freedom."""
    return MOST_ERROR * float(np.sqrt(1 - 3 / (2 * (scene.matches.views.track >= 0).sum(1).mean())))


def check_scene(scene: Scene, solution: Solution) -> None:
    """Raises `PoseError`, with what to do, unless the people fix every camera."""
    matches, names = scene.matches, [camera.name for camera in scene.cameras]
    matched = matches.views.track >= 0
    shown = np.array([(view.track >= 0).any(1) for view in scene.views])
    shared = (shown & (shown.sum(0) > 1)).sum(1)
    shares = [
        len(set(matches.moment[own])) / max(count, 1) for own, count in zip(matched.T, shared, strict=True)
    ]
    badness = np.maximum(scene.misses() / most_miss(scene), LEAST_MATCHED / (np.array(shares) + 1e-9))
    if badness.max() > 1:
        raise PoseError(NO_MATCH.format(names[badness.argmax()]))
    poses, deviations = matches.weight @ matched, angle_deviations(solution)
    if poses.min() < LEAST_POSES or not deviations.max() < MOST_DEVIATION:
        worst = poses.argmin() if poses.min() < LEAST_POSES else deviations.argmax()
        feet = (matches.views.confidence[matched[:, worst], worst][:, points("ankle")] > 0).mean() > 0.5
        advice = "Walk" if feet else f"Step back until {names[worst]} sees your feet. Then walk"
        raise PoseError(
            f"The person moved too little in view of {names[worst]} to place it. {advice} a circle where "
            "all cameras see you, and move your arms; or calibrate with tags (`pose tags`)."
        )
