"""The tracker's decisions, with scripted people in the place of the networks."""

from copy import copy
from dataclasses import dataclass, replace

import cv2
import numpy as np

from pose_core.frame import Frame, RgbPicture
from pose_estimation.detection.appearance import describe
from pose_estimation.detection.detection import Detection
from pose_estimation.detection.region import Region
from pose_estimation.tracking2d.tracker import MEMORY, PATIENCE, SEARCH_INTERVAL, Tracker

RATE = 30
WALL = np.full((720, 1280, 3), 128, np.uint8)
SHAPE = np.random.default_rng(0).uniform(-0.5, 0.5, (33, 2))


@dataclass(frozen=True)
class Person:
    x: float
    colour: tuple[int, int, int]
    radius: float = 200
    clarity: float = 0.8

    def reading(self):
        region = Region(np.array([self.x, 360.0]), np.array([0.0, -self.radius]))
        looks = describe(np.full((2, 2, 3), self.colour, np.uint8), SHAPE, np.ones(33))
        return Detection(
            region.centre + SHAPE * self.radius,
            np.ones(33),
            np.zeros((33, 3)),
            looks,
            region,
            1,
            self.clarity,
        )


RED, BLUE = Person(640, (180, 40, 40)), Person(200, (40, 60, 180))


class Room:
    """It is also the picture. The network sees the last person named who is near enough to the crop."""

    size = (1280, 720)

    def __init__(self):
        self.people, self.time, self.searches, self.reads = (), 0.0, 0, 0
        self.tracker = Tracker(self.detect, self.read)

    def rgb(self):
        image = WALL.copy()
        for person in self.people:
            corners = (np.array([person.x, 360]) + np.outer((-0.55, 0.55), (1, 1)) * person.radius).astype(
                int
            )
            cv2.rectangle(image, *corners, person.colour, -1)
        return image

    def crop(self, picture_from_crop, size, extend=False):
        return RgbPicture(self.rgb()).crop(picture_from_crop, size, extend)

    def detect(self, picture, centre, width, angle):
        self.searches += 1
        return [person.reading().region for person in self.people if abs(person.x - centre[0]) < width / 2]

    def read(self, picture, region):
        self.reads += 1
        people = getattr(picture, "picture", picture).people  # a mask hides nobody here
        near = [person for person in people if abs(person.x - region.centre[0]) < 0.5 * region.radius]
        return near[-1].reading() if near else replace(RED.reading(), presence=0, clarity=0)

    def show(self, seconds, *people, cut=False):
        """The track number and place of whoever is reported in each frame, without repeats."""
        self.people, seen = people, []
        for _ in range(max(1, round(seconds * RATE))):
            self.time += 1 / RATE
            view = self.tracker(Frame("camera", self.time, copy(self)), cut)
            place = [(s.track, round((s.pixels[0, 0] - SHAPE[0, 0] * 200) / 10) * 10) for s in view.people]
            seen += [place[0] if place else None]
        return list(dict.fromkeys(seen))


def test_the_large_central_person_is_chosen_and_then_costs_one_read_a_frame():
    room = Room()
    assert room.show(0, BLUE, RED, Person(900, (0, 200, 0), radius=90)) == [(0, 640)]
    room.searches = room.reads = 0
    assert room.show(1, RED, replace(BLUE, radius=300)) == [(0, 640)]
    assert (room.searches, room.reads) == (0, RATE)


def test_an_empty_room_is_searched_at_a_limited_rate():
    room = Room()
    assert room.show(10) == [None]
    assert room.searches <= 2 * 10 / SEARCH_INTERVAL
    assert room.reads == 0


def test_a_decoy_is_not_read_again_at_every_search():
    room = Room()
    assert room.show(3, replace(RED, clarity=0.2)) == [None]
    assert room.reads <= 4


def test_what_the_heatmap_does_not_bear_out_is_no_person():
    room = Room()
    assert room.show(1, replace(RED, clarity=0.4)) == [None]
    room = Room()
    room.show(2, replace(RED, clarity=0.5))
    assert room.show(5, replace(RED, clarity=0.2)) == [(0, 640), None]


