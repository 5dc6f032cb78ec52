"""Where and when one view looks for hands, with stand-ins for the networks."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from pose_core.frame import Frame
from pose_core.landmarks import JOINTS, Landmarks
from pose_estimation.detection.mediapipe.hand import HandDetection
from pose_estimation.tracking2d.hands.phantoms import Belief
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


def run(body, hand, frames=30):
    """The last view, and how often a hand was read and the palm detector ran."""
    counts = SimpleNamespace(reads=0, searches=0)

    def read(picture, region):
        counts.reads += 1
        there = hand and np.linalg.norm(region.centre - hand.region.centre) < region.radius
        return hand if there else replace(hand_at(region.centre), presence=0.0)

    def detect(picture, centre, width):
        counts.searches += 1
        return [hand.region] if hand else []

    people = (body,) if body else ()
    tracker = HandTracker(lambda f: Landmarks(f.camera, f.stamp, CAMERA.size, people), detect, read, read)
    picture = SimpleNamespace(size=CAMERA.size)
    views = [tracker(Frame(camera="a", stamp=i / 30, picture=picture)) for i in range(frames)]
    return views[-1], counts


def test_a_wrist_leads_to_its_hand_and_names_its_side():
    hand = hand_at(BODY.pixels[WRISTS[0]], rightness=0.9)
    view, counts = run(BODY, hand)
    assert [(hand.side, hand.track) for hand in view.hands] == [("left", 0)]
    assert counts.searches == 0
    assert run(BODY, hand, 90)[1].reads < 90 + 40  # the empty wrist is tried ever less often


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
    belief, hand = Belief(), hand_at(BODY.pixels[WRISTS[0]])
    for frame, body in enumerate([BODY] * 20 + [replace(BODY, confidence=BODY.confidence * 0.7)] * 20):
        assert belief(Landmarks("a", frame / 30, CAMERA.size, (body,)), [hand] if frame else [])


def test_a_body_that_turns_up_beside_a_hand_is_believed_after_half_a_second():
    belief, hand = Belief(), hand_at(BODY.pixels[WRISTS[0]])
    believed = [bool(belief(Landmarks("a", frame / 30, CAMERA.size, (BODY,)), [hand])) for frame in range(20)]
    assert believed == [False] * 16 + [True] * 4


def test_a_bystanders_hand_is_not_taken_for_the_persons():
    view, _ = run(BODY, hand_at((100, 300)))
    assert (view.people, view.hands) == ((BODY,), ())
