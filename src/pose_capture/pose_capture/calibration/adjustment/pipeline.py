"""The steps from observations to an adjusted scene: initial guess, bundle adjustment and guided matching."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from pose_capture.calibration.adjustment.bundle import Bundle
from pose_capture.calibration.adjustment.floor import centred, levelled
from pose_capture.calibration.adjustment.initial_guess import initial_scene, linked_cameras
from pose_capture.calibration.adjustment.lens_prior import LensPrior
from pose_capture.calibration.adjustment.scene import Observation, Scene
from pose_capture.calibration.targets.tag_fit import measure_tag
from pose_capture.calibration.targets.tag_tracker import TagTracker
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.errors import PoseError

SYNCHRONISED_NOISE = 1.0
"""The model noise, in pixels, up to which the cameras count as synchronised."""
MAX_MISFIT = 0.15
"""The most misfit with which a tag that was not decoded is taken for the one expected there."""


def decoded_tags(
    name: str, tracker: TagTracker, square: Floats, lens: Camera | None = None
) -> list[Observation]:
    """The tags that a camera has read. `square` (4, 3) is a tag's corners in metres."""
    pictures = [image.gray for image in tracker.history]
    fits = {
        tag: measure_tag(pictures, tag, corners, lens) for tag, corners in tracker.stable_corners().items()
    }
    return [Observation(name, tag, square, fit.corners, fit.covariance) for tag, fit in fits.items() if fit]


def expected_tags(
    scene: Scene, name: str, tracker: TagTracker, square: Floats, known: Sequence[Observation]
) -> list[Observation]:
    """Guided matching: finds tags too flat or too small to decode, near where the scene projects them."""
    camera, pictures, found = scene.cameras[name], [image.gray for image in tracker.history], []
    own = [o for o in known if o.camera == name]
    for tag in scene.targets.keys() - {o.target for o in own}:
        if not isinstance(tag, int):
            continue
        world = scene.corners(tag, square)
        local = (world - camera.position) @ camera.rotation
        facing = scene.targets[tag][:3, 2] @ (camera.position - world[0]) > 0
        if not facing or np.any(np.abs(local[:, :2]) > local[:, 2:] * max(camera.size) / camera.matrix[0, 0]):
            continue
        corners = camera.project(world)
        # The further from anything seen, the rougher the expectation.
        reach = 6 + 0.1 * min(np.linalg.norm(o.pixels[0] - corners[0]) for o in own)
        fit = measure_tag(pictures, tag, corners, camera, int(reach))
        if fit and fit.misfit < MAX_MISFIT:
            found.append(Observation(name, tag, square, fit.corners, fit.covariance))
    return found


def solve_scene(
    priors: Mapping[str, LensPrior],
    observations: Sequence[Observation],
    trackers: Mapping[str, TagTracker],
    square: Floats,
) -> Bundle:
    """The adjusted bundle of cameras that `observations` link."""
    seen = {name: {o.target for o in observations if o.camera == name} for name in priors}
    group = [name for name in linked_cameras(seen) if seen[name]]
    if lost := [name for name in priors if name not in group]:
        raise PoseError(
            f"Camera {lost[0]} sees its tags too poorly to measure them. Uncover them, and add light."
        )
    lenses = {name: _lens_alone(prior, observations) for name, prior in priors.items()}
    scene = Bundle(initial_scene(lenses, observations), observations, priors).adjust(rounds=1)
    bundle = _adjusted(levelled(scene), observations, priors)
    # Stamps are trusted until the cameras disagree about a moving board, or a lens could hide that they do.
    waved = any(not observation.of_tag for observation in observations)
    if waved and (
        bundle.model_noise[False] > SYNCHRONISED_NOISE or not all(prior.known for prior in priors.values())
    ):
        priors = {name: p.freeing(delay=0.2 if i else 0) for i, (name, p) in enumerate(priors.items())}
        bundle = _adjusted(bundle.scene, observations, priors)
    if any(observation.of_tag for observation in observations):
        observations = list(observations)
        for _ in range(3):
            found = [
                o
                for n, w in trackers.items()
                for o in expected_tags(bundle.scene, n, w, square, observations)
            ]
            if not found:
                break
            bundle = _adjusted(bundle.scene, observations + found, priors)
            observations += [o for o in found if bundle.scene.error(o) < 1]
        # With better lenses, tags that seemed off the floor may turn out to be on it.
        observations = [_remeasured(o, bundle.scene, trackers) for o in observations]
        bundle = _off_centre_if_evident(_adjusted(levelled(bundle.scene), observations, priors))
    bundle.scene = centred(bundle.scene) if bundle.scene.floor else levelled(bundle.scene)
    return bundle


def _adjusted(scene: Scene, observations: Sequence[Observation], priors: Mapping[str, LensPrior]) -> Bundle:
    bundle = Bundle(scene, observations, priors)
    bundle.adjust()
    return bundle


def _lens_alone(prior: LensPrior, observations: Sequence[Observation]) -> Camera:
    """A camera's lens from its own views of the board, as a start that lets cameras be linked."""
    name = prior.camera.name
    own = [replace(o, velocity=0.0) for o in observations if o.camera == name and not o.of_tag]
    if prior.known or len(own) < 3:
        return prior.camera
    own = own[:: 1 + len(own) // 15]
    return Bundle(initial_scene({name: prior.camera}, own), own, {name: prior}).adjust(rounds=0).cameras[name]


def _remeasured(observation: Observation, scene: Scene, trackers: Mapping[str, TagTracker]) -> Observation:
    """A tag measured again, now that the lens that bends its edges is known."""
    if not isinstance(observation.target, int):
        return observation
    pictures = [image.gray for image in trackers[observation.camera].history]
    fit = measure_tag(pictures, observation.target, observation.pixels, scene.cameras[observation.camera], 0)
    return replace(observation, pixels=fit.corners, covariance=fit.covariance) if fit else observation


def _off_centre_if_evident(bundle: Bundle) -> Bundle:
    """Floor tags hardly show where a lens's centre is, so it leaves the picture's only on clear evidence."""
    priors = dict(bundle.priors)
    for name, prior in bundle.priors.items():
        if not prior.known and not prior.sigmas[2]:
            priors[name] = prior.freeing(cx=0.01 * max(prior.camera.size), cy=0.01 * max(prior.camera.size))
    if priors == bundle.priors:
        return bundle
    freed = _adjusted(bundle.scene, bundle.observations, priors)
    centred_lenses = Bundle(bundle.scene, bundle.observations, bundle.priors)
    centred_lenses.model_noise = freed.model_noise
    return freed if centred_lenses.minimise() - freed.minimise() > 12 + 3 * len(priors) else bundle