def test_somebody_whom_the_network_cannot_read_is_followed_for_as_long_as_they_are_there():
    room = Room()
    room.show(1, RED)
    assert room.show(MEMORY + 1, replace(RED, clarity=0.2)) == [(0, 640)]
    assert room.show(0.2, RED) == [(0, 640)]
    room.show(0.2, replace(RED, clarity=0.2))
    assert room.show(1) == [None]


def test_a_hazy_thing_that_keeps_still_is_nobody_once_a_person_has_been_seen():
    room, chair = Room(), replace(BLUE, clarity=0.5)
    room.show(1, chair, RED)
    assert room.show(2 * PATIENCE, chair) == [None]


def test_a_far_bystander_gives_way_to_somebody_near():
    room, far = Room(), replace(BLUE, radius=60)
    assert [track for track, _ in room.show(1, far)] == [0]
    assert room.show(1.5, far, RED)[-1] == (1, 640)


def test_after_a_cut_the_person_is_back_at_once_and_keeps_their_number_if_they_look_the_same():
    room = Room()
    room.show(1, RED)
    assert room.show(0, replace(BLUE, x=640), replace(RED, x=1100), cut=True) == [(0, 1100)]
    assert room.show(0, BLUE, cut=True) == [(1, 200)]


def test_a_bystander_in_like_clothes_is_not_taken_for_a_jump_cut():
    room, twin = Room(), replace(RED, x=100)
    room.show(2, RED, twin)
    assert room.show(0.15, twin) == [None]


def test_after_a_jump_cut_the_person_is_back_at_once():
    room = Room()
    room.show(1, RED)
    assert room.show(0, replace(RED, x=150)) == [(0, 150)]


def test_a_hazy_figure_is_followed_until_a_clear_person_comes():
    room, hazy = Room(), replace(BLUE, clarity=0.5)
    assert room.show(2.5, hazy) == [(0, 200)]
    assert room.show(2, hazy, RED) == [(0, 200), (1, 640)]
    assert room.show(5, replace(RED, clarity=0.5), BLUE) == [(1, 640)]


def test_a_passer_by_hides_the_person_but_is_not_followed():
    room = Room()
    room.show(2, RED)
    seen = [each for x in range(200, 1100, 30) for each in room.show(0, RED, replace(BLUE, x=x))]
    assert all(each is None or (each[0] == 0 and abs(each[1] - 640) <= 20) for each in seen)
    assert seen[-1] == (0, 640)


def test_a_lost_person_is_waited_for_and_keeps_their_number():
    room = Room()
    room.show(2, BLUE, RED)
    assert room.show(PATIENCE - 0.2, BLUE) == [None]
    assert room.show(1, BLUE, replace(RED, x=900))[-1] == (0, 900)
    room.show(MEMORY - 1)
    assert room.show(1, RED)[-1] == (0, 640)


def test_other_colours_another_place_or_a_long_absence_give_a_new_number():
    room = Room()
    room.show(2, RED)
    room.show(0.2)
    assert room.show(2 * PATIENCE + 0.5, replace(BLUE, x=700)) == [None, (1, 700)]
    room.show(0.2)
    assert room.show(PATIENCE + 0.5, replace(BLUE, x=100)) == [None, (2, 100)]
    room.show(MEMORY + 0.5)
    assert room.show(1, replace(BLUE, x=100))[-1] == (3, 100)


def test_switching_the_light_on_does_not_lose_the_person():
    room = Room()
    room.show(1, replace(RED, colour=(30, 10, 10)))
    assert room.show(3, RED) == [(0, 640)]
    assert [room.show(0, replace(RED, x=x)) for x in (680, 720)] == [[(0, 680)], [(0, 720)]]


def test_time_that_runs_back_starts_afresh_at_once():
    room = Room()
    room.show(3, RED)
    room.time = 0
    assert room.show(1, BLUE) == [(1, 200)]
