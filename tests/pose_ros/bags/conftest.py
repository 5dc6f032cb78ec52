from tests.pose_app.conftest import footage, long_clip, models, own_folder  # noqa: F401
