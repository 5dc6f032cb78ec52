import pytest

from pose_estimation.clips import fuse_clips
from pose_estimation.fusion import Fusion
from pose_estimation.settings import FusionSettings
from tests.support.sightings import merged


@pytest.fixture
def fuse():
    """Fuses clips as `pose track` does, or moment by moment as a live host does. Keeps `.fusion`."""

    def fuse(rig, *clips, live=False, smooth=False, **settings):
        fuse.fusion = Fusion(FusionSettings(**settings), rig)
        if live:
            return [fuse.fusion(views) for views in zip(*clips, strict=True)]
        return list(fuse_clips(fuse.fusion, merged(*clips), smooth))

    return fuse
