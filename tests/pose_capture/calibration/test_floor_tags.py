"""Each geometry of cameras and tags that can go wrong, from pictures to rig or refusal."""

from dataclasses import replace

import numpy as np
import pytest

from pose_capture.calibration.calibrator import Calibrator
from pose_capture.calibration.settings import CalibrationSettings
from pose_capture.calibration.targets.tags import SQUARE
from pose_core.errors import PoseError
from pose_core.rig import Rig, write_rig
from tests.support.calibration_checks import aligned_by_tags, worst_errors
from tests.support.tag_scenes import CAMERAS, LEFT, RIGHT, TAGS, draw, film, frame, placed, tag, webcam


def fed(frames, cameras=(), **settings):
    calibrator = Calibrator(CalibrationSettings(**settings), cameras)
    for each in frames:
        calibrator.add(each)
    return calibrator


def errors(rig, cameras, sheets):
    """Metres and degrees, for sheets that hold tags 0, 1, 2, ... in that order."""
    tags = {i: SQUARE * 0.16 @ pose[:3, :3].T + pose[:3, 3] for i, (_, _, pose) in enumerate(sheets)}
    return np.array(worst_errors(aligned_by_tags(rig, tags), cameras))


@pytest.fixture
def lenses(tmp_path):
    def saved(cameras=CAMERAS):
        write_rig(Rig(tuple(cameras)), tmp_path / "lenses.toml")
        return (str(tmp_path / "lenses.toml"),)

    return saved


def test_known_lenses_are_placed_to_2_mm_in_a_world_set_by_the_tags(lenses):
    calibration = fed(film(CAMERAS, TAGS), intrinsics=lenses()).solve()
    assert calibration.rig.has_floor
    # The tags surround the true origin and the cameras flank +X, so nothing needs aligning.
    assert np.all(np.less(worst_errors(calibration.rig.cameras, CAMERAS), (0.002, 0.1)))
    assert calibration.quality["left"].tags == (0, 1, 2, 3)
    assert "1.70 m" in calibration.report()
    assert len(np.unique(calibration.picture())) > 20


def test_a_camera_that_may_be_past_the_aim_is_named(lenses):
    flat = fed(film(CAMERAS, TAGS), intrinsics=lenses()).solve()
    curled = [tag(i, pose=pose @ placed((0, 0, 0), (0.04 * i, 0, 0))) for i, (_, _, pose) in enumerate(TAGS)]
    assert "may be up to" not in flat.report()
    assert "Camera right may be up to" in fed(film(CAMERAS, curled), intrinsics=lenses()).solve().report()


def test_unknown_lenses_are_found_from_the_same_tags():
    calibration = fed(film(CAMERAS, TAGS)).solve()
    assert np.all(errors(calibration.rig, CAMERAS, TAGS) < (0.03, 0.5))
    for found, true in zip(calibration.rig.cameras, CAMERAS, strict=True):
        assert found.matrix[0, 0] == pytest.approx(true.matrix[0, 0], rel=0.005)
        assert found.distortions[0] == pytest.approx(true.distortions[0], abs=0.03)


def test_lenses_known_at_another_resolution_give_the_same_rig(lenses):
    larger = [Rig(CAMERAS).camera(camera.name, (1920, 1080)) for camera in CAMERAS]
    rig = fed(film(CAMERAS, TAGS), intrinsics=lenses(larger)).solve().rig
    assert np.all(errors(rig, CAMERAS, TAGS) < (0.002, 0.1))


def test_a_low_camera_uses_tags_too_flat_to_read(lenses):
    cameras = LEFT, webcam("low", (2.4, -2.2, 0.7), (0, 0, 0.3))
    calibrator = fed(film(cameras, TAGS), intrinsics=lenses(cameras))
    assert len(calibrator.needs()[1].tags) < 4
    calibration = calibrator.solve()
    assert calibration.quality["low"].tags == (0, 1, 2, 3)
    assert np.all(errors(calibration.rig, cameras, TAGS) < (0.002, 0.1))


