"""The fusion node with two people, under real rclpy."""

from itertools import count

import numpy as np
import pytest

from pose_bringup.graphs import DUAL_CAMERA
from pose_core.landmarks import Landmarks
from pose_core.rig import write_rig
from pose_ros.codecs.landmarks import encode_landmarks
from pose_ros.codecs.messages import header
from pose_ros.codecs.poses import decode_poses
from tests.support.ros.graph import CLOUD, POSES, stop_cleanly
from tests.support.ros.hosts import until
from tests.support.ros.probe import TYPES
from tests.support.sightings import ring, sighting, standing

PLACES = (-0.6, 0.6)


def test_both_people_come_out_where_they_stand(ros, tmp_path):
    rig, rng, frames = ring(2), np.random.default_rng(0), count()
    write_rig(rig, tmp_path / "rig.toml")
    graph = ros.graph(DUAL_CAMERA, cameras="cam0,cam1", rig=tmp_path / "rig.toml", people=2, timeout=30)
    processes, probe = ros.start(graph, {"fusion"}), ros.probe(graph)
    bodies = probe.listen(POSES, "/pose/body")
    send = {name: probe.offer(CLOUD, f"/{name}/landmarks", "best_effort") for name in rig.names}

    def both():
        stamp = 1000 + next(frames) / 30
        for camera, places in zip(rig.cameras, (PLACES, PLACES[::-1]), strict=True):
            people = tuple(sighting(camera, standing(y=y), rng, track) for track, y in enumerate(places))
            view = Landmarks(camera.name, stamp, camera.size, people)
            send[camera.name](encode_landmarks(TYPES, view, header(TYPES, stamp, "lens")))
        places = sorted(
            pose.translations[0, 1] for message in bodies[-1:] for pose in decode_poses(message).people
        )
        return places == pytest.approx(PLACES, abs=0.03)

    until(both, lambda: processes["fusion"].output, seconds=120)
    stop_cleanly(processes)
