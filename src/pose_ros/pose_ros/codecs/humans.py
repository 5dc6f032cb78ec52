"""A person as REP 155 has it: TF frames, joint states and a URDF, all of whose names end in the body's id."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from pose_core.arrays import Floats
from pose_core.humanoid import SIDES
from pose_core.landmarks import JOINTS, Sighting
from pose_core.pose import Pose
from pose_ros.codecs.human_model import MODEL, MOVING, ROOT, Human
from pose_ros.codecs.joints import encode_joints
from pose_ros.codecs.messages import Message, Types
from pose_ros.codecs.transforms import encode_transforms
from pose_ros.names import body_id

TRACKED, REGION = "hri_msgs/msg/IdsList", "hri_msgs/msg/NormalizedRegionOfInterest2D"
_MARGIN = 0.3
"""By how much the body's outline lies outside its landmarks, in trunk lengths: from the eyes to the crown."""
_SHOULDERS, _HIPS = ([JOINTS.index(f"{side}_{part}") for side in SIDES] for part in ("shoulder", "hip"))
_LIMB_RADIUS, _HEAD_RADIUS = 0.035, 0.095
_SHORTEST_LIMB = 0.02


def encode_frames(types: Types, body: str, human: Human, header: Message) -> list[Message]:
    """For a TFMessage. The header names the world."""
    stamped, new_header = types["geometry_msgs/msg/TransformStamped"], types["std_msgs/msg/Header"]
    root, *links = encode_transforms(types, human.translations, human.rotations)
    return [stamped(header=header, child_frame_id=f"{ROOT}_{body}", transform=root)] + [
        stamped(
            header=new_header(stamp=header.stamp, frame_id=f"{joint.parent}_{body}"),
            child_frame_id=f"{joint.link}_{body}",
            transform=transform,
        )
        for joint, transform in zip(MODEL, links, strict=True)
    ]


def encode_joint_states(types: Types, body: str, human: Human, header: Message) -> Message:
    names = [f"{MODEL[row].name}_{body}" for row in MOVING]
    return encode_joints(types, names, human.angles[MOVING], np.zeros(0), header)


def encode_region(types: Types, sighting: Sighting, size: tuple[int, int], header: Message) -> Message:
    """The box around a body, from 0 to 1 across and down the image."""
    pixels = sighting.pixels[sighting.confidence > 0]  # Some networks lack some landmarks.
    margin = _MARGIN * np.linalg.norm((sighting.pixels[_SHOULDERS] - sighting.pixels[_HIPS]).mean(0))
    corners = np.array([pixels.min(0) - margin, pixels.max(0) + margin])
    xmin, ymin, xmax, ymax = ((corners + 0.5) / size).clip(0, 1).ravel().tolist()
    confidence = float(sighting.confidence.mean())
    return types[REGION](header=header, xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, c=confidence)


def urdf(pose: Pose) -> str:
    """A stick figure with this person's proportions."""
    body = body_id(pose.person)
    offsets = Human.of(Pose.t_pose(pose.bones, pose.translations)).translations[1:]
    robot = Element("robot", name=f"human_{body}")
    SubElement(SubElement(robot, "material", name="body"), "color", rgba="0.3 0.7 0.9 1")
    links = {
        name: SubElement(robot, "link", name=f"{name}_{body}")
        for name in (ROOT, *(joint.link for joint in MODEL))
    }
    for joint, offset in zip(MODEL, offsets, strict=True):
        kind = "fixed" if joint.axis is None else "revolute"
        element = SubElement(robot, "joint", name=f"{joint.name}_{body}", type=kind)
        SubElement(element, "parent", link=f"{joint.parent}_{body}")
        SubElement(element, "child", link=f"{joint.link}_{body}")
        SubElement(element, "origin", xyz=_text(offset))
        if joint.axis is not None:
            SubElement(element, "axis", xyz=_text(joint.axis))
            SubElement(element, "limit", lower="-3.1416", upper="3.1416", effort="0", velocity="30")
        if joint.link == "head":
            _draw(links[joint.parent], offset * (0, 0, 1), np.zeros(3), "sphere", radius=_HEAD_RADIUS)
        elif (length := float(np.linalg.norm(offset))) > _SHORTEST_LIMB:
            rpy = np.array([0, np.arccos(offset[2] / length), np.arctan2(offset[1], offset[0])])
            _draw(links[joint.parent], offset / 2, rpy, "cylinder", radius=_LIMB_RADIUS, length=length)
    indent(robot)
    return tostring(robot, "unicode")


def _draw(link: Element, xyz: Floats, rpy: Floats, shape: str, **sizes: float) -> None:
    visual = SubElement(link, "visual")
    SubElement(visual, "origin", xyz=_text(xyz), rpy=_text(rpy))
    SubElement(SubElement(visual, "geometry"), shape, {name: f"{size:.4f}" for name, size in sizes.items()})
    SubElement(visual, "material", name="body")


def _text(numbers: Floats) -> str:
    return " ".join(f"{number:g}" for number in numbers.round(4) + 0.0)  # adding zero turns -0 into 0