def test_cameras_that_share_no_tag_are_linked_through_another(lenses):
    sheets = [
        tag(i, x, y, i) for i, (x, y) in enumerate((x, y) for y in (-2.1, -1.2, 1.2, 2.1) for x in (0, 0.8))
    ]
    ends = [webcam(name, (2.6, y, 1.7), (0.3, y, 0), fov=60) for name, y in (("a", -1.9), ("c", 1.9))]
    with pytest.raises(PoseError, match=r"Nothing links it to camera a\. Lay two tags where both"):
        fed(film(ends, sheets)).solve()
    cameras = [*ends, webcam("b", (2.9, 0, 2), (0.3, 0, 0), fov=85)]
    rig = fed(film(cameras, sheets), intrinsics=lenses(cameras), tolerance=0.005).solve().rig
    assert np.all(errors(rig, cameras, sheets) < (0.005, 0.1))


def test_somebody_in_the_way_most_of_the_time_does_no_harm(lenses):
    frames = []
    for camera in CAMERAS:
        clear = draw(camera, TAGS)
        for index in range(8):
            picture = clear.copy()
            for hidden, (_, _, pose) in enumerate(TAGS):
                if index % 4 != hidden:
                    x, y = camera.project(pose[None, :3, 3])[0].astype(int)
                    picture[y - 40 : y + 40, x + 3 * index : x + 70] = 70
            frames.append(frame(camera, picture, index / 4))
    assert np.all(errors(fed(frames, intrinsics=lenses()).solve().rig, CAMERAS, TAGS) < (0.002, 0.1))


def test_tags_on_a_wall_and_a_box_do_not_tilt_the_floor(lenses):
    sheets = [*TAGS, tag(4, pose=placed((-1, 0, 0.9), (0, np.pi / 2, 0))), tag(5, pose=placed((0, 0, 0.05)))]
    calibration = fed(film(CAMERAS, sheets), intrinsics=lenses()).solve()
    assert np.all(np.less(worst_errors(calibration.rig.cameras, CAMERAS), (0.002, 0.1)))
    assert "tag 4, 5" in calibration.report()


def test_tags_only_on_a_wall_are_not_taken_for_the_floor(lenses):
    places = [(-0.6, 0.3), (0.6, 0.4), (0.5, 1.2), (-0.5, 1.1)]
    sheets = [tag(i, pose=placed((0, y, z), (0, np.pi / 2, 0))) for i, (y, z) in enumerate(places)]
    rig = fed(film(CAMERAS, sheets), intrinsics=lenses(), tolerance=0.01).solve().rig
    assert not rig.has_floor
    assert rig.cameras[0].rotation[2] @ LEFT.rotation[2] > np.cos(np.radians(3))


def test_curled_pages_on_an_uneven_floor_still_calibrate(lenses):
    random = np.random.default_rng(1)
    bumps = [placed((0, 0, random.normal(0, 0.002)), (*random.normal(0, 0.015, 2), 0)) for _ in TAGS]
    sheets = [(cells, cell, pose @ bump) for (cells, cell, pose), bump in zip(TAGS, bumps, strict=True)]
    for given in ((), lenses()):
        rig = fed(film(CAMERAS, sheets), intrinsics=given).solve().rig
        assert np.all(errors(rig, CAMERAS, sheets) < (0.03, 0.5))


def test_a_mirrored_camera_is_recognised_and_placed(lenses):
    calibrator = fed(film(CAMERAS, TAGS, mirrored=["right"]), intrinsics=lenses())
    calibration = calibrator.solve()
    assert calibration.rig.mirrored == ("right",)
    assert np.all(errors(calibration.rig, CAMERAS, TAGS) < (0.002, 0.1))
    centres = [outline.mean(axis=0) for outline in calibrator.needs()[1].outlines]
    x, y = RIGHT.project(TAGS[0][2][None, :3, 3])[0]
    assert np.linalg.norm(np.subtract(centres, (1279 - x, y)), axis=1).min() < 2


