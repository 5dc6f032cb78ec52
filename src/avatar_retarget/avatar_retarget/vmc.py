"""Sends an avatar's poses by the Virtual Motion Capture protocol: OSC over UDP, in Unity's axes."""

import logging
import socket
from collections.abc import Iterator
from functools import cache

import numpy as np
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import OscMessageBuilder

from avatar_retarget.avatar import Avatar
from avatar_retarget.face.face_rig import FaceRig
from avatar_retarget.face.look_at import LookAt
from avatar_retarget.face.presets import VRM0_NAMES
from avatar_retarget.motion_files.axes import UNITY, rotations_in
from avatar_retarget.settings import VmcSettings
from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.face import Face
from pose_core.live.person_selector import PersonSelector
from pose_core.pose import Pose, Poses

log = logging.getLogger(__name__)

BUNDLE = 14
"""Messages in a packet. So many fit one Ethernet frame, and a split packet is lost whole."""

_LOADED, _CALIBRATED, _NORMAL_MODE = 1, 3, 0


class VmcSender:
    """The protocol carries one avatar, so each receiver follows one person for as long as they are there."""

    def __init__(self, settings: VmcSettings, avatar: Avatar | None = None) -> None:
        """`avatar` is the one that the receivers show. It says what to call its shapes, and has its eyes."""
        self._rig, self._eyes = FaceRig({}, LookAt()), np.zeros((0, 3))
        if avatar:
            self._rig = avatar.face
            self._eyes = avatar.world_from_node[list(avatar.face.look_at.eyes), :3, 3] - avatar.rest.position(
                "head"
            )
        self._receivers = [_Receiver(*receiver) for receiver in settings.receivers()]
        self._selector = PersonSelector(len(self._receivers))
        self._start: float | None = None
        self._most = len(self._receivers)

    def send(self, avatars: Poses) -> None:
        self._start = avatars.stamp if self._start is None else self._start
        poses: dict[int | None, Pose] = {pose.person: pose for pose in avatars.people}
        for receiver, person in zip(self._receivers, self._selector(avatars), strict=True):
            receiver.send(list(self._messages(poses.get(person), avatars.stamp - self._start)))
        if len(poses) > self._most:
            self._most = len(poses)
            log.warning(
                "%d people are tracked, and VMC sends only one to each receiver. "
                "Give vmc a HOST:PORT for each, with commas between.",
                len(poses),
            )

    def close(self) -> None:
        for receiver in self._receivers:
            receiver.close()

    def _messages(self, pose: Pose | None, time: float) -> Iterator[OscMessage]:
        """With nobody there, only the time and the status go out, and the receiver holds its pose."""
        yield _message("T", float(time))
        if pose:
            # The root stays at the origin and the hips carry the motion, as in a tracked avatar in Unity.
            yield _message("Root/Pos", "root", 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0)
            yield from _bones(pose.bones, pose.translations, pose.rotations)
            if pose.face:
                yield from self._face(pose.face)
        yield _message("OK", _LOADED, _CALIBRATED, _NORMAL_MODE, int(pose is not None))

    def _face(self, face: Face) -> Iterator[OscMessage]:
        """The protocol asks for VRM 0.x's names, also for an avatar of VRM 1.0."""
        yield from _bones(
            ("leftEye", "rightEye")[: len(self._eyes)], self._eyes, self._rig.look_at.rotations(face.shapes)
        )
        presets, shapes = self._rig.for_player(face.shapes)
        for name, weight in (presets | shapes).items():
            yield _message("Blend/Val", VRM0_NAMES.get(name, name), float(weight))
        yield _message("Blend/Apply")


class _Receiver:
    def __init__(self, host: str, port: int) -> None:
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
            # Receivers listen on IPv4, and "localhost" often gives IPv6 first.
            family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
            self._socket = socket.socket(family, socket.SOCK_DGRAM)
        except (OSError, UnicodeError) as error:
            raise PoseError(f"Cannot find the VMC receiver {host}: {error}. Check its name.") from None
        self._address, self._name = address, f"{host}:{port}"
        self._failing = False
        log.info("Sending the avatar's motion to %s by VMC.", self._name)

    def send(self, messages: list[OscMessage]) -> None:
        try:
            for first in range(0, len(messages), BUNDLE):
                bundle = OscBundleBuilder(IMMEDIATELY)
                for message in messages[first : first + BUNDLE]:
                    bundle.add_content(message)
                self._socket.sendto(bundle.build().dgram, self._address)
            self._failing = False
        except OSError as error:  # the network may come back, and a recording must not end with it
            if not self._failing:
                log.warning("Cannot send to %s: %s. Check the network.", self._name, error.strerror)
            self._failing = True

    def close(self) -> None:
        self._socket.close()


def _bones(bones: tuple[str, ...], translations: Floats, rotations: Floats) -> Iterator[OscMessage]:
    values = np.hstack([translations @ UNITY.T, rotations_in(UNITY, rotations)])
    for bone, transform in zip(bones, values.tolist(), strict=True):
        yield _message("Bone/Pos", _unity_name(bone), *transform)


@cache
def _unity_name(bone: str) -> str:
    """Its name in HumanBodyBones, which counts the thumb's bones as VRM 0 did."""
    name = bone.replace("ThumbProximal", "ThumbIntermediate").replace("ThumbMetacarpal", "ThumbProximal")
    return name[0].upper() + name[1:]


def _message(address: str, *values: str | float) -> OscMessage:
    builder = OscMessageBuilder(f"/VMC/Ext/{address}")
    for value in values:
        builder.add_arg(value)
    return builder.build()
