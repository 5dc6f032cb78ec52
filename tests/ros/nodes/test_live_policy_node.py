"""The fusion node as a host of the live policy, on simulated time."""

import pickle

import pytest

from pose_core.rig import write_rig
from tests.support.timed_cases import CASES, RIG


@pytest.fixture(scope="module")
def published(ros, pytestconfig):
    rig, exchange = ros.host.folder / "rig.toml", ros.host.folder / "cases.pickle"
    write_rig(RIG, rig)
    cases = {name: (RIG.names, case.has_rig and str(rig), case.events()) for name, case in CASES.items()}
    exchange.write_bytes(pickle.dumps(cases))
    ros.host.run([ros.python, "-P", pytestconfig.rootpath / "tests/support/ros/timed_fusion.py", exchange])
    return pickle.loads(exchange.read_bytes())


@pytest.mark.parametrize("name", CASES)
def test_the_node_keeps_the_live_policy(published, name):
    CASES[name].check(published[name])