def test_one_small_tag_seen_squarely_is_refused_at_any_tolerance(lenses):
    sheets = [tag(0, pose=placed((0, 0, 1), (0, np.pi / 2, 0)))]
    cameras = [webcam("front", (3, 0, 1), (0, 0, 1))]
    with pytest.raises(PoseError, match="front sees a single tag"):
        fed(film(cameras, sheets), intrinsics=lenses(cameras), tolerance=0.5).solve()


def test_tags_seen_squarely_cannot_tell_the_focal_length():
    with pytest.raises(PoseError, match=r"above could be .* cannot tell its focal length"):
        fed(film([webcam("above", (0.02, 0, 3), (0, 0, 0), k1=0)], TAGS)).solve()


def test_huddled_tags_are_refused_with_advice(lenses):
    sheets = [tag(0, 0, 0.13), tag(1, 0, -0.13)]
    far = webcam("a", (4, 2, 1.7)), webcam("b", (4, -2, 1.7))
    with pytest.raises(PoseError, match="Spread more tags"):
        fed(film(far, sheets), intrinsics=lenses(far)).solve()


def test_a_lens_that_distorts_too_much_for_tags_is_refused():
    wild = replace(
        webcam("wild", (1.7, -1.2, 1.3), (0, 0, 0.4), fov=100),
        distortions=np.array([0, 0, 0, 0, 0, 0.55, 0, 0]),
    )
    with pytest.raises(PoseError, match="distorts too much"):
        fed(film([LEFT, wild], TAGS)).solve()


def test_a_repeated_id_is_refused():
    with pytest.raises(PoseError, match="Tag 2 is there twice"):
        fed(film(CAMERAS, [*TAGS, tag(2, 0, 0)])).solve()


def test_copies_of_a_tag_that_each_camera_sees_one_of_are_refused():
    frames = film([LEFT], TAGS) + film([RIGHT], [*TAGS[:3], tag(3, 0, 0)])
    with pytest.raises(PoseError, match=r"Tag 3 is .* out of place .* printed twice"):
        fed(frames).solve()


def test_a_tag_that_moved_is_refused_until_all_has_lain_still(lenses):
    after = [*TAGS[:3], tag(3, -0.57, 0.63, 2.2)]
    calibrator = fed(film(CAMERAS, TAGS) + film(CAMERAS, after, (0.75, 1, 1.25)), intrinsics=lenses())
    with pytest.raises(PoseError, match="Tag 3 moved"):
        calibrator.solve()
    for each in film(CAMERAS, after, (3, 5)):
        calibrator.add(each)
    assert np.all(errors(calibrator.solve().rig, CAMERAS, after) < (0.002, 0.1))


def test_a_camera_held_in_the_hand_is_refused():
    shaky = [film([webcam("hand", (2.5, 0, 1.6), (0, 0.03 * i, 0.5))], TAGS, [i / 4])[0] for i in range(4)]
    with pytest.raises(PoseError, match="keep moving"):
        fed(shaky).solve()


def test_a_lens_of_another_camera_is_refused(lenses):
    swapped = replace(LEFT, name="right"), replace(RIGHT, name="left")
    with pytest.raises(PoseError, match="given lens"):
        fed(film(CAMERAS, TAGS), intrinsics=lenses(swapped)).solve()


def test_each_camera_says_what_it_sees_and_needs():
    needs = fed(film([LEFT], TAGS) + film([RIGHT], []), cameras=("left", "right", "phone")).needs()
    assert str(needs[0]) == "Camera left sees tags 0, 1, 2, 3."
    assert "right sees no tag. Lay the pages" in str(needs[1])
    assert "no picture yet" in needs[2].advice


@pytest.mark.parametrize(("size", "unit"), [(160, "millimetres"), (16, "centimetres")])
def test_a_tag_size_in_another_unit_is_refused(size, unit):
    with pytest.raises(PoseError, match=f"such as 0.16 if you measured {size} {unit}"):
        CalibrationSettings(tag_size=size)
