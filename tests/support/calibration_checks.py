"""Measures of a calibration against the truth or against public footage, for tests and the benchmark."""

import re

import cv2
import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from pose_capture.calibration.targets.board import read_board
from pose_capture.calibration.targets.tag_fit import measure_tag
from pose_capture.calibration.targets.tags import SQUARE, TagDetector
from pose_capture.settings import SourceSettings
from pose_capture.sources import open_source
from pose_core.cameras.up_direction import moved


def aligned_by_tags(rig, true_tags):
    """The rig's cameras, moved rigidly so that its tags lie on the true ones. No scale is fitted."""
    ours, true = (np.vstack([tags[tag] for tag in rig.tags]) for tags in (rig.tags, true_tags))
    turn = Rotation.align_vectors(true - true.mean(0), ours - ours.mean(0))[0]
    true_from_ours = np.eye(4)
    true_from_ours[:3] = np.column_stack([turn.as_matrix(), true.mean(0) - turn.apply(ours.mean(0))])
    return moved(rig.cameras, true_from_ours)


def worst_errors(cameras, truth):
    """Metres and degrees."""
    pairs = list(zip(cameras, truth, strict=True))
    return (
        max(np.linalg.norm(a.position - b.position) for a, b in pairs),
        max(np.degrees(Rotation.from_matrix(a.rotation @ b.rotation.T).magnitude()) for a, b in pairs),
    )


def triangulate(cameras, pixels):
    """Points (n, 3) from pixels (cameras, n, 2), which are NaN where unseen."""
    rows = []
    for camera, seen in zip(cameras, pixels, strict=True):
        projection, rays = np.linalg.inv(camera.world_from_camera), camera.undistort(np.nan_to_num(seen))
        rows.append((rays[..., None] * projection[2] - projection[:2]) * ~np.isnan(seen)[..., None])
    points = np.linalg.svd(np.concatenate(rows, axis=1))[2][:, -1]
    return points[:, :3] / points[:, 3:]


def reprojection(rig, pixels):
    """Root mean square pixels of points (cameras, n, 2), each triangulated on its own."""
    points = triangulate(rig.cameras, pixels)
    errors = np.array([camera.project(points) for camera in rig.cameras]) - pixels
    return np.sqrt(np.nanmean(np.sum(errors**2, axis=2)))


def caliscope_frames(folder, start=0.0):
    for video in sorted(folder.glob("cam_*.mp4")):
        source = open_source(str(video), SourceSettings())
        yield from (frame for frame in source.frames() if frame.stamp >= start)
        source.close()


def caliscope_corners(folder, frames):
    """(4, n, 2): the board's corners that two cameras saw in the same frame, by OpenCV's plain detector."""
    detector = cv2.aruco.CharucoDetector(read_board(str(folder / "charuco.toml")).charuco())
    pixels = np.full((4, 111, 12, 2), np.nan)
    for frame in frames:
        corners, ids, _, _ = detector.detectBoard(~cv2.cvtColor(frame.picture.rgb(), cv2.COLOR_RGB2GRAY))
        if ids is not None:
            pixels[int(frame.camera[-1]), round(frame.stamp * 6), ids.ravel()] = corners.reshape(-1, 2)
    pixels = pixels.reshape(4, -1, 2)
    return pixels[:, np.sum(~np.isnan(pixels[..., 0]), axis=0) >= 2]


def duckietown_yaws(folder):
    """The measured turn of the tag about the camera's vertical, by the one stated; both in degrees."""
    info, find, yaws = (
        yaml.safe_load((folder / "test_info.yaml").read_text())["rotation_test"],
        TagDetector(),
        {},
    )
    for name in info["files"]:
        gray = cv2.imread(str(folder / name), cv2.IMREAD_GRAYSCALE)
        found = max(find(gray), key=lambda each: cv2.contourArea(each.corners.astype(np.float32)))
        corners = measure_tag([gray], found.tag, found.corners).corners
        turn = cv2.solvePnP(SQUARE * info["tag_size"], corners, np.reshape(info["K"], (3, 3)), None)[1]
        normal = cv2.Rodrigues(turn)[0][:, 2]
        yaws[int(re.search(r"-?\d+", name)[0])] = np.degrees(np.arctan2(normal[0], -normal[2]))
    return dict(sorted(yaws.items()))


def swarmathon_corners(folder):
    """For each photo, how many tags the AprilTag library lists, and how far in pixels ours are from them."""
    find, results = TagDetector(), {}
    for photo in sorted(folder.glob("*.jpg")):
        lines = photo.with_suffix(".txt").read_text().splitlines()
        listed = np.array([re.findall(r"-?[\d.]+", line) for line in lines], float)
        found, distances = find(cv2.imread(str(photo), cv2.IMREAD_GRAYSCALE)), []
        for tag, *corners in listed:
            expected = np.reshape(corners, (4, 2)) - 0.5  # its pixel centres are at halves
            distances.append(
                min(np.linalg.norm(d.corners - expected, axis=1).mean() for d in found if d.tag == tag)
            )
        results[photo.name] = len(listed), [distance for distance in distances if distance < 3]
    return results
