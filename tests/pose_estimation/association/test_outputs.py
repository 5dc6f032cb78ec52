"""Outputs that carry one person never mix two."""

from dataclasses import replace

import pytest

from avatar_retarget.avatar import load_avatar
from avatar_retarget.settings import VmcSettings
from avatar_retarget.vmc import VmcSender
from pose_core.errors import PoseError
from pose_core.live.person_selector import RESERVATION_TIME, PersonSelector
from pose_core.model.finger_bones import hands_of
from pose_core.pose import Poses
from pose_ros.bags.cdr import TYPES
from pose_ros.bags.takes import encode_take_frame
from pose_ros.codecs.messages import header
from tests.support.avatar.takes import dancer
from tests.support.avatar.vmc import frames, receiver


def moment(stamp, *people):
    return Poses(stamp, tuple(dancer(0, person) for person in people))


def test_a_seat_is_kept_for_a_hidden_person_and_then_given_up():
    seats = PersonSelector()
    stays = [(0, [0]), (1, [0, 1]), (2, [1]), (3, [0, 1]), (4, [1]), (3.1 + RESERVATION_TIME, [1])]
    assert [seats(moment(stamp, *people))[0] for stamp, people in stays] == [0, 0, None, 0, None, 1]


def test_each_vmc_receiver_keeps_its_person_and_one_too_few_is_reported(caplog):
    with receiver() as (first, early), receiver() as (second, late):
        sender = VmcSender(VmcSettings(f"{first}, {second}"))
        for stamp, people in enumerate([(0, 1), (1,), (0, 1, 2), (0,)]):
            assert ("3 people are tracked" in caplog.text) == (stamp == 3)
            sender.send(moment(stamp, *people))
        sender.close()
    assert [[messages[-1][2][-1] for messages in frames(packets)] for packets in (early, late)] == [
        [1, 0, 1, 1],
        [1, 1, 1, 0],
    ]


def test_a_receiver_that_is_named_twice_is_refused():
    with pytest.raises(PoseError, match="give each once"):
        VmcSettings("127.0.0.1,127.0.0.1:39539")


def test_the_hands_topics_carry_one_person():
    people = tuple(replace(load_avatar().rest, person=person) for person in (0, 1))
    poses = Poses(0, people, tuple(hand for pose in people for hand in hands_of(pose)))
    topics = [topic for topic, _ in encode_take_frame(poses, header(TYPES, 0, "world"), 1)]
    assert len(poses.hands) == 4
    assert topics[2:] == ["hand/left/joint_states", "hand/right/joint_states"]
