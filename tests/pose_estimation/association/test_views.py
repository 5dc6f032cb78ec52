"""One view's tracks of several people, with scripted people in the place of the networks."""

from dataclasses import replace

import numpy as np
import pytest

from pose_core.errors import PoseError
from pose_core.frame import Frame
from pose_core.landmarks import Landmarks
from pose_estimation.settings import MAX_PEOPLE, FusionSettings, LandmarkSettings
from pose_estimation.tracking2d.hands.tracker import HandTracker
from pose_estimation.tracking2d.tracker import IDLE_INTERVAL, Tracker
from tests.pose_estimation.tracking2d.test_hand_tracker import BODY, WRISTS, hand_at
from tests.pose_estimation.tracking2d.test_tracker import BLUE, RATE, RED, SHAPE, Person, Room

GREEN = Person(1050, (0, 200, 0))


class Hall(Room):
    def __init__(self, **arguments):
        super().__init__()
        self.tracker = Tracker(self.detect, self.read, **arguments)

    def show(self, seconds, *people):
        """The place of each track in the last frame."""
        self.people = people
        for _ in range(max(1, round(seconds * RATE))):
            self.time += 1 / RATE
            view = self.tracker(Frame("camera", self.time, self))
        return {s.track: round(s.pixels[:, 0].mean() - SHAPE[:, 0].mean() * 200, -1) for s in view.people}


def test_as_many_are_followed_as_were_asked_for_at_one_read_each():
    hall = Hall(people=2)
    assert hall.show(0, BLUE, RED, GREEN) == {0: 640, 1: 1050}
    hall.searches = hall.reads = 0
    assert hall.show(1, BLUE, RED, GREEN) == {0: 640, 1: 1050}
    assert (hall.searches, hall.reads) == (0, 2 * RATE)


def test_a_missing_person_is_searched_for_seldom_and_found_soon():
    hall = Hall(people=2)
    hall.show(5, RED)
    hall.searches = 0
    hall.show(10, RED)
    assert hall.searches <= 2 * 10 / IDLE_INTERVAL
    assert hall.show(IDLE_INTERVAL, RED, BLUE) == {0: 640, 1: 200}


def test_somebody_in_like_clothes_who_passes_behind_keeps_their_number():
    hall = Hall(people=2)
    hall.show(1, replace(RED, x=200), RED)
    for x in range(200, 1090, 16):
        tracks = hall.show(0, replace(RED, x=x), RED)
        assert tracks[0] == 640
    assert tracks == {0: 640, 1: 1080}


def test_a_newcomer_takes_the_place_of_one_who_left_under_a_new_number():
    hall = Hall(people=2)
    hall.show(2, RED, BLUE)
    assert hall.show(1, RED, GREEN) == {0: 640}
    assert hall.show(2, RED, GREEN) == {0: 640, 2: 1050}


def test_a_rival_is_followed_too_but_not_somebody_in_the_background():
    assert len(Hall(rivals=True).show(1, RED, GREEN)) == 2
    assert len(Hall(rivals=True).show(1, RED, replace(GREEN, radius=90))) == 1


def test_a_rival_is_looked_for_only_in_the_first_seconds():
    early, late = Hall(rivals=True), Hall(rivals=True)
    early.show(1, RED)
    late.show(5, RED)
    late.searches = 0
    assert [len(hall.show(3, RED, GREEN)) for hall in (early, late)] == [2, 1]
    assert late.searches == 0


def test_each_body_keeps_its_own_hand_while_the_other_comes_and_goes():
    bodies = BODY, replace(BODY, track=1, pixels=BODY.pixels + np.array([300, 0]))
    hands = [hand_at(body.pixels[WRISTS[0]], rightness=0.1) for body in bodies]

    def read(picture, region):
        near = (hand for hand in hands if np.linalg.norm(region.centre - hand.region.centre) < region.radius)
        return next(near, replace(hands[0], presence=0.0))

    stays = [bodies, bodies, bodies[1:], bodies, bodies[:1]]
    views = (Landmarks("camera", 0, Room.size, people) for people in stays)
    tracker = HandTracker(lambda _: next(views), lambda *_: [], read, read)
    for index, people in enumerate(stays):
        found = tracker(Frame("camera", index / RATE, Room())).hands
        assert [hand.track for hand in found] == [body.track for body in people]
        assert all(hand.pixels is hands[hand.track].pixels for hand in found)


@pytest.mark.parametrize("kind", [LandmarkSettings, FusionSettings])
@pytest.mark.parametrize("people", [0, MAX_PEOPLE + 1])
def test_a_number_past_the_limit_is_refused(kind, people):
    with pytest.raises(PoseError, match=f"from 1 to {MAX_PEOPLE}"):
        kind(people=people)
