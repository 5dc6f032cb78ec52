import pytest

from avatar_retarget.avatar import load_avatar
from avatar_viz import performer
from tests.support.desktop import desktop  # noqa: F401


@pytest.fixture(scope="session")
def avatar():
    return load_avatar()


@pytest.fixture(scope="session")
def demo(avatar):
    return performer.demo(avatar.rest)
