import pytest

from pose_estimation.fusion import Fusion
from pose_estimation.live_fusion import LiveFusion
from pose_estimation.settings import FusionSettings
from tests.support.timed_cases import CASES, RIG, TIMEOUT


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_stage_keeps_the_live_policy(case):
    live = LiveFusion(Fusion(FusionSettings(), RIG if case.has_rig else None), RIG.names, TIMEOUT)
    results = [live.add(view, now) if view else live.tick(now) for now, view in case.events()]
    case.check([[poses] if poses else [] for poses in results])
