"""A bystander never takes over the tracked person's id."""

from dataclasses import replace
from functools import partial

from tests.support.sightings import altered, error, exercising, film, ring, standing


def bystander(_time):
    return standing(x=-0.9, y=1.0)


def another_track(clip):
    return altered(clip, partial(replace, track=1))


def ids(take):
    return [poses.people[0].person if poses.people else None for poses in take]


def test_a_view_that_turns_to_a_bystander_is_ignored(fuse):
    clips = [film(camera, exercising, 3) for camera in ring(3).cameras]
    clips[0][30:] = film(ring(3).cameras[0], bystander, 3)[30:]  # under the same track number
    take = fuse(ring(3), *clips, live=True)
    assert set(ids(take)) == {0}
    assert max(error(poses.people[0], exercising(poses.stamp)) for poses in take[10:]) < 0.05


def test_of_two_views_the_one_that_keeps_the_person_is_believed(fuse):
    clips = [film(camera, exercising, 6) for camera in ring(2).cameras]
    clips[1][30:] = another_track(film(ring(2).cameras[1], bystander, 6))[30:]
    take = fuse(ring(2), *clips, live=True)
    assert set(ids(take)) == {0}
    assert max(error(poses.people[0], exercising(poses.stamp)) for poses in take[10:]) < 0.12


def test_a_stranger_in_the_persons_place_waits_and_gets_a_new_id(fuse):
    clip = film(ring(1).cameras[0], exercising, 3)
    take = fuse(None, clip[:30] + another_track(clip[30:]), first_person=7)
    assert ids(take)[:58] == [7] * 30 + [None] * 28
    assert set(ids(take)[61:]) == {8}


def test_a_person_who_comes_back_keeps_their_id(fuse):
    def away_for_a_while(time):
        return None if 1 <= time < 3 else exercising(time, y=-1.0 * (time > 1))

    take = fuse(ring(2), *(film(camera, away_for_a_while, 4) for camera in ring(2).cameras))
    assert ids(take) == [0] * 30 + [None] * 60 + [0] * 30
    assert error(take[-1].people[0], away_for_a_while(take[-1].stamp)) < 0.03


def test_a_view_that_finds_the_person_anew_joins_in_where_the_others_agree(fuse):
    a, b = (film(camera, exercising, 3) for camera in ring(2).cameras)
    empty = [replace(view, people=()) for view in a]
    take = fuse(ring(2), a[:60] + empty[60:], b[:30] + another_track(b[30:]), live=True)
    assert set(ids(take)) == {0}


def test_tracking_restarts_when_time_goes_back(fuse):
    clips = [film(camera, exercising, 2) * 2 for camera in ring(2).cameras]
    take = fuse(ring(2), *clips, live=True)
    assert take[60].stamp == 0
    assert error(take[60].people[0], exercising(0)) < 0.03
