"""The fusion node as a host of the live policy, on simulated time."""

import pickle

import numpy as np
import pytest

from pose_core.pose import PROVISIONAL_WORLD
from pose_core.rig import write_rig
from tests.support.sightings import circling, film, merged
from tests.support.timed_cases import CASES, RIG


@pytest.fixture(scope="module")
def published(ros, pytestconfig):
    rig, exchange = ros.host.folder / "rig.toml", ros.host.folder / "cases.pickle"
    write_rig(RIG, rig)
    cases = {name: (RIG.names, case.has_rig and str(rig), case.events()) for name, case in CASES.items()}
    views = merged(*(film(camera, circling, 4.5, rate=8, start=20) for camera in RIG.cameras))
    cases["circling"] = RIG.names, None, [(view.stamp, view) for view in views]
    exchange.write_bytes(pickle.dumps(cases))
    ros.host.run([ros.python, "-P", pytestconfig.rootpath / "tests/support/ros/timed_fusion.py", exchange])
    return pickle.loads(exchange.read_bytes())


@pytest.mark.parametrize("name", CASES)
def test_the_node_keeps_the_live_policy(published, name):
    CASES[name].check(published[name])


def test_with_no_rig_the_node_calibrates_from_the_person_with_no_jump(published):
    take = [poses for each in published["circling"] for poses in each if poses.people]
    assert take[0].world == PROVISIONAL_WORLD != take[-1].world
    hips = np.array([poses.people[0].position("hips") for poses in take if poses.stamp > 22])
    assert np.linalg.norm(np.diff(hips, axis=0), axis=1).max() < 0.15  # The person moves 0.09 m a frame.
