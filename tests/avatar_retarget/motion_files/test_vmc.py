"""What a receiver hears, held to the VMC specification and to Unity's conventions."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from avatar_retarget.settings import VmcSettings
from avatar_retarget.vmc import VmcSender
from pose_core.errors import PoseError
from pose_core.pose import Poses
from tests.support.avatar.takes import EPOCH, REST, comings_and_goings, export, retargeter
from tests.support.avatar.vmc import frames, receiver

SIGNATURES = {
    "/VMC/Ext/OK": "iiii",
    "/VMC/Ext/T": "f",
    "/VMC/Ext/Root/Pos": "sfffffff",
    "/VMC/Ext/Bone/Pos": "sfffffff",
}
# HumanBodyBones, as chains from a parent outwards.
CHAINS = [["root", "Hips", "Spine", "Chest", "UpperChest", "Neck", "Head"]]
for side in ("Left", "Right"):
    CHAINS.append(["UpperChest", *(side + part for part in ("Shoulder", "UpperArm", "LowerArm", "Hand"))])
    CHAINS.append(["Hips", *(side + part for part in ("UpperLeg", "LowerLeg", "Foot", "Toes"))])
    for finger in ("Thumb", "Index", "Middle", "Ring", "Little"):
        CHAINS.append(
            [f"{side}Hand", *(side + finger + part for part in ("Proximal", "Intermediate", "Distal"))]
        )
FROM_UNITY = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
THUMB = {"ThumbProximal": "ThumbMetacarpal", "ThumbIntermediate": "ThumbProximal"}


def posed(messages):
    """Each bone in POSE's world, once a receiver has applied the local transforms."""
    local = {}
    for name, *values in (values for address, _, values in messages if address.endswith("/Pos")):
        local[name] = np.eye(4)
        local[name][:3] = np.column_stack([Rotation.from_quat(values[3:]).as_matrix(), values[:3]])
    world = {"root": local.pop("root")}
    for chain in CHAINS:
        for parent, bone in pairwise(chain):
            world[bone] = world[parent] @ local.pop(bone)
    assert not local
    return {name: FROM_UNITY @ transform @ FROM_UNITY.T for name, transform in world.items()}


def test_a_receiver_rebuilds_one_avatar_at_its_true_times():
    take = comings_and_goings()[::3]
    with receiver() as (address, packets):
        export(take, vmc=address)
    assert max(len(packet) for _, packet in packets) <= 1472
    followed = []
    for messages, avatars in zip(frames(packets), map(retargeter(), take), strict=True):
        assert all(tags == SIGNATURES[address] for address, tags, _ in messages)
        assert messages[0][2] == pytest.approx([avatars.stamp - EPOCH], abs=1e-5)
        shown = [pose for pose in avatars.people if pose.person != 3]  # who comes second, and meets them both
        assert messages[-1][2] == [1, 3, 0, bool(shown)]
        if not shown:
            assert len(messages) == 2
            continue
        pose, heard = shown[0], posed(messages)
        followed.append(pose.person)
        for name, transform in list(heard.items())[1:]:
            side = "left" if name.startswith("Left") else "right"
            bone = (
                side + THUMB[name[len(side) :]] if name[len(side) :] in THUMB else name[0].lower() + name[1:]
            )
            truth = pose.world_from_bone[pose.bones.index(bone)]
            assert np.linalg.norm((transform - truth)[:3, 3]) < 1e-4
            assert np.abs(transform - truth).max() < 1e-4
    assert list(dict.fromkeys(followed)) == [0, 7]


def test_it_stays_with_its_person_and_the_left_arm_points_to_unitys_minus_x():
    other = replace(REST, person=1, translations=REST.translations * 2)
    with receiver() as (address, packets):
        sender = VmcSender(VmcSettings(address.replace("127.0.0.1", "localhost")))
        sender.send(Poses(0.0, (REST,)))
        sender.send(Poses(0.1, (other, REST)))
        sender.close()
    (forearm,) = (values for _, _, values in frames(packets)[1] if values[0] == "LeftLowerArm")
    assert forearm[1:] == pytest.approx([-0.275, 0, 0, 0, 0, 0, 1])


@pytest.mark.parametrize(
    ("text", "meant"),
    [("pc.local:9000", ("pc.local", 9000)), ("127.0.0.1", ("127.0.0.1", 39539)), ("[::1]:5", ("::1", 5))],
)
def test_an_address(text, meant):
    assert VmcSettings(text).receivers() == [meant]


@pytest.mark.parametrize(
    "text", ["39539", ":39539", "pc:0", "pc:70000", "pc:port", "udp://pc:1", "1:2", "10.1:9"]
)
def test_no_address_is_guessed(text):
    with pytest.raises(PoseError, match="HOST:PORT"):
        VmcSettings(text)
