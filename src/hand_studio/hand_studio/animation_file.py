"""Animations as TOML, in degrees and metres (docs/studio.md)."""

import logging
from pathlib import Path

import numpy as np
import tomli_w

from hand_studio.animation import MAX_KEYFRAMES, MAX_SECONDS, Animation, Keyframe
from hand_studio.gestures import GESTURES
from hand_studio.settings import HAND_SIZES, HandSettings
from hand_studio.space import BOUNDS, DISPLAY_SCALE, rest_pose
from pose_core.errors import PoseError
from pose_core.hand import DIP_SHARE, FREEDOMS, RANGES
from pose_core.hand_pose import HandModel, HandPose
from pose_core.humanoid import SIDES
from pose_core.io.files import replacing
from pose_core.io.tables import Table
from pose_core.io.text_files import read_toml

FORMAT = 1
_NOTICED = 0.5
"""Degrees by which the hand may differ from the file, as rounding makes it do, without a word."""

log = logging.getLogger(__name__)


def write_animation(animation: Animation, path: Path) -> None:
    hand = animation.hand
    heading = {"format": FORMAT, "side": hand.side, "hand_size": hand.hand_size, "coupling": hand.coupling}
    text = "# Times are in seconds, x, y and z in metres, and angles in degrees.\n" + tomli_w.dumps(heading)
    for keyframe in animation.keyframes:
        values = zip(FREEDOMS, ((keyframe.values * DISPLAY_SCALE).round(4) + 0).tolist(), strict=True)
        free = {name: value for name, value in values if not (hand.coupling and "_dip_" in name)}
        text += "\n[[keyframe]]\n" + tomli_w.dumps({"time": keyframe.time} | free)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def read_animation(path: Path) -> Animation:
    document = Table(str(path), read_toml(path, "animation file"))
    if document.number("format", FORMAT) > FORMAT:
        raise PoseError(f"{path} has format {document.values['format']}, from a newer POSE. Upgrade POSE.")
    if document.number("format", FORMAT) != FORMAT:
        raise document.error("format", str(FORMAT))
    document.check_keys(("format", "side", "hand_size", "coupling", "keyframe"))
    usual = HandSettings()
    hand = HandSettings(
        document.choice("side", SIDES, usual.side),
        document.within("hand_size", *HAND_SIZES, default=usual.hand_size),
        document.flag("coupling", usual.coupling),
    )
    entries = document.values.get("keyframe")
    if not (isinstance(entries, list) and entries and all(isinstance(entry, dict) for entry in entries)):
        raise document.error("keyframe", "one or more tables that each start with the line [[keyframe]]")
    if len(entries) > MAX_KEYFRAMES:
        raise PoseError(
            f"{path} has {len(entries)} keyframes; split it into files of {MAX_KEYFRAMES} or fewer."
        )

    model, pose = HandModel(hand.side, hand.coupling), rest_pose(hand)
    keyframes: list[Keyframe] = []
    for number, entry in enumerate(entries, 1):
        table = Table(f"{path}, keyframe {number}", entry)
        table.check_keys(("time", "gesture", *FREEDOMS))
        time = table.within("time", 0, MAX_SECONDS, "seconds", default=None if keyframes else 0.0)
        if keyframes and time <= keyframes[-1].time:
            raise table.error("time", f"later than the {keyframes[-1].time:g} s of the keyframe before")
        pose = _changed(pose, table, model, hand.coupling)
        keyframes.append(Keyframe(time, pose.values))
    return Animation(hand, tuple(keyframes))


def _changed(pose: HandPose, table: Table, model: HandModel, coupled: bool) -> HandPose:
    """Applies a keyframe's gesture to the pose, then its single values, and then the joint limits."""
    pose = pose.with_values(GESTURES.get(table.choice("gesture", GESTURES, ""), {}))
    given = {
        name: table.within(name, *BOUNDS[name], "degrees" if name in RANGES else "metres") / unit
        for name, unit in zip(FREEDOMS, DISPLAY_SCALE, strict=True)
        if name in table.values
    }
    wanted = pose.with_values(given)
    allowed = model.limit(wanted)
    for name, value, error in zip(
        FREEDOMS, allowed.values * DISPLAY_SCALE, np.degrees(allowed.values - wanted.values), strict=True
    ):
        follows = coupled and "_dip_" in name
        if abs(error) > _NOTICED and follows and name in given:
            raise table.error(
                name, f"{value:.1f}, {DIP_SHARE:.2f} of the PIP angle, unless you set coupling = false"
            )
        if abs(error) > _NOTICED and not follows:
            reason = "that joint cannot go so far both ways"
            log.warning("%s: %s is held to %.1f, since %s.", table.where, name, value, reason)
    return allowed
