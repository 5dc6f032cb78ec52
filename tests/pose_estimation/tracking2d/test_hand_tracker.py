"""Where and when one view looks for hands, with stand-ins for the networks."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from pose_core.cameras.camera import Camera, look_at
from pose_core.frame import Frame, RgbPicture
from pose_core.landmarks import JOINTS, Landmarks
from pose_estimation.detection.hand_detection import HandDetection
from pose_estimation.tracking2d.hands.arms import Arms
from pose_estimation.tracking2d.hands.phantoms import PhantomFilter
from pose_estimation.tracking2d.hands.tracker import HandTracker
from tests.support.hand_sightings import hand_sighting, playing
from tests.support.sightings import ring, sighting, standing

CAMERA = ring(1).cameras[0]
RNG = np.random.default_rng(0)
BODY = sighting(CAMERA, standing(left_shoulder_elevation=1.4), RNG)
WRISTS = [JOINTS.index("left_wrist"), JOINTS.index("right_wrist")]


def hand_at(pixel, scale=1.0, rightness=0.0):
    seen = hand_sighting(CAMERA, playing("left", 0, mount=np.array([0, 0.6, 0, 0.8])), RNG)
    return HandDetection(pixel + scale * (seen.pixels - seen.pixels[0]), seen.metric, 1.0, rightness)


def run(body, hand, frames=30, fingers=True, arrives=0):
    """The last view, and how often a hand was read and the palm detector ran."""
    counts = SimpleNamespace(reads=0, searches=0)

    def read(picture, region):
        counts.reads += 1
        there = (
            hand and picture is after and np.linalg.norm(region.centre - hand.region.centre) < region.radius
        )
        return hand if there else replace(hand_at(region.centre), presence=0.0)

    def detect(picture, centre, width):
        counts.searches += 1
        return [hand.region] if hand and picture is after else []

    people = (body,) if body else ()
    reads = [read] * (1 + fingers)
    tracker = HandTracker(lambda f: Landmarks(f.camera, f.stamp, CAMERA.size, people), detect, *reads)
    before, after = (RgbPicture(np.full((*CAMERA.size[::-1], 3), grey, np.uint8)) for grey in (60, 160))
    views = [tracker(Frame("a", i / 30, before if i < arrives else after)) for i in range(frames)]
    return views[-1], counts


def test_a_wrist_leads_to_its_hand_and_names_its_side():
    hand = hand_at(BODY.pixels[WRISTS[0]], rightness=0.9)
    view, counts = run(BODY, hand)
    assert [(hand.side, hand.track) for hand in view.hands] == [("left", 0)]
    assert counts.searches == 0
    assert run(BODY, hand, 90)[1].reads < 90 + 40  # the empty wrist is tried ever less often


def test_a_fast_hand_is_read_where_its_wrist_has_gone():
    bodies = [replace(BODY, pixels=BODY.pixels + np.array([70 * step, 0])) for step in range(-2, 3)]
    views, found = iter([Landmarks("a", 0, CAMERA.size, (body,)) for body in bodies]), []

    def read(picture, region):
        found.append(np.linalg.norm(region.centre - hand.region.centre) < region.radius)
        return replace(hand, presence=float(found[-1]))

    tracker = HandTracker(lambda _: next(views), lambda *_: [], read, read)
    picture = RgbPicture(np.zeros((*CAMERA.size[::-1], 3), np.uint8))
    for index, body in enumerate(bodies):
        hand = hand_at(body.pixels[WRISTS[0]])
        found.clear()
        assert len(tracker(Frame("a", index / 30, picture)).hands) == 1
        assert found[0]


@pytest.mark.parametrize(
    "body",
    [
        replace(BODY, confidence=np.where(np.isin(np.arange(33), WRISTS), 0.1, 1)),
        replace(BODY, pixels=BODY.pixels / 4),
        replace(BODY, pixels=BODY.pixels + np.array([0, 720])),
    ],
    ids=["hidden", "tiny", "out of the picture"],
)
def test_hands_that_cannot_be_seen_are_not_read(body):
    view, counts = run(body, None)
    assert (view.people, view.hands, counts.reads) == ((body,), (), 0)
    assert counts.searches <= 1


def test_with_no_body_the_palm_detector_finds_the_hand_and_then_rests():
    view, counts = run(None, hand_at((600, 400), 5, rightness=0.9))
    assert [(hand.side, hand.track) for hand in view.hands] == [("right", None)]
    assert (counts.searches, counts.reads) == (1, 30)
    assert run(None, None)[1].searches <= 10


@pytest.mark.parametrize(
    ("body", "hand"),
    [
        (BODY, hand_at(BODY.pixels[11], 6)),
        (replace(BODY, confidence=BODY.confidence * 0.7), hand_at(BODY.pixels[WRISTS[0]])),
    ],
    ids=["within the hand", "around a lone arm"],
)
def test_an_imagined_body_gives_way_to_the_hand(body, hand):
    view, _ = run(body, hand, frames=1)
    assert view.people == ()
    assert [hand.track for hand in view.hands] == [None]


def test_a_body_that_has_been_clear_may_hide_behind_its_hands():
    phantoms, hand = PhantomFilter(), hand_at(BODY.pixels[WRISTS[0]])
    for frame, body in enumerate([BODY] * 20 + [replace(BODY, confidence=BODY.confidence * 0.7)] * 20):
        assert phantoms([Arms(body, CAMERA.size)], [hand] if frame else [], frame / 30)


def test_a_body_that_turns_up_beside_a_hand_is_believed_after_half_a_second():
    phantoms, hand = PhantomFilter(), hand_at(BODY.pixels[WRISTS[0]])
    believed = [bool(phantoms([Arms(BODY, CAMERA.size)], [hand], frame / 30)) for frame in range(20)]
    assert believed == [False] * 16 + [True] * 4


@pytest.mark.parametrize(("clarity", "believed"), [(0.5, False), (0.9, True)])
def test_only_a_clear_body_is_believed_at_once_when_a_lone_hand_has_just_left(clarity, believed):
    phantoms = PhantomFilter()
    phantoms([], [hand_at((600, 400), 5)], 0.0)
    assert bool(phantoms([Arms(replace(BODY, clarity=clarity), CAMERA.size)], [], 0.2)) == believed


def test_a_bystanders_hand_is_not_taken_for_the_persons():
    view, _ = run(BODY, hand_at((100, 300)))
    assert (view.people, view.hands) == ((BODY,), ())


WEBCAM = replace(Camera.ideal("a", CAMERA.size), world_from_camera=look_at((0.6, 0, 1.5), (0, 0, 1.55)))
HEAD = replace(sighting(WEBCAM, standing(), RNG, noise=0), clarity=0.9)
FACE = replace(HEAD, confidence=HEAD.confidence * (np.arange(33) < 11) + 0.01)
NOSE = HEAD.pixels[0]


def raised(wrist, length=1.2, rightness=0.5):
    """A hand that points up, `length` times as long in the picture as `FACE`'s own."""
    flat = np.array([(0.02 * (point // 4 - 2), -0.06 - 0.022 * (point % 4), 0) for point in range(20)])
    metric = np.vstack([np.zeros(3), flat])
    pixels = wrist + metric[:, :2] * length * Arms(FACE, CAMERA.size).length / 0.19
    return HandDetection(pixels, metric - metric.mean(0), 0.9, rightness)


@pytest.mark.parametrize("fingers", [False, True])
@pytest.mark.parametrize(
    ("across", "rightness", "side"), [(0, 0.9, "right"), (0, 0.1, "left"), (450, 0.7, "left")]
)
@pytest.mark.parametrize("arrives", [0, 10, 11, 12])
def test_a_hand_in_a_close_up_becomes_its_wrist_within_three_frames(
    fingers, across, rightness, side, arrives
):
    hand = raised(NOSE + np.array([across, 350]), rightness=rightness)
    (body,) = (view := run(FACE, hand, arrives + 3, fingers, arrives)[0]).people
    wrist = JOINTS.index(f"{side}_wrist")
    assert body.placed_hands == (side,) and body.confidence[wrist] > 0.8
    assert body.pixels[wrist] == pytest.approx(hand.pixels[0])
    assert [hand.side for hand in view.hands] == [side] * fingers


def test_a_hand_over_the_face_touches_it_unless_it_is_clearly_larger():
    def ahead(length):
        (body,) = run(FACE, raised(NOSE + np.array([0, 250]), length, 1.0), 1, fingers=False)[0].people
        return body.metric[7:9, 2].mean() - body.metric[WRISTS[1], 2]

    assert ahead(0.8) == pytest.approx(ahead(1.0)) == pytest.approx(0.11)
    assert ahead(2.2) > 0.25


@pytest.mark.parametrize(
    ("body", "searches"),
    [
        (replace(BODY, confidence=np.where(np.isin(np.arange(33), WRISTS), 0.1, 1)), 0),
        (replace(HEAD, confidence=np.ones(33)), 0),
        (FACE, 2),
    ],
    ids=["a whole body", "both arms seen", "a still close-up"],
)
def test_without_fingers_the_hand_networks_rest(body, searches):
    view, counts = run(body, None, 60, fingers=False)
    assert (view.people, counts.reads, counts.searches) == ((body,), 0, searches)
